"""What masking hides in real changes, and what it misses, in `labels/masking-repositories.csv`.

Lines come from the last commits of each repository, masked as a review masks them. Recall is
measured on the lines of each tree that hold a well-known sample password: the value finds them,
so their syntax owes nothing to the patterns under test.
"""

import csv
import hashlib
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from sampling import arguments, pinned

from mihenk.secrets import holds_secrets, mask
from mihenk.text import decode

COMMITS = 200
SAMPLE = 100
GENERATED = r"\.(?:lock|sum|svg|map|min\.\w+|po)$|-lock\.|(?:^|/)(?:vendor|dist)/"
SAMPLE_PASSWORD = (
    r"(?<![\w.])(?<!\w-)(?:(?i:hunter2|s3cr[e3]t|p[a@4]ssw0rd|p@ssword|changeme|changeit|letmein"
    r"|(?:password|secret|pass|admin|qwerty)123)|(?:super|top|very)-?secret|my-?secret-?p"
    r"|(?:test|my|some)pass)[a-z0-9!-]*(?![\w(.])"
)
RANDOM = "q7Zk2Vx9Lm4Tb8Rw"


class Line(NamedTuple):
    key: tuple[str, ...]  # repository, commit, path and number
    text: str
    masked: str


def git(clone: Path, *args: str) -> str:
    return decode(subprocess.run(["git", "-C", clone, *args], capture_output=True).stdout)


def added_lines(clone: Path, repo: str, head: str) -> Iterator[Line]:
    for commit in git(clone, "rev-list", "--no-merges", f"-{COMMITS}", head).split():
        patch = git(clone, "show", "--format=", "--unified=0", "--diff-filter=AM", commit)
        for part in re.split(r"(?m)^\+\+\+ b/", patch)[1:]:
            path = part.partition("\n")[0].rstrip("\t")
            if re.search(GENERATED, path) or holds_secrets(path):
                continue
            text = git(clone, "show", f"{commit}:{path}")
            plain, masked = text.split("\n"), mask(text).split("\n")
            for first, count in re.findall(r"(?m)^@@ \S+ \+(\d+)(?:,(\d+))?", part):
                for number in range(int(first), int(first) + int(count or 1)):
                    key = (repo, commit[:12], path, str(number))
                    yield Line(key, plain[number - 1], masked[number - 1])


def lines_with_passwords(clone: Path, repo: str, head: str) -> Iterator[tuple[Line, bool, bool]]:
    """Each distinct line, and whether its password is masked as written and as a random one."""
    seen = set()
    for name in git(clone, "grep", "-IlP", SAMPLE_PASSWORD, head).splitlines():
        path = name.partition(":")[2]
        if re.search(GENERATED, path) or holds_secrets(path):
            continue
        text = git(clone, "show", name)
        versions = (text, mask(text), mask(re.sub(SAMPLE_PASSWORD, RANDOM, text)))
        rows = zip(*(version.split("\n") for version in versions), strict=True)
        for number, (plain, masked, randomised) in enumerate(rows, 1):
            if re.search(SAMPLE_PASSWORD, plain) and plain.strip() not in seen:
                seen.add(plain.strip())
                line = Line((repo, head, path, str(number)), plain, masked)
                yield line, not re.search(SAMPLE_PASSWORD, masked), RANDOM not in randomised


def sample_of(by_repo: list[list[Line]]) -> list[Line]:
    """Distinct lines, with the repositories taking turns."""
    distinct = ({line.text.strip(): line for line in lines}.values() for lines in by_repo)
    shuffled = (
        sorted(lines, key=lambda line: hashlib.sha256(",".join(line.key).encode()).digest())
        for lines in distinct
    )
    return list(filter(None, chain.from_iterable(zip_longest(*shuffled))))[:SAMPLE]


def main() -> None:
    args = arguments(__doc__)
    with (Path(__file__).parent / "labels/masking.csv").open(newline="") as file:
        labels = {tuple(row[:4]): row[4] for row in csv.reader(file)}
    changed, passwords = [], []
    print("| Repository | Added lines | With a mask | Share |\n|---|---|---|---|")
    for repo, head, half in pinned("masking-repositories.csv"):
        if half == args.half:
            clone = args.clones / repo.replace("/", "+")
            lines = list(added_lines(clone, repo, head))
            changed.append([line for line in lines if line.text != line.masked])
            passwords += lines_with_passwords(clone, repo, head)
            share = len(changed[-1]) / len(lines)
            print(f"| {repo} | {len(lines):,} | {len(changed[-1]):,} | {share:.2%} |")
    sample = sample_of(changed)
    for line in sample:
        if line.key not in labels:
            print(f"unlabelled: {','.join(line.key)}\n{line.text[:200]}\n{line.masked[:200]}")
    print("Masked lines:", dict(Counter(labels.get(line.key, "unlabelled") for line in sample)))
    for line, as_written, as_random in passwords:
        if not (as_written and as_random):
            print(f"missed{' if weak' * as_random}: {line.key[2]}: {line.masked.strip()[:160]}")
    as_written, as_random = (sum(row[column] for row in passwords) for column in (1, 2))
    print(f"Of {len(passwords)} sample passwords, {as_written} masked; {as_random} if random")


if __name__ == "__main__":
    main()
