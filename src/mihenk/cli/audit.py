"""Check a running page against a rubric in plain language.

This runs the commands that the rubric names, as `make` would: audit only projects that you trust.
Exits 0 when approved, 1 when an item or gate failed, 2 when it could not check, 3 when blocked.
"""

import argparse
import sys
from pathlib import Path

from mihenk.cli import console
from mihenk.cli.options import add_model_options, settings_for
from mihenk.errors import Exit, MihenkError

EXAMPLES = (
    "mihenk audit --init                  write a starter rubric.md",
    "mihenk audit rubric.md --no-model    run the measured checks alone",
    "mihenk audit rubric.md --base main   show what this change fixed or broke",
)
DEFAULT_RUBRIC = Path("rubric.md")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "rubric",
        metavar="RUBRIC",
        nargs="?",
        type=Path,
        default=DEFAULT_RUBRIC,
        help=f"a Markdown list of what must hold (default: {DEFAULT_RUBRIC})",
    )
    parser.add_argument("--init", action="store_true", help="write a starter rubric, and stop")
    parser.add_argument("--base", metavar="REV", help="also audit this revision, and compare")
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument(
        "-o", "--output", metavar="DIR", type=Path, help="the folder for the report and evidence"
    )
    add_model_options(parser)


def run(args: argparse.Namespace) -> Exit:
    return _init(args) if args.init else _audit(args)


def _init(args: argparse.Namespace) -> Exit:
    from mihenk.audit.starter import write_starter
    from mihenk.output.json import document

    write_starter(args.rubric)
    said = f"Wrote {args.rubric}. Put your own items in it, then run: mihenk audit {args.rubric}"
    console.show(document({"rubric": str(args.rubric)}) if args.json else said)
    return Exit.PASSED


def _audit(args: argparse.Namespace) -> Exit:
    from mihenk.audit import pipeline, reports
    from mihenk.audit.rubric import read_rubric
    from mihenk.git.repository import discover_if_any
    from mihenk.output import audit_html, audit_json, audit_terminal
    from mihenk.providers.registry import connect
    from mihenk.storage import write_atomically

    repo = discover_if_any(args.rubric.parent) if args.rubric.is_file() else None
    rubric = read_rubric(args.rubric, repo.root if repo else None)
    if args.base is not None and not repo:
        raise MihenkError(f"--base needs git, and {args.rubric} is in no repository", "Drop it.")
    settings = settings_for(args, repo)
    provider = None if args.no_model else connect(settings)
    if not (provider or args.no_model):
        console.notice("no model is set, so only checks decide. To add one, run: mihenk setup")
    if args.output:
        scenarios = rubric.plan.scenarios if rubric.plan else ()
        folder = reports.chosen_folder(args.output, [scenario.name for scenario in scenarios])
    else:
        folder = reports.new_folder(repo)

    with console.progress() as progress:
        job = (rubric, folder, settings, provider, progress)
        if repo and args.base is not None:
            audit, base = pipeline.audit_with_base(*job, repo=repo, revision=args.base)
        else:
            audit, base = pipeline.audit(*job), None

    report = folder / reports.REPORT_FILE
    as_json = audit_json.render(audit, report, base)
    write_atomically(report, audit_html.render(audit, rubric, folder, base))
    write_atomically(folder / reports.JSON_FILE, as_json)
    if args.json:
        console.show(as_json)
    else:
        style = console.style_of(sys.stdout)
        if not sys.stdout.isatty():  # whole lines, for grep and logs
            style = style._replace(width=sys.maxsize)
        title = rubric.mask(rubric.title)
        console.show(audit_terminal.render(audit, title, str(report), style, base))
    if audit.failure and args.json:
        console.notice(f"the checker failed: {audit.failure}")
    return audit.exit
