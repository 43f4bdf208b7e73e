// A heap by allocation site: over time, and at one snapshot.
import { toCsv } from "./csv";
import { bytes, duration, percent, whole } from "./format";
import { MEASURES, type Measure, type Process, type Site, type Snapshot } from "./heap_report";
import { briefName, type Namer } from "./names";
import { matches } from "./ranking";
import type { Answer } from "./wording";

export const MEASURE_NAMES: Record<Measure, string> = {
  live_bytes: "Live bytes",
  live_blocks: "Live blocks",
  allocated_bytes: "Bytes allocated",
  allocated_blocks: "Blocks allocated",
};

export const amount = (measure: Measure, value: number) => (measure.endsWith("bytes") ? bytes(value) : whole(value));
export const snapshotLabel = (snapshot: Snapshot) => `${snapshot.name} at ${duration(snapshot.elapsed)}`;

/** One snapshot, or the change from an earlier one to it. */
export interface Span {
  from?: Snapshot;
  to: Snapshot;
}

/** A change always runs forward in time, whichever snapshot was chosen first. */
export function spanOf(chosen: Snapshot, other: Snapshot | undefined): Span {
  if (other === undefined) return { to: chosen };
  const later = (other.elapsed - chosen.elapsed || other.index - chosen.index) > 0;
  return later ? { from: chosen, to: other } : { from: other, to: chosen };
}

export const spanLabel = ({ from, to }: Span) =>
  from ? `from ${snapshotLabel(from)} to ${snapshotLabel(to)}` : snapshotLabel(to);

/** With a sign, if it is a change. */
export const amountOver = ({ from }: Span, measure: Measure, value: number) =>
  (from && value > 0 ? "+" : "") + amount(measure, value);

/** The last snapshot in which a site holds the most that it ever does. */
export function fullestFor(snapshots: Snapshot[], location: string): Snapshot | undefined {
  const held = snapshots.map(({ sites }) => sites.find((site) => site.location === location)?.live_bytes ?? 0);
  return snapshots[held.lastIndexOf(held.reduce((a, b) => Math.max(a, b), 0))];
}

export interface Layer {
  /** Undefined for all the other sites together. */
  location?: string;
  /** One for each snapshot. */
  bytes: number[];
}

/** The `most` sites that ever hold the most, then the rest. At each snapshot the layers add up to the live bytes. */
export function layers(snapshots: Snapshot[], most: number): Layer[] {
  const largest = new Map<string, number>();
  for (const { location, live_bytes } of snapshots.flatMap((snapshot) => snapshot.sites)) {
    if (live_bytes > (largest.get(location) ?? 0)) largest.set(location, live_bytes);
  }
  const named = [...largest]
    .sort((a, b) => b[1] - a[1])
    .slice(0, most)
    .map(([location]) => ({
      location,
      bytes: snapshots.map(({ sites }) => sites.find((site) => site.location === location)?.live_bytes ?? 0),
    }));
  const rest = snapshots.map(({ live_bytes }, index) =>
    Math.max(
      0,
      named.reduce((left, layer) => left - (layer.bytes[index] ?? 0), live_bytes),
    ),
  );
  return rest.some((size) => size > 0) ? [...named, { bytes: rest }] : named;
}

export interface SiteRow {
  site: Site;
  /** The measure, or with an earlier snapshot its change. */
  value: number;
}

/** Largest first, and for changes the largest in either direction. */
export function siteRows(snapshot: Snapshot, since: Snapshot | undefined, measure: Measure, search: string): SiteRow[] {
  const rows = new Map(snapshot.sites.map((site) => [site.location, { site, value: site[measure] }]));
  const nothing = { live_bytes: 0, live_blocks: 0, allocated_bytes: 0, allocated_blocks: 0 };
  for (const { location, function: name, [measure]: before } of since?.sites ?? []) {
    const row = rows.get(location) ?? { site: { location, function: name, ...nothing }, value: 0 };
    rows.set(location, { ...row, value: row.value - before });
  }
  return [...rows.values()]
    .filter(({ site }) => matches(`${site.location} ${site.function}`, search))
    .sort((a, b) => Math.abs(b.value) - Math.abs(a.value));
}

export function sitesCsv(rows: SiteRow[], changeOf: Measure | undefined): string {
  const columns = ["location", "function", ...MEASURES] as const;
  return toCsv([
    [...columns, ...(changeOf ? [`change_in_${changeOf}`] : [])],
    ...rows.map(({ site, value }) => [...columns.map((column) => site[column]), ...(changeOf ? [value] : [])]),
  ]);
}

export function peakOf(snapshots: Snapshot[]): Snapshot | undefined {
  return snapshots.find(({ kind }) => kind === "peak") ?? [...snapshots].sort((a, b) => b.live_bytes - a.live_bytes)[0];
}

export function heapAnswer(process: Process | undefined, snapshots: Snapshot[], short: Namer): Answer {
  const peak = peakOf(snapshots);
  const holder = peak?.sites[0];
  if (!peak?.live_bytes || !holder) return { headline: ["No live memory was recorded."], details: [] };
  const exit = snapshots.find(({ kind }) => kind === "exit");
  const growing = process?.growing[0];
  return {
    headline: [
      `The heap peaks at ${bytes(peak.live_bytes)}, and `,
      { code: short(holder.location) },
      ...(holder.function ? [" in ", { code: briefName(holder.function) }] : []),
      ` holds ${percent(holder.live_bytes / peak.live_bytes)} of that.`,
    ],
    details: [
      `The peak comes after ${duration(peak.elapsed)}.`,
      exit ? `At exit, ${bytes(exit.live_bytes)} is still live.` : "",
      growing ? `${short(growing.location)} grows steadily, by ${bytes(growing.bytes_per_second)} a second.` : "",
    ].filter(Boolean),
  };
}
