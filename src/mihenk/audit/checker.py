"""The checker: a fresh conversation that may look at a copy of the work, and change nothing."""

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mihenk.audit import checker_files, judging
from mihenk.audit.checker_request import Question, request_for
from mihenk.audit.commands import Progress
from mihenk.audit.results import Audit, Failure, Grading, Opinion
from mihenk.audit.rubric import Rubric
from mihenk.checkout.readable import readable_copy
from mihenk.errors import MihenkError
from mihenk.providers.base import Provider, ProviderError, Request, TemporaryError
from mihenk.providers.usage import Usage

_ATTEMPTS = 2
_NO_BUDGET = Failure("there was no budget left for it", "Raise the cap on cost.")
_VOID = Failure(
    "its copy changed during grading, which voids its answer",
    "Check that the provider keeps the checker from writing.",
)


def require_tools(provider: Provider) -> None:
    if not provider.can_use_tools:
        raise MihenkError(
            f"the provider {provider.name} cannot be the checker: it cannot be held to reading "
            "one folder",
            "Use claude-cli or an API provider, or --no-model for the measured checks alone.",
        )


class View(NamedTuple):
    """Items that are judged in one conversation, and how its copy differs from the source."""

    items: Collection[str]
    replacements: checker_files.Replacements


def grade(
    audit: Audit,
    rubric: Rubric,
    folder: Path,
    provider: Provider,
    progress: Progress,
    *,
    max_cost_usd: float | None = None,
    views: Sequence[View] = (),
) -> Audit:
    """A measured audit, whose evidence is in `folder`, with the checker's opinions applied.

    A checker that fails raises nothing: the measured results stay, and `grading` says why.
    """
    require_tools(provider)
    with contextlib.suppress(ProviderError):  # asking raises it again, and then it is recorded
        progress(f"asking the checker: {provider.name}, with {provider.credential()}")
    opinions: dict[str, Opinion] = {}
    grading = Grading(provider.name, provider.model, Usage())
    for ids, replacements in views or [View([item.id for item in audit.items], {})]:
        with readable_copy() as copy:
            checker_files.fill(copy, rubric, audit.captures, folder, replacements)
            question = Question(
                replace(audit, items=tuple(item for item in audit.items if item.id in ids)),
                replace(rubric, items=tuple(item for item in rubric.items if item.id in ids)),
                copy,
                withholds_prose=bool(replacements),
            )
            grading = replace(grading, too_large=len(copy.too_large))
            given, grading = _ask(provider, question, grading, max_cost_usd, progress)
        opinions |= given
        if grading.failure:
            break
    items = (
        judging.unanswered(item)
        if grading.failure
        else judging.with_opinion(item, opinions[item.id])
        for item in audit.items
    )
    return replace(audit, items=tuple(items), grading=grading)


def _ask(
    provider: Provider,
    question: Question,
    grading: Grading,
    max_cost_usd: float | None,
    progress: Progress,
) -> tuple[dict[str, Opinion], Grading]:
    from mihenk.audit.answers import UnusableAnswerError, opinions_in  # pydantic is slow to load

    untouched = question.copy.fingerprint()
    complaint = ""
    for _ in range(_ATTEMPTS):
        budget = None if max_cost_usd is None else max_cost_usd - (grading.usage.cost_usd or 0)
        if budget is not None and budget <= 0:
            return {}, replace(grading, failure=grading.failure or _NO_BUDGET)
        request = request_for(question, complaint, provider.context_tokens)
        text, grading = _converse(
            provider, request._replace(max_cost_usd=budget, progress=progress), grading
        )
        if question.copy.fingerprint() != untouched:
            return {}, replace(grading, failure=_VOID)
        if grading.failure and grading.failure.usage_limit:
            break
        if text is None:
            continue
        try:
            return opinions_in(text, question.rubric, question.copy), grading
        except UnusableAnswerError as error:
            complaint = str(error)
            failure = Failure(f"its answer {complaint}", "Try again, or use a stronger model.")
            grading = replace(grading, failure=failure)
    return {}, grading


def _converse(provider: Provider, request: Request, so_far: Grading) -> tuple[str | None, Grading]:
    try:
        reply = provider.ask(request)
    except ProviderError as error:
        failure = Failure(error.message, error.hint)
        if isinstance(error, TemporaryError):
            failure = replace(failure, usage_limit=True, resets_at=error.resets_at)
        return None, replace(so_far, usage=so_far.usage.plus(error.usage), failure=failure)
    return reply.text, replace(
        so_far,
        model=reply.model or so_far.model,
        usage=so_far.usage.plus(reply.usage),
        denied=so_far.denied + reply.denied,
        failure=None,
    )
