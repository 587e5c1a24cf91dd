"""What the commands that review share: the policy in force, and delivering the result."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mihenk.cli import audience, console
from mihenk.cli.options import flags_of, warned
from mihenk.config.settings import BASELINE_FILE
from mihenk.errors import Exit, MihenkError
from mihenk.git.repository import Repository, discover
from mihenk.git.revisions import INDEX, WORKTREE, from_words
from mihenk.output import formats
from mihenk.output.style import Style
from mihenk.review import baseline
from mihenk.review.policy import Policy, policy_at, policy_in_folder, stored_policy
from mihenk.review.result import Review
from mihenk.text import count

if TYPE_CHECKING:
    from mihenk.providers.base import Request

# Git sets the first for every hook and the second for a commit's; pre-commit.com sets the last.
_HOOK_VARIABLES = ("GIT_PREFIX", "GIT_INDEX_FILE", "PRE_COMMIT")


def policy_for(
    args: argparse.Namespace, root: Path, repo: Repository | None, side: str | None = None
) -> Policy:
    """The policy as the flags leave it, after any warnings about it.

    A hook goes by that of the `side` that is committed or pushed, and a person by what is on disk.
    """
    if args.policy_from is not None:
        policy = policy_at(repo or discover(root), args.policy_from, flags_of(args))
    elif repo and (side or any(name in os.environ for name in _HOOK_VARIABLES)):
        policy = stored_policy(repo, side or _side_of_own_hook(args, repo), flags_of(args))
        if audience.is_agent():
            policy = policy._replace(settings=policy.settings.for_agent())
    else:
        policy = policy_in_folder(root, flags_of(args))
    warned(policy.settings)
    if args.no_baseline or args.update_baseline:
        return policy._replace(baseline=frozenset())
    return policy


def _side_of_own_hook(args: argparse.Namespace, repo: Repository) -> str:
    """For a hook that the user wrote, which runs `mihenk`, `mihenk diff` or `mihenk scan`."""
    revisions = getattr(args, "revisions", None)
    target = from_words(repo, revisions, args.pathspecs).target if revisions else INDEX
    return INDEX if target == WORKTREE else target


def proven(
    review: Review, root: Path, revision: str, policy: Policy, args: argparse.Namespace
) -> Review:
    """The review with proof, if `--prove` asks for it."""
    if args.prove is None:
        return review
    from mihenk.prove.options import Options
    from mihenk.review.proof import with_proof

    try:
        with console.progress() as progress:
            options = Options(runs=args.prove or None, progress=progress)
            findings = with_proof(review.findings, root, revision, policy.settings, options)
    except KeyboardInterrupt:
        deliver(review, policy, args)
        raise
    except MihenkError as error:
        return review._replace(notices=(*review.notices, f"nothing was proven: {error}"))
    return review._replace(findings=tuple(findings))


def adopt(review: Review, root: Path, outdated: baseline.EntryTest) -> Review:
    """Put the review's findings in the baseline, and so out of the review."""
    total = baseline.update(root, (*review.findings, *review.unmerged), outdated=outdated)
    console.notice(f"{BASELINE_FILE} now holds {count(total, 'finding')}. Commit it to share it.")
    kept = tuple(f for f in review.findings if f.rule == "policy-changed")
    adopted = len(review.findings) - len(kept)
    excused = review.excused._replace(baselined=adopted)
    return review._replace(findings=kept, unmerged=(), excused=excused)


def deliver(review: Review, policy: Policy, args: argparse.Namespace, again: str = "") -> Exit:
    """Show the review in the chosen way, and give its exit code.

    `again` is the command that the user typed, when that only ran mihenk as a hook.
    """
    warn_about(review)
    is_hook = again or any(name in os.environ for name in _HOOK_VARIABLES)
    may_be_for_agent = not audience.is_person() if is_hook else audience.is_agent()

    def render(style: Style) -> str:
        least = policy.settings["review.min_severity"]
        view = formats.View(
            style, least, _waiver(args, again), getattr(args, "is_brief", False), may_be_for_agent
        )
        return formats.render(args.format, review, view)

    try:
        console.deliver(render, args.output, copy=args.copy)
    except MihenkError as error:
        console.notice(str(error))
        return review.exit_code or Exit.ERROR
    return review.exit_code


def warn_about(review: Review) -> None:
    for message in review.notices:
        console.notice(message)
    if review.model and review.model.error:
        console.notice(str(review.model.error))
    if review.unchecked:
        skip = review.unchecked[0]
        console.notice(
            f"{count(len(review.unchecked), 'file')} could not be checked, such as {skip.file} "
            f"({skip.reason}). {skip.hint}".rstrip()
        )


def _waiver(args: argparse.Namespace, again: str) -> formats.Waiver:
    def command(fingerprints: list[str]) -> str:
        import shlex

        # Git tells a commit's hooks which index to use. There the user typed git, not mihenk.
        if again or "GIT_INDEX_FILE" in os.environ:
            earlier = os.environ.get("MIHENK_ACCEPT", "").split()
            accepted = shlex.quote(",".join([*earlier, *fingerprints]))
            return f"MIHENK_ACCEPT={accepted} {again or 'git commit'}"
        words = args.words
        end = words.index("--") if "--" in words else len(words)
        accepts = [word for fingerprint in fingerprints for word in ("--accept", fingerprint)]
        return shlex.join(["mihenk", *words[:end], *accepts, *words[end:]])

    return command


def show_requests(requests: "Sequence[Request]", args: argparse.Namespace) -> Exit:
    from mihenk.output import prompts

    text = prompts.as_json(requests) if args.format == "json" else prompts.as_text(requests)
    console.deliver(lambda _style: text, args.output, copy=args.copy)
    return Exit.PASSED
