// Numbers and names as a person reads them.

const MINUS = "\u2212";

/** Whole percents from 10% up, and one decimal below. */
export function percent(fraction: number): string {
  const size = Math.abs(fraction) * 100;
  const digits = size >= 9.95 ? size.toFixed(0) : size.toFixed(1).replace(/\.0$/, "");
  return `${fraction < 0 && digits !== "0" ? MINUS : ""}${digits}%`;
}

export function signedPercent(fraction: number): string {
  const text = percent(fraction);
  return fraction > 0 && text !== "0%" ? `+${text}` : text;
}

export function decimal(value: number): string {
  return value.toFixed(2).replace("-0.00", "0.00").replace("-", MINUS);
}

/** "LOW to HIGH", or undefined if either is unknown. */
export function interval(low: number | null | undefined, high: number | null | undefined, show = percent) {
  return low == null || high == null ? undefined : `${show(low)} to ${show(high)}`;
}

function scaled(value: number, step: number, units: string[]): string {
  let size = Math.abs(value);
  let unit = 0;
  for (; size >= 999.5 && unit < units.length - 1; unit++) size /= step;
  const digits = size >= 999.5 ? Math.round(size) : Number(size.toPrecision(3));
  return `${value < 0 ? MINUS : ""}${digits}\u00a0${units[unit] ?? ""}`;
}

export const duration = (nanoseconds: number) => scaled(nanoseconds, 1000, ["ns", "µs", "ms", "s"]);
export const bytes = (size: number) => scaled(size, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);

const grouped = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
export const whole = (value: number) => grouped.format(value).replace("-", MINUS);
export const counted = (count: number, noun: string) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

export function shellQuoted(word: string): string {
  return /^[\w+./:,=@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export type Namer = (location: string) => string;

/** Shortens each location to its file's name, with as many folders as it takes to tell the files apart. */
export function shortNames(locations: Iterable<string>): Namer {
  const fileOf = (location: string) => location.replace(/(:\d+)+$/, "");
  const tails = (file: string) => file.split("/").map((_, i, parts) => parts.slice(-1 - i).join("/"));
  const files = new Set(Array.from(locations, fileOf));
  const uses = new Map<string, number>();
  for (const file of files) for (const tail of tails(file)) uses.set(tail, (uses.get(tail) ?? 0) + 1);
  return (location) => {
    const file = fileOf(location);
    const tail = tails(file).find((candidate) => (uses.get(candidate) ?? 1) === 1) ?? file;
    return tail + location.slice(file.length);
  };
}
