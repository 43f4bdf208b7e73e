// The page for a heap file: the answer, memory over time, then one snapshot by site and by stack.
import { useMemo } from "preact/hooks";
import { nearestWithStacks } from "../../model/call_tree";
import type { HeapContent } from "../../model/content";
import { bytes, percent, shortNames, whole, type Namer } from "../../model/format";
import { MEASURES, type Process, type Snapshot } from "../../model/heap_report";
import { amount, heapAnswer, MEASURE_NAMES, peakOf, siteRows, sitesCsv, snapshotLabel } from "../../model/heap_sites";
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

function AtSnapshot({ content: { heap, sources }, snapshots, snapshot, short, viewing }: SnapshotProps) {
  const { view, change } = viewing;
  const measure = oneOf(MEASURES, view.metric);
  const since = snapshots.find(({ index }) => String(index) === view.since);
  const rows = useMemo(
    () => siteRows(snapshot, since, measure, view.search ?? ""),
    [snapshot, since, measure, view.search],
  );
  const selected = rows.find(({ site }) => site.location === view.target) ?? rows[0];
  const stacked = nearestWithStacks(snapshots, snapshot);
  const choices = snapshots.map((each) => [String(each.index), snapshotLabel(each)] as const);
  const others = (["live_bytes", "allocated_bytes", "live_blocks"] as const)
    .filter((each) => each !== measure)
    .slice(0, 2);
  return (
    <>
      <section class="card" aria-label="Memory over time">
        <Timeline snapshots={snapshots} selected={snapshot} short={short} change={change} />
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
        <span>{totals(snapshot)}</span>
      </div>
      <div class="columns">
        <section class="card" aria-label="Sites">
          <div class="toolbar">
            <Search value={view.search ?? ""} onChange={(search) => change({ search })} />
            <button onClick={() => saveCsv(`causal-heap-${snapshot.name}`, sitesCsv(rows, since && measure))}>
              Save CSV
            </button>
          </div>
          <RowList
            rows={rows}
            selected={selected}
            id={(row) => row.site.location}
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
                    name={short(site.location)}
                    aside={site.function}
                    location={site.location}
                    selected={site === selected?.site}
                    onSelect={() => change({ target: site.location })}
                  />
                </td>
                <td>
                  <Bar share={value / (rows[0]?.value ?? 0)} tone={value < 0 ? "tone-samples" : "tone-gain"}>
                    <b>{(since && value > 0 ? "+" : "") + amount(measure, value)}</b>
                  </Bar>
                </td>
                {others.map((each) => (
                  <td class="wide">{amount(each, site[each])}</td>
                ))}
              </>
            )}
          />
        </section>
        {selected && <SiteDetail {...{ heap, snapshot, stacked, measure, sources, short }} site={selected.site} />}
      </div>
      <FlameGraph {...{ heap, measure, viewing }} snapshot={stacked} siteFunction={selected?.site.function} />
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
      {snapshot && <AtSnapshot {...{ content, snapshots, snapshot, short, viewing }} />}
      <div class="columns">
        <Summary
          title="Growing steadily"
          columns={["Site", "Growth", "Each second"]}
          rows={(process?.growing ?? [])
            .slice(0, MOST_ROWS)
            .map((site) => [
              <RowName
                name={short(site.location)}
                aside={site.function}
                location={site.location}
                onSelect={() => change({ target: site.location, search: undefined })}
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
