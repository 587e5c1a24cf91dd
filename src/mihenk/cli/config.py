"""Show or change settings. A flag beats MIHENK_*, then mihenk.toml, then the user's file."""

import argparse
import sys
from typing import Any

from mihenk.cli import console
from mihenk.cli.options import settings_for
from mihenk.config.keys import DOCUMENTED, KEYS, is_secret
from mihenk.config.settings import Settings, known
from mihenk.errors import Exit
from mihenk.git.repository import discover, discover_if_any
from mihenk.output.json import document
from mihenk.output.masking import masks_arguments
from mihenk.text import inert

EXAMPLES = (
    "mihenk config show",
    "mihenk config set provider anthropic",
    "mihenk config set providers.anthropic.api_key -     read the value from stdin",
    "mihenk config set review.fail_on medium --repo",
    "mihenk config set rules.hard-sleep.paths 'legacy/**=off' --repo",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    show = actions.add_parser("show", help="the settings, and where each came from")
    show.add_argument("--json", action="store_true", help="print JSON")
    get = actions.add_parser("get", help="one value")
    get.add_argument("key", metavar="KEY", type=str.lower)
    change = actions.add_parser("set", help="change a value in the user's file")
    change.add_argument("key", metavar="KEY", type=str.lower)
    change.add_argument("value", metavar="VALUE", help="`-` reads it from stdin")
    change.add_argument("--repo", action="store_true", help="write the repository's mihenk.toml")


def run(args: argparse.Namespace) -> Exit:
    if args.action == "set":
        return _set(args)
    settings = settings_for(args, discover_if_any())
    if args.action == "get":
        console.show(_as_text(_shown(known(args.key, "config get"), settings)))
    elif args.json:
        console.show(document({"settings": fields_of(settings)}))
    else:
        console.show(table(settings))
    return Exit.PASSED


def fields_of(settings: Settings) -> dict[str, Any]:
    return {
        name: {"value": _shown(name, settings), "origin": settings.origin(name)}
        for name in _listed(settings)
    }


def table(settings: Settings) -> str:
    rows = {name: f"{name} = {_as_text(_shown(name, settings))}" for name in _listed(settings)}
    return "\n".join(f"{row:44}  # {_as_text(settings.origin(name))}" for name, row in rows.items())


def _listed(settings: Settings) -> list[str]:
    return [name for name in KEYS if name in DOCUMENTED or settings.origin(name) != "default"]


def _shown(name: str, settings: Settings) -> Any:
    from mihenk.rules.catalog import RULES

    value = settings[name]
    if value is None and name.endswith(".severity"):
        return RULES[name.split(".")[1]].severity
    if is_secret(name) and value:
        return "[masked]"
    return value


@masks_arguments
def _as_text(value: Any) -> str:
    import json

    if value is None or isinstance(value, str):
        return inert(value or "")
    return inert(json.dumps(value, ensure_ascii=False))


def _set(args: argparse.Namespace) -> Exit:
    from getpass import getpass

    from mihenk.config import edit

    value = args.value
    if value == "-":
        value = getpass(f"{args.key}: ") if sys.stdin.isatty() else sys.stdin.read()
    if args.repo:
        path = edit.set_for_repository(discover().root, args.key, value)
    else:
        path = edit.set_for_user(args.key, value)
    console.notice(f"set {args.key} in {path}")
    return Exit.PASSED
