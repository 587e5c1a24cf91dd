"""The project's written rules, from before the change, so that it cannot rewrite them."""

import posixpath
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mihenk.changes import FileChange
from mihenk.config.settings import GUIDANCE_FILES
from mihenk.git.content import Blobs
from mihenk.git.repository import Repository
from mihenk.git.trees import LinkedTree
from mihenk.providers.revision import Revision
from mihenk.review.policy import Policy

_FOR_REVIEWERS = GUIDANCE_FILES[0]
_NAMES = (_FOR_REVIEWERS, "AGENTS.md", "CLAUDE.md")


class HouseRule(NamedTuple):
    path: str
    text: str


def guidance_before(repo: Repository, base: str, policy: Policy, changed: Iterable[str]) -> str:
    """The root's `MIHENK.md`. One that is new counts at once, unless the change itself adds it."""
    if policy.revision:
        return policy.guidance
    with Blobs(repo) as blobs:
        texts = list(map(LinkedTree(base, blobs).read, GUIDANCE_FILES))
    if (text := next((text for text in texts if text is not None), None)) is not None:
        return text.strip()
    return policy.guidance if set(changed).isdisjoint(GUIDANCE_FILES) else ""


def house_rules(
    repo: Repository, base: str, policy: Policy, files: Sequence[FileChange]
) -> list[HouseRule]:
    """The other files of rules, for the folders that the change touches, from the root down."""
    folders = {
        "/".join(path.split("/")[:depth])
        for file in files
        for path in (file.path, file.old_path)
        for depth in range(path.count("/") + 1)
    }
    ordered = sorted(folders, key=lambda folder: (folder.count("/"), folder))
    paths = [posixpath.join(folder, name) for folder in ordered for name in _NAMES]
    before = Revision(repo, policy.revision or base, policy.ignores)
    # CLAUDE.md is often a link to AGENTS.md, or a copy of it.
    found: dict[tuple[str, str], HouseRule] = {}
    for path in paths:
        file = before.text_file(path) if path != _FOR_REVIEWERS else None
        if file and (text := file[1].text.strip()):
            found.setdefault((posixpath.dirname(path), text), HouseRule(path, text))
    return list(found.values())
