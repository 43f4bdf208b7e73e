// What the report doubts about a point. It is never folded away.
import type { Point } from "../../model/report";
import { doubtSentence } from "../../model/wording";

export function Doubts({ point }: { point: Point }) {
  if (!point.doubts?.length) return null;
  return (
    <div class="notice doubts" role="note" aria-label="Doubts">
      <ul>
        {point.doubts.map((doubt) => (
          <li>{doubtSentence(doubt)}</li>
        ))}
      </ul>
    </div>
  );
}
