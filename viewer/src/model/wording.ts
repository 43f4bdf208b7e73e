// The page's findings, in words.
import { checkSentence } from "./checks";
import { fallsAfterPeak, headlineGain, largestSpeedup } from "./estimate";
import { duration, gainInterval, percent, signedPercent } from "./format";
import { clipped, labels, type Namer } from "./names";
import type { Doubt, Finding, Kind, Point, Target, Verdict } from "./report";

const VERDICTS: Record<Verdict, string> = {
  gain: "Gain",
  contention: "Contention",
  "no-gain": "No gain",
  "not-enough-data": "Not enough data",
};

export const verdictName = ({ verdict, doubt }: Finding) => (doubt ? "Withheld" : VERDICTS[verdict]);

/** A result in a word or a figure. */
export function briefGain(finding: Finding, unknown = "?"): string {
  const gain = headlineGain(finding);
  if (finding.doubt) return "withheld";
  return finding.verdict === "no-gain" ? "no gain" : gain === undefined ? unknown : signedPercent(gain);
}

/** The verdict, with the gain that it rests on. */
export function verdictLine(finding: Finding): string {
  const bounds = gainInterval(finding.best_gain_low, finding.best_gain_high);
  if (finding.doubt || !bounds) return verdictName(finding);
  const gain = headlineGain(finding);
  const figure = gain === undefined ? bounds : `${signedPercent(gain)} (${bounds})`;
  return `${verdictName(finding)}: ${figure} at ${percent(finding.best_speedup ?? 1)} faster`;
}

export const doubtSentence = ({ effect, reason }: Doubt) =>
  `${effect === "withholds" ? "Verdicts are withheld" : "The best gains have wider intervals"}, because ${reason}.`;

/** Why a target's verdict is withheld, as a clause. Undefined if it is not. */
export function reasonToWithhold(point: Point, target: Target): string | undefined {
  if (!target.doubt) return undefined;
  return point.doubts?.find(({ id }) => id === target.doubt)?.reason ?? "the measurement is in doubt";
}

const NO_LINE_REASONS = new Map([
  ["no-debug-info", "No debug information"],
  ["out-of-scope", "Outside the scope"],
  ["no-unwind-table", "No unwind table"],
  ["no-file", "Code in no file"],
]);

export const whyNoLine = (reason: string) => NO_LINE_REASONS.get(reason) ?? "Unknown place";

export const KIND_NAMES: Record<Kind, string> = {
  line: "Line",
  function: "Function",
  file: "File",
  wait: "Wait",
  call: "Call",
  thread: "Thread",
  process: "Process",
  binary: "Binary",
  group: "Group",
};

export const kindsName = (kind: Kind) =>
  kind === "binary" ? "Binaries" : kind === "process" ? "Processes" : `${KIND_NAMES[kind]}s`;

export type NamedPoint = Pick<Point, "name" | "kind" | "host">;

/** Without `short`, it identifies the point. */
export function pointLabel(point: NamedPoint, short?: Namer): string {
  return `${short ? clipped(short(point.name)) : point.name} (${point.kind}${point.host ? `, on ${point.host}` : ""})`;
}

export function costName(point: NamedPoint): string {
  return point.kind === "latency" ? "latency" : "time per visit";
}

export interface Answer {
  /** Code is set apart from the prose around it. */
  headline: (string | { code: string })[];
  details: string[];
}

