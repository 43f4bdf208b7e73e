#!/usr/bin/env python3
"""Measures the launcher on a program with much debug information, and on one with a tenth of that.

Both programs run the same code for the same time, so the launcher's cost should barely differ.
"""

import argparse
import os
import statistics
import struct
import subprocess
import tempfile
import time
from dataclasses import astuple, dataclass
from pathlib import Path

FUNCTIONS_PER_UNIT = 250
FIELDS_PER_TYPE = 100

# It calls eight units spread over the file, and then prints what the launcher's share is to be told from.
MAIN = r"""
#include <coz.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

typedef long (*entry)(long);
extern const entry __start_entries[], __stop_entries[];
volatile long sink;

static double seconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

int main(int argc, char** argv) {
  const double start = seconds(CLOCK_MONOTONIC), length = atof(argv[argc - 1]);
  while (seconds(CLOCK_MONOTONIC) - start < length) {
    for (int i = 0; i < 8; i++) sink = __start_entries[(__stop_entries - __start_entries) * i / 8](sink);
    COZ_PROGRESS;
  }
  char text[256];
  long heap = 0;
  snprintf(text, sizeof text, "/proc/%d/status", getppid());
  FILE* status = fopen(text, "r");
  while (status && fgets(text, sizeof text, status)) sscanf(text, "RssAnon: %ld", &heap);
  printf("%f %f %ld\n", seconds(CLOCK_MONOTONIC) - start, seconds(CLOCK_PROCESS_CPUTIME_ID), heap);
}
"""


@dataclass
class Cost:
    added_ms: float
    cpu_ms: float
    peak_mb: float
    heap_mb: float


def unit_source() -> str:
    """Everything is static, so one object can be linked any number of times."""
    fields = " ".join(f"long f{i};" for i in range(FIELDS_PER_TYPE))
    lines = ["static inline long mix(long x, long k) { return (x ^ (x >> 7)) * k; }"]
    for n in range(FUNCTIONS_PER_UNIT):
        lines += [
            f"struct s{n} {{ {fields} }};",
            f"__attribute__((noinline)) static long f{n}(long x) {{",
            f"  const struct s{n}* type = 0;",
            f"  for (int i = 0; i < 20; i++) x = mix(x, {2 * n + 3}) + sizeof *type;",
            "  return x;",
            "}",
        ]
    lines += ["static long run(long x) {", *(f"  x = f{n}(x);" for n in range(FUNCTIONS_PER_UNIT)), "  return x;", "}"]
    lines.append('__attribute__((used, section("entries"))) static long (*const entry)(long) = run;')
    return "\n".join(lines) + "\n"


def debug_megabytes(path: Path) -> float:
    """The size of the sections that are neither loaded, nor symbols, nor relocations."""
    with path.open("rb") as file:
        header = file.read(64)
        (table,), (count,) = struct.unpack_from("<Q", header, 40), struct.unpack_from("<H", header, 60)
        file.seek(table)
        sections = struct.iter_unpack("<4xIQ16xQ24x", file.read(64 * count))
        return float(sum(size for kind, flags, size in sections if kind == 1 and not flags & 2)) / 1e6


def build(scratch: Path, include: Path, megabytes: float) -> Path:
    program = scratch / f"program-{megabytes:g}"
    if program.exists():
        return program
    (scratch / "main.c").write_text(MAIN)
    (scratch / "unit.c").write_text(unit_source())
    subprocess.run(["cc", "-O1", "-g", "-c", f"-I{include}", "main.c", "unit.c"], cwd=scratch, check=True)
    copies = max(8, round(megabytes / debug_megabytes(scratch / "unit.o")))
    subprocess.run(["cc", "main.o", *["unit.o"] * copies, "-o", "linking"], cwd=scratch, check=True)
    return (scratch / "linking").rename(program)


def measure(causal: Path, program: Path, seconds: float) -> Cost:
    profile = program.with_suffix(".jsonl")
    profile.unlink(missing_ok=True)
    command = [str(causal), "run", "-o", str(profile), "---", str(program), str(seconds)]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.monotonic()
        process = subprocess.Popen(command, stdout=output, stderr=errors)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        elapsed = time.monotonic() - start
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0 or "unit.c:" not in profile.read_text():
            raise SystemExit(f"{program} was not profiled:\n{errors.read()}")
        own_time, own_cpu, heap_kb = map(float, output.read().split())
    cpu = usage.ru_utime + usage.ru_stime - own_cpu
    return Cost((elapsed - own_time) * 1e3, cpu * 1e3, usage.ru_maxrss / 1024, heap_kb / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("causal", type=Path, help="the launcher, as in build/bin/causal")
    parser.add_argument("--megabytes", type=float, default=400, help="debug information in the larger program")
    parser.add_argument("--seconds", type=float, default=1, help="length of each run")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--scratch", type=Path, default=Path("build/large-debug-info"), help="keeps the programs")
    options = parser.parse_args()
    causal: Path = options.causal.resolve()
    scratch: Path = options.scratch.resolve()
    scratch.mkdir(parents=True, exist_ok=True)

    print("debug info MB  start and end ms  launcher CPU ms  peak resident MB  heap MB")
    for megabytes in (options.megabytes / 10, options.megabytes):
        program = build(scratch, causal.parent.parent / "include", megabytes)
        costs = [astuple(measure(causal, program, options.seconds)) for _ in range(options.rounds)]
        cost = Cost(*(float(statistics.median(column)) for column in zip(*costs, strict=True)))
        print(
            f"{debug_megabytes(program):13.0f}  {cost.added_ms:16.0f}  {cost.cpu_ms:15.0f}  "
            f"{cost.peak_mb:16.0f}  {cost.heap_mb:7.1f}"
        )
    print(f"Medians of {options.rounds} runs. Resident memory includes pages of the mapped file.")


if __name__ == "__main__":
    main()
