"""Writes the scores as Markdown for the manual, and as JSON."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict

from scoring import Count, Interval, Prediction, ProgramScore, Spread, Summary, summarise

Scores = Mapping[str, Sequence[ProgramScore]]  # By the label of the recordings.


def fraction(count: Count) -> str:
    return f"{count.count} of {count.of}"


def median_and_range(spread: Spread | None) -> str:
    return f"{spread.median:.0%} ({spread.least * 100:.0f} to {spread.most * 100:.0f})" if spread else ""


def with_reach(interval: Interval | None) -> str:
    return f"{interval.value * 100:.1f} ±{interval.reach * 100:.1f}" if interval else ""


def prediction(said: Prediction) -> str:
    if said.verdict is None:
        return "no figure"
    reach = "?" if said.low is None or said.high is None else f"{(said.high - said.low) * 50:.1f}"
    mark = "†" if said.is_partial else ""
    rank = f"rank {said.rank}" if said.rank else "as a call"
    return f"{said.gain * 100:.1f} ±{reach}{mark}, {said.verdict.replace('-', ' ')}, {rank}"


MEASURES: dict[str, Callable[[Summary], str]] = {
    "RMS error, in points": lambda s: f"{s.rms_error * 100:.1f}",
    "RMS reach of the real gains' own intervals": lambda s: f"{s.rms_real_reach * 100:.1f}",
    "The 95% interval holds the real gain": lambda s: fraction(s.held),
    "The same, allowing for the real gain's error": lambda s: fraction(s.held_within_real_error),
    "The best place leads the other places": lambda s: fraction(s.best_leads_places),
    "The best place leads the whole report": lambda s: fraction(s.best_leads_report),
    "False gains": lambda s: fraction(s.false_gains),
    "Real gains denied": lambda s: fraction(s.denied_gains),
    "Places with no figure": lambda s: fraction(s.no_figure),
    "Places with a partial figure (†)": lambda s: fraction(s.partial),
    "Runs that failed": lambda s: fraction(s.failed_runs),
    "Sampled time with a verdict": lambda s: median_and_range(s.verdict_share),
    "Cost before any experiment": lambda s: median_and_range(s.cost),
    "Throughput lost during the run": lambda s: median_and_range(s.loss),
}


def table(heads: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int) -> str:
    rule = ["---"] * text_columns + ["---:"] * (len(heads) - text_columns)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (heads, rule, *rows))


def summaries(programs: Sequence[ProgramScore]) -> dict[str, Summary]:
    groups = {
        "tuning": [program for program in programs if not program.is_held_out],
        "held out": [program for program in programs if program.is_held_out],
        "all": programs,
    }
    return {name: summarise(group) for name, group in groups.items() if group}


def summary_table(scores: Scores) -> str:
    columns = {f"{label}, {group}": s for label in scores for group, s in summaries(scores[label]).items()}
    return table(["Measure", *columns], ([name, *map(cell, columns.values())] for name, cell in MEASURES.items()), 1)


def title(program: ProgramScore) -> str:
    return f"{program.name} (held out)" if program.is_held_out else program.name


def program_table(scores: Scores) -> str:
    rows = [
        [
            title(program),
            label + (" (failed)" if program.failure else ""),
            f"{summarise([program]).rms_error * 100:.1f}",
            f"{program.verdict_share * 100:.0f}",
            with_reach(program.cost),
            "" if program.loss is None else f"{program.loss * 100:.0f}",
        ]
        for label, programs in scores.items()
        for program in programs
    ]
    heads = ["Program", "Profiler", "RMS error", "With a verdict, %", "Cost before, %", "Throughput lost, %"]
    return table(heads, rows, 2)


def place_table(scores: Scores) -> str:
    by_name = [{program.name: program for program in programs} for programs in scores.values()]
    every = {name: program for programs in by_name for name, program in programs.items()}
    rows = [
        [
            title(program) if number == 0 else "",
            f"{place.name} ({place.nature})",
            ", ".join(f"`{location}`" for location in place.locations),
            with_reach(place.real),
            *(prediction(scored[name].places[number].said) if name in scored else "not run" for scored in by_name),
        ]
        for name, program in every.items()
        for number, place in enumerate(program.places)
    ]
    return table(["Program", "Place", "Lines", "Real gain, %", *scores], rows, 3)


def markdown(scores: Scores) -> str:
    return "\n\n".join(write(scores) for write in (summary_table, program_table, place_table))


def as_json(scores: Scores) -> str:
    profilers = {
        label: {
            "summary": {group: asdict(summary) for group, summary in summaries(programs).items()},
            "programs": [asdict(program) for program in programs],
        }
        for label, programs in scores.items()
    }
    return json.dumps(profilers, indent=1)
