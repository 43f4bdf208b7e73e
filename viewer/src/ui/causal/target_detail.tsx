// The selected target: its plot, the slider, its figures and its source.
import { estimateAt, headlineGain, largestSpeedup, targetEstimate, type Estimate } from "../../model/estimate";
import {
  counted,
  decimal,
  duration,
  gainInterval,
  interval,
  percent,
  signedPercent,
  whole,
  type Namer,
} from "../../model/format";
import { PERCENTILES, type Curve, type Point, type Target } from "../../model/report";
import type { Source } from "../../model/source";
import { oneOf } from "../../model/view";
import { advice, costName, labels, pointLabel, verdictName } from "../../model/wording";
import { Segments } from "../controls";
import { Figure } from "../figure";
import { SourceView } from "../source_view";
import type { Viewing } from "../use_view";
import { curvePlot } from "./curve_plot";
import { toneOf, Verdict } from "./verdict";

interface PredictionProps {
  estimate: Estimate;
  cost: string;
  baseline?: number | null;
  unproven: boolean;
}

function Prediction({ estimate: { gain, low, high }, cost, baseline, unproven }: PredictionProps) {
  if (unproven) return <>the gain is not known yet: {gainInterval(low, high) ?? "it could be anything"}.</>;
  const bounds = gain >= 0 || low == null || high == null ? gainInterval(low, high) : gainInterval(-high, -low);
  return (
    <>
      {cost} would {gain < 0 ? "rise" : "fall"} by <b>{percent(Math.abs(gain))}</b>
      {bounds && ` (${bounds})`}
      {baseline ? `, from ${duration(baseline)} to ${duration(baseline * (1 - gain))}` : ""}.
    </>
  );
}

function Numbers({ target, curve }: { target: Target; curve: Curve }) {
  const slope = (fit: Pick<Target, "slope" | "slope_low" | "slope_high">) => {
    const bounds = interval(fit.slope_low, fit.slope_high, decimal);
    return decimal(fit.slope ?? 0) + (bounds ? ` (${bounds})` : "");
  };
  const { before, phase_factor: phase } = target;
  const facts = [
    target.verdict && !target.doubt && `Slope ${slope(target)}`,
    before && `before: ${slope(before)}${before.location === target.location ? "" : ` at ${before.location}`}`,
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

function MarginGain({ target, select }: { target: Target; select: (location: string) => void }) {
  const gain = headlineGain(target);
  const text = target.verdict === "no-gain" ? "no gain" : gain === undefined ? "?" : signedPercent(gain);
  const name = `Line ${target.line ?? ""}: ${text}${target.verdict ? `, ${verdictName(target) ?? ""}` : ""}`;
  return (
    <button class={toneOf(target)} title={name} aria-label={name} onClick={() => select(target.location)}>
      {text}
    </button>
  );
}

interface Props {
  point: Point;
  target: Target;
  sources: Source[];
  short: Namer;
  viewing: Viewing;
  select: (location: string) => void;
}

export function TargetDetail({ point, target, sources, short, viewing: { view, change }, select }: Props) {
  const { name, aside } = labels(target, short);
  const metrics = ["mean", ...PERCENTILES.filter((each) => target.percentiles?.[each]?.length)] as const;
  const metric = oneOf(metrics, view.metric);
  const mean = metric === "mean";
  const curve = target.percentiles?.[metric] ?? target.curve;
  const cost = mean ? costName(point) : `${metric} latency`;
  const asked = Number(view.speedup) / 100;
  const speedup = asked >= 0 && asked <= 1 ? asked : target.best_speedup || largestSpeedup(curve);
  const estimate = mean ? targetEstimate(target, speedup) : estimateAt(curve, speedup);
  const unproven = target.verdict === "not-enough-data";
  const before = mean ? target.before?.curve : undefined;
  const plot = {
    curve,
    before,
    levelsOffAt: mean && !unproven ? target.levels_off_at : undefined,
    marked: unproven ? undefined : estimate,
    colour: target.verdict === "contention" ? "var(--loss)" : unproven ? "var(--quiet)" : "var(--gain)",
    xLabel: `Speedup of this ${target.kind} (share of its time removed)`,
    yLabel: `Gain: less ${cost}`,
  };
  const remark = advice(point, target);
  const source = sources.find(({ file }) => file === target.file);
  const margin = (line: number) => {
    const there = point.targets.find((each) => each.line === line && each.file === target.file);
    return there && <MarginGain target={there} select={select} />;
  };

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
        <Verdict target={target} />
      </div>
      {remark && <p class={target.doubt ? "notice" : "quiet"}>{remark}</p>}
      <Figure
        title={`Gain for ${pointLabel(point)} from a speedup of ${name}`}
        fileName={`causal-${name}`}
        options={(width) => curvePlot(plot, width)}
      >
        <span style={{ "--key": plot.colour }}>
          <i class="key-dot" /> measured n times
        </span>
        {curve.some((each) => each.speedup > 0 && each.low != null) && (
          <span style={{ "--key": plot.colour }}>
            <i class="key-band" /> 95% interval
          </span>
        )}
        {plot.marked && (
          <span>
            <i class="key-ring" /> prediction
          </span>
        )}
        {before && (
          <span>
            <i class="key-dashes" /> before
          </span>
        )}
      </Figure>
      <div class="what-if">
        <label for="speedup">
          If I made this <b>{Math.round(speedup * 100)}%</b> faster
        </label>
        <input
          id="speedup"
          type="range"
          min="0"
          max="100"
          value={Math.round(speedup * 100)}
          onInput={(event) => change({ speedup: event.currentTarget.value })}
        />
        <output for="speedup">
          {target.doubt ? (
            "the gain is withheld."
          ) : estimate ? (
            <Prediction
              {...{ estimate, cost, unproven }}
              baseline={mean ? point.baseline : point.baseline_percentiles?.[metric]}
            />
          ) : (
            `No experiment went beyond ${percent(largestSpeedup(curve))}.`
          )}
        </output>
      </div>
      <Numbers target={target} curve={curve} />
      {target.location !== name && <p class="path">{target.location}</p>}
      {source && target.line != null && <SourceView source={source} line={target.line} margin={margin} />}
    </section>
  );
}
