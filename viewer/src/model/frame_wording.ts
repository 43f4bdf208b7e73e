// A frame of the flame graph, in words.
import { briefCheck } from "./checks";
import { percent } from "./format";
import { shadeOf, type FrameGain } from "./frame_gains";
import type { Frame } from "./frames";
import { briefName, type Namer } from "./names";
import { verdictLine } from "./wording";

export const frameName = ({ step }: Frame, short: Namer) => (step.isLine ? short(step.name) : briefName(step.name));

/** What tells it from other frames of that name. */
export function frameAside({ step }: Frame, turned: boolean, short: Namer): string {
  if (step.isLine) return briefName(step.function ?? "");
  if (step.place?.kind === "call") return `${turned ? "calls" : "called"} at ${short(step.place.location)}`;
  return step.place ? "thread" : "";
}

export function frameVerdict(gain: FrameGain | undefined): string {
  const target = gain?.found?.target;
  if (!target || gain.relation === "part") return "Not known";
  if (gain.relation === "within") return "No gain";
  if (shadeOf(gain) === "unknown") return target.doubt ? "Not known: the verdict is withheld" : "Not known";
  return [verdictLine(target), briefCheck(target)].filter(Boolean).join(", ");
}

/** How the finding that is shown bears on the frame. Empty if it is simply the frame's. */
export function relationSentence(frame: Frame, gain: FrameGain | undefined, short: Namer): string {
  if (!gain?.found) return "No experiment has tried this frame, so its gain is not known.";
  const { place } = gain.found;
  const named = `${place.kind} ${short(place.location)}`;
  const share = percent(Math.min(1, frame.value / place.time));
  if (gain.relation === "within") return `It is ${share} of ${named}, which gains nothing as a whole.`;
  if (gain.relation === "part")
    return `Its own gain is not known. It is ${share} of ${named}, and the result below is for all of that.`;
  if (frame.value < 0.9 * place.time) return `It is ${share} of ${named}, and the result is for all of that.`;
  return place === frame.step.place ? "" : `It has the same samples as ${named}, and shares its result.`;
}
