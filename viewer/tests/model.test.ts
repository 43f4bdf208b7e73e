import { describe, expect, test } from "vitest";
import { openedContent } from "../src/model/content";
import { toCsv } from "../src/model/csv";
import { estimateAt, gainRange } from "../src/model/estimate";
import { bytes, duration, gainInterval, percent, shellQuoted } from "../src/model/format";
import { briefName, pointNames, shortNames } from "../src/model/names";
import { printable } from "../src/model/printable";
import { firstToShow, ranked, type Sort } from "../src/model/ranking";
import type { Point, Target } from "../src/model/report";
import { around } from "../src/model/source";
import { fromFragment, toFragment } from "../src/model/view";
import { answer } from "../src/model/wording";

const curve = [
  { speedup: 0, gain: 0, experiments: 9 },
  { speedup: 0.4, gain: 0.2, low: 0.1, high: 0.3, experiments: 4 },
  { speedup: 0.8, gain: 0.3, experiments: 1 },
];

const target = (location: string, more: Partial<Target>): Target => ({
  location,
  kind: "line",
  verdict: "gain",
  curve,
  experiments: 5,
  ...more,
});

const targets = [
  target("/b/z.c:10", {
    verdict: "gain",
    function: "Parse",
    slope: 0.5,
    best_gain: 0.2,
    best_speedup: 0.4,
    levels_off_at: 0.4,
  }),
  target("/b/z.c:9", { verdict: "gain", slope: 0.3, best_gain: 0.3 }),
  target("/c/a.c:1", { verdict: "not-enough-data", slope: -2, best_gain: 0.9 }),
  target("/a/m.c:1", { verdict: "contention", slope: -0.2, best_gain: -0.2, sample_share: 0.5 }),
];

describe("an estimate", () => {
  test("lies on the line between two measured points", () => {
    expect(estimateAt(curve, 0.2)).toEqual({ speedup: 0.2, gain: 0.1, low: 0.05, high: 0.15 });
    expect(estimateAt(curve, 0.4)).toEqual({ speedup: 0.4, gain: 0.2, low: 0.1, high: 0.3 });
  });

  test("has no interval next to a point that has none", () => {
    expect(estimateAt(curve, 0.6)?.gain).toBeCloseTo(0.25);
    expect(estimateAt(curve, 0.6)?.low).toBeUndefined();
  });

  test("is not made beyond what was measured", () => {
    expect(estimateAt(curve, 0.81)).toBeUndefined();
    expect(estimateAt([], 0)).toBeUndefined();
  });
});

test("one very wide interval does not flatten a plot", () => {
  const [low, high] = gainRange([[{ speedup: 1, gain: 0.3, low: -40, high: 40, experiments: 2 }]]);
  expect(low).toBeCloseTo(-0.1);
  expect(high).toBeCloseTo(0.4);
});

describe("the ranking", () => {
  test.each<[Sort, number[]]>([
    ["impact", [1, 2, 3, 4]],
    ["best", [2, 1, 4, 3]],
    ["contention", [4, 2, 1, 3]],
    ["samples", [4, 1, 2, 3]],
    ["name", [3, 4, 2, 1]],
  ])("sorts by %s and keeps each rank", (sort, ranks) => {
    expect(ranked(targets, "", sort).map(({ rank }) => rank)).toEqual(ranks);
  });

  test("opens on the best known target when none is worth a speedup", () => {
    const unclear = [
      target("lucky", { verdict: "not-enough-data" }),
      target("known", { verdict: "no-gain", experiments: 90 }),
    ];
    expect(firstToShow(ranked(unclear, "", "impact"), "impact")?.location).toBe("known");
    expect(firstToShow(ranked([...targets, ...unclear], "", "impact"), "impact")).toBe(targets[0]);
  });

  test("is searched by plain words, in any case and order", () => {
    expect(ranked(targets, " parse Z.c ", "impact").map(({ rank }) => rank)).toEqual([1]);
    expect(ranked(targets, ".*", "impact")).toEqual([]);
  });
});

