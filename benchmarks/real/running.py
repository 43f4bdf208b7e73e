"""One running copy of a program under its load."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from board import Board
from building import HERE, Build
from programs import switches
from subject import CorpusError, Place, Program

START_SECONDS, END_SECONDS = 30, 20


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def load_script(program: Program) -> str:
    """Its arguments are a command to put in front of the program alone."""
    if program.ranks > 1:
        return f'exec mpirun.openmpi --allow-run-as-root -n {program.ranks} "$@" {program.command}'
    if not program.client:
        return f'exec "$@" {program.command}'
    # Server and client have a processor each, or the kernel moves them about, and the rate with them.
    cpus = sorted(os.sched_getaffinity(0))
    return f"""(
            until (: <>/dev/tcp/127.0.0.1/$PORT) 2>/dev/null; do sleep 0.05; done
            exec taskset -c {cpus[-1]} {program.client} >/dev/null
        ) &
        taskset -c {cpus[0]} "$@" {program.command}
        status=$?
        kill -KILL $! 2>/dev/null
        exit $status"""


class Copy:
    """Starts with every place present. `seconds` is how long it is needed: it ends by itself some time after that."""

    def __init__(self, program: Program, build: Build, folder: Path, seconds: float) -> None:
        self._program = program
        self._folder = folder
        self._board = Board(folder / "board")
        self._limit = round(START_SECONDS + seconds + END_SECONDS)
        self._environment = os.environ | {
            "BUILT": str(build.folder),
            "HERE": str(HERE),
            "PORT": str(free_port()),
            "LIMIT": str(self._limit),
            "PLANT_BOARD": str(folder / "board"),
        }
        self.remove(None)

    def start(self, around_load: Sequence[str | Path], around_program: Sequence[str | Path]) -> None:
        subprocess.run(["bash", "-ec", self._program.prepare], cwd=self._folder, env=self._environment, check=True)
        load = ["bash", "-c", load_script(self._program), "load"]
        with (self._folder / "log").open("w") as log:
            self._process = subprocess.Popen(
                ["timeout", "--kill-after=5", str(self._limit), *around_load, *load, *around_program],
                cwd=self._folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=0,
            )

    def process_id(self) -> int:
        """Of the process that starts the program and its load."""
        return self._process.pid

    def output(self) -> str:
        return (self._folder / "log").read_text(errors="replace")

    def remove(self, removed: Place | None) -> None:
        """Takes this place away, as far as the program's speedup goes, and puts every other back."""
        numbers = switches(self._program.source)
        left = {place: 1 - self._program.speedup if place == removed else 1 for place in self._program.places}
        self._board.set_sizes({numbers[place]: round(place.size * share) for place, share in left.items()})

    def reading(self) -> tuple[float, int]:
        """The time, and the visits so far."""
        if self._process.poll() is not None:
            raise CorpusError(f"it ended early, with status {self._process.returncode}:\n{self.output()[-1500:]}")
        return time.perf_counter(), self._board.visits()

    def wait_for_visits(self, visits: int, seconds: float) -> tuple[float, int]:
        deadline = time.perf_counter() + seconds
        while (now := self.reading())[1] < visits:
            if now[0] > deadline:
                raise CorpusError(f"it made {now[1]} of {visits} visits in {seconds} s:\n{self.output()[-1500:]}")
            time.sleep(0.01)
        return now

    def rate(self, settle: float, length: float) -> float:
        time.sleep(settle)
        began, before = self.reading()
        time.sleep(length)
        ended, after = self.reading()
        return (after - before) / (ended - began)

    def send(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, number)

    def finish(self) -> int | None:
        """Lets the program end by itself, so that a profiler can finish. Returns its status, or None if it hangs."""
        self._board.ask_to_end()
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(END_SECONDS)
        return None

    def kill(self) -> None:
        self._board.ask_to_end()  # MPI's ranks are in groups of their own.
        self.send(signal.SIGKILL)
        self._process.wait()


@contextmanager
def running(
    program: Program,
    work: Path,
    seconds: float,
    *,
    removed: Place | None = None,
    around_load: Sequence[str | Path] = (),
    around_program: Sequence[str | Path] = (),
) -> Iterator[Copy]:
    """Gives a copy that has begun to work, in a folder of its own."""
    folder = Path(tempfile.mkdtemp(dir=work, prefix="running-"))
    try:
        copy = Copy(program, Build(program.source, work), folder, seconds)
        copy.remove(removed)
        copy.start(around_load, around_program)
        try:
            copy.wait_for_visits(1, START_SECONDS)
            yield copy
        finally:
            copy.kill()
    finally:
        shutil.rmtree(folder, ignore_errors=True)  # A process that is being killed may still write there.
