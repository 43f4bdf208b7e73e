// A heap by allocation site: over time, and at one snapshot.
import { toCsv } from "./csv";
import { bytes, duration, percent, whole } from "./format";
import { MEASURES, type Measure, type Process, type Site, type SiteName, type Snapshot } from "./heap_report";
import { briefName, labels, type Namer } from "./names";
import { matches } from "./ranking";
import type { Answer } from "./wording";

export const MEASURE_NAMES: Record<Measure, string> = {
  live_bytes: "Live bytes",
  live_blocks: "Live blocks",
  allocated_bytes: "Bytes allocated",
  allocated_blocks: "Blocks allocated",
};

export const amount = (measure: Measure, value: number) => (measure.endsWith("bytes") ? bytes(value) : whole(value));
export const hasOwnTime = ({ time, elapsed }: Snapshot) => time != null && time !== elapsed;
export const snapshotLabel = (snapshot: Snapshot) =>
  `${snapshot.name} at ${hasOwnTime(snapshot) ? `its own ${duration(snapshot.time ?? 0)}` : duration(snapshot.elapsed)}`;

export const siteKey = ({ id, location }: SiteName) => (id == null ? location : `${location}#${id}`);
const heldBy = (key: string, { sites }: Snapshot) => sites.find((site) => siteKey(site) === key)?.live_bytes ?? 0;

export function siteLabels(site: SiteName, short: Namer): { name: string; aside: string } {
  const { name, aside } = labels(site, short);
  return { name, aside: site.library ? `${aside}${aside && ", "}through ${site.library}` : aside };
}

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
export function fullestFor(snapshots: Snapshot[], key: string): Snapshot | undefined {
  const held = snapshots.map((snapshot) => heldBy(key, snapshot));
  return snapshots[held.lastIndexOf(held.reduce((a, b) => Math.max(a, b), 0))];
}

export interface Layer {
  /** Undefined for all the other sites together. */
  site?: SiteName;
  /** One for each snapshot. */
  bytes: number[];
}

/** The `most` sites that ever hold the most, then the rest. At each snapshot the layers add up to the live bytes. */
export function layers(snapshots: Snapshot[], most: number): Layer[] {
  const largest = new Map<string, Site>();
  for (const site of snapshots.flatMap((snapshot) => snapshot.sites)) {
    if (site.live_bytes > (largest.get(siteKey(site))?.live_bytes ?? 0)) largest.set(siteKey(site), site);
  }
  const named = [...largest]
    .sort((a, b) => b[1].live_bytes - a[1].live_bytes)
    .slice(0, most)
    .map(([key, site]) => ({ site, bytes: snapshots.map((snapshot) => heldBy(key, snapshot)) }));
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
  const rows = new Map(snapshot.sites.map((site) => [siteKey(site), { site, value: site[measure] }]));
  const nothing = { live_bytes: 0, live_blocks: 0, allocated_bytes: 0, allocated_blocks: 0 };
  for (const earlier of since?.sites ?? []) {
    const { id, location, function: name, library } = earlier;
    const row = rows.get(siteKey(earlier)) ?? { site: { id, location, function: name, library, ...nothing }, value: 0 };
    rows.set(siteKey(earlier), { ...row, value: row.value - earlier[measure] });
  }
  return [...rows.values()]
    .filter(({ site }) => matches(`${site.location} ${site.function} ${site.library ?? ""}`, search))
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
  const named = (site: SiteName) => [
    { code: short(site.location) },
    ...(site.function ? [" in ", { code: briefName(site.function) }] : []),
    ...(site.library ? [`, through ${site.library},`] : []),
  ];
  const held = percent(holder.live_bytes / peak.live_bytes);
  const atExit = exit ? `At exit, ${bytes(exit.live_bytes)} is still live.` : "";
  if (growing) {
    return {
      headline: [
        ...named(growing),
        ` grows steadily, by ${bytes(growing.bytes)}: ${bytes(growing.bytes_per_second)} a second.`,
      ],
      details: [
        `The heap peaks at ${bytes(peak.live_bytes)} after ${duration(peak.elapsed)}, and ${short(holder.location)} holds ${held} of that.`,
        atExit,
      ].filter(Boolean),
    };
  }
  return {
    headline: [`The heap peaks at ${bytes(peak.live_bytes)}, and `, ...named(holder), ` holds ${held} of that.`],
    details: ["No site was seen to grow steadily.", `The peak comes after ${duration(peak.elapsed)}.`, atExit].filter(
      Boolean,
    ),
  };
}
