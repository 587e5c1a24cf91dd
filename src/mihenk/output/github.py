"""A review as GitHub Actions workflow commands, which annotate the lines of a change."""

import re

from mihenk.findings import Finding
from mihenk.output.formats import View
from mihenk.output.labels import Labels
from mihenk.output.masking import masks_arguments
from mihenk.review.result import Review
from mihenk.text import inert, one_line, shorten

_LEVELS = {"critical": "error", "high": "error", "medium": "warning"}
_LONGEST_MESSAGE = 4096
_IN_MESSAGES = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTIES = _IN_MESSAGES | str.maketrans({":": "%3A", ",": "%2C"})


def render(review: Review, view: View) -> str:
    labels, hidden = Labels(review.lang), len(review.findings) - len(view.shown(review))
    statements = [labels.total(review), *labels.details(review, hidden), labels.closed(review)]
    summary = [f"{one_line(statement)}." for statement in statements if statement]
    return "\n".join([*annotations(review, view), *map(for_log, summary)]) + "\n"


@masks_arguments
def annotations(review: Review, view: View) -> list[str]:
    """GitHub shows ten of each level, so the most severe come first."""
    labels, closing = Labels(review.lang), {finding.fingerprint for finding in review.closing}
    incomplete = labels.incomplete(review)
    return [
        *([_command("warning", incomplete, title="mihenk")] if incomplete else []),
        *(_annotation(f, f.fingerprint in closing, labels) for f in view.shown(review)),
    ]


def for_log(text: str) -> str:
    """The runner takes `::` at the start of a line, or `##[` anywhere, for a command."""
    return re.sub(r"(?m)^([^\S\n]*)::", r"\1\\::", inert(text).replace("##[", "##\\["))


def _annotation(finding: Finding, closes_gate: bool, labels: Labels) -> str:
    notes = f"{labels(finding.severity)} · {labels.origin(finding)} · {finding.fingerprint}"
    return _command(
        "error" if closes_gate else _LEVELS.get(finding.severity, "notice"),
        f"{labels.advice(finding)}\n\n{notes}".lstrip(),
        file=finding.file,
        line=max(1, finding.line),
        endLine=max(1, finding.line_end),
        title=one_line(finding.title),
    )


def _command(level: str, message: str, **properties: object) -> str:
    listed = ",".join(
        f"{name}={for_log(str(value)).translate(_IN_PROPERTIES)}"
        for name, value in properties.items()
    )
    text = shorten(for_log(message), _LONGEST_MESSAGE)
    return f"::{level} {listed}::{text.translate(_IN_MESSAGES)}"
