"""Scores a kept recording with the estimator of any `causal`. No program runs."""

import json
import statistics
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from results import Cost, Gains, Results, Run
from scoring import (
    EMPTY_REPORT,
    PlaceScore,
    ProgramScore,
    gain,
    gives_intervals,
    predict,
    real_gains,
    targets_of,
    verdict_share,
)
from subject import CorpusError, Program


def report_of(causal: Path, profile: Path, kind: str) -> Mapping[str, Any]:
    if not profile.exists() or profile.stat().st_size == 0:  # The profiler failed before it wrote anything.
        return EMPTY_REPORT
    command: list[str | Path] = [causal, "report", "--json", "--by", kind, "-i", profile]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if not done.stdout:
        raise CorpusError(f"{causal} gave no report of {profile}: {done.stderr.strip()}")
    return dict(json.loads(done.stdout))


def cut_to(speedup: float, report: Mapping[str, Any]) -> Mapping[str, Any]:
    """Scales down the gains that are stated for a larger speedup than the real one."""
    for target in targets_of(report):
        for name in ("best_gain", "best_gain_low", "best_gain_high"):
            if target[name] is not None and target["best_speedup"] > speedup:
                target[name] *= speedup / target["best_speedup"]
    return report


def replay(program: Program, work: Path, label: str, causal: Path) -> ProgramScore | None:
    """None unless both the real gains and the recording are kept."""
    results = Results(program, work)
    gains, run, cost = results.read(Gains), results.read(Run, label), results.read(Cost, label)
    if gains is None or run is None or not gives_intervals(gains.blocks):
        return None
    report, calls = (
        cut_to(program.speedup, report_of(causal, results.profile(label), kind)) for kind in ("line", "call")
    )
    places = [
        PlaceScore(place.name, place.nature, locations, real, predict(report, locations, calls))
        for place, locations, real in zip(program.places, gains.locations, real_gains(gains.blocks), strict=True)
    ]
    cost_blocks = cost.blocks if cost and cost.profiler == run.profiler else []
    plain_rate = run.plain_rate or statistics.fmean(block[0] for block in gains.blocks)
    return ProgramScore(
        name=program.name,
        is_held_out=program.is_held_out,
        places=places,
        verdict_share=verdict_share(report),
        cost=gain(*zip(*cost_blocks, strict=True)) if gives_intervals(cost_blocks) else None,
        loss=None if run.rate is None else 1 - run.rate / plain_rate,
        failure=run.failure,
    )
