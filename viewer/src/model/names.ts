// Long paths and C++ names, made short enough to read and still told apart.
import type { Target } from "./report";

export type Namer = (location: string) => string;

const LONGEST_NAME = 60;
const LINE_NUMBER = /(:\d+)+$/;

/** A location's file, and its ":LINE" if it has one. */
export function splitLocation(location: string): [file: string, line: string] {
  const file = location.replace(LINE_NUMBER, "");
  return [file, location.slice(file.length)];
}

/** Shortens each location to its file's name, with as many folders as it takes to tell the files apart. */
export function shortNames(locations: Iterable<string>): Namer {
  const tails = (file: string) => file.split("/").map((_, i, parts) => parts.slice(-1 - i).join("/"));
  const files = new Set(Array.from(locations, (location) => splitLocation(location)[0]));
  const uses = new Map<string, number>();
  for (const file of files) for (const tail of tails(file)) uses.set(tail, (uses.get(tail) ?? 0) + 1);
  return (location) => {
    const [file, line] = splitLocation(location);
    return (tails(file).find((candidate) => (uses.get(candidate) ?? 1) === 1) ?? file) + line;
  };
}

/** A point is named after its line by default. Other names, such as "/api/users", are no paths. */
export function pointNames(points: { name: string }[]): Namer {
  const short = shortNames(points.map(({ name }) => name).filter((name) => LINE_NUMBER.test(name)));
  return (name) => (LINE_NUMBER.test(name) ? short(name) : name);
}

/** Cuts out the middle, since names differ at their ends. */
export function clipped(text: string, most = LONGEST_NAME): string {
  const characters = Array.from(text);
  if (characters.length <= most) return text;
  const head = Math.floor(most / 3);
  return `${characters.slice(0, head).join("")}…${characters.slice(head + 1 - most).join("")}`;
}

/** A long function's name without what is in its brackets. */
export function briefName(name: string): string {
  if (name.length <= LONGEST_NAME) return name;
  let [brief, depth] = ["", 0];
  for (const [token] of name.matchAll(/operator\s*(\(\)|<=>|<<=?|>>=?|->|[<>]=?)|\(anonymous namespace\)|->|./gsu)) {
    if (token === "<" || token === "(") {
      if (depth++ === 0) brief += `${token}…`;
    } else if ((token === ">" || token === ")") && depth > 0) {
      if (--depth === 0) brief += token;
    } else if (depth === 0) {
      brief += token;
    }
  }
  return clipped(brief);
}

type Named = Pick<Target, "location" | "function"> & Partial<Pick<Target, "kind">>;

/** What a target or a site is called, and the lesser fact that goes beside it. */
export function labels(target: Named, short: Namer): { name: string; aside: string } {
  const place = clipped(short(target.location));
  const name = briefName(target.function ?? "");
  return target.kind === "function" && name ? { name, aside: place } : { name: place, aside: name };
}
