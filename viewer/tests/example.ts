// An imaginary program with one target of each verdict.
import type { SimulatedTarget } from "../scripts/simulated_profile";

export const SOURCE = `#include "queue.h"

// Turns each request into a reply.
void serve(Queue& queue) {
  while (Request request = queue.pop()) {
    const Tree tree = parse(request.body, "utf-8");
    const int sum = checksum(request.body, 4096);
    log(request.id, sum);
    while (busy.exchange(true)) continue;
    reply(tree, sum);
  }
}
`;

/** `shift` moves every line down, as an edit above them would. */
export function exampleTargets(shift = 0): SimulatedTarget[] {
  const line = (number: number, name: string) => ({
    location: `server.cpp:${number + shift}`,
    function: name,
    text: SOURCE.split("\n")[number - 1]?.trim(),
  });
  return [
    { ...line(6, "parse"), share: 0.25, gain: (speedup) => Math.min(speedup, 0.6) / 2 },
    { ...line(7, "checksum"), share: 0.1, gain: (speedup) => speedup / 10 },
    { ...line(8, "log"), share: 0.45, gain: () => 0 },
    { ...line(9, "lock"), share: 0.15, gain: (speedup) => -speedup / 5 },
    { ...line(10, "reply"), share: 0.05, gain: () => 0.9, speedups: [1] },
    { location: "server.cpp:4", kind: "function", function: "serve", share: 1, gain: (speedup) => speedup * 0.4 },
  ];
}
