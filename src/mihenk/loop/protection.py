"""What a builder may not change: the standard that its work is judged by."""

import posixpath
from collections.abc import Iterator, Mapping

from mihenk.audit.rubric import Rubric
from mihenk.changes import Tree
from mihenk.config.settings import POLICY_FILES
from mihenk.git import drafts
from mihenk.git.content import Blobs
from mihenk.git.repository import Repository
from mihenk.git.run_branch import Blob, files_of
from mihenk.git.trees import StoredTree
from mihenk.loop import tool_settings
from mihenk.rules.rule import Hit


class Protection:
    """As the rubric and the starting commit define it. No later commit has a say."""

    def __init__(self, repo: Repository, start: str, rubric: Rubric, rubric_path: str) -> None:
        self._repo, self._root, self._rubric_path = repo, rubric.root, rubric_path
        self._start, self._files = start, files_of(repo, start)
        written = rubric.protect or ()
        exceptions = [pattern for pattern in written if pattern.text.startswith("!")]
        # A list of exceptions alone makes sense only as exceptions to the default.
        self._guards_tools = rubric.protect is None or 0 < len(exceptions) == len(written)
        self._is_listed = rubric.matcher(written)
        self._is_released = rubric.is_released
        with Blobs(repo) as blobs:
            self._linked = dict(self._link_targets(StoredTree(start, blobs)))

    def why(self, path: str) -> str | None:
        """Why no part of this file may change, as a key of `protected-path`'s descriptions."""
        if path.lower() == self._rubric_path.lower():
            return "rubric"
        if path.lower() in map(str.lower, POLICY_FILES):
            return "policy"
        if self._is_listed(path):
            return "listed"
        if self._is_released(path):
            return None
        if self._guards_tools and tool_settings.is_settings_file(path):
            return "tool"
        return None

    def files(self) -> list[str]:
        """The protected ones in the starting commit."""
        return [path for path in self._files if self.why(path) or path in self._linked]

    def sift(self, parent: str, tree: str) -> tuple[str, list[Hit]]:
        """The tree without the edits since `parent` that may not be made, and a hit for each."""
        old, new = files_of(self._repo, parent), files_of(self._repo, tree)
        changed = sorted(p for p in old.keys() | new.keys() if old.get(p) != new.get(p))
        with Blobs(self._repo) as blobs:
            sides = StoredTree(parent, blobs), StoredTree(tree, blobs)
            reasons = {path: self._objection(path, old, new, *sides) for path in changed}
        refused = {path: reason for path, reason in reasons.items() if reason}
        if not refused:
            return tree, []
        with drafts.draft(self._repo, self._root, tree) as draft:
            draft.restore(refused, old)
            return draft.write(), list(refused.values())

    def _objection(
        self, path: str, old: Mapping[str, Blob], new: Mapping[str, Blob], before: Tree, after: Tree
    ) -> Hit | None:
        reason = self.why(path)
        if reason and not (reason == "tool" and self._adds_fixtures(path, new, after)):
            return _hit(path, reason)
        if link := self._link_to(path):
            return _hit(path, "linked", link)
        if any(side[path].is_submodule for side in (old, new) if path in side):
            return _hit(path, "submodule")
        if path in new and new[path].is_link and not _stays_inside(path, after.read(path)):
            return _hit(path, "outside")
        if (
            self._guards_tools
            and tool_settings.is_shared_file(path)
            and not self._is_released(path)
        ):
            was, now = (tool_settings.settings_in(path, s.read(path)) for s in (before, after))
            if parts := sorted(p for p in was.keys() | now.keys() if was.get(p) != now.get(p)):
                return _hit(path, "section", ", ".join(f"`{part}`" for part in parts))
        return None

    def _adds_fixtures(self, path: str, new: Mapping[str, Blob], after: Tree) -> bool:
        """New tests need them. The old tests must still pass with the file as it was."""
        if not tool_settings.is_conftest(path) or (path in new and new[path].is_link):
            return False
        with Blobs(self._repo) as blobs:
            old = StoredTree(self._start, blobs).read(path)
        text = after.read(path) if path in new else ""
        return text is not None and tool_settings.only_adds_fixtures(old or "", text)

    def _link_to(self, path: str) -> str | None:
        links = (
            link for target, link in self._linked.items() if f"{path}/".startswith(f"{target}/")
        )
        return next(links, None)

    def _link_targets(self, tree: Tree) -> Iterator[tuple[str, str]]:
        for path, blob in self._files.items():
            if blob.is_link and self.why(path):
                yield _target(path, tree.read(path)), path


def _hit(path: str, reason: str, names: str = "") -> Hit:
    return Hit("protected-path", path, 1, 1, description=reason, values={"names": names})


def _target(link: str, text: str | None) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(link), text or "/"))


def _stays_inside(link: str, text: str | None) -> bool:
    return _target(link, text).partition("/")[0] not in ("", "..")
