// Live memory over time, stacked by site.
import * as Plot from "@observablehq/plot";
import { useMemo } from "preact/hooks";
import { bytes, duration } from "../../model/format";
import type { Snapshot } from "../../model/heap_report";
import { layers, snapshotLabel } from "../../model/heap_sites";
import type { Namer } from "../../model/names";
import type { View } from "../../model/view";
import { Figure } from "../figure";
import { showDetail } from "../show_detail";

// Okabe and Ito's palette for colour-blind readers.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"];

interface Props {
  snapshots: Snapshot[];
  selected: Snapshot;
  short: Namer;
  change: (view: View) => void;
  selectSite: (location: string) => void;
}

export function Timeline({ snapshots, selected, short, change, selectSite }: Props) {
  const stacked = useMemo(() => layers(snapshots, COLOURS.length), [snapshots]);
  const named = stacked.map((layer, index) => ({
    ...layer,
    name: layer.location === undefined ? "other sites" : short(layer.location),
    colour: (layer.location && COLOURS[index]) ?? "var(--samples)",
  }));
  const cells = named.flatMap((layer) =>
    snapshots.map(({ elapsed }, index) => ({ elapsed, ...layer, size: layer.bytes[index], index })),
  );
  // Ticks fall on round numbers of the unit that they are shown in.
  const most = snapshots.reduce((size, snapshot) => Math.max(size, snapshot.live_bytes), 1);
  const unit = 1024 ** Math.floor(Math.log2(most) / 10);
  const describe = (snapshot: Snapshot, index: number) =>
    [
      `${snapshotLabel(snapshot)}: ${bytes(snapshot.live_bytes)}`,
      ...named.filter((layer) => layer.bytes[index]).map((layer) => `${bytes(layer.bytes[index] ?? 0)}  ${layer.name}`),
    ].join("\n");
  const top = { x: "elapsed", y: (snapshot: Snapshot) => snapshot.live_bytes };

  const options = (width: number): Plot.PlotOptions => ({
    height: 260,
    marginTop: 26,
    marginLeft: 78,
    marginRight: 24,
    marginBottom: 40,
    x: {
      label: "Time since the start",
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
      Plot.areaY(cells, { ...Plot.stackY({ x: "index", y: "size", z: "name", fill: "colour" }), x: "elapsed" }),
      Plot.ruleY([0], { stroke: "var(--quiet)" }),
      Plot.dot(
        snapshots.filter(({ kind }) => kind !== "interval"),
        { ...top, r: 3, fill: "currentColor" },
      ),
      Plot.ruleX([selected], { x: "elapsed", strokeDasharray: "3 3" }),
      Plot.text([selected], { x: "elapsed", text: "name", frameAnchor: "top", dy: -13, fontWeight: 600 }),
      Plot.tip(snapshots, Plot.pointerX({ ...top, title: describe, fill: "var(--card)", lineWidth: 40 })),
    ],
  });

  return (
    <Figure
      title="Live memory over time, stacked by allocation site"
      fileName="causal-heap"
      options={options}
      legend={named.map(({ location, name, colour }) => ({
        name,
        colour,
        shape: "box",
        onClick:
          location === undefined
            ? undefined
            : () => {
                selectSite(location);
                showDetail();
              },
      }))}
      onPick={(snapshot) => change({ snapshot: String((snapshot as Snapshot).index) })}
    />
  );
}
