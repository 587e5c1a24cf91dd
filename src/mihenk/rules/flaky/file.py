"""The file that the rules read. It is parsed only when its words leave a rule something to find."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from mihenk.languages import language_of, parse
from mihenk.languages.idioms import idioms_of
from mihenk.languages.suites import title_of
from mihenk.languages.tree import end, lines, start
from mihenk.languages.values import Values
from mihenk.languages.vocabulary import vocabulary_of
from mihenk.rules.catalog import text_of
from mihenk.rules.flaky.course import Course
from mihenk.rules.rule import Hit

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from ast_grep_py import SgNode

    from mihenk.languages.language import Language
    from mihenk.languages.model import Call, Scope
    from mihenk.languages.names import Names
    from mihenk.languages.source import Source
    from mihenk.rules.rule import Project


class File:
    def __init__(self, path: str, text: str, language: Language, project: Project) -> None:
        self.path, self.text, self.language, self.project = path, text, language, project
        self.idioms = idioms_of(language.name)
        self.vocabulary = vocabulary_of(text)
        self._steps: dict[int, Call | None] = {}
        self._definitions: dict[str, list[Scope]] = {}
        self._callers: dict[str, list[Call]] = {}

    @cached_property
    def source(self) -> Source:
        source = parse(self.path, self.text)
        assert source is not None
        return source

    @cached_property
    def values(self) -> Values:
        return Values(self.source)

    @cached_property
    def course(self) -> Course:
        return Course(self.source, self.idioms)

    def mentions(self, names: Names) -> bool:
        return bool(names.spellings(self.vocabulary))

    def calls(self, names: Names, where: Callable[[int], object] | None = None) -> list[Call]:
        """The calls of these, in order. `where` may rule a place out by its text alone."""
        return [step for step in self.steps(names, where) if self._is_call(step)]

    def steps(self, names: Names, where: Callable[[int], object] | None = None) -> list[Call]:
        """Like `calls`, with the members and variables that are not called."""
        spellings = names.spellings(self.vocabulary)
        if not spellings or not (where is None or any(map(where, self._offsets(spellings)))):
            return []
        aliases = (each.local for each in self.source.imports if names.fits(each.qualified))
        named = self.named({*spellings, *aliases}, where)
        return [step for step in named if self.is_among(step, names)]

    def named(
        self, words: Iterable[str], where: Callable[[int], object] | None = None
    ) -> list[Call]:
        """The calls, members and variables whose own name is written as one of these."""
        steps = map(self._step_at, filter(where or (lambda _: True), self._offsets(words)))
        return list(dict.fromkeys(filter(None, steps)))

    def callers(self, name: str) -> list[Call]:
        """The calls of a function that the file defines or imports under this name."""
        if name not in self._callers:
            self._callers[name] = [
                call for call in self.named([name]) if self._is_call(call) and _is_direct(call)
            ]
        return self._callers[name]

    def definitions(self, name: str) -> list[Scope]:
        """The functions of this name."""
        if name not in self._definitions:
            nearby = (self.source.finder.nodes_at(at)[:2] for at in self.vocabulary.offsets(name))
            nodes = (nodes[-1].field("value") or nodes[-1] for nodes in nearby)
            functions = (node for node in nodes if node.kind() in self.language.functions)
            scopes = filter(None, map(self.source.scope_at, functions))
            self._definitions[name] = [scope for scope in scopes if scope.name == name]
        return self._definitions[name]

    def is_among(self, call: Call, names: Names) -> bool:
        if call in names:
            return True
        wildcards = () if call.receiver else self._wildcard_modules
        return any(names.fits(f"{module}.{call.callee}") for module in wildcards)

    def is_shadowed(self, call: Call) -> bool:
        """Whether the chain starts at a variable, as `random.choice()` may."""
        first = call.chain[0]
        step = self.language.step(first.node) if first.called else None
        return self.values.is_variable(step.inner if step and step.inner else first.node)

    def neighbour(self, path: str) -> File | None:
        text, language = self.project.tree.read(path), language_of(path)
        return File(path, text, language, self.project) if text and language else None

    def hit(
        self,
        rule: str,
        place: SgNode | tuple[SgNode, int, int],
        description: str = "default",
        advice: str = "",
        **values: str,
    ) -> Hit:
        """At a node, or at some lines near it. `advice` outranks that for the framework."""
        node, first, last = place if isinstance(place, tuple) else (place, *lines(place))
        offered = text_of(rule, "en").suggestion
        fitting = (advice, *self._frameworks, self.language.name, "default")
        suggestion = next(key for key in fitting if key in offered)
        scope = " > ".join(self.titles(node))
        return Hit(rule, self.path, first, last, scope, description, suggestion, values)

    def own_lines(self, call: Call) -> tuple[SgNode, int, int]:
        """Those of one step, without the steps before it in a chain of several lines."""
        first, last = lines(call.node)
        if call.receiver:
            before = end(call.receiver.node)
            name = self.text.find(call.name, before, end(call.node))
            first = lines(call.receiver.node)[1] + self.text.count("\n", before, max(name, before))
        return call.node, first, last

    def titles(self, node: SgNode) -> list[str]:
        """The names of the suites, tests and functions around a node, outermost first."""
        scope = self.source.scope_at(node)
        return list(filter(None, map(self._title, reversed(scope.outward)))) if scope else []

    def _title(self, scope: Scope) -> str:
        if scope.name or not self.source.role_of(scope):
            return scope.name
        call = self.source.taker(scope.node)
        return title_of(self.source, call) if call else ""

    def _offsets(self, words: Iterable[str]) -> list[int]:
        return sorted(offset for word in words for offset in self.vocabulary.offsets(word))

    def _step_at(self, offset: int) -> Call | None:
        if offset not in self._steps:
            node = self.source.finder.step_at(offset)
            self._steps[offset] = self.source.read(node) if node else None
        return self._steps[offset]

    def _is_call(self, step: Call) -> bool:
        if step.called or not self.language.has_bare_calls or step.receiver:
            return step.called
        before = self.text[max(0, start(step.node) - 9) : start(step.node)]
        is_declared = before.endswith(("def ", "def self.")) or self.values.is_target(step.node)
        return not is_declared and not self.values.is_variable(step.node)

    @cached_property
    def _wildcard_modules(self) -> list[str]:
        return [each.module for each in self.source.imports if each.name == "*"]

    @cached_property
    def _frameworks(self) -> list[str]:
        return [name for sign, name in self.idioms.frameworks if sign in self.text]


def _is_direct(call: Call) -> bool:
    """Whether it is called by name, on the test itself, or on a class or module."""
    owner = call.receiver
    if owner is None:
        return True
    if owner.called or owner.name in ("self", "this", "$this", "cls", "static"):
        return not owner.called
    return owner.name[:1].isupper() or owner.callee != owner.node.text() or "util" in owner.name
