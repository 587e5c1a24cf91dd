"""The project's own commands: `prepare`, gates and `run` checks."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from mihenk import process
from mihenk.audit.front_matter import Written
from mihenk.audit.results import GateResult, Reading, Status
from mihenk.audit.rubric import Rubric
from mihenk.browser.evidence import Figure, Outcome
from mihenk.checkout import folders
from mihenk.checkout.checkout import Checkout
from mihenk.config.settings import Settings
from mihenk.errors import MihenkError
from mihenk.text import one_line, shorten

Progress = Callable[[str], None]

# A linter's first findings and a test runner's summary stand at opposite ends.
_HEAD, _TAIL = 2_000, 6_000
_COLOUR = r"\x1b\[[0-9;?]*[A-Za-z]"
_FIGURE = r"(?im)^(lower|higher) is better: *(-?\d{1,15}(?:\.\d+)?) *(.{0,20})$"


class Ran(NamedTuple):
    passed: bool
    ending: str
    output: str

    @property
    def summary(self) -> str:
        last_line = one_line(self.output.strip().rpartition("\n")[2])
        return f"{self.ending}: {shorten(last_line, 200)}" if last_line else self.ending


def prepare(rubric: Rubric, checkout: Checkout, settings: Settings, progress: Progress) -> set[str]:
    """Make the fresh checkout that `rubric` is in ready. Gives the files that `prepare` wrote."""
    rubric.folder.mkdir(parents=True, exist_ok=True)  # an old revision may lack it
    for entry in rubric.copy:
        _bring(entry, rubric, checkout)
    before = folders.stamps(checkout.root) if rubric.prepare else {}
    for command in rubric.prepare:
        # As it is written: it may fetch something from the user's folder on purpose.
        ran = _run(command.text, rubric, settings, progress)
        if not ran.passed:
            raise MihenkError(
                f"{command.where}: `{command.text}` {ran.ending} in a fresh checkout: "
                f"{one_line(ran.output)[-400:]}",
                "Fix `prepare`. If it needs files that git ignores, list them under `copy`.",
            )
    after = folders.stamps(checkout.root) if rubric.prepare else {}
    checkout.replace_links_to_project(after.keys() - before.keys())
    if left_out := checkout.left_out_names:
        progress(
            f"left out of the checkout, as too large or not readable: {', '.join(left_out)}. "
            "To bring one in, list it, or the link to it, under `copy`"
        )
    return {path for path, stamp in after.items() if before.get(path) != stamp}


def run_gates(rubric: Rubric, settings: Settings, progress: Progress) -> tuple[GateResult, ...]:
    gates = []
    for command in rubric.gates:
        ran = run(command.text, rubric, settings, progress)
        status = Status.PASS if ran.passed else Status.FAIL
        gates.append(GateResult(rubric.mask(command.text), status, ran.ending, ran.output))
    return tuple(gates)


def run_check(
    command: Written, rubric: Rubric, settings: Settings, progress: Progress, address: str | None
) -> Reading:
    ran = run(command.text, rubric, settings, progress, address)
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


def run(
    command: str, rubric: Rubric, settings: Settings, progress: Progress, address: str | None = None
) -> Ran:
    """A gate, or a check with the address of the page."""
    return _run(rubric.localized(command), rubric, settings, progress, address)


def _run(
    command: str, rubric: Rubric, settings: Settings, progress: Progress, address: str | None = None
) -> Ran:
    shown = rubric.checkout.from_copy(command) if rubric.checkout else command
    progress(f"running the rubric's command: {rubric.mask(shown)}")
    deadline = settings["audit.command_timeout"]
    done = process.run(
        command,
        timeout=deadline,
        cwd=rubric.folder,
        env=rubric.environment() | ({"MIHENK_URL": address} if address else {}),
        merge_output=True,
    )
    output = rubric.mask_output(re.sub(_COLOUR, "", done.stdout))
    if len(output) > _HEAD + _TAIL:
        left_out = len(output) - _HEAD - _TAIL
        output = f"{output[:_HEAD]}\n[{left_out:,} characters left out]\n{output[-_TAIL:]}"
    if done.code is None:
        return Ran(False, f"was stopped after {deadline:g} s (audit.command_timeout)", output)
    return Ran(done.code == 0, f"exited {done.code}", output)


def _bring(entry: Written, rubric: Rubric, checkout: Checkout) -> None:
    names = rubric.copied(entry)
    if not names:
        raise MihenkError(
            f"{entry.where}: there is no `{entry.text}` to copy",
            "Create it, or take it out of `copy`.",
        )
    for name in names:
        place = Path(os.path.normpath(checkout.root / name))
        if not place.parent.resolve().is_relative_to(checkout.root):
            raise MihenkError(
                f"{entry.where}: `{entry.text}` leads out of the project",
                "`copy` takes files and folders inside it.",
            )
        checkout.bring(checkout.project / name)
