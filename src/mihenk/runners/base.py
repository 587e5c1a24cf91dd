"""What every test runner offers, and the steps that they share."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from mihenk import process
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.errors import MihenkError
from mihenk.runners.environment import environment
from mihenk.runners.model import Conditions, Test, Verdict
from mihenk.secrets import mask_output
from mihenk.text import decode, shorten

# Lists some tests in their written order, by a deadline.
Circle = Callable[[float], list[Test]]


class SlowLoadError(MihenkError):
    """The time ran out in a step that comes before the tests."""


class Launch(NamedTuple):
    command: process.Command
    cwd: Path
    env: Mapping[str, str]  # on top of the run's environment


class Runner(Protocol):
    can_repeat: bool = False  # whether a test can run again in the same process
    sets_order: bool = False  # whether tests run in the very order that they are given in
    reshuffles: bool = False  # whether to leave a test out of a shuffle moves the others

    def suite_of(self, test: Test) -> object:
        """Equal for the listed tests that can share a process."""
        return self

    def tests_in(self, file: str, deadline: float) -> list[Test]:
        """The file's tests, as the runner itself lists them."""

    def neighbours(self, test: Test) -> list[Circle]:
        """The tests that can share this one's process, in ever wider circles."""

    def launch(self, test: Test, conditions: Conditions, space: WorkingCopy) -> Launch:
        """How to run the test once, with the conditions' neighbours and with no retry."""

    def verdict(
        self, test: Test, conditions: Conditions, done: process.Finished, space: WorkingCopy
    ) -> Verdict:
        """What became of this test, whatever became of its neighbours. The run may have hung."""

    def launch_many(
        self, tests: Sequence[Test], conditions: Conditions, space: WorkingCopy
    ) -> Launch:
        """How to run tests of one suite in one process, with no retry."""

    def verdicts(self, done: process.Finished, space: WorkingCopy) -> list[tuple[Test, Verdict]]:
        """What became of each run of each test of `launch_many` that started."""

    def progress(self, output: str, space: WorkingCopy) -> object:
        """Of a run that is going on: a value that changes when it comes to another test."""
        return None

    def plain(self, test: Test, conditions: Conditions) -> Launch | None:
        """As a user would run the test with its neighbours. The folder is from the root."""
        return None

    def variables(self) -> dict[str, str]:
        """What the plain command needs besides, when it runs in a copy."""
        return {}

    def lasting_id(self, test: str) -> str:
        """For a test whose id has been seen to change, one that holds in any run."""
        return test

    def untidy(self) -> dict[str, str]:
        """The tests that have been seen to leave their process changed, and what each changed."""
        return {}


def verdict_among(
    verdicts: Sequence[tuple[Test, Verdict]], test: Test, done: process.Finished
) -> Verdict:
    """The test's first failure, or else its last run, from the runs of all in their order."""
    ids = tuple(each.id for each, _ in verdicts)
    own = [number for number, each in enumerate(ids) if each == test.id]
    if not own:
        return Verdict("not run", done.stdout, before=ids)
    failed = [number for number, (_, each) in enumerate(verdicts) if each.status == "failed"]
    number = min(set(own) & set(failed), default=own[-1])
    verdict = verdicts[number][1]
    is_explained = verdict.explains_exit or bool(failed)
    return verdict._replace(explains_exit=is_explained, before=ids[:number])


def report_file(space: WorkingCopy) -> Path:
    return space.home / "report.json"


def take_report(space: WorkingCopy) -> str:
    """The last run's report, which is removed so that it can never be taken for the next one's."""
    file = report_file(space)
    text = decode(file.read_bytes()) if file.exists() else ""
    file.unlink(missing_ok=True)
    return text


def prepare(launch: Launch, space: WorkingCopy, deadline: float) -> process.Finished:
    """Run a step that comes before the tests, such as a listing or a build."""
    done = process.run(
        launch.command,
        cwd=launch.cwd,
        env=environment(space, Conditions(), launch.env),
        timeout=max(0, deadline - time.monotonic()),
        merge_output=True,
    )
    if done.code is None:
        raise SlowLoadError("the time ran out while the tests were loading", "Raise --max-time.")
    return done


def load_error(runner: str, file: str, output: str, space: WorkingCopy) -> MihenkError:
    said = " ".join(readable(output, space).split())
    return MihenkError(
        f"{runner} could not load {file}: {shorten(said, 600)}", "Fix that and try again."
    )


def readable(output: str, space: WorkingCopy) -> str:
    """A runner's output without colours or secrets, and with the project's paths for the copy's."""
    return mask_output(space.from_copy(re.sub(r"\x1b\[[0-9;]*m", "", output))).strip("\n")


def folders_up(root: Path, folder: Path) -> list[Path]:
    """The folder and those above it, as far as the root."""
    return [each for each in (folder, *folder.parents) if each.is_relative_to(root)]


def nearest(root: Path, file: str, *marks: str) -> Path | None:
    """The closest folder above the file that holds one of these."""
    folders = folders_up(root, (root / file).parent)
    return next((each for each in folders if any((each / mark).exists() for mark in marks)), None)


def escaped(text: str) -> str:
    """As a regular expression of JavaScript or Go, which reject some of Python's escapes."""
    return re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", text)
