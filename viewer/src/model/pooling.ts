// Pools a raw profile's experiments into points on curves. Intervals and verdicts are left to the launcher.
import type { Experiment, Measurement, RawProfile, RawRun, RawTarget } from "./raw_profile";
import { KINDS, type Kind, type Point, type Report, type Target } from "./report";

interface Observation extends Measurement {
  run: RawRun;
  experiment: Experiment;
}

const STALL_FACTOR = 2;
const PHASE_TOLERANCE = 0.2;
/** The slope only orders the targets. It is shrunk, so that a few lucky experiments do not come first. */
const SHRINKAGE = 5;

function groups<Item, Key>(items: Item[], key: (item: Item) => Key): Map<Key, Item[]> {
  const grouped = new Map<Key, Item[]>();
  for (const item of items) {
    const group = grouped.get(key(item));
    if (group) group.push(item);
    else grouped.set(key(item), [item]);
  }
  return grouped;
}

const sum = <Item>(items: Item[], value: (item: Item) => number) => items.reduce((all, item) => all + value(item), 0);

function sampleShares(runs: RawRun[], kind: Kind): Map<RawTarget, number> {
  const samples = runs.flatMap((run) => [...run.samples]).filter(([target]) => target.kind === kind);
  const total = sum(runs, ({ sampled }) => sampled) || sum(samples, ([, { time }]) => time);
  const byTarget = [...groups(samples, ([target]) => target)];
  return new Map(byTarget.map(([target, own]) => [target, sum(own, ([, { time }]) => time) / total || 0]));
}

/** Our baselines serve every target of their run. Coz's serve the line that they selected. */
const streamOf = ({ run, experiment }: Observation) => (run.fromCoz ? experiment.target : run);

/** One slice in which the program stalled would outweigh all the others in its pool. */
function withoutStalls(seen: Observation[]): Observation[] {
  const own = ({ time, work }: Observation) => time / Math.max(work, 0.5);
  const usual = seen.map(own).sort((a, b) => a - b)[Math.floor(seen.length / 2)] ?? 0;
  return seen.filter((each) => own(each) <= usual * STALL_FACTOR);
}

/** The baselines' cost for each unit of work, and the time that passed for each. */
interface Reference {
  cost: number;
  pace: number;
}
type ReferenceFor = (observation: Observation) => Reference;

const elapsed = ({ kind, time, experiment }: Observation) => (kind === "latency" ? experiment.duration : time);

function reference(baselines: Observation[]): Reference {
  const steady = withoutStalls(baselines);
  const work = sum(steady, (each) => each.work);
  return { cost: sum(steady, ({ time }) => time) / work, pace: sum(steady, elapsed) / work };
}

/** The Coz paper's correction: a target that runs in only part of the run counts for that part. */
function phaseFactor(target: RawTarget, seen: Observation[], referenceFor: ReferenceFor): number {
  const runs = [...new Set(seen.map(({ run }) => run))].filter((run) => run.samples.has(target));
  const ofPoint = ({ points }: RawRun, times: number[] = []) =>
    times[points.length > 0 ? points.indexOf(seen[0]?.name ?? "") : 0] ?? 0;
  const overall =
    sum(runs, (run) => ofPoint(run, run.samples.get(target)?.baselineTime)) /
    sum(runs, (run) => ofPoint(run, run.baselines));
  const unhurried = sum(
    seen,
    (each) => (each.experiment.duration * each.work * referenceFor(each).pace) / elapsed(each),
  );
  const factor = overall / (sum(seen, ({ experiment }) => experiment.selectedTime) / unhurried);
  return factor < 1 - PHASE_TOLERANCE ? factor : 1;
}

function pooledTarget(target: RawTarget, seen: Observation[], referenceFor: ReferenceFor, share: number): Target {
  const phase = phaseFactor(target, seen, referenceFor);
  const expected = (each: Observation) => each.work * referenceFor(each).cost;
  const steps = [...groups(seen, ({ experiment }) => experiment.speedup)].map(([speedup, own]) => ({
    speedup,
    gain: phase * (1 - sum(withoutStalls(own), ({ time }) => time) / sum(withoutStalls(own), expected)),
    experiments: own.length,
  }));
  const curve = [{ speedup: 0, gain: 0, experiments: 0 }, ...steps]
    .filter(({ gain }) => isFinite(gain))
    .sort((a, b) => a.speedup - b.speedup);
  const highest = curve.reduce((best, point) => (point.gain > best.gain ? point : best));
  const spread = sum(curve, ({ experiments, speedup }) => experiments * speedup ** 2);
  return {
    ...target,
    curve,
    best_gain: highest.gain,
    best_speedup: highest.speedup,
    slope: sum(curve, ({ experiments, speedup, gain }) => experiments * speedup * gain) / (spread + SHRINKAGE),
    sample_share: share,
    experiments: seen.length,
    phase_factor: phase,
  };
}

function pooledPoint(seen: Observation[], kind: Kind, shares: Map<RawTarget, number>): Point {
  const baselines = seen.filter(({ experiment }) => experiment.speedup === 0);
  const overall = reference(baselines);
  const references = new Map([...groups(baselines, streamOf)].map(([stream, own]) => [stream, reference(own)]));
  const referenceFor: ReferenceFor = (observation) => {
    const own = references.get(streamOf(observation));
    return own && isFinite(own.cost) ? own : overall;
  };
  const spedUp = seen.filter(({ experiment }) => experiment.speedup > 0 && experiment.target.kind === kind);
  const targets = [...groups(spedUp, ({ experiment }) => experiment.target)]
    .map(([target, own]) => pooledTarget(target, own, referenceFor, shares.get(target) ?? 0))
    .filter(({ curve }) => curve.length > 1)
    .sort((a, b) => (b.slope ?? 0) - (a.slope ?? 0));
  return {
    name: seen[0]?.name ?? "",
    kind: seen[0]?.kind ?? "throughput",
    visits: sum(seen, ({ work }) => work),
    baseline: isFinite(overall.cost) ? overall.cost : null,
    targets,
  };
}

/** One report for each kind of target that has experiments, and at least one. */
export function pooledReports({ runs, notes }: RawProfile): Report[] {
  const observations = runs.flatMap((run) =>
    run.experiments.flatMap((experiment) => experiment.measurements.map((seen) => ({ ...seen, run, experiment }))),
  );
  const byPoint = [...groups(observations, ({ name, kind }) => kind + name).values()].sort(
    (a, b) => b.length - a.length,
  );
  const kinds = KINDS.filter((kind) => observations.some(({ experiment }) => experiment.target.kind === kind));
  const diagnosis =
    "No experiment reached a progress point. Add COZ_PROGRESS where a unit of work ends, or run for longer. causal report says more.";
  const warnings = new Set([...runs.flatMap((run) => [...run.notes.values()]), ...notes]);

  return (kinds.length > 0 ? kinds : (["line"] as const)).map((by) => {
    const shares = sampleShares(runs, by);
    return {
      by,
      points: byPoint.map((seen) => pooledPoint(seen, by, shares)),
      samples: [...shares].map(([target, share]) => ({ ...target, share })).sort((a, b) => b.share - a.share),
      runs,
      notes: kinds.length > 0 ? [...warnings] : [...warnings, diagnosis],
    };
  });
}
