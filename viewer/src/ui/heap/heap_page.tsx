// The page for a heap file: the answer, memory over time, then one snapshot by site and by stack.
import { useMemo } from "preact/hooks";
import { nearestWithStacks, stacksOf } from "../../model/call_tree";
import type { HeapContent } from "../../model/content";
import { bytes, percent, whole } from "../../model/format";
import { MEASURES, type Process, type Snapshot } from "../../model/heap_report";
import {
  amount,
  amountOver,
  fullestFor,
  heapAnswer,
  MEASURE_NAMES,
  peakOf,
  siteKey,
  siteLabels,
  siteRows,
  sitesCsv,
  snapshotLabel,
  spanLabel,
  spanOf,
} from "../../model/heap_sites";
import { shortNames, type Namer } from "../../model/names";
import { oneOf } from "../../model/view";
import { Bar, RowName, Search, Select, Summary } from "../controls";
import { saveCsv } from "../download";
import { Headline } from "../headline";
import { RowList } from "../row_list";
import { Notes, Runs } from "../runs";
import type { Viewing } from "../use_view";
import { FlameGraph } from "./flame_graph";
import { SiteDetail } from "./site_detail";
import { Timeline } from "./timeline";

const MOST_ROWS = 12;

interface Props {
  content: HeapContent;
  viewing: Viewing;
}

interface SnapshotProps extends Props {
  snapshots: Snapshot[];
  snapshot: Snapshot;
  short: Namer;
  selectSite: (key: string) => void;
}

