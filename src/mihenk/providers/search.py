"""The Grep and Glob tools.

Nothing can interrupt a regular expression that backtracks without end, so each search is a
process of its own. Run as a script, this file is that process.
"""

import json
import os
import re
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple

from mihenk import process
from mihenk.errors import MihenkError
from mihenk.git.content import Blobs, read_file
from mihenk.git.repository import Repository
from mihenk.git.revisions import WORKTREE
from mihenk.providers import search_syntax as syntax
from mihenk.providers.base import Scope
from mihenk.providers.confinement import LARGEST_FILE, OUTSIDE, ToolError
from mihenk.providers.outgoing import MARKER
from mihenk.secrets import hidden, hide, mask
from mihenk.text import shorten, split_lines

SECONDS = 20.0
_LONGEST_LINE = 300

Row = tuple[str, int | None, str | None]  # a file, a line's number or a count, and the line


class Search(NamedTuple):
    glob: str
    limit: int
    pattern: str | None = None  # None lists the files
    ignore_case: bool = False
    mode: str = "content"
    before: int = 0
    after: int = 0
    multiline: bool = False
    file_type: str = ""
    offset: int = 0


def run(scope: Scope, search: Search) -> str:
    done = process.run(
        process.own_program(__name__),
        stdin=json.dumps([str(scope.root), scope.start, scope.files, search, hidden()]),
        env=scope.git_env,
        timeout=SECONDS,
    )
    if done.code is None:
        raise ToolError(f"the search took over {SECONDS:g} s; narrow it, or simplify the pattern")
    if done.code:
        raise ToolError(done.stderr.strip().rpartition("\n")[2])
    lines = [_printed(*row) for row in json.loads(done.stdout)]
    if len(lines) > search.limit:
        lines[search.limit :] = ["(There is more. Narrow the search.)"]
    has_bar = r"\|" in (search.pattern or "")
    return "\n".join(lines) or "Nothing matches." + r" Here `\|` is a bar; `|` is or." * has_bar


def _printed(name: str, number: int | None, line: str | None) -> str:
    row = mask(name.encode(errors="replace").decode()) + (f":{number}" if number else "")
    return row if line is None else f"{row}:{line}"


def _files(scope: Scope, search: Search) -> list[tuple[str, str]]:
    wanted = syntax.file_test(search.glob, scope.root.as_posix(), scope.start)
    is_of_type = syntax.of_type(search.file_type)
    files = [(name, blob) for name, blob in scope.files if wanted(name) and is_of_type(name)]
    if not files and search.glob.startswith("/") and not search.glob.startswith(f"{scope.root}/"):
        raise ToolError(OUTSIDE)
    if not files and search.pattern is not None and (search.glob or search.file_type):
        raise ToolError("no file here has that `glob` or `type`, so nothing was searched")
    return files


def _results(blobs: Blobs, scope: Scope, search: Search) -> Iterator[Row]:
    pattern = _Pattern(search)
    for name, blob in _files(scope, search):
        if search.pattern is None:
            yield name, None, None
            continue
        try:
            content = read_file(scope.root / name) if blob == WORKTREE else blobs.read(blob)
        except OSError:
            continue
        if content and content.size <= LARGEST_FILE and b"\0" not in content.data:
            lines = pattern.lines_to_search(content.text)
            if hits := pattern.hits(lines):
                yield from _shown(name, lines, hits, search)


class _Pattern:
    def __init__(self, search: Search) -> None:
        source = syntax.for_python(search.pattern or "", multiline=search.multiline)
        flags = re.IGNORECASE * search.ignore_case | (re.DOTALL | re.MULTILINE) * search.multiline
        self._regex, self._is_multiline = re.compile(source, flags), search.multiline
        ignores_case = search.ignore_case or re.search(r"\(\?[a-z]*i", source)
        self._fold = str.lower if ignores_case else str
        self._needs = _folded(syntax.needs_of(source), self._fold)

    def hits(self, lines: list[str]) -> list[int]:
        if not self._is_multiline:
            return [index for index, line in enumerate(lines) if self._regex.search(line)]
        ends = list(accumulate(len(line) + 1 for line in lines))
        hits: set[int] = set()
        for found in self._regex.finditer("\n".join(lines)) if lines else ():
            first, last = found.start(), max(found.start(), found.end() - 1)
            hits.update(range(bisect_right(ends, first), bisect_right(ends, last) + 1))
        return sorted(hits)

    def lines_to_search(self, text: str) -> list[str]:
        """A file's masked lines, or none if it cannot match: masking all files would be slow.

        A file counts if a line with no mask matches, or one has the pattern's words outside its
        masks. Neither depends on a masked value, so a guess at one cannot be tested.
        """
        if not syntax.holds(self._fold(text), self._needs):
            return []
        lines = split_lines(text)
        # A match over several lines can look ahead at a value that is masked.
        hits = [] if self._is_multiline else self.hits(lines)
        if not (hits or self._has_words(text)):
            return []
        shown = mask(text)
        masked = split_lines(shown)
        is_plain_hit = any(masked[hit : hit + 1] == [lines[hit]] for hit in hits)
        return masked if is_plain_hit or self._has_words(re.sub(MARKER, "\0", shown)) else []

    def _has_words(self, text: str) -> bool:
        text = self._fold(text)
        if self._is_multiline:
            return syntax.holds(text, self._needs)
        possible = [parts for parts in self._needs if parts and syntax.holds(text, [parts])]
        return bool(possible) and any(syntax.holds(line, possible) for line in text.split("\n"))


def _folded(needs: syntax.Needs, fold: Callable[[str], str]) -> syntax.Needs:
    return [[fold(p) if isinstance(p, str) else _folded(p, fold) for p in each] for each in needs]


def _shown(name: str, lines: list[str], hits: list[int], search: Search) -> Iterator[Row]:
    if search.mode != "content":
        yield name, len(hits) if search.mode == "count" else None, None
        return
    reach = range(-search.before, search.after + 1)
    for index in sorted({hit + step for hit in hits for step in reach}):
        if 0 <= index < len(lines):
            yield name, index + 1, shorten(lines[index], _LONGEST_LINE)


def _main() -> None:
    root, start, files, fields, values = json.load(sys.stdin)
    scope, search = Scope(Path(root), start, files), Search(*fields)
    for value in values:
        hide(value)
    # To read blobs takes no more of a repository than its folder and environment.
    with Blobs(Repository(scope.root, scope.root, scope.root, "", os.environ)) as blobs:
        try:
            rows = islice(_results(blobs, scope, search), search.offset, None)
            found = list(islice(rows, search.limit + 1))
        except ToolError as error:
            raise SystemExit(str(error)) from error
        except (re.error, MihenkError) as error:
            raise SystemExit(f"the pattern is not valid: {error}") from error
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    _main()
