"""Google's Gemini CLI, with no use of files, in a home of its own that holds only the user's login.

In the user's real home it would run their hooks and servers, and keep a copy of each diff.
"""

import json
import os
import re
from pathlib import Path
from typing import Any

from mihenk.config.settings import Settings, read_if_present
from mihenk.providers.agent_cli import AgentCli, saved
from mihenk.providers.agent_run import Launch, Run, event_in
from mihenk.providers.base import ProviderError, Reply, Request
from mihenk.providers.failures import Cause
from mihenk.providers.gemini import Gemini
from mihenk.providers.schemas import with_instruction
from mihenk.providers.usage import Usage

_BY_KEY = "gemini-api-key"
_LOGIN_FILES = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json")
# With no tool left it sends an empty list of them, which Google refuses. So it may list its own
# empty folder.
_POLICY = """
[[rule]]
toolName = "*"
decision = "deny"
priority = 900

[[rule]]
toolName = "list_directory"
decision = "allow"
priority = 950
"""
# It attaches any @path inside its folder, and adds spaces around the prompt's other @ signs if it
# does. Only such a path leads into an empty folder. To escape every @ would change the code under
# review, as the backslash stays.
_OWN_FOLDER = r'@(?="?\.|\S{0,200}/\.\.)'
_SETTINGS = {
    "general": {"enableAutoUpdate": False, "maxAttempts": 3},
    "privacy": {"usageStatisticsEnabled": False},
    "experimental": {"enableAgents": False},
    "model": {"maxSessionTurns": 5},
}
_ERROR_WORDS = {
    "fetch failed": Cause.UNREACHED_OR_DROPPED,
    "incomplete json": Cause.DROPPED,
    "without a finish reason": Cause.DROPPED,
}
_NOT_LOGGED_IN = 41
_WITHDRAWN = "no longer supported for Gemini Code Assist for individuals"


