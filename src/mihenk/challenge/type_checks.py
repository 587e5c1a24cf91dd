"""Whether TypeScript refuses an undone hunk that the tests, which strip types, have let pass."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from mihenk.challenge.copies import Copies
from mihenk.challenge.model import Files
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.runners import base
from mihenk.syntax.paths import folders_above

# An undone hunk often leaves an import or a variable unused, which says nothing of its tests.
_LENIENT = ("--noUnusedLocals", "false", "--noUnusedParameters", "false")
_ERROR = r"(?m)^(.+)\(\d+,\d+\): error (TS\d+):"

_Errors = Counter[tuple[str, str]]


class TypeChecks:
    def __init__(self, copies: Copies, paths: Sequence[str]) -> None:
        self._copies, self._paths = copies, paths
        self._on_the_change: dict[str, _Errors | None] = {}  # by `tsconfig.json`

    def refuses(self, path: str, files: Files) -> bool:
        """Whether the project's own `tsc` finds more with these files than on the change itself."""
        if not (re.search(r"\.[cm]?tsx?$", path) and (errors := self._errors(path, files))):
            return False
        settings = (f"{each}/tsconfig.json".lstrip("/") for each in folders_above(path))
        project = next((each for each in settings if each in self._paths), "")
        if project not in self._on_the_change:
            self._on_the_change[project] = self._errors(path, {})
        known = self._on_the_change[project]
        return known is not None and bool(errors - known)

    def _errors(self, path: str, files: Files) -> _Errors | None:
        """None with no compiler, or no time."""
        with self._copies.holding(files) as space:
            if (launch := _compiler_for(path, space)) is None:
                return None
            try:
                said = base.prepare(launch, space, self._copies.deadline).stdout
            except base.SlowLoadError:
                return None
        return Counter(re.findall(_ERROR, said))


def _compiler_for(path: str, space: WorkingCopy) -> base.Launch | None:
    program = Path("node_modules/typescript/bin/tsc")
    folder = base.nearest(space.root, path, "tsconfig.json")
    home = base.nearest(space.root, path, str(program))
    if not (folder and home):
        return None
    cache = ("--incremental", "--tsBuildInfoFile", str(space.home / "types.tsbuildinfo"))
    command = ["node", str(home / program), "--noEmit", "--pretty", "false", *_LENIENT, *cache]
    return base.Launch(command, folder, {})
