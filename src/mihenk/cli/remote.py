"""Review a GitHub pull request by the policy of its base, and post the findings as one review.

Nothing is checked out and none of its code runs. A second run adds only what is new, and marks what
was fixed. It uses GITHUB_TOKEN, or the login of `gh`.
"""

import argparse
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from mihenk.cli import console, reviewing
from mihenk.cli.options import add_lang_option, flags_of, warned
from mihenk.cli.review_options import (
    add_filter_options,
    add_gate_options,
    add_output_options,
    add_reviewer_options,
    options_of,
)
from mihenk.errors import Exit, MihenkError
from mihenk.git.repository import GitError, Repository, discover_if_any
from mihenk.output import formats, github
from mihenk.review.pipeline import preview
from mihenk.review.policy import Policy, policy_at
from mihenk.team.gate import gated
from mihenk.team.github.address import locate
from mihenk.team.github.checking import Checked, check
from mihenk.team.github.client import Client, GitHubError, NotAllowedError
from mihenk.team.github.commits import commits_of
from mihenk.team.github.event import Event, job_event
from mihenk.team.github.label import accepted_by_label
from mihenk.team.github.login import how_to_log_in, token_for
from mihenk.team.github.posting import post
from mihenk.team.github.pull import ACCEPT_LABEL, Pull, commit_id, read_pull
from mihenk.text import count

EXAMPLES = (
    "mihenk remote pr 12 --no-post                         only print",
    "mihenk remote pr 12 --fail-on medium                  post, and exit 1 on a finding",
    "mihenk remote pr https://github.com/OWNER/REPO/pull/12   from any folder",
)
_ACTION = (
    "What the GitHub Action runs. It closes at review.fail_on, else at medium, writes the job's "
    "summary, and annotates the lines when it cannot post."
)
_MOST_ATTEMPTS = 3
_LONGEST_JOB_SUMMARY = 200_000  # characters; GitHub drops a summary of over 1 MiB


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="kind", required=True)
    pull = kinds.add_parser("pr", help="review a pull request", description=__doc__)
    pull.epilog, pull.formatter_class = parser.epilog, parser.formatter_class
    action = kinds.add_parser("action", help="what the GitHub Action runs", description=_ACTION)
    action.add_argument(
        "--head", metavar="SHA", type=commit_id, help="the commit that the job is about"
    )
    pull.add_argument("pull", metavar="NUMBER|URL", help="the pull request")
    action.add_argument("pull", metavar="NUMBER|URL", nargs="?", help="default: that of the event")
    for each in (pull, action):
        each.allow_abbrev = False
        each.add_argument("--no-post", action="store_true", help="only print the findings")
        add_filter_options(each)
        add_gate_options(each)
        add_lang_option(add_output_options(each, *formats.FORMATS))
        add_reviewer_options(each)


def run(args: argparse.Namespace) -> Exit:
    clone, event = _clone(), job_event() if args.kind == "action" else Event()
    if args.pull is None and event.number is None:
        raise MihenkError(
            "this event has no pull request", "Run on pull_request or merge_group, or name one."
        )
    project, number = locate(str(event.number) if args.pull is None else args.pull, clone)
    if number == event.number:
        # In a queue it has had its review already.
        args.head, args.no_post = args.head or event.head, args.no_post or event.is_queued
    with Client(project, token_for(project), console.notice) as client:
        pull = read_pull(client, number)
        if args.show_prompt:
            return _show_prompt(client, pull, clone, args)
        run_kind = _as_action if args.kind == "action" else _from_terminal
        return run_kind(client, pull, clone, args)


def _clone() -> Repository | None:
    """A clone only saves a fetch. In a container, git refuses one that another user owns."""
    try:
        return discover_if_any()
    except GitError:
        return None


def _from_terminal(
    client: Client, pull: Pull, clone: Repository | None, args: argparse.Namespace
) -> Exit:
    for attempts_left in reversed(range(_MOST_ATTEMPTS)):
        with _checked(client, pull, clone, args) as checked:
            pull = _latest(client, pull)
            has_moved = pull.head != checked.pull.head
            if has_moved and attempts_left and checked.review.exit_code != Exit.INTERRUPTED:
                console.notice(f"the head moved to {pull.head[:12]}; reviewing that instead.")
                continue
            code = reviewing.deliver(checked.review, checked.policy, args)
            if args.no_post or code == Exit.INTERRUPTED:
                return code
            if not has_moved:
                return _exit(code, _post(client, checked, even_if_clean=True))
    console.notice("nothing was posted: the head keeps moving. Run again once the pushes end.")
    return code or Exit.ERROR


