// The bare viewer pools a raw profile by itself. Its points must agree with those of `causal report`.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { simulatedProfile } from "../scripts/simulated_profile";
import { openedContent } from "../src/model/content";
import type { Report } from "../src/model/report";
import { exampleTargets } from "./example";
import { expectAccessible, PHONE, textOf, Workspace } from "./workspace";

/** From Debian's coz-profiler. */
const COZ_PROFILES = "/usr/share/coz-profiler/viewer/profiles";
const papers = readdirSync(COZ_PROFILES).map((name) => join(COZ_PROFILES, name));
const space = new Workspace();
const ours = simulatedProfile({ targets: exampleTargets(), latency: ["request"] });

function reportsOf(text: string): Report[] {
  const content = openedContent("file", text);
  return "reports" in content ? content.reports : [];
}

/** Each point of each curve that `causal report` gives, with the viewer's own gain there. */
function compared(file: string, by = "line") {
  const [report] = reportsOf(space.causal("report", "--json", "--by", by, "-i", file));
  const pooled = reportsOf(readFileSync(file, "utf8")).find((each) => each.by === by);
  return (report?.points ?? []).flatMap((point) => {
    const twin = pooled?.points.find(({ name, kind }) => name === point.name && kind === point.kind);
    expect(twin?.visits).toBeCloseTo(point.visits, 0);
    return point.targets.flatMap((target) => {
      const own = twin?.targets.find(({ location }) => location === target.location);
      expect(own?.experiments, target.location).toBe(target.experiments);
      expect(own?.sample_share).toBeCloseTo(target.sample_share ?? NaN, 5);
      return target.curve.slice(1).map((step) => ({
        ...step,
        verdict: target.verdict,
        pooled: own?.curve.find(({ speedup }) => speedup === step.speedup)?.gain ?? NaN,
      }));
    });
  });
}

test.each(["line", "function"])("on a steady program, each %s's points are within a hundredth of a point", (by) => {
  const steps = compared(space.write("ours.jsonl", ours), by).filter(({ verdict }) => verdict !== "not-enough-data");
  expect(steps.length).toBeGreaterThanOrEqual(20);
  for (const { gain, pooled } of steps) expect(Math.abs(pooled - gain)).toBeLessThan(0.0001);
});

// These are noisy, and the report judges stalls and drift with more care than pooling does.
test("on the Coz paper's profiles, nine in ten points are within the report's intervals", () => {
  const steps = papers.flatMap((file) => compared(file)).filter(({ low }) => low != null);
  const within = steps.filter(({ low, high, pooled }) => pooled >= (low ?? NaN) && pooled <= (high ?? NaN));
  expect(within.length / steps.length).toBeGreaterThan(0.9);
});

test.each(papers)("the page draws a curve, and fits a phone: %s", async (file) => {
  const page = await space.open(space.plot("paper.html", "-i", file), PHONE);
  await textOf(page.locator(".plot")).toContain("Speedup of this line");
  expect(await page.locator("main").textContent()).not.toMatch(/NaN|undefined|Infinity/);
  if (file.endsWith("fluidanimate.coz")) await expectAccessible(page);
});

test("a profile saved another way, or torn, reads the same", () => {
  const [clean] = reportsOf(ours);
  const [odd] = reportsOf(`\ufeff${ours.replaceAll("\n", "\r\n\r\n")}{"type":"experi`);
  expect(odd?.points).toEqual(clean?.points);
  expect(odd?.notes).toEqual([expect.stringContaining(`line ${2 * ours.split("\n").length - 1}.`)]);
});

test("Coz's latency points are read by Little's law", () => {
  const experiment = (speedup: number, inFlight: number) =>
    `experiment\tselected=a.c:1\tspeedup=${speedup}\tduration=1000\tselected-samples=0\n` +
    `latency-point\tname=request\tarrivals=10\tdepartures=10\tdifference=${inFlight}\n`;
  const point = reportsOf(experiment(0, 4) + experiment(0.5, 3))[0]?.points[0];
  expect([point?.baseline, point?.targets[0]?.curve[1]?.gain]).toEqual([400, 0.25]);
});

test("an empty profile says what to do", () => {
  expect(reportsOf("")[0]?.notes).toEqual([expect.stringContaining("COZ_PROGRESS")]);
});
