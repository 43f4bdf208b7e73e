// What the reader has chosen. It lives in the URL's fragment, so that a link reopens the same view.

const FIELDS = [
  "by",
  "point",
  "target",
  "search",
  "sort",
  "speedup",
  "metric",
  "process",
  "snapshot",
  "since",
  "zoom",
  "frame",
  "thread",
  "turned",
  "find",
  "clock",
] as const;

/** Anyone can edit a URL, so each reader of a field falls back to its default for a value that it does not know. */
export type View = Partial<Record<(typeof FIELDS)[number], string>>;

export function fromFragment(fragment: string): View {
  const parameters = new URLSearchParams(fragment.replace(/^#/, ""));
  const view: View = {};
  for (const field of FIELDS) {
    const value = parameters.get(field);
    if (value) view[field] = value;
  }
  return view;
}

export function toFragment(view: View): string {
  const parameters = new URLSearchParams();
  for (const field of FIELDS) if (view[field]) parameters.set(field, view[field]);
  return `#${parameters.toString().replaceAll("%2F", "/").replaceAll("%3A", ":")}`;
}

/** `value` if it is one of `choices`, or else the first of them. */
export function oneOf<T extends string>(choices: readonly [T, ...T[]], value: string | undefined): T {
  return choices.find((choice) => choice === value) ?? choices[0];
}
