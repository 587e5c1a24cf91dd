"""List the commits of one clone that the review benchmark's selection rule admits, newest first.

Whether a fix corrects behaviour takes reading, so this prints candidates, and not cases.
"""

import argparse
import re
import subprocess
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mihenk.syntax.paths import is_test_path

SINCE = "2025-01-01"
MOST_SOURCE_LINES = 250
MOST_LINES = 600
LEAST_CLEAN_LINES = 20
QUIET = timedelta(days=180)
SOURCE = (".py", ".js", ".ts", ".go", ".rs")
TEST_FOLDER = re.compile(r"(^|/)test(s|ing)?/")
NAME = r"(?:#|/pull/)(\d{3,6})\b|\b([0-9a-f]{7,40})\b"
BLAME = re.compile(
    r"regress|introduc|broke|caused|mistake|accidental|oversight|\bbug\b|^fixes:? [0-9a-f]{7}",
    re.IGNORECASE | re.MULTILINE,
)


class Commit(NamedTuple):
    hash: str
    day: str
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    def is_named(self, number: str, prefix: str) -> bool:
        return self.hash.startswith(prefix) if prefix else self.subject.endswith(f"(#{number})")


def git(clone: Path, *arguments: str) -> str:
    command = ["git", "-C", str(clone), *arguments]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")


def history(clone: Path, tip: str) -> list[Commit]:
    log = git(clone, "log", "-z", "--no-merges", f"--since={SINCE}", "--format=%H %cs %B", tip)
    return [Commit(*entry.split(" ", 2)) for entry in log.split("\0") if entry]


def source_lines(clone: Path, commit: Commit) -> dict[str, tuple[int, int]]:
    """The lines added and removed in each source file; nothing if the change is too large."""
    listing = git(clone, "show", "-z", "--numstat", "--no-renames", "--format=", commit.hash)
    rows = [row.split("\t", 2) for row in listing.split("\0") if row[:1].isdigit()]
    sizes = {path: (int(added), int(removed)) for added, removed, path in rows}
    source = {path: size for path, size in sizes.items() if is_source(path)}
    return source if total(source) <= MOST_SOURCE_LINES and total(sizes) <= MOST_LINES else {}


def is_source(path: str) -> bool:
    return path.endswith(SOURCE) and not is_test_path(path) and not TEST_FOLDER.search(path)


def total(sizes: dict[str, tuple[int, int]]) -> int:
    return sum(map(sum, sizes.values()))


def regressions(clone: Path, commits: list[Commit]) -> Iterator[str]:
    for index, fix in enumerate(commits):
        blaming = filter(BLAME.search, fix.message.split("\n\n"))
        names = re.findall(NAME, " ".join(blaming))
        earlier = commits[index + 1 :] if names else []
        for faulty in (c for c in earlier if any(c.is_named(*name) for name in names)):
            if source_lines(clone, faulty) and source_lines(clone, fix):
                yield f"{faulty.hash[:12]} {faulty.day} fixed by {fix.hash[:12]} {fix.subject}"


def clean_changes(clone: Path, commits: list[Commit]) -> Iterator[str]:
    tip, latest = commits[0].hash, str(date.fromisoformat(commits[0].day) - QUIET)
    names: set[tuple[str, str]] = set()
    for commit in commits:
        if commit.day <= latest and not any(commit.is_named(*name) for name in names):
            source = source_lines(clone, commit)
            added = {path: count for path, (count, _) in source.items() if count}
            if sum(added.values()) >= LEAST_CLEAN_LINES and all(
                surviving(clone, commit, tip, path) == count for path, count in added.items()
            ):
                yield f"{commit.hash[:12]} {commit.day} {commit.subject}"
        names.update(re.findall(NAME, commit.message))


def surviving(clone: Path, commit: Commit, tip: str, path: str) -> int:
    if not git(clone, "ls-tree", tip, "--", path):
        return 0
    blame = git(clone, "blame", "-l", "-s", f"{commit.hash}^..{tip}", "--", path)
    return sum(line.startswith(commit.hash) for line in blame.splitlines())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=("regressions", "clean"))
    parser.add_argument("clone", type=Path)
    parser.add_argument("tip", nargs="?", default="HEAD")
    parser.add_argument("--most", type=int, default=10)
    args = parser.parse_args()
    select = regressions if args.kind == "regressions" else clean_changes
    for line in islice(select(args.clone, history(args.clone, args.tip)), args.most):
        print(line)
