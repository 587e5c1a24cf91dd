"""The project's written rules, from before the change, so that it cannot rewrite them."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mihenk.changes import FileChange
from mihenk.config.settings import GUIDANCE_FILES
from mihenk.git.content import Blobs
from mihenk.git.repository import Repository
from mihenk.git.trees import LinkedTree
from mihenk.providers.revision import Revision
from mihenk.review.policy import Policy

_FOR_REVIEWERS = GUIDANCE_FILES[0]
_NAMES = (_FOR_REVIEWERS, "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md")
_MOST_HOPS = 5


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
    paths = [(folder, posixpath.join(folder, name)) for folder in ordered for name in _NAMES]
    # `*.md` is often ignored, to keep prose out of reviews. It is not meant to hide the rules.
    before = Revision(
        repo,
        policy.revision or base,
        hidden=lambda path: policy.ignores(path) and not path.lower().endswith(".md"),
        shown=[path for _folder, path in paths],
    )
    # CLAUDE.md is often a link to AGENTS.md, or a copy or an import of it.
    found: dict[tuple[str, str], HouseRule] = {}
    for folder, path in paths:
        for rule in _with_imports(before, path):
            if rule.path != _FOR_REVIEWERS:
                found.setdefault((folder, rule.text), rule)
    return list(found.values())


def _with_imports(before: Revision, path: str) -> Iterator[HouseRule]:
    """A file and those that it names as `@path`, outside code, as Claude Code reads them."""
    waiting, seen = [(path, 0)], set()
    for name, hops in waiting:
        file = before.text_file(name)
        if not file or file[0] in seen or not (text := file[1].text.strip()):
            continue
        seen.add(file[0])
        yield HouseRule(file[0] if hops else name, text)
        prose = re.sub(r"(?s)(```+|~~~+).*?\1|`[^`\n]*`", "", text) if hops < _MOST_HOPS else ""
        for imported in re.findall(r"(?<!\S)@((?:\\ |[^\s#])+)", prose):
            target = imported.replace("\\ ", " ").rstrip(".,;:)")
            waiting.append((posixpath.join(posixpath.dirname(file[0]), target), hops + 1))
