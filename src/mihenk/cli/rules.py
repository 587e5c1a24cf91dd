"""List the rules, or explain one with its examples."""

import argparse
import sys

from mihenk.cli import console
from mihenk.cli.options import add_lang_option, settings_for
from mihenk.errors import Exit, MihenkError
from mihenk.git.repository import discover_if_any
from mihenk.output import rule_help
from mihenk.rules.catalog import RULES
from mihenk.text import suggest

EXAMPLES = ("mihenk rules", "mihenk rules hard-sleep --lang tr")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", metavar="ID", nargs="?", type=str.lower, help="the rule to explain")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_lang_option(parser)


def run(args: argparse.Namespace) -> Exit:
    if args.rule is not None and args.rule not in RULES:
        hint = suggest(args.rule, RULES) or "`mihenk rules` lists them."
        raise MihenkError(f"unknown rule {args.rule}", hint)
    settings, style = settings_for(args, discover_if_any()), console.style_of(sys.stdout)
    if args.json:
        console.show(rule_help.as_json([args.rule] if args.rule else list(RULES), settings))
    elif args.rule:
        console.show(rule_help.explanation(args.rule, settings, style))
    else:
        console.show(rule_help.listing(settings, style))
    return Exit.PASSED
