#!/usr/bin/env python3
"""Time `causal report` on a large profile and on one a tenth of its size, in each shape that profiles take."""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

Record = dict[str, object]
SLICE = 16_000_000
SLICES_IN_A_RUN = 20_000
SHAPES = ("throughput", "latency", "coz-legacy")


def records(shape: str, lines: int) -> Iterator[Record]:
    """An endless profile in which line N gains 1 / (N + 2) of its speedup."""
    chance = random.Random(1)
    for index in count():
        run, position = divmod(index, SLICES_IN_A_RUN)
        ours: Record = {} if shape == "coz-legacy" else {"run": f"{run:012x}"}
        if position == 0:
            yield {"type": "startup", "time": (1_700_000_000 + 400 * run) * 10**9, **ours}
        line = int(lines * chance.random() ** 3)
        speedup = 0 if index % 3 == 0 else chance.randint(1, 10) / 10
        duration = int(SLICE * (1 - speedup / (line + 2)) * chance.gauss(1, 0.02))
        if ours:
            ours |= {"start": position * SLICE, "selected_time": SLICE // (line + 2)}
        yield {
            "type": "experiment",
            "selected": f"/src/app.cpp:{line}",
            "speedup": speedup,
            "duration": duration,
            "selected_samples": 16 // (line + 2),
            **ours,
        }
        if shape == "latency":
            buckets = sorted(chance.sample(range(500, 700), 30))
            histogram = [number for bucket in buckets for number in (int(1.02**bucket), 1)]
            counts = {"arrivals": 30, "departures": 30, "difference": 1}
            yield {"type": "latency-point", "name": "op", **counts, "total": duration, "histogram": histogram}
        else:
            yield {"type": "throughput-point", "name": "op", "delta": 16}


def spelled(record: Record, shape: str) -> str:
    if shape != "coz-legacy":
        return json.dumps(record, separators=(",", ":"))
    fields = (f"{key.replace('_', '-')}={value}" for key, value in record.items() if key != "type")
    return "\t".join((str(record["type"]), *fields))


def write_profile(path: Path, shape: str, lines: int, size: float) -> None:
    with path.open("w") as file:
        for record in records(shape, lines):
            size -= file.write(spelled(record, shape) + "\n")
            if size <= 0:
                return


def measure(causal: str, profile: Path) -> tuple[float, float]:
    """Returns the seconds that a report takes, and its peak memory in MB."""
    output = profile.with_suffix(".report")
    with output.open("w") as file:
        start = time.monotonic()
        child = subprocess.Popen([causal, "report", "--json", "--top", "20", str(profile)], stdout=file)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - start
    if status != 0 or json.loads(output.read_text())["points"][0]["targets"][0]["line"] != 0:
        raise SystemExit(f"the report of {profile.name} failed, or does not rank the best line first")
    return seconds, usage.ru_maxrss / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("causal", help="path of `causal`")
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--lines", type=int, default=2000, help="how many lines have experiments")
    options = parser.parse_args()
    print(f"{'shape':12} {'MB':>6} {'seconds':>8} {'peak MB':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for shape in SHAPES:
            for megabytes in (options.megabytes / 10, options.megabytes):
                profile = Path(folder) / shape
                write_profile(profile, shape, options.lines, megabytes * 1e6)
                seconds, memory = measure(options.causal, profile)
                print(f"{shape:12} {megabytes:6g} {seconds:8.2f} {memory:8.0f}", flush=True)


if __name__ == "__main__":
    main()
