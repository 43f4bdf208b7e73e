// The page that the built binary writes for a profile, in Chromium.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { beforeAll, describe, expect, test } from "vitest";

import { simulatedProfile } from "../scripts/simulated_profile";
import { exampleTargets, SOURCE } from "./example";
import { APPEARANCES, BARE_VIEWER, expectAccessible, saved, textOf, Workspace } from "./workspace";

const space = new Workspace();
const names = (page: Page) => page.locator(".ranking .row-name code");
const row = (page: Page, text: string) => page.locator(".ranking tr", { hasText: text });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const targets = exampleTargets();
let example = "";

beforeAll(() => {
  space.write("server.cpp", SOURCE);
  space.write("profile.jsonl", simulatedProfile({ targets, latency: ["request"] }));
  example = space.plot("example.html", "--trust-sources");
});

const openExample = (fragment = "") => space.open(example, {}, `#point=op (throughput)${fragment}`);

test("it opens with the answer, and gives each verdict in words", async () => {
  const page = await openExample();
  await textOf(page.locator("h1")).toMatch(
    /^Speed up server.cpp:6 in parse: 6\d% faster cuts time per visit by (29|30|31)%, and there the gain levels off/,
  );
  await textOf(row(page, "server.cpp:8")).toMatch(/No gain.*45%/);
  await textOf(row(page, "server.cpp:9")).toContain("Contention");
  await textOf(row(page, "server.cpp:10")).toContain("Not enough data");
  await textOf(page.getByLabel("Hot against worthwhile").locator("tbody tr").first()).toMatch(/log45%No gain/);
  await textOf(page.locator(".facts")).toMatch(/^ProgramappMachineImaginary CPU.*perf/);
});

test("arguments and hosts are in the page only on request", async () => {
  expect(/two words|"host":"alpha"/.exec(readFileSync(example, "utf8"))?.[0]).toBeUndefined();
  const page = await space.open(space.plot("details.html", "--run-details"));
  await textOf(page.locator(".facts")).toMatch(/\.\/app 'two words'Hostalpha/);
});

test.each(APPEARANCES)("it is accessible and fits its window: %s", async (_, options) => {
  await expectAccessible(await space.open(example, options));
});

test("the source is highlighted, and a gain in its margin selects that line, even during a search", async () => {
  const page = await openExample("&search=parse");
  await textOf(page.locator('.source [aria-current="true"]')).toMatch(/^\+(29|30|31)%6 +const Tree tree/);
  await textOf(page.locator(".source .token-string")).toContain('"utf-8"');
  await page.getByRole("button", { name: /^Line 9:/ }).click();
  await textOf(page.locator(".detail h2")).toBe("server.cpp:9 lock");
});

test("the keyboard moves through the ranking and along the slider", async () => {
  const page = await openExample();
  await button(page, "Save CSV").focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowDown");
  await textOf(page.locator(".detail h2")).toBe("server.cpp:7 checksum");
  await page.getByRole("slider").press("Home");
  await textOf(page.locator("output")).toContain("would fall by 0%");
  await page.getByRole("slider").press("End");
  await textOf(page.locator("output")).toMatch(/would fall by (9\.\d|10|11)% \(.+ to .+\), from 200 µs to 1[78]\d µs/);
});

test("search, sort and selection come back from the URL", async () => {
  const page = await openExample();
  await page.getByLabel("Sort").selectOption("contention");
  await page.getByLabel("Search").fill("LO");
  await row(page, "server.cpp:8").click();
  await page.waitForURL(/target=server.cpp:8/);
  await page.reload();
  await textOf(names(page)).toBe("server.cpp:9|server.cpp:8");
  await textOf(page.locator(".detail h2")).toBe("server.cpp:8 log");
});

test("a fragment that makes no sense gives the usual view", async () => {
  const page = await space.open(example, {}, "#by=x&point=x&target=x&sort=constructor&speedup=1e9&metric=__proto__");
  await textOf(page.locator(".detail h2")).toBe("server.cpp:6 parse");
});

test("it switches to functions, and to the percentiles of a latency", async () => {
  const page = await openExample("&speedup=100");
  await page.getByLabel("Progress point", { exact: true }).selectOption("request (latency)");
  await button(page, "p50").click();
  await textOf(page.locator("output")).toMatch(/^p50 latency would fall by (2[789]|3[0-3])%/);
  await button(page, "p99").click();
  await textOf(page.locator("output")).toMatch(/^p99 latency shows no clear change/);
  expect(await page.locator(".detail").innerText()).not.toMatch(/^Gain(: \+|$)|Slope|levels off/m);
  await button(page, "Functions").click();
  await textOf(names(page)).toBe("serve");
});

test("a plot saves as SVG and PNG, and the table as CSV", async () => {
  const page = await openExample();
  const svg = (await saved(page, button(page, "Save SVG"))).toString();
  expect(svg).toMatch(/^<svg [^>]*xmlns=.*server.cpp:6 · Gain.*Gain for op \(throughput\)/s);
  expect(svg).not.toContain("var(--gain)");
  const png = await saved(page, button(page, "Save PNG"));
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16)]).toEqual(["PNG", 1600]);
  const csv = (await saved(page, button(page, "Save CSV"))).toString().split("\r\n");
  expect(csv[1]).toMatch(/^"op",1,"server.cpp:6","parse","gain",0\.[23].*,"throughput",,$/);
});

