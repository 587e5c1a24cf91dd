"""Which hits a change brings: not those that it only indents, rewrites or moves."""

from collections.abc import Callable
from contextlib import suppress
from itertools import chain, islice

from mihenk.changes import Change, FileChange
from mihenk.rules.comparing.places import hunks_over
from mihenk.rules.rule import Hit, Project
from mihenk.rules.run import check_tests
from mihenk.syntax import UnreadableError
from mihenk.text import lines_of

# No more of a change's other files than this are read to see whether a test came from there.
_MOST_ORIGINS = 20
# The exemptions that other lines of a file give.
_GUARDS = ("restored", "seeded", "fake-clock", "stopped-clock", "intercepted")


class Newness:
    def __init__(self, change: Change, project: Project) -> None:
        self._files, self._before = change.files, project._replace(tree=change.before)
        self._only_adds = not any(hunk.old for file in change.files for hunk in file.hunks)
        self._old: dict[str, list[Hit]] = {}
        self._removed: dict[str, list[Hit]] = {}
        self._guarded: dict[str, set[tuple[str, int]]] = {}

    def test_for(
        self, hits: list[Hit], file: FileChange, *, is_new_test: bool
    ) -> Callable[[Hit], bool]:
        """Of one file's hits, whether each is new. Every old one accounts for one new one.

        One that is only made worse, as a sleep that is lengthened, is lowered in `hits`.
        """
        new = set()
        for index, hit in enumerate(hits):
            if hit.is_exempt:
                continue
            if not file.adds_within(hit.line, hit.line_end):
                if self._has_lost_its_guard(hit, file):
                    hits[index] = hit._replace(at_most=hit.at_most or "low")
                    new.add(id(hits[index]))
                continue
            old = None if hit.rule == "secret" else self._forerunner(hit, file)
            if old is None or (old.identity != hit.identity and not _is_milder(hit, old)):
                hits[index] = hit._replace(at_most=hit.at_most or "low") if old else hit
                new.add(id(hits[index]))
        return lambda hit: id(hit) in new or (is_new_test and hit.rule != "secret")

    def _forerunner(self, hit: Hit, file: FileChange) -> Hit | None:
        if self._only_adds:
            return None
        code = lines_of(file.new_text or "")[hit.line - 1].strip()
        title = _title(hit)
        others = (
            each
            for each in self._files
            if each is not file
            and each.old_text
            and title in each.old_text
            and code in each.old_text
        )
        for origin in chain([file], islice(others, _MOST_ORIGINS)):
            removed = self._removed_from(origin)
            alike = [old for old in removed if (old.rule, old.identity) == (hit.rule, hit.identity)]
            same_test = [old for old in alike if _title(old) == title]
            edited = [old for old in removed if (old.rule, old.scope) == (hit.rule, hit.scope)]
            if found := same_test or (edited or alike if origin is file else []):
                removed.remove(found[0])
                return found[0]
        return None

    def _has_lost_its_guard(self, hit: Hit, file: FileChange) -> bool:
        """An old line was safe until the change took a clean-up, a seed or a fake clock away."""
        if hit.exemption or not any(len(hunk.old) > len(hunk.new) for hunk in file.hunks):
            return False
        return (hit.rule, hit.line) in self._guarded_in(file)

    def _guarded_in(self, file: FileChange) -> set[tuple[str, int]]:
        if file.path not in self._guarded:
            guarded = (hit for hit in self._old_hits(file) if hit.exemption in _GUARDS)
            self._guarded[file.path] = {(hit.rule, file.nearest_line(hit.line)) for hit in guarded}
        return self._guarded[file.path]

    def _old_hits(self, file: FileChange) -> list[Hit]:
        if file.path not in self._old:
            self._old[file.path], text = [], file.old_text or ""
            loses_lines = any(hunk.old for hunk in file.hunks)
            if loses_lines and self._before.start_of_tests(file.old_path, text):
                with suppress(UnreadableError, RecursionError):
                    self._old[file.path] = check_tests(file.old_path, text, self._before)
        return self._old[file.path]

    def _removed_from(self, file: FileChange) -> list[Hit]:
        """The hits on the lines that it loses."""
        if file.path not in self._removed:
            hits = self._old_hits(file)
            lost = (
                hit for hit in hits if any(h.old for h in hunks_over(file, hit.line, hit.line_end))
            )
            self._removed[file.path] = [hit for hit in lost if not hit.exemption]
        return self._removed[file.path]


def _is_milder(new: Hit, old: Hit) -> bool:
    return new.degree is not None and old.degree is not None and new.degree < old.degree


def _title(hit: Hit) -> str:
    return hit.scope.rpartition(" > ")[2]
