// A long table that scrolls, with one row selected. Rows are drawn as they are asked for, so thousands open at once.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { whole } from "../model/format";

interface Props<Row> {
  rows: Row[];
  selected: Row | undefined;
  id: (row: Row) => string;
  headings: ComponentChildren;
  cells: (row: Row) => ComponentChildren;
}

const FIRST_ROWS = 50;

export function RowList<Row>({ rows, selected, id, headings, cells }: Props<Row>) {
  const [wanted, setWanted] = useState(FIRST_ROWS);
  // The selected row's neighbours are always there for the arrow keys.
  const chosen = rows.findIndex((row) => row === selected);
  const shown = rows.filter((_, index) => index < wanted || Math.abs(index - chosen) <= 1);

  const box = useRef<HTMLDivElement>(null);
  // Drawing may move the focused row's element, which takes the focus from it.
  const hadFocus = box.current?.querySelector(".row-name:focus");
  useLayoutEffect(() => {
    const [list, row] = [box.current, box.current?.querySelector<HTMLElement>(".selected")];
    if (!list || !row) return;
    const top = row.offsetTop - list.scrollTop;
    const heading = list.querySelector("thead")?.offsetHeight ?? 0;
    if (top < heading || top + row.offsetHeight > list.clientHeight)
      list.scrollTop = row.offsetTop - list.clientHeight / 2;
    if (hadFocus) row.querySelector<HTMLElement>(".row-name")?.focus();
  }, [selected && id(selected)]);

  return (
    <div class="rows" ref={box}>
      <table>
        <thead>
          <tr>{headings}</tr>
        </thead>
        <tbody>
          {shown.map((row) => (
            <tr key={id(row)} class={row === selected ? "selected" : undefined}>
              {cells(row)}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length === 0 && <p class="quiet">Nothing matches.</p>}
      {shown.length < rows.length && (
        <button class="more" onClick={() => setWanted(wanted * 2)}>
          Show more ({whole(rows.length - shown.length)} left)
        </button>
      )}
    </div>
  );
}
