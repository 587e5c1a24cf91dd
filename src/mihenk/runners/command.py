"""Any other runner, through the user's own command. Its exit code is all that is known."""

import re
import shlex

from mihenk import process
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.errors import MihenkError
from mihenk.runners.base import Circle, Launch
from mihenk.runners.model import Conditions, Test, Verdict

_SHELL_COULD_NOT_RUN_IT = (126, 127)
# A quoted stretch of the template, or else an escaped character or the bare placeholder.
_PIECE = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.|\{test\}"""


class Command:
    def __init__(self, template: str, folder: str) -> None:
        if "{test}" not in template:
            raise MihenkError(
                "--command has no {test} placeholder",
                "Put it where the test's name goes, such as --command 'bundle exec rspec {test}'.",
            )
        self._template, self._folder = template, folder

    def tests_in(self, file: str, deadline: float) -> list[Test]:
        return [Test("", file)]

    def neighbours(self, test: Test) -> list[Circle]:
        raise MihenkError("--command runs one test at a time")

    def launch(self, test: Test, conditions: Conditions, space: WorkingCopy) -> Launch:
        def fill(piece: re.Match[str]) -> str:
            # Quotes around the placeholder are closed and opened again, so the name stays text.
            quote = piece[0][0] if piece[0][0] in "'\"" else ""
            return piece[0].replace("{test}", f"{quote}{shlex.quote(test.name)}{quote}")

        command = re.sub(_PIECE, fill, self._template)
        return Launch(space.to_copy(command), space.root / self._folder, {})

    def verdict(
        self, test: Test, conditions: Conditions, done: process.Finished, space: WorkingCopy
    ) -> Verdict:
        if done.code in _SHELL_COULD_NOT_RUN_IT:
            return Verdict("not run", done.stdout, explains_exit=True)
        return Verdict("passed") if done.code == 0 else Verdict("failed", done.stdout)
