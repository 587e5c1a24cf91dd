"""Adopt mihenk in this repository: settings, a baseline, hooks for git and agents, and a CI job.

It finds the host, the hook manager and the agents from the project's files. It overwrites nothing
and commits nothing. At a terminal it first shows what it will write, and asks.
"""

import argparse
import os
import shlex

from mihenk.cli import audience, console
from mihenk.errors import Exit, MihenkError
from mihenk.git.repository import Repository, discover, split_names
from mihenk.team.adoption import ci, plan, source
from mihenk.team.adoption.parts import Done, Part
from mihenk.team.agents.protocols import AGENTS

EXAMPLES = (
    "mihenk init                               all that fits this project",
    "mihenk init --agent claude --ci gitlab    choose, in place of what it finds",
    "mihenk init --no-hooks --no-ci --no-agents   only the settings and the baseline",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-baseline", action="store_true", help="record no known findings")
    parser.add_argument("--no-hooks", action="store_true", help="install no git hook")
    agents, hosts = parser.add_mutually_exclusive_group(), parser.add_mutually_exclusive_group()
    agents.add_argument(
        "--agent", type=str.lower, choices=AGENTS, action="append", help="hooks for this agent"
    )
    agents.add_argument("--no-agents", action="store_true", help="hooks for no agent")
    hosts.add_argument("--ci", type=str.lower, choices=ci.HOSTS, help="a job for this host")
    hosts.add_argument("--no-ci", action="store_true", help="write no CI job")
    parser.add_argument(
        "--source",
        metavar="URL",
        help="mihenk's repository, for CI and pre-commit.com; default: where this copy came from",
    )
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask")


def run(args: argparse.Namespace) -> Exit:
    repo = discover()
    agents = [] if args.no_agents else args.agent or plan.agents_in(repo.root)
    host = None if args.no_ci else args.ci or ci.host_of(repo)
    origin = source.named(args.source) if args.source else source.installed_from()
    choice = plan.Choice(not args.no_baseline, not args.no_hooks, agents, host, origin)
    parts = list(plan.parts_for(repo, choice, console.notice))
    if console.is_interactive() and not (args.yes or audience.is_agent()):
        console.say(_listed("mihenk will add, where it is missing:", [p.name for p in parts]))
        if not console.confirm("Go on?"):
            console.notice("nothing was changed. `mihenk init --help` shows how to choose parts.")
            return Exit.PASSED
    outcomes = list(map(_tried, parts))
    if not (host or args.no_ci):
        console.notice("found neither GitHub nor GitLab. To add a job, name one with --ci.")
    if not (agents or args.no_agents):
        console.notice(f"found no coding agent. To add one, use --agent: {', '.join(AGENTS)}.")
    _conclude(repo, list(filter(None, outcomes)))
    return Exit.PASSED if all(outcomes) else Exit.ERROR


def _tried(part: Part) -> Done | None:
    """The other parts are still worth having."""
    try:
        done = part.do()
    except (MihenkError, OSError) as error:
        console.notice(f"left out {part.name}: {error}")
        return None
    console.notice(f"{done.said}.")
    return done


def _conclude(repo: Repository, done: list[Done]) -> None:
    files = list(dict.fromkeys(name for each in done for name in (each.file, each.beside) if name))
    asked = os.fsencode("".join(f"{file}\0" for file in files))
    ignored = split_names(repo.run("check-ignore", "-z", "--stdin", stdin=asked, ok=(0, 1)))
    steps = [f"Git ignores {file}, so it holds for you alone." for file in ignored]
    if shared := [file for file in files if file not in ignored]:
        steps.insert(0, f"git add {_words(repo, shared)} && git commit -m 'Adopt mihenk'")
    undo = [each.undo for each in done if each.undo]
    if new := [each.file for each in done if each.file and not each.undo]:
        undo.append(f"rm {_words(repo, new)}")
    steps += [each.advice for each in done if each.advice]
    console.say(_listed("Next:", steps) + _listed("To undo it:", undo))


def _words(repo: Repository, files: list[str]) -> str:
    return shlex.join("../" * repo.prefix.count("/") + file for file in files)


def _listed(heading: str, rows: list[str]) -> str:
    lines = "".join(f"  {row}\n" for row in dict.fromkeys(rows))
    return f"\n{heading}\n{lines}" if rows else ""
