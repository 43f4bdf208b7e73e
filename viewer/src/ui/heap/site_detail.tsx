// The selected site: who calls it, and its source.
import { useMemo, useState } from "preact/hooks";
import { callerTree, callName, largestFirst, type Call } from "../../model/call_tree";
import { bytes, counted, interval, type Namer } from "../../model/format";
import type { Heap, Measure, Site, Snapshot } from "../../model/heap_report";
import { amount, MEASURE_NAMES, snapshotLabel } from "../../model/heap_sites";
import type { Source } from "../../model/source";
import { SourceView } from "../source_view";

interface CallersProps {
  calls: Call[];
  measure: Measure;
  short: Namer;
}

function CallLine({ call, measure, short }: Omit<CallersProps, "calls"> & { call: Call }) {
  const { frame } = call;
  const place = frame?.file ? short(frame.location) + (frame.column ? `:${frame.column}` : "") : "";
  return (
    <span class="call" title={`${callName(call)} ${frame?.location ?? ""}`}>
      <span>
        <code>{callName(call)}</code>{" "}
        <small>
          {place}
          {frame?.inlined && " (inlined)"}
        </small>
      </span>
      <span>{amount(measure, call.value)}</span>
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
  snapshot: Snapshot;
  /** The snapshot whose stacks are shown. */
  stacked: Snapshot;
  measure: Measure;
  sources: Source[];
  short: Namer;
}

export function SiteDetail({ heap, site, snapshot, stacked, measure, sources, short }: Props) {
  const callers = useMemo(() => callerTree(heap, stacked, measure, site.location), [heap, stacked, measure, site]);
  const frame = heap.frames.find(({ location }) => location === site.location);
  const source = sources.find(({ file }) => file === frame?.file);
  const bounds = interval(site.live_bytes_low, site.live_bytes_high, bytes);
  const margin = (line: number) => {
    const there = snapshot.sites.find(({ location }) => location === `${source?.file ?? ""}:${line}`);
    return there && <b>{amount(measure, there[measure])}</b>;
  };
  return (
    <section class="card detail" aria-label="Selected site">
      <h2>
        <code>{short(site.location)}</code> <small>{site.function}</small>
      </h2>
      <p>
        Holds <b>{bytes(site.live_bytes)}</b>
        {bounds && ` (95% interval: ${bounds})`} in {counted(site.live_blocks, "block")}, and has allocated{" "}
        {bytes(site.allocated_bytes)} in {counted(site.allocated_blocks, "block")}.
      </p>
      {callers.value > 0 && (
        <>
          <p class="quiet">
            {MEASURE_NAMES[measure]} by caller, from the site outwards: {snapshotLabel(stacked)}
            {stacked !== snapshot && ", the nearest snapshot with stacks"}
          </p>
          <ul class="callers" tabIndex={0} aria-label="Callers">
            <Callers calls={largestFirst(callers)} measure={measure} short={short} />
          </ul>
        </>
      )}
      <p class="path">{site.location}</p>
      {source && frame?.line != null && <SourceView source={source} line={frame.line} margin={margin} />}
    </section>
  );
}
