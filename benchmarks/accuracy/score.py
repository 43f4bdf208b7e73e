#!/usr/bin/env python3
"""Compare predictions with what really happens.

Each workload has one line marked TARGET. That line is really made 30% and 70% faster and the gain is timed; the
profiler is then asked what those speedups would gain. The error is the larger of the two differences, in points.
Shared machines are noisy, so a miss is measured twice more and the median of the three stands.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from workload import HERE, SPEEDUPS, Gains, Workload

TOLERANCE = 3


def error(real: Gains, said: Gains, measure: str = "mean") -> float:
    predicted = said.get(measure, {})
    return max(abs(predicted[s] - real[measure][s]) * 100 if s in predicted else float("inf") for s in SPEEDUPS)


def cells(real: Gains, said: Gains, measure: str) -> str:
    predicted = said.get(measure, {})
    pairs = (f"{real[measure][s] * 100:8.1f} {predicted.get(s, float('nan')) * 100:8.1f}" for s in SPEEDUPS)
    return f"{' '.join(pairs)} {error(real, said, measure):7.1f}"


def summary(errors: list[float]) -> str:
    within = sum(e <= TOLERANCE for e in errors)
    return f"{within} of {len(errors)} within {TOLERANCE} points; median error {statistics.median(errors):.1f}"


def score(workload: Workload, options: argparse.Namespace) -> tuple[float, float | None]:
    """Prints the workload's rows, and returns our error and Coz's."""
    causal = options.causal.resolve()
    seconds = max(options.seconds, float(workload.setting("seconds", "0")))
    program = workload.build(options.headers or causal.parent.parent / "include", "program")

    def trial() -> tuple[Gains, Gains]:
        real = workload.real_gains(program, seconds / 2)
        return real, workload.causal_gains(causal, program, seconds, *options.run_flags.split())

    trials = [trial()]
    if error(*trials[0]) > TOLERANCE and not options.once:
        trials += [trial(), trial()]
    real, said = sorted(trials, key=lambda pair: error(*pair))[len(trials) // 2]
    coz = None
    if options.coz:
        coz = error(real, workload.coz_gains(workload.build(Path("/usr/include"), "for-coz", "-gdwarf-3"), seconds))
    row = f"{workload.source.stem:18} {cells(real, said, 'mean')}"
    print(row, "" if coz is None else f"{coz:7.1f}", *workload.warnings(), flush=True)
    for measure in list(real)[1:]:
        print(f"  {measure:16} {cells(real, said, measure) if measure in said else 'not stated'}", flush=True)
    return error(real, said), coz


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("causal", type=Path, help="path of `causal`")
    parser.add_argument("names", nargs="*", help="workloads to run (default: all)")
    parser.add_argument("--coz", action="store_true", help="put the error of Debian's Coz beside ours")
    parser.add_argument("--seconds", type=float, default=10, help="of profiling, unless a workload needs more")
    parser.add_argument("--once", action="store_true", help="do not measure a miss again")
    parser.add_argument("--headers", type=Path, help="folder of another coz.h, such as /usr/include for Coz's")
    parser.add_argument("--run-flags", default="", help="further flags, as in --run-flags='--sampler timer'")
    options = parser.parse_intermixed_args()

    sources = [s for s in sorted((HERE / "workloads").iterdir()) if not options.names or s.stem in options.names]
    if unknown := set(options.names) - {source.stem for source in sources}:
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    titles = " ".join(f"{f'real@{s}':>8} {f'said@{s}':>8}" for s in SPEEDUPS)
    print(f"{'workload':18} {titles} {'error':>7}", f"{'Coz':>7}" if options.coz else "", "warnings")
    with tempfile.TemporaryDirectory() as folder:
        results = [score(Workload(source, Path(folder)), options) for source in sources]
    print("causal:", summary([ours for ours, _ in results]))
    if options.coz:
        print("Coz:", summary([coz for _, coz in results if coz is not None]))
    return 0 if all(ours <= TOLERANCE for ours, _ in results) else 1


if __name__ == "__main__":
    sys.exit(main())