def _as_action(
    client: Client, pull: Pull, clone: Repository | None, args: argparse.Namespace
) -> Exit:
    # The job's result is recorded on its own commit, so that is the one to judge.
    with _checked(client, pull._replace(head=args.head or pull.head), clone, args) as checked:
        review, code = checked.review, checked.review.exit_code
        view = formats.View(min_severity=checked.policy.settings["review.min_severity"])
        console.show(formats.render("text", review, view))
        if args.output:
            code = reviewing.deliver(review, checked.policy, args)
        else:
            reviewing.warn_about(review)
        _add_job_summary(formats.render("markdown", review, view))
        if _latest(client, pull).head != checked.pull.head:
            console.notice("nothing was posted: the head has moved, and its own job will post.")
            return code
        if code == Exit.INTERRUPTED:
            return code
        failure = None if args.no_post else _post(client, checked, even_if_clean=False)
        if (failure or args.no_post) and (annotations := github.annotations(review, view)):
            console.show(annotations)
        return _exit(code, failure)


@contextlib.contextmanager
def _checked(
    client: Client, pull: Pull, clone: Repository | None, args: argparse.Namespace
) -> Iterator[Checked]:
    with commits_of(client, pull, clone) as (repo, comparison):
        policy = _policy(repo, pull, args)
        by_label = _accepted_by_label(client, pull, clone, policy)
        with console.progress() as progress:
            options = options_of(args, repo.root, progress)
            options = options._replace(accepted=options.accepted | by_label)
            checked = check(pull, repo, comparison, policy, options)
        yield checked


def _accepted_by_label(
    client: Client, pull: Pull, clone: Repository | None, policy: Policy
) -> frozenset[str]:
    accepted = accepted_by_label(client, pull, clone, policy) if pull.has_label else frozenset()
    if accepted is None:
        console.notice(
            f"the label {ACCEPT_LABEL} waives nothing, since GitHub does not show what was there "
            "when it was set. Take it off and add it again."
        )
    return accepted or frozenset()


def _policy(repo: Repository, pull: Pull, args: argparse.Namespace) -> Policy:
    policy = policy_at(repo, args.policy_from or pull.base, flags_of(args))
    warned(policy.settings)
    if policy.settings["provider"] == "none" and not args.no_model:
        console.notice("no model is set, so only the rules run.")
    policy = policy._replace(baseline=frozenset()) if args.no_baseline else policy
    return gated(policy) if args.kind == "action" else policy


def _show_prompt(
    client: Client, pull: Pull, clone: Repository | None, args: argparse.Namespace
) -> Exit:
    with commits_of(client, pull, clone) as (repo, comparison):
        options = options_of(args, repo.root, console.notice)._replace(intent=pull.intent)
        requests = preview(repo, comparison, _policy(repo, pull, args), options)
    return reviewing.show_requests(requests, args)


def _latest(client: Client, pull: Pull) -> Pull:
    """A failure here must not cost the findings, and posting will meet it again."""
    try:
        return read_pull(client, pull.number)
    except GitHubError:
        return pull


def _post(client: Client, checked: Checked, *, even_if_clean: bool) -> MihenkError | None:
    """Says how it went, and returns the failure if there was one."""
    try:
        if not client.token:
            raise MihenkError("there is no GitHub token", how_to_log_in(client.project))
        posted = post(client, checked, even_if_clean=even_if_clean)
    except NotAllowedError as error:
        console.notice(f"warning: the token may not post a review ({error.message}).")
        return error
    except MihenkError as error:
        console.notice(f"posting failed: {error}")
        return error
    console.notice(
        f"pull request {checked.pull.number}: {count(posted.new, 'new finding')} posted, "
        f"{posted.standing:,} already there, {posted.gone:,} marked as gone."
    )
    return None


def _exit(code: Exit, failure: MihenkError | None) -> Exit:
    only_warns = failure is None or isinstance(failure, NotAllowedError)
    return code if only_warns else code or Exit.ERROR


def _add_job_summary(text: str) -> None:
    if file := os.environ.get("GITHUB_STEP_SUMMARY"):
        if len(text) > _LONGEST_JOB_SUMMARY:
            text = text[: text.rfind("\n### ", 0, _LONGEST_JOB_SUMMARY)] + "\n…\n"
        with Path(file).open("a", encoding="utf-8") as summary:
            summary.write(text)
