// Every stack of a snapshot, or what each has gained since another, callers above callees.
import { useMemo } from "preact/hooks";
import { callAt, callName, flameTree, type Call, type Stacks } from "../../model/call_tree";
import { largestFirst } from "../../model/flame_boxes";
import { percent } from "../../model/format";
import type { Heap, Measure } from "../../model/heap_report";
import { amountOver, MEASURE_NAMES, spanLabel, type Span } from "../../model/heap_sites";
import { briefName } from "../../model/names";
import { Select } from "../controls";
import { Figure } from "../figure";
import { flamePlot, type Flame } from "../flame_plot";
import type { Viewing } from "../use_view";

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

  const flame: Flame<Call> = {
    name: (call) => briefName(callName(call)),
    describe: (call) =>
      `${callName(call)}\n${amountOver(span, measure, call.value)} (${percent(call.value / root.value)})`,
    fill: ({ frame }) => (siteFunction && frame?.function === siteFunction ? SITE : frame?.user ? USER : OTHER).colour,
    onClick: (call) => zoom(call.node),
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
        options={(width) => flamePlot(zoomed, flame, width)}
        legend={[USER, OTHER, SITE].map((key) => ({ ...key, shape: "box" }))}
        scrolls
      />
    </section>
  );
}
