"""Where a CI job or pre-commit.com can get this mihenk."""

import json
import re
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mihenk.errors import MihenkError
from mihenk.git.repository import discover_if_any

# Never a user or a password, which would be committed; and nothing that a shell or YAML reads.
_ADDRESS = (
    r"(?:git\+)?(?:(?:https|ssh)://(?:[^/@]*@)?(?P<web>[\w.:-]+)/|[\w-]+@(?P<ssh>[\w.-]+):)"
    r"(?P<path>[\w./~-]+?)(?:\.git)?/?(?:@(?P<revision>[\w./-]+))?"
)


class Source(NamedTuple):
    host: str
    path: str
    revision: str

    @property
    def address(self) -> str:
        return f"https://{self.host}/{self.path}.git"

    @property
    def for_pip(self) -> str:
        return f"git+{self.address}@{self.revision}"


def named(address: str) -> Source:
    if source := _parsed(address, "main"):
        return source
    raise MihenkError(
        "--source is not the address of a git repository",
        "Write it as https://HOST/OWNER/mihenk, with @REVISION if you want one.",
    )


def installed_from() -> Source | None:
    """The repository that pip got it from, or that of the clone. A wheel does not say."""
    origin = json.loads(distribution("mihenk").read_text("direct_url.json") or "{}")
    url, commit = origin.get("url", ""), origin.get("vcs_info", {}).get("commit_id")
    if not url.startswith("file:"):
        return _parsed(url, commit) if commit else None
    folder = Path(url2pathname(urlsplit(url).path))
    clone = discover_if_any(folder) if folder.is_dir() else None
    if clone is None or clone.prefix:
        return None
    published = clone.text("merge-base", "HEAD", "@{upstream}", ok=(0, 1, 128))
    return _parsed(clone.text("config", "remote.origin.url", ok=(0, 1)), published or "main")


def _parsed(address: str, revision: str) -> Source | None:
    if not (found := re.fullmatch(_ADDRESS, address)):
        return None
    host = found["web"] or found["ssh"]
    host = host.partition(":")[0] if "ssh://" in address else host
    return Source(host.lower(), found["path"], found["revision"] or revision)
