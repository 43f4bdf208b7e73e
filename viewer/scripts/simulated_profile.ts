// Writes the profile of an imaginary program whose true gains are known, for the tests and the benchmark.

export interface SimulatedTarget {
  location: string;
  kind?: string;
  function?: string;
  text?: string;
  file_hash?: string;
  /** Of the samples. */
  share: number;
  gain: (speedup: number) => number;
  speedups?: number[];
  /** The stacks that share its samples equally: each a thread, and then the calls that lead to it, as "FUNCTION FILE:LINE". */
  stacks?: string[][];
}

export interface Simulation {
  targets: SimulatedTarget[];
  throughput?: string[];
  latency?: string[];
  host?: string;
  /** Nanoseconds for each visit, with no speedup. */
  period?: number;
  rounds?: number;
}

const SLICE = 40e6;
/** All are busy. A target cannot gain more than its share of their samples allows. */
const THREADS = 8;
const EVERY_TENTH = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1];

function stackRecords(targets: SimulatedTarget[], sampled: number): object[] {
  const frames = new Map<string, number>();
  const contexts = new Map<string, number>();
  const records: object[] = [];
  const nodes: number[] = [];
  const stacks: number[] = [];
  const nodeOf = (caller: number, name: string, role?: string) => {
    if (!frames.has(name)) {
      const [label, file, line] = role ? [name] : name.split(/[ :]/);
      records.push({ frame: frames.size, role, function: label, file, line: line ? Number(line) : undefined });
      frames.set(name, frames.size);
    }
    const key = `${caller} ${name}`;
    if (!contexts.has(key)) nodes.push(contexts.set(key, contexts.size + 1).size, caller, frames.get(name) ?? 0);
    return contexts.get(key) ?? 0;
  };
  for (const { location, function: name = "", share, stacks: paths = [] } of targets) {
    for (const [thread = "", ...calls] of paths) {
      const root = nodeOf(nodeOf(0, "app", "process"), thread, "thread");
      const node = [...calls, `${name} ${location}`].reduce((caller, call) => nodeOf(caller, call), root);
      stacks.push(node, Math.round((sampled * share) / paths.length), 0);
    }
  }
  for (const [field, triples] of Object.entries({ nodes, stacks })) {
    for (let at = 0; at < triples.length; at += 3000) records.push({ [field]: triples.slice(at, at + 3000) });
  }
  return records;
}

export function simulatedProfile(simulation: Simulation): string {
  const { targets, throughput = ["op"], latency = [], host = "alpha", period = 200_000, rounds = 4 } = simulation;
  const run = `${host}-${period}`;
  const machine = "Imaginary CPU, 8 cores";
  const records: object[] = [
    { type: "startup", time: 1.7e18, version: 1, run, command: ["./app", "two words"], host, machine, sampler: "perf" },
  ];
  let [start, seed] = [0, 1];
  const noise = () => 1 + 0.05 * ((seed = (seed * 48271) % 2147483647) / 2147483647 - 0.5);

  const experiment = ({ location, kind, share, gain }: SimulatedTarget, speedup: number) => {
    const left = speedup === 0 ? 1 : 1 - gain(speedup);
    const selected_time = Math.round((SLICE * THREADS * share) / left);
    const selected = { selected: location, kind, selected_time, selected_samples: Math.round(selected_time / 1e6) };
    records.push({ type: "experiment", run, ...selected, speedup, start, duration: SLICE });
    start += SLICE;
    const visits = Math.round(SLICE / (period * left));
    for (const name of throughput) {
      const span = Math.round(visits * period * left * noise());
      records.push({ type: "throughput-point", name, visits, span, delta: (visits * SLICE) / span });
    }
    for (const name of latency) {
      // A tenth of the requests take four times as long as the others, and gain nothing.
      const [fast, slow] = [Math.round(period * left * noise()), Math.round(4 * period * noise())];
      const tenth = Math.round(visits / 10);
      const total = tenth * (9 * fast + slow);
      const counts = { arrivals: 10 * tenth, departures: 10 * tenth, histogram: [fast, 9 * tenth, slow, tenth] };
      records.push({ type: "latency-point", name, ...counts, total, difference: total / SLICE });
    }
  };

  for (let round = 0; round < rounds; round++) {
    for (const target of targets) {
      for (const speedup of target.speedups ?? EVERY_TENTH) {
        if (target.speedups && round > 0) continue;
        experiment(target, 0);
        experiment(target, speedup);
      }
    }
  }
  for (const { location, kind, function: name, text, file_hash, share } of targets) {
    const time = Math.round(start * THREADS * share);
    const described = { location, kind, function: name, text, file_hash };
    records.push({ type: "samples", run, ...described, time, baseline_time: time / 2, count: Math.round(time / 1e6) });
  }
  for (const record of stackRecords(targets, start * THREADS))
    records.push({ type: "runtime", run, time: 0, ...record });
  records.push({ type: "runtime", run, time: start, baselines: start / 2, sampled: start * THREADS, unattributed: 0 });
  return records.map((record) => `${JSON.stringify(record)}\n`).join("");
}
