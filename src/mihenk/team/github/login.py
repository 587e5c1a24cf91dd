"""The token for a GitHub server. One that is meant for another server is never sent."""

import os
from urllib.parse import urlsplit

from mihenk import process
from mihenk.errors import MihenkError
from mihenk.secrets import hide
from mihenk.team.github.address import Project, is_cloud

_USUAL_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN")
_ENTERPRISE_VARIABLES = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_GH_SECONDS = 60


def token_for(project: Project) -> str:
    """Empty when there is none. A public pull request can be read without one."""
    api = urlsplit(project.api)
    given = (os.environ.get(name, "").strip() for name in _variables(project))
    token = next(filter(None, given), "") or _from_gh(project.host)
    hide(token)
    if not (token.isascii() and token.isprintable()):
        raise MihenkError("the GitHub token holds characters that no token has", "Copy it again.")
    if token and api.scheme != "https" and api.hostname not in _THIS_MACHINE:
        raise MihenkError(f"{project.api} is not encrypted, so it gets no token", "Use https.")
    return token


def how_to_log_in(project: Project) -> str:
    host = "" if project.host == "github.com" else f" --hostname {project.host}"
    return f"Run `gh auth login{host}`, or set {_variables(project)[-1]}."


def _variables(project: Project) -> tuple[str, ...]:
    if is_cloud(project.host):
        return _USUAL_VARIABLES
    # A remote or a pasted address can name any host, so the user has to vouch for it.
    is_vouched_for = (
        project.host == os.environ.get("GH_HOST", "").lower()
        or project.api == os.environ.get("GITHUB_API_URL", "").rstrip("/")
        or project.server == os.environ.get("GITHUB_SERVER_URL", "").rstrip("/").lower()
        or urlsplit(project.server).hostname in _THIS_MACHINE
    )
    return _ENTERPRISE_VARIABLES + (_USUAL_VARIABLES if is_vouched_for else ())


def _from_gh(host: str) -> str:
    if not (program := process.find_program("gh")):
        return ""
    done = process.run([program, "auth", "token", "--hostname", host], timeout=_GH_SECONDS)
    return done.stdout.strip() if done.code == 0 else ""
