"""The label with which a maintainer accepts findings. It covers those that were there by then."""

import contextlib
from urllib.parse import quote

from mihenk.git.repository import GitError, Repository
from mihenk.review.options import Options
from mihenk.review.policy import Policy
from mihenk.review.removed_secrets import review_commits
from mihenk.team.github import markers
from mihenk.team.github.client import Client, GitHubError
from mihenk.team.github.commits import commits_of
from mihenk.team.github.event import job_event
from mihenk.team.github.pull import ACCEPT_LABEL, Pull, commit_id, known_shape, own_posts


def accepted_by_label(
    client: Client, pull: Pull, clone: Repository | None, policy: Policy
) -> frozenset[str] | None:
    """Their fingerprints, or None if it cannot be told what the head was when the label was set."""
    with contextlib.suppress(GitHubError, GitError), known_shape(client):
        if head := _head_when_set(client, pull):
            with commits_of(client, pull._replace(head=head), clone) as (repo, comparison):
                options = Options(use_model=False, new_suppressions="shown")
                return review_commits(repo, comparison, policy, options).acceptable
    return None


def _head_when_set(client: Client, pull: Pull) -> str | None:
    """Only GitHub's own times count: the author of a commit chooses its date."""
    event = job_event()
    if (event.number, event.label) == (pull.number, ACCEPT_LABEL):
        return event.head
    events = client.pages(f"/repos/{pull.name}/issues/{pull.number}/events")
    labelled = (each for each in events if each["event"] == "labeled")
    times = (
        each["created_at"] for each in labelled if each["label"]["name"].lower() == ACCEPT_LABEL
    )
    when = max(times, default="")
    # The token may not read a private fork's pushes.
    with contextlib.suppress(GitHubError):
        branch = quote(f"refs/heads/{pull.branch}", safe="")
        for push in client.pages(f"/repos/{pull.source}/activity", f"&ref={branch}&direction=desc"):
            if push["timestamp"] < when:
                return commit_id(push["after"])
    reviews, _comments = own_posts(client, pull)
    seen = [
        post.commit
        for post in reviews
        if "" < post.time < when and markers.read(post.body) is not None
    ]
    return commit_id(seen[-1]) if seen else None
