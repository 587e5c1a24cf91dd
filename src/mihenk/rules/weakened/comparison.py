"""What the rules share about one change. Each part is worked out on first use, and once."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

from mihenk.config.settings import REPO_FILE
from mihenk.rules.weakened.runners import Format, format_of
from mihenk.text import split_lines

if TYPE_CHECKING:
    from mihenk.changes import Change, FileChange
    from mihenk.rules.rule import Hit, Project
    from mihenk.rules.weakened.new_marks import NewMark
    from mihenk.rules.weakened.pairing import Pairing
    from mihenk.rules.weakened.removed_code import RemovedCode

BASELINE_FILE = ".mihenk-baseline.json"
IGNORE_FILES = (".mihenkignore", ".commitbriefignore")
_POLICY_FILES = (REPO_FILE, BASELINE_FILE, *IGNORE_FILES)
# Every way to skip, focus or retry a test has one of these in its lower-case text.
_MARK_WORDS = (
    *("skip", "only", "focus", "fixme", "todo", "pending", "disable", "ignore", "explicit", "omit"),
    *("xfail", ".fail", "expectedfailure", "expectedtofail", "assum", "abort", "incomplete"),
    *("inconclusive", "assert.pass", "enabled", "runif", ".if(", "__test__", "build ", '"!', '"f:'),
    *("retr", "flak", "rerun", "repeatedif"),
)
_PREFIXED = (
    r"\b[xfp](it|test|spec\w*|describe\w*|context|example|scenario|feature|entry|when|should)\b"
)
# These matter only when they are put into, or around, a test that was there before.
_FLOW_WORDS = (
    *("return", "next", "try", "catch", "except", "rescue", "suppress", "if", "or ", "||", "any"),
    *("abs", "rel", "delta", "places", "within"),
)
_DECLARATIONS = (
    *("def test", "async def test", "class ", "it(", "it ", "test(", "test ", "describe", "func "),
    *("@test", "[fact", "[theory", "[test", "public function", "context ", "def ", "function "),
)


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
        return [file for file in self.all_test_files if _may_weaken(file)]

    @cached_property
    def runner_files(self) -> list[tuple[FileChange, Format]]:
        files = self.change.files
        formats = (format_of(file.path, file.new_text or file.old_text or "") for file in files)
        return [(file, form) for file, form in zip(files, formats, strict=True) if form]

    @cached_property
    def policy_files(self) -> list[FileChange]:
        return [
            file
            for file in self.change.files
            if file.path in _POLICY_FILES
            or file.old_path in _POLICY_FILES
            or (file.old_text and file.old_path.lower().endswith((".md", ".markdown")))
        ]

    @cached_property
    def pairing(self) -> Pairing:
        from mihenk.rules.weakened.pairing import Pairing

        return Pairing(self.test_files, self.all_test_files, self.project.is_test)

    @cached_property
    def new_marks(self) -> list[NewMark]:
        if not self.test_files:
            return []
        from mihenk.rules.weakened.new_marks import new_marks

        return list(new_marks(self.pairing))

    @cached_property
    def assertion_hits(self) -> list[Hit]:
        if not self.test_files or not self.pairing.edited:
            return []
        from mihenk.rules.weakened.assertions import assertion_hits

        return list(assertion_hits(self))

    @cached_property
    def removed_code(self) -> RemovedCode:
        from mihenk.rules.weakened.removed_code import RemovedCode

        tests = {file.path for file in self.all_test_files}
        return RemovedCode([file for file in self.change.files if file.path not in tests])

    @cached_property
    def runner_hits(self) -> list[Hit]:
        if not self.runner_files:
            return []
        from mihenk.rules.weakened.runners.loosenings import Runners

        return list(Runners(self.runner_files, self.change, self.project.is_test).hits())


def may_hold_marks(text: str) -> bool:
    text = text.lower()
    return any(word in text for word in _MARK_WORDS) or bool(re.search(_PREFIXED, text))


def _may_weaken(file: FileChange) -> bool:
    if file.path != file.old_path or any(hunk.old for hunk in file.hunks):
        return True
    lines = split_lines(file.new_text or "")
    for hunk in file.hunks:
        inserted = lines[hunk.new.start - 1 : hunk.new.stop - 1]
        text = "\n".join(inserted)
        if may_hold_marks(text):
            return True
        if file.old_text and (_opens_a_comment(text) or _alters_flow(inserted)):
            return True
    return False


def _opens_a_comment(text: str) -> bool:
    is_unclosed = text.count("/*") > text.count("*/") or text.count('"""') % 2 or "'''" in text
    return bool(is_unclosed) or "=begin" in text or "#if" in text or "__END__" in text


def _alters_flow(inserted: list[str]) -> bool:
    for line in inserted:
        code = line.strip().lower()
        if code.startswith(_DECLARATIONS):
            break
        if any(word in code for word in _FLOW_WORDS):
            return True
    return False
