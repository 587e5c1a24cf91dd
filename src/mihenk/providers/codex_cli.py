"""OpenAI's Codex CLI, with the user's own login, no shell and none of a project's settings."""

import json
import os
import re
from pathlib import Path

from mihenk.config.settings import read_if_present
from mihenk.providers.agent_cli import AgentCli, saved
from mihenk.providers.agent_run import Event, Launch, Run
from mihenk.providers.base import ProviderError, Reply, Request
from mihenk.providers.failures import Cause
from mihenk.providers.schemas import strict, unbounded
from mihenk.providers.usage import Usage

_ISOLATED = [
    "exec",
    "--json",
    "--ephemeral",
    "--ignore-user-config",
    "--ignore-rules",
    "--skip-git-repo-check",
    "--sandbox=read-only",
]
# Set through -c, since `--disable` fails on a name that a version does not know.
_FEATURES_OFF = (
    "shell_tool",
    "view_image",
    "hooks",
    "goals",
    "apps",
    "plugins",
    "sleep_tool",
    "image_generation",
    "unbounded_connection_retries",
)
_CONFIG: dict[str, object] = {
    "approval_policy": "never",
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "agents.enabled": False,
    "analytics.enabled": False,
    "check_for_update_on_startup": False,
    **{f"features.{feature}": False for feature in _FEATURES_OFF},
}
_ERROR_WORDS = {
    "rate limit": Cause.LIMIT,
    "quota exceeded": Cause.CREDIT,
    "ran out of room": Cause.TOO_LONG,
    "max_output_tokens": Cause.CUT,
    "content_filter": Cause.REFUSAL,
    "high demand": Cause.SERVER,
    "at capacity": Cause.SERVER,
    "connection failed": Cause.CONNECTION,
    "stream disconnected": Cause.DROPPED,
}


class CodexCli(AgentCli):
    name = "codex-cli"
    program = "codex"
    package = "@openai/codex"
    price_list = "openai"
    key_variables = ("CODEX_API_KEY",)
    error_words = _ERROR_WORDS

    def launch(self, request: Request, scratch: Path) -> Launch:
        config = {**_CONFIG, **self._route()}
        if request.system:
            config["model_instructions_file"] = saved(scratch / "system.md", request.system)
        arguments = [*_ISOLATED, *(f"--config={k}={json.dumps(v)}" for k, v in config.items())]
        if self.model:
            arguments.append(f"--model={self.model}")
        if request.schema is not None:
            schema = json.dumps(strict(unbounded(request.schema)))
            arguments += ["--output-schema", saved(scratch / "schema.json", schema)]
        env = self.environment() | ({"CODEX_API_KEY": self.key} if self.key else {})
        return Launch([*arguments, "-"], request.prompt, env)

    def has_result(self, run: Run) -> bool:
        return any(event.get("type") in ("turn.completed", "turn.failed") for event in run.events)

    def read(self, request: Request, run: Run) -> Reply:
        said = []
        for event in run.events:
            if event["type"] == "item.completed" and event["item"]["type"] == "agent_message":
                said.append(event["item"]["text"])
            elif event["type"] == "turn.failed":
                raise self._failure(event["error"]["message"])
            elif event["type"] == "turn.completed":
                *earlier, text = said or [""]
                return Reply(text, self._usage(event["usage"]), self.model, (), tuple(earlier))
        raise self.crash(run)

    def _usage(self, used: Event) -> Usage:
        tokens = (used["input_tokens"], used["output_tokens"], used["cached_input_tokens"])
        return Usage(*tokens, self.billed(*tokens, used.get("cache_write_input_tokens", 0)))

    def _route(self) -> dict[str, object]:
        if not (self.key or self.endpoint):
            return _login_store()
        # Only a provider of our own making takes a cap on retries.
        route = {
            "name": "mihenk",
            "base_url": self.endpoint or "https://api.openai.com/v1",
            "wire_api": "responses",
            "request_max_retries": 2,
            "stream_max_retries": 0,
            **({"env_key": "CODEX_API_KEY"} if self.key else {}),
        }
        table = {f"model_providers.mihenk.{name}": value for name, value in route.items()}
        return {"model_provider": "mihenk", **table}

    def _failure(self, message: str) -> ProviderError:
        status = re.search(r"status:? (\d{3})\b", message)
        return self.failure(int(status[1]) if status else None, message)


def _login_store() -> dict[str, object]:
    """The one line of the user's own Codex settings that is kept: where their login is."""
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    text = read_if_present(home / "config.toml") or ""
    line = re.search(r"""(?m)^\s*(cli_auth_credentials_store)\s*=\s*["'](\w+)""", text)
    return {line[1]: line[2]} if line else {}
