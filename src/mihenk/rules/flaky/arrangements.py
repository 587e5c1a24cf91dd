"""Where something that a test arranges is in force: a seed, fake timers or a stopped clock."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_right
from functools import cached_property
from typing import TYPE_CHECKING

from mihenk.languages.language import folders_above
from mihenk.languages.names import has_word
from mihenk.languages.tree import contains, start

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call, Scope
    from mihenk.languages.names import Names
    from mihenk.rules.flaky.file import File

    # A place where an arrangement is made (True) or undone (False).
    Switch = tuple[SgNode, bool]

# How many helpers deep an arrangement, or a use of it, is followed, and through how many calls.
_DEPTH = 2
_MOST_CALLERS = 30
_FROM_THE_START = -1


class Arrangement:
    def __init__(self, file: File, switches: Callable[[File], Iterable[Switch]]) -> None:
        self._file, self._find = file, switches
        # By the scope that they govern, or None for the file; sorted by offset.
        self._switches: dict[Scope | None, list[tuple[int, bool]]] = {}
        self._fixtures: set[str] = set()
        self._followed: set[tuple[Scope, bool]] = set()
        for node, is_on in switches(file):
            self._record(node, is_on, _DEPTH)
        for listed in self._switches.values():
            listed.sort()
        self._helpers: dict[Scope, bool] = {}

    def covers(self, node: SgNode, depth: int = _DEPTH) -> bool:
        scope = self._file.source.scope_at(node)
        outward = scope.outward if scope else []
        for each in (*outward, None):
            switches = self._switches.get(each, [])
            if index := bisect_right(switches, (start(node), True)):
                return switches[index - 1][1]
            if each and not each.is_class and self._requests_fixture(each):
                return True
        if any(each.covers_all for each in self._inherited):
            return True
        helper = next((s for s in reversed(outward) if s.name and not s.is_class), None)
        if not self._switches or not helper or not depth or self._file.course.role(helper):
            return False
        if helper not in self._helpers:
            callers = self._callers(helper)
            self._helpers[helper] = all(self.covers(each.node, depth - 1) for each in callers)
        return self._helpers[helper]

    @property
    def covers_all(self) -> bool:
        return any(is_on for _, is_on in self._switches.get(None, []))

    def _record(self, node: SgNode, is_on: bool, depth: int) -> None:
        file = self._file
        scope = file.source.scope_at(node)
        if decorated := file.language.decorated(node):
            self._switches.setdefault(file.source.scope_at(decorated), []).append(
                (_FROM_THE_START, is_on)
            )
            return
        self._switches.setdefault(scope, []).append((start(node), is_on))
        owner = file.course.owner(node)
        if owner is None or owner.is_class or (owner, is_on) in self._followed:
            return
        role = file.course.role(owner)
        if role == "case" or not is_on:
            return
        self._followed.add((owner, is_on))
        if role == "hook" or _is_constructor(owner):
            self._record_hook(owner)
        elif owner.name and depth:
            for call in self._callers(owner):
                self._record(call.node, is_on, depth - 1)

    def _record_hook(self, hook: Scope) -> None:
        source = self._file.source
        call = source.taker(hook.node)
        decorators = source.decorators(hook)
        names = " ".join([hook.name, *(each.name for each in (call, *decorators) if each)])
        if has_word(names, "after tear teardown cleanup"):
            return
        if has_word(names, "fixture") and not any("autouse" in d.keywords for d in decorators):
            self._fixtures.add(hook.name)
            return
        is_global = (
            call is not None and call.receiver is not None and call.receiver.name == "config"
        )
        governed = None if is_global else hook.parent
        self._switches.setdefault(governed, []).append((_FROM_THE_START, True))
        if governed and governed.is_class:
            for heir in self._heirs(governed):
                self._switches.setdefault(heir, []).append((_FROM_THE_START, True))

    def _heirs(self, parent: Scope) -> Iterator[Scope]:
        for step in self._file.named([parent.name])[:_MOST_CALLERS]:
            scope = self._file.source.scope_at(step.node)
            if scope and scope.is_class and not contains(scope.body, step.node):
                yield scope

    def _requests_fixture(self, function: Scope) -> bool:
        fixtures = self._fixtures.union(*(each._fixtures for each in self._inherited))
        if not fixtures:
            return False
        decorators = self._file.source.decorators(function)
        used = re.findall(r"\w+", " ".join(each.node.text() for each in decorators))
        return not fixtures.isdisjoint([*self._file.values.parameters(function), *used])

    def _callers(self, function: Scope) -> list[Call]:
        callers = self._file.callers(function.name)[:_MOST_CALLERS]
        return [call for call in callers if not contains(function.node, call.node)]

    @cached_property
    def _inherited(self) -> list[Arrangement]:
        """What the files that set up every test in this folder arrange."""
        file = self._file
        paths = (
            posixpath.join(folder, name)
            for folder in folders_above(file.path)
            for name in file.idioms.setup_files
        )
        others = (file.neighbour(path) for path in paths if path != file.path)
        return [Arrangement(other, self._find) for other in others if other]


def switches(
    file: File, on: Names, off: Names | None = None, patched: str = ""
) -> Iterator[Switch]:
    """The uses of these names, and the patches whose arguments have one of the `patched` words."""
    for step in file.steps(on):
        if not any("import" in each.kind() for each in step.node.ancestors()[:3]):
            yield step.node, True
    if off:
        yield from ((call.node, False) for call in file.calls(off))
    if patched and file.mentions(file.idioms.patches):
        names_target = re.compile(rf"""[^\n]*\n?[^\n]*['".:( ](?i:{patched})\b""").match
        for call in file.calls(
            file.idioms.patches, lambda at: names_target(file.text, at, at + 200)
        ):
            if re.search(rf"(?i)\b({patched})\b", file.source.outermost(call).node.text()[:200]):
                yield call.node, True


def fake_timers(file: File) -> Iterator[Switch]:
    return switches(file, file.idioms.fake_timers, file.idioms.real_timers, "sleep|setTimeout")


def _is_constructor(scope: Scope) -> bool:
    return scope.parent is not None and scope.parent.is_class and scope.name == scope.parent.name
