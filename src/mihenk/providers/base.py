"""What every provider takes, gives and raises."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from mihenk.errors import MihenkError
from mihenk.findings import Lines
from mihenk.providers.usage import Usage

MAX_TURNS = 100  # of one conversation with tools


class Image(NamedTuple):
    name: str
    data: bytes  # a PNG, JPEG, GIF or WebP file of any size


class Workspace(NamedTuple):
    """The one folder that a model's tools can reach: Read, Grep, Glob and perhaps Edit, Write."""

    root: Path
    writable: bool = False
    # Patterns of files that the tools may not touch, besides `.git` and files of credentials.
    hidden: tuple[str, ...] = ()


class Scope(NamedTuple):
    """The files that a search goes through."""

    root: Path
    start: str  # the folder or file that was asked for, from the root; empty for the root
    files: Sequence[tuple[str, str]]  # each path, with its blob or `WORKTREE` if it is on disk
    git_env: Mapping[str, str] | None = None


class Files(Protocol):
    """What the tools read. A path is a model's, so each method may raise `ToolError`."""

    @property
    def writable(self) -> bool: ...

    def read(self, given: str) -> bytes: ...

    def scope(self, given: str) -> Scope: ...


class Limits(NamedTuple):
    """On the look-ups of a conversation. At any of them, the model is asked for its answer."""

    turns: int
    read_bytes: int
    cost_usd: float


class Lookup(NamedTuple):
    """A call of a tool, and the digest of what it gave."""

    tool: str
    arguments: str
    digest: str
    shown: tuple[Lines, ...] = ()


class Request(NamedTuple):
    """One fresh conversation."""

    system: str
    prompt: str
    # The JSON Schema of the answer. An optional property may come back as null.
    schema: Mapping[str, Any] | None = None
    images: tuple[Image, ...] = ()
    workspace: Workspace | Files | None = None
    # Seconds for the whole conversation, in place of the provider's `timeout` setting.
    timeout: float | None = None
    # A conversation with tools ends, with a `ProviderError`, once it has cost this much.
    max_cost_usd: float | None = None
    # Told, from any thread, when the call waits to be tried again.
    progress: Callable[[str], None] = lambda _message: None
    # With these, `timeout` is for each turn, and `progress` is told what is looked up.
    limits: Limits | None = None
    # What is wrong with an answer, if anything. A model with tools is told so once, and answers
    # again in the same conversation: a new one would pay for its look-ups a second time.
    objection: Callable[["Reply"], str | None] = lambda _reply: None


class Reply(NamedTuple):
    """The final answer as the model gave it. The caller validates it: it may not even be JSON."""

    text: str
    usage: Usage
    model: str
    # Tool calls that were refused, such as "Bash" or "Write ../x".
    denied: tuple[str, ...] = ()
    # What the model said, or tried to answer, before its final answer and since its last look-up.
    earlier: tuple[str, ...] = ()
    lookups: tuple[Lookup, ...] = ()
    is_capped: bool = False  # it wanted to look up more than its limits allow


class ProviderError(MihenkError):
    """A call that gave no answer. `usage` is what it spent all the same."""

    usage = Usage()
    retries = 0  # that such a failure is worth, before it reaches the caller
    may_be_the_tools = False  # the same request might be answered without them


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

    def estimate_cost(self, input_tokens: int, output_tokens: int, cached: int = 0) -> float | None:
        """Dollars, or None when the price is unknown. `cached` is a part of the input."""

    def credential(self) -> str:
        """Where the key or login comes from, such as "ANTHROPIC_API_KEY"; never the key."""
