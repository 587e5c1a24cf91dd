"""The precision of each flaky rule on public repositories, from model-labelled samples."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from sampling import Found, arguments, half_of, pinned, report

from mihenk.rules.catalog import RULES
from mihenk.text import decode, shorten, split_lines

LINES_BEFORE, LINES_AFTER = 5, 4


def checkouts(clones: Path) -> Iterator[tuple[str, str, Path]]:
    for repo, commit in pinned("flaky-repositories.csv"):
        folder = clones / repo.replace("/", "+")
        head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=folder, text=True)
        if not head.startswith(commit):
            sys.exit(f"check out {commit} in {folder}")
        yield repo, commit, folder


def findings_in(repo: str, commit: str, folder: Path) -> Iterator[Found]:
    command = [sys.executable, "-m", "mihenk", "scan", "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    for finding in json.loads(done.stdout)["findings"]:
        rule, path, line = finding["rule"], finding["file"], finding["line"]
        if RULES[rule].family == "flaky":
            yield Found(rule, repo, commit, path, line, half_of(path), excerpt(folder / path, line))


def excerpt(file: Path, line: int) -> str:
    numbered = list(enumerate(split_lines(decode(file.read_bytes())), 1))
    return "\n".join(
        f"{'>' if number == line else ' '}{shorten(code.strip(), 120)}"
        for number, code in numbered[max(0, line - 1 - LINES_BEFORE) : line + LINES_AFTER]
        if code.strip()
    )


if __name__ == "__main__":
    args = arguments(__doc__)
    found = (each for checkout in checkouts(args.clones) for each in findings_in(*checkout))
    report(found, args.half, "flaky.csv")