function totals({ live_bytes, live_blocks, allocator, resident_bytes }: Snapshot): string {
  return [
    `${bytes(live_bytes)} live in ${whole(live_blocks)} blocks`,
    allocator && `the allocator holds ${bytes(allocator.held_bytes)}`,
    allocator?.attributed && `${percent(allocator.attributed)} attributed`,
    resident_bytes && `${bytes(resident_bytes)} resident`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function AtSnapshot({ content: { heap, sources }, snapshots, snapshot, short, viewing, selectSite }: SnapshotProps) {
  const { view, change } = viewing;
  const measure = oneOf(MEASURES, view.metric);
  const since = snapshots.find(({ index }) => String(index) === view.since);
  const span = useMemo(() => spanOf(snapshot, since), [snapshot, since]);
  const rows = useMemo(() => siteRows(span.to, span.from, measure, view.search ?? ""), [span, measure, view.search]);
  const selected =
    rows.find(({ site }) => siteKey(site) === view.target) ??
    rows.find(({ site }) => site.location === view.target) ??
    rows[0];
  const stacked = {
    from: span.from && nearestWithStacks(snapshots, span.from),
    to: nearestWithStacks(snapshots, span.to),
  };
  const stacks = useMemo(() => stacksOf(stacked.to, stacked.from, measure), [stacked.to, stacked.from, measure]);
  const choices = snapshots.map((each) => [String(each.index), snapshotLabel(each)] as const);
  const others = (["live_bytes", "allocated_bytes", "live_blocks"] as const)
    .filter((each) => each !== measure)
    .slice(0, 2);
  return (
    <>
      <section class="card" aria-label="Memory over time">
        <Timeline snapshots={snapshots} selected={snapshot} {...{ short, viewing, selectSite }} />
      </section>
      <div class="context">
        <Select
          label="Snapshot"
          value={String(snapshot.index)}
          options={choices}
          onChange={(index) => change({ snapshot: index })}
        />
        <Select
          label="Compare with"
          value={since ? String(since.index) : ""}
          options={[["", "nothing"], ...choices]}
          onChange={(index) => change({ since: index })}
        />
        <Select
          label="Measure"
          value={measure}
          options={MEASURES.map((each) => [each, MEASURE_NAMES[each]])}
          onChange={(metric) => change({ metric })}
        />
        {since ? <b class="span">Change {spanLabel(span)}</b> : <span>{totals(snapshot)}</span>}
      </div>
      <div class="columns">
        <section class="card ranking" aria-label="Sites">
          <div class="toolbar">
            <Search value={view.search ?? ""} onChange={(search) => change({ search })} />
            <button onClick={() => saveCsv(`causal-heap-${span.to.name}`, sitesCsv(rows, since && measure))}>
              Save CSV
            </button>
          </div>
          <RowList
            rows={rows}
            selected={selected}
            id={(row) => siteKey(row.site)}
            headings={
              <>
                <th>Site</th>
                <th class="gain">{MEASURE_NAMES[measure] + (since ? ", change" : "")}</th>
                {others.map((each) => (
                  <th class="figure wide">{MEASURE_NAMES[each]}</th>
                ))}
              </>
            }
            cells={({ site, value }) => (
              <>
                <td>
                  <RowName
                    {...siteLabels(site, short)}
                    location={site.location}
                    selected={site === selected?.site}
                    onSelect={() => change({ target: siteKey(site) })}
                  />
                </td>
                <td>
                  <Bar share={value / (rows[0]?.value ?? 0)} tone={value < 0 ? "tone-samples" : "tone-gain"}>
                    <b>{amountOver(span, measure, value)}</b>
                  </Bar>
                </td>
                {others.map((each) => (
                  <td class="wide">{amount(each, site[each])}</td>
                ))}
              </>
            )}
          />
        </section>
        {selected && <SiteDetail {...{ heap, span, stacks, stacked, measure, sources, short }} site={selected.site} />}
      </div>
      <FlameGraph {...{ heap, stacks, measure, viewing }} span={stacked} siteFunction={selected?.site.function} />
    </>
  );
}

const processLabel = ({ program, pid, peak_bytes }: Process) =>
  `${program.slice(program.lastIndexOf("/") + 1)} (pid ${pid}, peak ${bytes(peak_bytes)})`;

export function HeapPage({ content, viewing }: Props) {
  const { heap } = content;
  const { view, change } = viewing;
  const short = useMemo(() => shortNames(heap.frames.map(({ location }) => location)), [heap]);
  const index = Number(view.process) in heap.processes ? Number(view.process) : heap.main_process;
  const process = heap.processes[index];
  const snapshots = useMemo(
    () => heap.snapshots.filter((each) => each.process === index).sort((a, b) => a.elapsed - b.elapsed),
    [heap, index],
  );
  const snapshot = snapshots.find((each) => String(each.index) === view.snapshot) ?? peakOf(snapshots);
  // A site that holds nothing in this snapshot is shown in one where it does.
  const selectSite = (key: string) => {
    const isHere = snapshot?.sites.some((site) => siteKey(site) === key && site.live_bytes > 0);
    const shown = isHere ? snapshot : fullestFor(snapshots, key);
    change({ target: key, search: undefined, snapshot: shown && String(shown.index) });
  };
  const counting = heap.sample_bytes ? `Estimated from a sample every ${bytes(heap.sample_bytes)}` : "Exact";

  return (
    <>
      <section class="answer">
        {heap.processes.length > 1 && (
          <Select
            label="Process"
            value={String(index)}
            options={heap.processes.map((each, at) => [String(at), processLabel(each)])}
            onChange={(at) => change({ process: at })}
          />
        )}
        <Headline {...heapAnswer(process, snapshots, short)} />
        <Notes notes={heap.notes} />
      </section>
      {snapshot && <AtSnapshot {...{ content, snapshots, snapshot, short, viewing, selectSite }} />}
      <div class="columns">
        <Summary
          title="Growing steadily"
          columns={["Site", "Growth", "Each second"]}
          rows={(process?.growing ?? [])
            .slice(0, MOST_ROWS)
            .map((site) => [
              <RowName
                {...siteLabels(site, short)}
                location={site.location}
                onSelect={() => selectSite(siteKey(site))}
              />,
              bytes(site.bytes),
              bytes(site.bytes_per_second),
            ])}
        />
        <Runs
          runs={[{ command: heap.command, duration: snapshots.at(-1)?.elapsed }]}
          anonymous={content.anonymous}
          more={[
            ["Allocator", process?.allocator ?? ""],
            ["Counting", counting],
          ]}
        />
      </div>
    </>
  );
}
