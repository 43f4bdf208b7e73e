// Small pieces that both kinds of page use.
import type { ComponentChildren } from "preact";
import { splitLocation } from "../model/names";
import { showDetail } from "./show_detail";

interface Choice<T extends string> {
  label: string;
  value: T;
  options: (readonly [value: T, name: string])[];
  onChange: (value: T) => void;
}

export function Select<T extends string>({ label, value, options, onChange }: Choice<T>) {
  return (
    <label class="field">
      <span aria-hidden="true">{label}</span>
      <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value as T)}>
        {options.map(([option, name]) => (
          <option value={option}>{name}</option>
        ))}
      </select>
    </label>
  );
}

export function Segments<T extends string>({ label, value, options, onChange }: Choice<T>) {
  return (
    <div class="segments" role="group" aria-label={label}>
      {options.map(([option, name]) => (
        <button aria-pressed={option === value} onClick={() => onChange(option)}>
          {name}
        </button>
      ))}
    </div>
  );
}

interface SearchProps {
  label?: string;
  value: string;
  onChange: (value: string) => void;
}

export function Search({ label, value, onChange }: SearchProps) {
  return (
    <input
      type="search"
      aria-label={label ?? "Search"}
      placeholder={label ?? "Search files and functions"}
      value={value}
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  );
}

/** A figure, over a bar that is `share` of the cell's width. */
export function Bar({ share, tone, children }: { share: number; tone: string; children: ComponentChildren }) {
  return (
    <span class="bar">
      <span>{children}</span>
      <span class="track">
        <span class={tone} style={{ width: `${Math.min(1, Math.abs(share) || 0) * 100}%` }} />
      </span>
    </span>
  );
}

interface RowNameProps {
  name: string;
  aside: string;
  location: string;
  selected?: boolean;
  onSelect: () => void;
}

/** The nearest button of this kind in the rows above or below, past any rows that have none. */
function neighbour(button: HTMLElement, step: number): HTMLElement | undefined {
  const buttons = [...(button.closest("tbody")?.querySelectorAll<HTMLElement>(".row-name") ?? [])];
  return buttons[buttons.indexOf(button) + step];
}

/** The button that selects a table's row. The arrow keys move the selection, so one row alone takes the Tab key. */
export function RowName({ name, aside, location, selected, onSelect }: RowNameProps) {
  const step = (event: KeyboardEvent) => {
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    const next = neighbour(event.currentTarget as HTMLElement, event.key === "ArrowDown" ? 1 : -1);
    next?.focus();
    next?.click();
  };
  const click = (event: MouseEvent) => {
    onSelect();
    // The click that an arrow key makes must not scroll away from the focused row.
    if (event.isTrusted) showDetail();
  };
  // Names differ at their ends, so it is the part before the last few characters that gives way.
  const end = splitLocation(name)[1].length || 6;
  const characters = Array.from(name);
  return (
    <button
      class="row-name"
      title={`${location} ${aside}`}
      aria-label={`${name} ${aside}`}
      aria-current={selected}
      tabIndex={selected === false ? -1 : 0}
      onClick={click}
      onKeyDown={step}
    >
      <code>
        <span>{characters.slice(0, -end).join("")}</span>
        <span>{characters.slice(-end).join("")}</span>
      </code>{" "}
      {aside && <small>{aside}</small>}
    </button>
  );
}

/** For a function whose name is shortened elsewhere. */
export function WholeName({ name }: { name: string }) {
  return (
    <details class="path">
      <summary>Whole name</summary>
      {name}
    </details>
  );
}

interface SummaryProps {
  title: string;
  about?: string;
  columns: string[];
  rows: ComponentChildren[][];
}

/** A card that holds a short table. With no rows, it is left out. */
export function Summary({ title, about, columns, rows }: SummaryProps) {
  return rows.length === 0 ? null : (
    <section class="card summary" aria-label={title}>
      <h2>{title}</h2>
      {about && <p class="quiet">{about}</p>}
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells) => (
            <tr>
              {cells.map((cell) => (
                <td>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
