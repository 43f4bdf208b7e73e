// A profile's stacks as the frames of a flame graph, from the threads inwards or from the lines outwards.
import type { Kind, StackFrame, Stacks } from "./report";

/** Something that experiments can speed up, with all its time in the profile. */
export interface Place {
  kind: Extract<Kind, "line" | "call" | "thread">;
  location: string;
  time: number;
}

/** What a frame stands for, wherever it is in the tree. */
export interface Step {
  /** A function, a thread, or a line's location. */
  name: string;
  isLine?: boolean;
  /** For a line: the function that holds it. */
  function?: string;
  /** All of the frame's time is within this. For a function it is the call by which that is reached. */
  place?: Place;
}

export interface Frame {
  /** Its index among the tree's frames. */
  id: number;
  step: Step;
  /** Nanoseconds, summed over threads. */
  value: number;
  parent?: Frame;
  children: Map<Step, Frame>;
}

/** The root comes first, and each frame after its parent. */
export type Frames = [Frame, ...Frame[]];

/** One stack that has time of its own. */
interface Path {
  time: number;
  thread: Step;
  /** Its nodes, outermost first, without the libraries' start-up code. */
  nodes: number[];
  /** The index there of the line that the time belongs to, or -1. */
  owner: number;
}

const isLine = (frame: StackFrame | undefined) => frame?.role === "in-scope" && frame.location != null;

function cached<T>(cache: Map<string, T>, key: string, make: () => T): T {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}

export class StackTree {
  private readonly places = new Map<string, Place>();
  private readonly steps = new Map<string, Step>();
  private readonly paths: Path[] = [];
  /** By node: its own line as a call, and its function as reached from its caller. */
  private readonly calls: (Place | undefined)[];
  private readonly callees: Step[];

  constructor(private readonly stacks: Stacks) {
    const callsOfFrames = stacks.frames.map((frame) => (isLine(frame) ? this.place("call", frame) : undefined));
    this.calls = stacks.nodes.map(([, frame]) => callsOfFrames[frame]);
    this.callees = stacks.nodes.map(([caller], node) =>
      this.step(this.frameAt(node)?.function ?? "", this.calls[caller]),
    );
    stacks.nodes.forEach(([, , time], node) => {
      if (time > 0) this.addPath(node, time);
    });
  }

  /** The busiest first. */
  threads(): string[] {
    const all = [...this.places.values()].filter(({ kind }) => kind === "thread");
    return all.sort((a, b) => b.time - a.time).map(({ location }) => location);
  }

  frames(thread: string | undefined, turned: boolean): Frames {
    const all: Frames = [{ id: 0, step: { name: "all" }, value: 0, children: new Map() }];
    for (const path of this.paths) {
      if (thread !== undefined && path.thread.name !== thread) continue;
      let parent = all[0];
      parent.value += path.time;
      for (const step of turned ? this.outwards(path) : this.inwards(path)) {
        let frame = parent.children.get(step);
        if (frame === undefined) {
          frame = { id: all.length, step, value: 0, parent, children: new Map() };
          parent.children.set(step, frame);
          all.push(frame);
        }
        frame.value += path.time;
        parent = frame;
      }
    }
    return all;
  }

  private frameAt(node: number | undefined): StackFrame | undefined {
    return this.stacks.frames[this.stacks.nodes[node ?? -1]?.[1] ?? -1];
  }

  private place(kind: Place["kind"], frame: StackFrame | undefined): Place {
    const location = (kind === "thread" ? frame?.function : frame?.location) ?? "";
    return cached(this.places, `${kind} ${location}`, () => ({ kind, location, time: 0 }));
  }

  private step(name: string, place?: Place): Step {
    return cached(this.steps, `${name}\n${place?.kind ?? ""} ${place?.location ?? ""}`, () => ({ name, place }));
  }

  private lineStep(node: number | undefined): Step {
    const frame = this.frameAt(node);
    const place = this.place("line", frame);
    return Object.assign(this.step(place.location, place), { isLine: true, function: frame?.function });
  }

  private addPath(last: number, time: number): void {
    const nodes = [];
    let at = last;
    for (; this.frameAt(at)?.role.endsWith("scope"); at = this.stacks.nodes[at]?.[0] ?? -1) nodes.push(at);
    nodes.reverse();
    nodes.splice(
      0,
      Math.max(
        0,
        nodes.findIndex((node) => this.frameAt(node)?.role === "in-scope"),
      ),
    );
    const owner = nodes.reduce((found, node, index) => (this.calls[node] ? index : found), -1);
    const thread = this.place("thread", this.frameAt(at));
    this.paths.push({ time, thread: this.step(thread.location, thread), nodes, owner });
    // A recursive call counts once.
    const line = owner < 0 ? undefined : this.lineStep(nodes[owner]).place;
    for (const place of new Set([thread, line, ...nodes.map((node) => this.calls[node])])) {
      if (place) place.time += time;
    }
  }

  /** The thread, its functions, the line, and what that line runs in libraries. */
  private inwards({ thread, nodes, owner }: Path): Step[] {
    const steps = [thread];
    nodes.forEach((node, index) => {
      const callee = this.callees[node] ?? { name: "" };
      steps.push(index > owner ? this.step(callee.name) : callee);
      if (index === owner) steps.push(this.lineStep(node));
    });
    return steps;
  }

  /** The line, each function that called towards it, and the thread. */
  private outwards({ thread, nodes, owner }: Path): Step[] {
    const callers = (owner < 0 ? nodes : nodes.slice(0, owner)).map((node) =>
      this.step(this.frameAt(node)?.function ?? "", this.calls[node]),
    );
    return [...(owner < 0 ? [] : [this.lineStep(nodes[owner])]), ...callers.reverse(), thread];
  }
}

/** From its parent up to the root, which is left out. */
export function ancestors(frame: Frame): Frame[] {
  const found = [];
  for (let at = frame.parent; at?.parent; at = at.parent) found.push(at);
  return found;
}

/** The time beneath `root` that lies in frames for which `isWanted` holds. */
export function timeWithin(root: Frame, isWanted: (frame: Frame) => boolean): number {
  let time = 0;
  for (const waiting = [root]; waiting.length > 0;) {
    const frame = waiting.pop() ?? root;
    if (isWanted(frame)) time += frame.value;
    else for (const child of frame.children.values()) waiting.push(child);
  }
  return time;
}
