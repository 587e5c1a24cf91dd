"""How often real test files do not parse, and how often a broken one is noticed.

Each file is taken as a change that adds it whole, which is the strictest case. A copy with one
bracket taken out of its code then stands for a broken test.
"""

import random
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import sampling

from mihenk.changes import FileChange, Hunk, Skipped
from mihenk.config.settings import Settings
from mihenk.git.trees import FolderTree
from mihenk.review.unread_tests import unread_in_change
from mihenk.rules.rule import Project
from mihenk.syntax import language_name
from mihenk.syntax.paths import is_test_path
from mihenk.syntax.source import source_of
from mihenk.text import decode

PROJECT = Project(Settings(), FolderTree(Path(), None))
COLUMNS = ("Files", "Named", "Incomplete", "Broken copies", "Of those, noticed")


def files_in(clone: Path, commit: str) -> Iterator[tuple[str, str]]:
    def git(*args: str) -> bytes:
        return subprocess.run(["git", "-C", clone, *args], capture_output=True, check=True).stdout

    for row in decode(git("ls-tree", "-r", "-z", commit)).split("\0")[:-1]:
        mode, _, blob, path = row.split(maxsplit=3)
        if mode.startswith("100") and is_test_path(path):
            yield path, decode(git("cat-file", "blob", blob))


def as_added(path: str, text: str) -> Skipped | None:
    lines = range(1, text.count("\n") + 2)
    added = FileChange(path, path, None, text, (Hunk(range(1, 1), lines),), tuple(lines))
    return unread_in_change(added, PROJECT)


def broken(path: str, text: str) -> str | None:
    brackets = [found.start() for found in re.finditer(r"[(){}]", text)]
    random.Random(path).shuffle(brackets)
    source = source_of(path, text)
    place = next((at for at in brackets if source.at(at).kind in ("call", "list", "map")), None)
    return None if place is None else text[:place] + text[place + 1 :]


def main() -> None:
    args = sampling.arguments(__doc__)
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for repo, commit, half in sampling.pinned("parsing-repositories.csv"):
        clone = args.clones / repo.replace("/", "+")
        for path, text in files_in(clone, commit) if half == args.half else ():
            skip = as_added(path, text)
            copy = None if skip else broken(path, text)
            outcome = (1, skip, skip and skip.unchecked, copy, copy and as_added(path, copy))
            counted = [name for name, holds in zip(COLUMNS, outcome, strict=True) if holds]
            for name in ("Flow" if "@flow" in text else language_name(path), "~All"):
                tallies[name].update(counted)
            if skip and skip.unchecked:
                print(f"{repo}: {path}: {skip.reason}")
    print(f"| Language | {' | '.join(COLUMNS)} |\n|{'---|' * (len(COLUMNS) + 1)}")
    for name, tally in sorted(tallies.items(), key=lambda item: item[0].lower()):
        print(f"| {name.lstrip('~')} | {' | '.join(f'{tally[each]:,}' for each in COLUMNS)} |")


if __name__ == "__main__":
    main()
