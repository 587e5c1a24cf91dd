"""Asking the chosen model about a change."""

from collections.abc import Sequence
from pathlib import Path

from mihenk.changes import FileChange, Skipped
from mihenk.errors import MihenkError
from mihenk.findings import Finding
from mihenk.git.content import Blobs
from mihenk.git.repository import Repository
from mihenk.git.revisions import Comparison
from mihenk.patterns import PathTest
from mihenk.providers.base import Request
from mihenk.providers.registry import connect
from mihenk.review.model.anchor import Anchors
from mihenk.review.model.batch import Batch
from mihenk.review.model.prompt import as_sent, requests_for
from mihenk.review.model.reply import MOST_FINDINGS, claims_in, parse_review
from mihenk.review.options import Options
from mihenk.review.policy import Policy
from mihenk.review.reading import read_change
from mihenk.review.result import ModelRun


def ask_model(
    files: Sequence[FileChange], policy: Policy, data_dir: Path, options: Options
) -> tuple[list[Finding], ModelRun, tuple[Skipped, ...]]:
    """The model's findings, how the calls went, and the files that it did not read in full."""
    settings = policy.settings
    try:
        provider = connect(settings)
        assert provider
        asked = requests_for(files, policy, provider)
    except MihenkError as error:
        run = ModelRun(settings["provider"], settings["model"] or "", error=error)
        return [], run, _unread([file.path for file in files])

    answers, run = Batch(provider, data_dir, settings, options).send(
        [request for _piece, request in asked], parse_review
    )
    anchors, findings = Anchors(files), []
    unread: list[str] = []
    for (piece, _request), answer in zip(asked, answers, strict=True):
        claims = claims_in(answer.fields)
        findings += [anchors.place(claim, piece.paths) for claim in dict.fromkeys(claims)]
        unread += piece.paths if answer.error else ()
        if len(claims) == MOST_FINDINGS and not run.error:
            run = run._replace(error=_full(piece.paths[0]))
    return findings, run, _unread(unread)


def preview(
    repo: Repository, comparison: Comparison, policy: Policy, wanted: PathTest
) -> list[Request]:
    """The requests that a review would send."""
    with Blobs(repo) as blobs:
        files = read_change(blobs, comparison, policy, wanted).files
    provider = connect(policy.settings)
    return as_sent([r for _piece, r in requests_for(files, policy, provider)], provider)


def _full(path: str) -> MihenkError:
    return MihenkError(
        f"the model gave {MOST_FINDINGS} findings for the part with {path}, the most that a reply "
        "holds, so there may be more",
        "Fix these and review again, or review it in parts with --file.",
    )


def _unread(paths: list[str]) -> tuple[Skipped, ...]:
    return tuple(Skipped(path, "not read by the model", True) for path in dict.fromkeys(paths))
