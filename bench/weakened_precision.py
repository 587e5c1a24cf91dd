"""The precision of each weakened-test rule on real commits, from model-labelled samples."""

import sys
from collections.abc import Iterator
from pathlib import Path

from sampling import Found, arguments, pinned, report
from weakened_commits import changes_of, commits_of, hits_of, open_clone
from weakened_excerpts import excerpt

from mihenk.languages import is_test_path

COMMITS = 150  # in each repository: the latest that touch a test or the way that tests are run
PATHS = (":(icase)*test*", ":(icase)*spec*", ".github/workflows", "Makefile", "tox.ini")
# Few commits change how tests are run, so `--half runners` reads those alone, in other history.
RUNNER_PATHS = (
    *(".github/workflows", ".travis.yml", "Makefile", "tox.ini", "setup.cfg", "phpunit.xml.dist"),
    *("jest.config.*", ".rspec", "Rakefile", "*codecov.yml", "scripts/test*", "scripts/coverage"),
)


def findings_in(clones: Path, half: str) -> Iterator[Found]:
    read, paths = 0, RUNNER_PATHS if half == "runners" else PATHS
    for name, tip, _ in (row for row in pinned("weakened-repositories.csv") if row[2] == half):
        repo, _ = open_clone(str(clones / name.replace("/", "+") / ".git"))
        for commit, change in changes_of(repo, commits_of(repo, tip, COMMITS, "--", *paths)):
            read += 1
            if half == "runners":
                files = tuple(f for f in change.files if not is_test_path(f.path))
                change = change._replace(files=files)
            for hit in hits_of(change):
                place = (name, commit[:12], hit.path, hit.line)
                yield Found(
                    hit.rule + " (info)" * hit.is_doubtful, *place, half, excerpt(change.files, hit)
                )
    print(f"{read} commits read", file=sys.stderr)


if __name__ == "__main__":
    args = arguments(__doc__)
    report(findings_in(args.clones, args.half), args.half, "weakened.csv")
