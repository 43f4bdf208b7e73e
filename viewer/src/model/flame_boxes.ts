// Lays out a tree as a flame graph.

export interface Branch<T> {
  value: number;
  children: Map<unknown, T>;
}

/** For changes, the largest in either direction. */
export const largestFirst = <T extends Branch<T>>(branch: T) =>
  [...branch.children.values()].sort((a, b) => Math.abs(b.value) - Math.abs(a.value));

export interface FlameBox<T> {
  call: T;
  depth: number;
  /** Shares of the graph's width. */
  left: number;
  right: number;
}

/** Boxes under `narrowest` of the width are left out. */
export function flameBoxes<T extends Branch<T>>(root: T, narrowest: number): FlameBox<T>[] {
  const boxes = [{ call: root, depth: 0, left: 0, right: 1 }];
  for (const box of boxes) {
    let left = box.left;
    for (const call of largestFirst(box.call)) {
      const width = call.value / root.value;
      if (width >= narrowest) boxes.push({ call, depth: box.depth + 1, left, right: left + width });
      left += width;
    }
  }
  return boxes;
}
