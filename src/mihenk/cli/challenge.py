"""Ask whether the tests would notice if a change were wrong. This runs them, in a copy."""

import argparse
import os
import re

from mihenk.cli import console, reviewing
from mihenk.cli.durations import duration
from mihenk.cli.options import add_lang_option
from mihenk.cli.prove import shard
from mihenk.cli.review_options import (
    add_filter_options,
    add_gate_options,
    add_output_options,
    options_of,
)
from mihenk.errors import Exit, MihenkError
from mihenk.git import revisions
from mihenk.git.repository import Repository, discover
from mihenk.output import formats

EXAMPLES = (
    "mihenk challenge                              what is staged",
    "mihenk challenge main...HEAD --shard 1/4      a quarter of what this branch adds",
    "mihenk challenge --command 'bundle exec rspec'",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("revisions", metavar="REVISION", nargs="*", help="as for git diff")
    side = parser.add_mutually_exclusive_group()
    side.add_argument("--staged", action="store_true", help="what is staged (the default)")
    side.add_argument("--unstaged", action="store_true", help="edits that are not staged")
    add(
        "--command",
        dest="template",
        metavar="TEMPLATE",
        help="for another runner: a shell command that runs all tests, or with {test} one file",
    )
    add("--max-time", metavar="DURATION", type=duration, help="such as 90s or 10m (default: 2m)")
    add(
        "--shard",
        metavar="I/N",
        type=shard,
        default=(1, 1),
        help="take part I of N of the functions",
    )
    add("--only", metavar="FILE:LINE", type=_place, help="just the function or test at this line")
    add_filter_options(parser)
    gate = add_gate_options(parser, with_rules=False)
    gate.add_argument(
        "--update-baseline", action="store_true", help="record the findings as known, and pass"
    )
    add_lang_option(add_output_options(parser, *formats.FORMATS))
    parser.set_defaults(pathspecs=[], no_model=True, no_cache=True, yes=False)


def run(args: argparse.Namespace) -> Exit:
    from mihenk.challenge.model import DEFAULT_SECONDS, Options
    from mihenk.review.challenging import challenge

    repo = discover()
    if args.unstaged and args.revisions:
        raise MihenkError("--unstaged takes no revisions", "Give one or the other.")
    if args.template is not None and not args.template.strip():
        raise MihenkError("--command is empty", "Give the command that runs the tests.")
    is_staged = args.staged or not (args.unstaged or args.revisions)
    comparison = revisions.from_words(repo, args.revisions, args.pathspecs, cached=is_staged)
    policy = reviewing.policy_for(args, repo.root, repo)
    seconds, only = args.max_time or DEFAULT_SECONDS, args.only and _from_root(repo, *args.only)
    asked = Options(seconds, args.template, repo.prefix.rstrip("/"), args.shard, only)
    with console.progress() as progress:
        result = challenge(repo, comparison, policy, options_of(args, repo.root, progress), asked)
    if not (result.files or result.skipped):
        console.notice("no change to challenge. Stage it, or use --unstaged or name revisions.")
    if args.update_baseline:
        result = reviewing.adopt(result, repo.root, outdated=lambda _path: False)
    return reviewing.deliver(result, policy, args)


def _place(text: str) -> tuple[str, int]:
    if not (place := re.fullmatch(r"(?s)(.+):(\d+)", text)):
        raise argparse.ArgumentTypeError(f"{text} is not a place such as src/cart.py:42")
    return place[1], int(place[2])


def _from_root(repo: Repository, path: str, line: int) -> tuple[str, int]:
    """A finding names its file from the root, and a person from the current folder."""
    is_here = (os.path.exists(path) and not (repo.root / path).exists()) or os.path.isabs(path)
    return os.path.relpath(os.path.realpath(path), repo.root) if is_here else os.path.normpath(
        path
    ), line
