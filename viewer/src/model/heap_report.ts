// What `causal report --json` prints for a heap file. Times are nanoseconds; bytes are those requested.
import * as v from "valibot";

const maybeNumber = v.nullish(v.number());

/** The bounds, at 95%, are there only when allocations were sampled. */
const amounts = {
  live_bytes: v.number(),
  live_blocks: v.number(),
  allocated_bytes: v.number(),
  allocated_blocks: v.number(),
  live_bytes_low: maybeNumber,
  live_bytes_high: maybeNumber,
};

/** Several sites may share a location. Reports from before `id` have one site for each. */
const identity = { id: maybeNumber, location: v.string(), function: v.string(), library: v.nullish(v.string()) };

const site = v.object({ ...identity, ...amounts });

const snapshot = v.object({
  name: v.string(),
  kind: v.string(),
  index: v.number(),
  process: v.number(),
  elapsed: v.number(),
  /** It differs from `elapsed` if the program gave its own. */
  time: maybeNumber,
  ...amounts,
  resident_bytes: maybeNumber,
  allocator: v.nullish(v.object({ in_use_bytes: v.number(), held_bytes: v.number(), attributed: maybeNumber })),
  sites: v.array(site),
  /** [node, live bytes, live blocks, allocated bytes, allocated blocks]. A large file has them for some snapshots. */
  stacks: v.nullish(v.array(v.tuple([v.number(), v.number(), v.number(), v.number(), v.number()]))),
});

const frame = v.object({
  location: v.string(),
  function: v.string(),
  file: v.nullish(v.string()),
  line: maybeNumber,
  column: maybeNumber,
  inlined: v.boolean(),
  user: v.boolean(),
});

const process = v.object({
  pid: v.number(),
  program: v.string(),
  allocator: v.string(),
  peak_bytes: v.number(),
  growing: v.array(v.object({ ...identity, bytes: v.number(), bytes_per_second: v.number() })),
});

export const heapSchema = v.object({
  command: v.array(v.string()),
  /** 0 when every allocation was counted. */
  sample_bytes: v.number(),
  main_process: v.number(),
  processes: v.array(process),
  frames: v.array(frame),
  /** Each node is [caller, frame, site]. A caller is an earlier node, or -1; a site is the node or one of its callers. */
  tree: v.pipe(
    v.array(v.tuple([v.number(), v.number(), v.number()])),
    v.check((nodes) => nodes.every(([caller], node) => caller < node)),
  ),
  /** For each node, the `id` of its site. */
  site_ids: v.nullish(v.array(v.number())),
  snapshots: v.array(snapshot),
  notes: v.array(v.string()),
});

export type Site = v.InferOutput<typeof site>;
export type SiteName = Pick<Site, keyof typeof identity>;
export type Snapshot = v.InferOutput<typeof snapshot>;
export type Frame = v.InferOutput<typeof frame>;
export type Process = v.InferOutput<typeof process>;
export type Heap = v.InferOutput<typeof heapSchema>;

/** In the order of a stack's figures. */
export const MEASURES = ["live_bytes", "live_blocks", "allocated_bytes", "allocated_blocks"] as const;
export type Measure = (typeof MEASURES)[number];
