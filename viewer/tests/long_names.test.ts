// Long names, a baseline and many rows, at every width and from the keyboard.
import { beforeAll, expect, test } from "vitest";
import { simulatedProfile } from "../scripts/simulated_profile";
import { saved, textOf, Workspace } from "./workspace";

const space = new Workspace();
const FOLDER = "/home/someone/work/a_long_folder/".repeat(4);
const TEMPLATE = `ns::merge<${"std::pair<int, std::vector<long> >, ".repeat(30)}int>(int) const`;
let file = "";

beforeAll(() => {
  const targets = Array.from({ length: 60 }, (_, index) => ({
    location: `${FOLDER}write_ahead_log_compaction_scheduler.cpp:${1001 + index}`,
    function: TEMPLATE,
    share: 0.25 / (2 + index),
    gain: (speedup: number) => speedup / (2 + index),
    speedups: index === 1 ? [] : undefined,
  }));
  const throughput = [`${FOLDER}server.cpp:11`, `${FOLDER}server.cpp:22`];
  space.write("profile.jsonl", simulatedProfile({ targets, throughput, rounds: 2 }));
  space.write("old.jsonl", simulatedProfile({ targets: targets.slice(1), throughput, rounds: 2, period: 400_000 }));
  file = space.plot("long.html", "--run-details", "--baseline", "old.jsonl");
});

test("names, line numbers and the comparison can be read at every width", async () => {
  const page = await space.open(file);
  await textOf(page.locator("h1 code")).toBe("write_ahead_log_compaction_scheduler.cpp:1001|ns::merge<…>(…) const");
  await textOf(page.getByLabel("Progress point", { exact: true }).locator("option")).toBe(
    "server.cpp:11 (throughput)|server.cpp:22 (throughput)",
  );
  await textOf(page.locator(".ranking .was")).toMatch(/^no earlier result\|was \+\d+%/);
  for (const width of [320, 560, 768, 1000, 1024, 1150, 1200, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    const room = await page.locator(".ranking .selected code").evaluate((code) => ({
      forFile: code.firstElementChild?.getBoundingClientRect().width ?? 0,
      cutOff: code.scrollWidth - code.clientWidth,
    }));
    expect(room.forFile, `${width}`).toBeGreaterThan(width < 400 ? 50 : 140);
    expect(room.cutOff, `${width}`).toBe(0);
    expect(await page.locator(".ranking .was").first().isVisible(), `${width}`).toBe(true);
  }
});

test("a saved plot has its line number, verdict and legend within its edges", async () => {
  const page = await space.open(file);
  const svg = (await saved(page, page.getByText("Save SVG"))).toString();
  await page.setContent(`<body style="margin:0">${svg}`);
  await textOf(page.locator("text")).toMatch(/cpp:1001 · Gain: \+\d+%.*server.cpp:11.*95% interval/);
  const edges = await page.locator("text").evaluateAll((all) => all.map((text) => text.getBoundingClientRect().right));
  expect(Math.max(...edges)).toBeLessThanOrEqual(800);
});

test("the arrow keys keep the focus past the rows first drawn, and skip a row with no experiment", async () => {
  const page = await space.open(file);
  await page.locator(".ranking .selected .row-name").focus();
  for (let step = 0; step < 53; step++) await page.keyboard.press("ArrowDown");
  await textOf(page.locator(".ranking tr:focus-within.selected .rank")).toBe("54");
  await page.keyboard.press("ArrowUp");
  await textOf(page.locator(".ranking tr:focus-within.selected .rank")).toBe("53");

  await page.getByLabel("Hot against worthwhile").getByRole("button").first().focus();
  await page.keyboard.press("ArrowDown");
  await textOf(page.locator(":focus code")).toMatch(/:1003$/);
});

test("on a phone, a click on a row brings its panel on screen", async () => {
  const page = await space.open(file, { viewport: { width: 320, height: 568 } });
  await page.getByLabel("Hot against worthwhile").getByRole("button").nth(1).click();
  const heading = page.locator(".detail h2");
  await textOf(heading).toContain(":1003");
  await expect.poll(async () => Math.abs(((await heading.boundingBox())?.y ?? NaN) - 100)).toBeLessThan(100);
});
