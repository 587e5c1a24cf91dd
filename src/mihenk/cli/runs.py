"""List this repository's loop runs, show one, open its report, or remove old worktrees."""

import argparse
import sys
from typing import TYPE_CHECKING

from mihenk.cli import console
from mihenk.errors import Exit, MihenkError
from mihenk.git.repository import Repository, discover

if TYPE_CHECKING:
    from mihenk.loop.record import Run
    from mihenk.loop.store import RunFolder

EXAMPLES = (
    "mihenk runs           list them",
    "mihenk runs open      open the latest report in a browser",
    "mihenk runs clean     remove the worktrees of runs that have no build in progress",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = ("list", "show", "open", "clean")
    parser.add_argument("action", nargs="?", default="list", choices=actions, help="what to do")
    parser.add_argument("name", metavar="RUN", nargs="?", help="its number, id or branch")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(args: argparse.Namespace) -> Exit:
    actions = {"list": _list, "show": _show, "open": _open, "clean": _clean}
    actions[args.action](discover(), args)
    return Exit.PASSED


def _list(repo: Repository, args: argparse.Namespace) -> None:
    from mihenk.output import loop_json, loop_terminal

    runs = _readable(repo, args.name)
    style = console.style_of(sys.stdout)
    console.show(loop_json.listing(runs) if args.json else loop_terminal.listing(runs, style))


def _show(repo: Repository, args: argparse.Namespace) -> None:
    from mihenk.loop import store
    from mihenk.output import loop_json, loop_terminal

    folder = store.find(repo, args.name)
    if args.json:
        console.show(loop_json.render(folder.load(), folder.report))
    else:
        console.show(
            loop_terminal.render(folder.load(), folder.report, console.style_of(sys.stdout))
        )


def _open(repo: Repository, args: argparse.Namespace) -> None:
    import webbrowser

    from mihenk.loop import store
    from mihenk.output import loop_html
    from mihenk.output.json import document
    from mihenk.storage import write_atomically

    folder = store.find(repo, args.name)
    write_atomically(folder.report, loop_html.render(folder.load(), folder))
    console.show(document({"report": str(folder.report)}) if args.json else str(folder.report))
    if console.is_interactive() and not webbrowser.open(folder.report.as_uri()):
        console.notice("there is no browser to open it in")


def _clean(repo: Repository, args: argparse.Namespace) -> None:
    from mihenk.loop.store import BusyError
    from mihenk.loop.worktree import Worktree
    from mihenk.output.json import document
    from mihenk.text import count

    removed = []
    for folder, record in _readable(repo, args.name):
        worktree = Worktree(repo, record)
        if not worktree.exists:
            continue
        if not record.current.commit and not args.name:
            console.notice(f"kept {record.id}: it has a build in progress. Name it to remove it.")
            continue
        try:
            with folder.locked():
                worktree.remove()
            removed.append(record.id)
        except BusyError:
            console.notice(f"kept {record.id}: it is running")
    said = f"Removed {count(len(removed), 'worktree')}. Branches, records and reports stay."
    console.show(document({"removed": removed}) if args.json else said)


def _readable(repo: Repository, name: str | None) -> "list[tuple[RunFolder, Run]]":
    from mihenk.loop import store

    runs = []
    for folder in [store.find(repo, name)] if name else store.listed(repo):
        try:
            runs.append((folder, folder.load()))
        except MihenkError as error:
            console.notice(str(error))
    return runs
