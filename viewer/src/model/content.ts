// What the page shows: the data that `causal plot` embedded, or a file that the reader opened.
import * as v from "valibot";
import { heapSchema, type Heap } from "./heap_report";
import { measured, type Measured } from "./measured";
import { makePrintable, printable } from "./printable";
import { readRawProfile } from "./raw_profile";
import { reportSchema, type Report } from "./report";
import type { Source } from "./source";

interface Page {
  title: string;
  sources: Source[];
  /** Whether `causal plot` took out arguments, hosts and folders. */
  anonymous?: boolean;
}

export interface ProfileContent extends Page {
  /** One for each kind of target. The page opens on the first. */
  reports: Report[];
  baseline_title?: string;
}

export interface RawContent extends Page {
  measured: Measured;
}

export interface HeapContent extends Page {
  heap: Heap;
}

export type Content = ProfileContent | RawContent | HeapContent;

export const MOST_FILE_BYTES = 400 * 2 ** 20;
const NEWEST_VERSION = 1;

/** The launcher that embeds the data is built with this page, so the data is not checked again. */
export function embeddedContent(json: string): Content | undefined {
  const data = JSON.parse(json) as (Page & { reports: Report[] | [Heap] }) | null;
  if (data === null) return undefined;
  makePrintable(data);
  const [first] = data.reports;
  return "snapshots" in first ? { ...data, heap: first } : { ...data, reports: data.reports as Report[] };
}

function parsedReport(text: string): object | undefined {
  try {
    const data: unknown = JSON.parse(text);
    return typeof data === "object" && data && ("points" in data || "snapshots" in data) ? data : undefined;
  } catch {
    if (/^\s*\{.*"format":\s*"causal-/s.test(text.slice(0, 200))) {
      throw new Error("the report is cut short or damaged. Make it again with causal report --json.");
    }
    return undefined;
  }
}

function checked<T extends v.GenericSchema>(schema: T, data: object): v.InferOutput<T> {
  if ("version" in data && Number(data.version) > NEWEST_VERSION) {
    throw new Error("the report is in a newer format. Open it with the viewer of the causal that wrote it.");
  }
  makePrintable(data);
  const result = v.safeParse(schema, data, { abortEarly: true });
  if (result.success) return result.output;
  const field = v.getDotPath(result.issues[0]) ?? "content";
  throw new Error(`the report's ${field} is missing or wrong. Make it again with causal report --json.`);
}

/** Throws an Error that gives the cause and the remedy, if the file cannot be shown. */
export function openedContent(name: string, text: string): Content {
  const common = { title: printable(name), sources: [] };
  const report = parsedReport(text);
  if (report === undefined) return { ...common, measured: measured(readRawProfile(name, text)) };
  if ("snapshots" in report) return { ...common, heap: checked(heapSchema, report) };
  return { ...common, reports: [checked(reportSchema, report)] };
}
