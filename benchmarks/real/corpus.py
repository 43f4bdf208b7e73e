#!/usr/bin/env python3
"""Scores a profiler's predictions on real programs, against the real gains. docs/corpus.md has the method.

steps:
  build     fetch and build the programs
  gains     measure the real gains
  profile   record a run of `causal` with default flags
  attach    record `causal attach` on a server, with its client outside; give it a --label of its own
  cost      measure what `causal` costs before any experiment
  coz       record a run of Coz
  score     print the scorecard of the kept recordings, as read by --causal; no program runs
  all       all of these but attach, with Coz if it is installed

Each step keeps its results in the work folder, and skips what is there already.
"""

import argparse
import os
import shutil
import signal
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import scorecard
from building import HERE, Build
from measuring import Profiler, measure_cost, measure_gains, record, record_attached
from programs import PROGRAMS
from replay import replay
from results import Gains, Results
from scoring import real_gains
from subject import CorpusError, Program, Rounds

COZ_LABEL = "Coz"


def build(program: Program, options: argparse.Namespace) -> None:
    if not (folder := Build(program.source, options.work)).is_done():
        folder.make()


def gains(program: Program, options: argparse.Namespace) -> None:
    seconds = options.round_seconds if isinstance(program.timing, Rounds) else options.gain_seconds
    measure_gains(program, options.work, seconds)
    if kept := Results(program, options.work).read(Gains):
        for place, real in zip(program.places, real_gains(kept.blocks), strict=True):
            print(f"  {scorecard.with_reach(real):>12}  {place.name}", file=sys.stderr)


def profile(program: Program, options: argparse.Namespace) -> None:
    record(program, options.work, options.seconds, Profiler(options.label, options.causal))


def attach(program: Program, options: argparse.Namespace) -> None:
    if not program.client:
        raise CorpusError("it is no server")
    profiler = Profiler(options.label, options.causal)
    record_attached(program, options.work, options.seconds, profiler, options.attach_flags.split())


def cost(program: Program, options: argparse.Namespace) -> None:
    measure_cost(program, options.work, options.cost_seconds, Profiler(options.label, options.causal))


def coz(program: Program, options: argparse.Namespace) -> None:
    record(program, options.work, options.seconds, Profiler(COZ_LABEL, Path(options.coz), is_coz=True))


STEPS: dict[str, Callable[[Program, argparse.Namespace], None]] = {
    step.__name__: step for step in (build, gains, profile, attach, cost, coz)
}


def run_step(step: str, programs: Sequence[Program], options: argparse.Namespace) -> bool:
    """One program's failure does not keep the others from their turn."""
    is_whole = True
    for program in programs:
        print(f"{time.strftime('%T')} {step} {program.name}", file=sys.stderr)
        try:
            if step != "build" and not Build(program.source, options.work).is_done():
                raise CorpusError("its build is missing or out of date. Run the step `build`")
            STEPS[step](program, options)
        except CorpusError as error:
            print(f"corpus: {program.name}: {error}", file=sys.stderr)
            is_whole = False
    return is_whole


def score(programs: Sequence[Program], options: argparse.Namespace) -> bool:
    scores, is_whole = {}, True
    for label in dict.fromkeys([options.label, *(options.beside or [COZ_LABEL])]):
        replays = {program.name: replay(program, options.work, label, options.causal) for program in programs}
        if kept := [scored for scored in replays.values() if scored]:
            scores[label] = kept
        is_wanted = kept or label == options.label or options.beside
        if is_wanted and (missing := [name for name, scored in replays.items() if not scored]):
            print(f"corpus: no current real gains or {label} recording of {', '.join(missing)}", file=sys.stderr)
            is_whole = False
    if scores:
        print(scorecard.markdown(scores))
        if options.json:
            options.json.write_text(scorecard.as_json(scores) + "\n")
    return is_whole


def positive(text: str) -> float:
    if not 0 < (seconds := float(text)) <= 86400:
        raise argparse.ArgumentTypeError("give more than 0 seconds, and at most a day")
    return seconds


def parse_options() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    names = [program.name for program in PROGRAMS]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("step", choices=[*STEPS, "score", "all"], metavar="STEP")
    add("programs", nargs="*", metavar="PROGRAM", help=f"{', '.join(names)}; tuning or held-out (default: all)")
    add("--causal", type=Path, default=HERE.parent.parent / "build/bin/causal", help="(default: build/bin/causal)")
    add("--coz", default=shutil.which("coz"), help="Coz's launcher (default: from PATH)")
    add("--work", type=Path, default=cache / "causal/corpus", help="for builds and results (default: %(default)s)")
    add("--label", default="causal", help="the name that recordings of --causal are kept under (default: causal)")
    add("--beside", action="append", metavar="LABEL", help="other recordings to score (default: Coz, if kept)")
    add("--json", type=Path, metavar="FILE", help="write the scorecard here too")
    add("--seconds", type=positive, default=30, help="of each recording (default: 30)")
    add("--attach-flags", default="", help="as in --attach-flags='--max-slowdown 20' (default: none)")
    add("--gain-seconds", type=positive, default=50, help="of timing in all, for a program's real gains (default: 50)")
    add("--round-seconds", type=positive, default=300, help="the same, where it takes whole runs (default: 300)")
    add("--cost-seconds", type=positive, default=10, help="of timing in all, for a program's cost (default: 10)")
    options = parser.parse_intermixed_args()
    if unknown := set(options.programs) - {*names, "tuning", "held-out"}:
        parser.error(f"there is no program {', '.join(sorted(unknown))}. Choose from {', '.join(names)}")
    if options.step in ("profile", "attach", "cost", "score", "all") and not options.causal.is_file():
        parser.error(f"{options.causal} is missing. Build it, or name another with --causal")
    if options.step == "coz" and not options.coz:
        parser.error("Coz is not on PATH. Install Debian's coz-profiler, or name it with --coz")
    options.work, options.causal = options.work.resolve(), options.causal.resolve()
    options.coz = options.coz and Path(options.coz).resolve()
    return options


def main() -> int:
    options = parse_options()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # Unwinding ends the programs that run.
    programs = [
        program
        for program in PROGRAMS
        if not options.programs or {program.name, "held-out" if program.is_held_out else "tuning"} & {*options.programs}
    ]
    usual = [step for step in STEPS if step != "attach" and (step != "coz" or options.coz)]
    steps = usual if options.step == "all" else [step for step in STEPS if step == options.step]
    is_whole = all([run_step(step, programs, options) for step in steps])
    if options.step in ("score", "all"):
        is_whole &= score(programs, options)
    return 0 if is_whole else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CorpusError as failure:
        sys.exit(f"corpus: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