class GeminiCli(AgentCli):
    name = "gemini-cli"
    program = "gemini"
    package = "@google/gemini-cli"
    price_list = Gemini.price_list
    default_model = Gemini.default_model or ""  # with none, it spends a request on choosing one
    default_context = Gemini.default_context
    key_variables = ("GEMINI_API_KEY",)
    endpoint_variable = Gemini.endpoint_variable
    error_words = _ERROR_WORDS

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home())
        # Its settings may hold comments, so they are not JSON.
        text = read_if_present(self._home / ".gemini/settings.json") or ""
        chosen = re.search(r'(?m)^[^/\n]*"selectedType"\s*:\s*"([\w-]+)"', text)
        self._login = chosen[1] if chosen else None
        # As in the program itself, a key that is merely exported does not replace a login.
        if self._login not in (None, _BY_KEY) and self.key_source in self.key_variables:
            self.key = self.key_source = ""

    def worded(self, request: Request) -> Request:
        system = with_instruction(request.system, request.schema)
        return request._replace(system=system, prompt=re.sub(_OWN_FOLDER, r"\\@", request.prompt))

    def launch(self, request: Request, scratch: Path) -> Launch:
        request = self.worded(request)
        self._furnish(scratch)
        env = {
            name: value
            for name, value in self.environment().items()
            if not name.startswith(("GEMINI_CLI_TRUST", "GEMINI_CLI_IDE_", "GEMINI_SANDBOX"))
        }
        env["GEMINI_CLI_HOME"] = str(scratch)
        env["GEMINI_SYSTEM_MD"] = saved(scratch / "system.md", request.system)
        env["GEMINI_CLI_NO_RELAUNCH"] = "true"
        if self.key:
            env["GEMINI_API_KEY"] = self.key
        elif "GOOGLE_API_KEY" in os.environ:  # for Vertex AI
            env["GOOGLE_API_KEY"] = os.environ["GOOGLE_API_KEY"]
        if self.endpoint:
            env[self.endpoint_variable] = self.endpoint
        arguments = [f"--model={self.model}", "--output-format=json", "--skip-trust"]
        arguments += ["--extensions=none", "--policy", saved(scratch / "policy.toml", _POLICY)]
        return Launch(arguments, request.prompt, env)

    def has_result(self, run: Run) -> bool:
        # What it logs before a retry of its own is JSON too, but has no session.
        return bool(_last_document(run.stdout())) or "session_id" in _last_document(run.stderr())

    def read(self, request: Request, run: Run) -> Reply:
        result = _last_document(run.stdout()) or _last_document(run.stderr())
        if "response" not in result and _WITHDRAWN in run.stderr():
            raise Cause.WITHDRAWN.error(self)
        if _NOT_LOGGED_IN in (run.code, result.get("error", {}).get("code")):
            raise Cause.LOGIN.error(self)
        if not result:
            raise self.crash(run)
        if error := result.get("error"):
            raise self._failure(error)
        tokens = [model["tokens"] for model in result["stats"]["models"].values()]
        sent = sum(used["prompt"] for used in tokens)
        received = sum(used["candidates"] + used["thoughts"] for used in tokens)
        cached = sum(used["cached"] for used in tokens)
        usage = Usage(sent, received, cached, self.billed(sent, received, cached))
        if request.schema is not None and _breaks_off(result["response"]):
            raise Cause.CUT.error(self, usage=usage)
        earlier = _words_before_tools(Path(run.env["GEMINI_CLI_HOME"]))
        return Reply(result["response"], usage, self.model, (), earlier)

    def _furnish(self, home: Path) -> None:
        (home / ".gemini").mkdir()
        # It reads each GEMINI.md up to the nearest .git, and TMPDIR may be inside a project.
        (home / ".git").mkdir()
        login = _BY_KEY if self.key else self._login
        security = {"auth": {"selectedType": login} if login else {}}
        saved(home / ".gemini/settings.json", json.dumps({**_SETTINGS, "security": security}))
        for name in _LOGIN_FILES:
            if (own := self._home / ".gemini" / name).exists():
                (home / ".gemini" / name).symlink_to(own)
        # It takes the nearest .env above its folder, which must not be a stranger's in /tmp.
        variables = (read_if_present(self._home / name) for name in (".gemini/.env", ".env"))
        saved(home / ".env", next(filter(None, variables), ""))

    def _failure(self, error: dict[str, Any]) -> ProviderError:
        code = error.get("code")
        if error["message"] == "terminated":  # Node's word for a body that was cut
            return Cause.DROPPED.error(self)
        return self.failure(
            code if isinstance(code, int) and code >= 400 else None, error["message"]
        )


def _words_before_tools(home: Path) -> tuple[str, ...]:
    """Its result leaves out what the model said beside a tool call. Its saved chat has that."""
    chats = (chat.read_bytes() for chat in home.glob(".gemini/tmp/*/chats/*.jsonl"))
    entries = filter(None, (event_in(line) for chat in chats for line in chat.split(b"\n")))
    said = (entry.get("content") for entry in entries if entry.get("toolCalls"))
    return tuple(dict.fromkeys(str(words) for words in said if words))


def _breaks_off(answer: str) -> bool:
    """The program does not say why the model stopped, so JSON that never ends is the only sign."""
    text = answer.strip().removeprefix("```json").lstrip()
    try:
        json.JSONDecoder(strict=False).raw_decode(text)
    except json.JSONDecodeError as error:
        at_end = error.pos == len(text) or error.msg.startswith("Unterminated string")
        return text.startswith("{") and at_end
    return False


def _last_document(output: str) -> dict[str, Any]:
    """Its result is indented JSON, which may follow warnings or a stack trace."""
    start = f"\n{output}".rfind("\n{\n")
    try:
        return dict(json.JSONDecoder().raw_decode(output, start)[0]) if start >= 0 else {}
    except ValueError:
        return {}  # it is still being printed
