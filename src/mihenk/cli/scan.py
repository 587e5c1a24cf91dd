"""Run the rules on whole files, tracked or not, less what git ignores. No model is asked."""

import argparse

from mihenk.cli import console, reviewing
from mihenk.cli.review_options import add_review_options, options_of
from mihenk.errors import Exit
from mihenk.git.revisions import WORKTREE
from mihenk.review.scan import find_target, looked_for, scan

EXAMPLES = (
    "mihenk scan                         everything in the current folder",
    "mihenk scan tests --fail-on low     exit 1 on any finding but info",
    "mihenk scan --update-baseline       adopt what is there; only new findings will count",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*", help="files and folders")
    parser.add_argument(
        "--all", dest="is_brief", action="store_false", help="show every card, however many"
    )
    parser.set_defaults(pathspecs=[])
    add_review_options(parser, has_change=False)


def run(args: argparse.Namespace) -> Exit:
    if args.show_prompt:
        return reviewing.show_requests([], args)
    target = find_target([*args.paths, *args.pathspecs])
    policy = reviewing.policy_for(args, target.root, target.repo)
    with console.progress() as progress:
        options = options_of(args, target.root, progress)
        result = scan(target, policy, options)
    result = reviewing.proven(result, target.root, WORKTREE, policy, args)
    if args.update_baseline:
        outdated = looked_for(target, policy, options, result)
        result = reviewing.adopt(result, target.root, outdated)
    return reviewing.deliver(result, policy, args)
