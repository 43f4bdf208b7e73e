// The causal flame graph: width is time, and colour is what making a frame faster would gain.
import { useMemo } from "preact/hooks";
import { largestFirst } from "../../model/flame_boxes";
import { percent } from "../../model/format";
import { LEAST_GAINS, shadeOf, SHADES, type Shade } from "../../model/frame_gains";
import { frameAside, frameName, frameVerdict } from "../../model/frame_wording";
import { ancestors, timeWithin, type Frame } from "../../model/frames";
import type { Namer } from "../../model/names";
import { matches } from "../../model/ranking";
import type { Target } from "../../model/report";
import { Search, Segments, Select } from "../controls";
import { Figure } from "../figure";
import { flamePlot, HATCHED, type Flame } from "../flame_plot";
import { showDetail } from "../show_detail";
import type { Viewing } from "../use_view";
import type { FlameView } from "./use_flame";

const MOST_CHOICES = 30;
const SHADE_NAMES: Record<Shade, string> = {
  large: `gains ${percent(LEAST_GAINS.large)} or more`,
  medium: `${percent(LEAST_GAINS.medium)} or more`,
  small: `${percent(LEAST_GAINS.small)} or more`,
  slight: "less",
  "no-gain": "no gain",
  contention: "contention",
  unknown: "not known",
};
const INKS: Partial<Record<Shade, string>> = {
  large: "var(--flame-ink)",
  medium: "var(--flame-ink)",
  contention: "black",
};
const colourOf = (shade: Shade) => (shade === "unknown" ? HATCHED : `var(--flame-${shade})`);

interface Props {
  flame: FlameView;
  pointName: string | undefined;
  /** Of the ranking. Its frames are outlined while none is selected. */
  target: Target | undefined;
  short: Namer;
  viewing: Viewing;
}

export function FlameGraph({ flame, pointName, target, short, viewing: { view, change } }: Props) {
  const { frames, gains, threads, thread, turned, zoomed, selected } = flame;
  const [root] = frames;
  const search = view.find?.trim() ?? "";
  const found = useMemo(() => {
    const steps = search ? [...new Set(frames.map(({ step }) => step))] : [];
    return new Set(
      steps.filter((step) => matches(`${step.name} ${step.function ?? ""} ${step.place?.location ?? ""}`, search)),
    );
  }, [frames, search]);
  const foundTime = useMemo(
    () => (found.size > 0 ? timeWithin(root, ({ step }) => found.has(step)) : 0),
    [root, found],
  );
  const idOf = (frame: Frame) => (frame === root ? undefined : String(frame.id));
  const zoom = (frame: Frame) => change({ zoom: idOf(frame), frame: idOf(frame), speedup: undefined });
  const anew = { zoom: undefined, frame: undefined };

  const drawing: Flame<Frame> = {
    name: (frame) => frameName(frame, short),
    keepsEnd: ({ step }) => step.isLine === true || step.name.includes("::"),
    describe: (frame) =>
      [
        `${frameName(frame, short)} ${frameAside(frame, turned, short)}`,
        `${percent(frame.value / root.value)} of the time`,
        frame === root ? "" : frameVerdict(gains[frame.id]),
      ].join("\n"),
    fill: (frame) => (frame === root ? "var(--page)" : colourOf(shadeOf(gains[frame.id]))),
    ink: ({ id }) => INKS[shadeOf(gains[id])] ?? "currentColor",
    isFaint: ({ step }) => search !== "" && !found.has(step),
    isOutlined: (frame) => {
      const { place } = frame.step;
      return selected
        ? frame === selected
        : place?.kind === target?.kind && place?.location === target?.location && !!place;
    },
    onClick: (frame, event) => {
      // The first click draws the graph anew, so the browser sends no "dblclick".
      if (event.detail > 1 || frame === root) {
        zoom(frame);
      } else {
        change({ frame: idOf(frame), speedup: undefined });
        showDetail();
      }
    },
  };

  const choices = new Set([
    root,
    ...ancestors(zoomed).reverse(),
    zoomed,
    ...largestFirst(zoomed).slice(0, MOST_CHOICES),
  ]);
  return (
    <section class="card flame" aria-label="Flame graph">
      <div class="toolbar">
        <h2>
          Where a speedup pays <small>Width is time, and colour is the gain if that frame were faster.</small>
        </h2>
        <Segments
          label="Direction"
          value={turned ? "lines" : "threads"}
          options={[
            ["threads", "From threads"],
            ["lines", "From lines"],
          ]}
          onChange={(from) => change({ ...anew, turned: from === "lines" ? "1" : undefined })}
        />
      </div>
      <div class="toolbar">
        <Search label="Find frames" value={view.find ?? ""} onChange={(find) => change({ find })} />
        {threads.length > 1 && (
          <Select
            label="Thread"
            value={thread ?? ""}
            options={[["", "all"], ...threads.map((name) => [name, name] as const)]}
            onChange={(name) => change({ ...anew, thread: name })}
          />
        )}
        <Select
          label="Zoom"
          value={String(zoomed.id)}
          options={[...choices].map((frame) => [
            String(frame.id),
            `${frame.parent === zoomed ? "↳ " : ""}${frameName(frame, short)}`,
          ])}
          onChange={(id) => zoom(frames[Number(id)] ?? root)}
        />
        {zoomed !== root && <button onClick={() => change({ zoom: undefined })}>Show all</button>}
      </div>
      {search && (
        <p class="quiet" role="status">
          {found.size > 0 ? `The matches cover ${percent(foundTime / root.value)} of the time.` : "No frame matches."}
        </p>
      )}
      <Figure
        key={zoomed.id}
        title="Time by call stack, coloured by what a speedup would gain"
        subtitle={[pointName && `Gain for ${pointName}`, thread && `thread ${thread}`].filter(Boolean).join("; ")}
        fileName="causal-flame-graph"
        options={(width) => flamePlot(zoomed, drawing, width)}
        legend={SHADES.map((shade) => ({
          name: SHADE_NAMES[shade],
          shape: shade === "unknown" ? "hatched" : "box",
          colour: shade === "unknown" ? "var(--quiet)" : colourOf(shade),
        }))}
        scrolls
      />
    </section>
  );
}
