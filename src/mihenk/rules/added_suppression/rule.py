"""`added-suppression` in the loop: whatever tells a linter or another tool to look away.

A review finds mihenk's own comments as it applies them.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator

from mihenk.changes import FileChange
from mihenk.patterns import PathTest, matcher
from mihenk.rules.rule import Hit
from mihenk.rules.tooling.new_directives import new_directives
from mihenk.syntax.paths import is_never_linted
from mihenk.syntax.tooling.directives import suppressions_in
from mihenk.text import split_lines


def check_files(files: Iterable[FileChange], committed: list[str]) -> Iterator[Hit]:
    """The files need no hunks, and are read one at a time. A hit's `identity` is its line."""
    sides = {}
    for file in files:
        if posixpath.basename(file.path) == ".gitignore":
            yield from _hidden_by_gitignore(file, committed)
        if not is_never_linted(file.path):
            old, new = (suppressions_in(text or "") for text in (file.old_text, file.new_text))
            sides[file.path] = old, new
    for path, found, is_moved in new_directives(sides):
        if not is_moved:
            yield _hit(path, found.line, found.code, "linter", found.marker)


def _hidden_by_gitignore(file: FileChange, committed: list[str]) -> Iterator[Hit]:
    """A pattern that newly matches committed files. Many linters skip what git ignores."""
    was, now = (split_lines(text or "") for text in (file.old_text, file.new_text))
    prefix = posixpath.join(posixpath.dirname(file.path), "")
    within = [path.removeprefix(prefix) for path in committed if path.startswith(prefix)]
    ignored, ignores = _matcher(was), _matcher(now)
    if hidden := [path for path in within if ignores(path) and not ignored(path)]:
        line = next((n for n, text in enumerate(now, 1) if _matcher([text])(hidden[0])), 1)
        yield _hit(file.path, line, now[line - 1], "ignored", prefix + hidden[0])


def _matcher(lines: list[str]) -> PathTest:
    """Git passes over a pattern that it cannot read."""
    return matcher(line for line in lines if not re.search(r"(?<!\\)\\\s*$|^!\s*$", line))


def _hit(path: str, line: int, code: str, description: str, marker: str) -> Hit:
    hit = Hit("added-suppression", path, line, line, description=description, suggestion="linter")
    return hit._replace(values={"marker": marker}, identity=code)
