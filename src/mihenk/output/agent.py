"""Findings for a coding agent that is about to stop, and a word for its user."""

import textwrap
from collections.abc import Sequence

from mihenk.changes import Skipped
from mihenk.findings import Finding
from mihenk.output.labels import Labels
from mihenk.output.masking import masks_arguments
from mihenk.review.result import Review
from mihenk.text import count, inert, one_line, shorten

# Claude Code takes 10,000 characters, and counts some of ours as two.
_ROOM = 8000
_LONGEST_FINDING = 1500
_NAMED_PLACES = 5
_OPENING = "mihenk found {} in this turn's work. Fix the causes before you finish."
_CLOSING = (
    "Your own suppression comments and changes to mihenk's settings excuse nothing, committed or "
    "not: that is the user's decision. If a finding is about something that the user "
    "asked for, or that you did not write, leave it and say so in your answer."
)


@masks_arguments
def brief(findings: Sequence[Finding], unchecked: Sequence[Skipped], lang: str) -> str:
    problems = [_block(finding, Labels(lang)) for finding in findings]
    problems += [one_line(f"{skip.file} could not be checked: {skip.reason}") for skip in unchecked]
    blocks, used = [], 0
    for block in problems:
        used += len(block)
        if used > _ROOM:
            break
        blocks.append(block)
    if rest := len(problems) - len(blocks):
        blocks.append(f"There are {rest:,} more, which follow once these are fixed.")
    return "\n\n".join([_OPENING.format(count(len(problems), "problem")), *blocks, _CLOSING])


@masks_arguments
def for_user(left: Sequence[Finding], review: Review) -> str:
    """What the agent left as it was, and what could not be checked; empty if there is neither."""
    labels = Labels(review.lang)
    places = [f"{_place(finding)} ({labels.origin(finding)})" for finding in left[:_NAMED_PLACES]]
    statements = [
        left and f"the agent stopped with {count(len(left), 'finding')} open: {', '.join(places)}",
        labels.incomplete(review),
        review.model and review.model.error,
    ]
    told = ". ".join(str(statement).rstrip(".") for statement in statements if statement)
    return shorten(f"mihenk: {one_line(told)}.", _ROOM) if told else ""


def _block(finding: Finding, labels: Labels) -> str:
    heading = f"{_place(finding)} [{labels.origin(finding)}] {one_line(finding.title)}"
    code = textwrap.indent(shorten(finding.snippet or "", 400), "- " if finding.removed else "> ")
    parts = [heading, code, one_line(labels.advice(finding))]
    return shorten(inert("\n".join(filter(None, parts))), _LONGEST_FINDING)


def _place(finding: Finding) -> str:
    return f"{one_line(finding.file)}:{finding.line}"
