"""A review as Markdown."""

import textwrap

from mihenk.findings import Finding
from mihenk.output import markup
from mihenk.output.formats import View
from mihenk.output.labels import Labels
from mihenk.review.result import Review


def render(review: Review, view: View) -> str:
    labels, shown = Labels(review.lang), view.shown(review)
    cards = [f"### {card(finding, labels)}" for finding in shown]
    total = summary(review, labels, hidden=len(review.findings) - len(shown))
    return "\n\n".join(["## mihenk", total, *cards]) + "\n"


def summary(review: Review, labels: Labels, hidden: int = 0) -> str:
    headlines = (labels.total(review), labels.closed(review), labels.incomplete(review))
    lines = [f"**{markup.text(line)}.**" for line in headlines if line]
    details = [f"- {markup.text(line)}." for line in labels.details(review, hidden)]
    return "\n\n".join(filter(None, [*lines, "\n".join(details)]))


def card(finding: Finding, labels: Labels, *, suggests: bool = False) -> str:
    """Its first line is the severity and title. A comment on its lines `suggests` the fix."""
    notes = [markup.code(f"{finding.file}:{finding.line}"), labels.origin(finding)]
    notes += labels.remarks(finding)
    parts = [
        f"{labels.badge(finding.severity)}: {markup.text(finding.title)}",
        " · ".join([*notes, markup.code(finding.fingerprint)]),
    ]
    if finding.snippet:
        snippet = textwrap.dedent(finding.snippet)
        if finding.removed:
            parts.append(markup.fenced(textwrap.indent(snippet, "- "), "diff"))
        else:
            parts.append(markup.fenced(snippet, finding.language))
    for label, text in (("why", finding.description), ("fix", finding.suggestion)):
        if text:
            body = markup.prose(text)
            gap = "\n\n" if body.startswith("```") else " "
            parts.append(f"**{labels(label)}:**{gap}{body}")
    if (fix := finding.fix) and (fix.text or suggests):
        code = "\n".join(fix.lines)
        shown = markup.fenced(textwrap.dedent(code), finding.language)
        parts.append(markup.suggestion(code) if suggests else shown)
    if finding.evidence:
        cited = ", ".join(markup.code(str(lines)) for lines in finding.evidence)
        parts.append(f"**{labels('evidence')}:** {cited}")
    if proof := finding.proof:
        told = markup.text(f"{labels(proof.outcome)}. {proof.summary}")
        parts.append(f"**{labels('proof')}:** {told}")
        parts += [markup.fenced(proof.edit, "diff")] if proof.edit else []
        parts += [markup.fenced(proof.output)] if proof.output else []
        parts += [markup.fenced(proof.reproduce, "sh")] if proof.reproduce else []
    return "\n\n".join(parts)
