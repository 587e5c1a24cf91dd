"""The table of commands, and the parsers that are built from their modules."""

import argparse
from functools import partial
from importlib import import_module
from itertools import pairwise
from typing import Any, NoReturn

from mihenk import __version__
from mihenk.cli import streams
from mihenk.errors import MihenkError
from mihenk.text import suggest

DEFAULT_COMMAND = "review"
COMMANDS = {
    "review": "review the staged change (the default)",
    "diff": "review any git diff revisions",
    "scan": "run the rules on whole files",
    "rules": "list the rules, or explain one",
    "audit": "check a running page against a rubric",
    "loop": "run a builder against the checker until a rubric passes",
    "runs": "list, open and clean up loop runs",
    "challenge": "ask whether the tests would notice if a change were wrong",
    "prove": "show that a test is flaky, and how to make it fail",
    "summary": "describe a change in plain language",
    "remote": "review a GitHub pull request",
    "install-hook": "run mihenk from a git hook or a coding agent",
    "hook": "what the installed hooks run",
    "mcp": "serve the review to coding agents",
    "setup": "choose a model and try it",
    "init": "adopt mihenk: settings, a baseline, hooks and a CI job",
    "config": "show or change settings",
    "doctor": "check the installation",
    "cache": "clear cached model replies",
    "completion": "print a shell completion script",
}


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, **options: Any) -> None:
        # argparse makes a formatter to check each option, and is slow to ask for the real width.
        super().__init__(prog, formatter_class=partial(argparse.HelpFormatter, width=80), **options)

    def format_help(self) -> str:
        self.formatter_class = argparse.RawDescriptionHelpFormatter
        return super().format_help()

    def error(self, message: str) -> NoReturn:
        raise MihenkError(message, f"See `{self.prog} --help`.")

    def _print_message(self, message: str, _file: object = None) -> None:
        """The help and the version. argparse itself would ignore a write that fails."""
        streams.write("stdout", message)


def parse(words: list[str]) -> argparse.Namespace:
    # argparse would take a revision, path or command after `--prove` for its optional number.
    words = [
        "--prove=" if word == "--prove" and not following.isdecimal() else word
        for word, following in pairwise([*words, ""])
    ]
    if words and words[0] in COMMANDS:
        return _parse_own(words[0], words[1:])
    parser = _own_parser(DEFAULT_COMMAND, "mihenk")
    parser.add_argument("--version", action="version", version=f"mihenk {__version__}")
    parser.add_argument("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    parser.usage = "mihenk [COMMAND] [options]"
    parser.description = f"{parser.description}\n\ncommands:\n" + "\n".join(
        f"  {name:14}{summary}" for name, summary in COMMANDS.items()
    )
    args = parser.parse_args(words)
    if not args.command:
        return args
    name, *rest = args.command
    if name not in COMMANDS:
        raise MihenkError(
            f"unknown command {name}", suggest(name, COMMANDS) or "See `mihenk --help`."
        )
    # Options may stand before the command too.
    return parse([name, *words[: -len(args.command)], *rest])


def whole_parser() -> argparse.ArgumentParser:
    """Every command under one parser, for completion and the reference. It imports them all."""
    parser = _own_parser(DEFAULT_COMMAND, "mihenk")
    commands = parser.add_subparsers()
    for name, summary in COMMANDS.items():
        _fill(commands.add_parser(name, help=summary), name)
    return parser


def _parse_own(command: str, words: list[str]) -> argparse.Namespace:
    parser = _own_parser(command, f"mihenk {command}")
    if parser.get_default("pathspecs") is None:
        return parser.parse_args(words)
    # As in git, `--` sets paths apart from revisions; argparse would only drop it.
    end = words.index("--") if "--" in words else len(words)
    args = parser.parse_intermixed_args(words[:end])
    args.pathspecs = words[end + 1 :]
    return args


def _own_parser(command: str, prog: str) -> Parser:
    parser = Parser(prog)
    _fill(parser, command)
    return parser


def _fill(parser: argparse.ArgumentParser, command: str) -> None:
    module = import_module(f"mihenk.cli.{command.replace('-', '_')}")
    # An abbreviation that works today would break when a later release adds a similar flag.
    parser.allow_abbrev = False
    parser.description = module.__doc__
    parser.epilog = "examples:\n" + "\n".join(f"  {line}" for line in module.EXAMPLES)
    parser.set_defaults(run=module.run)
    module.add_arguments(parser)
