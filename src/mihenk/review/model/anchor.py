"""Checking a model's line numbers against the code that it quotes."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from mihenk.changes import FileChange
from mihenk.findings import Finding, Fix, fingerprint
from mihenk.providers.base import Lookup
from mihenk.providers.confinement import ToolError
from mihenk.providers.outgoing import MARKER
from mihenk.providers.revision import Revision
from mihenk.review.describe import FileText, excerpt
from mihenk.review.model.evidence import read_among
from mihenk.review.model.fixes import fix_for
from mihenk.review.model.pieces import Piece
from mihenk.review.model.reply import Claim
from mihenk.syntax import language_name

# A row's number and mark, which models copy although they are asked not to.
_GUTTER = r"^\s*(?:\d+(?:\s*[|:]|\s+[+-]?)|[+-])\s?"
_GREP_PREFIX = r"^.+?(?::\d+:|-\d+-)"
# Shorter quotations, such as `x` or `})`, are found inside too many lines to say anything.
SHORTEST_FRAGMENT = 6
_MASK = "[masked]"


class _Place(NamedTuple):
    line: int
    line_end: int
    removed: bool = False


class _File:
    def __init__(self, change: FileChange) -> None:
        self.change = change
        self.text = FileText(change.path, change.new_text)
        self._new = [_squeezed(line) for line in self.text.masked]
        self._old = FileText(change.path, change.old_text)

    def find(self, claim: Claim) -> _Place | None:
        if not claim.snippet.strip():
            is_shown = 1 <= claim.line <= len(self._new) and self.change.adds_within(
                claim.line - 3, claim.line + 3
            )
            return self._span(claim, claim.line, claim.line) if is_shown else None
        lines = claim.snippet.split("\n")
        for prefix in ("", _GUTTER, _GREP_PREFIX):
            quoted = [re.sub(prefix, "", line) for line in lines]
            wanted = [line for line in map(_squeezed, quoted) if line.strip(".…")]
            new, removed = self._among_new(claim, wanted), self._among_removed(claim, wanted)
            if new and removed and not self.change.adds_within(new.line, new.line_end):
                # A removed guard or lock often has a twin in code that the change leaves alone.
                return min(new, removed, key=lambda place: abs(place.line - claim.line))
            if new or removed:
                return new or removed
        return None

    def _among_new(self, claim: Claim, wanted: list[str]) -> _Place | None:
        # A quoted diff may begin with a removed line, so any of its lines may be the first found.
        for offset, first in enumerate(wanted[:8]):
            starts = [n for n, line in enumerate(self._new, 1) if _matches(first, line)]
            if starts and (len(first) >= SHORTEST_FRAGMENT or offset == len(wanted) - 1):
                runs = [self._run_from(start, wanted[offset:]) for start in starts]
                best = min(runs, key=lambda run: self._doubt(claim, run, first))
                return self._span(claim, best[0], best[-1])
        return None

    def _run_from(self, start: int, wanted: list[str]) -> list[int]:
        """The numbers of the quoted lines that follow on from `start`; blank lines aside."""
        following = range(start, min(len(self._new), start + 3 * len(wanted)) + 1)
        run = []
        for line, text in zip((n for n in following if self._new[n - 1]), wanted, strict=False):
            if not _matches(text, self._new[line - 1]):
                break
            run.append(line)
        return run

    def _doubt(self, claim: Claim, run: list[int], first: str) -> tuple[int, ...]:
        return (
            -len(run),
            not run[0] <= claim.line <= run[-1],
            not self.change.adds_within(run[0], run[-1]),
            self._new[run[0] - 1] != first,
            abs(run[0] - claim.line),
        )

    def _span(self, claim: Claim, first: int, last: int) -> _Place:
        line = claim.line if first <= claim.line <= last else first
        claimed_end = line + min(max(0, claim.line_end - claim.line), 100)
        return _Place(line, min(max(last, claimed_end), len(self._new)))

    def _among_removed(self, claim: Claim, wanted: list[str]) -> _Place | None:
        lines = [
            self.change.nearest_line(number)
            for hunk in self.change.hunks
            for number in hunk.old
            if wanted and _matches(wanted[0], _squeezed(self._old.masked[number - 1]))
        ]
        line = min(lines, key=lambda line: abs(line - claim.line), default=None)
        return _Place(line, line, removed=True) if line else None


class Anchors:
    """Turns claims into findings, with lines that the code bears out.

    A claim may be about any file of the `revision`, of which the change `touched` some.
    """

    def __init__(
        self,
        files: Iterable[FileChange],
        revision: Revision | None = None,
        touched: Collection[str] = (),
    ) -> None:
        self._changes = {file.path: file for file in files}
        self._revision, self._touched = revision, {*touched, *self._changes}
        self._files: dict[str, _File] = {}
        self._seen: Counter[tuple[str, int]] = Counter()

    def place(self, claim: Claim, piece: Piece, lookups: Sequence[Lookup] = ()) -> Finding:
        elsewhere = self._elsewhere(claim.file)
        named = paths_meant_by(claim.file, piece.paths) or paths_meant_by(claim.file, self._changes)
        found = self._search(claim, elsewhere) or self._search(claim, named)
        if not found and claim.snippet.strip():
            found = self._search(claim, piece.paths)
        if len(found) == 1:
            finding = self._placed(claim, *found[0])
        else:
            meant = elsewhere or named
            finding = self._unplaced(claim, meant[0] if len(meant) == 1 else claim.file)
        return finding._replace(
            outside_change=finding.file in self._files and finding.file not in self._touched,
            evidence=read_among(claim.evidence, piece, lookups, self._from_root),
        )

    def texts(self) -> list[FileText]:
        return [file.text for file in self._files.values()]

    def _from_root(self, said: str) -> str:
        with suppress(ToolError, OSError):
            return self._revision.locate(said) if self._revision else said
        return said

    def _elsewhere(self, said: str) -> list[str]:
        """The file of this very name, if it is not among those under review."""
        name = plain_path(said)
        file = self._revision and name not in self._changes and self._revision.text_file(name)
        if not file:
            return []
        path, text = file[0], file[1].text
        if path not in self._changes and path not in self._files:
            self._files[path] = _File(FileChange(path, path, text, text, (), ()))
        return [path]

    def _search(self, claim: Claim, paths: Iterable[str]) -> list[tuple[_File, _Place]]:
        found = []
        for path in paths:
            file = self._files[path] = self._files.get(path) or _File(self._changes[path])
            if place := file.find(claim):
                found.append((file, place))
        return found

    def _placed(self, claim: Claim, file: _File, place: _Place) -> Finding:
        quoted = excerpt(claim.snippet.split("\n"))
        code = claim.snippet if place.removed else file.text.code(place.line, place.line)
        twins_above = file.text.lines[: place.line - 1].count(code)
        return self._finding(claim, file.change.path, place.line, code, twins_above)._replace(
            line_end=place.line_end,
            snippet=quoted if place.removed else file.text.snippet(place.line, place.line_end),
            removed=place.removed,
            fix=None if place.removed else self._fix(claim, file.text, place.line),
        )

    def _fix(self, claim: Claim, text: FileText, line: int) -> Fix | None:
        fix = fix_for(claim, text, line)
        if fix and self._revision and (file := self._revision.text_file(text.path)):
            line_end = re.search(rb"\r\n?|\n|\Z", file[1].data)
            assert line_end
            return fix._replace(text=fix.text.replace("\n", line_end[0].decode() or "\n"))
        return fix

    def _unplaced(self, claim: Claim, path: str) -> Finding:
        line = max(1, claim.line)
        if file := self._files.get(path):
            line = min(line, max(1, len(file.text.lines)))
        return self._finding(claim, path, line, claim.snippet + claim.title, 0)._replace(
            snippet=excerpt(claim.snippet.split("\n")), anchored=False
        )

    def _finding(self, claim: Claim, path: str, line: int, code: str, twins: int) -> Finding:
        # A model words the same defect differently each time, so its words are no identity.
        self._seen[path, line] += 1
        return Finding(
            severity=claim.severity,
            file=path,
            line=line,
            line_end=line,
            title=claim.title.strip(),
            description=claim.description.strip(),
            suggestion=claim.suggestion.strip(),
            source="model",
            fingerprint=fingerprint("model", path, str(self._seen[path, line]), code, twins),
            language=language_name(path) or claim.language.strip().lower() or None,
        )


def plain_path(said: str) -> str:
    return said.strip().strip('"`').removeprefix("./")


def paths_meant_by(said: str, paths: Iterable[str]) -> list[str]:
    name = plain_path(said)
    if exact := [path for path in paths if path in (said, name)]:
        return exact[:1]
    return [path for path in paths if path.endswith(f"/{name}") or name.endswith(f"/{path}")]


def _matches(quoted: str, line: str) -> bool:
    """A line can be masked in the request, or in the reply, where it was not in its file."""
    if quoted == line or (len(quoted) >= SHORTEST_FRAGMENT and quoted in line):
        return True
    if _MASK not in quoted or len(quoted.replace(_MASK, "")) < SHORTEST_FRAGMENT:
        return False
    position = 0
    for part in quoted.split(_MASK):
        if (position := line.find(part, position)) < 0:
            return False
        position += len(part)
    return True


def _squeezed(line: str) -> str:
    return "".join((re.sub(MARKER, _MASK, line) if "[masked " in line else line).split())
