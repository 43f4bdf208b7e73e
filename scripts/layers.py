#!/usr/bin/env python3
"""Checks that includes point one way: a folder uses only itself and the folders of earlier layers."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Folders in one layer do not use each other. docs/architecture.md says what each is for.
LAYERS = (
    ("libcoz/include", "libcoz/kernel", "libcoz/glibc", "libcoz/delay"),
    ("libcoz/loader", "libcoz/unwind"),
    ("libcoz/protocol",),
    ("libcoz/runtime", "libcoz/heap", "libcoz/tally", "libcoz/mpi"),
    ("launcher/base",),
    ("launcher/symbols", "launcher/profile"),
    ("launcher/injection", "launcher/counters", "launcher/analysis"),
    ("launcher/run", "launcher/report"),
    ("launcher/tools/bench", "launcher/tools/tlb", "launcher/tools/split_lock", "launcher/tools/heap"),
    ("launcher/commands",),
)
DEPTHS = {ROOT / folder: depth for depth, layer in enumerate(LAYERS) for folder in layer}


def folder_of(file: Path) -> Path | None:
    return next((folder for folder in file.parents if folder in DEPTHS), None)


def faults_of(file: Path) -> Iterator[str]:
    own = folder_of(file)
    if own is None:
        yield "its folder is in no layer"
        return
    for name in re.findall(r'^#include "(.*)"', file.read_text(), re.MULTILINE):
        header = next((path for top in ("launcher", "libcoz") if (path := ROOT / top / name).exists()), file)
        used = folder_of(header)
        if used and used != own and DEPTHS[used] >= DEPTHS[own]:
            yield f"{own.relative_to(ROOT)} may not include {name}"


def main() -> int:
    files = [file for top in ("libcoz", "launcher") for file in (ROOT / top).glob("*/**/*.*")]
    faults = [(file, fault) for file in files if file.suffix in (".h", ".cpp") for fault in faults_of(file)]
    for file, fault in faults:
        print(f"{file.relative_to(ROOT)}: {fault}. See LAYERS in scripts/layers.py.", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
