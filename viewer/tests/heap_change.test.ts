// Comparing snapshots, and a leak that starts after the peak at the end of a deep stack.
import { execFileSync } from "node:child_process";
import { beforeAll, expect, test } from "vitest";
import { textOf, Workspace } from "./workspace";

const PROGRAM = `#include <stdlib.h>
void* make(size_t size) { return malloc(size); }
void* steady(void) { return make(8 << 20); }
void* grows(void) { return make(1 << 20); }
void* late(int depth) { return depth > 0 ? late(depth - 1) : malloc(2 << 20); }
int main(void) {
  steady();
  free(malloc(16 << 20));
  grows();
  late(60);
}
`;

const space = new Workspace();
let file = "";

beforeAll(() => {
  execFileSync("cc", ["-g", "-O0", "-fno-builtin", "-o", "app", space.write("app.c", PROGRAM)], { cwd: space.folder });
  space.causal("heap", "---", "./app");
  file = space.plot("heap.html", "--trust-sources"); // With no profile here, it takes causal.heap.
});

test("a comparison runs forward in time, and callers, flame graph and margin all show the change", async () => {
  const page = await space.open(file, {}, "#target=app.c:2");
  const exit = await page.getByLabel("Compare with").locator("option", { hasText: "exit" }).getAttribute("value");
  await page.getByLabel("Compare with").selectOption(exit);
  await textOf(page.locator(".span")).toMatch(/^Change from peak at .* to exit at/);
  await textOf(page.getByLabel("Callers")).toMatch(/^make.*\+1 MiBgrows.*\+1 MiBmain[^+]*\+1 MiB/);
  await textOf(page.locator('.source [aria-current="true"] .margin')).toBe("+1 MiB");
  const graph = page.getByLabel("Flame graph").locator("svg");
  await textOf(graph).toContain("grows");
  await textOf(graph).not.toContain("steady");
});

test("a site that holds nothing at the peak is shown where it does, and its deep stack scrolls", async () => {
  const page = await space.open(file);
  await page.locator(".legend button", { hasText: "app.c:5" }).click();
  await textOf(page.locator(".detail h2")).toBe("app.c:5 late");
  const graph = page.getByLabel("Flame graph");
  expect((await graph.locator("svg").boundingBox())?.height).toBeGreaterThan(1200);
  expect((await graph.boundingBox())?.height).toBeLessThan(700);
});

test("Back undoes a zoom", async () => {
  const page = await space.open(file);
  const graph = page.getByLabel("Flame graph");
  await graph.locator("rect", { hasText: "steady" }).click();
  await textOf(graph.locator("svg text")).toBe("steady|make");
  await page.goBack();
  await textOf(graph.locator("svg text")).toContain("main");
});
