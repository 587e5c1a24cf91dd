"""The ways in which a call fails, each worded once for all providers."""

import math
import re
import time
from enum import Enum

from mihenk.providers.base import ProviderError, TemporaryError, UsageLimitError
from mihenk.providers.configured import Configured
from mihenk.providers.resets import reset_time
from mihenk.providers.retries import MOST_RETRIES
from mihenk.providers.usage import Usage
from mihenk.secrets import mask
from mihenk.text import one_line, shorten

_LONGEST_LIMIT = 400 * 86_400  # a later time is a server's mistake, such as milliseconds


class Cause(Enum):
    """What happened and what to do next. `{own}` starts the names of the provider's settings."""

    KEY = ("{name} refused the key in {source}", "Check the key and what it may use.")
    FORBIDDEN = (
        "{name} was denied access",
        "Check that the account and its key may use {model}, from this country too, and that no "
        "proxy or firewall blocks the call.",
    )
    NO_KEY = ("{name} asks for a key, and none is set", "Set MIHENK_API_KEY or {own}api_key.")
    LOGIN = ("{name} is not logged in", "Run its program once to log in, or set {own}api_key.")
    WITHDRAWN = (
        "the login of {name} is no longer served for personal accounts",
        "Set {own}api_key, or use the provider gemini.",
    )
    CREDIT = ("the account behind {name} has no credit left", "Add credit, or change provider.")
    LIMIT = ("{name} has reached a rate or usage limit", "Try again {when}.")
    TIMEOUT = ("{name} did not answer in time", "Try again, or raise {own}timeout.")
    CONNECTION = (
        "cannot reach {name}{at}",
        "Check the network, that the server is running, and {own}base_url.",
    )
    ROUTE = (
        "cannot reach {name}{at}",
        "Check {own}base_url, any proxy, and that the server's certificate is trusted.",
    )
    DROPPED = ("the reply of {name} broke off", "Check the network, and try again later.")
    # For a program that does not say which of the two it was.
    UNREACHED_OR_DROPPED = (
        "cannot reach {name}{at}, or it dropped the connection",
        "Check the network and {own}base_url, and try again later.",
    )
    MODEL = (
        "{name} does not know {model}",
        "Check the model's name (--model), that it is installed or open to you, and {own}base_url.",
    )
    TOO_LONG = (
        "the prompt is too long for {model}",
        "Set {own}context_tokens to the model's context size, or less.",
    )
    OUTGROWN = (
        "the conversation outgrew the context of {model}",
        "Give it a smaller task, or use a model with a larger context.",
    )
    SHORTENED = (
        "{name} read only part of the prompt",
        "Give the server a larger context, or lower {own}context_tokens to the one it has.",
    )
    CUT = (
        "the reply of {model} was cut at its token limit",
        "Ask about less at once, raise {own}context_tokens, or use another model.",
    )
    REFUSAL = ("{model} declined to answer", "Try another model.")
    EMPTY = ("{model} gave an empty answer", "Try again, or use another model.")
    SERVER = ("{name} failed on its side", "Try again later.")
    REJECTED = ("{name} rejected the request", "Check the model and {own}base_url.")
    GARBLED = ("{name} sent a reply that its API does not allow", "Check {own}base_url.")
    PROGRAM = ("{name} failed", "Check that its program is up to date and runs by itself.")
    TURNS = ("{model} was still calling tools at the turn limit", "Give it a smaller task.")
    BUDGET = ("{model} reached the cost cap before it finished", "Raise the cap.")

    def _may_pass(self, provider: Configured) -> bool:
        """An address that the user gave, where nothing has ever answered, is more likely wrong."""
        if self is Cause.CONNECTION:
            return provider.has_answered or not provider.endpoint
        return self in (Cause.LIMIT, Cause.SERVER, Cause.DROPPED, Cause.UNREACHED_OR_DROPPED)

    def error(
        self,
        provider: Configured,
        detail: str = "",
        *,
        usage: Usage | None = None,
        resets_at: float | None = None,
    ) -> ProviderError:
        if self is Cause.KEY and provider.self_hosted and not provider.key:
            return Cause.NO_KEY.error(provider, usage=usage)
        if self is Cause.LIMIT:
            resets_at = resets_at or reset_time(detail)
        if resets_at and not 0 < resets_at - time.time() < _LONGEST_LIMIT:
            resets_at = None
        words = {
            "name": provider.name,
            "model": provider.model or "the default model",
            "source": provider.key_source or provider.setting("api_key"),
            "own": provider.setting(""),
            "at": f" at {_without_login(provider.endpoint)}" if provider.endpoint else "",
            "when": _after(resets_at) if resets_at else "later",
        }
        message, hint = (one_line(text.format_map(words)) for text in self.value)
        # Vendors quote part of a refused key, which no mask would recognise.
        if detail and self is not Cause.KEY:
            message += f" ({shorten(one_line(mask(detail)), 200).rstrip('.')})"
        kind = TemporaryError if self._may_pass(provider) else ProviderError
        error = (UsageLimitError if self is Cause.LIMIT else kind)(message, hint)
        error.usage = usage or Usage()
        if self is Cause.CONNECTION and not provider.has_answered:
            error.retries = provider.retries_to_connect
        elif isinstance(error, TemporaryError):
            error.retries = MOST_RETRIES
        if isinstance(error, TemporaryError):
            error.resets_at = resets_at
        return error


