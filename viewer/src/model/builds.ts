// Which of a profile's builds and loads a report is about, in words.
import { counted } from "./format";
import type { Build } from "./report";

export const buildName = ({ number, label }: Build) => (label ? `${number} (${label})` : String(number));

/** Undefined where there is nothing to tell apart. */
export function shownBuilds(builds: Build[]): string | undefined {
  const shown = builds.filter((build) => build.shown);
  const [first] = shown;
  if (first === undefined) return undefined;
  if (builds.length === 1) return first.label ? `Build ${first.label}` : undefined;
  if (shown.length > 1) return `${counted(shown.length, "build")} of ${builds.length}, pooled`;
  return `Build ${buildName(first)} of ${builds.length}, ${first === builds.at(-1) ? "the latest" : "not the latest"}`;
}
