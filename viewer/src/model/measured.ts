// A raw profile's experiments as points to plot. Nothing is fitted, corrected or ranked: that is the launcher's work.
import { counted } from "./format";
import type { Experiment, Measurement, RawProfile, RawRun, RawTarget } from "./raw_profile";
import type { Curve, Point, Run } from "./report";

export interface MeasuredTarget extends RawTarget {
  curve: Curve;
  experiments: number;
  /** Of the samples. */
  share: number;
}

export interface MeasuredPoint extends Pick<Point, "name" | "kind"> {
  /** Hottest first. */
  targets: MeasuredTarget[];
}

export interface Measured {
  points: MeasuredPoint[];
  runs: Run[];
  notes: string[];
}

interface Observation extends Measurement {
  run: RawRun;
  experiment: Experiment;
}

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
const cost = (seen: Observation[]) => sum(seen, ({ time }) => time) / sum(seen, ({ work }) => work);

function sampleShares(runs: RawRun[]): Map<RawTarget, number> {
  const samples = runs.flatMap((run) => [...run.samples]);
  const total = sum(runs, ({ sampled }) => sampled) || sum(samples, ([, time]) => time);
  const byTarget = [...groups(samples, ([target]) => target)];
  return new Map(byTarget.map(([target, own]) => [target, sum(own, ([, time]) => time) / total || 0]));
}

/** Coz's baselines serve the line that they selected. Ours serve every target. */
const baselineKey = ({ run, experiment }: Observation) => (run.fromCoz ? experiment.target : undefined);

function measuredTargets(seen: Observation[], shares: Map<RawTarget, number>): MeasuredTarget[] {
  const plain = seen.filter(({ experiment }) => experiment.speedup === 0);
  const spedUp = seen.filter(({ experiment }) => experiment.speedup > 0);
  const baselines = new Map([...groups(plain, baselineKey)].map(([key, own]) => [key, cost(own)]));
  return [...groups(spedUp, ({ experiment }) => experiment.target)]
    .map(([target, own]) => {
      const baseline = baselines.get(target) ?? baselines.get(undefined) ?? NaN;
      const steps = [...groups(own, ({ experiment }) => experiment.speedup)]
        .map(([speedup, same]) => ({ speedup, gain: 1 - cost(same) / baseline, experiments: same.length }))
        .filter(({ gain }) => isFinite(gain))
        .sort((a, b) => a.speedup - b.speedup);
      const curve = [{ speedup: 0, gain: 0, experiments: 0 }, ...steps];
      return { ...target, curve, experiments: own.length, share: shares.get(target) ?? 0 };
    })
    .filter(({ curve }) => curve.length > 1)
    .sort((a, b) => b.share - a.share || b.experiments - a.experiments);
}

function isSameBuildAndLoad(a: RawRun, b: RawRun): boolean {
  const load = ({ label, command }: RawRun) => JSON.stringify([label, command]);
  return load(a) === load(b) && [...a.builds].every(([name, id]) => (b.builds.get(name) ?? id) === id);
}

function whyNothing(seen: Observation[]): string {
  if (seen.length === 0) {
    return "No experiment reached a progress point. Add COZ_PROGRESS where a unit of work ends, or run for longer.";
  }
  return seen.every(({ experiment }) => experiment.speedup === 0)
    ? "Only baselines were measured. Run for longer or again, with a speedup other than 0."
    : "No speedup has a baseline to compare with. Run for longer, or without --fixed-speedup.";
}

export function measured(profile: RawProfile): Measured {
  const tried = profile.runs.filter(({ experiments }) => experiments.length > 0);
  const latest = tried.at(-1);
  const runs = latest ? tried.filter((run) => isSameBuildAndLoad(run, latest)) : profile.runs;
  const seen = runs.flatMap((run) =>
    run.experiments.flatMap((experiment) => experiment.measurements.map((one) => ({ ...one, run, experiment }))),
  );
  const shares = sampleShares(runs);
  const points = [...groups(seen, ({ name, kind }) => kind + name).values()]
    .sort((a, b) => b.length - a.length)
    .flatMap((own) => own.slice(0, 1).map(({ name, kind }) => ({ name, kind, targets: measuredTargets(own, shares) })))
    .filter(({ targets }) => targets.length > 0);
  const others = tried.length - runs.length;
  const notes = new Set([
    ...(points.length === 0 ? [whyNothing(seen)] : []),
    ...(others > 0 ? [`Left out: ${counted(others, "run")} of another build or command than the latest.`] : []),
    ...runs.flatMap((run) => [...run.notes.values()]),
    ...profile.notes,
  ]);
  return { points, runs, notes: [...notes] };
}
