// Reads a profile as a run wrote it: ours, or either of Coz's formats.
import { counted, shellQuoted } from "./format";
import { printable } from "./printable";
import { KINDS, type Kind, type Point, type Run } from "./report";

export interface RawTarget {
  kind: Kind;
  location: string;
  function?: string;
}

/** What one point saw in one experiment. Its cost is `time / work`. */
export interface Measurement {
  name: string;
  kind: Point["kind"];
  work: number;
  time: number;
}

export interface Experiment {
  target: RawTarget;
  speedup: number;
  duration: number;
  measurements: Measurement[];
}

export interface RawRun extends Run {
  fromCoz: boolean;
  duration: number;
  label?: string;
  /** The build id of each binary, by its file's name. */
  builds: Map<string, string>;
  /** All the time that samples stand for, where it is known. */
  sampled: number;
  experiments: Experiment[];
  /** The time that each target's samples stand for. */
  samples: Map<RawTarget, number>;
  notes: Map<string, string>;
}

export interface RawProfile {
  runs: RawRun[];
  notes: string[];
}

const COZ_PERIOD = 1e6;
const LONGEST_TIME = 1e17; // Coz's durations that wrapped below zero are far above it.
const LARGEST_COUNT = 1e15;
const NEWEST_VERSION = 1;

function numberUpTo(most: number, value: unknown): number {
  const number = typeof value === "number" || (typeof value === "string" && value) ? Number(value) : NaN;
  return number >= 0 && number <= most ? number : NaN;
}

/** One record, in either spelling. */
class Fields {
  private readonly values = new Map<string, unknown[]>();

  constructor(line: string) {
    if (line.startsWith("{")) {
      try {
        for (const [key, value] of Object.entries(JSON.parse(line) as object)) this.add(key, value);
      } catch {
        // A record with no type is counted as damaged.
      }
      return;
    }
    const [type, ...pairs] = line.split("\t");
    this.add("type", type);
    for (const pair of pairs) this.add(pair.slice(0, pair.indexOf("=")), pair.slice(pair.indexOf("=") + 1));
  }

  private add(key: string, value: unknown) {
    const name = key.replaceAll("-", "_");
    this.values.set(name, (this.values.get(name) ?? []).concat(value));
  }

  has = (key: string) => this.values.has(key);
  texts = (key: string) => (this.values.get(key) ?? []).filter((value) => typeof value === "string").map(printable);
  text = (key: string) => this.texts(key)[0] ?? "";

  /** NaN unless the field is a number from 0 to `most`. */
  number(key: string, most = LONGEST_TIME): number {
    return numberUpTo(most, this.values.get(key)?.[0]);
  }
}

function measurement(type: string, record: Fields, duration: number): Measurement {
  const name = record.text("name");
  const count = (key: string) => record.number(key, LARGEST_COUNT);
  if (type === "latency-point") {
    // Coz gives only the number in flight, from which Little's law gives the latency.
    return record.has("total")
      ? { name, kind: "latency", work: count("departures"), time: record.number("total") }
      : { name, kind: "latency", work: count("arrivals"), time: count("difference") * duration };
  }
  return record.has("span")
    ? { name, kind: "throughput", work: count("visits"), time: record.number("span") }
    : { name, kind: "throughput", work: count("delta"), time: duration };
}

class Assembler {
  readonly runs: RawRun[] = [];
  private readonly runsById = new Map<string, RawRun>();
  private readonly targets = new Map<string, RawTarget>();
  private experiment: Experiment | undefined;

  constructor(private readonly remedy: string) {}

  /** False if the record cannot be used. */
  take(record: Fields): boolean {
    const type = record.text("type").replaceAll("_", "-");
    if (type === "causal-heap") throw new Error(`it is a heap file as recorded. ${this.remedy}`);
    if (["throughput-point", "progress-point", "latency-point"].includes(type)) return this.takePoint(type, record);
    // A damaged line may have been an experiment, so the points after it must not go to the one before.
    this.experiment = undefined;
    if (type === "experiment") return this.takeExperiment(record);
    if (type === "samples") return this.takeSamples(record);
    if (type === "startup") this.takeStartup(record);
    if (type === "runtime") this.takeRuntime(record);
    return ["startup", "runtime", "shutdown"].includes(type);
  }

