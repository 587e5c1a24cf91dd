"""When a coding agent wants to stop: hand back the flaky and weakened tests in its work."""

import contextlib
import json
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from mihenk.config.settings import load
from mihenk.errors import MihenkError
from mihenk.findings import Finding
from mihenk.git.repository import Repository
from mihenk.output import agent
from mihenk.review.policy import Policy, policy_at
from mihenk.review.result import Review
from mihenk.rules.catalog import RULES
from mihenk.storage import write_atomically

MOST_ROUNDS = 3  # in one turn of the agent
_STATE_VERSION = 1


class Stop(NamedTuple):
    folder: Path
    session: str
    # The agent is still in the turn that a Stop hook has already prolonged.
    was_sent_back: bool


def read_event(text: str) -> Stop:
    try:
        event = json.loads(text)
        folder = Path(event.get("cwd") or ".")
        return Stop(folder, str(event.get("session_id")), bool(event.get("stop_hook_active")))
    except (ValueError, AttributeError, TypeError, RecursionError) as error:
        raise MihenkError(
            "stdin does not hold a Stop event",
            "Claude Code runs this command; add it with `mihenk install-hook --agent claude`.",
        ) from error


def committed_policy(repo: Repository, flags: Mapping[str, Any]) -> Policy:
    """The agent can edit any file, so only what is committed says how its work is judged."""
    flags = {**flags, "review.strict_losses": True}
    return policy_at(repo, "HEAD", flags) if repo.resolve("HEAD") else Policy(load(None, flags))


def answer(stop: Stop, review: Review, repo: Repository) -> dict[str, str]:
    """What to tell Claude Code: to send the agent back, to tell the user, or nothing."""
    state = repo.git_dir / "mihenk/stops" / sha256(stop.session.encode()).hexdigest()[:16]
    findings = _to_hand_back(review)
    if findings and _takes_another_round(state, stop, [f.fingerprint for f in findings]):
        return {"decision": "block", "reason": agent.brief(findings, review.lang)}
    with contextlib.suppress(OSError):
        state.unlink()
    message = agent.for_user(findings, review)
    return {"systemMessage": message} if message else {}


def _to_hand_back(review: Review) -> list[Finding]:
    closing = {finding.fingerprint for finding in review.closing}

    def matters(finding: Finding) -> bool:
        if finding.rule is None:
            return finding.fingerprint in closing
        return RULES[finding.rule].family != "other" and finding.severity != "info"

    findings = list(filter(matters, review.findings))
    # The agent should learn why its suppression did not work, but one that hides nothing is fine.
    files = {finding.file for finding in findings}
    return findings + [
        f for f in review.findings if f.rule == "added-suppression" and f.file in files
    ]


def _takes_another_round(state: Path, stop: Stop, fingerprints: list[str]) -> bool:
    """Only while the findings change: an agent that leaves them as they are has answered."""
    rounds = 0
    if stop.was_sent_back:
        try:
            earlier = json.loads(state.read_bytes())
            if earlier["version"] != _STATE_VERSION or earlier["findings"] == sorted(fingerprints):
                return False
            rounds = int(earlier["rounds"])
        except (OSError, ValueError, KeyError, TypeError):
            return False  # with no count there would be no end
    try:
        now = {"version": _STATE_VERSION, "rounds": rounds + 1, "findings": sorted(fingerprints)}
        write_atomically(state, json.dumps(now))
    except OSError:
        return not stop.was_sent_back
    return rounds < MOST_ROUNDS
