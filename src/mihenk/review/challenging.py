"""Where a change meets `challenge`: what the tests did not notice, as a review's findings."""

import shlex
import time
from collections.abc import Sequence

from mihenk.challenge import challenging, misnamed
from mihenk.challenge.model import Options as Asked
from mihenk.challenge.model import Weakening
from mihenk.changes import Skipped
from mihenk.findings import Finding, in_order
from mihenk.git.content import Blobs
from mihenk.git.repository import Repository
from mihenk.git.revisions import INDEX, WORKTREE, Comparison, staged
from mihenk.review.challenge_findings import Writer
from mihenk.review.describe import FileText
from mihenk.review.options import Options
from mihenk.review.pipeline import excuse
from mihenk.review.policy import Policy
from mihenk.review.reading import Reading, read_change
from mihenk.review.result import Review
from mihenk.review.rule_pass import gate_of, weakening_hits
from mihenk.rules.rule import Hit, Project

_KINDS = {
    "skipped-test": "skipped",
    "focused-test": "narrowed",
    "deleted-test": "deleted",
    "weakened-assertion": "loosened",
    "narrowed-tests": "narrowed",
}


def challenge(
    repo: Repository,
    comparison: Comparison,
    policy: Policy,
    options: Options = Options(),  # noqa: B008
    asked: Asked = Asked(),  # noqa: B008
) -> Review:
    """This runs the project's tests, in a copy. The gate is `medium` unless a flag sets it."""
    began, settings = time.monotonic(), policy.settings
    with Blobs(repo) as blobs:
        is_trusted = options.new_suppressions == "counted"
        reading = read_change(
            blobs, comparison, policy, options.wanted, trusts_new_marks=is_trusted
        )
        project = Project(settings, reading.changes[0].after)
        is_test = misnamed.by_content(reading.files, project.tree, project.is_test)
        job = (reading.files, _weakenings(reading, project), settings, is_test)
        report = challenging.challenge(blobs, comparison, *job, asked, options.progress)
        texts = {file.path: FileText(file.path, file.new_text) for file in reading.files}
        for path in {failure.path for failure in report.failures} - set(texts):
            texts[path] = FileText(path, project.tree.read(path))
    writer = Writer(
        texts, {file.path for file in reading.files}, settings, _again(repo, comparison, asked)
    )
    found = writer.findings(report)
    is_set = settings.origin("review.fail_on") in ("flag", "environment")
    result = Review(
        # A comment anywhere in a function covers its one finding, whichever edit that shows.
        findings=tuple(
            finding._replace(line=first, line_end=last) for finding, first, last in found
        ),
        files=len(reading.files),
        skipped=(*report.skipped, *reading.skipped),
        lang=settings["lang"],
        fail_on=gate_of(settings) if is_set else "medium",
        seconds=time.monotonic() - began,
        notices=report.notices,
        challenge=report.counts,
    )
    result = excuse(result, reading, texts, policy, options)
    own = {finding.fingerprint: finding for finding, _, _ in found}
    return result._replace(
        findings=tuple(in_order(own.get(f.fingerprint, f) for f in result.findings))
    )


def merged(review: Review, challenged: Review) -> Review:
    """One list, under the review's gate."""
    by_run: Sequence[Finding] = [each for each in challenged.findings if each.source == "run"]
    skipped: dict[Skipped, None] = dict.fromkeys((*review.skipped, *challenged.skipped))
    return review._replace(
        findings=tuple(in_order([*review.findings, *by_run])),
        skipped=tuple(skipped),
        seconds=review.seconds + challenged.seconds,
        excused=review.excused.plus(challenged.excused),
        notices=tuple(dict.fromkeys((*review.notices, *challenged.notices))),
        challenge=challenged.challenge,
    )


def _weakenings(reading: Reading, project: Project) -> list[Weakening]:
    return [
        Weakening(_KINDS[hit.rule], hit.path, hit.line, hit.scope, _is_doubtful(hit))  # type: ignore[arg-type]
        for hits in weakening_hits(reading, project).values()
        for hit in hits
        if hit.rule in _KINDS
    ]


def _is_doubtful(hit: Hit) -> bool:
    """A check that was loosened to follow the code is the very thing that an old test shows."""
    follows_the_code = hit.exemption == "may-follow-the-change" and hit.description != "removed"
    return hit.is_exempt or (hit.is_doubtful and not follows_the_code)


def _again(repo: Repository, comparison: Comparison, asked: Asked) -> str:
    """The command that challenges the same change, wherever its branches have moved to."""
    bases, target = [base[:12] for base in comparison.bases], comparison.target
    if target == INDEX:
        words = [] if comparison.bases == staged(repo).bases else ["--staged", *bases]
    elif target == WORKTREE:
        words = ["--unstaged"] if comparison.bases == (INDEX,) else bases[:1]
    else:
        words = [*bases, target[:12]] if len(bases) == 1 else [target[:12], *bases]
    words += ["--command", asked.template] if asked.template else []
    words += ["--max-time", f"{asked.seconds:g}s"] if asked.seconds > Asked().seconds else []
    return shlex.join(["mihenk", "challenge", *words])
