// Every stack of a snapshot, or what each has gained since another, callers above callees.
import * as Plot from "@observablehq/plot";
import { useMemo } from "preact/hooks";
import {
  callAt,
  callName,
  flameBoxes,
  flameTree,
  largestFirst,
  type FlameBox,
  type Stacks,
} from "../../model/call_tree";
import { percent } from "../../model/format";
import type { Heap, Measure } from "../../model/heap_report";
import { amountOver, MEASURE_NAMES, spanLabel, type Span } from "../../model/heap_sites";
import { briefName } from "../../model/names";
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
  stacks: Stacks;
  /** Of the stacks. */
  span: Span;
  measure: Measure;
  siteFunction: string | undefined;
  viewing: Viewing;
}

export function FlameGraph({ heap, stacks, span, measure, siteFunction, viewing: { view, change } }: Props) {
  const root = useMemo(() => flameTree(heap, stacks), [heap, stacks]);
  const zoomed = callAt(heap, root, Number(view.zoom ?? -1));
  const zoom = (node: number) => change({ zoom: node < 0 ? undefined : String(node) });
  const title = `${MEASURE_NAMES[measure]}${span.from ? " gained, by the call stacks that grew" : " by call stack"}: ${spanLabel(span)}`;
  if (root.value === 0) return span.from ? <p class="card quiet">No call stack grew {spanLabel(span)}.</p> : null;

  const options = (width: number): Plot.PlotOptions => {
    const boxes = flameBoxes(zoomed, 2 / width);
    const rows = (boxes.at(-1)?.depth ?? 0) + 1;
    const text = ({ call, left, right }: FlameBox) => {
      const room = Math.floor(((right - left) * width - 8) / CHARACTER_WIDTH);
      const name = briefName(callName(call));
      return room < 3 ? "" : name.length <= room ? name : `${name.slice(0, room - 1)}…`;
    };
    const fill = ({ call: { frame } }: FlameBox) =>
      (siteFunction && frame?.function === siteFunction ? SITE : frame?.user ? USER : OTHER).colour;
    const describe = ({ call }: FlameBox) =>
      `${callName(call)}\n${amountOver(span, measure, call.value)} (${percent(call.value / root.value)})`;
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
          options={choices.map((call) => [
            String(call.node),
            `${call.parent === zoomed ? "↳ " : ""}${briefName(callName(call))}`,
          ])}
          onChange={(node) => zoom(Number(node))}
        />
        {zoomed !== root && <button onClick={() => zoom(-1)}>Show all</button>}
      </div>
      <Figure
        key={zoomed.node}
        title={title}
        fileName="causal-flame-graph"
        options={options}
        legend={[USER, OTHER, SITE].map((key) => ({ ...key, shape: "box" }))}
        scrolls
      />
    </section>
  );
}
