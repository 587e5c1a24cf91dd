"""Checking an installation. Each fault comes with its remedy."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from mihenk import extras
from mihenk.browser.chromium import find_browser
from mihenk.config.settings import POLICY_FILES, Settings, load
from mihenk.errors import MihenkError
from mihenk.git.remotes import is_whole
from mihenk.git.repository import Repository, discover, git_environment, run_git
from mihenk.providers.registry import connect
from mihenk.review.policy import policy_in_folder
from mihenk.team import git_hooks
from mihenk.team.agents.protocols import AGENTS
from mihenk.team.agents.settings import installed_in
from mihenk.team.trial import try_model

_OLDEST_GIT = (2, 31)

# A note is about something optional; a fault stops reviews from working.
Status = Literal["ok", "note", "fault"]


class Check(NamedTuple):
    name: str
    status: Status
    detail: str
    remedy: str = ""


class Checkup:
    def __init__(self, *, calls_model: bool) -> None:
        self._calls_model = calls_model
        self._repo: Repository | None = None
        self.settings: Settings | None = None

    def run(self) -> Iterator[Check]:
        """What depends on a repository or on settings is left out where those are missing."""
        yield _check("git", _git, "fault")
        yield _check("repository", self._repository, "note")
        if repo := self._repo:
            yield _check("hooks", lambda: _hooks(repo), "note")
        yield _check("settings", self._settings, "fault")
        if settings := self.settings:
            yield from (Check("settings", "note", warning) for warning in settings.warnings)
            has_model, has_browser = settings["provider"] != "none", settings["audit.browser"]
            yield _check("provider", lambda: self._provider(settings), _level(has_model))
            yield _check("browser", lambda: _browser(settings), _level(has_browser))
        yield _check("mcp", _mcp, "note")

    def _repository(self) -> str:
        self._repo = discover()
        if not is_whole(self._repo):
            raise MihenkError(
                "this clone is shallow, so `mihenk diff A...B` may find no merge base",
                "Run: git fetch --unshallow",
            )
        return str(self._repo.root)

    def _settings(self) -> str:
        if self._repo is None:
            self.settings = load()
            return "valid"
        policy = policy_in_folder(self._repo.root)
        policy.ignores("")  # the patterns are only compiled on first use
        self.settings = policy.settings
        present = [name for name in POLICY_FILES if (self._repo.root / name).exists()]
        return f"valid; this repository has {', '.join(present) or 'none of its own'}"

    def _provider(self, settings: Settings) -> str:
        provider = connect(settings)
        if provider is None:
            raise MihenkError("no model is set, so only the rules run", "Run: mihenk setup")
        chosen = " at ".join(filter(None, (provider.name, provider.endpoint)))
        credential = provider.credential()
        outcome = try_model(provider, settings) if self._calls_model else "not tried"
        return f"{chosen}, with {credential}: {outcome}"


def _check(name: str, examine: Callable[[], str], if_failed: Status) -> Check:
    try:
        return Check(name, "ok", examine())
    except MihenkError as error:
        return Check(name, if_failed, error.message, error.hint)


def _level(was_chosen: object) -> Status:
    return "fault" if was_chosen else "note"


def _git() -> str:
    said = run_git("version", cwd=None, env=git_environment(keep_location=False)).decode().strip()
    if tuple(map(int, re.findall(r"\d+", said)[:2])) < _OLDEST_GIT:
        raise MihenkError(f"{said} is too old", "Install git {}.{} or later.".format(*_OLDEST_GIT))
    return said


def _hooks(repo: Repository) -> str:
    installed = [hook for hook in git_hooks.HOOKS if git_hooks.installed_in(repo, hook)]
    installed += [agent.title for name, agent in AGENTS.items() if installed_in(repo.root, name)]
    if not installed:
        raise MihenkError("mihenk has installed none", "Run: mihenk install-hook")
    return ", ".join(installed)


def _browser(settings: Settings) -> str:
    extras.require("audit", "auditing a page")
    return str(find_browser(settings["audit.browser"]))


def _mcp() -> str:
    extras.require("mcp", "the MCP server")
    return "the extra is installed"
