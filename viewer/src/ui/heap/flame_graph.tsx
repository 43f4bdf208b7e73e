// Every stack of a snapshot, callers above callees.
import * as Plot from "@observablehq/plot";
import { useMemo } from "preact/hooks";
import { callAt, callName, flameBoxes, flameTree, largestFirst, type FlameBox } from "../../model/call_tree";
import { percent } from "../../model/format";
import type { Heap, Measure, Snapshot } from "../../model/heap_report";
import { amount, MEASURE_NAMES, snapshotLabel } from "../../model/heap_sites";
import { Select } from "../controls";
import { Figure } from "../figure";
import type { Viewing } from "../use_view";

const ROW_HEIGHT = 20;
const CHARACTER_WIDTH = 6.7;
const MOST_CALLEES = 30;
const USER = { name: "your code", colour: "var(--flame-user)" };
const OTHER = { name: "libraries", colour: "var(--flame-other)" };
const SITE = { name: "the selected site's function", colour: "var(--flame-site)" };

interface Props {
  heap: Heap;
  snapshot: Snapshot;
  measure: Measure;
  siteFunction: string | undefined;
  viewing: Viewing;
}

export function FlameGraph({ heap, snapshot, measure, siteFunction, viewing: { view, change } }: Props) {
  const root = useMemo(() => flameTree(heap, snapshot, measure), [heap, snapshot, measure]);
  const zoomed = callAt(heap, root, Number(view.zoom ?? -1));
  const zoom = (node: number) => change({ zoom: node < 0 ? undefined : String(node) });
  const title = `${MEASURE_NAMES[measure]} by call stack: ${snapshotLabel(snapshot)}`;
  if (root.value === 0) return null;

  const options = (width: number): Plot.PlotOptions => {
    const boxes = flameBoxes(zoomed, 2 / width);
    const rows = (boxes.at(-1)?.depth ?? 0) + 1;
    const text = ({ call, left, right }: FlameBox) => {
      const room = Math.floor(((right - left) * width - 8) / CHARACTER_WIDTH);
      const name = callName(call);
      return room < 3 ? "" : name.length <= room ? name : `${name.slice(0, room - 1)}…`;
    };
    const fill = ({ call: { frame } }: FlameBox) =>
      (siteFunction && frame?.function === siteFunction ? SITE : frame?.user ? USER : OTHER).colour;
    const describe = ({ call }: FlameBox) =>
      `${callName(call)}\n${amount(measure, call.value)} (${percent(call.value / root.value)})`;
    // Plot's own pointer picks the nearest centre, which for a wide box is often another's.
    const clickable: Plot.RenderFunction = (index, scales, values, dimensions, context, next) => {
      const group = next?.(index, scales, values, dimensions, context) ?? null;
      group?.querySelectorAll("rect").forEach((rect, at) => {
        rect.style.cursor = "pointer";
        rect.onclick = () => zoom(boxes[index[at] ?? 0]?.call.node ?? -1);
      });
      return group;
    };
    const place = { x1: "left", x2: "right", y1: "depth", y2: (box: FlameBox) => box.depth + 1 };
    return {
      height: rows * ROW_HEIGHT,
      x: { axis: null, domain: [0, 1] },
      y: { axis: null, domain: [rows, 0] },
      marks: [
        Plot.rect(boxes, { ...place, fill, inset: 0.5, rx: 2, title: describe, render: clickable }),
        Plot.text(boxes, {
          x: "left",
          y: (box: FlameBox) => box.depth + 0.5,
          text,
          textAnchor: "start",
          dx: 4,
          fontFamily: "monospace",
          fontSize: 11,
          pointerEvents: "none",
        }),
      ],
    };
  };

  const callers = [];
  for (let call = zoomed.parent; call; call = call.parent) callers.unshift(call);
  const choices = [...callers, zoomed, ...largestFirst(zoomed).slice(0, MOST_CALLEES)];
  return (
    <section class="card" aria-label="Flame graph">
      <div class="toolbar">
        <h2>{title}</h2>
        <Select
          label="Zoom"
          value={String(zoomed.node)}
          options={choices.map((call) => [String(call.node), `${call.parent === zoomed ? "↳ " : ""}${callName(call)}`])}
          onChange={(node) => zoom(Number(node))}
        />
        {zoomed !== root && <button onClick={() => zoom(-1)}>Show all</button>}
      </div>
      <Figure title={title} fileName="causal-flame-graph" options={options} savedLegend={[USER, OTHER, SITE]}>
        {[USER, OTHER, SITE].map(({ name, colour }) => (
          <span style={{ "--key": colour }}>
            <i class="key-box" /> {name}
          </span>
        ))}
      </Figure>
    </section>
  );
}
