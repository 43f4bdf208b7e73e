// The short tables under the ranking.
import { buildName } from "../../model/builds";
import { duration, gainInterval, moment, percent, shellQuoted, whole } from "../../model/format";
import { briefName, labels, pointNames, type Namer } from "../../model/names";
import { hotAndWorthwhile } from "../../model/ranking";
import type { Point, Report, Target } from "../../model/report";
import { briefGain, KIND_NAMES, pointLabel, whyNoLine } from "../../model/wording";
import { Bar, RowName, Summary } from "../controls";
import { barScale, Gain } from "./target_table";

const MOST_ROWS = 8;

interface Props {
  report: Report;
  short: Namer;
  select: (name: string) => void;
}

export function HotAgainstWorthwhile({ report, point, short, select }: Props & { point: Point | undefined }) {
  const rows = hotAndWorthwhile(report, point?.targets ?? [], MOST_ROWS);
  const scale = Math.max(rows[0]?.share ?? 0, barScale(rows.flatMap((row) => row.target ?? [])));
  return (
    <Summary
      title="Hot against worthwhile"
      about="Hot code with no gain is not what holds the program back."
      columns={[KIND_NAMES[report.by], "Share of samples", "Gain at best"]}
      rows={rows.map(({ target, ...row }) => [
        target ? (
          <RowName {...labels(row, short)} location={row.location} onSelect={() => select(row.location)} />
        ) : (
          <code title={row.location}>{labels(row, short).name}</code>
        ),
        <Bar share={row.share / scale} tone="tone-samples">
          {percent(row.share)}
        </Bar>,
        target ? <Gain target={target} scale={scale} /> : <span class="verdict">No experiment yet</span>,
      ])}
    />
  );
}

export function Ranks({ target: { ranks, doubt } }: { target: Target }) {
  const rows = doubt ? [] : (ranks ?? []);
  const scale = Math.max(...rows.map(({ slope }) => slope), 0.01);
  return (
    <Summary
      title="Which ranks the gain comes from"
      about={`What a small speedup on each rank adds, as a slope.${rows.length > MOST_ROWS ? ` ${rows.length - MOST_ROWS} more add less.` : ""}`}
      columns={["Rank", "Slope", "95% interval"]}
      rows={rows.slice(0, MOST_ROWS).map(({ name, slope, slope_low, slope_high }) => [
        name,
        <Bar share={Math.max(slope, 0) / scale} tone="tone-samples">
          {percent(slope)}
        </Bar>,
        gainInterval(slope_low, slope_high),
      ])}
    />
  );
}

export function ProcessorTime({ point: { processor_time: all }, short }: { point: Point; short: Namer }) {
  if (!all) return null;
  return (
    <Summary
      title={`Processor time: ${duration(all.per_visit)} for each visit`}
      about="The throughput was not seen to follow the program's speed. A request that waits for one of these places would be answered sooner by at least the time that is saved there."
      columns={["Place", "Function", "For each visit"]}
      rows={all.targets.slice(0, MOST_ROWS).map((target) => [
        <code title={target.location}>{short(target.location)}</code>,
        briefName(target.function ?? ""),
        <Bar share={target.per_visit / all.per_visit} tone="tone-samples">
          {duration(target.per_visit)}
        </Bar>,
      ])}
    />
  );
}

export function PointOverview({ report, short, select }: Props) {
  if (report.points.length < 2) return null;
  const shortPoint = pointNames(report.points);
  const leaders = report.points.map((point) => point.targets.find((target) => target.verdict === "gain"));
  const scale = barScale(leaders.flatMap((leader) => leader ?? []));
  return (
    <Summary
      title="Every progress point"
      columns={["Point", "Fix first", "Gain at best"]}
      rows={report.points.map((point, index) => {
        const leader = leaders[index];
        const aside = [point.kind, point.host, point.baseline && duration(point.baseline)].filter(Boolean).join(" · ");
        return [
          <RowName
            name={shortPoint(point.name)}
            aside={aside}
            location={point.name}
            onSelect={() => select(pointLabel(point))}
          />,
          leader ? (
            <code>{labels(leader, short).name}</code>
          ) : point.targets.some(({ doubt }) => doubt) ? (
            "Withheld"
          ) : (
            "Nothing clear"
          ),
          leader && <Gain target={leader} scale={scale} />,
        ];
      })}
    />
  );
}

export function TimeWithNoLine({ report }: { report: Report }) {
  return (
    <Summary
      title="Time with no line"
      about="No experiment can try this time, so a gain there is not in the ranking."
      columns={["Where", "Why", "Share of samples"]}
      rows={(report.unattributed ?? []).slice(0, MOST_ROWS).map((entry) => [
        <>
          <code>{entry.binary || entry.process}</code> <small>{briefName(entry.function ?? "")}</small>
        </>,
        whyNoLine(entry.reason),
        percent(entry.share),
      ])}
    />
  );
}

export function Builds({ report: { builds } }: { report: Report }) {
  if (!builds || builds.length < 2) return null;
  return (
    <Summary
      title="Builds and loads"
      about="causal plot --build NUMBER shows another, --build all pools them, and --baseline NUMBER compares."
      columns={["Build", "Last run", "Experiments"]}
      rows={builds.map((build) => [
        <>
          {build.shown ? <b>{buildName(build)}, shown</b> : buildName(build)}{" "}
          <small>{build.command?.map(shellQuoted).join(" ")}</small>
        </>,
        build.time ? moment(build.time) : "",
        whole(build.experiments),
      ])}
    />
  );
}

export function Gone({ point, short }: { point: Point; short: Namer }) {
  return (
    <Summary
      title="Gains in the baseline with no result now"
      about="This code was changed or removed, or this run did not try it."
      columns={["Location", "Function", "Gain before"]}
      rows={(point.before?.gone ?? [])
        .filter(({ verdict }) => verdict === "gain")
        .slice(0, MOST_ROWS)
        .map((gone) => [
          <code title={gone.location}>{short(gone.location)}</code>,
          briefName(gone.function ?? ""),
          briefGain(gone),
        ])}
    />
  );
}
