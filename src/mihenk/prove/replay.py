"""The `reproduce` command: conditions as the words of `--replay`, and back."""

import os
import shlex
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from mihenk import process
from mihenk.errors import Exit, MihenkError
from mihenk.prove.model import Cause, Reproduction
from mihenk.prove.stresses import zones
from mihenk.runners.model import Conditions, Test
from mihenk.text import suggest

_RERUNS, _RERUN_SECONDS = 3, 20
_LONGEST_COMMAND = 100_000  # bytes; Linux passes a shell no more than 128 KiB


def _number(least: int, most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise ValueError(f"it must be a number from {least} to {most}")
        return int(text)

    return read


def _zone(text: str) -> str:
    if text.startswith(("/", ".")) or not zones.is_installed(text):
        raise ValueError("this machine has no such time zone")
    return text


def _local_time(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    if moment.tzinfo:
        raise ValueError("it is a local time, so name the zone with timezone=")
    return moment


# Users keep these words in scripts and reports. `with` may be repeated.
_WORDS: dict[str, Callable[[str], Any]] = {
    "seed": _number(0, 2**32 - 1),
    "timezone": _zone,
    "clock": _local_time,
    "with": str,
    "shuffle": _number(0, 2**31 - 1),
    "repeat": _number(1, 10_000),
    "busy": _number(1, 16),
    "pause": _number(1, 10_000),
    "switch": _number(1, 5_000),
    "timeout": _number(1, 86_400),
}


def read_conditions(words: Sequence[str]) -> Conditions:
    values: dict[str, Any] = {"neighbours": ()}
    for word in words:
        key, _, text = word.partition("=")
        if key not in _WORDS:
            hint = suggest(key, _WORDS) or f"It takes {', '.join(f'{key}=' for key in _WORDS)}."
            raise MihenkError(f"--replay does not know {word}", hint)
        try:
            value = _WORDS[key](text)
        except ValueError as error:
            raise MihenkError(f"--replay cannot use {word}: {error}", "Correct it.") from error
        values |= {"neighbours": (*values["neighbours"], value)} if key == "with" else {key: value}
    return Conditions(**values)


def fields_of(conditions: Conditions) -> dict[str, Any]:
    """The conditions that are set, under their public names."""
    fields = conditions._asdict() | {
        "clock": conditions.clock and conditions.clock.isoformat(),
        "with": list(conditions.neighbours) or None,
    }
    return {key: fields[key] for key in _WORDS if fields[key] is not None}


def command_for(
    test: Test, cause: Cause, template: str | None, folder: str, copy: Sequence[str]
) -> str:
    words = [*_mihenk(), "prove", test.id]
    if template:
        words += ["--command", template]
    words += [f"--copy={entry if template else os.path.join(folder, entry)}" for entry in copy]
    if cause.tries > 1:
        words += ["--runs", str(cause.tries)]
    words.append("--replay")
    for key, value in fields_of(cause.conditions).items():
        words += [f"{key}={each}" for each in (value if key == "with" else [value])]
    # The user's own command and names mean what they do in the user's folder.
    if template and folder:
        return f"(cd {shlex.quote(f'./{folder}')} && {shlex.join(words)})"
    return shlex.join(words)


def rerun(command: str, root: Path, deadline: float, grace: float) -> Reproduction:
    """Run the command as its reader would. Only the first run may go on into the `grace`."""
    began, env = time.monotonic(), process.project_environment()
    codes: list[int] = []
    timeout = deadline - began + grace
    while len(codes) < _RERUNS and timeout > 0 and len(os.fsencode(command)) < _LONGEST_COMMAND:
        done = process.run(command, cwd=root, env=env, timeout=timeout)
        if done.code is None:
            break
        codes.append(done.code)
        timeout = deadline - time.monotonic()
        if done.seconds > min(timeout, began + _RERUN_SECONDS - time.monotonic()):
            break
    return Reproduction(command, len(codes), codes.count(Exit.FAILED))


def _mihenk() -> list[str]:
    """This very installation, by its plain name if that is what the shell finds."""
    script, found = Path(sys.executable).with_name("mihenk"), shutil.which("mihenk")
    if not script.exists():
        return [sys.executable, "-P", "-m", "mihenk"]
    return ["mihenk"] if found and script.samefile(found) else [str(script)]
