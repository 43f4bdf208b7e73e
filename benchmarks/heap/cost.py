#!/usr/bin/env python3
"""What `causal heap` costs, beside heaptrack. Needs cc, heaptrack and sqlite3, and an idle machine.

Times are of the whole command, so they include each profiler's start and finish.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SAMPLE_BYTES = 524288
QUERY = """
create table t(id integer primary key, name text, score real);
with recursive n(i) as (select 1 union all select i + 1 from n where i < {rows})
insert into t select i, printf('name-%x', i * 2654435761 % 1000003), i * 7919 % 10007 from n;
create index by_name on t(name);
select count(*), sum(length(list)) from (select group_concat(upper(name)) list from t group by score);
select count(*) from t a join t b on a.name = b.name;
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    resident: float  # Bytes, of the largest process.
    written: float  # Bytes.


def run_once(command: list[str]) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            raise SystemExit(f"failed: {' '.join(command)}")
        return Cost(seconds, usage.ru_maxrss * 1024, sum(file.stat().st_size for file in Path(folder).iterdir()))


def measure(profilers: dict[str, list[str]], program: list[str], rounds: int) -> dict[str, Cost]:
    """Medians of rounds in which each profiler takes a turn, so that drift falls on all alike."""
    runs = [{name: run_once(prefix + program) for name, prefix in profilers.items()} for _ in range(rounds)]
    return {
        name: Cost(
            statistics.median(run[name].seconds for run in runs),
            statistics.median(run[name].resident for run in runs),
            statistics.median(run[name].written for run in runs),
        )
        for name in profilers
    }


def print_comparison(profilers: dict[str, list[str]], programs: dict[str, list[str]], rounds: int) -> None:
    print(
        "| Program | Alone | Sampled | Exact | heaptrack | Added time, exact / heaptrack | Bytes, exact / heaptrack |"
    )
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for name, program in programs.items():
        costs = measure(profilers, program, rounds)
        alone, exact, peer = costs["alone"].seconds, costs["exact"], costs["heaptrack"]
        slowdowns = " | ".join(f"{costs[mode].seconds / alone - 1:+.1%}" for mode in ("sampled", "exact", "heaptrack"))
        added = (exact.seconds - alone) / (peer.seconds - alone)
        written = f"{exact.written:,.0f} / {peer.written:,.0f}"
        print(f"| {name} | {alone:.2f} s | {slowdowns} | {added:.2f} | {written} |", flush=True)


def print_scaling(profilers: dict[str, list[str]], churn: str, counts: list[int], rounds: int) -> None:
    print("\n| Live blocks | Added time per block | Added memory per block |\n| --- | --- | --- |")
    pair = {name: profilers[name] for name in ("alone", "exact")}
    for count in counts:
        alone, exact = measure(pair, [churn, "1", str(count), str(count)], rounds).values()
        nanoseconds = (exact.seconds - alone.seconds) / count * 1e9
        print(f"| {count:,} | {nanoseconds:.0f} ns | {(exact.resident - alone.resident) / count:.1f} B |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("causal", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the size of every workload")
    arguments = parser.parse_args()

    def scaled(count: int) -> int:
        return max(1, int(count * arguments.scale))

    heap = [str(arguments.causal.resolve()), "heap"]
    profilers: dict[str, list[str]] = {
        "alone": [],
        "sampled": [*heap, "--sample", str(SAMPLE_BYTES), "---"],
        "exact": [*heap, "---"],
        "heaptrack": ["heaptrack"],
    }
    with tempfile.TemporaryDirectory() as folder:
        churn = f"{folder}/churn"
        subprocess.run(["cc", "-O2", "-g", "-pthread", Path(__file__).with_name("churn.c"), "-o", churn], check=True)
        programs = {
            "churn, 1 thread": [churn, "1", str(scaled(10_000_000)), "10000"],
            "churn, 4 threads": [churn, "4", str(scaled(2_500_000)), "10000"],
            "sqlite3": ["sqlite3", ":memory:", QUERY.format(rows=scaled(2_000_000))],
        }
        print_comparison(profilers, programs, arguments.rounds)
        print_scaling(profilers, churn, [scaled(1_000_000), scaled(10_000_000)], arguments.rounds)


if __name__ == "__main__":
    main()
