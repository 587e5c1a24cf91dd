"""The precision of each weakened-test rule on real commits, from model-labelled samples."""

import sys
from collections.abc import Iterator
from pathlib import Path

from sampling import Found, arguments, pinned, report
from weakened_commits import changes_of, commits_of, hits_of, open_clone
from weakened_excerpts import excerpt

COMMITS = 150  # in each repository: the latest that touch a test or the way that tests are run
PATHS = (":(icase)*test*", ":(icase)*spec*", ".github/workflows", "Makefile", "tox.ini")
# Few commits change how tests are run, so --runners looks further back, at those alone.
RUNNER_PATHS = (
    *(".github/workflows", ".travis.yml", "Makefile", "tox.ini", "setup.cfg", "phpunit.xml.dist"),
    *("jest.config.*", ".rspec", "Rakefile", "*codecov.yml", "scripts/test*", "scripts/coverage"),
)


def findings_in(clones: Path, half: str, paths: tuple[str, ...]) -> Iterator[Found]:
    read = 0
    for name, tip, _ in (row for row in pinned("weakened-repositories.csv") if row[2] == half):
        repo, _ = open_clone(str(clones / name.replace("/", "+") / ".git"))
        for commit, change in changes_of(repo, commits_of(repo, tip, COMMITS, "--", *paths)):
            read += 1
            for hit in hits_of(change):
                place = (name, commit[:12], hit.path, hit.line)
                yield Found(
                    hit.rule + " (info)" * hit.is_doubtful, *place, half, excerpt(change.files, hit)
                )
    print(f"{read} commits read", file=sys.stderr)


if __name__ == "__main__":
    args = arguments(__doc__, "--runners")
    paths = RUNNER_PATHS if args.runners else PATHS
    report(findings_in(args.clones, args.half, paths), args.half, "weakened.csv")
