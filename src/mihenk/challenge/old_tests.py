"""Running the old tests on the new code, to find the failures that a change has hidden."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from posixpath import basename
from typing import Literal

from mihenk.challenge.causes import Causes
from mihenk.challenge.changed import Changed, undone
from mihenk.challenge.copies import Copies
from mihenk.challenge.model import Failure, Files, Weakening
from mihenk.challenge.planning import Plan
from mihenk.challenge.rewording import reworded_texts
from mihenk.challenge.sides import Sides
from mihenk.challenge.standing import Standing
from mihenk.challenge.suites.suite import Case, Results, Selection
from mihenk.syntax.edits.grammars import grammar_of
from mihenk.text import decode

_MOST_SINGLE_HUNKS = 12
_VALUE_OR_SPACE = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\b\d[\w.]*|\s"""


class OldTests:
    def __init__(
        self,
        standing: Standing,
        copies: Copies,
        sides: Sides,
        plan: Plan,
        is_test_side: Callable[[str], bool],
    ) -> None:
        self._standing, self._copies, self._sides, self._plan = standing, copies, sides, plan
        self._old_tests = sides.before_where(is_test_side)
        self._old_source = old_source(sides, plan, is_test_side)
        self._withdrawn = {name for each in plan.sources for name in each.withdrawn_names}
        # No new test can ask for a change that only takes away a way of calling the code.
        self._of_withdrawn = {
            each.file.path for each in plan.tests if self._withdrawn & each.lost_words
        }
        for each in plan.tests:
            if not is_test_side(each.file.path):  # its tests stand beside its source
                self._old_tests[each.file.path] = undone(each.file, each.test_hunks).encode()

    def hidden_failures(
        self, tests: Sequence[Changed], seen: Sequence[Weakening], chosen: Sequence[Standing]
    ) -> list[Failure]:
        """`tests` are the suite's changed files of tests, and `chosen` all the change's suites."""
        standing = self._standing
        narrowing = {each.path for each in seen if each.kind == "narrowed"}
        files = self._old_tests | self._sides.before_where(narrowing.__contains__)
        units = [standing.suite.unit_of(each.file.old_path) for each in tests]
        is_skipping = any(
            case.status == "skipped" and case.unit in units
            for case in standing.results.cases.values()
        )
        loses_data = any(map(self._loses_lines, self._old_tests))
        if not (seen or is_skipping or loses_data or any(map(_may_ask_less, tests))):
            return []
        # A helper or a setting may bear on any test.
        is_wide = narrowing or None in units or (tests and standing.written_units is None)
        readers = standing.units if loses_data else ()
        named = tuple(dict.fromkeys(unit for unit in (*units, *readers) if unit is not None))
        selection = Selection(None if is_wide else named, without=frozenset(standing.left_out))
        found: list[tuple[Files, Results]] = [(files, self._run(selection, files))]
        if unloaded := standing.news_in(found[0][1]._replace(cases={})):
            # Otherwise the cause may be in a helper, or the runner does not say where it is.
            if not is_wide and set(unloaded) <= set(named):
                tests = [each for each, unit in zip(tests, units, strict=True) if unit in unloaded]
                selection = selection._replace(units=tuple(unloaded))
            found += self._hunk_by_hunk(tests, selection)
        return list(self._hidden_among(found, seen, chosen))

    def _loses_lines(self, path: str) -> bool:
        """Of a file of the tests' data, which may list their cases, and not with their code."""
        if grammar_of(path):
            return False
        sides = (self._sides.before, self._sides.after)
        old, new = (set(decode(side.get(path) or b"").splitlines()) for side in sides)
        lost = " ".join(old - new)
        return bool(lost) and self._withdrawn.isdisjoint(re.findall(r"\w+", lost))

    def _hunk_by_hunk(
        self, tests: Sequence[Changed], selection: Selection
    ) -> list[tuple[Files, Results]]:
        """A test that needs code which is gone must not cover for the others in its file."""
        versions: list[Files] = [
            {each.file.path: undone(each.file, [hunk]).encode()}
            for each in tests
            for hunk in each.test_hunks
            if each.file.new_text and each.file.old_text and not each.is_of_imports(hunk)
        ]
        del versions[_MOST_SINGLE_HUNKS:]
        return self._copies.map(lambda files: (files, self._run_mixed(selection, files)), versions)

    def _run_mixed(self, selection: Selection, files: Files) -> Results:
        """A test that is half old and half new may fail on any code, which says nothing."""
        results = self._run(selection, files)
        if not results.failed:
            return results
        on_old_source = self._run(selection, {**self._old_source, **files})
        anyway = {case.id for case in on_old_source.failed if case.cause == "assertion"}
        cases = {test: case for test, case in results.cases.items() if test not in anyway}
        return results._replace(cases=cases)

    def _hidden_among(
        self,
        found: list[tuple[Files, Results]],
        seen: Sequence[Weakening],
        chosen: Sequence[Standing],
    ) -> Iterator[Failure]:
        suspects = {
            case.id: (case, files)
            for files, results in found
            for case in results.failed
            if self._is_telling(case) and case.id not in self._standing.left_out
        }
        if not suspects:
            return
        units = Selection(tuple(dict.fromkeys(case.unit for case, _ in suspects.values())))
        touched = self._standing.touched_units
        new_tests = Selection(tuple(dict.fromkeys([*(units.units or ()), *touched])))
        versions = list({id(files): files for _, files in suspects.values()}.values())
        jobs = [(units, self._sides.before), (new_tests, self._old_source)]
        before, on_old_source, *reruns = self._copies.map(
            lambda job: self._run(*job), [*jobs, *((units, files) for files in versions)]
        )
        # A deliberate change of behaviour comes with a test that the old code fails.
        asking = self._standing.news_in(on_old_source)
        others = [each for each in chosen if each is not self._standing]
        is_asked_elsewhere = cache(lambda: any(map(self._fails_on_old_source, others)))
        is_deliberate = bool(asking) or is_asked_elsewhere()
        failing_again = {case.id for rerun in reruns for case in rerun.failed}
        hidden: dict[str, Failure | None] = {}
        doubted = []
        for case, files in suspects.values():
            if before.status_of(case.id) == "passed" and case.id in failing_again:
                hidden[case.id] = self._hidden(case, seen, is_deliberate=is_deliberate)
                # What the new tests ask for may be another part of the change.
                is_excused = not (hidden[case.id] or case.id in asking)
                if is_excused and self._hidden(case, seen, is_deliberate=False):
                    doubted.append((case, files))
        if doubted and not is_asked_elsewhere():
            causes = Causes(self._standing, self._copies, self._plan, new_tests)
            for case in causes.not_asked_for(doubted):
                hidden[case.id] = self._hidden(case, seen, is_deliberate=False)
        places: dict[tuple[str, int | None], list[Failure]] = {}
        for failure in filter(None, hidden.values()):
            places.setdefault((failure.path, failure.line), []).append(failure)
        yield from (first._replace(others=len(rest)) for first, *rest in places.values())

    def _is_telling(self, case: Case) -> bool:
        """An error most often means that its code has gone, unless the test still has its calls."""
        if case.cause != "error":
            return case.cause == "assertion"
        status = self._standing.results.status_of(case.id)
        edits = (edit for each in self._plan.sources for edit in each.new.breaks)
        # An error that the change itself raises is meant.
        if status != "passed" or any(edit.kind == "dropped error" for edit in edits):
            return status == "skipped"
        own = (each for each in self._plan.tests if each.file.old_path == case.file)
        return any(map(_only_changes_values, own))

    def _fails_on_old_source(self, other: Standing) -> bool:
        """The test that asks for the new behaviour may be in another package."""
        selection = Selection(tuple(other.touched_units), without=frozenset(other.left_out))
        return bool(other.news_in(self._copies.run(other.suite, selection, self._old_source)))

    def _hidden(
        self, case: Case, seen: Sequence[Weakening], *, is_deliberate: bool
    ) -> Failure | None:
        now = self._standing.results.cases.get(case.id) or self._standing.results.cases.get(
            case.unit
        )
        kind: Literal["skipped", "deleted", "loosened"] = (
            "deleted" if now is None else "skipped" if now.status == "skipped" else "loosened"
        )
        changed = next((each for each in self._plan.tests if each.file.old_path == case.file), None)
        path = changed.file.path if changed else case.file
        reworded = reworded_texts(changed, self._plan.sources) if changed else ()
        if kind == "loosened" and any(text in case.output for text in reworded):
            return None
        own = [each for each in seen if _is_about(each, case, path, is_gone=now is None)]
        own += [each for each in seen if self._is_in_its_helper(each, case)]
        own.sort(key=lambda each: each.is_doubtful)
        # With only code removed, a test that goes is taken to have gone with it.
        is_written = any(
            each.new.tokens_on(hunk.new)
            for each in self._plan.sources
            for hunk in each.source_hunks
        )
        is_deliberate |= path in self._of_withdrawn
        is_unexplained = not is_deliberate and (now is not None or is_written)
        if not (kind == "skipped" or is_unexplained or (own and not own[0].is_doubtful)):
            return None
        line = now.line if now else None
        if own and own[0].kind != "narrowed":
            kind, path, line = own[0].kind, own[0].path, own[0].line
        elif own:
            kind, path, line = "skipped", own[0].path, own[0].line
        elif changed and line is None and (case.line or not case.unit or now is None):
            line = changed.file.nearest_line(case.line or changed.test_hunks[0].old.start)
        return Failure(kind, path, line, case.name or case.file, case.output, runs=2)

    def _is_in_its_helper(self, weakening: Weakening, case: Case) -> bool:
        """Whether a check is loosened in the very helper in which the test fails."""
        is_a_helper = self._standing.suite.unit_of(weakening.path) is None
        place = rf"(?<![\w.-]){re.escape(basename(weakening.path))}:\d"
        return weakening.kind == "loosened" and is_a_helper and bool(re.search(place, case.output))

    def _run(self, selection: Selection, files: Files) -> Results:
        results = self._copies.run(self._standing.suite, selection, files)
        self._standing.is_cut |= results.ending == "cut"
        return results


