#!/usr/bin/env python3
"""Does a run with default flags say what removing a call would gain?

Each workload has one call marked TARGET, whose gain no single line shows.
"""

import argparse
import math
import sys
import tempfile
from pathlib import Path

from score import TOLERANCE
from workload import HERE, Workload

SECONDS = 10


def is_right(causal: Path, workload: Workload) -> bool:
    program = workload.build(causal.parent.parent / "include", "program")
    real = workload.real_gains(program, SECONDS / 2, [100])["mean"][100] * 100
    calls = workload.ranking(causal, program, SECONDS, by="call")
    said = next((call["best_gain"] * 100 for call in calls if call["location"].endswith(workload.target)), math.nan)
    print(f"{workload.source.stem:18} {real:8.1f} {said:8.1f}", flush=True)
    return bool(abs(said - real) <= TOLERANCE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("causal", type=Path, help="path of `causal`")
    causal = parser.parse_args().causal.resolve()
    print(f"{'workload':18} {'real':>8} {'said':>8}")
    with tempfile.TemporaryDirectory() as folder:
        results = [is_right(causal, Workload(source, Path(folder))) for source in sorted((HERE / "calls").iterdir())]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
