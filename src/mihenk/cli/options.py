"""Options that several commands share, and the settings that they override."""

import argparse
from typing import Any

from mihenk.cli import console
from mihenk.config.keys import LANGUAGES, PROVIDERS
from mihenk.config.settings import REPO_FILE, Settings, load, read_if_present
from mihenk.git.repository import Repository

# By the attribute that argparse fills. None there means that the flag was not given.
_SETTINGS = {
    "provider": "provider",
    "model": "model",
    "lang": "lang",
    "flaky": "review.flaky",
    "tools": "review.tools",
    "verify": "review.verify",
    "fail_on": "review.fail_on",
    "min_severity": "review.min_severity",
}


def add_model_options(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("model")
    choice = group.add_mutually_exclusive_group()
    choice.add_argument(
        "--provider", metavar="NAME", type=str.lower, choices=PROVIDERS, help=", ".join(PROVIDERS)
    )
    clis = [name.removesuffix("-cli") for name in PROVIDERS if name.endswith("-cli")]
    choice.add_argument(
        "--cli", metavar="NAME", type=str.lower, choices=clis, help="short for --provider NAME-cli"
    )
    group.add_argument("--model", metavar="NAME", help="the provider's model")
    group.add_argument("--no-model", action="store_true", help="ask no model, even if one is set")
    return group


def add_lang_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--lang", type=str.lower, choices=LANGUAGES, help="language of the text")


def flags_of(args: argparse.Namespace) -> dict[str, Any]:
    flags = {name: getattr(args, attribute, None) for attribute, name in _SETTINGS.items()}
    return flags | {"provider": f"{args.cli}-cli"} if getattr(args, "cli", None) else flags


def settings_for(args: argparse.Namespace, repo: Repository | None) -> Settings:
    """The settings in force for this command, after any warnings about them."""
    return warned(load(read_if_present(repo.root / REPO_FILE) if repo else None, flags_of(args)))


def warned(settings: Settings) -> Settings:
    for warning in settings.warnings:
        console.notice(warning)
    return settings
