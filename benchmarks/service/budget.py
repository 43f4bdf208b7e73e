#!/usr/bin/env python3
"""Measure what `causal attach` costs a saturated server, against its budget, and what it says at a fixed rate.

The loss is that of the worst ten seconds. It is taken against the server's rate in those same seconds while it rests,
which is the median of its twentieths of a second, so that the machine's drift cancels.
"""

import argparse
import re
import statistics
import time
from itertools import pairwise
from pathlib import Path

from serving import Service, serving

STEP, WINDOW = 0.05, 10


def worst_loss(readings: list[tuple[float, int]]) -> float:
    rates = [(after - before) / (ended - began) for (began, before), (ended, after) in pairwise(readings)]
    size = round(WINDOW / STEP)
    windows = (rates[first : first + size] for first in range(len(rates) - size + 1))
    return max(1 - statistics.fmean(window) / statistics.median(window) for window in windows)


def measure(service: Service, seconds: float, pause: float, flags: list[str] | None) -> None:
    """With no flags at all, nothing attaches."""
    stalls = service.stalls_over(pause + 0.25)
    attach = None if flags is None else service.attach(f"--duration={seconds}", *flags)
    readings = []
    for _ in range(round(seconds / STEP)):
        readings.append(service.reading())
        time.sleep(STEP)
    said = re.findall(r"profile cost \D*([\d.]+%)", attach.communicate()[0]) if attach else []
    name = "dormant" if flags is None else " ".join(flags) or "default"
    stalls = service.stalls_over(pause + 0.25) - stalls
    print(f"{name:40} {worst_loss(readings):10.1%} {''.join(said):>8} {stalls:5} over {pause} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("causal", type=lambda path: Path(path).resolve(), help="path of `causal`")
    parser.add_argument("--seconds", type=float, default=30, help="of each profile, above 10 (default: 30)")
    options = parser.parse_args()
    print(f"{'':40} {'worst loss':>10} {'it says':>8} stalls")
    with serving(options.causal) as service:
        measure(service, options.seconds, 2, None)
        measure(service, options.seconds, 5, [])
        measure(service, options.seconds, 2, ["--max-slowdown=2", "--max-pause=2ms"])
        measure(service, options.seconds, 2, ["--max-slowdown=10", "--max-pause=2ms"])
    with serving(options.causal, 0, "-DUNEDITED") as service:
        measure(service, options.seconds, 5, ["--label=no-progress-point"])
    for rate in (300, 2400):
        with serving(options.causal, rate) as service:
            print(f"\nAt {rate} requests a second:\n{service.attach(f'--duration={options.seconds}').communicate()[0]}")


if __name__ == "__main__":
    main()
