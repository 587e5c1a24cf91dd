"""Results go to stdout; progress, notices and questions to stderr. Secrets go nowhere."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from mihenk.cli import streams
from mihenk.errors import MihenkError
from mihenk.output.ci_logs import for_log
from mihenk.output.style import Style
from mihenk.secrets import mask
from mihenk.text import one_line

if TYPE_CHECKING:
    from rich.status import Status

Progress = Callable[[str], None]


def show(text: str) -> None:
    """Write a result that `mihenk.output` has rendered, and so masked."""
    streams.write("stdout", text if text.endswith("\n") else text + "\n")


def deliver(render: Callable[[Style], str], file: Path | None, *, copy: bool = False) -> None:
    """Show a result or write it to a file, and perhaps copy it.

    If the file cannot be written, the result is shown before the error is raised.
    """
    if file is None:
        show(render(style_of(sys.stdout)))
    if copy:
        _copy(render(Style()))
    if file is not None:
        from mihenk.cli import output_file

        try:
            output_file.write(file, render(Style()))
        except OSError as error:
            show(render(style_of(sys.stdout)))
            raise MihenkError(
                f"cannot write {file}: {error.strerror}", "The result is on stdout instead."
            ) from error


def _copy(text: str) -> None:
    import pyperclip

    try:
        pyperclip.copy(text)
    except (pyperclip.PyperclipException, OSError):
        notice(
            "nothing was copied: there is no clipboard. Install xclip or wl-clipboard, or use -o."
        )
    else:
        notice("copied to the clipboard.")


def notice(text: str) -> None:
    streams.write("stderr", f"mihenk: {one_line(mask(text))}\n")


def say(text: str) -> None:
    """Write to stderr with the text's own line breaks, as a question or a menu needs."""
    streams.write("stderr", mask(text))


def style_of(stream: TextIO) -> Style:
    # The old console of Windows prints the codes of colours, and sets none of these.
    takes_codes = os.name != "nt" or os.environ.keys() & {"WT_SESSION", "TERM", "TERM_PROGRAM"}
    colour, columns = stream.isatty() and bool(takes_codes) and os.environ.get("TERM") != "dumb", 0
    with contextlib.suppress(OSError):  # it is no terminal
        columns = os.get_terminal_size(stream.fileno()).columns
    return Style(
        colour=not os.environ.get("NO_COLOR") and (colour or bool(os.environ.get("FORCE_COLOR"))),
        width=max(40, min(columns or 80, 100)),
    )


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str) -> bool:
    say(f"{question} [y/N] ")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


@contextlib.contextmanager
def progress() -> Iterator[Progress]:
    """A function that says what is going on: a spinner on a terminal, else a line a message.

    Nothing is loaded or shown until it is first called.
    """
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield notice
        return
    with contextlib.ExitStack() as stack:
        spinners: list[Status] = []

        def update(message: str) -> None:
            from rich.console import Console
            from rich.text import Text

            text = Text(for_log(one_line(mask(message))))
            if not spinners:
                spinners.append(stack.enter_context(Console(stderr=True).status(text)))
            spinners[0].update(text)

        yield update
