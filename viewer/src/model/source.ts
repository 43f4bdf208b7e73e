// The pieces of source files that `causal plot` embeds.
import { printable } from "./printable";

export interface Source {
  /** As the profile names it. */
  file: string;
  /**
   * Only "read" and "trusted" have excerpts. "unchecked" and "trusted" mean that the run kept no hash of the file;
   * "changed", that it has another now; "outside", that it is not in a folder that the page may take files from.
   */
  state: "read" | "trusted" | "unchecked" | "changed" | "missing" | "outside";
  excerpts: Excerpt[];
}

export interface Excerpt {
  first: number;
  lines: string[];
}

/** The embedded lines within `reach` of `line`, or undefined if that line is not among them. */
export function around(source: Source, line: number, reach: number): Excerpt | undefined {
  const excerpt = source.excerpts.find(({ first, lines }) => first <= line && line < first + lines.length);
  if (excerpt === undefined) return undefined;
  const first = Math.max(excerpt.first, line - reach);
  const lines = excerpt.lines.slice(first - excerpt.first, line + reach + 1 - excerpt.first);
  return { first, lines: lines.map(printable) };
}

/** What the reader should know about the source shown for a line, or about why there is none. */
export function sourceRemark(source: Source, shown: boolean): string | undefined {
  switch (source.state) {
    case "changed":
      return "This file has changed since the run, so it is not quoted.";
    case "unchecked":
      return "The source is not quoted, as the run kept nothing to check it against. For a file of your own, pass --trust-sources to causal plot.";
    case "trusted":
      return "The run kept nothing to check this source against, so its lines may have moved.";
    case "missing":
      return "The source was not found. If it has moved, pass --source-map OLD=NEW to causal plot.";
    case "outside":
      return "The source is outside the folder where causal plot ran. To include it, name its folder with --source-map OLD=NEW.";
    case "read":
      return shown ? undefined : "The file has no such line.";
  }
}
