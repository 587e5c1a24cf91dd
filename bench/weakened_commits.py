"""Real commits, read as a review reads them. Shared by the scripts that measure weakened tests."""

from collections.abc import Iterator
from pathlib import Path

from mihenk.changes import Change
from mihenk.config.settings import Settings
from mihenk.errors import MihenkError
from mihenk.git.content import Blobs
from mihenk.git.repository import Repository, git_environment
from mihenk.git.revisions import Comparison
from mihenk.review.policy import Policy
from mihenk.review.reading import read_change
from mihenk.rules.rule import Hit, Project
from mihenk.rules.run import check_change


def open_clone(named: str) -> tuple[Repository, str]:
    """From `FOLDER` or `FOLDER@TIP`, the repository and the tip. It needs no working tree."""
    name, _, tip = named.partition("@")
    folder = Path(name).resolve()
    environment = git_environment(keep_location=False)
    return Repository(folder, folder, folder, "", environment), tip or "HEAD"


def commits_of(repo: Repository, tip: str, count: int, *search: str) -> list[str]:
    """The latest commits with one parent. `search` is for `git log`: `-G`, `--` and paths."""
    options = ("--no-merges", "--min-parents=1", "--no-renames", "--format=%H", f"-{count}")
    return repo.text("log", *options, tip, *search).split()


def changes_of(repo: Repository, commits: list[str]) -> Iterator[tuple[str, Change]]:
    with Blobs(repo) as blobs:
        for commit in commits:
            try:
                reading = read_change(
                    blobs, Comparison((f"{commit}^",), commit), Policy(Settings())
                )
            except MihenkError:  # a review refuses it too: too large, or its content is missing
                continue
            yield commit, reading.changes[0]


def hits_of(change: Change) -> list[Hit]:
    return check_change(change, Project(Settings(), change.after))
