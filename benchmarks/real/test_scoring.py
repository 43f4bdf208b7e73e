"""The scorecard's arithmetic. Needs no corpus: python3 -m unittest discover -s benchmarks/real"""

import json
import random
import unittest
from typing import Any

import scorecard
from scoring import (
    Count,
    Interval,
    PlaceScore,
    Prediction,
    ProgramScore,
    gain,
    gives_intervals,
    predict,
    real_gains,
    student_t,
    summarise,
    verdict_share,
)
from subject import Anchor, CorpusError, Plant


def target(location: str, best: float, reach: float | None = 0.01, **fields: object) -> dict[str, Any]:
    return {
        "location": f"/src/{location}",
        "best_gain": best,
        "best_gain_low": None if reach is None else best - reach,
        "best_gain_high": None if reach is None else best + reach,
        "levels_off_at": None,
        "curve": [{"speedup": 0}, {"speedup": 1}],
        "verdict": "gain",
        "sample_share": 0.1,
    } | fields


def report(*targets: dict[str, Any]) -> dict[str, Any]:
    return {"points": [{"name": "other", "targets": [target("a.c:1", 0.9)]}, {"name": "work", "targets": targets}]}


def place(real: float, said: float, rank: int = 1, verdict: str = "gain") -> PlaceScore:
    prediction = Prediction(said, said - 0.02, said + 0.02, verdict, rank)
    return PlaceScore("place", "loop", ["a.c:1"], Interval(real, real - 0.015, real + 0.015), prediction)


def unseen(real: float) -> PlaceScore:
    return PlaceScore("unseen", "wait", ["b.c:2"], Interval(real, real - 0.015, real + 0.015), Prediction())


def program(*places: PlaceScore, is_held_out: bool = False) -> ProgramScore:
    return ProgramScore(f"program{is_held_out}", is_held_out, list(places), 0.5, None, 0.2, "")


class RealGains(unittest.TestCase):
    def test_t_matches_the_tables(self) -> None:
        for degrees, expected in ((1, 12.706), (5, 2.571), (6, 2.447), (10, 2.228), (30, 2.042), (1000, 1.962)):
            self.assertAlmostEqual(student_t(degrees), expected, delta=0.002)

    def test_a_gain_is_the_share_of_the_time_that_goes_away(self) -> None:
        doubled, same, halved = real_gains([[100, 200, 100, 50], [50, 100, 50, 25]])
        self.assertEqual((doubled, same.value, halved.value), (Interval(0.5, 0.5, 0.5), 0, -1))

    def test_the_interval_holds_19_times_in_20_while_the_machine_drifts(self) -> None:
        noise = random.Random(1)
        held = 0
        for _ in range(2000):
            speeds = [noise.uniform(70, 130) for _ in range(8)]
            slower = [speed * noise.gauss(1, 0.05) for speed in speeds]
            found = gain(slower, [speed * noise.gauss(1, 0.05) / 0.8 for speed in speeds])
            held += found.low <= 0.2 <= found.high
        self.assertAlmostEqual(held / 2000, 0.95, delta=0.015)

    def test_one_block_or_an_arm_with_no_work_gives_no_interval(self) -> None:
        self.assertFalse(gives_intervals([[1, 2]]))
        self.assertFalse(gives_intervals([[1, 0], [1, 0]]))
        self.assertTrue(gives_intervals([[1, 0], [0, 1]]))


class Predictions(unittest.TestCase):
    def test_a_place_is_found_by_its_point_file_and_line(self) -> None:
        said = predict(report(target("a.c:11", 0.5), target("aa.c:1", 0.4), target("a.c:1", 0.25, 0.125)), ["a.c:1"])
        self.assertEqual(said, Prediction(0.25, 0.125, 0.375, "gain", 3, is_partial=False))

    def test_no_figure_is_a_prediction_of_nothing(self) -> None:
        self.assertEqual(predict(report(), ["a.c:1"]), Prediction(0, None, None, None, None))

    def test_a_smaller_speedup_is_marked_and_not_extrapolated(self) -> None:
        curve = [{"speedup": 0}, {"speedup": 0.5}]
        said = predict(report(target("a.c:1", 0.1, curve=curve)), ["a.c:1"])
        self.assertEqual((said.gain, said.is_partial), (0.1, True))
        self.assertFalse(predict(report(target("a.c:1", 0.1, curve=curve, levels_off_at=0.3)), ["a.c:1"]).is_partial)

    def test_lines_add_up_and_their_errors_in_quadrature(self) -> None:
        said = predict(report(target("a.c:1", 0.2, 0.03), target("a.c:2", 0.1, 0.04)), ["a.c:1", "a.c:2", "a.c:3"])
        for found, expected in ((said.gain, 0.3), (said.low, 0.25), (said.high, 0.35)):
            self.assertAlmostEqual(found or 0, expected)
        self.assertEqual((said.rank, said.is_partial), (1, True))

    def test_a_call_gives_the_gain_where_most_of_the_time_is_beneath_its_line(self) -> None:
        lines = report(target("a.c:1", 0.01), target("a.c:2", 0.2))
        calls = report(target("a.c:1", 0.3, sample_share=0.5), target("a.c:2", 0.4), target("a.c:3", 0.1))
        said = [predict(lines, [location], calls) for location in ("a.c:1", "a.c:2", "a.c:3")]
        self.assertEqual([(one.gain, one.rank) for one in said], [(0.3, 1), (0.2, 2), (0.1, None)])

    def test_one_line_without_an_interval_leaves_the_place_without(self) -> None:
        self.assertIsNone(predict(report(target("a.c:1", 0.2), target("a.c:2", 0.1, None)), ["a.c:1", "a.c:2"]).low)

    def test_lines_that_need_data_have_no_verdict(self) -> None:
        lines = [
            target("a.c:1", 0, verdict=verdict) for verdict in ("gain", "no-gain", "contention", "not-enough-data")
        ]
        self.assertAlmostEqual(verdict_share(report(*lines)), 0.3)


