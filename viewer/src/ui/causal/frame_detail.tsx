// The selected frame of the flame graph: what it is, how its finding bears on it, and who calls it.
import type { ComponentChild } from "preact";
import { largestFirst } from "../../model/flame_boxes";
import { percent } from "../../model/format";
import { frameAside, frameName, frameVerdict, relationSentence } from "../../model/frame_wording";
import { ancestors, type Frame } from "../../model/frames";
import { splitLocation, type Namer } from "../../model/names";
import type { Source } from "../../model/source";
import { SourceView } from "../source_view";
import type { Viewing } from "../use_view";
import type { FlameView } from "./use_flame";

const MOST_CALLERS = 8;

interface Props {
  flame: FlameView;
  frame: Frame;
  sources: Source[];
  short: Namer;
  viewing: Viewing;
  margin: (file: string, line: number) => ComponentChild;
}

export function FrameDetail({
  flame: { frames, gains, turned, zoomed },
  frame,
  sources,
  short,
  viewing,
  margin,
}: Props) {
  const gain = gains[frame.id];
  const relation = relationSentence(frame, gain, short);
  const callers = turned ? largestFirst(frame).slice(0, MOST_CALLERS) : ancestors(frame);
  const [file, line] = splitLocation(frame.step.place?.location ?? "");
  const source = sources.find((each) => each.file === file);
  return (
    <section class="card detail" aria-label="Selected frame">
      <div class="toolbar">
        <h2>
          <code>{frameName(frame, short)}</code> <small>{frameAside(frame, turned, short)}</small>
        </h2>
        {frame !== zoomed && <button onClick={() => viewing.change({ zoom: String(frame.id) })}>Zoom in</button>}
      </div>
      <p>
        {percent(frame.value / frames[0].value)} of the time. <b>{frameVerdict(gain)}</b>
      </p>
      {relation && <p class="quiet">{relation}</p>}
      {callers.length > 0 && (
        <ul class="callers" aria-label={turned ? "Callers" : "Callers, from the nearest"}>
          {callers.map((caller) => (
            <li>
              <button class="call" onClick={() => viewing.change({ frame: String(caller.id), speedup: undefined })}>
                <span>
                  ← <code>{frameName(caller, short)}</code> <small>{frameAside(caller, turned, short)}</small>
                </span>
                {turned && <span>{percent(caller.value / frame.value)}</span>}
              </button>
            </li>
          ))}
        </ul>
      )}
      {!gain?.found && source && (
        <SourceView source={source} line={Number(line.slice(1))} margin={(at) => margin(file, at)} />
      )}
    </section>
  );
}
