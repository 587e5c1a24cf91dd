"""From what a challenge has found to findings: text, severity, fingerprint and proof."""

import re
import shlex
import textwrap
from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from mihenk import secrets
from mihenk.challenge.model import Edit, Failure, Report, Survivor
from mihenk.config.settings import Settings
from mihenk.findings import Finding, Proof, Severity, at_least, fingerprint
from mihenk.review.describe import FileText, filled
from mihenk.rules.catalog import severity_of, text_of
from mihenk.syntax import language_name
from mihenk.text import shorten

_ADVICE = {
    "undone": "undone",
    "negated condition": "condition",
    "false condition": "condition",
    "true condition": "condition",
    "moved boundary": "boundary",
    "dropped call": "effect",
    "dropped assignment": "effect",
    "dropped argument": "effect",
    "dropped fallback": "value",
    "dropped error": "error",
    "dropped operand": "operand",
    "empty return": "value",
    "wrong value": "value",
    "swapped operator": "value",
    "raised error": "reach",
}
_SHOWN_LINES, _OUTPUT_LINES, _COLUMNS, _QUOTED = 8, 14, 400, 100


class Found(NamedTuple):
    finding: Finding
    # The lines in which a suppression covers it.
    first: int
    last: int


class Writer:
    def __init__(
        self,
        texts: Mapping[str, FileText],
        changed: Collection[str],
        settings: Settings,
        again: str,
    ) -> None:
        self._texts, self._changed, self._settings, self._again = texts, changed, settings, again
        self._seen: Counter[tuple[str, ...]] = Counter()

    def findings(self, report: Report) -> list[Found]:
        found = (*map(self._of_failure, report.failures), *map(self._of_survivor, report.survivors))
        return [each for each in found if each]

    def _of_failure(self, failure: Failure) -> Found | None:
        rule = "hidden-failure" if failure.is_hidden else "failing-test"
        words = text_of(rule, self._settings["lang"]).description
        values = _quoted(test=failure.test, others=failure.others, runs=failure.runs)
        line = failure.line or _line_of(failure.test, self._texts[failure.path].lines)
        said = filled(words["proof"], values)
        proof = Proof(failure.test, "failed", said, failure.runs, failure.runs)
        told = " ".join([words[failure.kind], *[words["others"]] * bool(failure.others)])
        place = (failure.path, line, line)
        proof = proof._replace(output=_tail(failure.output))
        finding = self._finding(rule, place, (failure.test, ""), (told, "default"), values, proof)
        return finding and Found(finding, line, line)

    def _of_survivor(self, survivor: Survivor) -> Found | None:
        edit, rule = survivor.edit, "untested-change"
        scope, words = edit.scope, text_of(rule, self._settings["lang"]).description
        file = self._texts[scope.path]
        # A piece of a line may hold a secret that only its whole file shows to be one.
        is_plain = not secrets.holds_secrets(scope.path) and (
            file.masked[edit.line - 1 : edit.lines.stop]
            == file.lines[edit.line - 1 : edit.lines.stop]
        )
        kind = _kind_of(survivor) if is_plain or edit.kind == "undone" else "default"
        advice = _ADVICE[edit.kind] if is_plain else "default"
        values = _quoted(
            was=edit.was.rstrip(","), now=edit.now, code=edit.subject, tests=survivor.tests
        )
        told = words[kind] if survivor.is_confirmed else f"{words[kind]} {words['doubt']}"
        said = filled(words["command" if "--command" in self._again else "proof"], values)
        proof = Proof(
            scope.name, "survived", said, 1, edit=shown_edit(edit, file) if is_plain else None
        )
        line = min(edit.line, len(file.lines) or 1)
        place = (scope.path, line, max(line, edit.lines.stop - 1))
        first, last = (scope.first, scope.last) if scope.name else place[1:]
        identity = (scope.name, file.code(first, last))
        finding = self._finding(rule, place, identity, (told, advice), values, proof)
        if finding and (survivor.is_run_by_tests or not survivor.is_confirmed):
            severity: Severity = "low" if at_least(finding.severity, "low") else finding.severity
            finding = finding._replace(severity=severity)
        return finding and Found(finding, first, last)

    def _finding(
        self,
        rule: str,
        place: tuple[str, int, int],
        identity: tuple[str, str],
        words: tuple[str, str],
        values: dict[str, str],
        proof: Proof,
    ) -> Finding | None:
        (path, line, line_end), text = place, text_of(rule, self._settings["lang"])
        severity = severity_of(rule, path, self._settings)
        if severity is None:
            return None
        occurrence = self._seen[rule, path, *identity]
        self._seen[rule, path, *identity] += 1
        return Finding(
            severity=severity,
            file=path,
            line=line,
            line_end=line_end,
            title=text.title,
            description=filled(words[0], values),
            suggestion=filled(text.suggestion[words[1]], values),
            source="run",
            fingerprint=fingerprint(rule, path, *identity, occurrence),
            rule=rule,
            language=language_name(path),
            snippet=self._texts[path].snippet(line, line_end),
            proof=proof._replace(reproduce=f"{self._again} --only {shlex.quote(f'{path}:{line}')}"),
            outside_change=path not in self._changed,
        )


def _kind_of(survivor: Survivor) -> str:
    if survivor.edit.kind == "undone":
        return "unpinned" if survivor.is_run_by_tests else "undone"
    if survivor.edit.kind == "raised error":
        return "unreached"
    if survivor.edit.kind == "wrong value":
        return "vague"
    return "broken" if survivor.edit.now else "dropped"


def _quoted(**values: object) -> dict[str, str]:
    return {
        name: shorten(" ".join(secrets.mask(str(value)).split()), _QUOTED)
        for name, value in values.items()
    }


def _line_of(test: str, lines: list[str]) -> int:
    """For a runner that does not say: the first line with the test's own title."""
    title = test.rpartition(" > ")[2]
    return next((number for number, line in enumerate(lines, 1) if title in line), 1)


def shown_edit(edit: Edit, file: FileText) -> str:
    was = file.lines[edit.lines.start - 1 : edit.lines.stop - 1]
    now = secrets.mask("\n".join(edit.shown)).split("\n") if edit.shown else []
    while was and now and was[-1] == now[-1]:
        was, now = was[:-1], now[:-1]
    while was and now and was[0] == now[0]:
        was, now = was[1:], now[1:]
    lines = textwrap.dedent("\n".join([*was, *now]).expandtabs(4)).split("\n")
    rows = []
    for mark, side in (("-", lines[: len(was)]), ("+", lines[len(was) :][: len(now)])):
        rows += [f"{mark} {shorten(line, _COLUMNS)}".rstrip() for line in side[:_SHOWN_LINES]]
        rows += [f"{mark} …"] * (len(side) > _SHOWN_LINES)
    return "\n".join(rows)


def _tail(output: str) -> str:
    """pytest and shells end with the cause, and the other runners begin with it."""
    lines = [shorten(line, _COLUMNS) for line in textwrap.dedent(output).strip("\n").split("\n")]
    lines = [line.rstrip() for line in lines if line.strip()]
    if len(lines) <= _OUTPUT_LINES:
        return "\n".join(lines)
    marked = (number for number, line in enumerate(lines) if re.match(r"E   ", line))
    start = max(0, next(marked, 0) - 2)
    half = _OUTPUT_LINES // 2
    shown = lines[start : start + _OUTPUT_LINES] if start else [*lines[:half], "…", *lines[-half:]]
    return "\n".join(shown)