  private run(record: Fields): RawRun {
    const id = record.text("run");
    let run = this.runsById.get(id);
    if (run === undefined) {
      run = {
        fromCoz: !id,
        duration: 0,
        builds: new Map(),
        sampled: 0,
        experiments: [],
        samples: new Map(),
        notes: new Map(),
      };
      this.runsById.set(id, run);
      this.runs.push(run);
    }
    return run;
  }

  private target(record: Fields, field: string): RawTarget | undefined {
    const kind = KINDS.find((each) => each === (record.text("kind") || "line"));
    const location = kind === "call" ? record.text(field).replace(/^call at /, "") : record.text(field);
    if (!kind || !location) return undefined;
    const target = this.targets.get(kind + location) ?? { kind, location };
    this.targets.set(kind + location, target);
    if (record.has("function")) target.function = record.text("function");
    return target;
  }

  private takeStartup(record: Fields) {
    if (record.number("version") > NEWEST_VERSION) {
      throw new Error("the profile is in a newer format. Open it with the causal that wrote it.");
    }
    this.runsById.delete(record.text("run"));
    const run = this.run(record);
    run.time = record.number("time", Infinity);
    run.command = record.texts("command");
    for (const key of ["directory", "host", "machine", "sampler", "label"] as const) run[key] = record.text(key);
  }

  private takeExperiment(record: Fields): boolean {
    const target = this.target(record, "selected");
    const speedup = Math.round(record.number("speedup", 1) * 1e6) / 1e6;
    const duration = record.number("duration");
    if (!target || isNaN(speedup) || !(duration >= 1)) return false;
    const run = this.run(record);
    // A marked slice says nothing of the program.
    if (record.text("mark")) return true;
    this.experiment = { target, speedup, duration, measurements: [] };
    run.experiments.push(this.experiment);
    return true;
  }

  private takePoint(type: string, record: Fields): boolean {
    if (this.experiment === undefined) return true; // Its experiment is marked, or has been counted as skipped.
    const seen = measurement(type, record, this.experiment.duration);
    if (isNaN(seen.work + seen.time)) return false;
    if (seen.time > 0 || seen.kind === "latency") this.experiment.measurements.push(seen);
    return true;
  }

  // Coz writes totals so far, and we write increments.
  private takeSamples(record: Fields): boolean {
    const target = this.target(record, "location");
    const cozTime = record.number("count", LARGEST_COUNT) * COZ_PERIOD;
    if (!target || isNaN(cozTime)) return false;
    const run = this.run(record);
    run.samples.set(target, run.fromCoz ? cozTime : (run.samples.get(target) ?? 0) + (record.number("time") || 0));
    return true;
  }

  private takeRuntime(record: Fields) {
    const run = this.run(record);
    const time = record.number("time") || 0;
    run.duration = run.fromCoz ? time : run.duration + time;
    if (record.has("build_id")) run.builds.set(record.text("binary").replace(/.*\//, ""), record.text("build_id"));
    run.sampled += record.number("sampled") || 0;
    if (record.text("cause")) run.notes.set(record.text("note"), `${record.text("cause")}. ${record.text("remedy")}`);
    else run.notes.delete(record.text("note"));
  }
}

/** Throws an Error if `text` is not a profile. */
export function readRawProfile(name: string, text: string): RawProfile {
  const command = `causal plot -i ${shellQuoted(name)}`;
  const assembler = new Assembler(`Run ${command} to make its page.`);
  const skipped: number[] = [];
  text.split(/\r\n?|\n/).forEach((line, index) => {
    if (line.trim() && !assembler.take(new Fields(line.trim()))) skipped.push(index + 1);
  });
  if (assembler.runs.length === 0) {
    throw new Error(
      skipped.length === 0
        ? "it is empty. Fill it with causal run --- PROGRAM."
        : `it is neither a profile nor a report in plain text. For a heap file or a compressed profile, run ${command}.`,
    );
  }
  const note = `Skipped ${counted(skipped.length, "damaged or impossible record")}, the first on line ${skipped[0] ?? 0}.`;
  return { runs: assembler.runs, notes: skipped.length > 0 ? [note] : [] };
}
