"""Which pull request is meant, and where its server and API are."""

import os
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from mihenk.errors import MihenkError
from mihenk.git import remotes
from mihenk.git.repository import Repository
from mihenk.text import shorten

PUBLIC_HOST = "github.com"
_NAME = r"(?P<name>[\w-][\w.-]*/(?!\.\.?(?:/|$))[\w.-]+?)"
_WEB = r"(?P<scheme>https?)://(?:[^/]*@)?(?P<host>[^/@\s?#]+)"
_PULL_URL = rf"(?i){_WEB}/{_NAME}/pull/(?P<number>\d{{1,10}})(?:[/?#].*)?"
_REMOTE_FORMS = (
    rf"{_WEB}/{_NAME}(?:\.git)?/?",
    rf"(?:git\+)?(?:ssh|git)://(?:[^/]*@)?(?P<host>[^/:@]+)(?::\d+)?/{_NAME}(?:\.git)?/?",
    rf"(?:[^/]*@)?(?P<host>[^/:@]+):/?{_NAME}(?:\.git)?/?",
)
# In a fork's clone the pull requests are upstream's.
_PREFERRED_REMOTES = ("upstream", "github", "origin")


class Project(NamedTuple):
    server: str  # such as https://github.com
    name: str  # OWNER/REPO

    @property
    def host(self) -> str:
        return urlsplit(self.server).netloc

    @property
    def api(self) -> str:
        named = os.environ.get("GITHUB_API_URL", "").rstrip("/")
        if named and _server_in_environment() in (None, self.server):
            return named
        return f"https://api.{self.host}" if is_cloud(self.host) else f"{self.server}/api/v3"

    @property
    def graphql(self) -> str:
        return f"{self.api.removesuffix('/v3')}/graphql"


def is_cloud(host: str) -> bool:
    return host == PUBLIC_HOST or host.endswith(".ghe.com")


def locate(typed: str, repo: Repository | None) -> tuple[Project, int]:
    if match := re.fullmatch(_PULL_URL, typed.strip()):
        return _project(match), int(match["number"])
    if match := re.fullmatch(r"#?([0-9]{1,10})", typed.strip()):
        return _own_project(repo), int(match[1])
    raise MihenkError(
        f"{shorten(typed, 80) or 'an empty argument'} names no pull request",
        "Give its number, or an address such as https://github.com/OWNER/REPO/pull/12.",
    )


def remote_of(project: Project, repo: Repository) -> str | None:
    """The remote that is this project, if the repository is a clone of it."""
    wanted = (urlsplit(project.server).hostname, project.name.lower())
    for remote, found in _remote_projects(repo):
        if (urlsplit(found.server).hostname, found.name.lower()) == wanted:
            return remote
    return None


def _own_project(repo: Repository | None) -> Project:
    if name := os.environ.get("GITHUB_REPOSITORY"):
        return Project(_server_in_environment() or f"https://{PUBLIC_HOST}", name)
    for _remote, project in _remote_projects(repo) if repo else ():
        return project
    raise MihenkError(
        "a number alone needs a clone with a GitHub remote",
        "Give the pull request's whole address instead.",
    )


def _remote_projects(repo: Repository) -> list[tuple[str, Project]]:
    found = [
        (remote, _project(match))
        for remote, address in remotes.addresses(repo)
        for match in filter(None, (re.fullmatch(form, address) for form in _REMOTE_FORMS))
    ]
    order = {name: index for index, name in enumerate(_PREFERRED_REMOTES)}
    # A host with no dot is most likely an alias, which a later entry spells out.
    return sorted(found, key=lambda f: (order.get(f[0], len(order)), "." not in f[1].host))


def _project(match: re.Match[str]) -> Project:
    scheme = (match.groupdict().get("scheme") or "https").lower()
    host = re.sub(r"^(?:www|ssh)\.(?=github\.com$)", "", match["host"].lower())
    return Project(f"{'https' if is_cloud(host) else scheme}://{host}", match["name"])


def _server_in_environment() -> str | None:
    return os.environ.get("GITHUB_SERVER_URL", "").rstrip("/").lower() or None
