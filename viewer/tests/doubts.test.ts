// What the page says of checks, withheld verdicts, builds and time with no line.
import { beforeAll, expect, test } from "vitest";
import { simulatedProfile } from "../scripts/simulated_profile";
import type { Report } from "../src/model/report";
import { exampleTargets } from "./example";
import { BARE_VIEWER, expectAccessible, textOf, Workspace } from "./workspace";

const space = new Workspace();
let plain = "";

beforeAll(() => {
  space.write("profile.jsonl", simulatedProfile({ targets: exampleTargets() }));
  plain = space.causal("report", "--json");
});

async function openEdited(edit: (report: Report) => void) {
  const report = JSON.parse(plain) as Report;
  edit(report);
  const page = await space.open(BARE_VIEWER);
  await page.getByLabel("Open file").setInputFiles(space.write("edited.json", JSON.stringify(report)));
  return page;
}

test("a withheld verdict shows its reason and no gain, among any number of notes", async () => {
  const page = await openEdited((report) => {
    report.notes = Array.from({ length: 12 }, (_, index) => `Minor note ${index}.`);
    for (const point of report.points) {
      point.doubts = [{ id: "busy", effect: "withholds", reason: "the machine was too busy" }];
      for (const target of point.targets) Object.assign(target, { verdict: "not-enough-data", doubt: "busy" });
    }
  });
  await textOf(page.locator("h1")).toBe("No gain can be stated: the machine was too busy.");
  expect(await page.getByLabel("Doubts").innerText()).toBe("Verdicts are withheld, because the machine was too busy.");
  await textOf(page.locator("output")).toBe("the gain is withheld.");
  expect(await page.locator("main").innerText()).not.toMatch(/^Gain(: \+|$)|would fall|levels off|\+\d+%|Slope/m);
  await expectAccessible(page);
});

test("it names the build that it shows, lists the others, and accounts for time with no line", async () => {
  const page = await openEdited((report) => {
    const build = { runs: 1, experiments: 7, shown: false };
    report.builds = [
      { ...build, number: 1 },
      { ...build, number: 2, label: "O3", shown: true },
    ];
    report.unattributed = [{ binary: "libz.so", function: "deflate", reason: "no-debug-info", share: 0.4 }];
  });
  await textOf(page.locator(".build")).toBe("Build 2 (O3) of 2, the latest");
  await textOf(page.getByLabel("Builds and loads").locator("td:first-child")).toBe("1 |2 (O3), shown ");
  await textOf(page.getByLabel("Time with no line").locator("td")).toBe("libz.so deflate|No debug information|40%");
});

test("it shows both methods' figures, who waits, and what the whole check found", async () => {
  const page = await openEdited((report) => {
    const [point] = report.points;
    const [best] = point?.targets ?? [];
    Object.assign(point ?? {}, { sum: 1.6, sum_passes: false, lags: [{ thread: "db:compact", state: "open" }] });
    Object.assign(best ?? {}, {
      ...{ best_speedup: 0.5, slowdown_slope: 0.8, speedup_gain: 0.2, check: "at-most" },
      reason: {
        thread: "db:main",
        waiter: { thread: "db:<b>", location: "queue.c:9", call: "sem_wait" },
        next_limit: { location: "parse.c:4" },
      },
    });
  });
  await textOf(page.locator(".checked")).toBe(
    "Not confirmed: really slowing it says 40%, and virtual speedups say 20%. The first is the most that it can gain. " +
      "It runs in thread db:main, and thread db:<b> waits for it in sem_wait at queue.c:9. The next limit is parse.c:4.",
  );
  expect(await page.getByLabel("Ranking").innerText()).toContain("at most 40%");
  expect(await page.getByLabel("Doubts").innerText()).toMatch(/add up to 160%.*\n.*db:compact may matter/);
  await expectAccessible(page);
});

test("a job's gain is given to its ranks", async () => {
  const page = await openEdited((report) => {
    for (const target of report.points.flatMap((point) => point.targets)) {
      target.ranks = Array.from({ length: 64 }, (_, rank) => ({
        name: `rank ${63 - rank}`,
        slope: rank === 0 ? 0.5 : 0,
        slope_low: rank === 0 ? 0.4 : -0.01,
        slope_high: rank === 0 ? 0.6 : 0.01,
      }));
    }
  });
  await textOf(page.locator("section", { hasText: "Which ranks" }).last()).toMatch(/56 more add less.*rank 6350%/);
  await expectAccessible(page);
});

test("a load at a fixed rate gets the processor time of a visit", async () => {
  const page = await openEdited((report) => {
    for (const point of report.points) {
      point.targets = [];
      point.processor_time = { per_visit: 400e3, targets: [{ location: "server.cpp:6", per_visit: 300e3 }] };
    }
  });
  await textOf(page.locator("section", { hasText: "Processor time" }).last()).toMatch(/400 µs for each.*cpp:6300 µs/);
  await expectAccessible(page);
});
