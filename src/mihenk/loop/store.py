"""Where a repository's runs are kept, and who may write to one."""

import contextlib
import json
import os
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from mihenk.errors import MihenkError
from mihenk.git.repository import Repository
from mihenk.git.run_branch import branches_under
from mihenk.loop.record import BRANCH_PREFIX, FORMAT_VERSION, Round, Run
from mihenk.secrets import masked
from mihenk.storage import write_atomically

# Asking whether a run is busy takes its lock for a moment, which must not turn a resume away.
_LOCK_PATIENCE_SECONDS = 0.5
_LONGEST_SLUG = 32
# The fields of a run that a resumed one needs as the person wrote them.
_EXECUTED = ("options", "settings", "rubrics")


class BusyError(MihenkError):
    pass


class RunFolder(NamedTuple):
    """One run's record, evidence and report. Its name is the run's id."""

    path: Path

    @property
    def id(self) -> str:
        return self.path.name

    @property
    def number(self) -> int:
        return _number_of(self.id)

    @property
    def record(self) -> Path:
        return self.path / "run.json"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    @property
    def private(self) -> Path:
        """What is masked in the record and needed to resume. People share the run's own folder."""
        return self.path.parent.with_name("private") / f"{self.id}.json"

    def evidence(self, round_: Round) -> Path:
        return self.path / "evidence" / round_.label

    def diff(self, round_: Round) -> Path:
        return self.path / "diffs" / f"{round_.number}.diff"

    def whole_diff(self, round_: Round) -> Path:
        """From the start to this round. It is stored, as a branch may be deleted."""
        return self.path / "diffs" / f"start-to-{round_.number}.diff"

    def save(self, run: Run) -> None:
        real, shown = _adapter().dump_python(run), _adapter().dump_python(masked(run))
        private = {name: real[name] for name in _EXECUTED if real[name] != shown[name]}
        if private:
            write_atomically(self.private, json.dumps(private) + "\n", private=True)
        stored = {"version": FORMAT_VERSION, **shown, "private": list(private)}
        write_atomically(self.record, json.dumps(stored) + "\n", private=True)

    def load(self, *, to_resume: bool = False) -> Run:
        try:
            stored = json.loads(self.record.read_bytes())
            if stored["version"] != FORMAT_VERSION:
                raise MihenkError(
                    f"the record of run {self.id} has version {stored['version']!r}, and this "
                    f"mihenk reads version {FORMAT_VERSION}",
                    "Upgrade mihenk.",
                )
            if to_resume and stored.get("private"):
                stored |= self._read_private(stored)
            return _adapter().validate_python(stored)
        except (ValueError, LookupError, TypeError) as error:
            raise MihenkError(
                f"{self.record} is damaged",
                f"Its commits are still on the branch {BRANCH_PREFIX}{self.id}. "
                "Start a new run from there.",
            ) from error

    def _read_private(self, stored: dict[str, Any]) -> dict[str, Any]:
        try:
            private = json.loads(self.private.read_bytes())
            fields = {name: private[name] for name in stored["private"]}
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise MihenkError(
                f"run {self.id} has secrets in its rubric or commands, and {self.private}, "
                "which kept them, is missing or damaged",
                f"Put it back, or start a new run from the branch {BRANCH_PREFIX}{self.id}.",
            ) from error
        if "rubrics" in fields:  # a crash may have come between the two writes
            del fields["rubrics"][len(stored["rubrics"]) :]
        return fields

    @contextlib.contextmanager
    def locked(self, patience: float = _LOCK_PATIENCE_SECONDS) -> Iterator[None]:
        """The system lifts the lock when its holder dies, however it dies."""
        try:
            held = FileLock(self.path / "lock").acquire(timeout=patience)
        except Timeout:
            raise BusyError(
                f"run {self.id} is already running", "Wait for it, or stop it with Ctrl-C."
            ) from None
        with held:
            yield

    @property
    def is_busy(self) -> bool:
        with contextlib.suppress(BusyError), self.locked(patience=0):
            return False
        return True


def create(repo: Repository, task: str) -> RunFolder:
    """An empty folder with the next number and the task's first words: `3-fade-the-posters`."""
    runs = _runs_folder(repo)
    runs.mkdir(parents=True, exist_ok=True)
    with FileLock(runs / "lock"):
        # Branches outlive records, and come from other clones.
        taken = [*os.listdir(runs), *branches_under(repo, BRANCH_PREFIX)]
        path = runs / f"{max(map(_number_of, taken)) + 1}-{_slug(task)}"
        path.mkdir()
    return RunFolder(path)


def listed(repo: Repository) -> list[RunFolder]:
    """Oldest first."""
    folders = (RunFolder(record.parent) for record in _runs_folder(repo).glob("*/run.json"))
    return sorted(folders, key=lambda folder: folder.number)


def find(repo: Repository, name: str | None) -> RunFolder:
    """The run with this number, id or branch; with none, the latest."""
    folders = listed(repo)
    if not folders:
        raise MihenkError(
            "this repository has no runs", "Start one: mihenk loop RUBRIC --task TEXT"
        )
    for folder in reversed(folders):
        if not name or name.removeprefix(BRANCH_PREFIX) in (folder.id, str(folder.number)):
            return folder
    raise MihenkError(f"there is no run {name}", "`mihenk runs` lists them.")


def _runs_folder(repo: Repository) -> Path:
    return repo.data_dir / "runs"


def _number_of(run_id: str) -> int:
    number = re.match(r"[0-9]{1,9}(?=-)", run_id)
    return int(number[0]) if number else 0


def _slug(task: str) -> str:
    letters = unicodedata.normalize("NFKD", task.lower().replace("ı", "i"))
    words = "-".join(re.findall("[a-z0-9]+", letters.encode("ascii", "ignore").decode()))
    if len(words) > _LONGEST_SLUG:
        words = words[: _LONGEST_SLUG + 1].rpartition("-")[0]
    return words or "run"


@cache
def _adapter() -> TypeAdapter[Run]:
    return TypeAdapter(Run)
