"""Providers that are a vendor's own agent program, run once for each request."""

import contextlib
import os
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import ClassVar

from mihenk import process
from mihenk.config.settings import Settings
from mihenk.errors import MihenkError
from mihenk.process import find_program
from mihenk.providers import agent_run
from mihenk.providers.agent_run import Event, Launch, Run
from mihenk.providers.base import ProviderError, Reply, Request, TemporaryError, Workspace
from mihenk.providers.configured import Configured
from mihenk.providers.failures import Cause, cause_of, check_whole_prompt_was_read
from mihenk.providers.retries import Retries
from mihenk.providers.usage import Usage

_GO_ON = "The service failed for a moment. Go on where you were."


class AgentCli(Configured):
    """A subclass says how to start its program and how to read what that printed."""

    program: ClassVar[str]
    package: ClassVar[str]
    # Phrases in the errors of a program that gives no code for them.
    error_words: ClassVar[Mapping[str, Cause]] = {}
    retries_to_connect = 0  # the program has made its own
    default_model = ""
    default_concurrency = 2
    can_use_tools = False

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._command: str = settings[self.setting("command")] or self.program

    def launch(self, request: Request, scratch: Path) -> Launch:
        """`scratch` is for the run's own files. The program starts in an empty folder below it."""
        raise NotImplementedError

    def has_result(self, run: Run) -> bool:
        """Whether it has printed its final result, good or bad."""
        raise NotImplementedError

    def read(self, request: Request, run: Run) -> Reply:
        raise NotImplementedError

    def notice(self, event: Event) -> str:
        """What the user is told of an event while they wait, if anything."""
        return ""

    def spent(self, run: Run) -> Usage:
        """What a run used before its deadline ended it."""
        return Usage()

    def credential(self) -> str:
        self._find_program()
        self.check_key()
        return self.key_source or f"the login of {self.program}"

    def estimate_cost(self, input_tokens: int, output_tokens: int, cached: int = 0) -> float | None:
        return self.billed(input_tokens, output_tokens, cached)

    def billed(self, sent: int, received: int, cached: int = 0, stored: int = 0) -> float | None:
        """A subscription bills nothing by the token."""
        return self.price(sent, received, cached, stored) if self.key else None

    def send(self, request: Request) -> Reply:
        if (request.workspace or request.images) and not self.can_use_tools:
            raise ProviderError(
                f"{self.name} cannot be confined to a set of tools",
                "Use claude-cli or an API provider.",
            )
        retries, spent = Retries(request, self.seconds_for(request)), Usage()
        while True:
            try:
                with self._started(request) as run:
                    reply = self._converse(request, run, retries)
                return reply._replace(usage=spent.plus(reply.usage))
            except ProviderError as error:
                error.usage = spent = spent.plus(error.usage)
                # To start again would pay for the turns with tools a second time.
                if request.workspace:
                    raise
                time.sleep(retries.pause_after(error))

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

    def crash(self, run: Run) -> ProviderError:
        """The program ended with no result, as one does that is too old for our flags."""
        lines = run.stderr().strip().splitlines() or [f"exit code {run.code}"]
        errors = (line for line in lines if "error" in line.lower())
        return Cause.PROGRAM.error(self, next(errors, lines[-1]))

    def environment(self) -> dict[str, str]:
        """The user's environment, less every key and whatever points at their repository."""
        env = process.project_environment()
        return {name: env[name] for name in env.keys() - {"PWD", "OLDPWD"}}

    def _converse(self, request: Request, run: Run, retries: Retries) -> Reply:
        reply = self._through_failures(request, run, retries)
        if run.host and run.is_listening and (objection := request.objection(reply)):
            retries.begin_turn()
            run.tell(run.host.message(objection))
            reply = self._through_failures(request, run, retries)
        run.finish()
        return reply

    def _through_failures(self, request: Request, run: Run, retries: Retries) -> Reply:
        """A program that listens keeps its conversation through a failure, and is told to go on."""
        while True:
            calls = run.host.calls if run.host else 0
            try:
                return self._reply(request, run, retries)
            except TemporaryError as error:
                if not (run.host and run.is_listening):
                    raise
                if run.host.calls > calls:
                    retries.reset()
                time.sleep(retries.pause_after(error))
                run.tell(run.host.message(_GO_ON))

    def _reply(self, request: Request, run: Run, retries: Retries) -> Reply:
        calls = run.host.calls if run.host else 0

        def watch(event: Event) -> None:
            nonlocal calls
            if run.host and run.host.calls > calls:
                calls = run.host.calls
                retries.begin_turn()
            if notice := self.notice(event):
                request.progress(notice)

        try:
            if not run.wait(self.has_result, lambda: retries.deadline, watch):
                seconds = f"{self.seconds_for(request):g} s"
                raise Cause.TIMEOUT.error(self, seconds, usage=self.spent(run))
            reply = self.read(request, run)
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise Cause.PROGRAM.error(self, "its output is not in the known form") from error
        self.has_answered = True
        check_whole_prompt_was_read(self, request.system + request.prompt, reply.usage)
        if not (reply.text.strip() or request.workspace):
            raise Cause.EMPTY.error(self, usage=reply.usage)
        return reply

    @contextlib.contextmanager
    def _started(self, request: Request) -> Iterator[Run]:
        scratch = tempfile.TemporaryDirectory(prefix="mihenk-", ignore_cleanup_errors=True)
        with scratch, contextlib.ExitStack() as stack:
            launch = self.launch(request, Path(scratch.name))
            empty = Path(tempfile.mkdtemp(dir=scratch.name))
            # Gemini CLI leaves the whole prompt in a temporary file when a call fails.
            launch.env["TMPDIR"] = tempfile.mkdtemp(dir=scratch.name)
            cwd = request.workspace.root if isinstance(request.workspace, Workspace) else empty
            try:
                run = stack.enter_context(agent_run.started(self._find_program(), launch, cwd))
            except MihenkError as error:
                raise ProviderError(error.message, error.hint) from error
            yield run

    def _find_program(self) -> str:
        if found := find_program(os.path.expanduser(self._command)):
            return os.path.abspath(found)
        raise ProviderError(
            f"{self.name} needs the program {self._command}, which was not found",
            f"Install it (npm install -g {self.package}), or set {self.setting('command')}.",
        )


def saved(path: Path, text: str) -> str:
    path.write_text(text, encoding="utf-8", errors="replace")
    return str(path)
