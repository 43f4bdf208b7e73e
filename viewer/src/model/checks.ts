// How an answer was checked, and why its target matters, in words.
import { percent } from "./format";
import type { Namer } from "./names";
import type { Point, Target } from "./report";

const bySlope = ({ slowdown_slope, best_speedup }: Target) => percent((slowdown_slope ?? 0) * (best_speedup ?? 1));

/** In a word or two. Empty if one method has too little to say. */
export function briefCheck(target: Target): string {
  if (target.doubt || !target.check || (target.check === "at-most" && target.verdict === "no-gain")) return "";
  return target.check === "at-most" ? `at most ${bySlope(target)}` : target.check;
}

export function checkSentence(target: Target, { control }: Point): string {
  if (target.doubt || target.slowdown_slope == null) return "";
  if (!target.check || target.speedup_gain == null) return target.verdict === "gain" ? "That is not confirmed." : "";
  const other = control == null ? "virtual speedups say" : "slowing all the rest says";
  const both = `really slowing it says ${bySlope(target)}, and ${other} ${percent(target.speedup_gain)}`;
  return {
    confirmed: `Confirmed: ${both}.`,
    "at-most": `Not confirmed: ${both}. The first is the most that it can gain.`,
    disputed: `Not confirmed: ${both}. Pauses may have changed the program, so the first counts more.`,
    tied: "It ties with another path: slowing it costs, but speeding it up alone gains nothing.",
  }[target.check];
}

export function reasonSentence({ reason, doubt, check }: Target, short: Namer): string {
  if (!reason || doubt) return "";
  const { thread, waiter, next_limit: limit } = reason;
  if (!waiter) return `It runs in thread ${thread}, and no other thread was seen to wait for it.`;
  const who = waiter.thread === thread ? "another such thread" : `thread ${waiter.thread}`;
  const where = `${waiter.call && ` in ${waiter.call}`}${waiter.location && ` at ${short(waiter.location)}`}`;
  const next = limit ? ` The ${check === "tied" ? "other path" : "next limit"} is ${short(limit.location)}.` : "";
  return `It runs in thread ${thread}, and ${who} waits for it${where}.${next}`;
}

/** What the checks of the whole program found wrong or left open. */
export function wholeWarnings({ sum, sum_passes, lags, control }: Point): string[] {
  const late = (lags ?? []).filter(({ state }) => state !== "ruled-out");
  const warnings = late.map(({ thread, state }) =>
    state === "found"
      ? `Thread ${thread} matters only seconds later. Its gains allow for that, but may level off sooner than is shown.`
      : `Thread ${thread} may matter only seconds later, as a compaction does. Run for longer to tell.`,
  );
  if (sum_passes !== false) return warnings;
  const failed = `The slopes from real slowdowns add up to ${percent(sum ?? 0)}, and not to 100%, so their verdicts are withheld.`;
  const method = control == null ? "virtual speedups" : "slowing all the rest";
  return [`${failed} What is shown is from ${method} alone, and is not confirmed.`, ...warnings];
}
