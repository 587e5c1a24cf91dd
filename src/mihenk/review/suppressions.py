"""`mihenk-ignore[rule]: reason` comments, and the findings that they cover."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from mihenk.changes import FileChange
from mihenk.findings import SEVERITIES, Finding
from mihenk.review.describe import FileText
from mihenk.rules.catalog import RULES
from mihenk.text import split_lines, suggest

if TYPE_CHECKING:
    from mihenk.syntax.layout import Layout

_MARKER = r"(?i)\b(mihenk|commitbrief)-ignore\b(?:[ \t]*\[([^\]\n]{0,200})\])?(?:[ \t]*:(.*))?"
_COMMENT_START = r"#|//|/\*|<!--|--|;|%|^\s*\*"
_NAMES = (*RULES, "model")
# A change may not excuse itself from these.
UNSUPPRESSIBLE = ("policy-changed", "added-suppression")


class Suppression(NamedTuple):
    line: int
    # Rule ids and "model"; in CommitBrief's form, severities.
    names: tuple[str, ...]
    reason: str
    # The last line of its comment, when that has no code beside it.
    alone_until: int | None


class Suppressions:
    """The valid suppressions in one file, and what is wrong with the rest."""

    def __init__(self, file: FileText) -> None:
        self._file = file
        self.by_line: dict[int, list[Suppression]] = {}
        self._problems: dict[int, str] = {}
        self._layout: Layout | None = None
        lowered = file.text.lower()
        if "mihenk-ignore" in lowered or "commitbrief-ignore" in lowered:
            from mihenk.syntax.layout import layout_of

            self._layout = layout_of(file.path, file.text)
            for line, text, alone_until in self._comment_lines():
                for marker in re.finditer(_MARKER, text):
                    self._add(line, marker, alone_until)
        self._above = {
            found.alone_until + 1: line
            for line, found_there in self.by_line.items()
            for found in found_there
            if found.alone_until
        }

    def covers(self, finding: Finding) -> bool:
        if not self.by_line or finding.rule in UNSUPPRESSIBLE:
            return False
        first, last = finding.line, finding.line_end
        if self._layout:
            start, end = self._layout.statement_lines(finding.line)
            first, last = min(first, start), max(last, end)
        lines = [
            *range(first, last + 1),
            *self._lines_above(first),
            *self._lines_above(finding.line),
        ]
        wanted = {finding.rule or "model", finding.severity}
        return any(wanted & {*s.names} for line in lines for s in self.by_line.get(line, ()))

    def added_by(self, change: FileChange) -> list[Suppression]:
        """Those that are new, and not just moved or indented."""
        if not self.by_line:
            return []
        old_lines = split_lines(change.old_text or "")
        removed = Counter(old_lines[n - 1].strip() for hunk in change.hunks for n in hunk.old)
        added = []
        for line, found in self.by_line.items():
            if change.adds_within(line, line):
                removed[text := self._file.lines[line - 1].strip()] -= 1
                added += found if removed[text] < 0 else []
        return added

    def complaints(self, concerns: Callable[[int], bool] = lambda _line: True) -> list[str]:
        return [
            f"{self._file.path}:{line}: this suppression has no effect: {problem}"
            for line, problem in self._problems.items()
            if concerns(line)
        ]

    def withdraw(self, suppressions: list[Suppression]) -> None:
        for suppression in suppressions:
            self.by_line.pop(suppression.line, None)

    def _lines_above(self, line: int) -> Iterator[int]:
        while line in self._above:  # several may be stacked
            line = self._above[line]
            yield line

    def _comment_lines(self) -> Iterator[tuple[int, str, int | None]]:
        if self._layout:
            for comment in self._layout.comments():
                for offset, text in enumerate(comment.text.split("\n")):
                    yield comment.line + offset, text, comment.line_end if comment.alone else None
            return
        # With no grammar, anything after a usual comment sign counts.
        for line, text in enumerate(self._file.lines, 1):
            if "-ignore" in text.lower() and (start := re.search(_COMMENT_START, text)):
                yield line, text[start.start() :], None if text[: start.start()].strip() else line

    def _add(self, line: int, marker: re.Match[str], alone_until: int | None) -> None:
        tool, listed, reason = marker.groups(default="")
        if not (listed or reason):
            return  # prose that mentions the marker
        names = tuple(re.findall(r"[^\s,]+", listed.lower()))
        reason = reason.strip().removesuffix("*/").removesuffix("-->").strip()
        known: tuple[str, ...] = _NAMES
        if tool.lower() == "commitbrief":
            names, known = names or SEVERITIES, SEVERITIES
        if unknown := [name for name in names if name not in known]:
            self._problems[line] = f"{unknown[0]} is unknown. {suggest(unknown[0], known)}".strip()
        elif not names:
            self._problems[line] = "it names no rule. Write mihenk-ignore[RULE]: REASON"
        elif not reason:
            self._problems[line] = f"it gives no reason. Write {tool}-ignore[{names[0]}]: REASON"
        else:
            self.by_line.setdefault(line, []).append(Suppression(line, names, reason, alone_until))
