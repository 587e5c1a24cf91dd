"""A loopback server that plays every vendor's model API, from a script."""

import contextlib
import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.model_standin import anthropic, chat, gemini, ollama, responses
from tests.support.model_standin.script import (
    AT_ONCE,
    BAD_KEY,
    NO_CREDIT,
    TOO_LONG,
    UNKNOWN_MODEL,
    BadRequestError,
    Break,
    Call,
    Drop,
    Fail,
    Hang,
    Raw,
    Received,
    Say,
    Turn,
    UsageLimit,
    as_events,
    as_json,
)

__all__ = [
    "API_PROVIDERS",
    "AT_ONCE",
    "BAD_KEY",
    "KEY",
    "NO_CREDIT",
    "TOO_LONG",
    "UNKNOWN_MODEL",
    "Break",
    "Call",
    "Drop",
    "Fail",
    "Hang",
    "ModelStandIn",
    "Raw",
    "Say",
    "UsageLimit",
]

KEY = "made-up-key-for-the-stand-in"
API_PROVIDERS = ("anthropic", "openai", "gemini", "ollama", "openai-compatible")
_PROTOCOLS = {
    "/v1/messages": anthropic,
    "/v1/responses": responses,
    "/v1/chat/completions": chat,
    ":generateContent": gemini,
    ":streamGenerateContent": gemini,
    "/api/chat": ollama,
}


