"""Writes a random genome, and reads of it that have errors, both as FASTA.

Usage: dna_reads.py GENOME READS
"""

import random
import sys
from pathlib import Path

BASES, GENOME_LENGTH, READS, READ_LENGTH, ERRORS = "ACGT", 1_000_000, 2000, 2000, 100


def main() -> None:
    chance = random.Random(1)
    genome = chance.choices(BASES, k=GENOME_LENGTH)
    Path(sys.argv[1]).write_text(f">genome\n{''.join(genome)}\n")
    with Path(sys.argv[2]).open("w") as reads:
        for number in range(READS):
            start = chance.randrange(GENOME_LENGTH - READ_LENGTH)
            read = genome[start : start + READ_LENGTH]
            for place in chance.sample(range(READ_LENGTH), ERRORS):
                read[place] = chance.choice(BASES)
            reads.write(f">read{number}\n{''.join(read)}\n")


if __name__ == "__main__":
    main()