_BY_STATUS = {
    401: Cause.KEY,
    402: Cause.CREDIT,
    403: Cause.FORBIDDEN,
    404: Cause.MODEL,
    407: Cause.FORBIDDEN,
    408: Cause.SERVER,
    409: Cause.SERVER,  # a lock on its side; the vendors' own clients retry it
    413: Cause.TOO_LONG,
    429: Cause.LIMIT,
    501: Cause.REJECTED,
}
# What a status alone does not tell. These are matched in a service's error, never in an answer.
_BY_WORDS = {
    Cause.TOO_LONG: r"prompt is too long|(exceeds?|maximum|than).{0,40}context"
    r"|context.(length|size|window).exceeded|input token count.{0,20}exceeds"
    r"|request too large for",  # for a limit by the minute, so no wait would help
    Cause.CREDIT: r"credit balance|insufficient.(quota|credit|balance)|credits are depleted",
    Cause.LIMIT: r"usage limit|exhausted your",
    Cause.MODEL: r"\bmodels?\b.{0,80}(not found|does not exist)|not a valid model",
    Cause.KEY: r"api.key.(not.valid|invalid|expired|was reported as leaked)",
    Cause.FORBIDDEN: r"location is not supported",
    Cause.REJECTED: r"model requires more .{0,20}memory",
}


def cause_of(status: int | None, message: str) -> Cause | None:
    """The cause of an HTTP failure, as far as its status and message show it."""
    for cause, pattern in _BY_WORDS.items():
        if re.search(pattern, message, re.IGNORECASE):
            return cause
    if status is None:
        return None
    return _BY_STATUS.get(status, Cause.SERVER if status >= 500 else Cause.REJECTED)


def check_whole_prompt_was_read(provider: Configured, sent: str, usage: Usage) -> None:
    """A server may cut a prompt to its context and answer as if nothing had happened."""
    # Below what any tokenizer makes of the text, be it dense code or deep indentation.
    least = min(len(sent) // 5, len(re.findall(r"\w+|[^\w\s]+", sent)))
    read = usage.input_tokens
    if least > 2048 and 0 < read < (least if fills_a_context(read, 8) else least // 2):
        raise Cause.SHORTENED.error(provider, f"{read:,} tokens of {least:,} or more", usage=usage)


def fills_a_context(tokens: int, spare: int) -> bool:
    """Contexts are powers of two, from 2048; a prompt cut to one fills it, or all but."""
    return tokens > 2000 and -tokens % 2 ** (tokens - 1).bit_length() <= spare


def _after(moment: float) -> str:
    next_minute = math.ceil(moment / 60) * 60
    return time.strftime("after %Y-%m-%d %H:%M %Z", time.localtime(next_minute))


def _without_login(address: str) -> str:
    return re.sub(r"(?<=//)[^/]*@|\?.*", "", address)
