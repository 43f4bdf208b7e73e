import type { Finding } from "../../model/report";
import { verdictName } from "../../model/wording";

/** The class that colours a target's marks. Colour only ever repeats what is said in words. */
export const toneOf = (target: Finding) => `tone-${target.verdict}`;

export function Verdict({ target }: { target: Finding }) {
  return <span class={`verdict ${toneOf(target)}`}>{verdictName(target)}</span>;
}
