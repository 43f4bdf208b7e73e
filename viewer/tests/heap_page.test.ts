// The page for a heap file that the built binary recorded, in Chromium.
import { execFileSync } from "node:child_process";
import { beforeAll, expect, test } from "vitest";
import { APPEARANCES, BARE_VIEWER, expectAccessible, saved, textOf, Workspace } from "./workspace";

const PROGRAM = `#include <stdlib.h>
#include <unistd.h>
void* make(size_t size) { return malloc(size); }
void* load_index(void) { return make(3 << 20); }
void* load_cache(void) { return make(1 << 20); }
void* leak(void) { return malloc(1 << 20); }
int main(void) {
  void* index = load_index();
  usleep(50000);
  void* cache = load_cache();
  leak();
  usleep(50000);
  free(index);
  free(cache);
  usleep(50000);
}
`;

const space = new Workspace();
let file = "";

beforeAll(() => {
  execFileSync("cc", ["-g", "-O0", "-o", "app", space.write("app.c", PROGRAM)], { cwd: space.folder });
  space.causal("heap", "-o", "app.heap", "---", "./app");
  file = space.plot("heap.html", "--trust-sources", "-i", "app.heap");
});

test("it says who holds the peak, and drills from that site to its callers", async () => {
  const page = await space.open(file);
  await textOf(page.locator("h1")).toBe("The heap peaks at 5 MiB, and app.c:3 in make holds 80% of that.");
  await textOf(page.getByLabel("Memory over time", { exact: true }).locator(".legend")).toMatch(/app.c:3.*app.c:6/);
  await textOf(page.locator(".callers summary")).toMatch(/^load_index app.c:4.*3 MiB\|load_cache app.c:5.*1 MiB$/);
  await textOf(page.locator('.source [aria-current="true"]')).toMatch(/^4 MiB3void\* make/);
});

test.each(APPEARANCES)("it is accessible and fits its window: %s", async (_, options) => {
  await expectAccessible(await space.open(file, options));
});

test("a click on the timeline picks a snapshot, which can be compared with another", async () => {
  const page = await space.open(file);
  const peak = await page.getByLabel("Snapshot", { exact: true }).inputValue();
  const timeline = page.getByRole("img", { name: /^Live memory over time/ });
  await timeline.click({ position: { x: ((await timeline.boundingBox())?.width ?? 0) - 20, y: 190 } });
  await page.getByLabel("Compare with").selectOption(peak);
  await textOf(page.getByLabel("Sites").locator("tbody tr").first()).toMatch(/^app.c:3 make−4 MiB/);
  expect((await saved(page, page.getByText("Save CSV"))).toString()).toContain(",0,0,4194304,2,-4194304\r\n");
});

test("a click in the flame graph zooms to that function", async () => {
  const page = await space.open(file);
  const graph = page.getByLabel("Flame graph");
  await graph.locator("rect", { hasText: "load_cache" }).click();
  await textOf(graph.locator("svg text")).toBe("load_cache|make");
  expect((await saved(page, graph.getByText("Save SVG"))).toString()).toContain("your code");
  await graph.getByText("Show all").click();
  await textOf(graph.locator("svg text")).toContain("load_index");
});

test("the bare viewer opens a heap report", async () => {
  const page = await space.open(BARE_VIEWER);
  const report = space.write("heap.json", space.causal("plot", "--json", "-i", "app.heap"));
  await page.getByLabel("Open file").setInputFiles(report);
  await textOf(page.locator("h1")).toContain("The heap peaks at 5 MiB");
});
