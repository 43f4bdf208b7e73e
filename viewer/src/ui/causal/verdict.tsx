import type { Target } from "../../model/report";
import { verdictName } from "../../model/wording";

/** The class that colours a target's marks. Colour only ever repeats what is said in words. */
export const toneOf = (target: Target) => `tone-${target.verdict ?? "gain"}`;

export function Verdict({ target }: { target: Target }) {
  return target.verdict ? <span class={`verdict ${toneOf(target)}`}>{verdictName(target)}</span> : null;
}
