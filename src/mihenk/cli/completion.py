"""Print the script that makes a shell complete mihenk's commands, options and values."""

import argparse

from mihenk.cli import console
from mihenk.cli.parser import whole_parser
from mihenk.config.keys import KEYS
from mihenk.errors import Exit

EXAMPLES = (
    "mihenk completion bash > ~/.local/share/bash-completion/completions/mihenk",
    "mihenk completion zsh > ~/.zfunc/_mihenk        a folder in $fpath",
    "mihenk completion fish > ~/.config/fish/completions/mihenk.fish",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", type=str.lower, choices=("bash", "zsh", "fish"), help="the shell")


def run(args: argparse.Namespace) -> Exit:
    import shtab

    parser = whole_parser()
    paths = dict.fromkeys(("FILE", "PATH", "GLOB", "RUBRIC", "TEST"), shtab.FILE)
    _describe_values(parser, {**paths, "DIR": shtab.DIRECTORY})
    console.show(shtab.complete(parser, args.shell))
    return Exit.PASSED


def _describe_values(parser: argparse.ArgumentParser, completers: dict[str, object]) -> None:
    """What a value is follows from its name in the help, so no command has to know of shtab."""
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                _describe_values(command, completers)
        elif action.metavar == "KEY":
            action.choices = list(KEYS)
        elif isinstance(action.metavar, str) and action.metavar in completers:
            vars(action)["complete"] = completers[action.metavar]