function gainAnswer(point: Point, best: Target, short: Namer): Answer {
  const { name, aside } = labels(best, short);
  const gain = best.best_gain ?? 0;
  const speedup = best.best_speedup ?? 1;
  const bounds = gainInterval(best.best_gain_low, best.best_gain_high);
  const cost = costName(point);
  const stillRising = best.levels_off_at == null && speedup >= largestSpeedup(best.curve);
  const beyond = fallsAfterPeak(best)
    ? ", and more speed than that gains less"
    : best.levels_off_at == null
      ? ""
      : ", and there the gain levels off";
  const costs = point.baseline ? `: from ${duration(point.baseline)} to ${duration(point.baseline * (1 - gain))}` : "";
  return {
    headline: [
      "Speed up ",
      { code: name },
      ...(aside ? [" in ", { code: aside }] : []),
      stillRising
        ? `: that cuts ${cost} by up to ${percent(gain)}, with no sign of levelling off.`
        : `: ${percent(speedup)} faster cuts ${cost} by ${percent(gain)}${beyond}.`,
    ],
    details: [
      `That is with ${speedup < 1 ? percent(speedup) : "all"} of its time removed${costs}.`,
      bounds ? `The gain's 95% interval is ${bounds}.` : "",
      checkSentence(best, point),
      point.phase ? `This point is reached in only ${percent(point.phase.share)} of the run.` : "",
      best.whole_run_gain != null ? `The whole run would gain ${percent(best.whole_run_gain)}.` : "",
    ],
  };
}

function noGainAnswer(point: Point, kind: Kind): Answer {
  const [reason] = point.targets.flatMap((target) => reasonToWithhold(point, target) ?? []);
  if (reason) return { headline: [`No gain can be stated: ${reason}.`], details: [] };
  const open = point.targets.filter((target) => target.verdict === "not-enough-data").length;
  const remedy = "Run the program for longer, or again: runs in one file are pooled.";
  if (open === point.targets.length)
    return { headline: ["Not enough data yet to say what to fix."], details: [remedy] };
  return {
    headline: [`No ${kind} shows a clear gain in ${costName(point)}${open > 0 ? " yet" : ""}.`],
    details: [
      open > 0
        ? `${open} of ${point.targets.length} have too little data. ${remedy}`
        : "The time may be spread thinly, spent waiting, or spent outside the profiled code.",
    ],
  };
}

function contentionRemark(point: Point, short: Namer): string {
  const hottest = point.targets
    .filter((target) => target.verdict === "contention")
    .sort((a, b) => (b.sample_share ?? 0) - (a.sample_share ?? 0));
  if (hottest.length === 0) return "";
  const named = hottest.slice(0, 2).map((target) => labels(target, short).name);
  const places = hottest.length > 2 ? `${named.join(", ")} and ${hottest.length - 2} more` : named.join(" and ");
  return `There is contention at ${places}: a speedup there slows the program.`;
}

function comparisonRemark({ before, ...point }: Point, baseline: string): string {
  if (!before?.baseline || !point.baseline) return "";
  const went = `Since ${baseline}, ${costName(point)} went from ${duration(before.baseline)} to ${duration(point.baseline)}`;
  const { delivered, delivered_low: low, delivered_high: high } = before;
  if (delivered == null || low == null || high == null) return `${went}; how much of that is noise is not known.`;
  if (low <= 0 && high >= 0) return `${went}, which may be noise (a gain of ${gainInterval(low, high) ?? ""}).`;
  const bounds = delivered > 0 ? gainInterval(low, high) : gainInterval(-high, -low);
  return `${went}: ${percent(Math.abs(delivered))} ${delivered > 0 ? "less" : "more"} (${bounds ?? ""}).`;
}

export function answer(point: Point, kind: Kind, short: Namer, baselineTitle?: string): Answer {
  const baseline = baselineTitle ? `the baseline, ${baselineTitle}` : "the baseline";
  const best = point.targets.find((target) => target.verdict === "gain");
  const { headline, details } = best ? gainAnswer(point, best, short) : noGainAnswer(point, kind);
  return {
    headline,
    details: [...details, contentionRemark(point, short), comparisonRemark(point, baseline)].filter(Boolean),
  };
}

export function advice(point: Point, target: Target): string | undefined {
  const reason = reasonToWithhold(point, target);
  if (reason) return `The verdict is withheld, because ${reason}. The points below may be wrong.`;
  if (target.check === "tied") return "Try it and the other path together, with causal run --together.";
  switch (target.verdict) {
    case "contention":
      return "Making this faster slows the program. It probably competes for a lock or a cache line, or spins: remove the conflict instead.";
    case "no-gain":
      return "Making this faster gains nothing that can be measured.";
    case "not-enough-data":
      return "The experiments are too few or too noisy to judge this. Run the program for longer, or again.";
    default:
      return undefined;
  }
}
