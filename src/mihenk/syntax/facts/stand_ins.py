"""Code in a test file that takes the place of the project's own: a stub, or a copy."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, NamedTuple

from mihenk.syntax import UnreadableError
from mihenk.syntax.assertions.listing import found_in
from mihenk.syntax.bindings import binding_of, bindings_in, uses_of
from mihenk.syntax.callees import means
from mihenk.syntax.facts import Place, place_of
from mihenk.syntax.helpers import definition_of, is_support
from mihenk.syntax.node import Scope
from mihenk.syntax.source import source_of
from mihenk.syntax.vocabulary import Vocabulary
from mihenk.syntax.words import words

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.changes import Change, FileChange
    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

_MOST_LINES = 60
_OF_A_TEST = ("test", "tests", "spec")


class StandIn(NamedTuple):
    place: Place
    kind: Literal["copy", "stub"]
    name: str


def new_stand_ins(file: FileChange, change: Change) -> list[StandIn]:
    """The old side is parsed only to settle a doubt, and never while the new one's tree is held."""
    with suppress(UnreadableError):
        defined, sure, stubs = _in_added_lines(file, change)
        old = source_of(file.old_path, file.old_text or "", change.before)
        if old:
            stubs = [each for each in stubs if each.name not in old.once(_stubbed)]
            return [*_copies(defined, old, file.path), *sure, *stubs]
    return []


def _in_added_lines(file: FileChange, change: Change) -> list[list[StandIn]]:
    new = source_of(file.path, file.new_text or "", change.after)
    if new is None:
        return [[], [], []]
    old = Vocabulary(file.old_text or "")
    kinds = (_definitions(new), (*_doubles(file, old, new), *_overrides(new)), _stubs(new))
    return [[each for each in kind if file.adds_within(*each.place[:2])] for kind in kinds]


def _definitions(source: Source) -> Iterator[StandIn]:
    for name, (*_, latest) in bindings_in(source.root).items():
        if isinstance(latest.value, Scope):
            yield StandIn(place_of(latest.node, latest.node.lines[0]), "stub", name)


def _copies(defined: list[StandIn], old: Source, path: str) -> Iterator[StandIn]:
    """What the file used to import, and now defines."""
    for each in defined:
        before = bindings_in(old.root).get(each.name) if old.offsets(each.name) else None
        was = before[-1].value if before else None
        if was and was.kind == "module" and not is_support(was.name):
            calls = old.named([each.name])[:_MOST_LINES]
            is_the_unit = _is_the_unit(was.name, path) or any(map(_is_the_subject, calls))
            yield each._replace(kind="copy") if is_the_unit else each


def _is_the_subject(call: Node) -> bool:
    """Not so a call that makes an input, or the expected value."""
    first = (each for found in found_in(call.statement) for each in found.comparisons)
    return any(each.operands[0].origin is call for each in first if each.operands)


def _stubbed(source: Source) -> set[str]:
    return {each.name for each in _stubs(source)}


def _doubles(file: FileChange, old: Vocabulary, new: Source) -> Iterator[StandIn]:
    """A new type of the file's own, whose methods a test calls in place of another's.

    One that is handed to anything stands in for a dependency.
    """
    ends = (new.at(new.offset_of(line + 1) - 2) for line in file.added[:_MOST_LINES])
    statements = dict.fromkeys(
        each.statement for each in ends if each.kind != "block" or each.parent
    )
    scopes = dict.fromkeys(n for each in statements for n in each.walk() if isinstance(n, Scope))
    for method in (each for each in scopes if each.kind == "function" and each.name):
        owner = method.scope if method.scope and method.scope.kind == "class" else None
        kind = owner.name if owner else "".join(re.findall(r"(\w+)\)$", method.modifiers))
        if not old.offsets(method.name) or (kind in old.words) or not (owner or kind):
            continue
        hands_on = len(new.offsets(method.name, method)) > 1
        for call in new.named([method.name]) if not hands_on else ():
            made = binding_of(call.owner) if call.owner and new.is_call(call) else None
            value = made.value if made else None
            is_one = value is not None and (value.name == kind or value.holds(method))
            if made and is_one and all(use.outermost is not use for use in uses_of(made.node)):
                yield StandIn(place_of(made.node, made.node.lines[0]), "copy", method.name)


def _overrides(source: Source) -> Iterator[StandIn]:
    """A subclass of the class under test, whose own method a test then calls."""
    names = (word for word in source.vocabulary.words if _is_the_unit(word, source.path))
    for offset in (at for name in names for at in source.offsets(name)):
        named = source.at(offset)
        classes = (each for each in (named, *named.outermost.parts) if isinstance(each, Scope))
        for subclass in (each for each in classes if each.kind == "class"):
            if _is_the_unit(" ".join(subclass.parameters) or named.name, source.path):
                for method in filter(_is_called_from_outside, subclass.body.parts):
                    yield StandIn(place_of(method, method.lines[0]), "stub", method.name)


def _is_called_from_outside(method: Node) -> bool:
    calls = method.source.named([method.name]) if method.kind == "function" and method.name else ()
    return any(call.kind == "call" and definition_of(call) is None for call in calls)


def _stubs(source: Source) -> Iterator[StandIn]:
    """Those on the module or class that the file is named for."""
    for call in source.calls("mocks-module"):
        module = call.args[0].name if call.args else ""
        if module.startswith((".", "@", "~")) and _is_the_unit(module, source.path):
            yield StandIn(place_of(call, call.lines[0]), "stub", module)
    for call in source.calls("mock"):
        made = () if means(call, "patch") else call.args[:1]  # `spy(new Fees())`
        names = (each.name for given in made for each in given.walk() if each.kind == "name")
        if name := next((each for each in names if _is_the_unit(each, source.path)), ""):
            yield StandIn(place_of(call, call.lines[0]), "stub", name)
    for call in source.calls("patch"):
        if name := _patched_member(call):
            yield StandIn(place_of(call, call.lines[0]), "stub", name)


def _patched_member(call: Node) -> str:
    """The `tax` of `patch("shop.cart.tax")`, or of `allow(subject).to receive(:tax)`."""
    source = call.source
    said = [each.text for each in call.args[:2] if each.kind in ("string", "name", "member")]
    only = call.args[0].name if len(call.args) == 1 and call.args[0].kind == "name" else ""
    if only in source.listed("names-the-unit") or _is_the_unit(only, source.path):
        return next((each.name for each in call.outermost.walk() if each.kind == "string"), "")
    # A second argument that is no text is what takes its place.
    target = said if call.args[1:] and call.args[1].kind == "string" else said[:1]
    *owners, name = re.findall(r"\w+", " ".join(target)) or [""]
    return name if owners and _is_the_unit(owners[-1], source.path) else ""


def _is_the_unit(name: str, path: str) -> bool:
    """Whether a module or class is the one that the test file is named for."""
    stem = path.rpartition("/")[2].partition(".")[0]
    own = "".join(word for word in words(stem) if word not in _OF_A_TEST)
    return bool(own) and own in ("".join(words(part)) for part in re.split(r"[./ ]", name))
