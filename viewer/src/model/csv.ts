// Tables for a spreadsheet.
import type { Ranked } from "./ranking";
import type { Point } from "./report";

export type Cell = string | number | null | undefined;

function encode(cell: Cell): string {
  if (typeof cell !== "string") return cell == null ? "" : String(cell);
  // An apostrophe keeps text from being run as a formula. Some spreadsheets also begin a cell at a semicolon or a tab.
  const text = cell.replace(/(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'");
  return `"${text.replaceAll('"', '""')}"`;
}

export function toCsv(rows: Cell[][]): string {
  return rows.map((row) => `${row.map(encode).join(",")}\r\n`).join("");
}

const COLUMNS = [
  "location",
  "function",
  "verdict",
  "best_gain",
  "best_gain_low",
  "best_gain_high",
  "best_speedup",
  "levels_off_at",
  "slope",
  "slope_low",
  "slope_high",
  "sample_share",
  "experiments",
  "doubt",
] as const;

export function targetsCsv(point: Point, rows: Ranked[]): string {
  return toCsv([
    ["point", "rank", ...COLUMNS, ...(point.before ? ["before_location", "before_slope"] : [])],
    ...rows.map(({ rank, target }) => [
      point.name,
      rank,
      ...COLUMNS.map((column) => target[column]),
      ...(point.before ? [target.before?.location, target.before?.slope] : []),
    ]),
  ]);
}
