"""The standard that a change is judged by: settings, ignored paths, baseline and guidance."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mihenk.changes import Skipped
from mihenk.config.settings import (
    BASELINE_FILE,
    GUIDANCE_FILES,
    IGNORE_FILES,
    POLICY_FILES,
    REPO_FILE,
    Settings,
    load,
)
from mihenk.errors import MihenkError
from mihenk.git.content import Blobs
from mihenk.git.repository import Repository
from mihenk.git.revisions import commit_of
from mihenk.git.trees import FolderTree, StoredTree
from mihenk.patterns import matcher
from mihenk.review import baseline
from mihenk.review.selection import left_out_by_name
from mihenk.text import split_lines


class Policy(NamedTuple):
    settings: Settings
    ignore_patterns: tuple[str, ...] = ()
    baseline: frozenset[str] = frozenset()
    guidance: str = ""

    def ignores(self, path: str) -> bool:
        return matcher(self.ignore_patterns)(path)

    def left_out(self, path: str) -> Skipped | None:
        return Skipped(path, "ignored") if self.ignores(path) else left_out_by_name(path)


def policy_in_folder(root: Path, flags: Mapping[str, Any] | None = None) -> Policy:
    """The policy as it is on disk, so that an edit takes effect before it is staged."""
    tree = FolderTree(root, None)
    texts = {name: tree.read(name) for name in POLICY_FILES}
    for name, text in texts.items():
        if text is None and (root / name).exists():
            raise MihenkError(
                f"cannot read {name}", "It must be a UTF-8 text file inside the project."
            )
    return _policy(texts, flags)


def policy_at(repo: Repository, revision: str, flags: Mapping[str, Any] | None = None) -> Policy:
    """The policy of a revision, which the change under review cannot have loosened."""
    with Blobs(repo) as blobs:
        tree = StoredTree(commit_of(repo, revision), blobs)
        return _policy({name: tree.read(name) for name in POLICY_FILES}, flags)


def _policy(texts: Mapping[str, str | None], flags: Mapping[str, Any] | None) -> Policy:
    def first(names: tuple[str, ...]) -> str:
        return next((text for name in names if (text := texts[name]) is not None), "")

    return Policy(
        load(texts[REPO_FILE], flags),
        tuple(split_lines(first(IGNORE_FILES))),
        frozenset(entry["fingerprint"] for entry in baseline.parse(texts[BASELINE_FILE])),
        first(GUIDANCE_FILES).strip(),
    )
