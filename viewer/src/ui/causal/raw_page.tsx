// The page for a raw profile: what was measured, and the command that says what it means.
import { useMemo } from "preact/hooks";
import type { RawContent } from "../../model/content";
import { percent, shellQuoted, whole } from "../../model/format";
import type { MeasuredPoint, MeasuredTarget } from "../../model/measured";
import { labels, pointNames, shortNames, type Namer } from "../../model/names";
import { matches } from "../../model/ranking";
import { costName, pointLabel } from "../../model/wording";
import { RowName, Search } from "../controls";
import { Figure } from "../figure";
import { RowList } from "../row_list";
import { Notes, Runs } from "../runs";
import type { Viewing } from "../use_view";
import { curvePlot } from "./curve_plot";
import { PointChoice } from "./point_choice";

const id = ({ kind, location }: MeasuredTarget) => (kind === "line" ? location : `${kind} ${location}`);
const COLOUR = "var(--quiet)";

interface PointsProps {
  point: MeasuredPoint;
  pointName: string;
  target: MeasuredTarget;
  short: Namer;
}

function Points({ point, pointName, target, short }: PointsProps) {
  const { name, aside } = labels(target, short);
  const plot = {
    curve: target.curve,
    unjoined: true,
    colour: COLOUR,
    kind: target.kind,
    yLabel: `Measured: less ${costName(point)}`,
  };
  return (
    <section class="card detail" aria-label="Selected target">
      <h2>
        <code>{name}</code> <small>{aside}</small>
      </h2>
      <Figure
        title={`${name}: measured points, not judged`}
        subtitle={pointName}
        fileName={`causal-${name}`}
        options={(width) => curvePlot(plot, width)}
        legend={[{ name: "measured n times", shape: "dot", colour: COLOUR }]}
      />
      <p class="path">{target.location}</p>
    </section>
  );
}

export function RawPage({ content: { title, measured }, viewing }: { content: RawContent; viewing: Viewing }) {
  const { view, change } = viewing;
  const { points } = measured;
  const short = useMemo(
    () => shortNames(points.flatMap(({ targets }) => targets.map(({ location }) => location))),
    [points],
  );
  const point = points.find((each) => pointLabel(each) === view.point) ?? points[0];
  const rows = (point?.targets ?? []).filter((row) =>
    matches(`${row.location} ${row.function ?? ""}`, view.search ?? ""),
  );
  const target = rows.find((row) => id(row) === view.target) ?? rows[0];
  return (
    <>
      <section class="answer">
        <div class="context">{point && <PointChoice {...{ points, point, viewing }} />}</div>
        <h1>
          {point ? "These are a raw profile's measurements, not predictions." : "This profile has nothing to plot."}
        </h1>
        <p class="details">
          {point ? "Much of what they show is noise. For a ranking, intervals and verdicts" : "To learn more"}, run{" "}
          <code>causal plot -i {shellQuoted(title)}</code>
        </p>
        <Notes notes={measured.notes} />
      </section>
      <div class="columns">
        <div class="column">
          {point && (
            <section class="card ranking" aria-label="Targets">
              <div class="toolbar">
                <Search value={view.search ?? ""} onChange={(search) => change({ search })} />
              </div>
              <RowList
                {...{ rows, id }}
                selected={target}
                headings={
                  <>
                    <th>Hottest first</th>
                    <th class="share">Samples</th>
                    <th class="count">Experiments</th>
                  </>
                }
                cells={(row) => (
                  <>
                    <td>
                      <RowName
                        {...labels(row, short)}
                        location={row.location}
                        selected={row === target}
                        onSelect={() => change({ target: id(row) })}
                      />
                    </td>
                    <td>{percent(row.share)}</td>
                    <td>{whole(row.experiments)}</td>
                  </>
                )}
              />
            </section>
          )}
        </div>
        <div class="column">
          {point && target && (
            <Points {...{ point, target, short }} pointName={pointLabel(point, pointNames(points))} />
          )}
          <Runs runs={measured.runs} anonymous={false} more={[]} />
        </div>
      </div>
    </>
  );
}
