// Which targets the table shows, and in what order.
import { headlineGain } from "./estimate";
import type { Report, Target } from "./report";

export const SORTS = ["impact", "best", "contention", "samples", "name"] as const;
export type Sort = (typeof SORTS)[number];

export interface Ranked {
  /** The place in the report's own order, from 1, whatever the search and the sort. */
  rank: number;
  target: Target;
}

const names = new Intl.Collator("en", { numeric: true });
const unproven = (target: Target) => Number(target.verdict === "not-enough-data");
const contended = (target: Target) => Number(target.verdict === "contention");
const baseName = ({ location }: Target) => location.slice(location.lastIndexOf("/") + 1);
const sortName = (target: Target) => (target.kind === "function" && target.function) || baseName(target);

const ORDERS: Record<Sort, (a: Target, b: Target) => number> = {
  impact: () => 0,
  best: (a, b) => unproven(a) - unproven(b) || (headlineGain(b) ?? 0) - (headlineGain(a) ?? 0),
  contention: (a, b) => contended(b) - contended(a) || unproven(a) - unproven(b) || (a.slope ?? 0) - (b.slope ?? 0),
  samples: (a, b) => (b.sample_share ?? 0) - (a.sample_share ?? 0),
  name: (a, b) => names.compare(sortName(a), sortName(b)),
};

/** Whether every word of `search` is in `text`, in any case. */
export function matches(text: string, search: string): boolean {
  const lower = text.toLowerCase();
  const words = search.toLowerCase().split(/\s+/);
  return words.every((word) => lower.includes(word));
}

export function ranked(targets: Target[], search: string, sort: Sort): Ranked[] {
  return targets
    .map((target, index) => ({ rank: index + 1, target }))
    .filter(({ target }) => matches(`${target.location} ${target.function ?? ""}`, search))
    .sort((a, b) => ORDERS[sort](a.target, b.target));
}

/** The first row, unless nothing is worth a speedup: then the one of which the most is known. */
export function firstToShow(rows: Ranked[], sort: Sort): Target | undefined {
  const targets = rows.map(({ target }) => target);
  if (sort !== "impact" || targets[0]?.verdict !== "not-enough-data") return targets[0];
  return targets.reduce((best, target) => (target.experiments > best.experiments ? target : best));
}

export type Hot = Report["samples"][number] & { target?: Target };

/** The hottest targets, and with them the best ones, however cold. */
export function hotAndWorthwhile(report: Report, targets: Target[], most: number): Hot[] {
  const byLocation = new Map(targets.map((target) => [target.location, target]));
  const best = targets.filter((target) => target.verdict === "gain").slice(0, 3);
  return report.samples
    .filter((sample) => sample.kind === report.by)
    .filter((sample, index) => index < most || best.some((target) => target.location === sample.location))
    .map((sample) => ({ ...sample, target: byLocation.get(sample.location) }));
}
