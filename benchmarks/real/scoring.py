"""The arithmetic of the scorecard. It runs nothing and reads no file. Gains are fractions."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

POINT = "work"  # As plant.c names it.
EMPTY_REPORT: Mapping[str, Any] = {"points": []}
LEAST_GAIN, CLEAR_GAIN = 0.005, 0.03  # The report's own bounds for "gain" and "no gain".
T_FOR_FEW = (12.706, 4.303, 3.182, 2.776, 2.571)  # Student's t at 97.5%, for 1 to 5 degrees of freedom.


def student_t(degrees: int) -> float:
    if degrees <= len(T_FOR_FEW):
        return T_FOR_FEW[degrees - 1]
    # The Cornish-Fisher expansion: Abramowitz and Stegun, 26.7.5.
    z = statistics.NormalDist().inv_cdf(0.975)
    terms = ((z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384)
    return z + math.fsum(term / degrees**power for power, term in enumerate(terms, 1))


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float

    @property
    def reach(self) -> float:
        return (self.high - self.low) / 2


def gain(slower: Sequence[float], faster: Sequence[float]) -> Interval:
    """The share of the time per visit that goes away, from the two rates in each block, with its 95% interval."""
    ratio = sum(slower) / sum(faster)
    residuals = [a - ratio * b for a, b in zip(slower, faster, strict=True)]
    error = statistics.stdev(residuals) / math.sqrt(len(faster)) / statistics.fmean(faster)
    reach = student_t(len(faster) - 1) * error
    return Interval(1 - ratio, 1 - ratio - reach, 1 - ratio + reach)


def gives_intervals(blocks: Sequence[Sequence[float]]) -> bool:
    """It takes two blocks, and some work done in every arm."""
    return len(blocks) >= 2 and all(map(any, zip(*blocks, strict=True)))


def real_gains(blocks: Sequence[Sequence[float]]) -> list[Interval]:
    """A block is the rate with every place present, and then the rate without each."""
    present, *removed = zip(*blocks, strict=True)
    return [gain(present, rates) for rates in removed]


@dataclass(frozen=True)
class Prediction:
    """What a report says of removing a place. With no figure it says 0, and has no interval, verdict or rank."""

    gain: float = 0
    low: float | None = None
    high: float | None = None
    verdict: str | None = None
    rank: int | None = None
    is_partial: bool = False  # Some line has no figure, or was never tried at a full speedup.


def targets_of(report: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [target for point in report["points"] if point["name"] == POINT for target in point["targets"]]


def stops_short(target: Mapping[str, Any]) -> bool:
    return target["levels_off_at"] is None and max((step["speedup"] for step in target["curve"]), default=0) < 1


def found_in(report: Mapping[str, Any], locations: Sequence[str]) -> list[tuple[int, Mapping[str, Any]]]:
    """The targets at these locations that have a figure, with their ranks."""
    return [
        (rank, target)
        for rank, target in enumerate(targets_of(report), 1)
        if PurePath(target["location"]).name in locations and target["best_gain"] is not None
    ]


def predict(report: Mapping[str, Any], locations: Sequence[str], calls: Mapping[str, Any] = EMPTY_REPORT) -> Prediction:
    """The gain that the report prints, never extrapolated. Lines add up, and the best ranked gives rank and verdict.

    Removing a call removes all beneath it. So where that is most of a line's time, the report by call has its gain.
    """
    ranked = found_in(report, locations)
    by_location = {target["location"]: target for _, target in ranked}
    for _, call in found_in(calls, locations):
        line = by_location.get(call["location"])
        if line is None or call["sample_share"] > 2 * line["sample_share"]:
            by_location[call["location"]] = call
    lines = list(by_location.values())
    if not lines:
        return Prediction()
    total = math.fsum(line["best_gain"] for line in lines)
    low = high = None
    if all(line["best_gain_low"] is not None and line["best_gain_high"] is not None for line in lines):
        low = total - math.hypot(*(line["best_gain"] - line["best_gain_low"] for line in lines))
        high = total + math.hypot(*(line["best_gain_high"] - line["best_gain"] for line in lines))
    is_partial = len(lines) < len(locations) or any(map(stops_short, lines))
    return Prediction(total, low, high, lines[0]["verdict"], ranked[0][0] if ranked else None, is_partial)


def verdict_share(report: Mapping[str, Any]) -> float:
    """Of the sampled time, the part on lines that have a verdict. Time that was given to no line has none."""
    return math.fsum(t["sample_share"] or 0 for t in targets_of(report) if t["verdict"] != "not-enough-data")


@dataclass(frozen=True)
class PlaceScore:
    name: str
    nature: str
    locations: list[str]
    real: Interval
    said: Prediction

    @property
    def error(self) -> float:
        return self.said.gain - self.real.value

    def is_held(self, real_reach: float = 0) -> bool:
        """Whether the predicted interval holds the real gain, once widened by an independent error of that."""
        if self.said.low is None or self.said.high is None:
            return False
        reach = self.said.gain - self.said.low if self.error > 0 else self.said.high - self.said.gain
        return abs(self.error) <= math.hypot(reach, real_reach)


@dataclass(frozen=True)
class ProgramScore:
    name: str
    is_held_out: bool
    places: list[PlaceScore]
    verdict_share: float
    cost: Interval | None
    loss: float | None
    failure: str

    def rank_of_best(self) -> int | None:
        """Where the report has the best place. Any whose real interval reaches the largest real gain may be that."""
        largest = max(place.real.value for place in self.places)
        return min((p.said.rank for p in self.places if p.said.rank and p.real.high >= largest), default=None)

    def best_leads_places(self) -> bool:
        ranks = [place.said.rank for place in self.places if place.said.rank]
        return bool(ranks) and self.rank_of_best() == min(ranks)


@dataclass(frozen=True)
class Count:
    count: int
    of: int


def count(facts: Sequence[bool]) -> Count:
    return Count(sum(facts), len(facts))


@dataclass(frozen=True)
class Spread:
    """Over the programs that have the figure."""

    median: float
    least: float
    most: float


def spread(values: Sequence[float]) -> Spread | None:
    return Spread(statistics.median(values), min(values), max(values)) if values else None


@dataclass(frozen=True)
class Summary:
    rms_error: float
    rms_real_reach: float
    held: Count
    held_within_real_error: Count
    best_leads_places: Count
    best_leads_report: Count
    false_gains: Count
    denied_gains: Count
    no_figure: Count
    partial: Count
    failed_runs: Count
    verdict_share: Spread | None
    cost: Spread | None
    loss: Spread | None


def root_mean_square(values: Sequence[float]) -> float:
    return math.sqrt(statistics.fmean(value**2 for value in values))


def summarise(programs: Sequence[ProgramScore]) -> Summary:
    places = [place for program in programs for place in program.places]
    without_gain = [place for place in places if place.real.low < LEAST_GAIN and place.real.high < CLEAR_GAIN]
    with_gain = [place for place in places if place.real.low > CLEAR_GAIN]
    return Summary(
        rms_error=root_mean_square([place.error for place in places]),
        rms_real_reach=root_mean_square([place.real.reach for place in places]),
        held=count([place.is_held() for place in places]),
        held_within_real_error=count([place.is_held(place.real.reach) for place in places]),
        best_leads_places=count([program.best_leads_places() for program in programs]),
        best_leads_report=count([program.rank_of_best() == 1 for program in programs]),
        false_gains=count([place.said.verdict == "gain" for place in without_gain]),
        denied_gains=count([place.said.verdict in ("no-gain", "contention") for place in with_gain]),
        no_figure=count([place.said.verdict is None for place in places]),
        partial=count([place.said.is_partial for place in places]),
        failed_runs=count([bool(program.failure) for program in programs]),
        verdict_share=spread([program.verdict_share for program in programs]),
        cost=spread([program.cost.value for program in programs if program.cost]),
        loss=spread([program.loss for program in programs if program.loss is not None]),
    )
