// Where the data came from, and what went wrong on the way.
import { counted, duration, moment, shellQuoted } from "../model/format";
import type { Run } from "../model/report";

const MOST_OPEN_NOTES = 8;
const MOST_VALUES = 8;

/** Any note may be the one that matters, so only the end of a very long list is folded. */
export function Notes({ notes }: { notes: string[] }) {
  if (notes.length === 0) return null;
  const list = (some: string[]) => (
    <ul>
      {some.map((note) => (
        <li>{note}</li>
      ))}
    </ul>
  );
  const folded = notes.slice(MOST_OPEN_NOTES);
  return (
    <div class="notice">
      {list(notes.slice(0, MOST_OPEN_NOTES))}
      {folded.length > 0 && (
        <details>
          <summary>{counted(folded.length, "more note")}</summary>
          {list(folded)}
        </details>
      )}
    </div>
  );
}

interface RunsProps {
  runs: Run[];
  anonymous: boolean | undefined;
  more: [name: string, value: string][];
}

export function Runs({ runs, anonymous, more }: RunsProps) {
  const distinct = (read: (run: Run) => string | null | undefined) => {
    const values = [...new Set(runs.map(read))].filter(Boolean);
    const rest = values.length - MOST_VALUES;
    return [...values.slice(0, MOST_VALUES), ...(rest > 0 ? [`and ${rest} more`] : [])].join("\n");
  };
  const total = runs.reduce((sum, run) => sum + (run.duration ?? 0), 0);
  const start = runs.reduce((least, run) => Math.min(least, run.time || Infinity), Infinity);
  const facts = [
    [anonymous ? "Program" : "Command", distinct((run) => run.command?.map(shellQuoted).join(" "))],
    ["Folder", distinct((run) => run.directory)],
    ["Host", anonymous && runs.every(({ host }) => host === runs[0]?.host) ? "" : distinct((run) => run.host)],
    ["Machine", distinct((run) => run.machine)],
    ["Sampler", distinct((run) => run.sampler)],
    ["Started", moment(start)],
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
      {anonymous && (
        <p class="quiet">
          Arguments, host names and folders are left out. <code class="option">--run-details</code> keeps them.
        </p>
      )}
    </section>
  );
}
