"""The public repositories that a benchmark reads, each at a fixed commit.

Each is in one of two halves. Code is fixed on the `tuning` half alone, so that the `fresh` half
can say how it does on files that it was not fitted to.
"""

import argparse
import csv
from pathlib import Path


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("clones", type=Path, help="a folder with a clone at each OWNER+NAME")
    parser.add_argument("--half", choices=("fresh", "tuning", "runners"), default="fresh")
    return parser.parse_args()


def pinned(listing: str) -> list[tuple[str, ...]]:
    """The repositories in a file of `labels/`, each with its commit and its half."""
    with (Path(__file__).parent / "labels" / listing).open(newline="") as file:
        return [tuple(row.values()) for row in csv.DictReader(file)]
