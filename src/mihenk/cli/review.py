"""Review a change: rules catch flaky and weakened tests, and a model, if set, reads the rest."""

import argparse

from mihenk.cli import console, reviewing
from mihenk.cli.review_options import add_review_options, options_of
from mihenk.errors import Exit
from mihenk.git import revisions
from mihenk.git.repository import Repository, discover
from mihenk.review.pipeline import preview, review
from mihenk.review.policy import Policy

EXAMPLES = (
    "mihenk                              review what is staged",
    "mihenk --fail-on medium             exit 1 on a medium finding or worse",
    "mihenk diff main...HEAD --json      review a branch",
    "mihenk scan tests                   run the rules on whole files",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    side = parser.add_mutually_exclusive_group()
    side.add_argument("--staged", action="store_true", help="what is staged (the default)")
    side.add_argument("--unstaged", action="store_true", help="edits that are not staged")
    add_review_options(parser)


def run(args: argparse.Namespace) -> Exit:
    if args.unstaged:
        return run_on(discover(), revisions.unstaged(), args)
    hint = "Stage it with `git add`, or use --unstaged or `mihenk diff REVISIONS`."
    return run_on(*revisions.staged_here(), args, hint)


def run_on(
    repo: Repository,
    comparison: revisions.Comparison,
    args: argparse.Namespace,
    if_empty: str = "",
    *,
    has_commits: bool = False,
) -> Exit:
    policy = reviewing.policy_for(args, repo.root, repo)
    if args.show_prompt:
        return _show_prompt(repo, comparison, policy, args)
    with console.progress() as progress:
        options = options_of(args, repo.root, progress)
        result = review(repo, comparison, policy, options)
        if has_commits:
            from mihenk.review.removed_secrets import with_removed_secrets

            result = with_removed_secrets(result, repo, comparison, policy, options)
        if args.challenge:
            from mihenk.review.challenging import challenge, merged

            result = merged(result, challenge(repo, comparison, policy, options))
    if not (result.files or result.skipped or result.findings):
        filtered = args.file or args.dir or comparison.pathspecs
        console.notice(
            "no changed file matches those paths."
            if filtered
            else f"no change to review. {if_empty}"
        )
    elif policy.settings["provider"] == "none" and not args.no_model:
        console.notice("no model is set, so only the rules ran. Add one with `mihenk setup`.")
    result = reviewing.proven(result, repo.root, comparison.target, policy, args)
    if args.update_baseline:
        result = reviewing.adopt(result, repo.root, outdated=lambda _path: False)
    return reviewing.deliver(result, policy, args)


def _show_prompt(
    repo: Repository, comparison: revisions.Comparison, policy: Policy, args: argparse.Namespace
) -> Exit:
    options = options_of(args, repo.root, console.notice)
    return reviewing.show_requests(preview(repo, comparison, policy, options), args)
