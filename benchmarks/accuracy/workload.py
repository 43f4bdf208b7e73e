"""Builds a workload, times a real speedup of its marked line, and asks a profiler to predict the same."""

import json
import os
import re
import shlex
import signal
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
SPEEDUPS = (30, 70)
MEASURES = ("mean", "p50", "p95", "p99")

Gains = dict[str, dict[int, float]]  # By measure, then by speedup in percent.
Word = str | Path


def run(command: Sequence[Word], folder: Path, seconds: float, **settings: str) -> str | None:
    """Returns the command's output, or None if it failed or hung."""
    child = subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | {"TRUTH_SECONDS": str(seconds)} | settings,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        start_new_session=True,
    )
    try:
        output = child.communicate(timeout=seconds + 20)[0]
    except subprocess.TimeoutExpired:
        os.killpg(child.pid, signal.SIGKILL)
        child.wait()
        return None
    return output if child.returncode == 0 else None


def coz_costs(profile: Path) -> dict[int, float]:
    """Pools the raw records of Coz's older format, for want of a report that a program can read."""
    time: dict[int, float] = defaultdict(float)
    visits: dict[int, float] = defaultdict(float)
    speedup, duration = 0, 0.0
    for line in profile.read_text().splitlines() if profile.exists() else ():
        kind, *pairs = line.split("\t")
        fields = dict(pair.split("=", 1) for pair in pairs)
        if kind == "experiment":
            speedup, duration = round(float(fields["speedup"]) * 100), float(fields["duration"])
        elif kind == "throughput-point":
            time[speedup] += duration
            visits[speedup] += float(fields["delta"])
        elif kind == "latency-point":
            time[speedup] += duration * float(fields["difference"])
            visits[speedup] += float(fields["arrivals"])
    return {s: time[s] / visits[s] for s in time if visits[s]}


@dataclass
class Workload:
    """Comments in the source may set `flags`, `compiler`, `start`, `slice` (in ms) and `seconds`."""

    source: Path
    folder: Path

    def setting(self, name: str, otherwise: str = "") -> str:
        found = re.search(rf"^// {name}: (.*)", self.source.read_text(), re.MULTILINE)
        return found[1] if found else otherwise

    @property
    def target(self) -> str:
        lines = self.source.read_text().splitlines()
        return f"{self.source.name}:{next(n for n, code in enumerate(lines, 1) if '// TARGET' in code)}"

    def build(self, headers: Path, name: str, *flags: str) -> list[Word]:
        """Returns the command that starts it."""
        program = self.folder / name
        command: list[Word]
        if self.source.suffix == ".rs":
            crate = HERE.parent.parent / "libcoz/bindings/rust/src/lib.rs"
            rustc: list[Word] = ["rustc", "--edition=2021", "-O", "-g", "-L."]
            subprocess.run([*rustc, "--crate-type=lib", "--crate-name=causal", crate], cwd=self.folder, check=True)
            command = [*rustc, "--extern=causal", self.source, "-o", program]
        else:
            command = [self.setting("compiler", "g++"), "-std=c++20", "-O2", "-g", "-pthread", f"-I{HERE}"]
            command += [f"-I{headers}", self.source, "-o", program, *flags, *self.setting("flags").split()]
        subprocess.run(command, cwd=self.folder, check=True)
        return [*shlex.split(self.setting("start")), program]

    def real_gains(self, program: Sequence[Word], seconds: float, steps: Sequence[int] = SPEEDUPS) -> Gains:
        """Each gain is taken against the slice of baseline just before it, so drift cancels."""
        speedups = " ".join(map(str, (0, *steps)))
        output = run(program, self.folder, seconds, TRUTH_SPEEDUPS=speedups, TRUTH_SLICE_MS=self.setting("slice", "80"))
        if not output:
            raise SystemExit(f"{self.source.name} does not run by itself")
        rounds = [[[float(x) for x in cost.split(",")] for cost in line.split()] for line in output.splitlines()]
        return {
            measure: {s: statistics.median(1 - r[i][m] / r[0][m] for r in rounds) for i, s in enumerate(steps, 1)}
            for m, measure in enumerate(MEASURES[: len(rounds[0][0])])
        }

    def ranking(
        self, causal: Path, program: Sequence[Word], seconds: float, *flags: str, by: str = "line"
    ) -> list[dict[str, Any]]:
        profile = self.folder / "profile.jsonl"
        profile.unlink(missing_ok=True)
        run([causal, "run", "-o", profile, *flags, "---", *program], self.folder, seconds)
        report = run([causal, "report", "--json", "--by", by, "-i", profile], self.folder, 10)
        return [target for point in json.loads(report)["points"] for target in point["targets"]] if report else []

    def warnings(self) -> list[str]:
        """The ids of those that stood at the end of the last profile."""
        records = map(json.loads, (self.folder / "profile.jsonl").read_text().splitlines())
        return [name for name, cause in {r["note"]: r.get("cause") for r in records if "note" in r}.items() if cause]

    def causal_gains(self, causal: Path, program: Sequence[Word], seconds: float, *flags: str) -> Gains:
        speedups = ",".join(map(str, (0, *SPEEDUPS)))
        for target in self.ranking(
            causal, program, seconds, "--fixed-line", self.target, "--speedups", speedups, *flags
        ):
            curves = {"mean": target["curve"]} | target.get("percentiles", {})
            return {
                name: {round(step["speedup"] * 100): step["gain"] for step in curve}
                for name, curve in curves.items()
                if curve
            }
        return {}

    def coz_gains(self, program: Sequence[Word], seconds: float) -> Gains:
        profile = self.folder / "profile.coz"
        profile.unlink(missing_ok=True)
        for speedup in (0, *SPEEDUPS):  # It takes one speedup a run.
            flags = ["--fixed-line", self.target, "--fixed-speedup", str(speedup)]
            run(["coz", "run", "-o", profile, *flags, "---", *program], self.folder, seconds / 3)
        costs = coz_costs(profile)
        return {"mean": {s: 1 - cost / costs[0] for s, cost in costs.items()}} if costs.get(0) else {}
