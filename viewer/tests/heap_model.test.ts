import { expect, test } from "vitest";
import { callAt, callerTree, callName, flameTree, nearestWithStacks, stacksOf } from "../src/model/call_tree";
import { openedContent } from "../src/model/content";
import { flameBoxes, largestFirst } from "../src/model/flame_boxes";
import type { Heap, Snapshot } from "../src/model/heap_report";
import { layers, siteRows } from "../src/model/heap_sites";

const amounts = (size: number) => ({ live_bytes: size, live_blocks: 1, allocated_bytes: size, allocated_blocks: 1 });

function snapshot(elapsed: number, sizes: Record<string, number>, stacks?: Snapshot["stacks"]): Snapshot {
  const sites = Object.entries(sizes).map(([location, size]) => ({ location, function: "", ...amounts(size) }));
  const total = Object.values(sizes).reduce((a, b) => a + b, 0);
  return { name: "", kind: "interval", index: elapsed, process: 0, elapsed, ...amounts(total), sites, stacks };
}

// main calls grow from two lines, and once more through load.
const early = snapshot(1, { "a.c:9": 5, "a.c:7": 50 });
const late = snapshot(2, { "a.c:9": 70, "a.c:5": 30 }, [
  [2, 10, 1, 10, 1],
  [4, 20, 1, 20, 1],
  [6, 40, 1, 40, 1],
  [3, 30, 1, 30, 1],
]);
const heap: Heap = {
  command: [],
  sample_bytes: 0,
  main_process: 0,
  processes: [],
  frames: Object.entries({ "a.c:1": "main", "a.c:2": "main", "a.c:5": "load", "a.c:9": "grow" }).map(
    ([location, name]) => ({ location, function: name, inlined: false, user: true }),
  ),
  tree: [
    [-1, 0, 0],
    [-1, 1, 1],
    [0, 3, 2],
    [1, 2, 3],
    [1, 3, 4],
    [0, 2, 5],
    [5, 3, 6],
  ],
  snapshots: [early, late],
  notes: [],
};

test("the layers of the timeline add up to the live bytes", () => {
  expect(layers([early, late], 2).map(({ site, bytes }) => [site?.location, bytes])).toEqual([
    ["a.c:9", [5, 70]],
    ["a.c:7", [50, 0]],
    [undefined, [0, 30]],
  ]);
});

test("a comparison lists sites that are in either snapshot, by the size of the change", () => {
  const rows = siteRows(late, early, "live_bytes", "");
  expect(rows.map(({ site, value }) => `${site.location} ${value}`)).toEqual(["a.c:9 65", "a.c:7 -50", "a.c:5 30"]);
});

test("the flame graph merges the lines of a function, and puts callees within their callers", () => {
  const boxes = flameBoxes(flameTree(heap, stacksOf(late, undefined, "live_bytes")), 0.01);
  expect(boxes.map(({ call, depth, left, right }) => [callName(call), depth, left, right])).toEqual([
    ["all", 0, 0, 1],
    ["main", 1, 0, 1],
    ["load", 2, 0, 0.7],
    ["grow", 2, 0.7, 1],
    ["grow", 3, 0, 0.4],
  ]);
});

test("a zoom is found again from any node that was merged into it", () => {
  const root = flameTree(heap, stacksOf(late, undefined, "live_bytes"));
  expect([3, 5, 99, NaN].map((node) => callAt(heap, root, node).value)).toEqual([70, 70, 100, 100]);
});

test("a site's bytes are divided among the lines that call it", () => {
  const site = { location: "a.c:9", function: "grow", ...amounts(70) };
  const callers = largestFirst(callerTree(heap, stacksOf(late, undefined, "live_bytes"), site)).flatMap(largestFirst);
  expect(callers.map(({ frame, value }) => [frame?.location, value])).toEqual([
    ["a.c:5", 40],
    ["a.c:2", 20],
    ["a.c:1", 10],
  ]);
});

test("a snapshot with no stacks borrows the nearest one's", () => {
  expect(nearestWithStacks([early, late], early)).toBe(late);
});

test("a call tree with a cycle is refused", () => {
  expect(openedContent("heap.json", JSON.stringify(heap))).toHaveProperty("heap.tree", heap.tree);
  expect(() => openedContent("heap.json", JSON.stringify({ ...heap, tree: [[0, 0, 0]] }))).toThrow(/tree/);
});
