import { useMemo } from "preact/hooks";
import { findings, frameGains, type FrameGain } from "../../model/frame_gains";
import { StackTree, type Frame, type Frames } from "../../model/frames";
import type { Point, Report } from "../../model/report";
import type { View } from "../../model/view";

/** The flame graph as the reader has chosen it. */
export interface FlameView {
  frames: Frames;
  gains: FrameGain[];
  threads: string[];
  thread: string | undefined;
  turned: boolean;
  zoomed: Frame;
  selected: Frame | undefined;
}

/** Undefined for a profile without stacks. */
export function useFlame(reports: Report[], point: Point | undefined, view: View): FlameView | undefined {
  const tree = useMemo(() => {
    const stacks = reports.find((report) => report.stacks)?.stacks;
    return stacks ? new StackTree(stacks) : undefined;
  }, [reports]);
  const threads = useMemo(() => tree?.threads() ?? [], [tree]);
  const thread = threads.find((name) => name === view.thread);
  const turned = view.turned !== undefined;
  const frames = useMemo(() => tree?.frames(thread, turned), [tree, thread, turned]);
  const gains = useMemo(
    () => frames && frameGains(frames, point ? findings(reports, point) : () => undefined),
    [frames, reports, point],
  );
  if (!frames || !gains) return undefined;
  const selected = Number(view.frame) > 0 ? frames[Number(view.frame)] : undefined;
  return { frames, gains, threads, thread, turned, zoomed: frames[Number(view.zoom)] ?? frames[0], selected };
}
