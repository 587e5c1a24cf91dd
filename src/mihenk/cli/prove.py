"""Show that a test is flaky, and how to make it fail. This runs the project's tests, in a copy."""

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING

from mihenk.cli import console
from mihenk.cli.durations import duration
from mihenk.cli.options import settings_for
from mihenk.errors import Exit, MihenkError
from mihenk.git.repository import Repository, discover_if_any

if TYPE_CHECKING:
    from mihenk.prove.model import Report

EXAMPLES = (
    "mihenk prove                               the tests that the staged change touches",
    "mihenk prove tests/test_cart.py::test_sum  one test, as its runner names it",
    "mihenk prove src/cart.test.ts:42           the test at that line",
    "mihenk prove spec/cart_spec.rb:7 --command 'bundle exec rspec {test}'",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("tests", metavar="TEST", nargs="*", help="a file, FILE:LINE, or the runner's own name")
    add("--runs", metavar="N", type=runs, help="at most this many runs a test (default: 200)")
    add(
        "--max-time",
        metavar="DURATION",
        type=duration,
        help="for all the tests together, such as 90s or 10m (default: 2m for each)",
    )
    add(
        "--command",
        dest="template",
        metavar="TEMPLATE",
        help="for another runner: a shell command in which {test} stands for the test, and "
        "{junit} for where it writes a JUnit report",
    )
    add(
        "--copy",
        metavar="PATH",
        action="append",
        default=[],
        help="bring this file or folder into the copy, whatever its size (repeatable)",
    )
    add("--shard", metavar="I/N", type=_shard, default=(1, 1), help="take part I of N of the tests")
    add(
        "--replay",
        metavar="KEY=VALUE",
        nargs="*",
        help="do not search, but run under these conditions, as a proof's command does",
    )
    add("--json", action="store_true", help="print one JSON document")


def run(args: argparse.Namespace) -> Exit:
    from mihenk.git.trees import FolderTree
    from mihenk.prove.proving import Options, prove
    from mihenk.prove.replay import read_conditions
    from mihenk.rules.rule import Project

    conditions = None if args.replay is None else read_conditions(args.replay)
    repo = discover_if_any()
    root = repo.root if repo else Path.cwd()
    project = Project(settings_for(args, repo), FolderTree(root, repo))
    names = args.tests or _staged(repo, by_file=args.template is not None)
    # Staged tests are named from the root.
    folder = repo.prefix if repo and args.tests else ""
    with console.progress() as progress:
        limits = (args.runs, args.max_time, args.template, args.shard)
        options = Options(*limits, conditions, folder, args.copy, progress)
        report = prove(root, project, names, options)
    _show(report, args)
    return report.exit_code


def runs(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text} is not a number of runs, from 1 up")
    return int(text)


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise argparse.ArgumentTypeError(f"{text} is not a shard such as 1/3, 2/3 or 3/3")
    return int(match[1]), int(match[2])


def _staged(repo: Repository | None, *, by_file: bool) -> list[str]:
    from mihenk.review.proof import staged_tests

    if repo is None:
        raise MihenkError("there is no staged change outside a git repository", "Name a test.")
    places = staged_tests(repo)
    return list(dict.fromkeys(file if by_file else f"{file}:{line}" for file, line in places))


def _show(report: "Report", args: argparse.Namespace) -> None:
    from mihenk.output import prove_json, prove_text
    from mihenk.prove.describe import describe_left_out

    if report.left_out:
        console.notice(describe_left_out(report.left_out))
    errors = [
        MihenkError(f"cannot prove {test}: {error.message}", error.hint)
        for test, error in report.unchecked
    ]
    fatal = errors.pop() if errors and not report.results else None
    for error in errors:
        console.notice(str(error))
    if fatal:
        raise fatal
    if not report.results:
        console.notice(
            "this shard has no test."
            if report.chosen
            else "the staged change touches no test. Name one: mihenk prove FILE:LINE"
        )
    if args.json:
        console.show(prove_json.render(report))
    elif report.results:
        render = prove_text.render if args.replay is None else prove_text.render_replay
        console.deliver(lambda style: render(report, style), None)