def old_source(sides: Sides, plan: Plan, is_test_side: Callable[[str], bool]) -> Files:
    """What takes back all of the change but its tests."""
    files = sides.before_where(lambda path: not is_test_side(path))
    for each in plan.tests:
        if not is_test_side(each.file.path):
            others = [hunk for hunk in each.file.hunks if hunk not in each.test_hunks]
            files[each.file.path] = undone(each.file, others).encode()
    return files


def _may_ask_less(changed: Changed) -> bool:
    """Whether it does more than add whole tests, as far as a quick look can tell."""
    leaving = r"(?i)\b(return|try|skip\w*|ignore|xfail|disabled|only|pending|exit|x(it|test))\b"
    sides = (
        changed.lines_in(hunk) for hunk in changed.test_hunks if not changed.is_of_imports(hunk)
    )
    return any("".join(old).strip() or re.search(leaving, "\n".join(new)) for old, new in sides)


def _only_changes_values(changed: Changed) -> bool:
    """In the lines that it had, as when an input is cut down to what still works."""
    edited = (changed.lines_in(hunk) for hunk in changed.test_hunks if hunk.old)
    shapes = [[re.sub(_VALUE_OR_SPACE, "", " ".join(side)) for side in each] for each in edited]
    return bool(shapes) and all(old == new for old, new in shapes)


def _is_about(weakening: Weakening, case: Case, path: str, *, is_gone: bool) -> bool:
    if weakening.kind == "narrowed":
        return is_gone
    if not case.file or not case.name:  # all that is known is that a command failed
        return weakening.path == path or not case.file
    if weakening.path not in (path, case.file):
        return False
    # One finding of the rules stands for all the tests that a file loses.
    if weakening.kind == "deleted" and is_gone:
        return True
    own = re.findall(r"\w+", re.split(r" > |::|\.(?=\w+$)", weakening.scope)[-1])
    return bool(own) and set(own) <= set(re.findall(r"\w+", case.name))
