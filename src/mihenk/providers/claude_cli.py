"""Claude Code, with the user's own login and none of a project's settings."""

import base64
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

from mihenk.process import Finished
from mihenk.providers.agent_cli import AgentCli, Event, Launch, events, saved
from mihenk.providers.base import MAX_TURNS, ProviderError, Reply, Request, Usage, Workspace
from mihenk.providers.confinement import hidden_files
from mihenk.providers.failures import Cause

_ISOLATED = [
    "--print",
    "--verbose",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--safe-mode",
    "--restricted",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
    f"--max-turns={MAX_TURNS}",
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
    "connection_failed": Cause.CONNECTION,
    "unexpected_response": Cause.GARBLED,
}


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
        arguments = [*_ISOLATED, *_tools(request.workspace, scratch)]
        arguments += ["--system-prompt-file", saved(scratch / "system.md", request.system)]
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
        return Launch(arguments, _first_message(request), env)

    def read(self, request: Request, done: Finished) -> Reply:
        log = list(events(done.stdout))
        result = _last(log, "result")
        if not result:
            raise self.crash(done)
        usage = self._usage(log, result)
        calls = [block for block in _blocks(log, "assistant") if block["type"] == "tool_use"]
        if "structured_output" in result:
            text = json.dumps(result["structured_output"], ensure_ascii=False)
        elif result["subtype"] == "error_max_structured_output_retries":
            attempts = [call["input"] for call in calls if call["name"] == _ANSWER_TOOL]
            text = json.dumps(attempts[-1], ensure_ascii=False)
        elif result["is_error"]:
            raise self._failure(log, result, usage)
        else:
            text = result["result"]
        start = next((event for event in log if event.get("subtype") == "init"), {})
        unknown = [call["name"] for call in calls if call["name"] not in start.get("tools", ())]
        refused = [_named(denial) for denial in result.get("permission_denials", ())]
        # It turns to an older model when its default one is not open to the account.
        model = _last(log, "assistant").get("message", start).get("model", self.model)
        return Reply(text, usage, model, (*unknown, *refused))

    def spent(self, done: Finished) -> Usage:
        turns = {e["message"]["id"]: e["message"] for e in _all(events(done.stdout), "assistant")}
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
        return self.failure(result.get("api_error_status"), message, usage)


def _tools(workspace: Workspace | None, scratch: Path) -> list[str]:
    if workspace is None:
        return ["--tools", ""]
    tools = "Read,Grep,Glob" + (",Edit,Write" if workspace.writable else "")
    closed = ["./" + re.sub(r"([][*?\\])", r"\\\1", path) for path in hidden_files(workspace)]
    rules = [f"{tool}({pattern})" for pattern in closed for tool in ("Read", "Edit")]
    settings = saved(scratch / "settings.json", json.dumps({"permissions": {"deny": rules}}))
    mode = "acceptEdits" if workspace.writable else "dontAsk"
    return [f"--tools={tools}", f"--permission-mode={mode}", f"--settings={settings}"]


def _first_message(request: Request) -> str:
    content: list[object] = [{"type": "text", "text": request.prompt}]
    for image in request.images:
        data = base64.b64encode(image.png).decode()
        source = {"type": "base64", "media_type": "image/png", "data": data}
        content += [{"type": "text", "text": image.name}, {"type": "image", "source": source}]
    return json.dumps({"type": "user", "message": {"role": "user", "content": content}}) + "\n"


def _tokens(usage: Event) -> tuple[int, int, int, int]:
    """One turn's tokens, in the order that `price` takes them."""
    names = ("input", "cache_creation_input", "cache_read_input", "output")
    fresh, stored, cached, received = (usage.get(f"{name}_tokens") or 0 for name in names)
    return fresh + stored + cached, received, cached, stored


def _named(denial: Event) -> str:
    given = denial.get("tool_input", {})
    return f"{denial['tool_name']} {given.get('file_path') or given.get('path') or ''}".strip()


def _blocks(log: list[Event], kind: str) -> list[Event]:
    return [block for event in _all(log, kind) for block in event["message"]["content"]]


def _all(log: Iterable[Event], kind: str) -> list[Event]:
    return [event for event in log if event.get("type") == kind]


def _last(log: list[Event], kind: str) -> Event:
    return next(reversed(_all(log, kind)), {})
