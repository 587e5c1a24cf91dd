"""Claude Code, with the user's own login and none of a project's settings."""

import base64
import json
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from mihenk.providers.agent_cli import AgentCli, saved
from mihenk.providers.agent_run import Event, Launch, Run
from mihenk.providers.base import MAX_TURNS, Image, ProviderError, Reply, Request
from mihenk.providers.failures import Cause
from mihenk.providers.limits import SPARE_TURNS
from mihenk.providers.pictures import media_type
from mihenk.providers.usage import Usage

_ISOLATED = [
    "--print",
    "--verbose",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--safe-mode",
    "--restricted",
    "--tools=",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
]
_SWITCHES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or an @path in a diff would attach that file
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "2",
    "MAX_STRUCTURED_OUTPUT_RETRIES": "2",
}
_TOKENS = ("ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
_BILLED_BY = ("ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX")
_ANSWER_TOOL = "StructuredOutput"
_COUNTS = ("inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens", "outputTokens")
_CAUSES = {
    "error_max_turns": Cause.TURNS,
    "error_max_budget_usd": Cause.BUDGET,
    "no_credential": Cause.LOGIN,
    "usage_limit_reached": Cause.LIMIT,
    "max_output_tokens": Cause.CUT,
    "refusal": Cause.REFUSAL,
    "prompt_too_long": Cause.TOO_LONG,
}
# It has one code for each of these pairs of causes, which only its words tell apart.
_NEVER_CONNECTED = r"ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|(?i:certificate|proxy)"
_BEGAN_WELL = r"[1-9]\d* stream events? received"


class ClaudeCli(AgentCli):
    name = "claude-cli"
    program = "claude"
    package = "@anthropic-ai/claude-code"
    price_list = "anthropic"
    default_context = 160_000  # it compacts a conversation well short of the model's 200,000
    key_variables = ("ANTHROPIC_API_KEY",)
    endpoint_variable = "ANTHROPIC_BASE_URL"
    can_use_tools = True

    def credential(self) -> str:
        source = super().credential()
        return source if self.key else next(filter(os.environ.get, _TOKENS), source)

    def launch(self, request: Request, scratch: Path) -> Launch:
        turns = request.limits.turns + SPARE_TURNS + 1 if request.limits else MAX_TURNS
        arguments = [*_ISOLATED, f"--max-turns={turns}", "--system-prompt-file"]
        arguments.append(saved(scratch / "system.md", request.system))
        if self.model:
            arguments.append(f"--model={self.model}")
        if request.schema is not None:
            arguments += ["--json-schema", json.dumps(request.schema)]
        if request.max_cost_usd is not None and self._is_billed():
            arguments.append(f"--max-budget-usd={max(request.max_cost_usd, 1e-6):f}")
        env = {**self.environment(), **_SWITCHES}
        env.pop("CLAUDECODE", None)  # mihenk may itself have been started by Claude Code
        if self.key:
            env["ANTHROPIC_API_KEY"] = self.key
        else:
            env |= {name: os.environ[name] for name in _TOKENS if name in os.environ}
        if self.endpoint:
            env["ANTHROPIC_BASE_URL"] = self.endpoint
        launch = Launch(arguments, _message(request.prompt, request.images), env)
        return _with_tools(launch, request, self._spent_in) if request.workspace else launch

    def has_result(self, run: Run) -> bool:
        return bool(_last(run.latest, "result"))

    def read(self, request: Request, run: Run) -> Reply:
        log, result = run.events, _last(run.latest, "result")
        if not result:
            raise self.crash(run)
        usage = self._usage(log, result)
        self.has_answered |= bool(usage.input_tokens)
        calls = [block for block in _blocks(log) if block["type"] == "tool_use"]
        if "structured_output" in result:
            text = json.dumps(result["structured_output"], ensure_ascii=False)
        elif result["subtype"] == "error_max_structured_output_retries":
            attempts = [call["input"] for call in calls if call["name"] == _ANSWER_TOOL]
            text = json.dumps(attempts[-1], ensure_ascii=False)
        elif result["is_error"]:
            raise self._failure(run.latest, result, usage)
        else:
            text = result["result"]
        start = next((event for event in log if event.get("subtype") == "init"), {})
        unknown = [call["name"] for call in calls if call["name"] not in start.get("tools", ())]
        denied = (*unknown, *(run.host.denied if run.host else ()))
        # It turns to an older model when its default one is not open to the account.
        model = _last(log, "assistant").get("message", start).get("model", self.model)
        said = filter(None, map(_words, _since_last_lookup(_blocks(run.latest), start)))
        reply = Reply(text, usage, model, denied, tuple(each for each in said if each != text))
        if run.host is None:
            return reply
        meter = run.host.meter
        return reply._replace(lookups=tuple(meter.lookups), is_capped=meter.is_capped)

    def notice(self, event: Event) -> str:
        seconds = event["retry_delay_ms"] / 1000 if event.get("subtype") == "api_retry" else 0
        return f"{self.name} was asked to wait; retry in {seconds:.0f} s" if seconds > 2 else ""

    def spent(self, run: Run) -> Usage:
        return self._spent_in(run.events)

    def _spent_in(self, log: list[Event]) -> Usage:
        turns = {e["message"]["id"]: e["message"] for e in _all(log, "assistant")}
        total = Usage()
        for turn in turns.values():
            tokens = _tokens(turn["usage"])
            cost = self.price(*tokens, model=turn["model"]) if self._is_billed() else None
            total = total.plus(Usage(*tokens[:3], cost))
        return total

    def _is_billed(self) -> bool:
        return bool(self.key or any(map(os.environ.get, _BILLED_BY)))

    def _usage(self, log: list[Event], result: Event) -> Usage:
        # The result's `usage` leaves out the last turn of a run that failed; this does not.
        models = result.get("modelUsage", {}).values()
        fresh, stored, cached, received = (sum(used[n] for used in models) for n in _COUNTS)
        tokens = (fresh + stored + cached, received, cached)
        if not any(tokens):
            return Usage()
        # It reports a cost under a subscription too, where nobody pays it.
        has_own_key = any(event.get("apiKeySource", "none") != "none" for event in log)
        cost = result.get("total_cost_usd") if self._is_billed() or has_own_key else None
        return Usage(*tokens, cost or None)

    def _failure(self, log: list[Event], result: Event, usage: Usage) -> ProviderError:
        limit = _last(log, "rate_limit_event").get("rate_limit_info", {})
        if limit.get("status") == "rejected":
            return Cause.LIMIT.error(self, usage=usage, resets_at=limit.get("resetsAt"))
        for field in ("subtype", "api_error", "stop_reason", "terminal_reason"):
            if cause := _CAUSES.get(result.get(field, "")):
                return cause.error(self, usage=usage)
        message = result.get("result") or " ".join(result.get("errors", ()))
        if result.get("api_error") == "connection_failed":
            cause = Cause.CONNECTION if re.search(_NEVER_CONNECTED, message) else Cause.DROPPED
            return cause.error(self, message, usage=usage)
        if result.get("api_error") == "unexpected_response":
            cause = Cause.DROPPED if re.search(_BEGAN_WELL, message) else Cause.GARBLED
            return cause.error(self, usage=usage)
        return self.failure(result.get("api_error_status"), message, usage)


def _with_tools(launch: Launch, request: Request, spent: Callable[[list[Event]], Usage]) -> Launch:
    from mihenk.providers import claude_tools  # pydantic is slow to load
    from mihenk.providers.tools import Toolbox

    server = claude_tools.ToolServer(Toolbox.of(request), _message, spent)
    arguments = launch.arguments + claude_tools.ARGUMENTS
    return Launch(arguments, launch.stdin, launch.env | claude_tools.SWITCHES, server)


def _message(text: str, images: Iterable[Image] = ()) -> str:
    content: list[object] = [{"type": "text", "text": text}]
    for image in images:
        data = base64.b64encode(image.data).decode()
        source = {"type": "base64", "media_type": media_type(image.data), "data": data}
        content += [{"type": "text", "text": image.name}, {"type": "image", "source": source}]
    return json.dumps({"type": "user", "message": {"role": "user", "content": content}}) + "\n"


def _tokens(usage: Event) -> tuple[int, int, int, int]:
    """One turn's tokens, in the order that `price` takes them."""
    names = ("input", "cache_creation_input", "cache_read_input", "output")
    fresh, stored, cached, received = (usage.get(f"{name}_tokens") or 0 for name in names)
    return fresh + stored + cached, received, cached, stored


def _blocks(log: list[Event]) -> list[Event]:
    """What the model gave. The program words its own errors as messages of the model."""
    given = (event for event in _all(log, "assistant") if not event.get("error"))
    return [block for event in given for block in event["message"]["content"]]


def _since_last_lookup(blocks: list[Event], start: Event) -> list[Event]:
    tools = set(start.get("tools", ())) - {_ANSWER_TOOL}
    lookups = [index for index, block in enumerate(blocks) if block.get("name") in tools]
    return blocks[lookups[-1] :] if lookups else blocks


def _words(block: Event) -> str:
    if block.get("name") == _ANSWER_TOOL:
        return json.dumps(block["input"], ensure_ascii=False)
    return str(block.get("text", ""))


def _all(log: Iterable[Event], kind: str) -> list[Event]:
    return [event for event in log if event.get("type") == kind]


def _last(log: list[Event], kind: str) -> Event:
    return next(reversed(_all(log, kind)), {})
