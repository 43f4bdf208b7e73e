// The selected target: its plot, the slider, its figures and its source.
import type { ComponentChild } from "preact";
import { checkSentence, reasonSentence } from "../../model/checks";
import { estimateAt, fallsAfterPeak, largestSpeedup, targetEstimate } from "../../model/estimate";
import { counted, decimal, gainInterval, interval, percent, signedPercent, whole } from "../../model/format";
import { clipped, labels, type Namer } from "../../model/names";
import { PERCENTILES, type Curve, type Point, type Target } from "../../model/report";
import type { Source } from "../../model/source";
import { oneOf } from "../../model/view";
import { advice, costName, reasonToWithhold, verdictLine } from "../../model/wording";
import { Segments, WholeName } from "../controls";
import { Figure, type Key } from "../figure";
import { SourceView } from "../source_view";
import type { Viewing } from "../use_view";
import { curvePlot, type CurvePlot } from "./curve_plot";
import { Prediction } from "./prediction";
import { Verdict } from "./verdict";

function Numbers({ target, curve }: { target: Target; curve: Curve }) {
  const { phase_factor: phase } = target;
  const bounds = curve === target.curve && !target.doubt && interval(target.slope_low, target.slope_high, decimal);
  const facts = [
    bounds && `Slope ${decimal(target.slope ?? 0)} (${bounds})`,
    counted(target.experiments, "experiment"),
    phase != null && phase < 0.95 && `scaled to the ${percent(phase)} of the run in which it is active`,
  ];
  return (
    <details class="numbers">
      <summary>{facts.filter(Boolean).join(" · ")}</summary>
      <table>
        <thead>
          <tr>
            {["Speedup", "Gain", "95% interval", "Experiments"].map((name) => (
              <th>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {curve.map((point) => (
            <tr>
              <td>{percent(point.speedup)}</td>
              <td>{signedPercent(point.gain)}</td>
              <td>{gainInterval(point.low, point.high)}</td>
              <td>{whole(point.experiments)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}

function Comparison({ target, short }: { target: Target; short: Namer }) {
  const { before } = target;
  if (!before)
    return (
      <p class="comparison">The baseline has no result for this {target.kind}: it was not tried there, or is new.</p>
    );
  const moved = before.location === target.location ? "" : `, at ${short(before.location)}`;
  return (
    <p class="comparison">
      Now: {verdictLine(target)}.<br />
      In the baseline{moved}: {verdictLine(before)}.
    </p>
  );
}

function kneeOf(target: Target): CurvePlot["knee"] {
  if (fallsAfterPeak(target)) return { speedup: target.best_speedup ?? 0, text: "peaks" };
  const speedup = target.verdict === "gain" ? target.levels_off_at : undefined;
  return speedup == null ? undefined : { speedup, text: "levels off" };
}

function legendOf({ curve, colour, marked, before, slope }: CurvePlot): Key[] {
  const legend: Key[] = [];
  if (curve.some(({ experiments }) => experiments > 0)) legend.push({ name: "measured n times", shape: "dot", colour });
  if (slope !== undefined) legend.push({ name: "by real slowdowns", shape: "dashes", colour });
  if (curve.some(({ speedup, low }) => speedup > 0 && low != null))
    legend.push({ name: "95% interval", shape: "band", colour });
  if (marked) legend.push({ name: "prediction", shape: "ring", colour: "var(--text)" });
  if (before) legend.push({ name: "baseline", shape: "dashes", colour: "var(--quiet)" });
  return legend;
}

interface Props {
  point: Point;
  pointName: string;
  target: Target;
  sources: Source[];
  short: Namer;
  viewing: Viewing;
  margin: (file: string, line: number) => ComponentChild;
}

export function TargetDetail({ point, pointName, target, sources, short, viewing: { view, change }, margin }: Props) {
  const { name, aside } = labels(target, short);
  const metrics = ["mean", ...PERCENTILES.filter((each) => target.percentiles?.[each]?.length)] as const;
  const metric = oneOf(metrics, view.metric);
  // The verdict, the fit and the comparison are all of the mean.
  const mean = metric === "mean";
  const curve = target.percentiles?.[metric] ?? target.curve;
  const cost = mean ? costName(point) : `${metric} latency`;
  const asked = Number(view.speedup) / 100;
  const speedup = asked >= 0 && asked <= 1 ? asked : target.best_speedup || largestSpeedup(curve);
  const estimate = mean ? targetEstimate(target, speedup) : estimateAt(curve, speedup);
  const unproven = target.verdict === "not-enough-data";
  const plot: CurvePlot = {
    curve,
    before: mean ? target.before?.curve : undefined,
    slope: mean && !target.doubt ? (target.slowdown_slope ?? undefined) : undefined,
    knee: mean ? kneeOf(target) : undefined,
    marked: unproven || estimate?.low == null ? undefined : estimate,
    colour: unproven || !mean ? "var(--quiet)" : target.verdict === "contention" ? "var(--loss)" : "var(--gain)",
    kind: target.kind,
    yLabel: `Gain: less ${cost}`,
  };
  const doubt = reasonToWithhold(point, target);
  const judged = mean || doubt !== undefined;
  const remark = judged ? advice(point, target) : `Only the mean has a verdict. Judge ${metric} by its intervals.`;
  const checked = [checkSentence(target, point), reasonSentence(target, short)].filter(Boolean).join(" ");
  const source = sources.find(({ file }) => file === target.file);

  return (
    <section class="card detail" aria-label="Selected target">
      <div class="toolbar">
        <h2>
          <code>{name}</code> <small>{aside}</small>
        </h2>
        {metrics.length > 1 && (
          <Segments
            label="Latency statistic"
            value={metric}
            options={metrics.map((each) => [each, each])}
            onChange={(value) => change({ metric: value })}
          />
        )}
        {judged && <Verdict target={target} />}
      </div>
      {checked && <p class="checked">{checked}</p>}
      {remark && <p class={target.doubt ? "notice" : "quiet"}>{remark}</p>}
      {mean && point.before && <Comparison target={target} short={short} />}
      <Figure
        title={`${clipped(name, 32)} · ${judged ? verdictLine(target) : `${metric}, which has no verdict`}`}
        subtitle={`Gain for ${pointName}${doubt ? `; ${doubt}` : ""}`}
        fileName={`causal-${name}`}
        options={(width) => curvePlot(plot, width)}
        legend={legendOf(plot)}
      />
      <Prediction
        {...{ target, curve, speedup, estimate, cost }}
        baseline={mean ? point.baseline : point.baseline_percentiles?.[metric]}
        onChange={(percents) => change({ speedup: percents })}
      />
      <Numbers target={target} curve={curve} />
      {target.location !== name && <p class="path">{target.location}</p>}
      {target.function && ![name, aside].includes(target.function) && <WholeName name={target.function} />}
      {source && target.line != null && (
        <SourceView source={source} line={target.line} margin={(line) => margin(source.file, line)} />
      )}
    </section>
  );
}