test("names and source text stay text", async () => {
  const odd = "=<img src=x onerror=alert(1)><!--<script>\x1b[31m";
  const shown = odd.replace("\x1b", "\\x1b");
  space.write(`${odd}.c`, `</script>${odd}\n`);
  const target = { location: `${odd}.c:1`, function: `</script>${odd}`, share: 1, gain: (s: number) => s / 2 };
  space.write("odd.jsonl", simulatedProfile({ targets: [target], throughput: [odd] }));
  const page = await space.open(space.plot("odd.html", "--trust-sources", "-i", "odd.jsonl"));
  await textOf(page.locator("h1")).toContain(`${shown}.c:1 in </script>${shown}`);
  await textOf(page.locator(".source code")).toBe(`</script>${shown}`);
  expect(await page.locator("img").count()).toBe(0);
  expect((await saved(page, button(page, "Save CSV"))).toString()).toContain(`\r\n"'${shown}",1,"'${shown}.c:1"`);
  expect((await saved(page, button(page, "Save PNG"))).length).toBeGreaterThan(1000);
});

test("it says when a source has changed, and --no-source leaves sources out", async () => {
  space.write("stale.jsonl", simulatedProfile({ targets: targets.map((target) => ({ ...target, file_hash: "0" })) }));
  const stale = await space.open(space.plot("stale.html", "-i", "stale.jsonl"));
  await textOf(stale.locator(".detail .notice")).toContain("has changed since the run");
  expect(await stale.content()).not.toContain("Turns each request");
  const bare = await space.open(space.plot("bare.html", "--trust-sources", "--no-source"));
  expect(await bare.content()).not.toContain("Turns each request");
});

test("a baseline is matched to lines that have moved", async () => {
  space.write("old.jsonl", simulatedProfile({ targets: exampleTargets(20), period: 400_000 }));
  const page = await space.open(space.plot("since.html", "--baseline", "old.jsonl"), {}, "#point=op (throughput)");
  await textOf(page.locator(".details")).toMatch(/Since the baseline, old.jsonl, .* from (399|40[01]) µs to 200 µs/);
  await textOf(page.locator(".comparison")).toMatch(/In the baseline, at server.cpp:26: Gain: \+\d+% \(.* to /);
});

test("twenty points on two hosts can each be chosen", async () => {
  const throughput = Array.from({ length: 20 }, (_, index) => `stage ${index}`);
  const files = ["alpha", "beta"].map((host) => space.write(host, simulatedProfile({ targets, throughput, host })));
  const page = await space.open(space.plot("hosts.html", "--split-hosts", ...files.flatMap((file) => ["-i", file])));
  const picker = page.getByLabel("Progress point", { exact: true });
  expect(await picker.locator("option").count()).toBe(40);
  await page.getByRole("button", { name: /^stage 19 throughput · host 2/ }).click();
  await expect.poll(() => picker.inputValue()).toBe("stage 19 (throughput, on host 2)");
});

test("a long ranking draws its first rows, and finds any other", async () => {
  const many = Array.from({ length: 300 }, (_, index) => ({
    location: `many.c:${index + 1}`,
    share: 1 / 300,
    gain: (speedup: number) => speedup / (index + 2),
  }));
  space.write("many.jsonl", simulatedProfile({ targets: many, rounds: 1 }));
  const page = await space.open(space.plot("many.html", "-i", "many.jsonl"));
  await button(page, "Show more (250 left)").click();
  await expect.poll(() => names(page).count()).toBe(100);
  await page.getByLabel("Search").fill("many.c:299");
  await textOf(names(page)).toBe("many.c:299");
});

test("an empty profile shows the report's diagnosis", async () => {
  space.write("empty.jsonl", '{"type":"startup","time":1}\n{"type":"runtime","time":1000000000}\n');
  const { notes } = JSON.parse(space.causal("report", "--json", "-i", "empty.jsonl")) as { notes: string[] };
  const page = await space.open(space.plot("empty.html", "-i", "empty.jsonl"));
  await textOf(page.locator("h1")).toContain("no results");
  expect(notes).not.toEqual([]);
  await textOf(page.locator(".notice li")).toBe(notes.join("|"));
});

describe("the bare viewer", () => {
  test("opens a report from the file picker, and keeps it when the next file is wrong", async () => {
    const page = await space.open(BARE_VIEWER);
    await expectAccessible(page);
    await textOf(page.locator("footer pre")).toMatch(/@observablehq\/plot\s+Copyright/);
    await page.getByLabel("Open file").setInputFiles(space.write("report.json", space.causal("report", "--json")));
    await textOf(page.locator("h1")).toContain("Speed up server.cpp:6");
    await page.getByLabel("Open file").setInputFiles(join(space.folder, "server.cpp"));
    await textOf(page.getByRole("alert")).toContain("Cannot open server.cpp: it is neither");
    await textOf(page.locator("h1")).toContain("Speed up server.cpp:6");
  });

  test("draws a dropped raw profile, and names the command for it and for two at once", async () => {
    const page = await space.open(BARE_VIEWER);
    const drop = async (...files: string[]) => {
      const dataTransfer = await page.evaluateHandle(
        ({ text, files }) => {
          const transfer = new DataTransfer();
          for (const name of files) transfer.items.add(new File([text], name));
          return transfer;
        },
        { text: simulatedProfile({ targets }), files },
      );
      await page.dispatchEvent("main", "drop", { dataTransfer });
    };
    await drop("my profile.jsonl");
    await textOf(page.locator(".details code")).toBe("causal plot -i 'my profile.jsonl'");
    await textOf(page.locator(".detail h2")).toBe("serve server.cpp:4");
    await drop("a", "b");
    await textOf(page.getByRole("alert")).toMatch(/one file at a time.* causal plot a b$/);
  });
});
