"""Review what `git diff` would show for the same revisions and paths."""

import argparse

from mihenk.cli.review import run_on
from mihenk.cli.review_options import add_review_options
from mihenk.errors import Exit
from mihenk.git.repository import discover
from mihenk.git.revisions import from_words

EXAMPLES = (
    "mihenk diff main...HEAD             what this branch adds",
    "mihenk diff HEAD^!                  the last commit",
    "mihenk diff HEAD                    all that is not committed, in tracked files",
    "mihenk diff v1.0 v1.1 -- src tests  two releases, in two folders",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("revisions", metavar="REVISION", nargs="*", help="as for git diff")
    parser.add_argument(
        "--staged", "--cached", action="store_true", help="compare the revision with the index"
    )
    parser.add_argument(
        "--merge-base", action="store_true", help="start where the two sides last had one history"
    )
    parser.set_defaults(pathspecs=[])
    add_review_options(parser)


def run(args: argparse.Namespace) -> Exit:
    repo = discover()
    comparison = from_words(
        repo, args.revisions, args.pathspecs, cached=args.staged, from_merge_base=args.merge_base
    )
    return run_on(repo, comparison, args, has_commits=bool(args.revisions))
