"""The Markdown of a review and of its comments, within GitHub's limit."""

from collections.abc import Mapping, Sequence

from mihenk.findings import Finding
from mihenk.output import markdown, markup
from mihenk.output.labels import Labels
from mihenk.providers.usage import Usage
from mihenk.review.result import Review
from mihenk.team.github import markers
from mihenk.team.github.checking import Checked
from mihenk.team.github.markers import Told
from mihenk.team.github.pull import ACCEPT_LABEL
from mihenk.text import shorten

# GitHub takes 65,536 characters. The rest is for the words that later mark a comment as fixed.
ROOM = 60_000
_LONGEST_ADVICE = 2000


def comment(finding: Finding, told: Told, labels: Labels, *, suggests: bool = False) -> str:
    return f"{markers.marker([told])}\n{_card(finding, labels, suggests=suggests)}"


def closed_comment(body: str, told: Told) -> str:
    heading = f"{markers.marker([told])}\n**{markup.text(told.outcome)}.**"
    return f"{heading}\n\n<details>\n\n{markers.without(body)}\n\n</details>"


def superseded(labels: Labels) -> str:
    return f"**mihenk:** {labels('superseded')}."


def summary(checked: Checked, listed: Sequence[Told], findings: Mapping[str, Finding]) -> str:
    """`listed` has no comment of its own. Each gets a row, and a card as long as there is room.

    `findings` are those that are told anywhere, by fingerprint.
    """
    review, shown = _timeless(checked.review), len(checked.shown)
    labels, listed, unlisted = Labels(review.lang), list(listed), shown - len(findings)
    total = markdown.summary(review, labels, hidden=len(review.findings) - shown)
    opening = [f"## mihenk · {checked.pull.head[:12]}", total]
    if any(finding.fingerprint in review.acceptable for finding in review.closing):
        opening.append(f"{labels('label', markup.code(ACCEPT_LABEL))}.")

    def text(entries: list[str]) -> str:
        rest = [f"{labels('in the log', unlisted)}."] if unlisted else []
        return markers.marker(listed) + "\n" + "\n\n".join([*opening, *entries, *rest])

    entries = [_row(told) for told in listed]
    while len(text(entries)) > ROOM and listed:
        unlisted += listed.pop().fingerprint in findings
        entries.pop()
    room = ROOM - len(text(entries))
    for index, told in enumerate(listed):
        if finding := findings.get(told.fingerprint):
            card = _card(finding, labels)
            room -= len(card)
            entries[index] = card if room > 0 else entries[index]
    return text(entries)


def _card(finding: Finding, labels: Labels, *, suggests: bool = False) -> str:
    bounded = finding._replace(
        title=shorten(finding.title, 200),
        description=shorten(finding.description, _LONGEST_ADVICE),
        suggestion=shorten(finding.suggestion, _LONGEST_ADVICE),
    )
    return f"#### {markdown.card(bounded, labels, suggests=suggests)}"


def _row(told: Told) -> str:
    row = f"{markup.text(told.title)} {markup.code(f'{told.file}:{told.line}')}"
    return f"- **{markup.text(told.outcome)}:** {row}" if told.outcome else f"- {row}"


def _timeless(review: Review) -> Review:
    """What a run cost differs from run to run, and would have every one edit the review."""
    run = review.model and review.model._replace(usage=Usage(), cached=False, lookups=0)
    return review._replace(model=run)
