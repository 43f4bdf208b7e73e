"""The file through which the harness scales a running program's places, and counts its work. See plant.h."""

import mmap
from collections.abc import Mapping
from pathlib import Path

SWITCHES, THREADS, WORDS_IN_LINE = 8, 64, 8
MUST_END, VISITS = SWITCHES, SWITCHES + WORDS_IN_LINE


class Board:
    def __init__(self, path: Path) -> None:
        path.write_bytes(bytes(8 * (VISITS + THREADS * WORDS_IN_LINE)))
        with path.open("r+b") as file:
            self._words = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")

    def set_sizes(self, sizes: Mapping[int, int]) -> None:
        for switch in range(SWITCHES):
            self._words[switch] = sizes.get(switch, 0)

    def visits(self) -> int:
        return sum(self._words[VISITS::WORDS_IN_LINE])

    def ask_to_end(self) -> None:
        self._words[MUST_END] = 1
