#!/usr/bin/env python3
"""How soon is the best line named, and do the 95% intervals hold the truth?"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from workload import HERE, Workload

RUNS = 20


def finds_best(causal: Path, workload: Workload) -> bool:
    program = workload.build(causal.parent.parent / "include", "program")
    rankings = [workload.ranking(causal, program, 1) for _ in range(RUNS)]
    right = sum(1 for ranking in rankings if ranking and ranking[0]["location"].endswith(workload.target))
    print(f"{workload.source.stem}: the best line ranked first in {right} of {RUNS} one-second runs", flush=True)
    return right >= 0.9 * RUNS


def intervals_hold(causal: Path, workload: Workload) -> bool:
    program = workload.build(causal.parent.parent / "include", "program")
    real = workload.real_gains(program, 10)["mean"][70]
    flags = ("--fixed-line", workload.target, "--speedups", "0,70")
    steps = [target["curve"][-1] for _ in range(RUNS) for target in workload.ranking(causal, program, 2, *flags)]
    steps = [step for step in steps if step["low"] is not None]
    held = sum(step["low"] <= real <= step["high"] for step in steps)
    reach = statistics.median((step["high"] - step["low"]) * 50 for step in steps)
    claims = sum(step["low"] > real + 0.005 for step in steps)
    print(
        f"{workload.source.stem}: the interval held the real gain of {real * 100:.1f} in {held} of {RUNS} two-second"
        f" runs, reaching {reach:.1f} points; {claims} claimed half a point more than it",
        flush=True,
    )
    return bool(held >= 0.85 * RUNS and reach <= 3)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("causal", type=Path, help="path of `causal`")
    causal = parser.parse_args().causal.resolve()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        results = [finds_best(causal, Workload(HERE / source, folder)) for source in ("needle.cpp", "decoys.cpp")]
        for source in ("serial.cpp", "off_path.cpp"):
            results.append(intervals_hold(causal, Workload(HERE / "workloads" / source, folder)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
