// The bare viewer plots a raw profile's measured points, and predicts nothing.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { simulatedProfile } from "../scripts/simulated_profile";
import { openedContent } from "../src/model/content";
import type { Measured } from "../src/model/measured";
import { exampleTargets } from "./example";
import { BARE_VIEWER, expectAccessible, PHONE, textOf, Workspace } from "./workspace";

/** From Debian's coz-profiler. */
const COZ_PROFILES = "/usr/share/coz-profiler/viewer/profiles";
const papers = readdirSync(COZ_PROFILES).map((name) => join(COZ_PROFILES, name));
const space = new Workspace();
const ours = simulatedProfile({ targets: exampleTargets(), latency: ["request"] });

function measuredIn(text: string): Measured {
  const content = openedContent("file", text);
  if (!("measured" in content)) throw new Error("not taken for a raw profile");
  return content.measured;
}

const gains = (text: string) => measuredIn(text).points[0]?.targets[0]?.curve.map(({ gain }) => gain);
const slice = (speedup: number, visits: number, more = "", line = 1) =>
  `experiment\tselected=a.c:${line}\tspeedup=${speedup}\tduration=1000\tselected-samples=0${more}\n` +
  `throughput-point\tname=op\tdelta=${visits}\n`;

test("a point is the change in time per visit from its line's own baseline", () => {
  expect(gains(slice(0, 10) + slice(0, 99, "", 2) + slice(0.5, 15) + slice(0.5, 25))).toEqual([0, 0.5]);
});

test("marked slices, and runs of an earlier build, are left out", () => {
  const run = (id: string, build: string, visits: number) =>
    `startup\ttime=1\trun=${id}\nruntime\trun=${id}\ttime=0\tbinary=/app\tbuild_id=${build}\n` +
    slice(0, 10, `\trun=${id}`) +
    slice(0.5, visits, `\trun=${id}`) +
    slice(0.5, 1, `\trun=${id}\tmark=overrun`);
  const text = run("a", "01", 11) + run("b", "02", 20);
  expect(gains(text)).toEqual([0, 0.5]);
  expect(measuredIn(text).notes).toEqual(["Left out: 1 run of another build or command than the latest."]);
});

test("the bare viewer neither ranks nor predicts", async () => {
  const page = await space.open(BARE_VIEWER, PHONE);
  for (const name of ["dedup.coz", "sqlite.coz"]) {
    await page.getByLabel("Open file").setInputFiles(join(COZ_PROFILES, name));
    await textOf(page.locator(".details code")).toBe(`causal plot -i ${name}`);
    await textOf(page.locator(".plot")).toContain("Speedup of this line");
    expect(await page.locator("main").innerText()).not.toMatch(/would|gain|#|NaN/i);
  }
  await expectAccessible(page);
});

test.each(papers)("the page draws a curve, and fits a phone: %s", async (file) => {
  const page = await space.open(space.plot("paper.html", "-i", file), PHONE);
  await textOf(page.locator(".plot")).toContain("Speedup of this line");
  expect(await page.locator("main").textContent()).not.toMatch(/NaN|undefined|Infinity/);
  if (file.endsWith("fluidanimate.coz")) await expectAccessible(page);
});

test("a profile saved another way, or torn, reads the same", () => {
  const odd = measuredIn(`\ufeff${ours.replaceAll("\n", "\r\n\r\n")}{"type":"experi`);
  expect(odd.points).toEqual(measuredIn(ours).points);
  expect(odd.notes).toEqual([expect.stringContaining(`line ${2 * ours.split("\n").length - 1}.`)]);
});

test("Coz's latency points are read by Little's law", () => {
  const experiment = (speedup: number, inFlight: number) =>
    `experiment\tselected=a.c:1\tspeedup=${speedup}\tduration=1000\tselected-samples=0\n` +
    `latency-point\tname=request\tarrivals=10\tdepartures=10\tdifference=${inFlight}\n`;
  expect(gains(experiment(0, 4) + experiment(0.5, 3))).toEqual([0, 0.25]);
});

test.each([
  ["startup\ttime=1\n", "COZ_PROGRESS"],
  [slice(0.5, 10), "No speedup has a baseline"],
  [slice(0, 10), "Only baselines"],
])("a profile with nothing to plot says why: %j", (text, reason) => {
  expect(measuredIn(text).notes).toEqual([expect.stringContaining(reason)]);
});
