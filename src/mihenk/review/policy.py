"""The standard that a change is judged by: settings, ignored paths, baseline and guidance."""

from collections.abc import Iterable, Mapping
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
from mihenk.git.revisions import INDEX, commit_of
from mihenk.git.trees import FolderTree, LinkedTree, text_of
from mihenk.patterns import matcher
from mihenk.review import baseline
from mihenk.review.selection import left_out_by_name
from mihenk.text import split_lines


class Policy(NamedTuple):
    settings: Settings
    ignore_patterns: tuple[str, ...] = ()
    baseline: frozenset[str] = frozenset()
    guidance: str = ""
    links: frozenset[str] = frozenset()  # those of its files that are symbolic links
    revision: str | None = None  # the commit that it is from, if one was named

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
            raise _unreadable(name)
    return _policy(texts, flags, [name for name in POLICY_FILES if (root / name).is_symlink()])


def policy_at(repo: Repository, revision: str, flags: Mapping[str, Any] | None = None) -> Policy:
    """The policy of a revision, which the change under review cannot have loosened."""
    commit = commit_of(repo, revision)
    return stored_policy(repo, commit, flags)._replace(revision=commit)


def stored_policy(repo: Repository, side: str, flags: Mapping[str, Any] | None = None) -> Policy:
    """The policy in a commit or in the index."""
    with Blobs(repo) as blobs:
        tree = LinkedTree(side, blobs)
        contents = {name: tree.content(name) for name in POLICY_FILES}
    texts = {name: text_of(content) for name, content in contents.items()}
    on_disk, warnings = FolderTree(repo.root, repo), []
    for name, text in texts.items():
        if text is None and contents[name]:
            raise _unreadable(name)
        if text is None and name in tree.links:
            warnings.append(f"{name} does not count: it is a link to no file that git has.")
        elif side == INDEX and text != on_disk.read(name):
            warnings.append(f"what is not staged of {name} does not count. Stage it to use it.")
    return _policy(texts, flags, tree.links.intersection(POLICY_FILES), warnings)


def _unreadable(name: str) -> MihenkError:
    return MihenkError(f"cannot read {name}", "It must be a UTF-8 text file inside the project.")


def _policy(
    texts: Mapping[str, str | None],
    flags: Mapping[str, Any] | None,
    links: Iterable[str],
    warnings: Iterable[str] = (),
) -> Policy:
    def first(names: tuple[str, ...]) -> str:
        return next((text for name in names if (text := texts[name]) is not None), "")

    settings = load(texts[REPO_FILE], flags)
    return Policy(
        Settings(*settings.layers, warnings=(*settings.warnings, *warnings)),
        tuple(split_lines(first(IGNORE_FILES))),
        frozenset(entry["fingerprint"] for entry in baseline.parse(texts[BASELINE_FILE])),
        first(GUIDANCE_FILES).strip(),
        frozenset(links),
    )
