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


class Newness:
    def __init__(self, change: Change, project: Project) -> None:
        self._files, self._before = change.files, project._replace(tree=change.before)
        self._only_adds = not any(hunk.old for file in change.files for hunk in file.hunks)
        self._removed: dict[str, list[Hit]] = {}

    def test_for(
        self, hits: list[Hit], file: FileChange, *, is_new_test: bool
    ) -> Callable[[Hit], bool]:
        """Of one file's hits, whether each is new. Every old one accounts for one new one."""
        written = [
            hit for hit in hits if not hit.is_exempt and file.adds_within(hit.line, hit.line_end)
        ]
        new = {id(hit) for hit in written if hit.rule == "secret" or not self._was_there(hit, file)}
        return lambda hit: id(hit) in new or (is_new_test and hit.rule != "secret")

    def _was_there(self, hit: Hit, file: FileChange) -> bool:
        if self._only_adds:
            return False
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
            milder = [old for old in removed if _is_milder(hit, old)]
            if found := same_test or (alike or milder if origin is file else []):
                removed.remove(found[0])
                return True
        return False

    def _removed_from(self, file: FileChange) -> list[Hit]:
        """The hits on the lines that it loses."""
        if file.path not in self._removed:
            hits: list[Hit] = []
            text = file.old_text or ""
            if any(hunk.old for hunk in file.hunks) and self._before.start_of_tests(
                file.old_path, text
            ):
                with suppress(UnreadableError, RecursionError):
                    hits = check_tests(file.old_path, text, self._before)
            lost = (
                hit for hit in hits if any(h.old for h in hunks_over(file, hit.line, hit.line_end))
            )
            self._removed[file.path] = [hit for hit in lost if not hit.exemption]
        return self._removed[file.path]


def _is_milder(new: Hit, old: Hit) -> bool:
    is_same_place = (new.rule, new.scope) == (old.rule, old.scope)
    return (
        is_same_place
        and None not in (new.degree, old.degree)
        and (new.degree or 0) < (old.degree or 0)
    )


def _title(hit: Hit) -> str:
    return hit.scope.rpartition(" > ")[2]
