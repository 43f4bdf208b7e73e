"""What the harness keeps of each program: measurements as they were taken, never conclusions.

WORK/results/PROGRAM/gains.json          the timings behind the real gains
WORK/results/PROGRAM/LABEL/profile       one profiler's recording, with run.json and its messages in log
WORK/results/PROGRAM/LABEL/cost.json     the timings behind the cost before any experiment
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TypeVar

from building import Build, digest, files_named
from subject import Program


@dataclass
class Gains:
    """Each block has the rate with all places present, and then the rate without each place."""

    setup: str
    locations: list[list[str]]
    seconds: float = 0
    blocks: list[list[float]] = field(default_factory=list)


@dataclass
class Run:
    """The rate while profiled, and the plain rate beside it. `failure` says how the profiler broke the run."""

    setup: str
    profiler: str
    seconds: float
    rate: float | None = None
    plain_rate: float | None = None
    failure: str = ""


@dataclass
class Cost:
    """Each block has the rate while profiled with no experiment, and then the plain rate."""

    setup: str
    profiler: str
    seconds: float = 0
    blocks: list[list[float]] = field(default_factory=list)


Kept = TypeVar("Kept", Gains, Run, Cost)


class Results:
    def __init__(self, program: Program, work: Path) -> None:
        self.folder = work / "results" / program.name
        load = (program.prepare, program.command, program.client, files_named(program.command))
        # What was measured on another build, load or size of plant is not this program's.
        self.setup = digest(Build(program.source, work).fingerprint(), program.places, program.timing, load)

    def profile(self, label: str) -> Path:
        return self.folder / label / "profile"

    def read(self, kind: type[Kept], label: str = "") -> Kept | None:
        path = self._path(kind.__name__, label)
        if not path.exists():
            return None
        kept = kind(**json.loads(path.read_text()))
        return kept if kept.setup == self.setup else None

    def write(self, kept: Gains | Run | Cost, label: str = "") -> None:
        path = self._path(type(kept).__name__, label)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".new").write_text(json.dumps(asdict(kept)))
        path.with_suffix(".new").replace(path)

    def forget_run(self, label: str) -> None:
        self._path(Run.__name__, label).unlink(missing_ok=True)
        self.profile(label).unlink(missing_ok=True)  # Profilers append.

    def _path(self, kind: str, label: str) -> Path:
        return self.folder / label / f"{kind.lower()}.json"
