"""The steps that run a program. Each goes on from what is kept, and does nothing if that is enough."""

import hashlib
import random
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from building import Build, digest
from results import Cost, Gains, Results, Run
from running import Copy, running
from scoring import gives_intervals
from subject import CorpusError, Place, Program, Rounds, Slices

WARM_SECONDS = 1.0  # Caches fill, and servers get their keys.
LONGEST_ROUND_SECONDS = 120


@dataclass(frozen=True)
class Profiler:
    label: str
    binary: Path
    is_coz: bool = False

    def identity(self) -> str:
        """Changes with the launcher, and with the libraries of our build or install tree."""
        libraries = [] if self.is_coz else sorted((self.binary.parent.parent / "lib").glob("**/libcoz*.so"))
        return digest([hashlib.sha256(file.read_bytes()).hexdigest() for file in (self.binary, *libraries)])


def add_blocks(
    kept: Gains | Cost, arms: Sequence[Callable[[], float]], seconds: float, save: Callable[[], None]
) -> None:
    """Times every arm once in each block, in random order, so that drift favours none."""
    saved = kept.seconds
    while not has_enough(kept, seconds):
        began = time.perf_counter()
        rates = {number: arms[number]() for number in random.sample(range(len(arms)), len(arms))}
        kept.blocks.append([rates[number] for number in range(len(arms))])
        kept.seconds += time.perf_counter() - began
        if kept.seconds > saved + 10:
            save()
            saved = kept.seconds
    save()


def has_enough(kept: Gains | Cost, seconds: float) -> bool:
    return kept.seconds >= seconds and gives_intervals(kept.blocks)


def rate_of_round(program: Program, work: Path, rounds: Rounds, removed: Place | None) -> float:
    with running(program, work, LONGEST_ROUND_SECONDS, removed=removed) as copy:
        began, before = copy.reading()
        ended, after = copy.wait_for_visits(rounds.visits, LONGEST_ROUND_SECONDS)
        return (after - before) / (ended - began)


def rate_of_slice(copy: Copy, slices: Slices, removed: Place | None) -> float:
    copy.remove(removed)
    return copy.rate(slices.settle, slices.length)


def measure_gains(program: Program, work: Path, seconds: float) -> None:
    results, build = Results(program, work), Build(program.source, work)
    gains = results.read(Gains) or Gains(results.setup, [build.locations(place) for place in program.places])
    if has_enough(gains, seconds):
        return
    save, arms = partial(results.write, gains), [None, *program.places]
    if isinstance(program.timing, Rounds):
        add_blocks(gains, [partial(rate_of_round, program, work, program.timing, arm) for arm in arms], seconds, save)
        return
    with running(program, work, seconds) as copy:
        time.sleep(WARM_SECONDS)
        add_blocks(gains, [partial(rate_of_slice, copy, program.timing, arm) for arm in arms], seconds, save)


def rate_of_turn(copy: Copy) -> float:
    copy.send(signal.SIGCONT)
    rate = copy.rate(settle=0.03, length=0.1)
    copy.send(signal.SIGSTOP)
    return rate


def measure_cost(program: Program, work: Path, seconds: float, profiler: Profiler) -> None:
    """A plain copy takes turns with a profiled one whose warm-up never ends. Each is stopped while the other runs."""
    results, identity = Results(program, work), profiler.identity()
    cost = results.read(Cost, profiler.label)
    if cost is None or cost.profiler != identity:
        cost = Cost(results.setup, identity)
    if has_enough(cost, seconds) or program.ranks > 1:  # Stopping mpirun does not stop its ranks.
        return
    warming: list[str | Path] = [profiler.binary, "run", "--warmup", "3600", "---"]
    with running(program, work, seconds + 30, around_load=warming) as profiled:
        time.sleep(WARM_SECONDS)
        profiled.send(signal.SIGSTOP)
        with running(program, work, seconds) as plain:
            time.sleep(WARM_SECONDS)
            plain.send(signal.SIGSTOP)
            arms = [partial(rate_of_turn, copy) for copy in (profiled, plain)]
            add_blocks(cost, arms, seconds, partial(results.write, cost, profiler.label))


