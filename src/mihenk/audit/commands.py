"""The project's own commands: `prepare`, gates and `run` checks."""

import glob
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from mihenk import process
from mihenk.audit.front_matter import Written
from mihenk.audit.results import GateResult, Reading, Status
from mihenk.audit.rubric import Rubric
from mihenk.browser.evidence import Figure, Outcome
from mihenk.config.settings import Settings
from mihenk.errors import MihenkError
from mihenk.text import one_line, shorten

Progress = Callable[[str], None]

# A linter's first findings and a test runner's summary stand at opposite ends.
_HEAD, _TAIL = 2_000, 6_000
_COLOUR = r"\x1b\[[0-9;?]*[A-Za-z]"
_FIGURE = r"(?im)^(lower|higher) is better: *(-?\d{1,15}(?:\.\d+)?) *(.{0,20})$"


class _Ran(NamedTuple):
    passed: bool
    ending: str
    output: str

    @property
    def summary(self) -> str:
        last_line = one_line(self.output.strip().rpartition("\n")[2])
        return f"{self.ending}: {shorten(last_line, 200)}" if last_line else self.ending


def prepare(rubric: Rubric, original: Path, settings: Settings, progress: Progress) -> None:
    """Make the fresh checkout that `rubric` is in ready. `original` is the root of the user's."""
    rubric.folder.mkdir(parents=True, exist_ok=True)  # an old revision may lack it
    for entry in rubric.copy:
        _bring(entry, rubric, original)
    for command in rubric.prepare:
        ran = _run(command, rubric, settings, progress)
        if not ran.passed:
            raise MihenkError(
                f"{command.where}: `{command.text}` {ran.ending} in a fresh checkout: "
                f"{one_line(ran.output)[-400:]}",
                "Mend `prepare`. If it needs files that git ignores, list them under `copy`.",
            )


def copied_paths(rubric: Rubric, entry: Written, root: Path) -> list[str]:
    """What an entry of `copy` names in the checkout at `root`, as paths from there."""
    folder = root / rubric.folder.relative_to(rubric.root)
    found = glob.glob(entry.text, root_dir=folder, recursive=True, include_hidden=True)
    if os.path.lexists(folder / entry.text):
        found = [entry.text]
    return sorted(os.path.relpath(folder / name, root) for name in found)


def run_gates(rubric: Rubric, settings: Settings, progress: Progress) -> tuple[GateResult, ...]:
    gates = []
    for command in rubric.gates:
        ran = _run(command, rubric, settings, progress)
        status = Status.PASS if ran.passed else Status.FAIL
        gates.append(GateResult(rubric.mask(command.text), status, ran.ending, ran.output))
    return tuple(gates)


def run_check(command: Written, rubric: Rubric, settings: Settings, progress: Progress) -> Reading:
    ran = _run(command, rubric, settings, progress)
    figure = None
    for better, value, unit in re.findall(_FIGURE, ran.output)[-1:]:
        figure = Figure(float(value), unit, "lower" if better.lower() == "lower" else "higher")
    shown = rubric.mask(command.text)
    return Reading(
        check=f"run {shown}",
        scenario=None,
        outcome=Outcome.PASS if ran.passed else Outcome.FAIL,
        reason=f"`{shown}` {ran.summary}",
        figure=figure,
        output=ran.output,
    )


def _run(command: Written, rubric: Rubric, settings: Settings, progress: Progress) -> _Ran:
    progress(f"running the rubric's command: {rubric.mask(command.text)}")
    deadline = settings["audit.command_timeout"]
    done = process.run(
        command.text,
        timeout=deadline,
        cwd=rubric.folder,
        env=process.project_environment(),
        merge_output=True,
    )
    output = rubric.mask(re.sub(_COLOUR, "", done.stdout))
    if len(output) > _HEAD + _TAIL:
        left_out = len(output) - _HEAD - _TAIL
        output = f"{output[:_HEAD]}\n[{left_out:,} characters left out]\n{output[-_TAIL:]}"
    if done.code is None:
        return _Ran(False, f"was stopped after {deadline:g} s (audit.command_timeout)", output)
    return _Ran(done.code == 0, f"exited {done.code}", output)


def _bring(entry: Written, rubric: Rubric, original: Path) -> None:
    paths = copied_paths(rubric, entry, original)
    if not paths:
        raise MihenkError(
            f"{entry.where}: there is no `{entry.text}` to copy",
            "Create it, or take it out of `copy`.",
        )
    for path in paths:
        source, target = original / path, rubric.root / path
        if rubric.root.resolve() not in target.resolve().parents:
            raise MihenkError(
                f"{entry.where}: `{entry.text}` leads out of the project",
                "`copy` takes files and folders inside it.",
            )
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.rmtree(target, ignore_errors=True)
            shutil.copytree(source, target, symlinks=True)
        else:
            target.unlink(missing_ok=True)  # a link here would put the secret under another name
            shutil.copy2(source, target)
