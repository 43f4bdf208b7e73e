#!/usr/bin/env python3
"""Measures `causal bench`: its cost a run beside `hyperfine -N`, and how often it tells a command from itself."""

import argparse
import json
import random
import resource
import statistics
import subprocess
import time


def elapsed(command: list[str]) -> tuple[float, float]:
    """Wall and CPU seconds, children included."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wall = time.perf_counter() - start
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def print_cost(causal: str, runs: int, repeats: int) -> None:
    tools = {"causal bench": [causal, "bench"], "hyperfine": ["hyperfine"]}
    seen: dict[str, list[tuple[float, float]]] = {name: [] for name in tools}
    for _ in range(repeats):
        for name in random.sample(list(tools), len(tools)):
            seen[name].append(elapsed([*tools[name], "-N", "--style", "none", "-r", str(runs), "true"]))
    print(f"{'us a run of true':<20}{'wall':>8}{'least':>8}{'most':>8}{'CPU':>8}")
    for name, times in seen.items():
        walls = [wall / runs * 1e6 for wall, _ in times]
        cpu = statistics.median(cpu / runs * 1e6 for _, cpu in times)
        print(f"{name:<20}{statistics.median(walls):8.0f}{min(walls):8.0f}{max(walls):8.0f}{cpu:8.0f}")


def print_false_alarms(causal: str, trials: int) -> None:
    print(f"\n{'true against true':<32}{'differences':>12}{'trials':>8}")
    for flags in ("-r 10", "-r 100", "--precision 3 --max-time 0.2", "-r 100 --order series"):
        alarms = 0
        for _ in range(trials):
            output = subprocess.check_output([causal, "bench", "--json", *flags.split(), "true", "true"])
            comparison = json.loads(output)["results"][1]["metrics"]["wall-time"]["comparison"]
            alarms += comparison["verdict"] != "not distinguishable"
        print(f"{flags:<32}{alarms / trials:12.1%}{trials:8}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--causal", default="build/bin/causal")
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--trials", type=int, default=200)
    arguments = parser.parse_args()
    print_cost(arguments.causal, arguments.runs, arguments.repeats)
    print_false_alarms(arguments.causal, arguments.trials)


if __name__ == "__main__":
    main()