def plain_rate(program: Program, work: Path) -> float | None:
    """A short run. Rounds are too long for that, and are held against those of the real gains."""
    if isinstance(program.timing, Rounds):
        return None
    with running(program, work, 2) as copy:
        return copy.rate(settle=WARM_SECONDS / 2, length=1)


def watch(copy: Copy, timing: Slices | Rounds, seconds: float) -> float | None:
    """The rate over so many seconds. A round starts fast and ends slow, so only whole ones count."""
    readings = [copy.reading()]
    while readings[-1][0] < readings[0][0] + seconds:
        time.sleep(0.1)
        readings.append(copy.reading())
    last = readings[-1]
    if isinstance(timing, Rounds):
        whole = last[1] - last[1] % timing.visits
        if whole == 0:
            return None
        last = next(reading for reading in readings if reading[1] >= whole)
    return (last[1] - readings[0][1]) / (last[0] - readings[0][0])


def record(program: Program, work: Path, seconds: float, profiler: Profiler) -> None:
    """Profiles with no flag but the name of the file."""
    results, identity = Results(program, work), profiler.identity()
    kept = results.read(Run, profiler.label)
    if kept and (kept.profiler, kept.seconds, kept.failure) == (identity, seconds, ""):
        return
    results.forget_run(profiler.label)
    profile = results.profile(profiler.label)
    profile.parent.mkdir(parents=True, exist_ok=True)
    command: list[str | Path] = [profiler.binary, "run", "-o", profile, "---"]
    # Coz follows no child, so it starts the program itself, and a client stays outside.
    around_load, around_program = ([], command) if profiler.is_coz or program.ranks > 1 else (command, [])
    run, before = Run(results.setup, identity, seconds), plain_rate(program, work)
    try:
        with running(program, work, seconds, around_load=around_load, around_program=around_program) as copy:
            run.rate = watch(copy, program.timing, seconds)
            status = copy.finish()
            profile.with_name("log").write_text(copy.output())
            if status is None or (status != 0 and program.ranks == 1):  # mpirun fails when a rank ends so abruptly.
                run.failure = "it did not end when asked" if status is None else f"it ended with status {status}"
    except CorpusError as error:  # The program runs alone, so this is the profiler's doing, and is scored.
        run.failure = str(error)
    if before is not None and (after := plain_rate(program, work)) is not None:
        run.plain_rate = statistics.fmean([before, after])
    results.write(run, profiler.label)
    if run.failure:
        print(f"{program.name} failed under {profiler.label}: {run.failure}", file=sys.stderr)


def record_attached(program: Program, work: Path, seconds: float, profiler: Profiler, flags: Sequence[str]) -> None:
    """Attaches to a server whose client stays outside. The plain rate is that of the dormant server."""
    results = Results(program, work)
    results.forget_run(profiler.label)
    profile = results.profile(profiler.label)
    profile.parent.mkdir(parents=True, exist_ok=True)
    run = Run(results.setup, profiler.identity(), seconds)
    with running(program, work, seconds + 30, around_program=[profiler.binary, "serve", "---"]) as copy:
        before = copy.rate(settle=WARM_SECONDS, length=3)
        command = [str(profiler.binary), "attach", str(copy.process_id()), f"--duration={seconds}", f"-o{profile}"]
        with profile.with_name("log").open("w") as log:
            attach = subprocess.Popen([*command, *flags], stdout=log, stderr=log)
            run.rate = watch(copy, program.timing, seconds)
            if attach.wait() != 0:
                run.failure = f"it ended with status {attach.returncode}"
        run.plain_rate = statistics.fmean([before, copy.rate(settle=0, length=3)])
    results.write(run, profiler.label)
