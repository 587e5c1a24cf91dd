"""From a rule's hits to findings: text, severity, code and fingerprint."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property

from mihenk import secrets
from mihenk.config.settings import Settings
from mihenk.findings import SEVERITIES, Finding, fingerprint
from mihenk.rules.catalog import RULES, severity_of, text_of
from mihenk.rules.rule import Hit
from mihenk.syntax import language_name
from mihenk.text import lines_of, shorten

_SNIPPET_LINES = 12
_SNIPPET_COLUMNS = 400


class FileText:
    """A file's lines as they are, and as they may be shown."""

    def __init__(self, path: str, text: str | None) -> None:
        self.path, self.text = path, text or ""

    @property
    def lines(self) -> list[str]:
        return lines_of(self.text)

    @property
    def masked(self) -> list[str]:
        return self._lines_without_secrets or self.lines

    @cached_property
    def _lines_without_secrets(self) -> list[str] | None:
        """None where there is nothing to mask."""
        # Masked as a whole, since a few lines from the middle of a key do not look like one.
        masked = secrets.mask(self.text)
        return None if masked == self.text else masked.split("\n")[: len(self.lines)]

    def code(self, first: int, last: int) -> str:
        return "\n".join(self.lines[first - 1 : last])

    def snippet(self, first: int, last: int) -> str | None:
        return None if secrets.holds_secrets(self.path) else excerpt(self.masked[first - 1 : last])


def excerpt(lines: list[str]) -> str | None:
    shown = (shorten(line, _SNIPPET_COLUMNS) for line in lines[:_SNIPPET_LINES])
    return "\n".join(shown).rstrip() or None


def describe(
    hits: Iterable[Hit],
    file: FileText,
    settings: Settings,
    is_new: Callable[[Hit], bool] = lambda _hit: True,
) -> list[Finding]:
    """Findings for one file's new hits. The old ones only help to tell identical lines apart."""
    findings = []
    seen: Counter[tuple[str, str, str]] = Counter()
    # Old hits are numbered first: a copy of a baselined line must not take over its fingerprint.
    for hit in sorted(hits, key=lambda hit: (is_new(hit), hit.line)):
        if hit.is_exempt:
            continue
        code = "".join((hit.removed or file.code(hit.line, hit.line_end)).split())
        occurrence = seen[hit.rule, hit.scope, code]
        seen[hit.rule, hit.scope, code] += 1
        severity = severity_of(hit.rule, hit.path, settings)
        if severity is None or not is_new(hit):
            continue
        text = text_of(hit.rule, settings["lang"])
        description = text.description[hit.description]
        if hit.at_most:
            severity = max(severity, hit.at_most, key=SEVERITIES.index)
        if hit.is_doubtful:
            description += f" {text.description['doubt']}"
            is_lifted = settings["review.strict_losses"] and RULES[hit.rule].finds_losses
            severity = severity if is_lifted else "info"
        values = {name: shorten(secrets.mask(value), 200) for name, value in hit.values.items()}
        findings.append(
            Finding(
                severity=severity,
                file=hit.path,
                line=hit.line,
                line_end=hit.line_end,
                title=text.title,
                description=filled(description, values),
                suggestion=filled(text.suggestion[hit.suggestion], values),
                source="rule",
                fingerprint=fingerprint(hit.rule, hit.path, hit.scope, code, occurrence),
                rule=hit.rule,
                language=language_name(hit.path),
                snippet=_snippet(hit, file),
                removed=hit.removed is not None,
            )
        )
    return findings


def _snippet(hit: Hit, file: FileText) -> str | None:
    if hit.removed is not None:
        return FileText(hit.path, hit.removed).snippet(1, _SNIPPET_LINES)
    code = file.code(hit.line, hit.line_end)
    if hit.rule != "secret" and language_name(hit.path) and _starts_with_code(code):
        # No value from the lines above reaches into it, so the rest of the file need not be masked.
        return FileText(hit.path, code).snippet(1, _SNIPPET_LINES)
    return file.snippet(hit.line, hit.line_end)


def _starts_with_code(code: str) -> bool:
    """Whether its first line has a call, an index or an assignment before any quote."""
    return re.match(r"""[^\n"'`]*?([(\[]| = )""", code) is not None


def filled(template: str, values: dict[str, str]) -> str:
    """Only named placeholders are replaced, so the braces of code in advice need no escaping."""
    return re.sub(r"\{(\w+)\}", lambda match: values.get(match[1], match[0]), template)
