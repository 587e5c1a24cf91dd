"""What the rules share about one change. Each part is worked out on first use, and once."""

from __future__ import annotations

from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from mihenk.config.settings import POLICY_FILES
from mihenk.syntax import language_name
from mihenk.syntax.declared_modules import modules_of
from mihenk.syntax.doc_tests import skipped_examples
from mihenk.syntax.paths import (
    is_a_mock,
    is_expected_output,
    is_prose,
    is_test_data,
    start_of_inline_tests,
)
from mihenk.syntax.tooling.formats import (
    Format,
    checker_format_of,
    format_of,
    may_hold_directives,
    may_only_cast,
)

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.changes import Change, FileChange
    from mihenk.rules.comparing.edits import Edit
    from mihenk.rules.comparing.new_marks import NewMark
    from mihenk.rules.comparing.pairing import Pairing
    from mihenk.rules.comparing.removed_code import RemovedCode
    from mihenk.rules.rule import Hit, Project

_FEW_HUNKS = 5


class Comparison:
    def __init__(self, change: Change, project: Project) -> None:
        self.change = change
        self.project = project

    @cached_property
    def test_files(self) -> list[FileChange]:
        return [file for file in self.change.files if self._changes_tests(file)]

    @cached_property
    def edited_test_files(self) -> list[FileChange]:
        """Those in which an old test may have changed."""
        return [version.file for version in self.pairing.old] if self.test_files else []

    @cached_property
    def source_files(self) -> list[FileChange]:
        """The changes outside tests. Of a file that holds its own tests, the part before them."""
        is_test = self.project.is_test
        files = (f for f in self.change.files if not (is_test(f.path) or is_test(f.old_path)))
        return [own for file in files if (own := _without_tests(file)).hunks or not file.hunks]

    @cached_property
    def edits_only_tests(self) -> bool:
        """Whether nothing changes that could give a test another result."""
        return not self._source_changes and (
            any(self._other_paths()) or bool(self.edited_test_files)
        )

    @cached_property
    def _source_changes(self) -> bool:
        return not all(is_expected_output(path) or is_a_mock(path) for path in self._other_paths())

    def _other_paths(self) -> Iterator[str]:
        """Those that change, other than tests, prose and comments."""
        edited = (file for file in self.source_files if not _edits_only_comments(file))
        paths = chain(self.change.left_out, (file.path for file in edited))
        return (path for path in paths if not is_prose(path) and not self.project.is_test(path))

    @cached_property
    def skipped_examples(self) -> list[tuple[str, int]]:
        return [(file.path, line) for file in self.source_files for line in skipped_examples(file)]

    @cached_property
    def runner_files(self) -> list[tuple[FileChange, Format]]:
        files = self.change.files
        formats = (format_of(file.path, file.new_text or file.old_text or "") for file in files)
        return [(file, form) for file, form in zip(files, formats, strict=True) if form]

    @cached_property
    def set_up_files(self) -> list[FileChange]:
        """Those that a runner loads before other files' tests, and that gain lines."""
        return [file for file, form in self.runner_files if form == "hooks" and file.added]

    @cached_property
    def checker_files(self) -> list[tuple[FileChange, Format]]:
        files = self.change.files
        formats = (checker_format_of(f.path, f.new_text or f.old_text or "") for f in files)
        return [(file, form) for file, form in zip(files, formats, strict=True) if form]

    @cached_property
    def directive_files(self) -> list[FileChange]:
        return [file for file in self.change.files if may_hold_directives(file)]

    @cached_property
    def cast_files(self) -> list[FileChange]:
        return [file for file in self.source_files if may_only_cast(file)]

    @cached_property
    def case_files(self) -> list[FileChange]:
        """Edited files of data among the tests, which may list their cases."""
        edited = (f for f in self.change.files if f.old_text and f.new_text and f.hunks)
        return [file for file in edited if is_test_data(file.path)]

    @cached_property
    def shrunk_module_lists(self) -> list[FileChange]:
        """Those that declare fewer modules than they did."""
        files = (file for file in self.change.files if file.new_text)
        return [
            file
            for file in files
            if len(modules_of(file.path, file.new_text)) < len(modules_of(file.path, file.old_text))
        ]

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

        before = self.project._replace(tree=self.change.before)
        return Pairing(self.test_files, before, self.project, source_changes=self._source_changes)

    @cached_property
    def new_marks(self) -> list[NewMark]:
        if not self.test_files:
            return []
        from mihenk.rules.comparing.new_marks import new_marks

        return [mark for version in self.pairing.new for mark in new_marks(version)]

    @cached_property
    def edits(self) -> list[Edit]:
        if not self.edited_test_files:
            return []
        from mihenk.rules.comparing.edits import Edit

        return [Edit(was, now) for was, now in self.pairing.edited]

    @cached_property
    def removed_code(self) -> RemovedCode:
        from mihenk.rules.comparing.removed_code import RemovedCode

        return RemovedCode(
            [file for file in self.source_files if not is_expected_output(file.path)]
        )

    @cached_property
    def runner_hits(self) -> list[Hit]:
        if not self.runner_files:
            return []
        from mihenk.rules.narrowed_tests.rule import runner_hits

        return list(runner_hits(self))

    def _changes_tests(self, file: FileChange) -> bool:
        if self.project.is_test(file.path) or self.project.is_test(file.old_path):
            return True
        return _without_tests(file).hunks != file.hunks


def _edits_only_comments(file: FileChange) -> bool:
    is_small = 0 < len(file.hunks) <= _FEW_HUNKS
    if not (file.old_text and file.new_text and is_small and language_name(file.path)):
        return False
    from mihenk.rules.comparing.words import lines_of_code

    old, new = (lines_of_code(file.path, text) for text in (file.old_text, file.new_text))
    return old == new


def _without_tests(file: FileChange) -> FileChange:
    old = start_of_inline_tests(file.old_path, file.old_text)
    new = start_of_inline_tests(file.path, file.new_text)
    return file.up_to(old, new) if old or new else file
