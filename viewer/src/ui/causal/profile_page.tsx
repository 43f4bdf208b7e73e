// The page for a causal profile: the answer, the ranking beside the selected target, then the context.
import { useMemo } from "preact/hooks";
import { shownBuilds } from "../../model/builds";
import type { ProfileContent } from "../../model/content";
import { counted, duration, percent, shellQuoted, shortNames } from "../../model/format";
import { firstToShow, ranked, SORTS } from "../../model/ranking";
import type { Point, Report } from "../../model/report";
import { oneOf } from "../../model/view";
import { answer, costName, KIND_NAMES, pointLabel } from "../../model/wording";
import { Segments, Select } from "../controls";
import { Headline } from "../headline";
import { Notes, Runs } from "../runs";
import type { Viewing } from "../use_view";
import { Doubts } from "./doubts";
import { Builds, Gone, HotAgainstWorthwhile, PointOverview, TimeWithNoLine } from "./summaries";
import { TargetDetail } from "./target_detail";
import { TargetTable } from "./target_table";

function RawAnswer({ fileName }: { fileName: string }) {
  return (
    <>
      <h1>These are the pooled points of a raw profile.</h1>
      <p class="details">
        For intervals, verdicts and a ranking that allows for noise, run{" "}
        <code>causal plot -i {shellQuoted(fileName)}</code>
      </p>
    </>
  );
}

function PointLine({ report, point, viewing }: { report: Report; point: Point; viewing: Viewing }) {
  const names = report.points.map(pointLabel);
  return (
    <>
      {names.length > 1 ? (
        <Select
          label="Progress point"
          value={pointLabel(point)}
          options={names.map((name) => [name, name])}
          onChange={(name) => viewing.change({ point: name, target: undefined, speedup: undefined })}
        />
      ) : (
        <span>
          Progress point <b>{pointLabel(point)}</b>
        </span>
      )}
      <span>
        {counted(point.visits, "visit")}
        {point.baseline ? ` · ${costName(point)} ${duration(point.baseline)}` : ""}
      </span>
    </>
  );
}

interface Props {
  content: ProfileContent;
  viewing: Viewing;
}

function ReportPage({ content, report, viewing }: Props & { report: Report }) {
  const { view, change } = viewing;
  const short = useMemo(() => {
    const named = [...report.samples, ...report.points.flatMap((point) => point.targets)];
    return shortNames(named.map(({ location }) => location));
  }, [report]);
  const measured = report.points.find((point) => point.targets.length > 0);
  const point = report.points.find((each) => pointLabel(each) === view.point) ?? measured;
  const sort = oneOf(SORTS, view.sort);
  const rows = useMemo(() => ranked(point?.targets ?? [], view.search ?? "", sort), [point, view.search, sort]);
  const target = rows.find((row) => row.target.location === view.target)?.target ?? firstToShow(rows, sort);
  const select = (location: string) => change({ target: location, speedup: undefined });
  const reveal = (fields: typeof view) => {
    change({ search: undefined, speedup: undefined, ...fields });
    document.querySelector(".detail")?.scrollIntoView({ block: "nearest" });
  };
  const unattributed = report.unattributed_share;
  const builds = shownBuilds(report.builds ?? []);

  return (
    <>
      <section class="answer">
        <div class="context">
          {point && <PointLine report={report} point={point} viewing={viewing} />}
          {builds && <b class="build">{builds}</b>}
          {content.reports.length > 1 && (
            <Segments
              label="Kind of target"
              value={report.by}
              options={content.reports.map(({ by }) => [by, `${KIND_NAMES[by]}s`])}
              onChange={(by) => change({ by, target: undefined, speedup: undefined })}
            />
          )}
        </div>
        {!point ? (
          <h1>This profile has no results yet.</h1>
        ) : content.raw ? (
          <RawAnswer fileName={content.title} />
        ) : (
          <Headline {...answer(point, report.by, short)} />
        )}
        {point && <Doubts point={point} />}
        <Notes notes={report.notes} />
      </section>
      <div class="columns">
        <div class="column">
          {point && point.targets.length > 0 && (
            <TargetTable
              {...{ point, rows, sort, short, viewing }}
              kind={report.by}
              selected={target}
              select={select}
            />
          )}
          <HotAgainstWorthwhile {...{ report, point, short }} select={(location) => reveal({ target: location })} />
          <TimeWithNoLine report={report} />
        </div>
        <div class="column">
          {point && target && <TargetDetail {...{ point, target, short, viewing, select }} sources={content.sources} />}
          <PointOverview {...{ report, short }} select={(name) => reveal({ point: name, target: undefined })} />
          {point && <Gone point={point} short={short} />}
          <Builds report={report} />
          <Runs
            runs={report.runs}
            anonymous={content.anonymous}
            more={[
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
