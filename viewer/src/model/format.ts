// Numbers and names as a person reads them.

const MINUS = "\u2212";

function percentTo(fraction: number, wholeFrom: number): string {
  const size = Math.abs(fraction) * 100;
  const digits = size >= wholeFrom ? size.toFixed(0) : size.toFixed(1).replace(/\.0$/, "");
  return `${fraction < 0 && digits !== "0" ? MINUS : ""}${digits}%`;
}

const signed = (text: string) => (text.startsWith(MINUS) || text === "0%" ? text : `+${text}`);

/** Whole percents from 10% up, and one decimal below. */
export const percent = (fraction: number) => percentTo(fraction, 9.95);
export const signedPercent = (fraction: number) => signed(percent(fraction));

export function decimal(value: number): string {
  return value.toFixed(2).replace("-0.00", "0.00").replace("-", MINUS);
}

type Bound = number | null | undefined;

/** "LOW to HIGH", or undefined if either is unknown. */
export function interval(low: Bound, high: Bound, show: (value: number) => string) {
  return low == null || high == null ? undefined : `${show(low)} to ${show(high)}`;
}

/** A narrow interval keeps its decimals, and one that reaches below zero shows both signs. */
export function gainInterval(low: Bound, high: Bound) {
  const narrow = (high ?? 0) - (low ?? 0) < 0.03;
  const show = (gain: number) => (narrow ? percentTo(gain, Infinity) : percent(gain));
  return interval(low, high, (gain) => ((low ?? 0) < 0 ? signed(show(gain)) : show(gain)));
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

/** `time` is in nanoseconds since the epoch. Empty if it is no date. */
export function moment(time: number): string {
  const date = new Date(time / 1e6);
  return isNaN(date.getTime()) ? "" : `${date.toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

export function shellQuoted(word: string): string {
  return /^[\w+./:,=@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
