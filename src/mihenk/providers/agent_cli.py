"""Providers that are a vendor's own agent program, run once for each request."""

import contextlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from mihenk import process
from mihenk.config.settings import Settings
from mihenk.errors import MihenkError
from mihenk.providers.base import ProviderError, Reply, Request, Usage
from mihenk.providers.configured import Configured
from mihenk.providers.failures import Cause, cause_of, check_whole_prompt_was_read

Event = dict[str, Any]


class Launch(NamedTuple):
    arguments: list[str]
    stdin: str
    env: dict[str, str]


class AgentCli(Configured):
    """A subclass says how to start its program and how to read what that printed."""

    program: ClassVar[str]
    package: ClassVar[str]
    # Phrases in the errors of a program that gives no code for them.
    error_words: ClassVar[Mapping[str, Cause]] = {}
    default_model = ""
    default_concurrency = 2
    can_use_tools = False

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._command: str = settings[self.setting("command")] or self.program

    def launch(self, request: Request, scratch: Path) -> Launch:
        """`scratch` is for the run's own files. The program starts in an empty folder below it."""
        raise NotImplementedError

    def read(self, request: Request, done: process.Finished) -> Reply:
        raise NotImplementedError

    def spent(self, done: process.Finished) -> Usage:
        """What a run used before its deadline ended it."""
        return Usage()

    def credential(self) -> str:
        self._find_program()
        self.check_key()
        return self.key_source or f"the login of {self.program}"

    def estimate_cost(self, input_tokens: int, output_tokens: int) -> float | None:
        return self.billed(input_tokens, output_tokens)

    def billed(self, sent: int, received: int, cached: int = 0, stored: int = 0) -> float | None:
        """A subscription bills nothing by the token."""
        return self.price(sent, received, cached, stored) if self.key else None

    def ask(self, request: Request) -> Reply:
        self.credential()
        if (request.workspace or request.images) and not self.can_use_tools:
            raise ProviderError(
                f"{self.name} cannot be confined to a set of tools",
                "Use claude-cli or an API provider.",
            )
        done = self._run(request)
        if done.code is None:
            seconds = f"{self.seconds_for(request):g} s"
            raise Cause.TIMEOUT.error(self, seconds, usage=self.spent(done))
        try:
            reply = self.read(request, done)
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise Cause.PROGRAM.error(self, "its output is not in the known form") from error
        check_whole_prompt_was_read(self, request.system + request.prompt, reply.usage)
        if not (reply.text.strip() or request.workspace):
            raise Cause.EMPTY.error(self, usage=reply.usage)
        return reply

    def failure(
        self, status: int | None, message: str, usage: Usage | None = None
    ) -> ProviderError:
        named = (cause for words, cause in self.error_words.items() if words in message.lower())
        cause = next(named, None) or cause_of(status, message) or Cause.PROGRAM
        if cause is Cause.KEY and not self.key:
            cause = Cause.LOGIN
        if cause is Cause.CUT and usage is None:
            usage = Usage(cost_usd=None)  # it was paid for, but the program does not say how much
        return cause.error(self, message, usage=usage)

    def crash(self, done: process.Finished) -> ProviderError:
        """The program ended with no result, as one does that is too old for our flags."""
        lines = done.stderr.strip().splitlines() or [f"exit code {done.code}"]
        errors = (line for line in lines if "error" in line.lower())
        return Cause.PROGRAM.error(self, next(errors, lines[-1]))

    def environment(self) -> dict[str, str]:
        """The user's environment, less every key and whatever points at their repository."""
        env = process.project_environment()
        return {name: env[name] for name in env.keys() - {"PWD", "OLDPWD"}}

    def _run(self, request: Request) -> process.Finished:
        with tempfile.TemporaryDirectory(prefix="mihenk-", ignore_cleanup_errors=True) as scratch:
            launch = self.launch(request, Path(scratch))
            empty = Path(tempfile.mkdtemp(dir=scratch))
            try:
                return process.run(
                    [self._find_program(), *launch.arguments],
                    timeout=self.seconds_for(request),
                    cwd=request.workspace.root if request.workspace else empty,
                    # Gemini CLI leaves the whole prompt in a temporary file when a call fails.
                    env={**launch.env, "TMPDIR": tempfile.mkdtemp(dir=scratch)},
                    stdin=launch.stdin,
                )
            except MihenkError as error:
                raise ProviderError(error.message, error.hint) from error

    def _find_program(self) -> str:
        if found := shutil.which(os.path.expanduser(self._command)):
            return os.path.abspath(found)
        raise ProviderError(
            f"{self.name} needs the program {self._command}, which was not found",
            f"Install it (npm install -g {self.package}), or set {self.setting('command')}.",
        )


def events(output: str) -> Iterator[Event]:
    """The JSON objects in a program's output, one to a line, among whatever else it printed."""
    for line in output.split("\n"):
        if line.startswith("{"):
            with contextlib.suppress(ValueError):
                yield json.loads(line)


def saved(path: Path, text: str) -> str:
    path.write_text(text, encoding="utf-8", errors="replace")
    return str(path)
