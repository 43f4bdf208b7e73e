// Live memory over time, stacked by site.
import * as Plot from "@observablehq/plot";
import { useMemo } from "preact/hooks";
import { bytes, duration } from "../../model/format";
import type { SiteName, Snapshot } from "../../model/heap_report";
import { hasOwnTime, layers, siteKey, siteLabels, snapshotLabel } from "../../model/heap_sites";
import type { Namer } from "../../model/names";
import { Segments } from "../controls";
import { Figure } from "../figure";
import { showDetail } from "../show_detail";
import type { Viewing } from "../use_view";

// Okabe and Ito's palette for colour-blind readers.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"];

interface Props {
  snapshots: Snapshot[];
  selected: Snapshot;
  short: Namer;
  viewing: Viewing;
  selectSite: (key: string) => void;
}

export function Timeline({ snapshots: all, selected, short, viewing: { view, change }, selectSite }: Props) {
  // The program's own clock has only the snapshots that it timed.
  const timed = useMemo(() => all.filter(hasOwnTime).sort((a, b) => (a.time ?? 0) - (b.time ?? 0)), [all]);
  const clock = timed.length > 1 && view.clock !== "elapsed" ? "time" : "elapsed";
  const snapshots = clock === "time" ? timed : all;
  const marked = snapshots.filter((snapshot) => snapshot === selected);
  const stacked = useMemo(() => layers(snapshots, COLOURS.length), [snapshots]);
  const nameOf = (site: SiteName) => {
    const { name, aside } = siteLabels(site, short);
    return stacked.filter((layer) => layer.site?.location === site.location).length > 1 ? `${name} ${aside}` : name;
  };
  const named = stacked.map((layer, index) => ({
    ...layer,
    name: layer.site ? nameOf(layer.site) : "other sites",
    colour: (layer.site && COLOURS[index]) ?? "var(--samples)",
  }));
  const cells = named.flatMap(({ name, colour, bytes: sizes }) =>
    snapshots.map(({ elapsed, time }, index) => ({ elapsed, time, name, colour, size: sizes[index], index })),
  );
  // Ticks fall on round numbers of the unit that they are shown in.
  const most = snapshots.reduce((size, snapshot) => Math.max(size, snapshot.live_bytes), 1);
  const unit = 1024 ** Math.floor(Math.log2(most) / 10);
  const describe = (snapshot: Snapshot, index: number) =>
    [
      `${snapshotLabel(snapshot)}: ${bytes(snapshot.live_bytes)}`,
      ...named.filter((layer) => layer.bytes[index]).map((layer) => `${bytes(layer.bytes[index] ?? 0)}  ${layer.name}`),
    ].join("\n");
  const top = { x: clock, y: (snapshot: Snapshot) => snapshot.live_bytes };

  const options = (width: number): Plot.PlotOptions => ({
    height: 260,
    marginTop: 26,
    marginLeft: 78,
    marginRight: 24,
    marginBottom: 40,
    x: {
      label: clock === "time" ? "The program's own time" : "Time since the start",
      labelAnchor: "center",
      labelArrow: "none",
      tickFormat: duration,
      ticks: width / 110,
      zero: true,
    },
    y: {
      label: "Live bytes",
      labelAnchor: "center",
      labelArrow: "none",
      transform: (size: number) => size / unit,
      tickFormat: (size: number) => bytes(size * unit),
      ticks: 5,
      tickSize: 0,
      grid: true,
      nice: true,
    },
    marks: [
      // Stacking by index keeps apart two snapshots taken at the same moment.
      Plot.areaY(cells, { ...Plot.stackY({ x: "index", y: "size", z: "name", fill: "colour" }), x: clock }),
      Plot.ruleY([0], { stroke: "var(--quiet)" }),
      Plot.dot(
        snapshots.filter(({ kind }) => kind !== "interval"),
        { ...top, r: 3, fill: "currentColor" },
      ),
      Plot.ruleX(marked, { x: clock, strokeDasharray: "3 3" }),
      Plot.text(marked, { x: clock, text: "name", frameAnchor: "top", dy: -13, fontWeight: 600 }),
      Plot.tip(snapshots, Plot.pointerX({ ...top, title: describe, fill: "var(--card)", lineWidth: 40 })),
    ],
  });

  return (
    <>
      {timed.length > 1 && (
        <div class="toolbar">
          <Segments
            label="Clock"
            value={clock}
            options={[
              ["time", "The program's time"],
              ["elapsed", "Real time"],
            ]}
            onChange={(chosen) => change({ clock: chosen })}
          />
        </div>
      )}
      <Figure
        title="Live memory over time, stacked by allocation site"
        fileName="causal-heap"
        options={options}
        legend={named.map(({ site, name, colour }) => ({
          name,
          colour,
          shape: "box",
          onClick:
            site === undefined
              ? undefined
              : () => {
                  selectSite(siteKey(site));
                  showDetail();
                },
        }))}
        onPick={(snapshot) => change({ snapshot: String((snapshot as Snapshot).index) })}
      />
    </>
  );
}
