"""Give a task to a builder, have someone else judge the result, and repeat until a rubric passes.

The run works on a branch of its own and never touches your checkout. It runs the commands that the
rubric names, on code that the builder wrote: use it only where you would run that code yourself.
Exits 0 when approved, 1 at a cap or with no progress, 2 on an error, 3 when blocked, 4 when paused.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from mihenk.cli import console
from mihenk.cli.durations import duration
from mihenk.cli.options import settings_for
from mihenk.config.settings import check
from mihenk.errors import Exit, MihenkError
from mihenk.git.repository import Repository, discover

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from mihenk.loop.record import Round, Run
    from mihenk.loop.store import RunFolder

EXAMPLES = (
    'mihenk loop rubric.md --task "Make the region switch feel right"',
    'mihenk loop rubric.md --task "Fix the jank" --builder-command "codex exec -"',
    "mihenk loop --resume --accept-rubric   go on, with the rubric as you have fixed it",
    "mihenk loop --resume --sign-off 6      pass a blocked item that you have seen yourself",
)
_OPTIONS = ("builder", "builder_command", "checker", "max_rounds", "max_cost_usd", "max_seconds")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("rubric", metavar="RUBRIC", nargs="?", type=Path, help="what must hold in the end")
    add("--task", metavar="TEXT", help="what the builder is to do")
    add("--wait", action="store_true", help="sleep through a usage limit or an outage, and go on")
    add("--json", action="store_true", help="print one JSON document")

    agents = parser.add_argument_group("agents (default: the configured provider)")
    builder = agents.add_mutually_exclusive_group().add_argument
    builder("--builder", metavar="PROVIDER[:MODEL]", help="the model that builds")
    builder(
        "--builder-command", metavar="CMD", help="a shell command that reads its brief on stdin"
    )
    agents.add_argument(
        "--checker", metavar="PROVIDER[:MODEL]", help="the one that judges, or none"
    )

    add = parser.add_argument_group("caps (default: the loop.* settings)").add_argument
    add("--max-rounds", metavar="N", type=_as("loop.max_rounds"), help="builds")
    add(
        "--max-cost", metavar="USD", dest="max_cost_usd", type=_as("loop.max_cost_usd"), help="cost"
    )
    add("--max-time", metavar="DURATION", dest="max_seconds", type=duration, help="working time")

    add = parser.add_argument_group("resuming").add_argument
    add("--resume", metavar="RUN", nargs="?", const="", help="go on with a run, or the latest")
    add("--accept-rubric", action="store_true", help="take the rubric as you have changed it")
    add(
        "--sign-off",
        metavar="ID",
        action="append",
        default=[],
        help="pass a blocked item, the `edits` to tests and scripts, or a `start` that passes",
    )


def run(args: argparse.Namespace) -> Exit:
    from mihenk.loop.context import Context
    from mihenk.loop.rounds import run_to_its_end
    from mihenk.output import loop_html, loop_json, loop_terminal, loop_words
    from mihenk.storage import write_atomically

    _require_one_form(args)
    repo = discover(args.rubric.parent if args.rubric and args.rubric.is_file() else None)
    with _open(repo, args) as (folder, record), console.progress() as progress:

        def on_judged(round_: "Round") -> None:
            console.notice(loop_words.outcome(record, round_))
            write_atomically(folder.report, loop_html.render(record, folder))

        context = Context(repo, folder, record, progress, console.notice)
        try:
            ending = run_to_its_end(context, on_judged)
        except KeyboardInterrupt:
            console.notice(
                f"nothing finished is lost. Go on with: mihenk loop --resume {record.id}"
            )
            raise
        write_atomically(folder.report, loop_html.render(record, folder))
    if args.json:
        console.show(loop_json.render(record, folder.report))
        console.notice(f"{loop_words.STOPS[ending.stop]}. {ending.message} {ending.hint}")
    else:
        console.show(loop_terminal.render(record, folder.report, console.style_of(sys.stdout)))
    return ending.stop.exit


def _open(
    repo: Repository, args: argparse.Namespace
) -> "AbstractContextManager[tuple[RunFolder, Run]]":
    from mihenk.audit.rubric import read_rubric
    from mihenk.loop import starting

    given = {name: getattr(args, name) for name in _OPTIONS} | {"wait": args.wait or None}
    job = (settings_for(args, repo), given, console.notice)
    if args.resume is not None:
        return starting.resumed(
            repo, args.resume, *job, accepts_rubric=args.accept_rubric, sign_offs=args.sign_off
        )
    rubric = read_rubric(args.rubric, repo.root)
    return starting.started(repo, rubric, args.task, *job)


def _require_one_form(args: argparse.Namespace) -> None:
    if args.resume is not None:
        if args.rubric or args.task:
            raise MihenkError("--resume keeps the run's rubric and task", "Leave them out.")
    elif args.accept_rubric or args.sign_off:
        raise MihenkError("--accept-rubric and --sign-off go with --resume", "Add it.")
    elif not args.rubric or not (args.task or "").strip():
        raise MihenkError(
            "the loop needs a rubric and a task", 'Run: mihenk loop RUBRIC.md --task "What to do"'
        )


def _as(setting: str) -> Callable[[str], object]:
    return lambda value: check(setting, value, "flag")
