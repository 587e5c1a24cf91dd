"""What the stand-in can be told to answer, and what it records, in no vendor's terms."""

import json
from dataclasses import dataclass, field


@dataclass
class Say:
    """An answer with its details. A plain `str` or `dict` in a script is short for `Say(it)`."""

    content: str | dict
    stop: str = "end"  # or "length" (cut at the token cap), or "refusal"
    input_tokens: int | None = None  # all of the prompt; by default a quarter of its characters
    output_tokens: int | None = None
    cached_tokens: int = 0
    before: str = ""  # words that go before the tool calls of this turn


class Call:
    """A tool call. A list of them in a script is one turn that makes them all."""

    def __init__(self, name, **arguments):
        self.name, self.arguments = name, arguments


@dataclass
class Fail:
    """An HTTP failure in the vendor's own shape. `kind` picks the body of a well-known one."""

    status: int = 500
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)
    kind: str = ""


AT_ONCE = {"retry-after": "0"}  # the headers of a `Fail` that is retried with no pause
BAD_KEY = Fail(401, kind="key")
NO_CREDIT = Fail(kind="credit")
TOO_LONG = Fail(400, kind="too-long")
UNKNOWN_MODEL = Fail(404, kind="model")


@dataclass
class UsageLimit:
    """A limit that lifts at `resets_at`, in epoch seconds."""

    resets_at: float


@dataclass
class Raw:
    """These very bytes, such as a proxy's page of HTML."""

    body: str
    status: int = 200
    headers: dict = field(default_factory=lambda: {"content-type": "text/html"})
    unsent: int = 0  # bytes that are promised, and never come


class Hang:
    """No answer until the stand-in closes."""


class Drop:
    """The connection is closed with no answer."""


@dataclass
class Break:
    """An answer that begins with status 200, and stops half way.

    `how` is "drop" (the connection is lost), "end" (the body just ends), or a `Fail`, which the
    vendor then reports inside the body.
    """

    how: str | Fail
    content: object = "Half of an answer"


@dataclass
class Received:
    protocol: str  # anthropic, responses, chat, gemini or ollama
    path: str
    headers: dict  # by lower-case name
    raw: str
    body: dict
    model: str = ""
    system: str = ""
    user_texts: list = field(default_factory=list)
    images: list = field(default_factory=list)  # bytes, those in tool results included
    tools: list = field(default_factory=list)  # the names on offer
    tool_results: list = field(default_factory=list)  # the text of each, oldest first
    schema: dict | None = None
    turn: int = 0  # how many times the model has spoken in this conversation

    @property
    def prompt(self):
        """All that the user said."""
        return "\n".join(self.user_texts)

    @property
    def text(self):
        """All that the model was shown."""
        return "\n".join([self.system, *self.user_texts, *self.tool_results])


@dataclass
class Turn:
    """A successful answer, ready to be put in a vendor's terms."""

    text: str
    calls: list
    stop: str
    input_tokens: int
    output_tokens: int
    cached_tokens: int


class BadRequestError(Exception):
    """The real service would refuse this request."""


def require(condition, message):
    if not condition:
        raise BadRequestError(message)


def as_json(value, status=200, headers=None):
    return Raw(json.dumps(value), status, {"content-type": "application/json", **(headers or {})})


def as_events(events, named=True):
    """Server-sent events."""
    lines = [
        (f"event: {event['type']}\n" if named else "") + f"data: {json.dumps(event)}\n\n"
        for event in events
    ]
    return Raw("".join(lines), headers={"content-type": "text/event-stream"})


def subschemas(schema):
    yield schema
    children = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    for child in [*children, *schema.get("anyOf", []), *filter(None, [schema.get("items")])]:
        yield from subschemas(child)
