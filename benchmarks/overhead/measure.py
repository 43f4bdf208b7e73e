#!/usr/bin/env python3
"""Time programs alone and under causal profilers, in alternating runs.

Only one thread works at a time, so experiments should delay nothing: what is left is overhead. Prints how much longer
the work takes, in percent, and for starting and ending in milliseconds. Then it watches the launcher itself.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAMS = {name: ["./costs", name] for name in ("compute", "locks", "writes", "threads", "start")}
PROGRAMS["big start"] = ["python3.11-dbg", "-c", "pass"]


def seconds(command: Sequence[str], folder: str) -> float:
    """The time that the program reports, else the whole command's; NaN if it failed."""
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return float(done.stdout or time.perf_counter() - start) if done.returncode == 0 else float("nan")


def compare(profilers: Sequence[str], rounds: int, folder: str) -> None:
    print(f"{'':10}", *(f"{Path(profiler).name:>10}" for profiler in profilers))
    prefixes: list[list[str]] = [
        [],
        *([profiler, "run", "-o", f"{n}.out", "---"] for n, profiler in enumerate(profilers)),
    ]
    for name, program in PROGRAMS.items():
        times = []
        for _ in range(rounds):
            for profile in Path(folder).glob("*.out"):
                profile.unlink()
            times.append([seconds([*prefix, *program], folder) for prefix in prefixes])
        columns = range(1, len(prefixes))
        if name.endswith("start"):
            cells = [f"{statistics.median(t[i] - t[0] for t in times) * 1000:8.0f}ms" for i in columns]
        else:
            cells = [f"{statistics.median(t[i] / t[0] - 1 for t in times) * 100:9.1f}%" for i in columns]
        print(f"{name:10}", *cells, flush=True)


def compare_dormant(causal: str, rounds: int, folder: str) -> None:
    """The cost is small beside the noise, so the order changes in each round, and the median has an interval."""
    for name in ("compute", "locks", "writes", "threads"):
        plain, costs = PROGRAMS[name], []
        for number in range(rounds):
            commands = [plain, [causal, "serve", "---", *plain]]
            times = {len(command): seconds(command, folder) for command in commands[:: 1 if number % 2 else -1]}
            costs.append(100 * (times[len(commands[1])] / times[len(plain)] - 1))
        costs.sort()
        beyond = max(round(rounds / 2 - rounds**0.5), 0)  # So many lie to each side of a median's 95% interval.
        print(
            f"{name:10} {statistics.median(costs):6.2f}% ({costs[beyond]:.2f} to {costs[-1 - beyond]:.2f})", flush=True
        )


def watch_launcher(causal: str, load: str, duration: float, folder: str) -> None:
    command = [causal, "run", "--duration", str(duration + 1), "---", "./costs", load]
    launcher = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    for quarter in range(1, 5):
        time.sleep(duration / 4)
        cpu = int(Path(f"/proc/{launcher.pid}/schedstat").read_text().split()[0]) / 1e9
        resident = int(Path(f"/proc/{launcher.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        elapsed = duration * quarter / 4
        print(f"launcher after {elapsed:.0f} s: {cpu / elapsed:.2%} of a core, {resident / 1e6:.1f} MB", flush=True)
    launcher.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("causal", type=Path, help="path of `causal`")
    parser.add_argument("--coz", action="store_true", help="put Debian's Coz beside ours")
    parser.add_argument("--dormant", action="store_true", help="time `causal serve` alone, with nothing attached")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--watch", type=float, default=60, help="seconds for which to watch the launcher")
    parser.add_argument("--light", action="store_true", help="watch it over a program that mostly sleeps")
    options = parser.parse_args()
    causal = options.causal.resolve()
    with tempfile.TemporaryDirectory() as folder:
        flags = ["-std=c++20", "-O2", "-gdwarf-3", "-pthread", f"-I{causal.parent.parent / 'include'}"]
        subprocess.run(["g++", *flags, HERE / "costs.cpp", "-o", "costs"], cwd=folder, check=True)
        if options.dormant:
            return compare_dormant(str(causal), options.rounds, folder)
        if options.rounds > 0:
            compare([str(causal), *(["coz"] if options.coz else [])], options.rounds, folder)
        if options.watch > 0:
            watch_launcher(str(causal), "light" if options.light else "endless", options.watch, folder)


if __name__ == "__main__":
    main()
