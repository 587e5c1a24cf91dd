"""The review benchmark's cases, and a clone of each that ends at its commit."""

import csv
import hashlib
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

LABELS = Path(__file__).parent / "labels"
# Each mode's name and flags.
MODES = {"diff": ["--no-tools"], "tools": ["--no-verify"], "verify": []}


class Case(NamedTuple):
    language: str
    repo: str
    commit: str
    fix: str  # empty for a change with no known defect
    places: str  # PATH:FIRST-LAST at the commit, with spaces between
    defect: str

    @property
    def id(self) -> str:
        return hashlib.sha256(self.commit.encode()).hexdigest()[:8]

    def result_path(self, output: Path, mode: str) -> Path:
        return output / "results" / f"{self.id}-{mode}.json"


def read_cases(path: Path) -> list[Case]:
    return [Case(**row) for row in read_rows(path)]


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def shards(cases: list[Case], count: int) -> list[list[Case]]:
    """A repository's cases go to different shards, since a later one holds an earlier one's fix.

    Within a shard, the order says nothing of a case's kind.
    """
    ordered = sorted(cases, key=lambda case: (case.repo, case.id))
    return [sorted(ordered[start::count], key=lambda case: case.id) for start in range(count)]


def clone(case: Case, clones: Path | None, target: Path) -> None:
    """Only the commit and its parent are fetched, so no later history is there to be found."""
    source = f"https://github.com/{case.repo}"
    if clones:
        source = (clones / case.repo.replace("/", "+")).resolve().as_uri()
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        unfinished = Path(scratch, "clone")
        unfinished.mkdir()
        for arguments in (
            ["init"],
            ["fetch", "--depth=2", "--no-tags", "--no-write-fetch-head", source, case.commit],
            ["checkout", "--detach", case.commit],
        ):
            subprocess.run(
                ["git", *arguments], cwd=unfinished, check=True, capture_output=True, text=True
            )
        unfinished.rename(target)
