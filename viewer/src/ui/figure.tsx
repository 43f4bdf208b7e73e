// A plot that fits its box, and can be saved.
import * as Plot from "@observablehq/plot";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { clipped } from "../model/names";
import { savePng, saveSvg } from "./download";

const GLYPHS = { box: "■", hatched: "▨", band: "■", dot: "●", ring: "○", dashes: "--" };

export interface Key {
  name: string;
  shape: keyof typeof GLYPHS;
  colour: string;
  onClick?: () => void;
}

interface Props {
  /** These name the plot for screen readers, and head the saved copy. */
  title: string;
  subtitle?: string;
  fileName: string;
  options: (width: number) => Plot.PlotOptions;
  legend: Key[];
  /** Gets the datum under the pointer. */
  onPick?: (datum: unknown) => void;
  /** Whether a tall plot scrolls within its box. */
  scrolls?: boolean;
}

const SAVED_WIDTH = 800;
const LINE_HEIGHT = 20;
const KEY_COLUMNS = 3;
/** In characters that fit the saved width. */
const [LONGEST_TITLE, LONGEST_SUBTITLE, LONGEST_KEY] = [86, 108, 32];

/** The plot with its titles and legend inside it, for a copy that is seen away from the page. */
function titled({ title, subtitle, options: optionsAt, legend }: Props): Element {
  const options = optionsAt(SAVED_WIDTH);
  const headings = subtitle ? 2 : 1;
  const room = 14 + (headings + Math.ceil(legend.length / KEY_COLUMNS)) * LINE_HEIGHT;
  const marginTop = (options.marginTop ?? 0) + room;
  const write = (text: string, x: number, line: number, style: Plot.TextOptions = {}) =>
    Plot.text([text], {
      frameAnchor: "top-left",
      dx: 12 + x - (options.marginLeft ?? 0),
      dy: 10 + line * LINE_HEIGHT - marginTop,
      ...style,
    });
  const keys = legend.map(({ name, shape, colour }, index) => {
    const x = ((index % KEY_COLUMNS) * SAVED_WIDTH) / KEY_COLUMNS;
    const line = headings + Math.floor(index / KEY_COLUMNS);
    return [
      write(GLYPHS[shape], x, line, { fill: colour, fillOpacity: shape === "band" ? 0.25 : 1 }),
      write(clipped(name, LONGEST_KEY), x + 16, line),
    ];
  });
  const marks = [
    options.marks,
    write(clipped(title, LONGEST_TITLE), 0, 0, { fontSize: 14, fontWeight: 600 }),
    subtitle ? write(clipped(subtitle, LONGEST_SUBTITLE), 0, 1) : null,
    keys,
  ];
  return Plot.plot({ ...options, width: SAVED_WIDTH, height: (options.height ?? 0) + room, marginTop, marks });
}

function LegendKey({ name, shape, colour, onClick }: Key) {
  const Tag = onClick ? "button" : "span";
  return (
    <Tag style={{ "--key": colour }} onClick={onClick}>
      <i class={`key-${shape}`} /> {name}
    </Tag>
  );
}

export function Figure(props: Props) {
  const { title, subtitle, fileName, options, legend, onPick, scrolls } = props;
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);

  useLayoutEffect(() => {
    const measure = () => setWidth(box.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(measure);
    if (box.current) observer.observe(box.current);
    measure();
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    if (width === 0) return;
    const plot = Plot.plot({ ...options(width), width });
    // The box speaks for the whole plot. Plot's labels on its groups are not valid ARIA.
    plot.setAttribute("aria-hidden", "true");
    // Plot finds the datum a frame after the pointer arrives, which for a tap is after the click.
    plot.addEventListener("click", () => {
      requestAnimationFrame(() => {
        if (plot.value != null) onPick?.(plot.value);
      });
    });
    box.current?.replaceChildren(plot);
  });

  const copy = () => titled(props);
  return (
    <figure>
      <div
        ref={box}
        class={`plot${onPick ? " pickable" : ""}${scrolls ? " scrolls" : ""}`}
        role="img"
        aria-label={subtitle ? `${title}. ${subtitle}` : title}
        tabIndex={scrolls ? 0 : undefined}
      />
      <figcaption>
        <span class="legend">
          {legend.map((key) => (
            <LegendKey {...key} />
          ))}
        </span>
        <button onClick={() => saveSvg(fileName, copy())}>Save SVG</button>
        <button onClick={() => void savePng(fileName, copy())}>Save PNG</button>
      </figcaption>
    </figure>
  );
}
