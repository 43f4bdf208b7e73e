// A plot that fits its box, and can be saved.
import * as Plot from "@observablehq/plot";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { savePng, saveSvg } from "./download";

interface Key {
  name: string;
  colour: string;
}

interface Props {
  /** Names the plot for screen readers, and heads the saved copy. */
  title: string;
  fileName: string;
  options: (width: number) => Plot.PlotOptions;
  /** Gets the datum under the pointer. */
  onPick?: (datum: unknown) => void;
  savedLegend?: Key[];
  /** The legend on the page. */
  children?: ComponentChildren;
}

const SAVED_WIDTH = 800;
const TITLE_HEIGHT = 34;
const KEY_HEIGHT = 18;
const KEY_COLUMNS = 4;

/** The plot with its title and legend inside it, for a copy that is seen away from the page. */
function titled(options: Plot.PlotOptions, title: string, keys: Key[]): Element {
  const room = TITLE_HEIGHT + Math.ceil(keys.length / KEY_COLUMNS) * KEY_HEIGHT;
  const marginTop = (options.marginTop ?? 0) + room;
  const at = (x: number, y: number) =>
    ({
      frameAnchor: "top-left",
      dx: x - (options.marginLeft ?? 0),
      dy: y - marginTop,
      textOverflow: "ellipsis-middle",
    }) as const;
  const heading = Plot.text([title], { ...at(12, 10), fontSize: 14, fontWeight: 600, lineWidth: 54 });
  const legend = keys.map(({ name, colour }, index) => {
    const x = 12 + ((index % KEY_COLUMNS) * SAVED_WIDTH) / KEY_COLUMNS;
    const y = TITLE_HEIGHT + Math.floor(index / KEY_COLUMNS) * KEY_HEIGHT;
    return [Plot.text(["■"], { ...at(x, y), fill: colour }), Plot.text([name], { ...at(x + 14, y), lineWidth: 15 })];
  });
  const height = (options.height ?? 0) + room;
  return Plot.plot({ ...options, width: SAVED_WIDTH, height, marginTop, marks: [options.marks, heading, legend] });
}

export function Figure({ title, fileName, options, onPick, savedLegend = [], children }: Props) {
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

  const copy = () => titled(options(SAVED_WIDTH), title, savedLegend);
  return (
    <figure>
      <div ref={box} class={onPick ? "plot pickable" : "plot"} role="img" aria-label={title} />
      <figcaption>
        <span class="legend">{children}</span>
        <button onClick={() => saveSvg(fileName, copy())}>Save SVG</button>
        <button onClick={() => void savePng(fileName, copy())}>Save PNG</button>
      </figcaption>
    </figure>
  );
}
