"""Describe a change in plain language, by area, for a pull request or release notes.

It takes the revisions that `git diff` takes, and with none the staged change. It needs a model.
"""

import argparse

from mihenk.cli import console, reviewing
from mihenk.cli.options import add_lang_option
from mihenk.cli.review_options import (
    add_asking_options,
    add_filter_options,
    add_output_options,
    options_of,
)
from mihenk.errors import Exit, MihenkError
from mihenk.git.repository import discover
from mihenk.git.revisions import from_words
from mihenk.output import summary as formats
from mihenk.output.labels import Labels
from mihenk.providers.registry import connect
from mihenk.review.summary import Summariser

EXAMPLES = (
    "mihenk summary                                   what is staged",
    "mihenk summary main...HEAD --markdown --copy     a pull request's description",
    "mihenk summary v1.0..v1.1 --markdown -o NEWS.md  release notes",
)
_FORMATS = {"text": formats.as_text, "markdown": formats.as_markdown, "json": formats.as_json}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("revisions", metavar="REVISION", nargs="*", help="as for git diff")
    parser.set_defaults(pathspecs=[], policy_from=None, no_baseline=True)
    add_filter_options(parser)
    add_lang_option(add_output_options(parser, *_FORMATS))
    add_asking_options(parser)


def run(args: argparse.Namespace) -> Exit:
    repo = discover()
    comparison = from_words(repo, args.revisions, args.pathspecs, cached=not args.revisions)
    policy = reviewing.policy_for(args, repo.root, repo)
    provider = None if args.no_model else connect(policy.settings)
    if not (provider or args.show_prompt):
        hint = "Leave out --no-model." if args.no_model else "Choose one with `mihenk setup`."
        raise MihenkError("a summary needs a model, and none is set", hint)
    with console.progress() as progress:
        options = options_of(args, repo.root, progress)
        summariser = Summariser(repo, comparison, policy, provider, options)
        if args.show_prompt or provider is None:
            return reviewing.show_requests(summariser.requests(), args)
        if not summariser.requests():
            raise MihenkError(
                "there is no change to summarise",
                "Stage one, or name revisions, as in `mihenk summary main...HEAD`.",
            )
        summary = summariser.run(provider)
    console.notice(f"{Labels(summary.lang).usage(summary.model)}.")
    if summary.model.error:
        console.notice(str(summary.model.error))
    console.deliver(
        lambda style: _FORMATS[args.format](summary, style), args.output, copy=args.copy
    )
    return Exit.ERROR if summary.unread else Exit.PASSED
