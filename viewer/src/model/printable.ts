// Characters that would hide or reorder the text around them are shown as escapes, once, as data comes in.

const DISGUISES = /(?![\t\n])[\p{Cc}\u2028-\u202e\u2066-\u2069\ufffe\uffff]|\p{Cs}/gu;

export function printable(text: string): string {
  return text.replace(DISGUISES, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length <= 2 ? `\\x${code.padStart(2, "0")}` : `\\u${code}`;
  });
}

/** Most of a large page: curves and nodes hold only numbers, and an excerpt is made printable when it is shown. */
const BULK = new Set(["curve", "nodes", "excerpts"]);

/** Makes the strings in parsed JSON printable, in place. */
export function makePrintable(tree: object): void {
  const members = tree as Record<string, unknown>;
  for (const key of Object.keys(members)) {
    const value = members[key];
    if (typeof value === "string") members[key] = printable(value);
    else if (typeof value === "object" && value !== null && !BULK.has(key)) makePrintable(value);
  }
}
