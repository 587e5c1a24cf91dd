"""Bringing a pull request up to date with a review: post what is new, and mark what has gone.

Each finding is told once, in a comment on its line or else in the review's body. Only the latest
body stands: it is rewritten while nothing is new, and replaced when something is.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mihenk.findings import Finding
from mihenk.output.labels import Labels
from mihenk.secrets import masked
from mihenk.team.github import bodies, markers
from mihenk.team.github.anchors import anchor, anchor_of_fix
from mihenk.team.github.checking import Checked
from mihenk.team.github.client import Client, GitHubError
from mihenk.team.github.markers import Told
from mihenk.team.github.pull import Post, own_posts, patches_of, resolve_threads
from mihenk.text import shorten

MOST_COMMENTS = 30  # in one review; more run into GitHub's secondary rate limit
MOST_TOLD = 100  # the most severe findings; the rest are counted


class Posted(NamedTuple):
    new: int
    standing: int
    gone: int


class _Earlier(NamedTuple):
    """What this account has already said."""

    summary: Post | None
    listed: list[Told]
    comments: list[tuple[Post, Told]]  # those that still stand


def post(client: Client, checked: Checked, *, even_if_clean: bool) -> Posted:
    checked = checked._replace(review=masked(checked.review))
    earlier, labels = _read_earlier(client, checked), Labels(checked.review.lang)
    findings = {finding.fingerprint: finding for finding in checked.shown[:MOST_TOLD]}
    commented = {told.fingerprint for _post, told in earlier.comments}
    known = commented | {told.fingerprint for told in earlier.listed if not told.outcome}
    new = [finding for key, finding in findings.items() if key not in known]
    remembered = [_as_now(t, checked) for t in earlier.listed if t.fingerprint not in findings]
    outcomes = [(comment, _as_now(told, checked)) for comment, told in earlier.comments]
    closed = [(comment, told) for comment, told in outcomes if told.outcome]

    def body(inline: Sequence[str]) -> str:
        elsewhere = {*commented, *inline}
        listed = [_told(f, checked) for key, f in findings.items() if key not in elsewhere]
        return bodies.summary(checked, [*listed, *remembered], findings)

    path = checked.pull.path
    if new or (even_if_clean and not earlier.summary):
        comments = _comments(client, checked, new, labels)
        try:
            _submit(client, checked, body(list(comments)), list(comments.values()))
        except GitHubError as error:
            # GitHub refuses the whole review over one comment, and does not say which.
            if not (comments and error.status == 422):
                raise
            _submit(client, checked, body([]), [])
        update = bodies.superseded(labels)
    else:
        update = body([])
    if earlier.summary and update != earlier.summary.body:
        client.write("PUT", f"{path}/reviews/{earlier.summary.id}", {"body": update})
    _add_models_words(client, checked, earlier, findings)
    _close(client, checked, closed)
    newly_closed = [told for told in remembered if told.outcome and told.fingerprint in known]
    return Posted(len(new), len(findings) - len(new), len(closed) + len(newly_closed))


def _read_earlier(client: Client, checked: Checked) -> _Earlier:
    reviews, comments = own_posts(client, checked.pull)
    ours = [(post, told) for post in reviews if (told := markers.read(post.body)) is not None]
    summary, listed = ours[-1] if ours else (None, [])
    standing = [(p, t) for p in comments for t in markers.read(p.body) or () if not t.outcome]
    return _Earlier(summary, listed, standing)


def _told(finding: Finding, checked: Checked) -> Told:
    title = shorten(finding.title, 80)
    blob = (
        checked.state_of(finding.file, whole=finding.outside_change) if finding.rule is None else ""
    )
    return Told(finding.fingerprint, finding.rule, finding.file, finding.line, title, blob)


def _as_now(told: Told, checked: Checked) -> Told:
    if told.outcome or not checked.rules_out(told):
        return told
    # A review counts what was suppressed or accepted, and does not say which it was.
    words = "gone" if any(checked.review.excused) else "fixed"
    return told._replace(outcome=Labels(checked.review.lang)(words, checked.pull.head[:12]))


def _comments(
    client: Client, checked: Checked, new: list[Finding], labels: Labels
) -> dict[str, dict[str, object]]:
    patches = patches_of(client, checked.pull, {f.file for f in new if not f.outside_change})
    comments: dict[str, dict[str, object]] = {}
    for finding in new:
        patch = patches.get(finding.file, "")
        of_fix = anchor_of_fix(finding, patch)
        if (place := of_fix or anchor(finding, patch)) and len(comments) < MOST_COMMENTS:
            body = bodies.comment(finding, _told(finding, checked), labels, suggests=bool(of_fix))
            comments[finding.fingerprint] = {**place, "body": body}
    return comments


def _submit(client: Client, checked: Checked, body: str, comments: list[dict[str, object]]) -> None:
    # Never a verdict: GitHub refuses one on one's own pull request, and the gate is the exit code.
    review = {"commit_id": checked.pull.head, "event": "COMMENT", "body": body}
    client.write("POST", f"{checked.pull.path}/reviews", review | {"comments": comments})


def _add_models_words(
    client: Client, checked: Checked, earlier: _Earlier, findings: Mapping[str, Finding]
) -> None:
    """A model's finding on a rule's line has the rule's fingerprint, so it would never be told."""
    for comment, told in earlier.comments:
        finding = findings.get(told.fingerprint)
        if finding and finding.rule and finding.source == "model":
            now = _told(finding, checked)
            if now.title != told.title:
                body = bodies.comment(finding, now, Labels(checked.review.lang))
                _rewrite(client, checked, comment, body)


def _rewrite(client: Client, checked: Checked, comment: Post, body: str) -> None:
    client.write("PATCH", f"/repos/{checked.pull.name}/pulls/comments/{comment.id}", {"body": body})


def _close(client: Client, checked: Checked, closed: list[tuple[Post, Told]]) -> None:
    for comment, told in closed:
        _rewrite(client, checked, comment, bodies.closed_comment(comment.body, told))
    resolve_threads(client, checked.pull, {comment.node_id for comment, _told in closed})
