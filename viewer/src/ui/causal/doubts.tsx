// What the report doubts about a point. It is never folded away.
import { wholeWarnings } from "../../model/checks";
import type { Point } from "../../model/report";
import { doubtSentence } from "../../model/wording";

export function Doubts({ point }: { point: Point }) {
  const sentences = [...(point.doubts ?? []).map(doubtSentence), ...wholeWarnings(point)];
  if (sentences.length === 0) return null;
  return (
    <div class="notice doubts" role="note" aria-label="Doubts">
      <ul>
        {sentences.map((sentence) => (
          <li>{sentence}</li>
        ))}
      </ul>
    </div>
  );
}
