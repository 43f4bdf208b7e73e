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
] as const;

const BEFORE_COLUMNS = ["location", "slope", "verdict", "best_gain", "best_gain_low", "best_gain_high"] as const;

export function targetsCsv(point: Point, rows: Ranked[]): string {
  const before = point.before ? BEFORE_COLUMNS : [];
  return toCsv([
    [
      "point",
      "rank",
      ...COLUMNS,
      ...before.map((column) => `before_${column}`),
      "doubt",
      "point_kind",
      "host",
      "check",
    ],
    ...rows.map(({ rank, target }) => [
      point.name,
      rank,
      ...COLUMNS.map((column) => target[column]),
      ...before.map((column) => target.before?.[column]),
      target.doubt,
      point.kind,
      point.host,
      target.check,
    ]),
  ]);
}