describe("the answer", () => {
  function said(own: Target[], more: Partial<Point> = {}) {
    const point: Point = { name: "op", kind: "latency", visits: 1, baseline: 1e6, targets: own, ...more };
    const { headline, details } = answer(point, "line", shortNames([]));
    const words = headline.map((part) => (typeof part === "string" ? part : part.code)).join("");
    return [words, ...details].join(" ").replaceAll("\u00a0", " ");
  }

  test("says what to speed up, what that pays and where it levels off", () => {
    expect(said(targets)).toContain(
      "Speed up z.c:10 in Parse: 40% faster cuts latency by 20%, and there the gain levels off. That is with 40% of its time removed: from 1 ms to 800 µs.",
    );
    expect(said(targets)).toContain("contention at m.c:1");
    expect(said(targets.slice(1))).toContain("by up to 30%, with no sign of levelling off");
  });

  test("never recommends a target that has too little data", () => {
    expect(said(targets.slice(2))).toMatch(/^No line shows a clear gain in latency yet/);
    expect(said(targets.slice(2, 3))).toMatch(/^Not enough data yet/);
  });

  test("does not say that a curve levels off when it falls again", () => {
    const peak = { best_gain: 0.15, best_gain_low: 0.12, best_speedup: 0.4, levels_off_at: 0.4 };
    const falling = [...curve, { speedup: 1, gain: -0.15, low: -0.2, high: -0.1, experiments: 9 }];
    expect(said([target("a.c:1", { ...peak, curve: falling })])).toContain("15%, and more speed than that gains less.");
  });

  test("gives the change since a baseline only with its interval", () => {
    const since = (low?: number, high?: number) =>
      said(targets, { before: { baseline: 2e6, delivered: 0.5, delivered_low: low, delivered_high: high, gone: [] } });
    expect(since(0.4, 0.6)).toContain("from 2 ms to 1 ms: 50% less (40% to 60%).");
    expect(since(-0.1, 0.8)).toContain("from 2 ms to 1 ms, which may be noise");
    expect(since()).not.toContain("50%");
  });
});

test("numbers round to what can be read, and never to minus zero", () => {
  expect([0.4249, 0.0425, 0.09996, -0.0001, -0.5].map(percent)).toEqual(["42%", "4.3%", "10%", "0%", "−50%"]);
  expect([999.7, 1.5e6, 7.2e12].map(duration).join("|")).toBe("1\u00a0µs|1.5\u00a0ms|7200\u00a0s");
  expect([0, -1536].map(bytes).join("|")).toBe("0\u00a0B|−1.5\u00a0KiB");
});

test("an interval shows its width, however narrow", () => {
  expect([gainInterval(0.296, 0.304), gainInterval(-0.2, 0.456), gainInterval(null, 1)]).toEqual([
    "29.6% to 30.4%",
    "−20% to +46%",
    undefined,
  ]);
});

test("files of one name keep the folders that tell them apart", () => {
  const locations = ["/p/net/io.c:1", "/p/disk/io.c:2", "/p/main.c:3", "/p/main.c:4", "sleep"];
  expect(locations.map(shortNames(locations))).toEqual(["net/io.c:1", "disk/io.c:2", "main.c:3", "main.c:4", "sleep"]);
});

test("a long name loses what is in its brackets, and a point that is no line keeps its slashes", () => {
  const long = `a::b<${"c<d>, ".repeat(20)}e>::operator<<(int (*)(int))::{lambda()#1}`;
  expect([long, "f<int>(int)"].map(briefName)).toEqual(["a::b<…>::operator<<(…)::{lambda(…)#1}", "f<int>(int)"]);
  const names = ["/p/a.c:1", "/api/users"];
  expect(names.map(pointNames(names.map((name) => ({ name }))))).toEqual(["a.c:1", "/api/users"]);
});

test("a file's name is quoted in the command to type", () => {
  expect(shellQuoted("it's $(here)")).toBe("'it'\\''s $(here)'");
});

test("escapes and direction overrides are made visible", () => {
  expect(printable("a\x1b[31m\u202eé😀\t\ud800")).toBe("a\\x1b[31m\\u202eé😀\t\\ud800");
});

test("no CSV cell can be taken for a formula, and numbers stay numbers", () => {
  expect(toCsv([["=1+1", " @a", "-x", "+y", 'a"b,c', "a;=1", -0.5, null]])).toBe(
    `"'=1+1","' @a","'-x","'+y","a""b,c","a;'=1",-0.5,\r\n`,
  );
});

test("a view survives the URL's fragment", () => {
  const view = { target: "/a b/c&d#e%2F.cpp:1", search: "é+=" };
  expect(fromFragment(toFragment(view))).toEqual(view);
  expect(fromFragment("#%zz&other=1")).toEqual({});
});

test("an excerpt is cut to the lines around the target", () => {
  const excerpts = [{ first: 10, lines: ["a", "b", "c", "d"] }];
  expect(around({ file: "", state: "read", excerpts }, 10, 1)).toEqual({ first: 10, lines: ["a", "b"] });
  expect(around({ file: "", state: "read", excerpts }, 14, 1)).toBeUndefined();
});

test.each([
  ["", /it is empty/],
  ['{"type":"causal-heap","version":1}\n[]', /heap file as recorded. Run causal plot -i file/],
  ["int main() {}", /neither a profile nor a report/],
  ['{"points":[{"name":1}],"by":"line"}', /points\.0\.name is missing or wrong/],
  ['{"format":"causal-report","points":[', /cut short/],
  ['{"version":2,"points":[]}', /newer format/],
  ['{"type":"startup","time":1,"version":2}', /newer format/],
  ["\x1f\ufffd", /compressed profile, run causal plot/],
])("opening %j says why it cannot be shown", (text, message) => {
  expect(() => openedContent("file", text)).toThrow(message);
});
