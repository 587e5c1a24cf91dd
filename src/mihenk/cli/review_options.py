"""The options of the commands that review, and the `Options` that they amount to."""

import argparse
import os
import posixpath
import re
from pathlib import Path

from mihenk.cli import audience, console
from mihenk.cli.options import add_lang_option, add_model_options
from mihenk.findings import SEVERITIES
from mihenk.output import formats
from mihenk.patterns import PathTest, matcher
from mihenk.review.options import Options


def add_review_options(parser: argparse.ArgumentParser, *, has_change: bool = True) -> None:
    add_filter_options(parser)
    gate = add_gate_options(parser)
    gate.add_argument(
        "--update-baseline", action="store_true", help="record the findings as known, and pass"
    )
    gate.add_argument(
        "--prove",
        metavar="N",
        nargs="?",
        type=_most_runs,
        help="run the tests that flaky rules flag, under stress, at most N times each",
    )
    if has_change:
        gate.add_argument(
            "--challenge",
            action="store_true",
            help="also run the tests, as `mihenk challenge` does",
        )
    output = add_output_options(parser, *formats.FORMATS)
    add_lang_option(output)
    add_reviewer_options(parser)


def add_gate_options(
    parser: argparse.ArgumentParser, *, with_rules: bool = True
) -> argparse._ArgumentGroup:
    gate = parser.add_argument_group("findings")
    gate.add_argument(
        "--fail-on",
        metavar="SEV",
        type=str.lower,
        choices=(*SEVERITIES, "none"),
        help=f"exit 1 at this severity or above: {', '.join(SEVERITIES)}, or none",
    )
    gate.add_argument(
        "--min-severity",
        metavar="SEV",
        type=str.lower,
        choices=SEVERITIES,
        help="hide lesser cards; JSON and the gate still see them",
    )
    if with_rules:
        gate.add_argument(
            "--flaky", action=argparse.BooleanOptionalAction, help="run the flaky-test rules"
        )
    gate.add_argument(
        "--accept",
        metavar="FINGERPRINT",
        action="append",
        default=[],
        help="waive a finding for this run",
    )
    gate.add_argument("--no-baseline", action="store_true", help="show known findings too")
    gate.add_argument(
        "--policy-from",
        metavar="REV",
        help="take settings, ignores, baseline and guidance from this revision",
    )
    parser.set_defaults(update_baseline=False)
    return gate


def _most_runs(text: str) -> int:
    """Zero stands for `prove`'s own default."""
    from mihenk.cli.prove import runs

    return runs(text) if text else 0


def add_filter_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("paths")
    group.add_argument(
        "-f", "--file", metavar="GLOB", action="append", default=[], help="only matching files"
    )
    group.add_argument(
        "-d", "--dir", metavar="DIR", action="append", default=[], help="only files in this folder"
    )


def add_output_options(parser: argparse.ArgumentParser, *names: str) -> argparse._ArgumentGroup:
    """The first name is the default format."""
    group = parser.add_argument_group("output")
    choice = group.add_mutually_exclusive_group()
    choice.add_argument(
        "--format", metavar="NAME", type=str.lower, choices=names, help=", ".join(names)
    )
    for name in ("json", "markdown", "sarif"):
        if name in names:
            choice.add_argument(
                f"--{name}",
                dest="format",
                action="store_const",
                const=name,
                help=f"--format {name}",
            )
    parser.set_defaults(format=names[0])
    group.add_argument("-o", "--output", metavar="FILE", type=Path, help="write to this file")
    group.add_argument("--copy", action="store_true", help="also copy to the clipboard")
    return group


def add_reviewer_options(parser: argparse.ArgumentParser) -> None:
    group, switch = add_asking_options(parser), argparse.BooleanOptionalAction
    group.add_argument("--tools", action=switch, help="let the model read the repository")
    group.add_argument("--verify", action=switch, help="have it try to refute its findings")


def add_asking_options(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = add_model_options(parser)
    group.add_argument("--no-cache", action="store_true", help="neither read nor keep replies")
    group.add_argument(
        "--show-prompt", action="store_true", help="print what a model would be sent, and stop"
    )
    group.add_argument("-y", "--yes", action="store_true", help="do not ask about the cost")
    return group


def options_of(args: argparse.Namespace, root: Path, progress: console.Progress) -> Options:
    def approve_cost(dollars: float) -> bool | None:
        if not (args.yes or console.is_interactive()):
            return None
        return args.yes or console.confirm(f"This may cost about ${dollars:.2f}. Go on?")

    is_wary = getattr(args, "policy_from", None) or audience.is_agent()
    return Options(
        wanted=_path_filter(args.file, args.dir, root),
        accepted=_fingerprints([*getattr(args, "accept", []), os.environ.get("MIHENK_ACCEPT", "")]),
        new_suppressions="shown" if is_wary else "counted",
        use_model=not args.no_model,
        use_cache=not args.no_cache,
        approve_cost=approve_cost,
        progress=progress,
    )


def _fingerprints(typed: list[str]) -> frozenset[str]:
    words = re.findall(r"[^\s,]+", " ".join(typed).lower())
    for word in words:
        if not re.fullmatch("[0-9a-f]{16}", word):
            console.notice(
                f"{word} is not a fingerprint, so it waives nothing. "
                "Copy one from the last line of a closed gate, or from --json."
            )
    return frozenset(words)


def _path_filter(globs: list[str], folders: list[str], root: Path) -> PathTest:
    """Paths are taken from the current folder, as git takes them, or else from the root."""
    here = Path.cwd().relative_to(root).as_posix() if Path.cwd().is_relative_to(root) else "."

    def readings(typed: str) -> list[str]:
        typed = typed.replace(os.sep, "/")
        if os.path.isabs(typed):
            return [Path(os.path.relpath(Path(typed).resolve(), root)).as_posix()]
        from_here = posixpath.normpath(posixpath.join(here, typed))
        return (
            [from_here] if (root / from_here).exists() else [from_here, posixpath.normpath(typed)]
        )

    names = {reading for glob in globs for reading in readings(glob)}
    matches = matcher(sorted(names | {glob for glob in globs if "/" not in glob}))
    prefixes = tuple(f"{r}/".removeprefix("./") for folder in folders for r in readings(folder))
    if not (globs or folders):
        return lambda _path: True
    return lambda path: path in names or path.startswith(prefixes) or matches(path)
