#!/usr/bin/env python3
"""Runs clang-tidy on every C++ file in the repository.

Most of clang-tidy's time goes into system headers, so the files of each folder are checked as one unit where they
can be. Files whose private names clash with their neighbours' go into further units.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# For programs that tests and benchmarks compile themselves.
LOOSE_FLAGS = [
    "-std=c++20",
    "-fsized-deallocation",
    *(f"-I{ROOT / d}" for d in ("libcoz/include", "libcoz", "launcher", "benchmarks/accuracy")),
]


def output_of(*command: str) -> str:
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout


def built_flags(build: Path) -> dict[Path, tuple[str, ...]]:
    entries = json.loads((build / "compile_commands.json").read_text())
    kept = re.compile(r"-[IDU]|-std=|-isystem|/usr/.*include|-fno-(exceptions|rtti)")
    return {Path(e["file"]): tuple(word for word in shlex.split(e["command"])[1:] if kept.match(word)) for e in entries}


def check(files: list[Path], flags: tuple[str, ...]) -> str:
    """Returns the findings."""
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{file}"  // NOLINT(bugprone-suspicious-include)\n' for file in files)
        unit.flush()
        command = [
            "clang-tidy",
            "--quiet",
            f"--config-file={ROOT / '.clang-tidy'}",
            unit.name,
            "--",
            "-ferror-limit=0",
            *flags,
        ]
        syntax = subprocess.run(
            ["clang++", "-fsyntax-only", "-w", "-ferror-limit=0", *flags, unit.name],
            capture_output=True,
            text=True,
            check=False,
        )
        if syntax.returncode != 0 and len(files) > 1:
            clashing = [
                file
                for file in files[1:]
                if re.search(rf"^{re.escape(str(file))}:\d+:\d+: error", syntax.stderr, re.MULTILINE)
            ]
            clashing = clashing or files[len(files) // 2 :]
            return check([file for file in files if file not in clashing], flags) + check(clashing, flags)
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    return "" if done.returncode == 0 else done.stdout or done.stderr


def main() -> int:
    flags = built_flags(Path(sys.argv[1]))
    loose = (*LOOSE_FLAGS, *(f"-isystem{folder}" for folder in output_of("mpicxx", "--showme:incdirs").split()))
    names = output_of("git", "ls-files", "--cached", "--others", "--exclude-standard", "*.cpp").splitlines()
    units: dict[tuple[Path, tuple[str, ...]], list[Path]] = defaultdict(list)
    for file in (ROOT / name for name in sys.argv[2:] or names):
        units[(file.parent, flags[file]) if file in flags else (file, loose)].append(file)
    largest_first = sorted(units.items(), key=lambda unit: -len(unit[1]))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        findings = "".join(pool.map(lambda unit: check(unit[1], unit[0][1]), largest_first))
    print(findings or f"clang-tidy: nothing found in {sum(map(len, units.values()))} files")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
