"""The challenge of a run's whole change, for a rubric that asks for it."""

from mihenk.challenge.model import DEFAULT_SECONDS
from mihenk.challenge.model import Options as Asked
from mihenk.findings import Finding
from mihenk.git.repository import discover
from mihenk.git.revisions import Comparison
from mihenk.loop import inspection
from mihenk.loop.context import Context
from mihenk.review.challenging import challenge
from mihenk.review.options import Options
from mihenk.rules.rule import Hit


def challenge_change(context: Context, commit: str) -> tuple[Finding, ...]:
    """The copies are of the run's checkout, since `prepare` has installed what the tests need."""
    rubric = context.rubric
    if rubric.challenge is None:
        return ()
    command, seconds = rubric.challenge
    asked = Asked(
        seconds or DEFAULT_SECONDS,
        command and rubric.localized(command),
        rubric.folder.relative_to(rubric.root).as_posix(),
    )
    comparison = Comparison((context.run.start.commit,), commit)
    options = Options(new_suppressions="refused", progress=context.progress)
    result = challenge(discover(rubric.root), comparison, context.policy, options, asked)
    for notice in result.notices:
        context.notice(notice)
    hits = (
        Hit("unreviewed-file", skip.file, 1, 1, "", "reason", "tests", {"reason": skip.reason})
        for skip in result.unchecked
    )
    unchecked = (inspection.finding_of(hit, context.settings) for hit in hits)
    return (*(each for each in result.findings if each.source == "run"), *unchecked)
