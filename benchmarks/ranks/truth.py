#!/usr/bin/env python3
"""Compare predictions for MPI jobs with what really happens, on test hosts with a delay between them. It needs root.

Each pattern's marked line is really made 30% and 70% faster. The job is then profiled with no flag but the file's name.
The error is the larger of the two differences, in points.
"""

import argparse
import json
import mmap
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
RANKS = {"halo": 2, "allreduce": 2, "workers": 3}
# wirefilter counts in whole milliseconds, so the longer round trip has its delay, and its jitter, in one direction.
DELAYS = ("0", "LR1.2+0.4")
SPEEDUPS = (30, 70)
TOLERANCE = 3
SPEEDUP, MUST_END, STEPS = range(3)  # The words of the board in patterns.c.


@contextmanager
def running(pattern: str, delay: str, folder: Path, prefix: Sequence[str]) -> Iterator[memoryview]:
    """Gives the board of a job that has begun to work."""
    (folder / "board").write_bytes(bytes(24))
    with (folder / "board").open("r+b") as file:
        board = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")
    ranks = RANKS[pattern]
    hosts = ",".join(f"10.9.0.{number + 1}" for number in range(ranks))
    command = [str(HERE / "hosts.sh"), str(ranks), delay, "mpirun.openmpi", "--host", hosts, *prefix]
    with (folder / "log").open("w") as log:
        job = subprocess.Popen([*command, "./patterns", pattern, "board"], cwd=folder, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 30
        while board[STEPS] == 0:
            if job.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"{pattern} did not start:\n{(folder / 'log').read_text()}")
            time.sleep(0.05)
        yield board
        board[MUST_END] = 1
        job.wait(30)
    finally:
        job.kill()


def rate_at(speedup: int, board: memoryview) -> float:
    board[SPEEDUP] = speedup
    time.sleep(0.03)
    began, before = time.perf_counter(), board[STEPS]
    time.sleep(0.3)
    return (board[STEPS] - before) / (time.perf_counter() - began)


def real_gains(board: memoryview, seconds: float) -> list[float]:
    blocks = [[rate_at(speedup, board) for speedup in (0, *SPEEDUPS)] for _ in range(round(seconds))]
    plain, *faster = map(statistics.fmean, zip(*blocks, strict=True))
    return [100 * (1 - plain / rate) for rate in faster]


def round_trip(delay: str) -> str:
    command = [str(HERE / "hosts.sh"), "2", delay, "ping", "-q", "-c", "100", "-i", "0.01", "10.9.0.2"]
    summary = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return str(re.findall(r"= [\d.]+/([\d.]+)/", summary)[0])


def prediction(pattern: str, causal: Path, folder: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The report's point, and its entry for the marked line."""
    lines = (HERE / "patterns.c").read_text().splitlines()
    marked = next(number for number, text in enumerate(lines, 1) if text.endswith(f"// {pattern}"))
    report = subprocess.run([causal, "report", "--json"], cwd=folder, capture_output=True, check=True).stdout
    point = json.loads(report)["points"][0]
    return point, next(target for target in point["targets"] if target["line"] == marked)


def score(pattern: str, delay: str, options: argparse.Namespace, folder: Path) -> float:
    with running(pattern, delay, folder, []) as board:
        real = real_gains(board, options.seconds / 2)
    (folder / "profile.jsonl").unlink(missing_ok=True)
    with running(pattern, delay, folder, [str(options.causal), "run", "---"]):
        time.sleep(options.seconds)
    point, target = prediction(pattern, options.causal, folder)
    curve = {round(100 * step["speedup"]): 100 * step["gain"] for step in target["curve"]}
    said = [curve.get(speedup, float("inf")) for speedup in SPEEDUPS]
    error: float = max(abs(a - b) for a, b in zip(real, said, strict=True))
    cells = " ".join(f"{a:8.1f} {b:8.1f}" for a, b in zip(real, said, strict=True))
    checks = (f"{point.get(name, float('nan')):7.2f}" for name in ("sum", "control"))
    print(f"{pattern:10} {cells} {error:7.1f}", *checks, target["verdict"], target.get("check", ""), flush=True)
    return error


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("causal", type=lambda path: Path(path).resolve(), help="path of `causal`")
    parser.add_argument("patterns", nargs="*", help=f"of {', '.join(RANKS)} (default: all)")
    parser.add_argument("--seconds", type=float, default=30, help="of profiling (default: 30)")
    parser.add_argument("--delay", action="append", help="as hosts.sh takes it; repeatable")
    options = parser.parse_intermixed_args()
    if unknown := set(options.patterns) - set(RANKS):
        parser.error(f"no such pattern: {', '.join(sorted(unknown))}")
    errors = []
    with tempfile.TemporaryDirectory() as folder:
        include = f"-I{options.causal.parent.parent / 'include'}"
        subprocess.run(
            ["mpicc.openmpi", "-O2", "-g", include, HERE / "patterns.c", "-o", "patterns"], cwd=folder, check=True
        )
        for delay in options.delay or DELAYS:
            titles = " ".join(f"{f'real@{s}':>8} {f'said@{s}':>8}" for s in SPEEDUPS)
            print(f"round trip {round_trip(delay)} ms\n{'':10} {titles} {'error':>7} {'sum':>7} {'control':>7}")
            errors += [score(pattern, delay, options, Path(folder)) for pattern in options.patterns or RANKS]
    return 0 if max(errors) <= TOLERANCE else 1


if __name__ == "__main__":
    sys.exit(main())
