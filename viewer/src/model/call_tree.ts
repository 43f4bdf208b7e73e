// A snapshot's stacks, merged from the outermost frame for the flame graph, or from a site out to its callers.
import { MEASURES, type Frame, type Heap, type Measure, type Site, type Snapshot } from "./heap_report";

export interface Call {
  /** Undefined for the root. */
  frame?: Frame;
  /** A node of the heap's tree that was merged into this call; -1 for the root. */
  node: number;
  value: number;
  parent?: Call;
  children: Map<string, Call>;
}

export const callName = (call: Call) => (call.frame ? call.frame.function || call.frame.location : "all");

function frameAt(heap: Heap, node: number): Frame | undefined {
  return heap.frames[heap.tree[node]?.[1] ?? -1];
}

/** `node`, then each of its callers. */
function outwards(heap: Heap, node: number): number[] {
  const nodes = [];
  for (let at = node; at >= 0; at = heap.tree[at]?.[0] ?? -1) nodes.push(at);
  return nodes;
}

function merged(heap: Heap, paths: [nodes: number[], value: number][], key: (frame: Frame) => string): Call {
  const root: Call = { node: -1, value: 0, children: new Map() };
  for (const [nodes, value] of paths) {
    let parent = root;
    root.value += value;
    for (const node of nodes) {
      const frame = frameAt(heap, node);
      if (frame === undefined) continue;
      const call: Call = parent.children.get(key(frame)) ?? { frame, node, value: 0, parent, children: new Map() };
      parent.children.set(key(frame), call);
      call.value += value;
      parent = call;
    }
  }
  return root;
}

export type Stacks = [node: number, value: number][];

/** Each stack's figure in `snapshot`, or its change since an earlier one. Zeros are left out. */
export function stacksOf(snapshot: Snapshot, since: Snapshot | undefined, measure: Measure): Stacks {
  const column = MEASURES.indexOf(measure) + 1;
  const values = new Map((snapshot.stacks ?? []).map((stack) => [stack[0], stack[column] ?? 0]));
  for (const stack of since?.stacks ?? []) values.set(stack[0], (values.get(stack[0]) ?? 0) - (stack[column] ?? 0));
  return [...values].filter(([, value]) => value !== 0);
}

const functionKey = (frame: Frame) => frame.function || frame.location;

/** Calls from different lines of one function are merged. A stack that shrank has no width, and is left out. */
export function flameTree(heap: Heap, stacks: Stacks): Call {
  const grown = stacks.filter(([, value]) => value > 0);
  return merged(
    heap,
    grown.map(([node, value]) => [outwards(heap, node).reverse(), value]),
    functionKey,
  );
}

/** The call in a flame tree that `node` belongs to, or its nearest caller that is there. */
export function callAt(heap: Heap, root: Call, node: number): Call {
  let call = root;
  for (const at of outwards(heap, node).reverse()) {
    const frame = frameAt(heap, at);
    const child = frame && call.children.get(functionKey(frame));
    if (child === undefined) break;
    call = child;
  }
  return call;
}

/** The root's children are the site's own frames, and theirs are their callers. */
export function callerTree(heap: Heap, stacks: Stacks, site: Site): Call {
  const paths = stacks.flatMap(([node, value]): [number[], number][] => {
    const own = heap.tree[node]?.[2] ?? -1;
    const isOfSite = heap.site_ids ? heap.site_ids[node] === site.id : frameAt(heap, own)?.location === site.location;
    return isOfSite ? [[outwards(heap, own), value]] : [];
  });
  return merged(heap, paths, (frame) => `${frame.location}:${frame.column ?? ""} ${frame.function}`);
}

/** `snapshot` if it has stacks, or else the nearest in time that has. */
export function nearestWithStacks(snapshots: Snapshot[], snapshot: Snapshot): Snapshot {
  const distance = (other: Snapshot) => Math.abs(other.elapsed - snapshot.elapsed);
  if (snapshot.stacks) return snapshot;
  return snapshots.filter(({ stacks }) => stacks).sort((a, b) => distance(a) - distance(b))[0] ?? snapshot;
}
