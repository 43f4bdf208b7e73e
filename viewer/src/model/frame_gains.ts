// Which of the report's findings speaks for each frame of the flame graph. Nothing is estimated here: a frame that is
// only a part of what was measured gets no figure.
import type { Frame, Frames, Place } from "./frames";
import type { Point, Report, Target } from "./report";
import { pointLabel } from "./wording";

/** A target, with the point whose ranking holds it. */
export interface Found {
  target: Target;
  point: Point;
  place: Place;
}

export interface FrameGain {
  /** The nearest finding, which a click shows. */
  found?: Found;
  /**
   * "whole": the frame is that target, or most of it. "within": it is a part of a target that gains nothing, and so
   * gains nothing either. "part": the frame's own gain is not known.
   */
  relation: "whole" | "within" | "part";
}

/** With this share of a target's time, a frame is the main way to it. */
const MAIN_WAY = 2 / 3;
/** With this share of its parent's time, a frame has the same samples. */
const SAME_SAMPLES = 0.95;

const hasVerdict = (found: Found | undefined) => found !== undefined && found.target.verdict !== "not-enough-data";
const isJudged = ({ found, relation }: FrameGain) => relation !== "part" && hasVerdict(found);

export function findings(reports: Report[], shown: Point): (place: Place | undefined) => Found | undefined {
  const byPlace = new Map<string, Omit<Found, "place">>();
  for (const point of reports.flatMap(({ points }) =>
    points.filter((each) => pointLabel(each) === pointLabel(shown)),
  )) {
    for (const target of point.targets) byPlace.set(`${target.kind} ${target.location}`, { target, point });
  }
  return (place) => {
    const found = place && byPlace.get(`${place.kind} ${place.location}`);
    return found && { ...found, place };
  };
}

/** By the frames' ids. */
export function frameGains(frames: Frames, find: ReturnType<typeof findings>): FrameGain[] {
  const isMostOf = (frame: Frame, found: Found | undefined) => !!found && frame.value >= MAIN_WAY * found.place.time;
  const gains = frames.map((frame): FrameGain => {
    const found = find(frame.step.place);
    return {
      found,
      relation: isMostOf(frame, found) ? "whole" : found?.target.verdict === "no-gain" ? "within" : "part",
    };
  });
  const pass = (from: Frame, to: Frame, relation: FrameGain["relation"]) => {
    const [source, own] = [gains[from.id], gains[to.id]];
    if (source?.found && own && !isJudged(own) && (isJudged(source) || !own.found))
      gains[to.id] = { ...source, relation };
  };
  // A chain of calls has one finding. It is passed outwards, and then inwards.
  for (const frame of [...frames].reverse()) {
    const { parent } = frame;
    const gain = gains[frame.id];
    if (
      parent?.parent &&
      gain?.relation === "whole" &&
      Math.min(frame.value, gain.found?.place.time ?? 0) >= SAME_SAMPLES * parent.value
    )
      pass(frame, parent, "whole");
  }
  for (const frame of frames) {
    const above = frame.parent && gains[frame.parent.id];
    if (!frame.parent || !above?.found) continue;
    if (above.relation === "whole" && frame.value >= SAME_SAMPLES * frame.parent.value && isMostOf(frame, above.found))
      pass(frame.parent, frame, "whole");
    else if (above.relation !== "part" && above.found.target.verdict === "no-gain") pass(frame.parent, frame, "within");
    // A library's frame has no place of its own, and shows that of the line above it.
    else if (!frame.step.place) gains[frame.id] = { found: above.found, relation: "part" };
  }
  return gains;
}

export const SHADES = ["large", "medium", "small", "slight", "no-gain", "contention", "unknown"] as const;
export type Shade = (typeof SHADES)[number];

/** The least gain of each shade. */
export const LEAST_GAINS = { large: 0.25, medium: 0.1, small: 0.03 };

export function shadeOf(gain: FrameGain | undefined): Shade {
  const target = gain && isJudged(gain) ? gain.found?.target : undefined;
  if (target === undefined || target.verdict === "not-enough-data") return "unknown";
  if (target.verdict !== "gain") return target.verdict;
  return (
    (["large", "medium", "small"] as const).find((shade) => (target.best_gain ?? 0) >= LEAST_GAINS[shade]) ?? "slight"
  );
}
