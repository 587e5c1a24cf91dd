"""When a coding agent wants to stop: review all of its turn, and send it back or let it go."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mihenk.config.settings import load
from mihenk.findings import Finding
from mihenk.git import history, revisions
from mihenk.git.repository import Repository, discover, discover_if_any, with_settings
from mihenk.output import agent
from mihenk.review.options import Options
from mihenk.review.pipeline import review
from mihenk.review.policy import Policy, policy_at
from mihenk.review.removed_secrets import with_removed_secrets
from mihenk.review.result import Review
from mihenk.rules.rule import is_test
from mihenk.syntax.tooling.formats import format_of
from mihenk.team.agents import index_flags
from mihenk.team.agents.ignored import newly_ignored
from mihenk.team.agents.protocols import Event
from mihenk.team.agents.turns import Turn, Turns
from mihenk.team.gate import gated

MOST_ROUNDS = 3  # in one turn of the agent
# Git's own defaults. With less, an edit that keeps a file's size and time goes unseen.
_FULL_STAT = [("core.trustctime", "true"), ("core.checkStat", "default")]


def repository_of(event: Event) -> Repository:
    """The agent's folder follows its `cd`, which may lead into a worktree or out of the project."""
    project = os.environ.get("CLAUDE_PROJECT_DIR")
    home = discover_if_any(Path(project)) if project else None
    if home is None:
        return discover(event.folder)
    here = discover_if_any(event.folder) if event.folder.is_dir() else None
    return here if here and here.common_dir == home.common_dir else home


def review_turn(repo: Repository, turn: Turn, flags: Mapping[str, Any], options: Options) -> Review:
    repo = repo._replace(env=with_settings(repo.env, _FULL_STAT) | {"GIT_NO_REPLACE_OBJECTS": "1"})
    flags = {**flags, "review.strict_losses": True}
    options = options._replace(new_suppressions="refused")
    comparison = revisions.uncommitted(repo)
    if turn.tips is not None and (starts := history.before_own_commits(repo, turn.tips)):
        comparison = comparison._replace(bases=(*starts, *comparison.bases[1:]))
    base = comparison.bases[0]
    policy = _policy_before(repo, base, flags)

    def bears_on_tests(path: str) -> bool:
        return is_test(path, policy.settings) or bool(format_of(path, ""))

    hidden = newly_ignored(repo, base, turn.excludes, bears_on_tests)
    with index_flags.seeing_edits(repo, turn.flagged, turn.head) as seeing:
        result = review(seeing, comparison._replace(ignored=tuple(hidden)), policy, options)
    # To ignore a settings file is the right way to keep its secret out.
    kept = (f for f in result.findings if f.rule != "secret" or f.file not in hidden)
    result = result._replace(findings=tuple(kept))
    if turn.tips is None:
        return result
    result = with_removed_secrets(result, repo, comparison, policy, options)
    for commit, branch in history.branches_left(repo, turn.tips).items():
        # What it shares with HEAD has just been reviewed, and may have been fixed there.
        starts = history.before_own_commits(repo, [*turn.tips, "HEAD"], commit)
        left = revisions.Comparison(starts, commit)
        there = review(repo, left, policy, options)
        there = with_removed_secrets(there, repo, left, policy, options)
        named = (f._replace(title=f"On branch {branch}: {f.title}") for f in there.findings)
        result = result._replace(
            findings=(*result.findings, *named), skipped=(*result.skipped, *there.skipped)
        )
    return result


def _policy_before(repo: Repository, base: str, flags: Mapping[str, Any]) -> Policy:
    """The agent can edit and commit any file, so the policy is that from before its work."""
    is_commit = repo.resolve(f"{base}^{{commit}}")
    policy = policy_at(repo, base, flags) if is_commit else Policy(load(None, flags))
    return gated(policy._replace(settings=policy.settings.for_agent()))


def answer(event: Event, result: Review, turns: Turns) -> dict[str, object]:
    """It is sent back only while the findings change: to leave them as they are is an answer."""
    turn, findings = turns.read(), _to_hand_back(result)
    if event.was_sent_back is False:
        turn = turn._replace(rounds=0, findings=None)
    fingerprints = sorted([*(f.fingerprint for f in findings), *(s.file for s in result.unchecked)])
    if fingerprints and fingerprints != turn.findings and turn.rounds < MOST_ROUNDS:
        is_counted = turns.save(
            turn._replace(rounds=turn.rounds + 1, findings=fingerprints, is_over=False)
        )
        if is_counted or event.was_sent_back is False:  # with no count there would be no end
            return event.sending_back(agent.brief(findings, result.unchecked, result.lang))
    # Another hook may yet prolong the turn, and the count goes on if the agent says so.
    turns.end(Turn() if event.was_sent_back is None else turn)
    return event.going_on(agent.for_user(findings, result))


def _to_hand_back(result: Review) -> list[Finding]:
    closing = result.closing
    # The agent should learn why its suppression did not work, but one that hides nothing is fine.
    files = {finding.file for finding in closing}
    suppressions = (f for f in result.findings if f.rule == "added-suppression" and f.file in files)
    return list({f.fingerprint: f for f in (*closing, *suppressions)}.values())
