"""What describes a program of the corpus: its source, its load, and the places whose removal is measured."""

from dataclasses import dataclass, field
from typing import Literal


class CorpusError(Exception):
    """A failure that one sentence explains."""


@dataclass(frozen=True)
class Anchor:
    """The first `text` from the last `scope` on. A function's definition comes after its declarations."""

    file: str
    scope: str
    text: str

    def find(self, source: str) -> int:
        start = source.rfind(self.scope)
        found = source.find(self.text, start) if start >= 0 else -1
        if found < 0:
            raise CorpusError(f"{self.file} has no {self.text!r} after {self.scope!r}")
        return found

    def line(self, source: str) -> int:
        return source.count("\n", 0, self.find(source)) + 1


@dataclass(frozen=True)
class Edit:
    """Replaces the anchor's text. In `new`, `{old}` stands for that text and `{switch}` for the place's switch."""

    at: Anchor
    new: str

    def apply(self, source: str, switch: int | None = None) -> str:
        start = self.at.find(source)
        new = self.new.replace("{switch}", str(switch)).replace("{old}", self.at.text)
        return source[:start] + new + source[start + len(self.at.text) :]


ONLY_UNCHANGED = "if (PLANT_UNCHANGED({switch})) {old}"


def progress_after(at: Anchor) -> Edit:
    return Edit(at, "{old}\nPLANT_PROGRESS;\n")


@dataclass(frozen=True)
class Plant:
    """Extra work on a line of its own, after the anchor. plant.h gives the unit of `size` for each nature."""

    name: str
    nature: Literal["loop", "misses", "calls", "wait"]
    size: int
    after: Anchor
    every: int = 1  # A wait is taken at one pass in so many.
    only_if: str = ""

    def _call(self, switch: int) -> str:
        return f"PLANT_{self.nature.upper()}({switch}{f', {self.every}' if self.nature == 'wait' else ''})"

    def edits(self, switch: int) -> tuple[Edit, ...]:
        condition = f"if ({self.only_if})\n" if self.only_if else ""
        return (Edit(self.after, f"{{old}}\n{condition}{self._call(switch)};\n"),)

    def lines(self, switch: int) -> tuple[Anchor, ...]:
        return (Anchor(self.after.file, self._call(switch), self._call(switch)),)


@dataclass(frozen=True)
class Change:
    """An optimisation that a maintainer might make. It does away with the time of the lines `seen_at`."""

    name: str
    switched_by: tuple[Edit, ...]
    seen_at: tuple[Anchor, ...]
    nature: Literal["real change"] = "real change"
    size: int = 1

    def edits(self, switch: int) -> tuple[Edit, ...]:
        return self.switched_by

    def lines(self, switch: int) -> tuple[Anchor, ...]:
        return self.seen_at


Place = Plant | Change


@dataclass(frozen=True)
class Source:
    """The authors' own archive, as Debian's `package` carries it.

    The two scripts run in the unpacked folder, with $CC, $CXX, $FLAGS, $PLANT (the object to link) and $HERE.
    """

    package: str
    archive: str
    sha256: str
    configure: str
    make: str
    variant: str = field(default="", repr=False)  # Tells the folders of two builds of one package apart.


@dataclass(frozen=True)
class Slices:
    """A removal shows within `settle` seconds, so one run is switched back and forth, and timed for `length`."""

    settle: float = 0.005
    length: float = 0.02


@dataclass(frozen=True)
class Rounds:
    """A removal shows seconds later, so each timing is a run of its own, for one round of so many visits."""

    visits: int


@dataclass(frozen=True)
class Program:
    """`command` works until it is asked to end. It runs in an empty folder, with $BUILT, $HERE and $PORT.

    A server has a `client`, which starts once the port is open. `prepare` runs before both.
    """

    name: str
    source: Source
    edits: tuple[Edit, ...]
    places: tuple[Place, ...]
    command: str
    client: str = ""
    prepare: str = ""
    timing: Slices | Rounds = Slices()
    is_held_out: bool = False
    ranks: int = field(default=1, repr=False)  # With several, mpirun starts the command.

    @property
    def speedup(self) -> float:
        """By how much a place is made faster. The curves of an MPI job end at 70%."""
        return 1 if self.ranks == 1 else 0.7
