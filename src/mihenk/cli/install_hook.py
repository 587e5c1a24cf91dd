"""Run mihenk from a git hook, or when a coding agent is about to finish.

A hook runs the rules alone, so it is instant and works offline, and closes at review.fail_on, else
at medium. An existing hook is kept.
"""

import argparse
from pathlib import Path

from mihenk.cli import console
from mihenk.errors import Exit, MihenkError
from mihenk.git.repository import Repository, discover
from mihenk.team import git_hooks, program
from mihenk.team.agents import settings
from mihenk.team.agents.protocols import AGENTS

EXAMPLES = (
    "mihenk install-hook                        check each commit",
    "mihenk install-hook pre-push --with-model  check each push, with the model too",
    "mihenk install-hook --agent claude         hand findings back to Claude Code",
    "mihenk install-hook --uninstall            remove mihenk from the git hooks",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("hook", nargs="?", choices=git_hooks.HOOKS, help="default: pre-commit")
    parser.add_argument(
        "--agent", type=str.lower, choices=AGENTS, help="this agent's hooks, not git's"
    )
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--with-model", action="store_true", help="let the hook ask the model too")
    action.add_argument("--uninstall", action="store_true", help="put things back as they were")


def run(args: argparse.Namespace) -> Exit:
    if args.hook and args.agent:
        raise MihenkError(f"{args.hook} is git's hook, not an agent's", "Install one at a time.")
    repo = discover()
    if args.uninstall:
        _uninstall(repo, args)
    elif args.agent:
        file = settings.install(repo.root, args.agent, with_model=args.with_model)
        console.notice(f"installed in {_shown(file, repo)}. {AGENTS[args.agent].advice}")
        if not program.is_on_path():
            console.notice(program.NOT_ON_PATH)
    else:
        _install(repo, args.hook or "pre-commit", args.with_model)
    return Exit.PASSED


def _install(repo: Repository, hook: str, with_model: bool) -> None:
    for each in git_hooks.with_companions(hook):
        installed = git_hooks.install(repo, each, with_model=with_model)
        kept = " What was there runs after it." if installed.kept_existing else ""
        console.notice(f"installed in {_shown(installed.file, repo)}.{kept}")
    if installed.is_global:
        console.notice("core.hooksPath names that folder, so other repositories may run it too.")


def _uninstall(repo: Repository, args: argparse.Namespace) -> None:
    if args.agent:
        files = [settings.uninstall(repo.root, args.agent)]
    else:
        hooks = git_hooks.with_companions(args.hook) if args.hook else git_hooks.HOOKS
        files = [file for hook in hooks for file in git_hooks.uninstall(repo, hook)]
    removed = [_shown(file, repo) for file in files if file]
    console.notice(f"removed from {' and '.join(removed)}." if removed else "it was not installed.")


def _shown(file: Path, repo: Repository) -> str:
    return str(file.relative_to(repo.root) if file.is_relative_to(repo.root) else file)
