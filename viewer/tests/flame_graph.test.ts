// The causal flame graph, in both browsers.
import type { Page } from "playwright-core";
import { beforeAll, describe, expect, test } from "vitest";
import { launchChromium, launchFirefox } from "../scripts/browsers";
import { simulatedProfile } from "../scripts/simulated_profile";
import { expectAccessible, textOf, Workspace } from "./workspace";

const READ = ["app:main", "main app.c:1", "read_all app.c:5"];
const RETRY = ["app:main", "main app.c:2", "retry app.c:7"];
const LOG = ["app:log", "run_log log.c:1"];
const targets = [
  { location: "app.c:10", function: "parse", share: 0.3, gain: (s: number) => s / 2, stacks: [READ] },
  { location: "app.c:20", function: "hash", share: 0.2, gain: (s: number) => s / 5, stacks: [READ, RETRY] },
  { location: "log.c:30", function: "format", share: 0.4, gain: () => 0, stacks: [LOG] },
  { location: "log.c:40", function: "flush", share: 0.1, gain: () => 0, speedups: [], stacks: [LOG] },
];

const boxes = (page: Page, name: string) => page.locator(".flame rect").filter({ hasText: new RegExp(`^${name} `) });
const fills = (page: Page, name: string) =>
  boxes(page, name).evaluateAll((all) => all.map((box) => box.getAttribute("fill")));
const shareOf = async (page: Page, name: string) =>
  Number(await boxes(page, name).getAttribute("width")) / Number(await boxes(page, "all").getAttribute("width"));

describe.each([
  ["Chromium", launchChromium],
  ["Firefox", launchFirefox],
])("in %s", (_name, launch) => {
  const space = new Workspace(launch);
  let file = "";
  beforeAll(() => {
    space.write("profile.jsonl", simulatedProfile({ targets }));
    file = space.plot("page.html");
  });

  test("width is time, colour is gain, and not known differs from no gain", async () => {
    const page = await space.open(file);
    expect(await shareOf(page, "app.c:10")).toBeCloseTo(0.3, 2);
    expect(await fills(page, "app.c:10")).toEqual(["var(--flame-large)"]);
    expect(await fills(page, "log.c:30")).toEqual(["var(--flame-no-gain)"]);
    expect(await fills(page, "log.c:40")).toEqual(["url(#hatched)"]);
    await expectAccessible(page);
  });

  test("half of a line that gains is not given its gain, until the graph is turned over", async () => {
    const page = await space.open(file);
    expect(await fills(page, "app.c:20")).toEqual(["url(#hatched)", "url(#hatched)"]);
    await boxes(page, "app.c:20").first().click();
    await textOf(page.getByLabel("Selected frame")).toContain("Its own gain is not known. It is 50% of line app.c:20");
    await page.getByText("From lines").click();
    await expect.poll(() => fills(page, "app.c:20")).toEqual(["var(--flame-medium)"]);
  });

  test("a click gives a frame's verdict, callers and curve", async () => {
    const page = await space.open(file);
    await boxes(page, "log.c:30").click();
    await textOf(page.getByLabel("Selected frame")).toMatch(/40% of the time\. No gain.*format.*run_log.*app:log/);
    await textOf(page.locator(".detail:has(.plot) h2")).toContain("log.c:30");
  });

  test("it is searched, zoomed and limited to a thread", async () => {
    const page = await space.open(file);
    await page.getByLabel("Find frames").fill("hash");
    await textOf(page.locator(".flame [role=status]")).toBe("The matches cover 20% of the time.");
    await boxes(page, "retry").click();
    await page.getByText("Zoom in").click();
    await expect.poll(() => boxes(page, "app.c:10").count()).toBe(0);
    await page.evaluate(() => history.back());
    await expect.poll(() => boxes(page, "app.c:10").count()).toBe(1);
    await page.getByLabel("Thread", { exact: true }).selectOption("app:log");
    await expect.poll(() => shareOf(page, "log.c:30")).toBeCloseTo(0.8, 2);
  });

  test("the page fits at every width, and the ranking keeps its line numbers", async () => {
    const page = await space.open(file);
    await boxes(page, "app.c:10").click();
    for (const width of [320, 560, 768, 1024, 1150, 1280]) {
      await page.setViewportSize({ width, height: 800 });
      await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
      const columns = width < 1000 ? 1 : 2;
      await expect
        .poll(async () => (await boxes(page, "all").boundingBox())?.width)
        .toBeGreaterThan((0.7 * width) / columns);
      const name = page.locator(".ranking .selected code");
      expect(await name.evaluate((code) => code.scrollWidth - code.clientWidth), `${width}`).toBe(0);
    }
  });
});
