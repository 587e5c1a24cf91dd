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
    "mihenk prove --all                         hunt through the whole suite",
    "mihenk prove --history reports/*.xml       the tests that both passed and failed in CI",
    "mihenk prove spec/cart_spec.rb:7 --command 'bundle exec rspec {test}'",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("tests", metavar="TEST", nargs="*", help="a file, FILE:LINE, or the runner's own name")
    add("--all", action="store_true", help="hunt through the suite, or the named files and folders")
    add(
        "--history",
        metavar="FILE",
        nargs="+",
        action="extend",
        default=[],
        type=Path,
        help="JUnit XML of past runs, or folders of it: first prove what both passed and failed",
    )
    add(
        "--runs",
        metavar="N",
        type=runs,
        help="at most this many runs a test (default: 200; with --all, 30 whole runs)",
    )
    add(
        "--max-time",
        metavar="DURATION",
        type=duration,
        help="for all the tests together, such as 90s or 10m (default: 2m for each; "
        "with --all, 10m)",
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
    add("--shard", metavar="I/N", type=shard, default=(1, 1), help="take part I of N of the tests")
    add(
        "--replay",
        metavar="KEY=VALUE",
        nargs="*",
        help="do not search, but run under these conditions, as a proof's command does",
    )
    add("--json", action="store_true", help="print one JSON document")


def run(args: argparse.Namespace) -> Exit:
    from mihenk.git.trees import FolderTree
    from mihenk.prove.options import Options
    from mihenk.prove.proving import prove
    from mihenk.prove.replay import read_conditions
    from mihenk.rules.rule import Project

    if args.all and args.replay is not None:
        raise MihenkError("--all searches, and --replay does not", "Leave one of them out.")
    conditions = None if args.replay is None else read_conditions(args.replay)
    repo = discover_if_any()
    root = repo.root if repo else Path.cwd()
    project = Project(settings_for(args, repo), FolderTree(root, repo))
    is_staged = not (args.tests or args.all or args.history)
    names = _staged(repo, by_file=args.template is not None) if is_staged else args.tests
    # Staged tests are named from the root.
    folder = repo.prefix if repo and not is_staged else ""
    with console.progress() as progress:
        limits = (args.runs, args.max_time, args.template, args.shard)
        options = Options(*limits, conditions, folder, args.copy, progress, args.all, args.history)
        report = prove(root, project, names, options)
    _show(report, args)
    return report.exit_code


def runs(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text} is not a number of runs, from 1 up")
    return int(text)


def shard(text: str) -> tuple[int, int]:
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
        console.notice(_why_none(report, args))
    if args.json:
        console.show(prove_json.render(report))
    elif report.results:
        render = prove_text.render if args.replay is None else prove_text.render_replay
        console.deliver(lambda style: render(report, style), None)


def _why_none(report: "Report", args: argparse.Namespace) -> str:
    if report.history and not any(past.tests for past in report.history):
        raise MihenkError(
            f"no test that both passed and failed is found here, such as {report.history[0].name}",
            "Run mihenk in their project, or name their runner with --command.",
        )
    if args.shard[1] > 1 and (report.chosen or report.history or args.all):
        return "this shard has no test."
    if args.all:
        raise MihenkError("no test ran", "Check that the suite's tests are not all skipped.")
    if args.history:
        return "no test both passed and failed in these reports."
    return "the staged change touches no test. Name one: mihenk prove FILE:LINE"
