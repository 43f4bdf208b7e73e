// What the page says of withheld verdicts, builds and time with no line.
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