class ModelStandIn:
    """Speaks Anthropic Messages, OpenAI Responses and Chat, Gemini and Ollama on one port.

        with ModelStandIn() as standin:
            standin.answer(Call("Read", file_path="a.py"), {"findings": []})  # in order
            standin.always(lambda request: UsageLimit(resets_at) if request.turn else "prose")
            repo.mihenk("--json", env=standin.env("anthropic"))
            assert "a.py" in standin.requests[0].prompt

    An answer is text, a dict (sent as JSON, the way that the client asked for it), a `Say`, a
    `Call` or a list of them, a `Fail`, `UsageLimit`, `Raw`, `Break`, `Hang()` or `Drop()`, or a
    function from the request (`script.Received`) to one of those. Queued answers come first, then
    the `always` one. A wrong key gets the vendor's refusal, and uses up no answer. A malformed
    request, a script that runs out and a script that raises each fail the test when the block ends.

    A passing fault is retried for a minute, unless it comes as `Fail(503, headers=AT_ONCE)`.

    `ollama` loads no SDK, so it is by far the cheapest provider for a test that starts `mihenk`.
    """

    def __init__(self, key=KEY):
        self.key = key  # None lets anyone in
        self.requests = []
        self.problems = []
        self.other_hosts = []  # those that an agent CLI tried to reach, and was kept from
        self._queue = deque()
        self._always = None
        self._closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.standin = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
        assert not self.problems, self.problems

    def answer(self, *answers):
        self._queue.extend(answers)
        return self

    def always(self, answer):
        self._always = answer
        return self

    def base_url(self, provider):
        return self.url + ("/v1" if provider.startswith(("openai", "codex")) else "")

    def env(self, provider="ollama", *, model=None, command=None):
        """The variables that point mihenk here. `command` is a CLI provider's program."""
        prefix = f"MIHENK_PROVIDERS_{provider.upper().replace('-', '_')}_"
        if provider in ("ollama", "openai-compatible"):
            model = model or "stand-in"
        values = {
            "MIHENK_PROVIDER": provider,
            prefix + "BASE_URL": self.base_url(provider),
            prefix + "API_KEY": self.key,
            prefix + "MODEL": model,
            prefix + "COMMAND": command,
            "HTTPS_PROXY": command and self.url,
            "NO_PROXY": command and "127.0.0.1,localhost",
        }
        return {name: str(value) for name, value in values.items() if value}

    def settings(self, provider="ollama", **options):
        """The same for a test in this process, with any `providers.<name>.*` setting."""
        from mihenk.config.settings import Settings

        given = {"base_url": self.base_url(provider), "api_key": self.key}
        if provider in ("ollama", "openai-compatible"):
            given["model"] = "stand-in"
        values = {f"providers.{provider}.{k}": v for k, v in {**given, **options}.items()}
        return Settings().override("test", {"provider": provider, **values})

    def _respond(self, path, headers, raw):
        route = path.partition("?")[0]
        if route.endswith((":countTokens", "/count_tokens")):
            return as_json({"totalTokens": len(raw) // 4, "input_tokens": len(raw) // 4})
        protocol = next((p for end, p in _PROTOCOLS.items() if route.endswith(end)), None)
        if protocol is None:
            return Raw("404 page not found", 404, {"content-type": "text/plain"})
        try:
            name = protocol.__name__.rpartition(".")[2]
            request = Received(name, path, headers, raw, json.loads(raw))
            protocol.read(request)
            self.requests.append(request)
            if self.key not in (None, _key_in(headers)):
                return protocol.fail(BAD_KEY)
            return self._play(protocol, request, self._next_answer(request))
        except Exception as error:
            self.problems.append(f"{path}: {error!r}")
            return protocol.fail(Fail(400, f"the stand-in refused the request: {error!r}"))

    def _next_answer(self, request):
        try:
            answer = self._queue.popleft()
        except IndexError:
            answer = self._always
        answer = answer(request) if callable(answer) else answer
        if answer is None:
            raise BadRequestError(f"the script has no answer for request {len(self.requests)}")
        return answer

    def _play(self, protocol, request, answer):
        match answer:
            case Hang():
                self._closing.wait()
                return None
            case Drop():
                return None
            case Raw():
                return answer
            case Fail():
                return protocol.fail(answer)
            case UsageLimit():
                return protocol.limit(answer.resets_at)
            case Break():
                whole = protocol.answer(request, _turn(request, answer.content))
                return _broken(protocol, whole, answer.how)
        return protocol.answer(request, _turn(request, answer))


def _broken(protocol, whole, how):
    is_stream = whole.headers["content-type"] == "text/event-stream"
    events = whole.body.split("\n\n")[:-1]
    first = "".join(f"{event}\n\n" for event in events[: (len(events) + 1) // 2])
    if not is_stream or len(events) == 1:
        first = whole.body[: len(whole.body) // 2]
    if isinstance(how, str):
        return Raw(first, 200, whole.headers, unsent=100 * (how == "drop"))
    error = json.loads(protocol.fail(how).body)
    if protocol is responses:
        return responses.failed(error["error"], first if is_stream else None)
    if not is_stream:
        return as_json(error)
    begun = first if len(events) > 1 else ""
    return Raw(begun + as_events([error], named="type" in error).body, 200, whole.headers)


def _key_in(headers):
    bearer = headers.get("authorization", "").removeprefix("Bearer ")
    return headers.get("x-api-key") or headers.get("x-goog-api-key") or bearer


def _turn(request, answer):
    said = answer if isinstance(answer, Say) else Say(answer)
    content = said.content
    if isinstance(content, dict) and "StructuredOutput" in request.tools:
        content = Call("StructuredOutput", **content)  # how Claude Code takes an answer
    calls = [content] if isinstance(content, Call) else content if isinstance(content, list) else []
    text = said.before if calls else content if isinstance(content, str) else json.dumps(content)
    return Turn(
        text,
        calls,
        said.stop,
        len(request.text) // 4 + 1 if said.input_tokens is None else said.input_tokens,
        len(text) // 4 + 1 if said.output_tokens is None else said.output_tokens,
        said.cached_tokens,
    )


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.standin._respond(self.path, headers, raw)
        if response is None:
            return
        body = response.body.encode()
        with contextlib.suppress(ConnectionError):  # the client gave up
            self.send_response(response.status)
            length = len(body) + response.unsent
            for name, value in {**response.headers, "content-length": length}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def do_CONNECT(self):
        self.server.standin.other_hosts.append(self.path)
        self.send_error(403)

    def log_message(self, *_):
        pass
