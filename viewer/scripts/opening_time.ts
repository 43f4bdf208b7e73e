// How long a page takes to open, from navigation to the first frame that has the flame graph and the plot in it.
// Usage: npm run opening-time -- [TARGETS...]
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { StackTree } from "../src/model/frames";
import type { Stacks } from "../src/model/report";
import { causal, launchChromium } from "./browsers";
import { simulatedProfile } from "./simulated_profile";

const REPEATS = 7;
const LINES_APART = 20;

function makePage(folder: string, count: number): string {
  const line = "    total += weights[index] * values[index];  // A line of ordinary length.\n";
  writeFileSync(join(folder, "app.cpp"), line.repeat(count * LINES_APART));
  const targets = Array.from({ length: count }, (_, index) => ({
    location: `${folder}/app.cpp:${index * LINES_APART + 1}`,
    function: `step_${index}`,
    share: 1 / count,
    gain: (speedup: number) => speedup / (2 + index),
    // Four ways to each line, which share their outer calls with other lines.
    stacks: [0, 1, 2, 3].map((way) => [
      `app:pool${way % 2}`,
      ...[100, 20, 4, 2].map(
        (group) => `part_${group}_${Math.floor(index / group)} ${folder}/parts.cpp:${group + way}`,
      ),
    ]),
  }));
  writeFileSync(join(folder, "profile.jsonl"), simulatedProfile({ targets, rounds: 2 }));
  causal(folder, "plot", "--no-browser", "--trust-sources");
  return join(folder, "profile.html");
}

const counts = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [50, 500, 5000];
const folder = mkdtempSync(join(tmpdir(), "causal-opening-"));
const browser = await launchChromium();
try {
  console.log("| Targets | Frames | Page, MB | Median, ms | Slowest, ms |\n| ---: | ---: | ---: | ---: | ---: |");
  for (const count of counts) {
    const file = makePage(folder, count);
    const times = [];
    for (let repeat = 0; repeat < REPEATS; repeat++) {
      const page = await browser.newPage();
      await page.goto(pathToFileURL(file).href);
      await page.waitForFunction(() => document.querySelector(".flame svg") && document.querySelector(".detail svg"));
      await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
      times.push(Math.round(await page.evaluate(() => performance.now())));
      await page.close();
    }
    times.sort((a, b) => a - b);
    const megabytes = (statSync(file).size / 1e6).toFixed(1);
    const { stacks } = JSON.parse(causal(folder, "report", "--json", "--by", "call")) as { stacks: Stacks };
    const frames = new StackTree(stacks).frames(undefined, false).length;
    console.log(`| ${[count, frames, megabytes, times[(REPEATS - 1) / 2], times.at(-1)].join(" | ")} |`);
  }
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
