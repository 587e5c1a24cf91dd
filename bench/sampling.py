"""Drawing findings to read, and turning their labels into each rule's precision.

Each finding's file or repository is in one of two halves. Rules are fixed on the `tuning`
half alone, so that the `fresh` half can say how they do on code that they were not fitted to.
A fresh finding that a rule was fixed for after all is labelled `tuning`, and its sample with it.
"""

import argparse
import csv
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

PER_RULE = 20


class Found(NamedTuple):
    rule: str
    repo: str
    commit: str
    path: str
    line: int
    half: str
    excerpt: str

    @property
    def key(self) -> tuple[str, ...]:
        return (self.rule, self.repo, self.commit, self.path, str(self.line))


def half_of(name: str) -> str:
    return "fresh" if _digest(name)[0] % 2 else "tuning"


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("clones", type=Path, help="a folder with a clone at each OWNER+NAME")
    parser.add_argument("--half", choices=("fresh", "tuning", "runners"), default="fresh")
    return parser.parse_args()


def pinned(listing: str) -> list[tuple[str, ...]]:
    """The repositories in a file of `labels/`, each with its commit."""
    return [tuple(row.values()) for row in _rows(listing)]


def report(findings: Iterable[Found], half: str, labels_file: str) -> None:
    """Print each sampled finding that has no label, and then the table."""
    labels = {tuple(row.values())[:5]: row["label"] for row in _rows(labels_file)}
    by_rule = defaultdict(list)
    for found in findings:
        by_rule[found.rule].append(found)
    table = ["| Rule | Findings | Read | Right | Precision |", "|---|---|---|---|---|"]
    for rule, own in sorted(by_rule.items()):
        unused = [f for f in own if f.half == half and labels.get(f.key) != "tuning"]
        sample = sorted(_shuffled(unused), key=lambda found: found.key not in labels)[:PER_RULE]
        for found in sample:
            if found.key not in labels:
                print(f"unlabelled: {','.join(found.key)}\n{found.excerpt}\n")
        read = [labels[found.key] for found in sample if found.key in labels]
        right = read.count("right")
        precision = f"{right / len(read):.2f}" if read else "–"
        table.append(f"| `{rule}` | {len(own)} | {len(read)} | {right} | {precision} |")
    print("\n".join(table))


def _shuffled(findings: list[Found]) -> Iterator[Found]:
    """Repositories take turns, and so do their files and commits: one habit must not fill it."""
    shuffled = sorted(findings, key=lambda found: _digest(",".join(found.key)))
    by_repo = defaultdict(lambda: defaultdict(list))
    for found in shuffled:
        by_repo[found.repo][found.commit, found.path].append(found)
    return _in_turns(_in_turns(places.values()) for places in by_repo.values())


def _in_turns(groups: Iterable[Iterable[Found]]) -> Iterator[Found]:
    return filter(None, chain.from_iterable(zip_longest(*groups)))


def _rows(name: str) -> list[dict[str, str]]:
    with (Path(__file__).parent / "labels" / name).open(newline="") as file:
        return list(csv.DictReader(file))


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
