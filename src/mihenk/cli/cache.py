"""Clear the model replies that are cached for this repository and for pull requests."""

import argparse

from mihenk.cli import console
from mihenk.errors import Exit
from mihenk.git.repository import discover_if_any
from mihenk.review.model.cache import ReplyCache
from mihenk.team.github.commits import shared_data_dir

EXAMPLES = ("mihenk cache clear",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["clear"], help="delete every cached reply")


def run(args: argparse.Namespace) -> Exit:
    repo = discover_if_any()
    folders = [shared_data_dir(), *([repo.data_dir] if repo else [])]
    removed = sum(ReplyCache(folder).clear() for folder in folders)
    console.notice(f"removed {removed:,} cached {'reply' if removed == 1 else 'replies'}.")
    return Exit.PASSED
