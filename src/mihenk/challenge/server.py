"""A runner that stays loaded in one copy, and is asked for each run through files."""

import contextlib
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from mihenk import process
from mihenk.challenge.suites.suite import Selection
from mihenk.checkout import folders
from mihenk.runners.base import Launch
from mihenk.text import decode


class Server:
    """For the length of a run it stands in for a `process.Job`."""

    def __init__(self, launch: Launch, env: Mapping[str, str], folder: Path) -> None:
        self._folder, self._printed = folder, 0
        folders.remove(folder)
        folder.mkdir()
        self._stack = contextlib.ExitStack()
        job = process.started(launch.command, cwd=launch.cwd, env=env, merge_output=True)
        self._job = self._stack.enter_context(job)
        self.pid = self._job.pid

    @property
    def has_answered(self) -> bool:
        return (self._folder / "answer").exists()

    @property
    def keeps_nothing(self) -> bool:
        """Whether it has seen that each unit runs as it would alone in a new process."""
        return (self._folder / "keeps-nothing").exists()

    def ask(self, selection: Selection, root: Path, changed: Iterable[Path]) -> None:
        (self._folder / "answer").unlink(missing_ok=True)
        self._printed += len(self._job.stdout_from(self._printed))
        request = {
            "changed": list(map(str, changed)),
            "units": [str(root / unit) for unit in selection.units or ()],
            "otherUnits": [str(root / unit) for unit in selection.other_units],
            "without": [f"{root}/{test}" for test in selection.without],
            "stopsAtNews": bool(selection.limit) and not selection.goes_on,
            "isByImports": selection.is_by_imports,
            "stopsEarly": selection.stops_early,
            "isOnOneCore": bool(selection.limit),
        }
        (self._folder / "request.new").write_text(json.dumps(request))
        os.replace(self._folder / "request.new", self._folder / "request")

    def wait(self, timeout: float) -> int | None:
        if self.has_answered:
            return int((self._folder / "answer").read_text())
        return self._job.wait(timeout)

    def stdout(self) -> str:
        return decode(self._job.stdout_from(self._printed)[-process.OUTPUT_LIMIT :])

    def close(self) -> None:
        self._stack.close()
