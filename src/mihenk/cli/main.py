"""The entry point: picks the command, and turns every failure into one line and an exit code.

A command is a module here with `add_arguments(parser)` and `run(args) -> Exit`. Its docstring is
its help, and `EXAMPLES` follows the options. Only the chosen module is imported.
"""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from itertools import pairwise

from mihenk.errors import Exit, MihenkError

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Being told to stop unwinds as Ctrl-C does, so that clean-ups run.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A review makes many objects and few cycles: collecting, at exit too, only costs it time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    try:
        # Loading is a good part of a run, and Ctrl-C may come during it.
        from mihenk.cli.parser import parse

        args = parse(words)
        args.words = words
        return int(args.run(args))
    except KeyboardInterrupt:
        _fail(MihenkError("interrupted", "Run the command again to finish it."), words)
        return Exit.INTERRUPTED
    except MihenkError as error:
        _fail(error, words)
    except Exception as error:
        if os.environ.get("MIHENK_DEBUG"):
            raise
        _fail(_unexpected(error), words)
    return Exit.ERROR


def _unexpected(error: Exception) -> MihenkError:
    if isinstance(error, OSError) and error.filename:
        return MihenkError(f"{error.filename}: {error.strerror}", "Mend that and try again.")
    return MihenkError(
        f"internal error: {type(error).__name__}: {error}",
        "Run again with MIHENK_DEBUG=1 and report the traceback.",
    )


def _fail(error: MihenkError, words: list[str]) -> None:
    from mihenk.cli import console

    console.notice(str(error))
    # The arguments themselves may be what failed, so the words are read as they were typed.
    if {"--json", "--format=json"} & {*words, *map("=".join, pairwise(words))}:
        from mihenk.output.json import render_error

        console.show(render_error(error))
