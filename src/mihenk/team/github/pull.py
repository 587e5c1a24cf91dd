"""One pull request, and the calls that read it and write to it."""

import contextlib
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple
from urllib.parse import quote

from mihenk.team.github.client import Client, GitHubError, NotAllowedError, not_github
from mihenk.team.github.login import how_to_log_in

ACCEPT_LABEL = "mihenk-accept"

_OF_A_POST = ("body", "submitted_at", "commit_id")

VIEWER = "query { viewer { login } }"
THREADS = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved viewerCanResolve comments(first: 1) { nodes { id } } }
      }
    }
  }
}"""
RESOLVE = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { id } } }"


class Pull(NamedTuple):
    name: str  # of the repository, as it is called today
    number: int
    base: str
    head: str
    clone_url: str
    has_label: bool
    source: str  # the repository that it comes from, if that still exists
    branch: str
    intent: str  # its title and text

    @property
    def path(self) -> str:
        return f"/repos/{self.name}/pulls/{self.number}"


class Post(NamedTuple):
    """A review, or a comment on a line."""

    id: int
    node_id: str
    body: str
    time: str  # of a review
    commit: str


@contextlib.contextmanager
def known_shape(client: Client) -> Iterator[None]:
    """Around the reading of an answer: a proxy or another kind of server can send any JSON."""
    try:
        yield
    except (LookupError, TypeError, AttributeError) as error:
        raise not_github(client.project) from error


def read_pull(client: Client, number: int) -> Pull:
    project = client.project
    try:
        found = client.get(f"/repos/{project.name}/pulls/{number}")
    except NotAllowedError as error:
        raise GitHubError(
            f"cannot read pull request {number} of {project.name} ({error.message})",
            error.hint if client.token else f"If it is private: {how_to_log_in(project)}",
        ) from error
    with known_shape(client):
        head, repository = found["head"], found["base"]["repo"]
        return Pull(
            name=repository["full_name"],
            number=number,
            base=_tip_of_base(client, found),
            head=commit_id(head["sha"]),
            clone_url=repository["clone_url"],
            # Only those whom a repository trusts with triage or more can set a label.
            has_label=any(each["name"].lower() == ACCEPT_LABEL for each in found["labels"]),
            source=(head.get("repo") or repository)["full_name"],
            branch=head.get("ref", ""),
            intent="\n\n".join(filter(None, (found.get("title"), found.get("body")))),
        )


def _tip_of_base(client: Client, pull: Any) -> str:
    """`base.sha` lags behind its branch. It is right once that holds the change, or is gone."""
    base = pull["base"]
    if pull.get("state") == "open":
        with contextlib.suppress(NotAllowedError):
            path = f"/repos/{base['repo']['full_name']}/git/ref/heads/{quote(base['ref'])}"
            return commit_id(client.get(path)["object"]["sha"])
    return commit_id(base["sha"])


def merge_base_of(client: Client, pull: Pull) -> str:
    # Only the first page carries the whole diff, which is of no use here.
    path = f"/repos/{pull.name}/compare/{pull.base}...{pull.head}?per_page=1&page=2"
    with known_shape(client):
        return commit_id(client.get(path)["merge_base_commit"]["sha"])


def patches_of(client: Client, pull: Pull, paths: Collection[str]) -> dict[str, str]:
    """GitHub has none for a large file, nor past a pull request's first 3,000 files."""
    patches: dict[str, str] = {}
    with known_shape(client):
        for file in client.pages(f"{pull.path}/files") if paths else ():
            if file["filename"] in paths:
                patches[file["filename"]] = file.get("patch") or ""
            if len(patches) == len(paths):
                break
    return patches


def own_posts(client: Client, pull: Pull) -> tuple[list[Post], list[Post]]:
    """The reviews and the comments by the token's account. Anyone can copy a marker."""

    def listed(kind: str) -> list[Post]:
        return [
            Post(item["id"], item["node_id"], *(item.get(name) or "" for name in _OF_A_POST))
            for item in client.pages(f"{pull.path}/{kind}")
            if (item["user"] or {}).get("login") == login
        ]

    with known_shape(client):
        login = _login(client)
        return listed("reviews"), listed("comments")


def resolve_threads(client: Client, pull: Pull, comments: Collection[str]) -> None:
    """Fold the threads that start with these comments, if the token may: that takes more rights."""
    with contextlib.suppress(GitHubError), known_shape(client):
        for thread in list(_threads(client, pull)) if comments else ():
            is_ours = any(first["id"] in comments for first in thread["comments"]["nodes"])
            if is_ours and thread["viewerCanResolve"] and not thread["isResolved"]:
                client.graphql(RESOLVE, id=thread["id"])


def _threads(client: Client, pull: Pull) -> Iterator[Any]:
    owner, _, name = pull.name.partition("/")
    page = {"hasNextPage": True, "endCursor": None}
    while page["hasNextPage"]:
        found = client.graphql(
            THREADS, owner=owner, name=name, number=pull.number, after=page["endCursor"]
        )
        threads = found["repository"]["pullRequest"]["reviewThreads"]
        yield from threads["nodes"]
        page = threads["pageInfo"]


def _login(client: Client) -> str:
    try:
        return str(client.get("/user")["login"])
    except NotAllowedError:  # an app's token, as in Actions, belongs to no user
        return f"{client.graphql(VIEWER)['viewer']['login'].removesuffix('[bot]')}[bot]"


def commit_id(name: str) -> str:
    """It goes on git's command line, so it has to be an object id and nothing else."""
    if not re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", name):
        raise TypeError(name)
    return name
