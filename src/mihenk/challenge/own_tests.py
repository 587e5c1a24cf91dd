"""Whether the tests that are meant for a change were among those that the runners ran.

A runner's settings may leave them out, or they may be for another runner. An edit that survives
without them says nothing.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from mihenk.challenge.changed import Changed
from mihenk.challenge.copies import Copies
from mihenk.challenge.model import Scope
from mihenk.challenge.paths import is_a_type_test, stem_of
from mihenk.challenge.standing import MOST_ALIKE, Standing
from mihenk.challenge.suites import family_of
from mihenk.syntax.layout import has_cases
from mihenk.text import decode


class OwnTests:
    def __init__(self, copies: Copies, tests: Sequence[str], written: Sequence[Changed]) -> None:
        """`tests` are all the project's files of tests, and `written` those of the change."""
        self._copies, self._written = copies, written
        changed = {each.file.path for each in written}
        tests = [path for path in tests if not is_a_type_test(path)]
        self._changed_paths = [path for path in tests if path in changed]
        self._by_name: dict[tuple[str | None, str], list[str]] = defaultdict(list)
        # In Go and Rust, tests belong to a package and not to a file.
        for test in (each for each in tests if family_of(each) in ("python", "node")):
            self._by_name[family_of(test), stem_of(test)].append(test)

    @cached_property
    def _changed(self) -> list[str]:
        return self._with_cases(self._changed_paths)

    def named_after(self, path: str) -> list[str]:
        """Where many share a name such as `index`, only those beside it."""
        alike = self._by_name[family_of(path), stem_of(path)]
        beside = [test for test in alike if posixpath.dirname(test) == posixpath.dirname(path)]
        return beside if len(alike) > MOST_ALIKE else alike

    def changed_but_not_run(self, path: str, standings: Sequence[Standing]) -> list[str]:
        """Those in the file's language."""
        return _not_run([t for t in self._changed if family_of(t) == family_of(path)], standings)

    def one_if_none_ran(self, path: str, standings: Sequence[Standing]) -> str | None:
        """Of the changed ones or, if there are none, of those that are named after the file."""
        own = [test for test in self._changed if family_of(test) == family_of(path)]
        own = own or self._with_cases(self.named_after(path))
        return own[0] if own and _not_run(own, standings) == own else None

    def one_that_calls(self, scope: Scope, standings: Sequence[Standing]) -> str | None:
        """A changed one that did not run, even among samples, and whose new lines call this."""
        name = scope.name.rpartition(".")[2]
        for each in self._written if name else ():
            path = each.file.path
            lines = (line for hunk in each.test_hunks for line in each.lines_in(hunk)[1])
            calls = any(re.search(rf"\b{re.escape(name)}[(<\[]", line) for line in lines)
            is_alike = family_of(path) == family_of(scope.path) and not is_a_type_test(path)
            is_about_it = calls and is_alike and _names_its_home(each.file.new_text or "", scope)
            if is_about_it and self._with_cases(_not_run([path], standings)):
                return path
        return None

    def _with_cases(self, paths: list[str]) -> list[str]:
        """A helper may be named like a test."""
        with self._copies.holding({}) as space:
            files = {path: space.root / path for path in paths}
            texts = {p: decode(file.read_bytes()) for p, file in files.items() if file.is_file()}
        return [path for path, text in texts.items() if has_cases(path, text)]


def _names_its_home(text: str, scope: Scope) -> bool:
    """Its class, file or folder. Go and Rust name a package, which may be at the root."""
    folder = posixpath.basename(posixpath.dirname(scope.path))
    homes = {scope.name.rpartition(".")[0], stem_of(scope.path), folder}
    is_of_a_package = family_of(scope.path) in ("go", "rust") and "." not in scope.name
    return is_of_a_package or not homes.isdisjoint(re.findall(r"[\w-]+", text))


def _not_run(tests: list[str], standings: Sequence[Standing]) -> list[str]:
    return [test for test in tests if not any(each.has_run(test) for each in standings)]
