// Where the data came from, and what went wrong on the way.
import { counted, duration, shellQuoted } from "../model/format";
import type { Run } from "../model/report";

const MOST_OPEN_NOTES = 2;
const MOST_VALUES = 8;

export function Notes({ notes, open }: { notes: string[]; open?: boolean }) {
  if (notes.length === 0) return null;
  const list = (
    <ul>
      {notes.map((note) => (
        <li>{note}</li>
      ))}
    </ul>
  );
  return open || notes.length <= MOST_OPEN_NOTES ? (
    <div class="notice">{list}</div>
  ) : (
    <details class="notice">
      <summary>{counted(notes.length, "warning")}</summary>
      {list}
    </details>
  );
}

export function Runs({ runs, more = [] }: { runs: Run[]; more?: [string, string][] }) {
  const distinct = (read: (run: Run) => string | null | undefined) => {
    const values = [...new Set(runs.map(read))].filter(Boolean);
    const rest = values.length - MOST_VALUES;
    return [...values.slice(0, MOST_VALUES), ...(rest > 0 ? [`and ${rest} more`] : [])].join("\n");
  };
  const total = runs.reduce((sum, run) => sum + (run.duration ?? 0), 0);
  const start = new Date(runs.reduce((least, run) => Math.min(least, run.time || Infinity), Infinity) / 1e6);
  const facts = [
    ["Command", distinct((run) => run.command?.map(shellQuoted).join(" "))],
    ["Folder", distinct((run) => run.directory)],
    ["Host", distinct((run) => run.host)],
    ["Machine", distinct((run) => run.machine)],
    ["Sampler", distinct((run) => run.sampler)],
    ["Started", isNaN(start.getTime()) ? "" : `${start.toISOString().slice(0, 16).replace("T", " ")} UTC`],
    ["Length", total > 0 ? `${duration(total)} in ${counted(runs.length, "run")}` : ""],
    ...more,
  ].filter(([, value]) => value);
  return facts.length === 0 ? null : (
    <section class="card">
      <h2>The run</h2>
      <dl class="facts">
        {facts.map(([name, value]) => (
          <>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </>
        ))}
      </dl>
    </section>
  );
}
