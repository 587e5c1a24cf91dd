"""Check git, the settings, the provider and the browser, and say how to fix each fault.

A model that is set is tried with one small request. It exits 1 on a fault; a note is about
something optional.
"""

import argparse
import sys

from mihenk.cli import config, console
from mihenk.errors import Exit
from mihenk.output.json import document
from mihenk.output.masking import masks_arguments
from mihenk.output.style import Style
from mihenk.team.checkup import Check, Checkup
from mihenk.text import one_line

EXAMPLES = ("mihenk doctor", "mihenk doctor --no-model --json")
_COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}
_INDENT = 19


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-model", action="store_true", help="send the model no request")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> Exit:
    checkup, checks = Checkup(calls_model=not args.no_model), []
    for check in checkup.run():
        checks.append(check)
        if not args.json:
            console.show(_row(check, console.style_of(sys.stdout)))
    settings = checkup.settings
    if args.json:
        listed = config.fields_of(settings) if settings else {}
        console.show(document({"checks": [c._asdict() for c in checks], "settings": listed}))
    elif settings:
        console.show(
            f"\nThe settings in force, and where each came from:\n{config.table(settings)}"
        )
    return Exit.FAILED if any(check.status == "fault" for check in checks) else Exit.PASSED


@masks_arguments
def _row(check: Check, style: Style) -> str:
    status = style.paint(f"{check.status:7}", _COLOURS[check.status])
    detail = style.wrap(one_line(check.detail), _INDENT)
    # A remedy is often a command, and is never wrapped, so that it can be pasted.
    remedy = [style.paint(one_line(check.remedy), "bold")] if check.remedy else []
    return f"{status}{check.name:12}" + f"\n{'':{_INDENT}}".join([*detail, *remedy])
