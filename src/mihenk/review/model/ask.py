"""Asking the chosen model about a change, and then asking it to refute what it found."""

from collections.abc import Sequence
from typing import NamedTuple

from mihenk.changes import Skipped
from mihenk.errors import MihenkError
from mihenk.findings import SEVERITIES, Finding
from mihenk.providers.base import Provider, ProviderError, Request
from mihenk.providers.registry import connect
from mihenk.review.describe import FileText
from mihenk.review.model.anchor import Anchors
from mihenk.review.model.batch import Answer, Batch
from mihenk.review.model.budget import Budget
from mihenk.review.model.material import Material
from mihenk.review.model.pieces import Piece
from mihenk.review.model.prompt import Prompts, as_sent, can_look_up
from mihenk.review.model.reply import MOST_FINDINGS, Claim, claims_in, parse_review
from mihenk.review.model.verify import needs_verifying, outcome_of
from mihenk.review.options import Options
from mihenk.review.result import ModelRun
from mihenk.text import count

_NEWER_GUIDANCE = "the model was given MIHENK.md as it was before the change, without later edits."


class Asked(NamedTuple):
    run: ModelRun
    unread: tuple[Skipped, ...]  # the files that the model did not read in full
    findings: Sequence[Finding] = ()
    texts: Sequence[FileText] = ()  # of the files that the findings are in
    notices: Sequence[str] = ()


class _Said(NamedTuple):
    claim: Claim
    piece: Piece
    answer: Answer


def ask_model(material: Material, options: Options) -> Asked:
    settings = material.settings
    try:
        provider = connect(settings)
        assert provider
        return _Reviewer(material, provider, options).review()
    except MihenkError as error:
        run = ModelRun(settings["provider"], settings["model"] or "", error=error)
        return Asked(run, _unread([file.path for file in material.files]))


def requests_for(material: Material) -> list[Request]:
    """The first requests of a review, as they would be sent."""
    provider = connect(material.settings)
    tools = material.settings["review.tools"] and can_look_up(provider)
    prompts = Prompts(material, provider, tools=tools)
    return as_sent(list(map(prompts.to_review, prompts.pieces)), provider)


class _Reviewer:
    def __init__(self, material: Material, provider: Provider, options: Options) -> None:
        self._material, self._provider, self._options = material, provider, options
        self._batch = Batch(provider, material.repo.data_dir, options)
        self._budget = Budget(provider, material.settings, options)
        self._notices = [_NEWER_GUIDANCE] if material.has_newer_guidance else []

    def review(self) -> Asked:
        material = self._material
        tools = material.settings["review.tools"] and can_look_up(self._provider)
        prompts, answers, run = self._ask(tools=tools)
        if tools and _refuses_tools(answers, run):
            refusal, tools = run.error, False
            prompts, answers, run = self._ask(tools=False)
            if refusal and not run.error:
                self._notices.append(
                    f"the model got the diff alone, as it took no tools: {refusal.message}."
                )

        said: dict[Claim, _Said] = {}
        unread: list[str] = []
        for piece, answer in zip(prompts.pieces, answers, strict=True):
            claims = claims_in(answer.fields)
            said |= {claim: _Said(claim, piece, answer) for claim in claims if claim not in said}
            unread += piece.paths if answer.error else ()
            if len(claims) == MOST_FINDINGS and not run.error:
                run = run._replace(error=_full(piece.paths[0]))
        standing = list(said.values())
        if tools and material.settings["review.verify"]:
            standing, run = self._verify(prompts, standing, run)

        if run.is_capped or run.unverified:
            self._notices += self._budget.notices
        asked = Asked(run, _unread(unread), notices=self._notices)
        if not standing:
            return asked
        anchors = Anchors(material.files, material.revision, material.changed_paths)
        findings = [
            anchors.place(claim, piece, answer.reply.lookups if answer.reply else ())
            for claim, piece, answer in standing
        ]
        return asked._replace(findings=findings, texts=anchors.texts())

    def _ask(self, *, tools: bool) -> tuple[Prompts, list[Answer], ModelRun]:
        prompts = Prompts(self._material, self._provider, tools=tools)
        requests = list(map(prompts.to_review, prompts.pieces))
        if tools:
            requests = list(map(self._budget.limited, requests))
        answers, run = self._batch.send(requests, parse_review, self._budget.agreed)
        return prompts, answers, run._replace(mode="tools" if tools else "single")

    def _verify(
        self, prompts: Prompts, said: list[_Said], run: ModelRun
    ) -> tuple[list[_Said], ModelRun]:
        # The worst first, since the money may not last.
        tried = [each for each in said if needs_verifying(each.claim)]
        tried.sort(key=lambda each: SEVERITIES.index(each.claim.severity))
        if run.interrupted or not tried:
            return said, run._replace(unverified=len(tried))

        def within_budget(requests: Sequence[Request]) -> Sequence[Request]:
            return self._budget.for_verifiers(requests, len(prompts.pieces), run.usage.cost_usd)

        requests = [self._budget.limited(prompts.to_verify(s.piece, s.claim)) for s in tried]
        doing = f"verifying {count(len(tried), 'finding')}"
        answers, second = self._batch.send(requests, parse_review, within_budget, doing)
        reported = [each.claim for each in said]
        outcomes = {
            each.claim: outcome_of(each.claim, answer, reported)
            for each, answer in zip(tried, answers, strict=True)
        }
        if unverified := sum(not outcome.is_verified for outcome in outcomes.values()):
            cause = second.error.message if second.error else "a limit on look-ups or cost was met"
            self._notices.append(f"{count(unverified, 'finding')} could not be verified: {cause}.")
        standing = [
            each._replace(claim=claim)
            for each in said
            if (claim := outcomes[each.claim].claim if each.claim in outcomes else each.claim)
        ]
        return standing, run._replace(
            usage=run.usage.plus(second.usage),
            cached=run.cached and second.cached,
            interrupted=second.interrupted,
            lookups=run.lookups + second.lookups,
            dropped=len(said) - len(standing),
            unverified=unverified,
        )


def _refuses_tools(answers: Sequence[Answer], run: ModelRun) -> bool:
    is_refusal = isinstance(run.error, ProviderError) and run.error.may_be_the_tools
    return is_refusal and not any(answer.reply for answer in answers)


def _full(path: str) -> MihenkError:
    return MihenkError(
        f"the model gave {MOST_FINDINGS} findings for the part with {path}, the most that a reply "
        "holds, so there may be more",
        "Fix these and review again, or review it in parts with --file.",
    )


def _unread(paths: list[str]) -> tuple[Skipped, ...]:
    return tuple(Skipped(path, "not read by the model", True) for path in dict.fromkeys(paths))
