// What `causal report --json` prints for a profile. Gains and shares are fractions; times are nanoseconds.
import * as v from "valibot";

const maybeNumber = v.nullish(v.number());
const maybeText = v.nullish(v.string());

export const KINDS = ["line", "function", "file", "wait", "call", "thread", "process", "binary", "group"] as const;
export const PERCENTILES = ["p50", "p95", "p99"] as const;

const kind = v.picklist(KINDS);
const byPercentile = <T extends v.GenericSchema>(value: T) => v.nullish(v.record(v.string(), v.nullable(value)));

/** Ascending by speedup. `low` and `high` bound the gain at 95%. */
const curve = v.array(
  v.object({ speedup: v.number(), gain: v.number(), low: maybeNumber, high: maybeNumber, experiments: v.number() }),
);

/** What is known of a target, now or in the baseline. */
const finding = {
  location: v.string(),
  kind,
  function: maybeText,
  slope: maybeNumber,
  slope_low: maybeNumber,
  slope_high: maybeNumber,
  /** Of the fitted curve, at `best_speedup`. For contention it is the loss. */
  best_gain: maybeNumber,
  best_gain_low: maybeNumber,
  best_gain_high: maybeNumber,
  best_speedup: maybeNumber,
  verdict: v.picklist(["gain", "contention", "no-gain", "not-enough-data"]),
  /** The `id` of the point's doubt that took the verdict away. */
  doubt: maybeText,
  sample_share: maybeNumber,
  curve,
};

/** Why a target matters. The waiter is where waits grow most when it is slowed. */
const reason = v.object({
  thread: v.string(),
  waiter: v.nullish(v.object({ thread: v.string(), location: v.string(), call: v.string() })),
  next_limit: v.nullish(v.object({ location: v.string() })),
});

const target = v.object({
  ...finding,
  /** By real slowdowns alone. */
  slowdown_slope: maybeNumber,
  /** By virtual speedups alone, at `best_speedup`. */
  speedup_gain: maybeNumber,
  check: v.nullish(v.picklist(["confirmed", "at-most", "tied", "disputed"])),
  reason: v.nullish(reason),
  /** In a job: what its time on each rank adds to its slope. Largest first. */
  ranks: v.nullish(
    v.array(v.object({ name: v.string(), slope: v.number(), slope_low: maybeNumber, slope_high: maybeNumber })),
  ),
  file: maybeText,
  line: maybeNumber,
  levels_off_at: maybeNumber,
  /** For a point that is reached in only part of the run. */
  whole_run_gain: maybeNumber,
  experiments: v.number(),
  phase_factor: maybeNumber,
  percentiles: byPercentile(curve),
  before: v.nullish(v.object(finding)),
});

/** `reason` is a lower-case clause. */
const doubt = v.object({ id: v.string(), effect: v.picklist(["withholds", "widens"]), reason: v.string() });

/** A thread whose effect may come later than a slice can see. */
const lag = v.object({ thread: v.string(), state: v.picklist(["open", "ruled-out", "found"]) });

const point = v.object({
  name: v.string(),
  kind: v.picklist(["throughput", "latency"]),
  host: maybeText,
  visits: v.number(),
  /** Time per visit, or mean latency. */
  baseline: maybeNumber,
  baseline_percentiles: byPercentile(v.number()),
  doubts: v.nullish(v.array(doubt)),
  /** Of the slopes of all the program's parts, which must be about 1. */
  sum: maybeNumber,
  sum_passes: v.nullish(v.boolean()),
  lags: v.nullish(v.array(lag)),
  /** The share of its speed that the experiments cost the program. */
  slowed_by: maybeNumber,
  /** Only in a job, where slowing all the rest stands for a virtual speedup. */
  control: maybeNumber,
  /** For each visit, where the load sets the throughput. */
  processor_time: v.nullish(
    v.object({
      per_visit: v.number(),
      targets: v.array(v.object({ location: v.string(), function: maybeText, per_visit: v.number() })),
    }),
  ),
  /** Only if the point is reached in just this share of the run. */
  phase: v.nullish(v.object({ share: v.number() })),
  /** Best first. */
  targets: v.array(target),
  before: v.nullish(
    v.object({
      baseline: maybeNumber,
      /** The share of the cost that went away. */
      delivered: maybeNumber,
      delivered_low: maybeNumber,
      delivered_high: maybeNumber,
      /** Targets with a result in the baseline, and none now. */
      gone: v.array(v.object(finding)),
    }),
  ),
});

const run = v.object({
  command: v.nullish(v.array(v.string())),
  directory: maybeText,
  host: maybeText,
  machine: maybeText,
  sampler: maybeText,
  time: maybeNumber,
  duration: maybeNumber,
});

const build = v.object({
  number: v.number(),
  label: maybeText,
  command: v.nullish(v.array(v.string())),
  runs: v.number(),
  experiments: v.number(),
  time: maybeNumber,
  shown: v.boolean(),
});

const unattributed = v.object({
  process: maybeText,
  binary: maybeText,
  function: maybeText,
  reason: v.string(),
  share: v.number(),
});

const stackFrame = v.object({
  role: v.picklist(["in-scope", "out-of-scope", "thread", "process"]),
  function: v.string(),
  location: maybeText,
});

const stacks = v.object({
  frames: v.array(stackFrame),
  /** Each is [caller, frame, the time that ends there]. A caller is an earlier node, or -1. */
  nodes: v.pipe(
    v.array(v.tuple([v.number(), v.number(), v.number()])),
    v.check((nodes) => nodes.every(([caller], node) => caller < node)),
  ),
});

export const reportSchema = v.object({
  by: kind,
  points: v.array(point),
  /** Hottest first. */
  samples: v.array(v.object({ location: v.string(), kind, function: maybeText, share: v.number() })),
  stacks: v.nullish(stacks),
  unattributed_share: maybeNumber,
  /** Most first. */
  unattributed: v.nullish(v.array(unattributed)),
  /** Oldest first. */
  builds: v.nullish(v.array(build)),
  runs: v.array(run),
  notes: v.array(v.string()),
});

export type Kind = v.InferOutput<typeof kind>;
export type Curve = v.InferOutput<typeof curve>;
export type Target = v.InferOutput<typeof target>;
export type Finding = NonNullable<Target["before"]>;
export type Verdict = Target["verdict"];
export type Doubt = v.InferOutput<typeof doubt>;
export type Build = v.InferOutput<typeof build>;
export type Point = v.InferOutput<typeof point>;
export type Run = v.InferOutput<typeof run>;
export type StackFrame = v.InferOutput<typeof stackFrame>;
export type Stacks = v.InferOutput<typeof stacks>;
export type Report = v.InferOutput<typeof reportSchema>;
