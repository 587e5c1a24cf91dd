"""What one test leaves behind for another. A change is named only if undoing it turns the test."""

import contextlib
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import cast

from mihenk.checkout import folders
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.prove.model import Cause, Leak, LeakKind
from mihenk.prove.narrowing import Items, narrow
from mihenk.prove.trials import OutOfTimeError, Trials
from mihenk.runners.model import Conditions, Status, Test

# The likeliest first. To put back all that libraries have cached may break them.
_TIERS = (("variable", "folder", "attribute", "fixture"), ("random", "library"), ("module",))
_RUNNERS_FILES = r"(.*/)?(\.pytest_cache|__pycache__|\.coverage[^/]*|pytest-of-[^/]*)"
_TEMPORARY = "$TMPDIR/"


def leaks_of(trials: Trials, cause: Cause) -> tuple[Leak, ...]:
    if not cause.is_confirmed or cause.kind not in ("order", "repeat", "leftovers"):
        return ()
    after = cause.conditions._replace(neighbours=cause.needs or cause.conditions.neighbours)
    passes_after = cause.needs or (cause.kind == "leftovers" and cause.tries == 1)
    turned: Status = "passed" if passes_after else "failed"
    with contextlib.suppress(OutOfTimeError):
        can_watch = trials.runner.sets_order and cause.kind != "leftovers"
        found = _in_process(trials, after, turned) if can_watch else ()
        return found or _in_files(trials, after, turned)
    return ()


def is_by_import(trials: Trials, cause: Cause) -> bool:
    """Whether the neighbours' files turn the test when none of their tests runs."""
    files = [Test.from_id(each).file for each in cause.needs or cause.polluters]
    if not (cause.kind == "order" and cause.is_confirmed and files):
        return False
    if not trials.runner.sets_order or trials.test.file in files:
        return False
    # pytest imports the file of each test that is named, and no test has an empty name.
    nameless = tuple(Test(file, "").id for file in dict.fromkeys(files))
    with contextlib.suppress(OutOfTimeError):
        run = trials.run(cause.conditions._replace(neighbours=nameless))
        return run.status == ("passed" if cause.needs else "failed")
    return False


def _in_process(trials: Trials, after: Conditions, turned: Status) -> tuple[Leak, ...]:
    @cache
    def is_cured(undo: Items) -> bool:
        return trials.run(after._replace(undo=undo)).status not in (turned, "not run")

    def culprits(suspects: Items) -> Items:
        # To undo one of two that act together would cure it, and leave the other unnamed.
        kept = narrow(
            suspects, lambda few: not is_cured(tuple(s for s in suspects if s not in few))
        )
        return kept if is_cured(kept) else narrow(suspects, is_cured)

    watched = trials.run(after._replace(undo=()))
    changes = watched.changes if watched.status == turned else ()
    tiers = [tuple(each for each in changes if each.partition(" ")[0] in tier) for tier in _TIERS]
    for suspects in filter(None, dict.fromkeys([*tiers, tiers[0] + tiers[1]])):
        if is_cured(suspects):
            parts = (each.partition(" ") for each in culprits(suspects))
            return tuple(
                Leak(cast(LeakKind, kind.replace("library", "attribute")), n)
                for kind, _, n in parts
            )
    return ()


def _in_files(trials: Trials, after: Conditions, turned: Status) -> tuple[Leak, ...]:
    """The others run in one process and the test in the next, so only files can carry over."""
    alone, space = Conditions(seed=after.seed), trials.space

    def leave_files() -> dict[str, Callable[[], None]]:
        trials.reset()
        before = _stamps(space)
        if after.neighbours:
            others = list(map(Test.from_id, after.neighbours))
            trials.run_many(others, alone._replace(shuffle=after.shuffle), keep_files=True)
        else:
            trials.run(alone)
        return _changes(space, before)

    def suffice(kept: Items) -> bool:
        for name, undo in leave_files().items():
            if name not in kept:
                undo()
        return trials.run(alone).status == turned

    changed = tuple(leave_files())
    if not changed or trials.run(alone).status != turned:
        return ()
    # A name that is new in each run is not kept by the next.
    found = narrow(changed, suffice)
    is_sure = len(changed) == 1 or found != changed or suffice(found)
    return tuple(Leak("file", name) for name in found) if is_sure else ()


def _stamps(space: WorkingCopy) -> dict[str, str]:
    temporary = {_TEMPORARY + name: stamp for name, stamp in folders.stamps(space.temp).items()}
    return folders.stamps(space.root, {".git"}) | temporary


def _changes(space: WorkingCopy, before: dict[str, str]) -> dict[str, Callable[[], None]]:
    """The outermost of the files and folders that differ, and how to put each back."""

    def undo(name: str) -> Callable[[], None]:
        if name.startswith(_TEMPORARY):
            return lambda: folders.remove(space.temp / name.removeprefix(_TEMPORARY))
        if name in before and os.path.lexists(space.project / name):
            return lambda: space.bring(space.project / name)
        return lambda: folders.remove(space.root / name)

    names = {name for name, _ in before.items() ^ _stamps(space).items()}
    outermost = (name for name in names if names.isdisjoint(map(str, Path(name).parents)))
    return {
        name: undo(name) for name in sorted(outermost) if not re.fullmatch(_RUNNERS_FILES, name)
    }
