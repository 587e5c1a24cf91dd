"""Trying a model on a tiny change, in the single request of a review."""

import time

from mihenk.changes import FileChange, Hunk
from mihenk.config.settings import Settings
from mihenk.errors import MihenkError
from mihenk.providers.base import Provider
from mihenk.review.model.prompt import single_request
from mihenk.review.model.reply import read_reply

_CODE = "def mean(values):\n    return sum(values) / (len(values) - 1)\n"
_CHANGE = FileChange("mean.py", "mean.py", None, _CODE, (Hunk(range(1, 1), range(1, 3)),), (1, 2))


def try_model(provider: Provider, settings: Settings) -> str:
    """How it went, in a few words. Raises if there is no reply that a review could use."""
    request = single_request(_CHANGE, settings["lang"])
    began = time.monotonic()
    reply = provider.ask(request)
    verdict = read_reply(reply.text)
    if verdict.problem:
        raise MihenkError(
            f"{provider.name} answered, but the reply is unusable: {verdict.problem}",
            "Choose a stronger model.",
        )
    outcome = "reported a defect in" if verdict.claims else "missed the bug in"
    name, seconds = reply.model or provider.name, time.monotonic() - began
    return f"{name} {outcome} a two-line sample, in {seconds:.1f} s"
