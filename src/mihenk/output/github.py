"""A review as GitHub Actions workflow commands, which annotate the lines of a change."""

from mihenk.findings import Finding
from mihenk.output.ci_logs import Commands, for_log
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
    return Commands(annotations(review, view) + for_log("\n".join(summary)) + "\n")


@masks_arguments
def annotations(review: Review, view: View) -> Commands:
    """GitHub shows ten of each level, so the most severe come first."""
    labels, closing = Labels(review.lang), {finding.fingerprint for finding in review.closing}
    incomplete = labels.incomplete(review)
    commands = [
        *([_command("warning", incomplete, title="mihenk")] if incomplete else []),
        *(_annotation(f, f.fingerprint in closing, labels) for f in view.shown(review)),
    ]
    return Commands("".join(commands))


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
        f"{name}={for_log(inert(str(value))).translate(_IN_PROPERTIES)}"
        for name, value in properties.items()
    )
    text = shorten(for_log(inert(message)), _LONGEST_MESSAGE)
    return f"::{level} {listed}::{text.translate(_IN_MESSAGES)}\n"
