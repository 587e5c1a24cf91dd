"""The entry point: picks the command, and turns every failure into one line and an exit code.

A command is a module here with `add_arguments(parser)` and `run(args) -> Exit`. Its docstring is
its help, and `EXAMPLES` follows the options. Only the chosen module is imported.
"""

import contextlib
import gc
import os
import signal
import sys
from collections.abc import Sequence

from mihenk.cli import streams
from mihenk.errors import Exit, MihenkError, refuse_on_windows

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_RUN_PROJECTS = ("audit", "challenge", "loop", "prove", "runs")


def main(argv: Sequence[str] | None = None) -> int:
    streams.prepare()
    # Being told to stop unwinds as Ctrl-C does, so that clean-ups run.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A review makes many objects and few cycles: collecting only costs it time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    code = _run(list(sys.argv[1:] if argv is None else argv))
    if failure := streams.failure():
        streams.write("stderr", f"mihenk: {failure}.\n")
        return Exit.ERROR
    return code


def _run(words: list[str]) -> int:
    with contextlib.ExitStack() as stack:
        try:
            # Loading is a good part of a run, and Ctrl-C may come during it.
            from mihenk.cli import parser, typed

            asked = typed.read(words)
            if asked.output:
                from mihenk.cli.earlier_results import cleared

                stack.enter_context(cleared(asked, asked.output))
            args = parser.parse(words)
            args.words = words
            if asked.command in _RUN_PROJECTS:
                refuse_on_windows(f"`mihenk {asked.command}`")
            if getattr(args, "prove", None) is not None or getattr(args, "challenge", False):
                refuse_on_windows("a review that runs the tests")
            return int(args.run(args))
        except SystemExit as done:  # argparse has shown the help or the version
            return int(done.code or 0)
        except KeyboardInterrupt:
            _fail(MihenkError("interrupted", "Run the command again to finish it."), words)
            return Exit.INTERRUPTED
        except MihenkError as error:
            _fail(error, words)
        except Exception as error:
            _fail(_unexpected(error), words)
    return Exit.ERROR


def _unexpected(error: Exception) -> MihenkError:
    if os.environ.get("MIHENK_DEBUG"):
        import traceback

        from mihenk.cli import console

        console.say(traceback.format_exc())
    if isinstance(error, OSError) and error.filename:
        return MihenkError(f"{error.filename}: {error.strerror}", "Fix that and try again.")
    return MihenkError(
        f"internal error: {type(error).__name__}: {error}",
        "Run again with MIHENK_DEBUG=1 and report the traceback.",
    )


def _fail(error: MihenkError, words: list[str]) -> None:
    from mihenk.cli import console, typed

    console.notice(str(error))
    if typed.wants_json(words):
        from mihenk.cli.earlier_results import record_failure
        from mihenk.output.json import render_error

        asked, document = typed.read(words), render_error(error)
        if asked.output:
            record_failure(asked, asked.output, document)
        console.show(document)
