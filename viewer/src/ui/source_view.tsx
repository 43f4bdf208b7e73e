// The source around a line, with a figure for each line in the margin.
import type { ComponentChild } from "preact";
import { around, sourceRemark, type Source } from "../model/source";
import { highlighted } from "./highlight";

interface Props {
  source: Source;
  line: number;
  margin: (line: number) => ComponentChild;
}

const REACH = 7;

export function SourceView({ source, line, margin }: Props) {
  const excerpt = around(source, line, REACH);
  const remark = sourceRemark(source, excerpt !== undefined);
  return (
    <>
      {remark && <p class={source.state === "changed" ? "notice" : "quiet"}>{remark}</p>}
      {excerpt && (
        <div class="source" tabIndex={0} role="region" aria-label="Source">
          {highlighted(source.file, excerpt.lines).map((tokens, index) => (
            <div aria-current={excerpt.first + index === line}>
              <span class="margin">{margin(excerpt.first + index)}</span>
              <span class="line-number">{excerpt.first + index}</span>
              <code>{tokens}</code>
            </div>
          ))}
        </div>
      )}
    </>
  );
}
