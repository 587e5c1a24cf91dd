"""The Grep and Glob tools.

Nothing can interrupt a regular expression that backtracks without end, so each search is a
process of its own. Run as a script, this file is that process.
"""

import json
import re
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mihenk import process
from mihenk.errors import MihenkError
from mihenk.patterns import matcher
from mihenk.providers.base import Workspace
from mihenk.providers.confinement import ToolError, files_under, read_bytes, shown_text
from mihenk.secrets import mask
from mihenk.text import shorten, split_lines

SECONDS = 20.0
_LONGEST_LINE = 300
_SPARE = 5000  # of a line, so that a secret is masked whole before the line is cut

Row = tuple[str, int | None, str | None]  # a file, a line's number or a count, and the line


class Search(NamedTuple):
    start: str  # a real path inside the workspace
    glob: str
    limit: int
    pattern: str | None = None  # None lists the files
    ignore_case: bool = False
    mode: str = "content"
    context: int = 0


def run(workspace: Workspace, search: Search) -> str:
    done = process.run(
        process.own_program(__name__),
        stdin=json.dumps([str(workspace.root.resolve()), workspace.hidden, search]),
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
    """The other process masked each file, but does not know the user's own keys and values."""
    row = mask(name.encode(errors="replace").decode()) + (f":{number}" if number else "")
    return row if line is None else f"{row}:{shorten(mask(line), _LONGEST_LINE)}"


def _results(workspace: Workspace, search: Search) -> Iterator[Row]:
    start = Path(search.start)
    wanted = matcher(_without_braces(search.glob.removeprefix("./") or "*"))
    pattern = re.compile(search.pattern or "", re.IGNORECASE if search.ignore_case else 0)
    for path in files_under(workspace, start):
        name = path.relative_to(workspace.root).as_posix()
        if not (wanted(name) or wanted(path.relative_to(start).as_posix())):
            continue
        if search.pattern is None:
            yield name, None, None
            continue
        try:
            lines = split_lines(shown_text(read_bytes(path)))
        except (ToolError, OSError):
            continue
        if hits := [index for index, line in enumerate(lines) if pattern.search(line)]:
            yield from _shown(name, lines, hits, search)


def _shown(name: str, lines: list[str], hits: list[int], search: Search) -> Iterator[Row]:
    if search.mode != "content":
        yield name, len(hits) if search.mode == "count" else None, None
        return
    reach = range(-search.context, search.context + 1)
    for index in sorted({hit + step for hit in hits for step in reach}):
        if 0 <= index < len(lines):
            yield name, index + 1, lines[index][: _LONGEST_LINE + _SPARE]


def _without_braces(glob: str) -> list[str]:
    """`*.{ts,tsx}` as two patterns, since gitignore syntax has no braces."""
    choice = re.search(r"\{([^{}]*)\}", glob)
    if choice is None:
        return [glob]
    before, after = glob[: choice.start()], glob[choice.end() :]
    return [one for word in choice[1].split(",") for one in _without_braces(before + word + after)]


def _main() -> None:
    root, hidden, fields = json.load(sys.stdin)
    search = Search(*fields)
    results = _results(Workspace(Path(root), hidden=tuple(hidden)), search)
    try:
        found = list(islice(results, search.limit + 1))
    except (re.error, MihenkError) as error:
        raise SystemExit(f"the pattern is not valid: {error}") from error
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    _main()
