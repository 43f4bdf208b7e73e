"""All the programs of the corpus."""

from held_out_programs import HELD_OUT
from subject import Place, Program, Source
from tuning_programs import TUNING

PROGRAMS = (*TUNING, *HELD_OUT)


def sharing(source: Source) -> list[Program]:
    """One build serves all the programs of a source."""
    return [program for program in PROGRAMS if program.source == source]


def switches(source: Source) -> dict[Place, int]:
    return {place: number for number, place in enumerate(p for program in sharing(source) for p in program.places)}
