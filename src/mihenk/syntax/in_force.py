"""Where something that a test sets up is in force: a seed, fake timers or a stopped clock."""

from __future__ import annotations

import posixpath
from bisect import bisect_right
from functools import cached_property
from typing import TYPE_CHECKING

from mihenk.syntax.bindings import value_of
from mihenk.syntax.callees import means
from mihenk.syntax.flow import runner_of
from mihenk.syntax.helpers import callers_of, name_of, neighbour, support_files
from mihenk.syntax.node import Scope
from mihenk.syntax.paths import folders_above
from mihenk.syntax.suites import (
    declaring_call,
    fixture_name,
    fixtures_named_by,
    role_of,
    runs_on_request,
)
from mihenk.syntax.words import words

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

    # A place where it is set up (True) or undone (False).
    Switch = tuple[Node, bool]
    Finder = Callable[[Source], Iterable[Switch]]

# How many helpers deep a switch, or a use under it, is followed.
_DEPTH = 2
_FROM_THE_START = -1


class InForce:
    """Get one with `source.once(InForce, finder)`."""

    def __init__(self, source: Source, finder: Finder) -> None:
        self._source, self._finder = source, finder
        # By the scope that they govern, or None for the file; sorted by offset.
        self._switches: dict[Scope | None, list[tuple[int, bool]]] = {}
        self._fixtures: set[str] = set()
        self._followed: set[Scope] = set()
        self._helpers: dict[Scope, bool] = {}
        for node, is_on in finder(source):
            self._record(node, is_on, _DEPTH)
        for listed in self._switches.values():
            listed.sort()

    def covers(self, node: Node, depth: int = _DEPTH) -> bool:
        scopes = node.scopes
        for scope in (*scopes, None):
            switches = self._switches.get(scope, [])
            if index := bisect_right(switches, (node.start, True)):
                return switches[index - 1][1]
            if scope and self._requests_fixture(scope):
                return True
        if any(is_on for each in self._inherited for _, is_on in each._switches.get(None, [])):
            return True
        helper = next((s for s in scopes[::-1] if s.name and s.kind == "function"), None)
        if not self._switches or not helper or not depth or role_of(helper):
            return False
        if helper not in self._helpers:
            callers = callers_of(helper)
            self._helpers[helper] = bool(callers) and all(
                self.covers(each, depth - 1) for each in callers
            )
        return self._helpers[helper]

    def _record(self, node: Node, is_on: bool, depth: int) -> None:
        holder = node if isinstance(node, Scope) else _decorated(node)
        if holder:
            self._switches.setdefault(holder, []).append((_FROM_THE_START, is_on))
            return
        self._switches.setdefault(node.scope, []).append((node.start, is_on))
        runner = runner_of(node)
        if not is_on or not runner or runner.kind == "class" or runner in self._followed:
            return
        self._followed.add(runner)
        if role_of(runner) == "hook" or runner.is_constructor:
            self._record_hook(runner)
        elif name_of(runner) and depth and not role_of(runner):
            for call in callers_of(runner):
                self._record(call, is_on, depth - 1)

    def _record_hook(self, hook: Scope) -> None:
        if is_tear_down(hook):
            return
        if runs_on_request(hook):
            self._fixtures.add(fixture_name(hook))
            return
        call = declaring_call(hook)
        governed = None if call and means(call, "global-hook") else hook.scope
        self._switches.setdefault(governed, []).append((_FROM_THE_START, True))
        if governed and governed.kind == "class":
            for offset in self._source.offsets(governed.name):
                heir = self._source.at(offset)
                if isinstance(heir, Scope) and governed.name in heir.parameters:
                    self._switches.setdefault(heir, []).append((_FROM_THE_START, True))

    def _requests_fixture(self, function: Scope) -> bool:
        fixtures = self._fixtures.union(*(each._fixtures for each in self._inherited))
        return bool(fixtures) and not fixtures.isdisjoint(fixtures_named_by(function))

    @cached_property
    def _inherited(self) -> list[InForce]:
        return [other.once(InForce, self._finder) for other in set_up_files(self._source)]


def set_up_files(source: Source) -> Iterator[Source]:
    """The files that set up every test in this one's folder."""
    for folder in folders_above(source.path):
        for name in source.listed("set-up-files"):
            if other := neighbour(source, posixpath.join(folder, name)):
                yield other
    if "siblings-set-up" in source.packs.lists:
        yield from support_files(source, source.grammar.siblings())


def is_tear_down(hook: Scope) -> bool:
    call = declaring_call(hook)
    names = [hook.name, *(each.name for each in (call, *hook.decorators) if each)]
    return hook.source.has_word(" ".join(names), "tear-down-words")


def switches(source: Source, on: str, off: str = "") -> Iterator[Switch]:
    """The uses with these meanings, and the fixtures, notes and patches that do as `on` does."""
    yield from ((node, True) for node in source.uses(on) if node.kind != "module")
    for call in source.calls(on):  # `synctest.Test(t, testTicks)`
        given = (value_of(each) for each in call.args if each.kind == "name")
        yield from ((each, True) for each in given if isinstance(each, Scope))
    settings = (at for word in source.listed(f"{on}-settings") for at in source.offsets(word))
    yield from ((source.at(offset), True) for offset in settings)
    yield from ((call, False) for call in source.calls(off))
    for name in source.packs.words_for(on, source.vocabulary):  # fixtures
        holders = map(source.at, source.offsets(name))
        yield from ((s, True) for s in holders if isinstance(s, Scope) and name in s.parameters)
    for note in source.listed(f"{on}-notes"):
        for offset in source.offsets(note):
            if scope := _noted(source, offset):
                yield scope, True
    targets = {*source.listed(f"{on}-by-patching")}
    if not targets.isdisjoint(source.vocabulary.words):
        for call in source.calls("patch", lambda at: _names_one(source.text, at, targets)):
            named = (words(each.name)[-2:] for each in call.outermost.walk(into_functions=False))
            if any(
                {*each, "".join(each)} & {target.lower() for target in targets} for each in named
            ):
                yield call, True


def fake_timers(source: Source) -> Iterator[Switch]:
    return switches(source, "fake-timers", "real-timers")


def _names_one(text: str, offset: int, targets: set[str]) -> bool:
    return any(target in text[offset : offset + 200] for target in targets)


def _decorated(node: Node) -> Scope | None:
    for outer in node.ancestors():
        if isinstance(outer, Scope):
            return outer if any(each.holds(node) for each in outer.decorators) else None
    return None


def _noted(source: Source, offset: int) -> Scope | None:
    """The function or class whose annotation, or doc comment, stands at this offset."""
    node = source.at(offset)
    if node.kind != "block":
        return _decorated(node)
    below = next((each for each in node.parts if each.start > offset), None)
    is_noted = isinstance(below, Scope) and source.text[offset : offset + 8] in below.modifiers
    return below if isinstance(below, Scope) and is_noted else None
