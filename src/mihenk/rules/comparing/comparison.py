"""What the rules share about one change. Each part is worked out on first use, and once."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from mihenk.config.settings import POLICY_FILES
from mihenk.rules.comparing.screening import may_weaken
from mihenk.syntax.tooling.formats import (
    Format,
    checker_format_of,
    format_of,
    may_hold_directives,
)

if TYPE_CHECKING:
    from mihenk.changes import Change, FileChange
    from mihenk.rules.comparing.new_marks import NewMark
    from mihenk.rules.comparing.pairing import Pairing
    from mihenk.rules.comparing.removed_code import RemovedCode
    from mihenk.rules.rule import Hit, Project


class Comparison:
    def __init__(self, change: Change, project: Project) -> None:
        self.change = change
        self.project = project

    @cached_property
    def all_test_files(self) -> list[FileChange]:
        is_test = self.project.is_test
        return [file for file in self.change.files if is_test(file.path) or is_test(file.old_path)]

    @cached_property
    def test_files(self) -> list[FileChange]:
        """Those worth parsing: most changes only add tests, and need no tree."""
        return [file for file in self.all_test_files if may_weaken(file)]

    @cached_property
    def runner_files(self) -> list[tuple[FileChange, Format]]:
        files = self.change.files
        formats = (format_of(file.path, file.new_text or file.old_text or "") for file in files)
        return [(file, form) for file, form in zip(files, formats, strict=True) if form]

    @cached_property
    def checker_files(self) -> list[tuple[FileChange, Format]]:
        files = self.change.files
        formats = (checker_format_of(f.path, f.new_text or f.old_text or "") for f in files)
        return [(file, form) for file, form in zip(files, formats, strict=True) if form]

    @cached_property
    def directive_files(self) -> list[FileChange]:
        return [file for file in self.change.files if may_hold_directives(file)]

    @cached_property
    def policy_files(self) -> list[FileChange]:
        return [
            file
            for file in self.change.files
            if file.path in POLICY_FILES
            or file.old_path in POLICY_FILES
            or (file.old_text and file.old_path.lower().endswith((".md", ".markdown")))
        ]

    @cached_property
    def pairing(self) -> Pairing:
        from mihenk.rules.comparing.pairing import Pairing

        return Pairing(self.test_files, self.all_test_files, self.project.is_test)

    @cached_property
    def new_marks(self) -> list[NewMark]:
        if not self.test_files:
            return []
        from mihenk.rules.comparing.new_marks import new_marks

        return [mark for version in self.pairing.new for mark in new_marks(version)]

    @cached_property
    def assertion_hits(self) -> list[Hit]:
        if not self.test_files:
            return []
        from mihenk.rules.comparing.assertions.hits import assertion_hits

        return assertion_hits(self)

    @cached_property
    def removed_code(self) -> RemovedCode:
        from mihenk.rules.comparing.removed_code import RemovedCode

        tests = {file.path for file in self.all_test_files}
        return RemovedCode([file for file in self.change.files if file.path not in tests])

    @cached_property
    def runner_hits(self) -> list[Hit]:
        if not self.runner_files:
            return []
        from mihenk.rules.narrowed_tests.rule import runner_hits

        return list(runner_hits(self))