class Summaries(unittest.TestCase):
    def test_a_place_with_no_figure_counts_against_the_error_and_the_interval(self) -> None:
        summary = summarise([program(place(0.2, 0.21), unseen(0.07))])
        self.assertAlmostEqual(summary.rms_error, 0.05)
        self.assertEqual((summary.held, summary.no_figure), (Count(1, 2), Count(1, 2)))

    def test_the_real_gains_error_is_allowed_for_apart(self) -> None:
        summary = summarise([program(place(0.2, 0.224), place(0.2, 0.176), place(0.2, 0.226))])
        self.assertEqual((summary.held, summary.held_within_real_error), (Count(0, 3), Count(2, 3)))

    def test_an_uneven_interval_is_judged_on_the_side_of_the_real_gain(self) -> None:
        said = Prediction(0.2, 0.1, 0.21, "gain", 1)
        held = [PlaceScore("", "", [], Interval(real, real, real), said).is_held() for real in (0.12, 0.22)]
        self.assertEqual(held, [True, False])

    def test_the_best_place_leads_the_places_or_the_whole_report(self) -> None:
        first = program(place(0.3, 0.3, rank=1), place(0.1, 0.1, rank=2))
        behind_another_line = program(place(0.3, 0.3, rank=2), place(0.1, 0.1, rank=3))
        tied = program(place(0.3, 0.3, rank=2), place(0.29, 0.3, rank=1))
        beaten = program(place(0.3, 0.1, rank=2), place(0.1, 0.3, rank=1))
        summary = summarise([first, behind_another_line, tied, beaten, program(unseen(0.3))])
        self.assertEqual((summary.best_leads_places, summary.best_leads_report), (Count(3, 5), Count(2, 5)))

    def test_wrong_verdicts_are_counted_only_where_the_real_gain_is_clear(self) -> None:
        nothing = [place(0, 0.05), place(0, 0, verdict="no-gain")]
        unclear = [place(0.025, 0.05), place(0.025, 0, verdict="no-gain")]
        much = [place(0.2, -0.07, verdict="contention"), place(0.2, 0.2), unseen(0.2)]
        summary = summarise([program(*nothing, *unclear, *much)])
        self.assertEqual((summary.false_gains, summary.denied_gains), (Count(1, 2), Count(1, 3)))

    def test_held_out_programs_are_reported_apart(self) -> None:
        scores = {"ours": [program(place(0.2, 0.21)), program(unseen(0.07), is_held_out=True)]}
        self.assertIn("| RMS error, in points | 1.0 | 7.0 | 5.0 |", scorecard.markdown(scores))
        self.assertAlmostEqual(json.loads(scorecard.as_json(scores))["ours"]["summary"]["held out"]["rms_error"], 0.07)


class Edits(unittest.TestCase):
    def test_a_plant_gets_a_line_of_its_own_in_the_definition(self) -> None:
        plant = Plant("", "wait", 5, Anchor("a.c", "void f(", "{"), every=3)
        (edit,), (line,) = plant.edits(2), plant.lines(2)
        edited = edit.apply("void f();\nvoid g() {}\nvoid f() { work(); }\n", 2)
        self.assertEqual(edited, "void f();\nvoid g() {}\nvoid f() {\nPLANT_WAIT(2, 3);\n work(); }\n")
        self.assertEqual(line.line(edited), 4)

    def test_a_missing_anchor_is_an_error(self) -> None:
        for anchor in (Anchor("a.c", "void h(", "{"), Anchor("a.c", "void f(", "lock")):
            self.assertRaisesRegex(CorpusError, "a.c has no", anchor.find, "lock(); void f() {}")
