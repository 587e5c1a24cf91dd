"""What the installed hooks run. `mihenk install-hook` and .pre-commit-hooks.yaml call it.

The rules run alone unless --with-model is given, no question is asked, and the gate closes at
review.fail_on, else at medium.
"""

import argparse
import os
import sys
from collections.abc import Callable
from functools import partial

from mihenk.cli import console, reviewing
from mihenk.cli.options import add_lang_option, flags_of
from mihenk.cli.review_options import add_gate_options, options_of
from mihenk.errors import Exit, MihenkError
from mihenk.git import revisions
from mihenk.git.repository import Repository, discover
from mihenk.review.options import Options
from mihenk.review.pipeline import review
from mihenk.review.policy import Policy
from mihenk.review.result import Review
from mihenk.team.gate import gated
from mihenk.text import decode

EXAMPLES = (
    "mihenk hook pre-commit              what is staged",
    "mihenk hook pre-merge-commit        what a merge brings in that no remote has",
    "mihenk hook pre-push                what git lists on stdin as about to be pushed",
    "mihenk hook framework FILE...       whatever pre-commit.com's run is about",
    "mihenk hook claude                  an agent's turn, from the event that it writes to stdin",
)

Check = Callable[[Policy, Options], Review]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("caller", choices=_CALLERS, help="who runs the hook")
    parser.add_argument("files", metavar="FILE", nargs="*", help="from pre-commit.com")
    parser.add_argument(
        "--with-model", dest="no_model", action="store_false", help="ask the model too"
    )
    add_lang_option(parser)
    add_gate_options(parser)
    parser.set_defaults(pathspecs=[], file=[], dir=[], no_cache=False)
    parser.set_defaults(format="text", output=None, copy=False)


def run(args: argparse.Namespace) -> Exit:
    return _CALLERS[args.caller](args)


def _pre_commit(args: argparse.Namespace) -> Exit:
    return _gate_on(*revisions.staged_here(), args, "git commit")


def _pre_merge_commit(args: argparse.Namespace) -> Exit:
    from mihenk.team import framework

    repo = discover()
    return _gate_on(repo, framework.next_commit(repo), args, "git commit")


def _pre_push(args: argparse.Namespace) -> Exit:
    from mihenk.git.history import pushed
    from mihenk.review.removed_secrets import review_commits

    repo = discover()
    lines = [line.rsplit(maxsplit=3) for line in os.fsdecode(sys.stdin.buffer.read()).splitlines()]
    if any(len(fields) != 4 for fields in lines):
        raise MihenkError("stdin does not hold git's list of refs", "Git runs this command.")
    comparisons = dict.fromkeys(pushed(repo, fields[1], fields[3]) for fields in lines)
    codes = [
        _gate(repo, each.target, partial(review_commits, repo, each), args, "git push")
        for each in filter(None, comparisons)
    ]
    return Exit.FAILED if Exit.FAILED in codes else max(codes, default=Exit.PASSED)


def _framework(args: argparse.Namespace) -> Exit:
    from mihenk.team import framework

    repo, files = discover(), [*args.files, *args.pathspecs]
    comparison = framework.comparison_of(repo)
    check = partial(framework.check, repo, comparison, files)
    return _gate(repo, comparison.target, check, args, framework.typed_command())


def _agent(args: argparse.Namespace) -> Exit:
    import json

    from mihenk.team.agents import protocols, settings, stopping
    from mihenk.team.agents.turns import Turns

    event = protocols.read_event(decode(sys.stdin.buffer.read()), args.caller)
    repo = stopping.repository_of(event)
    turns, answer = Turns(repo, args.caller, event.session), event.going_on()
    is_borrowed = event.is_cursor and args.caller != "cursor"
    if event.was_cut_short or (is_borrowed and settings.installed_in(repo.root, "cursor")):
        pass
    elif event.is_prompt:
        turns.begin()
    else:
        options = _options(args, repo, lambda _message: None)
        result = stopping.review_turn(repo, turns.read(), flags_of(args), options)
        answer = stopping.answer(event, result, turns)
    if answer:
        console.show(json.dumps(answer))
    return Exit.PASSED


_CALLERS = {
    "pre-commit": _pre_commit,
    "pre-merge-commit": _pre_merge_commit,
    "pre-push": _pre_push,
    "framework": _framework,
    **dict.fromkeys(("claude", "cursor", "codex", "gemini", "copilot"), _agent),
}


def _gate_on(
    repo: Repository, comparison: revisions.Comparison, args: argparse.Namespace, again: str
) -> Exit:
    return _gate(repo, comparison.target, partial(review, repo, comparison), args, again)


def _gate(repo: Repository, side: str, check: Check, args: argparse.Namespace, again: str) -> Exit:
    policy = gated(reviewing.policy_for(args, repo.root, repo, side))
    if not args.no_model and policy.settings["provider"] == "none":
        console.notice("no model is set, so only the rules run. Add one with `mihenk setup`.")
    with console.progress() as progress:
        result = check(policy, _options(args, repo, progress))
    return reviewing.deliver(result, policy, args, again)


def _options(args: argparse.Namespace, repo: Repository, progress: console.Progress) -> Options:
    return options_of(args, repo.root, progress)._replace(approve_cost=lambda _dollars: None)
