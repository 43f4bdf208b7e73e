// Reads gains off a report's curves. The statistics themselves are the launcher's.
import type { Curve, Finding, Target } from "./report";

export interface Estimate {
  speedup: number;
  gain: number;
  low?: number;
  high?: number;
}

/** Interpolates between the two nearest points. Undefined outside what was measured. */
export function estimateAt(curve: Curve, speedup: number): Estimate | undefined {
  const index = curve.findIndex((point) => point.speedup >= speedup - 1e-9);
  const right = curve[index];
  if (right === undefined) return undefined;
  const left = right.speedup - speedup < 1e-9 ? right : curve[index - 1];
  if (left === undefined) return undefined;
  const share = left === right ? 0 : (speedup - left.speedup) / (right.speedup - left.speedup);
  const between = (a: number, b: number) => a + (b - a) * share;
  const bound = (side: "low" | "high") => {
    const [a, b] = [left, right].map((point) => point[side] ?? (point.speedup === 0 ? 0 : undefined));
    return a === undefined || b === undefined ? undefined : between(a, b);
  };
  return { speedup, gain: between(left.gain, right.gain), low: bound("low"), high: bound("high") };
}

/** At a target's best speedup the report has a better estimate than one point gives, from the whole curve. */
export function targetEstimate(target: Target, speedup: number): Estimate | undefined {
  const { best_speedup, best_gain: gain, best_gain_low: low, best_gain_high: high } = target;
  if (gain == null || Math.abs(speedup - (best_speedup ?? -1)) >= 0.005) return estimateAt(target.curve, speedup);
  return { speedup, gain, low: low ?? undefined, high: high ?? undefined };
}

export function largestSpeedup(curve: Curve): number {
  return curve.at(-1)?.speedup ?? 0;
}

/** Whether the curve's end lies clearly, and by a quarter or more, below its best gain. */
export function fallsAfterPeak({ curve, verdict, best_speedup, best_gain, best_gain_low }: Target): boolean {
  const last = curve.filter(({ speedup, high }) => high != null && speedup > (best_speedup ?? 1)).at(-1);
  if (verdict !== "gain" || last?.high == null) return false;
  return last.high < (best_gain_low ?? 0) && last.gain < 0.75 * (best_gain ?? 0);
}

/** The one figure that stands for a target: its best gain, or for contention its loss. Undefined if it has none. */
export function headlineGain(target: Finding): number | undefined {
  if (target.verdict === "not-enough-data" || target.doubt) return undefined;
  return target.best_gain ?? undefined;
}

/** The gains that a plot should span. One wild experiment, or one very wide interval, must not flatten the rest. */
export function gainRange(curves: Curve[]): [number, number] {
  const points = curves.flat();
  const median = points.map(({ gain }) => gain).sort((a, b) => a - b)[Math.floor(points.length / 2)] ?? 0;
  const gains = points.map(({ gain }) => Math.max(gain, Math.min(-1, 3 * median)));
  const low = gains.reduce((a, b) => Math.min(a, b), 0);
  const high = gains.reduce((a, b) => Math.max(a, b), 0.05);
  const slack = (high - low) / 3;
  return [
    points.reduce((least, point) => Math.min(least, Math.max(point.low ?? 0, low - slack)), low),
    points.reduce((most, point) => Math.max(most, Math.min(point.high ?? 0, high + slack, 1)), high),
  ];
}

/** One scale for every small curve, set by the fitted gains where there are any, since single points can be wild. */
export function sharedRange(targets: Target[]): [number, number] {
  const clear = targets.filter(({ verdict }) => verdict === "gain" || verdict === "contention");
  if (clear.length === 0) return gainRange(targets.map(({ curve }) => curve));
  const gains = clear.map((target) => 1.3 * (target.best_gain ?? 0));
  const high = gains.reduce((a, b) => Math.max(a, b), 0.01);
  return [gains.reduce((a, b) => Math.min(a, b), -high / 4), high];
}
