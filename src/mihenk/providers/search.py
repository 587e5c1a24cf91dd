"""The Grep and Glob tools.

Nothing can interrupt a regular expression that backtracks without end, so each search is a
process of its own. Run as a script, this file is that process.
"""

import json
import os
import re
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mihenk import process
from mihenk.errors import MihenkError
from mihenk.git.content import Blobs, read_file
from mihenk.git.repository import Repository
from mihenk.git.revisions import WORKTREE
from mihenk.patterns import matcher
from mihenk.providers.base import Scope
from mihenk.providers.confinement import LARGEST_FILE, ToolError
from mihenk.providers.outgoing import MARKER
from mihenk.secrets import hidden, hide, mask
from mihenk.text import shorten, split_lines

SECONDS = 20.0
_LONGEST_LINE = 300
# What is no word that a match needs: escapes, classes, counts, look-arounds and optional parts.
_SYNTAX = r"\\.|\[.*?\]|\{.*?\}|\(\?<?[=!].*?\)|\([^()]*\)[?*]|\(\?\w*|\w[?*]"

Row = tuple[str, int | None, str | None]  # a file, a line's number or a count, and the line


class Search(NamedTuple):
    glob: str
    limit: int
    pattern: str | None = None  # None lists the files
    ignore_case: bool = False
    mode: str = "content"
    context: int = 0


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
    return "\n".join(lines) or "Nothing matches."


def _printed(name: str, number: int | None, line: str | None) -> str:
    row = mask(name.encode(errors="replace").decode()) + (f":{number}" if number else "")
    return row if line is None else f"{row}:{line}"


def _results(blobs: Blobs, scope: Scope, search: Search) -> Iterator[Row]:
    wanted = matcher(_without_braces(search.glob.removeprefix("./") or "*"))
    pattern = _Pattern(search)
    for name, blob in scope.files:
        if not (wanted(name) or wanted(name.removeprefix(f"{scope.start}/"))):
            continue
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
        source = search.pattern or ""
        self._search = re.compile(source, re.IGNORECASE if search.ignore_case else 0).search
        self._fold = str.lower if search.ignore_case or "(?i" in source else str
        branches = self._fold(re.sub(_SYNTAX, " ", source)).split("|")
        self._words = list(filter(None, (re.findall(r"\w+", each) for each in branches)))

    def hits(self, lines: list[str]) -> list[int]:
        return [index for index, line in enumerate(lines) if self._search(line)]

    def lines_to_search(self, text: str) -> list[str]:
        """A file's masked lines, or none if it cannot match: masking all files would be slow.

        A file counts if a line with no mask matches, or one has the pattern's words outside its
        masks. Neither depends on a masked value, so a guess at one cannot be tested.
        """
        lines = split_lines(text)
        hits = self.hits(lines)
        if not (hits or self._has_words(text)):
            return []
        shown = mask(text)
        masked = split_lines(shown)
        is_plain_hit = any(masked[hit : hit + 1] == [lines[hit]] for hit in hits)
        return masked if is_plain_hit or self._has_words(re.sub(MARKER, " ", shown)) else []

    def _has_words(self, text: str) -> bool:
        text = self._fold(text)
        possible = [words for words in self._words if all(word in text for word in words)]
        return any(
            all(word in line for word in words)
            for words in possible
            for line in text.split("\n")
            if words[0] in line
        )


def _shown(name: str, lines: list[str], hits: list[int], search: Search) -> Iterator[Row]:
    if search.mode != "content":
        yield name, len(hits) if search.mode == "count" else None, None
        return
    reach = range(-search.context, search.context + 1)
    for index in sorted({hit + step for hit in hits for step in reach}):
        if 0 <= index < len(lines):
            yield name, index + 1, shorten(lines[index], _LONGEST_LINE)


def _without_braces(glob: str) -> list[str]:
    """`*.{ts,tsx}` as two patterns, since gitignore syntax has no braces."""
    choice = re.search(r"\{([^{}]*)\}", glob)
    if choice is None:
        return [glob]
    before, after = glob[: choice.start()], glob[choice.end() :]
    return [one for word in choice[1].split(",") for one in _without_braces(before + word + after)]


def _main() -> None:
    root, start, files, fields, values = json.load(sys.stdin)
    scope, search = Scope(Path(root), start, files), Search(*fields)
    for value in values:
        hide(value)
    # To read blobs takes no more of a repository than its folder and environment.
    with Blobs(Repository(scope.root, scope.root, scope.root, "", os.environ)) as blobs:
        try:
            found = list(islice(_results(blobs, scope, search), search.limit + 1))
        except (re.error, MihenkError) as error:
            raise SystemExit(f"the pattern is not valid: {error}") from error
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    _main()
