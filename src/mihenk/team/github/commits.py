"""Getting a pull request's commits. The diff is made here, so GitHub's size limits do not apply."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from mihenk.git import remotes
from mihenk.git.repository import GitError, Repository
from mihenk.git.revisions import Comparison, merge_base
from mihenk.storage import cache_folder
from mihenk.team.github.address import remote_of
from mihenk.team.github.client import Client
from mihenk.team.github.pull import Pull, merge_base_of


def shared_data_dir() -> Path:
    """For pull requests that are reviewed outside a clone."""
    return cache_folder() / "pulls"


@contextlib.contextmanager
def commits_of(
    client: Client, pull: Pull, clone: Repository | None
) -> Iterator[tuple[Repository, Comparison]]:
    """A repository that holds the pull request's head and base, and the change between them."""
    if clone and _serves(clone, client, pull):
        yield clone, Comparison((merge_base(clone, pull.base, pull.head),), pull.head)
        return
    client.progress(f"fetching pull request {pull.number} of {pull.name}")
    change = Comparison((merge_base_of(client, pull),), pull.head)
    with remotes.snapshots(
        pull.clone_url,
        change,
        pull.base,
        server=client.project.server,
        token=client.token,
        data_dir=shared_data_dir(),
    ) as repo:
        yield repo, change


def _serves(clone: Repository, client: Client, pull: Pull) -> bool:
    """Whether the user's clone has the commits, or can add them to its objects."""
    if not remotes.is_whole(clone):
        return False
    if not (lacking := remotes.lacking(clone, [pull.base, pull.head])):
        return True
    if not (remote := remote_of(client.project, clone)):
        return False
    try:
        remotes.fetch(clone, remote, lacking)
    except GitError:  # the token may do what the clone's own login could not
        return False
    return True
