// The selected site: who calls it, and its source.
import { useMemo, useState } from "preact/hooks";
import { callerTree, callName, type Call, type Stacks } from "../../model/call_tree";
import { largestFirst } from "../../model/flame_boxes";
import { bytes, counted, interval } from "../../model/format";
import type { Heap, Measure, Site } from "../../model/heap_report";
import {
  amountOver,
  MEASURE_NAMES,
  siteKey,
  siteLabels,
  siteRows,
  snapshotLabel,
  spanLabel,
  type Span,
} from "../../model/heap_sites";
import { briefName, type Namer } from "../../model/names";
import type { Source } from "../../model/source";
import { WholeName } from "../controls";
import { SourceView } from "../source_view";

interface CallersProps {
  calls: Call[];
  show: (value: number) => string;
  short: Namer;
}

function CallLine({ call, show, short }: Omit<CallersProps, "calls"> & { call: Call }) {
  const { frame } = call;
  const place = frame?.file ? short(frame.location) + (frame.column ? `:${frame.column}` : "") : "";
  return (
    <span class="call" title={`${callName(call)} ${frame?.location ?? ""}`}>
      <span>
        <code>{briefName(callName(call))}</code>{" "}
        <small>
          {place}
          {frame?.inlined && " (inlined)"}
        </small>
      </span>
      <span>{show(call.value)}</span>
    </span>
  );
}

function Branch({ call, first, ...rest }: Omit<CallersProps, "calls"> & { call: Call; first: boolean }) {
  const [open, setOpen] = useState(first);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <CallLine call={call} {...rest} />
      </summary>
      {open && (
        <ul>
          <Callers calls={largestFirst(call)} {...rest} />
        </ul>
      )}
    </details>
  );
}

/** A chain with no choice in it is listed flat. Of several callers, the largest starts open. */
function Callers({ calls, ...rest }: CallersProps) {
  const chain = [];
  let fork = calls;
  for (; fork.length === 1 && fork[0]; fork = largestFirst(fork[0])) chain.push(fork[0]);
  return (
    <>
      {chain.map((call) => (
        <li>
          <CallLine call={call} {...rest} />
        </li>
      ))}
      {fork.map((call, index) => (
        <li key={call.node}>
          <Branch call={call} first={index === 0} {...rest} />
        </li>
      ))}
    </>
  );
}

interface Props {
  heap: Heap;
  site: Site;
  span: Span;
  stacks: Stacks;
  /** Of the stacks: the nearest snapshots that have any. */
  stacked: Span;
  measure: Measure;
  sources: Source[];
  short: Namer;
}

export function SiteDetail({ heap, site, span, stacks, stacked, measure, sources, short }: Props) {
  const callers = useMemo(() => callerTree(heap, stacks, site), [heap, stacks, siteKey(site)]);
  const everySite = useMemo(() => siteRows(span.to, span.from, measure, ""), [span, measure]);
  const show = (value: number) => amountOver(span, measure, value);
  const { name, aside } = siteLabels(site, short);
  const nearest = stacked.to !== span.to || stacked.from !== span.from;
  const frame = heap.frames.find(({ location }) => location === site.location);
  const source = sources.find(({ file }) => file === frame?.file);
  const bounds = interval(site.live_bytes_low, site.live_bytes_high, bytes);
  const margin = (line: number) => {
    const there = everySite.filter((row) => row.site.location === `${source?.file ?? ""}:${line}`);
    return there.length > 0 && <b>{show(there.reduce((sum, row) => sum + row.value, 0))}</b>;
  };
  return (
    <section class="card detail" aria-label="Selected site">
      <h2>
        <code>{name}</code> <small>{aside}</small>
      </h2>
      <p>
        {span.from ? `By ${snapshotLabel(span.to)} it holds` : "Holds"} <b>{bytes(site.live_bytes)}</b>
        {bounds && ` (95% interval: ${bounds})`} in {counted(site.live_blocks, "block")}, and has allocated{" "}
        {bytes(site.allocated_bytes)} in {counted(site.allocated_blocks, "block")}.
      </p>
      {callers.children.size > 0 && (
        <>
          <p class="quiet">
            {MEASURE_NAMES[measure]}
            {span.from && ", change"} by caller, from the site outwards: {spanLabel(stacked)}
            {nearest && ", the nearest with stacks"}
          </p>
          <ul class="callers" tabIndex={0} aria-label="Callers">
            <Callers calls={largestFirst(callers)} show={show} short={short} />
          </ul>
        </>
      )}
      <p class="path">{site.location}</p>
      {!aside.includes(site.function) && <WholeName name={site.function} />}
      {source && frame?.line != null && <SourceView source={source} line={frame.line} margin={margin} />}
    </section>
  );
}
