// The verdicts in the margin of the source.
import type { Point, Target } from "../../model/report";
import { briefGain, verdictName } from "../../model/wording";
import { toneOf } from "./verdict";

/** A line shows its target in the first of `points` that has one there. */
export function marginOf(points: Point[], select: (target: Target) => void) {
  return (file: string, line: number) => {
    const [target] = points.flatMap(({ targets }) =>
      targets.filter((each) => each.line === line && each.file === file),
    );
    if (target === undefined) return null;
    const text = briefGain(target);
    const name = `${target.kind === "call" ? "The call at line" : "Line"} ${line}: ${text}, ${verdictName(target)}`;
    return (
      <button class={toneOf(target)} title={name} aria-label={name} onClick={() => select(target)}>
        {text}
      </button>
    );
  };
}
