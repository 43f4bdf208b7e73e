// Draws a tree as a flame graph, with the root on top.
import * as Plot from "@observablehq/plot";
import { flameBoxes, type Branch, type FlameBox } from "../model/flame_boxes";

const ROW_HEIGHT = 20;
const CHARACTER_WIDTH = 6.7;
const SVG = "http://www.w3.org/2000/svg";
export const HATCHED = "url(#hatched)";

export interface Flame<T> {
  name: (call: T) => string;
  /** Whether it is the end of the name that must be kept, as of a line's. */
  keepsEnd?: (call: T) => boolean;
  describe: (call: T) => string;
  fill: (call: T) => string;
  ink?: (call: T) => string;
  isFaint?: (call: T) => boolean;
  isOutlined?: (call: T) => boolean;
  onClick: (call: T, event: MouseEvent) => void;
}

function svgElement(name: string, attributes: Record<string, string | number>, ...children: Element[]): SVGElement {
  const element = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.append(...children);
  return element;
}

const hatching = () =>
  svgElement(
    "defs",
    {},
    svgElement(
      "pattern",
      { id: "hatched", width: 6, height: 6, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
      svgElement("rect", { width: 6, height: 6, fill: "var(--card)" }),
      svgElement("rect", { width: 2, height: 6, fill: "var(--flame-hatch)" }),
    ),
  );

export function flamePlot<T extends Branch<T>>(root: T, flame: Flame<T>, width: number): Plot.PlotOptions {
  const boxes = flameBoxes(root, 2 / width);
  const rows = (boxes.at(-1)?.depth ?? 0) + 1;
  const text = ({ call, left, right }: FlameBox<T>) => {
    const room = Math.floor(((right - left) * width - 8) / CHARACTER_WIDTH);
    const name = room < 3 ? [] : Array.from(flame.name(call));
    if (name.length <= Math.max(room, 0)) return name.join("");
    return flame.keepsEnd?.(call) ? `…${name.slice(1 - room).join("")}` : `${name.slice(0, room - 1).join("")}…`;
  };
  // Plot's own pointer picks the nearest centre, which for a wide box is often another's.
  const clickable: Plot.RenderFunction = (index, scales, values, dimensions, context, next) => {
    const group = next?.(index, scales, values, dimensions, context) ?? null;
    group?.querySelectorAll("rect").forEach((rect, at) => {
      rect.style.cursor = "pointer";
      rect.onclick = (event) => flame.onClick(boxes[index[at] ?? 0]?.call ?? root, event);
    });
    return group;
  };
  const place = { x1: "left", x2: "right", y1: "depth", y2: (box: FlameBox<T>) => box.depth + 1, rx: 2 };
  const opacity = ({ call }: FlameBox<T>) => (flame.isFaint?.(call) ? 0.2 : 1);
  return {
    height: rows * ROW_HEIGHT,
    x: { axis: null, domain: [0, 1] },
    y: { axis: null, domain: [rows, 0] },
    color: { type: "identity" },
    opacity: { type: "identity" },
    marks: [
      hatching,
      Plot.rect(boxes, {
        ...place,
        inset: 0.5,
        fill: ({ call }: FlameBox<T>) => flame.fill(call),
        opacity,
        stroke: "var(--flame-hatch)",
        strokeWidth: 0.5,
        title: ({ call }: FlameBox<T>) => flame.describe(call),
        render: clickable,
      }),
      Plot.rect(
        boxes.filter(({ call }) => flame.isOutlined?.(call)),
        { ...place, inset: 1, stroke: "var(--text)", strokeWidth: 2, pointerEvents: "none" },
      ),
      Plot.text(boxes.filter(text), {
        x: "left",
        y: (box: FlameBox<T>) => box.depth + 0.5,
        text,
        fill: ({ call }: FlameBox<T>) => flame.ink?.(call) ?? "currentColor",
        opacity,
        textAnchor: "start",
        dx: 4,
        fontFamily: "monospace",
        fontSize: 11,
        pointerEvents: "none",
      }),
    ],
  };
}
