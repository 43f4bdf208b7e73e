// The page for a causal profile: the answer, the ranking beside the selected target, then the context.
import { useMemo } from "preact/hooks";
import { shownBuilds } from "../../model/builds";
import type { ProfileContent } from "../../model/content";
import { counted, duration, percent } from "../../model/format";
import { pointNames, shortNames } from "../../model/names";
import { firstToShow, ranked, SORTS } from "../../model/ranking";
import type { Report } from "../../model/report";
import { oneOf } from "../../model/view";
import { answer, costName, kindsName, pointLabel } from "../../model/wording";
import { Segments } from "../controls";
import { Headline } from "../headline";
import { Notes, Runs } from "../runs";
import type { Viewing } from "../use_view";
import { Doubts } from "./doubts";
import { FlameGraph } from "./flame_graph";
import { FrameDetail } from "./frame_detail";
import { marginOf } from "./margin";
import { PointChoice } from "./point_choice";
import { Builds, Gone, HotAgainstWorthwhile, PointOverview, ProcessorTime, Ranks, TimeWithNoLine } from "./summaries";
import { TargetDetail } from "./target_detail";
import { TargetTable } from "./target_table";
import { useFlame } from "./use_flame";

interface Props {
  content: ProfileContent;
  viewing: Viewing;
}

function ReportPage({ content, report, viewing }: Props & { report: Report }) {
  const { view, change } = viewing;
  const short = useMemo(() => {
    const named = content.reports.flatMap(({ samples, points, stacks }) => [
      ...samples,
      ...points.flatMap((point) => point.targets),
      ...(stacks?.frames ?? []),
    ]);
    return shortNames(named.flatMap(({ location }) => location ?? []));
  }, [content]);
  const measured = report.points.find((point) => point.targets.length > 0 || point.processor_time);
  const point = report.points.find((each) => pointLabel(each) === view.point) ?? measured;
  const sort = oneOf(SORTS, view.sort);
  const rows = useMemo(() => ranked(point?.targets ?? [], view.search ?? "", sort), [point, view.search, sort]);
  const target = rows.find((row) => row.target.location === view.target)?.target ?? firstToShow(rows, sort);
  const select = (location: string) => change({ target: location, frame: undefined, speedup: undefined });
  // For a target that the search may be hiding.
  const reveal = (location: string) =>
    change({
      target: location,
      frame: undefined,
      speedup: undefined,
      search: rows.some((row) => row.target.location === location) ? view.search : undefined,
    });
  const choosePoint = (name: string) =>
    change({ point: name, target: undefined, search: undefined, speedup: undefined });
  const flame = useFlame(content.reports, point, view);
  const shown = flame?.selected ? flame.gains[flame.selected.id]?.found : point && target && { point, target };
  // Calls and lines fill each other's gaps in the margin.
  const alike = content.reports
    .filter(({ by }) => by === "line" || by === "call")
    .flatMap(({ points }) => points.filter((each) => point && pointLabel(each) === pointLabel(point)));
  const margin = marginOf([...(shown ? [shown.point] : []), ...alike], ({ kind, location }) => {
    if (kind !== report.by) change({ by: kind });
    reveal(location);
  });
  const pointName = point && pointLabel(point, pointNames(report.points));
  const unattributed = report.unattributed_share;
  const builds = shownBuilds(report.builds ?? []);

  return (
    <>
      <section class="answer">
        <div class="context">
          {point && <PointChoice points={report.points} point={point} viewing={viewing} />}
          {point && (
            <span>
              {counted(point.visits, "visit")}
              {point.baseline ? ` · ${costName(point)} ${duration(point.baseline)}` : ""}
            </span>
          )}
          {builds && <b class="build">{builds}</b>}
          {content.reports.length > 1 && (
            <Segments
              label="Kind of target"
              value={report.by}
              options={content.reports.map(({ by }) => [by, kindsName(by)])}
              onChange={(by) => change({ by, target: undefined, frame: undefined, speedup: undefined })}
            />
          )}
        </div>
        {!point ? (
          <h1>This profile has no results yet.</h1>
        ) : (
          <Headline {...answer(point, report.by, short, content.baseline_title)} />
        )}
        {point && <Doubts point={point} />}
        <Notes notes={report.notes} />
      </section>
      <div class={flame ? "columns with-flame" : "columns"}>
        <div class="column">
          {point && <ProcessorTime point={point} short={short} />}
          {flame && <FlameGraph {...{ flame, pointName, target, short, viewing }} />}
          {point && point.targets.length > 0 && (
            <TargetTable
              {...{ point, rows, sort, short, viewing }}
              kind={report.by}
              selected={target}
              select={select}
            />
          )}
          <HotAgainstWorthwhile {...{ report, point, short }} select={reveal} />
          <TimeWithNoLine report={report} />
        </div>
        <div class="column">
          {flame?.selected && (
            <FrameDetail {...{ flame, short, viewing, margin }} frame={flame.selected} sources={content.sources} />
          )}
          {shown && (
            <TargetDetail
              {...{ ...shown, short, viewing, margin }}
              pointName={pointName ?? ""}
              sources={content.sources}
            />
          )}
          {shown && <Ranks target={shown.target} />}
          <PointOverview {...{ report, short }} select={choosePoint} />
          {point && <Gone point={point} short={short} />}
          <Builds report={report} />
          <Runs
            runs={report.runs}
            anonymous={content.anonymous}
            more={[
              ["Cost", point?.slowed_by == null ? "" : `The experiments took ${percent(point.slowed_by)} of its speed`],
              ["Check", point?.sum == null ? "" : `All slopes add up to ${percent(point.sum)}`],
              ["Unattributed", unattributed ? `${percent(unattributed)} of samples fell on no profiled line` : ""],
            ]}
          />
        </div>
      </div>
    </>
  );
}

export function ProfilePage({ content, viewing }: Props) {
  const report = content.reports.find(({ by }) => by === viewing.view.by) ?? content.reports[0];
  return report ? <ReportPage content={content} report={report} viewing={viewing} /> : null;
}
