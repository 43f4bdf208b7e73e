// The large plot of one target's curve.
import * as Plot from "@observablehq/plot";
import { gainRange, type Estimate } from "../../model/estimate";
import { counted, gainInterval, percent, signedPercent } from "../../model/format";
import type { Curve, Kind } from "../../model/report";

export interface CurvePlot {
  curve: Curve;
  before?: Curve;
  /** By real slowdowns. It is drawn as a straight line, since they cannot see where a gain ends. */
  slope?: number;
  /** Where the curve stops rising, and what it does there. */
  knee?: { speedup: number; text: string };
  /** No line is drawn through the points. */
  unjoined?: boolean;
  marked?: Estimate;
  colour: string;
  kind: Kind;
  yLabel: string;
}

type Measured = Curve[number];

function describe(point: Measured): string {
  const bounds = gainInterval(point.low, point.high);
  return [
    `${percent(point.speedup)} faster: ${signedPercent(point.gain)}`,
    bounds ? `95% interval: ${bounds}` : "No interval",
    counted(point.experiments, "experiment"),
  ].join("\n");
}

/** The points whose counts fit side by side. The others have theirs in the tip and the table. */
function spacedOut(curve: Curve, gap: number): Curve {
  let last = -Infinity;
  return curve.filter(({ speedup }) => {
    if (speedup === 0 || speedup - last < gap) return false;
    last = speedup;
    return true;
  });
}

export function curvePlot(plot: CurvePlot, width: number): Plot.PlotOptions {
  const { curve, before = [], slope, knee, unjoined, marked, colour } = plot;
  const sloped =
    slope === undefined
      ? []
      : [0, knee?.speedup ?? 1].map((speedup) => ({ speedup, gain: slope * speedup, experiments: 0 }));
  const measured = curve.some(({ experiments }) => experiments > 0) ? curve : [];
  const [low, high] = gainRange([curve, before, sloped]);
  const x = "speedup";
  const y = (point: { gain: number }) => Math.max(low, Math.min(high, point.gain));
  const offScale = (point: Measured) => y(point) !== point.gain;
  const bounded = curve.filter((point) => point.speedup === 0 || (point.low != null && point.high != null));
  const bounds = { x, y1: (p: Measured) => p.low ?? 0, y2: (p: Measured) => p.high ?? 0, clip: true };
  const knees = knee ? [knee] : [];
  const quiet = "var(--quiet)";
  return {
    height: width < 480 ? 280 : 320,
    marginTop: 16,
    marginLeft: low < -5 ? 82 : low < -0.9 ? 70 : 62,
    marginRight: 18,
    marginBottom: 62,
    x: { domain: [0, 1], inset: 8 },
    y: { domain: [low, high], nice: true, insetTop: 4, insetBottom: 6 },
    marks: [
      Plot.gridY({ ticks: 6, strokeOpacity: 0.1 }),
      Plot.axisY({
        ticks: 6,
        tickSize: 0,
        tickFormat: percent,
        label: plot.yLabel,
        labelAnchor: "center",
        labelArrow: "none",
      }),
      Plot.axisX({
        ticks: 5,
        tickFormat: percent,
        label: `Speedup of this ${plot.kind}${width < 400 ? "" : " (share of its time removed)"}`,
        labelAnchor: "center",
        labelArrow: "none",
        labelOffset: 56,
      }),
      Plot.areaY(bounded, { ...bounds, fill: colour, fillOpacity: 0.15 }),
      Plot.ruleX(bounded, { ...bounds, stroke: colour, strokeOpacity: 0.2 }),
      Plot.ruleY([0], { stroke: quiet }),
      Plot.ruleX(knees, { x, stroke: quiet, strokeDasharray: "2 3" }),
      Plot.text(knees, { x, text: "text", frameAnchor: "top", dy: -13, fill: quiet }),
      Plot.line(before, { x, y, stroke: quiet, strokeDasharray: "6 4", strokeWidth: 1.5 }),
      Plot.line(sloped, { x, y, stroke: colour, strokeDasharray: "6 4", strokeWidth: 1.5 }),
      Plot.line(unjoined ? [] : measured, { x, y, stroke: colour, strokeWidth: 2 }),
      Plot.dot(
        measured.filter((point) => !offScale(point)),
        { x, y, r: 3.5, fill: colour, stroke: "var(--card)" },
      ),
      Plot.text(curve.filter(offScale), { x, y, text: (p: Measured) => (p.gain < 0 ? "▼" : "▲"), fill: colour }),
      Plot.dot(marked ? [marked] : [], { x, y, r: 7, stroke: "currentColor", strokeWidth: 1.5 }),
      Plot.text(["n ="], { frameAnchor: "bottom-left", textAnchor: "end", dx: -14, dy: 36, fill: quiet, fontSize: 10 }),
      Plot.text(spacedOut(curve, 18 / (width - 96)), {
        x,
        text: "experiments",
        frameAnchor: "bottom",
        dy: 36,
        fill: quiet,
        fontSize: 10,
      }),
      Plot.tip(curve, Plot.pointerX({ x, y, title: describe, fill: "var(--card)" })),
    ],
  };
}
