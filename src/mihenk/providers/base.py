"""What every provider takes, gives and raises."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from mihenk.errors import MihenkError

MAX_TURNS = 100  # of one conversation with tools


class Usage(NamedTuple):
    input_tokens: int = 0  # all of the prompt, the cached part included
    output_tokens: int = 0
    cached_input_tokens: int = 0
    cost_usd: float | None = 0.0  # None when the price is unknown

    def plus(self, other: "Usage") -> "Usage":
        costs = (self.cost_usd, other.cost_usd)
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_input_tokens + other.cached_input_tokens,
            None if None in costs else sum(filter(None, costs), 0.0),
        )


class Image(NamedTuple):
    name: str
    data: bytes  # a PNG, JPEG, GIF or WebP file of any size


class Workspace(NamedTuple):
    """The one folder that a model's tools can reach: Read, Grep, Glob and perhaps Edit, Write."""

    root: Path
    writable: bool = False
    # Patterns of files that the tools may not touch, besides `.git` and files of credentials.
    hidden: tuple[str, ...] = ()


class Request(NamedTuple):
    """One fresh conversation."""

    system: str
    prompt: str
    # The JSON Schema of the answer. An optional property may come back as null.
    schema: Mapping[str, Any] | None = None
    images: tuple[Image, ...] = ()
    workspace: Workspace | None = None
    # Seconds for the whole conversation, in place of the provider's `timeout` setting.
    timeout: float | None = None
    # A conversation with tools ends, with a `ProviderError`, once it has cost this much.
    max_cost_usd: float | None = None
    # Told, from any thread, when the call waits to be tried again.
    progress: Callable[[str], None] = lambda _message: None


class Reply(NamedTuple):
    """The final answer as the model gave it. The caller validates it: it may not even be JSON."""

    text: str
    usage: Usage
    model: str
    # Tool calls that were refused, such as "Bash" or "Write ../x".
    denied: tuple[str, ...] = ()
    # What the model said, or tried to answer, before its final answer.
    earlier: tuple[str, ...] = ()


class ProviderError(MihenkError):
    """A call that gave no answer. `usage` is what it spent all the same."""

    usage = Usage()
    retries = 0  # that such a failure is worth, before it reaches the caller


class TemporaryError(ProviderError):
    """A fault that passes, such as an overload, and outlasted its retries.

    The same request may work later: from `resets_at` (epoch seconds), if the service says when.
    """

    resets_at: float | None = None


class UsageLimitError(TemporaryError):
    """A rate or usage limit that waiting will lift."""


class Provider(Protocol):
    name: str
    model: str  # empty when a CLI picks its own
    endpoint: str  # where requests go, when that is not the vendor's usual address
    context_tokens: int
    reply_tokens: int  # the part of the context that is kept for the answer
    concurrency: int
    can_use_tools: bool

    def ask(self, request: Request) -> Reply:
        """Safe to call from several threads. Ends by its deadline, or raises `ProviderError`.

        Whatever it sends is masked first, and its pictures are scaled.
        """

    def preview(self, request: Request) -> Request:
        """The request in the words that `ask` would send."""

    def estimate_cost(self, input_tokens: int, output_tokens: int) -> float | None:
        """Dollars, or None when the price is unknown."""

    def credential(self) -> str:
        """Where the key or login comes from, such as "ANTHROPIC_API_KEY"; never the key."""
