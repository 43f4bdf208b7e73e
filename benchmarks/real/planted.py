#!/usr/bin/env python3
"""Plant three slowdowns in each of three real programs, and compare the predicted gain of removing each with the real.

The profile is made with default flags and no hint. The real gain is the median over alternating slices, with and
without the slowdown, of a second copy that is not profiled. A shared machine's speed changes the real gains from minute
to minute, so the two copies take turns of about a second, each stopped while the other runs.
Needs Debian's dpkg-dev, tcl, libevent-dev and libmemcached-tools.
"""

import argparse
import json
import math
import mmap
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from subjects import HERE, SUBJECTS, Edit, Subject

SWITCHES = 8
BOARD_BYTES = 8 * SWITCHES * 65
SETTLE, SLICE = 0.04, 0.12


class Copy:
    """One running copy of a subject under load, with all its slowdowns on. It ends by itself after `seconds`."""

    def __init__(
        self, subject: Subject, folder: Path, seconds: int, under: Sequence[str | Path] = (), through: str = ""
    ) -> None:
        with tempfile.NamedTemporaryFile(dir=folder, prefix="board", delete=False) as file:
            file.write((1).to_bytes(8, sys.byteorder) * SWITCHES + bytes(BOARD_BYTES - 8 * SWITCHES))
            file.flush()
            self.board = memoryview(mmap.mmap(file.fileno(), 0)).cast("l")
        self.board_file = Path(file.name)
        self.process = subprocess.Popen(
            [*under, "bash", "-c", subject.load],
            cwd=folder,
            env=os.environ | {"PLANT_FILE": file.name, "SECONDS_TO_RUN": str(seconds), "THROUGH": through},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    @contextmanager
    def turn(self) -> Iterator[None]:
        os.killpg(self.process.pid, signal.SIGCONT)
        yield
        os.killpg(self.process.pid, signal.SIGSTOP)

    def rate(self, without: int | None) -> float:
        for number in range(SWITCHES):
            self.board[number] = int(number != without)
        time.sleep(SETTLE)
        done, began = sum(self.board[SWITCHES::SWITCHES]), time.perf_counter()
        time.sleep(SLICE)
        return (sum(self.board[SWITCHES::SWITCHES]) - done) / (time.perf_counter() - began)

    def close(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGTERM)
            os.killpg(self.process.pid, signal.SIGCONT)
        self.process.wait()
        self.board_file.unlink()


def profile_and_measure(causal: Path, subject: Subject, folder: Path, seconds: int) -> list[float]:
    """Leaves the profile in the folder, and returns the real gains."""
    gains: list[list[float]] = [[] for _ in subject.plants()]
    limit = 3 * seconds + 10
    with closing(Copy(subject, folder, limit)) as plain:
        with plain.turn():
            time.sleep(2)
        with closing(Copy(subject, folder, limit, under=[causal, "run", "---"])) as profiled:
            for _ in range(seconds):
                with profiled.turn():
                    time.sleep(1)
                with plain.turn():
                    before = plain.rate(None)
                    for number, seen in enumerate(gains):
                        faster, after = plain.rate(number), plain.rate(None)
                        seen.append(1 - (before + after) / 2 / faster)
                        before = after
    return [statistics.median(seen) for seen in gains]


def location(folder: Path, plant: Edit) -> str:
    lines = (folder / plant.file).read_text().split("\n")
    return f"{Path(plant.file).name}:{lines.index(plant.code + ';') + 1}"


def predictions(causal: Path, profile: Path, places: Sequence[str]) -> tuple[list[float], str]:
    """The gain that the report gives each place (none if it was never tried), and the place that it ranks first."""
    done = subprocess.run([causal, "report", "--json", "-i", profile], capture_output=True, text=True, check=False)
    points = json.loads(done.stdout)["points"] if done.returncode == 0 else []
    ranking = {Path(target["location"]).name: target["best_gain"] for point in points for target in point["targets"]}
    return [ranking.get(place, 0.0) for place in places], next(iter(ranking), "nothing")


def examine(subject: Subject, options: argparse.Namespace) -> tuple[dict[str, list[float]], bool]:
    """Prints the subject's rows. Returns each profiler's errors in points, and whether ours ranked the best first."""
    causal = options.causal.resolve()
    folder = subject.make(options.work.resolve(), causal.parent.parent / "include")
    places = [location(folder, plant) for plant in subject.plants()]
    profiles = {"causal": folder / "profile.jsonl"} | ({"Coz": folder / "profile.coz"} if options.coz else {})
    for profile in profiles.values():
        profile.unlink(missing_ok=True)
    real = profile_and_measure(causal, subject, folder, options.seconds)
    if options.coz:  # It follows no child, so it starts the program itself.
        with closing(Copy(subject, folder, options.seconds, through="coz run ---")) as copy:
            copy.process.wait()
    said = {name: predictions(causal, profile, places) for name, profile in profiles.items()}
    for number, place in enumerate(places):
        cells = " ".join(f"{gains[number] * 100:8.1f}" for gains, _ in said.values())
        print(f"{subject.package:10} {place:28} {real[number] * 100:8.1f} {cells}")
    best = places[real.index(max(real))]
    print(f"  best: {best};", "; ".join(f"{name} ranks {first} first" for name, (_, first) in said.items()), flush=True)
    errors = {name: [(a - b) * 100 for a, b in zip(gains, real, strict=True)] for name, (gains, _) in said.items()}
    return errors, said["causal"][1] == best


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("causal", type=Path, help="path of `causal`")
    parser.add_argument("packages", nargs="*", help="sqlite3, memcached or xz-utils (default: all)")
    parser.add_argument("--coz", action="store_true", help="put Debian's Coz beside ours, read by the same report")
    parser.add_argument("--seconds", type=int, default=30, help="of each run")
    parser.add_argument("--work", type=Path, default=HERE.parent.parent / "build/real", help="where to build")
    options = parser.parse_intermixed_args()
    subjects = [subject for subject in SUBJECTS if not options.packages or subject.package in options.packages]
    if not subjects:
        parser.error("no such package")
    print(f"{'program':10} {'slowdown':28} {'real':>8} {'causal':>8}", f"{'Coz':>8}" if options.coz else "")
    results = [examine(subject, options) for subject in subjects]
    roots = {
        name: math.sqrt(statistics.fmean(e**2 for errors, _ in results for e in errors[name])) for name in results[0][0]
    }
    print("root-mean-square error:", ", ".join(f"{name} {root:.1f} points" for name, root in roots.items()))
    return 0 if roots["causal"] <= 2 and all(is_right for _, is_right in results) else 1


if __name__ == "__main__":
    sys.exit(main())
