#!/usr/bin/env python3
"""Runs clang-tidy on every C++ file in the repository, or on those that are named.

Most of its time goes into the headers of libraries, so the files that the build compiles together are checked together.

Usage: tidy.py CLANG_TIDY BUILD [FILE...]
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wno-missing-field-initializers"]
WARNINGS += ["-Wno-deprecated-declarations"]  # GCC 12's own stable_sort draws that one.
# For programs that tests and benchmarks compile themselves.
LOOSE_FLAGS = [
    "-std=c++20",
    "-fsized-deallocation",
    "-w",  # They are written for GCC, and do odd things on purpose.
    *(f"-I{ROOT / d}" for d in ("libcoz/include", "libcoz", "launcher", "benchmarks/accuracy")),
]

Unit = tuple[str, tuple[str, ...]]  # A name, and flags.


def output_of(*command: str) -> str:
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout


def built_files(build: Path) -> Iterator[tuple[Path, Unit]]:
    kept = re.compile(r"-[IDU]|-std=|-isystem|/usr/.*include|-fno-(exceptions|rtti)")
    for entry in json.loads((build / "compile_commands.json").read_text()):
        flags = (*WARNINGS, *(word for word in shlex.split(entry["command"])[1:] if kept.match(word)))
        file = Path(entry["file"])
        if file.parent.name != "Unity":
            yield file, (str(file), flags)
            continue
        for name in re.findall(r'#include "(.*)"', file.read_text()):
            yield Path(name), (str(file.parent), flags)


def check(clang_tidy: str, files: list[Path], flags: tuple[str, ...]) -> str:
    """Returns the findings."""
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{file}"  // NOLINT(bugprone-suspicious-include)\n' for file in files)
        unit.flush()
        command = [clang_tidy, "--quiet", f"--config-file={ROOT / '.clang-tidy'}", unit.name, "--", *flags]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    return "" if done.returncode == 0 else done.stdout or done.stderr


def main() -> int:
    clang_tidy, build, *named = sys.argv[1:]
    built = dict(built_files(Path(build)))
    loose = (*LOOSE_FLAGS, *(f"-isystem{folder}" for folder in output_of("mpicxx", "--showme:incdirs").split()))
    names = output_of("git", "ls-files", "--cached", "--others", "--exclude-standard", "*.cpp").splitlines()
    units: dict[Unit, list[Path]] = defaultdict(list)
    for file in (ROOT / name for name in named or names):
        units[built.get(file, (str(file), loose))].append(file)
    largest_first = sorted(units.items(), key=lambda unit: -len(unit[1]))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        findings = "".join(pool.map(lambda unit: check(clang_tidy, unit[1], unit[0][1]), largest_first))
    print(findings or f"clang-tidy: nothing found in {sum(map(len, units.values()))} files")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
