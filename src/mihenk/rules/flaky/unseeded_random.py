"""Test data from a generator that has no fixed seed."""

from __future__ import annotations

import re
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from mihenk.languages.names import ends_with_word, has_word, starts_with_word
from mihenk.languages.tree import parts, text_of
from mihenk.rules.flaky.arrangements import Arrangement, switches

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from mihenk.languages.idioms import Generator
    from mihenk.languages.model import Call
    from mihenk.rules.flaky.arrangements import Switch
    from mihenk.rules.flaky.file import File
    from mihenk.rules.rule import Hit, Project

ID = "unseeded-random"

_VARIES = r"(?i)\b(now|time\w*|nano\w*|\w*Millis|tickcount|rand\w*|urandom|getpid|None|null|nil)\b"
_JITTER = "sleep delay jitter wait pause backoff timeout"
# The last word of a name for something that only has to differ, and for text that only has to.
_UNIQUE = "port id uid uuid guid suffix prefix nonce name email username token"
_UNIQUE_TEXT = "key path dir file filename url topic channel queue db table bucket unique slug"
_MAKES_TEXT = r"""toString|to_s|Itoa|Sprint|\bstr\(|format|[#$]\{|["'`] *[+.%] |[+.] *["'`]"""
_LABELLED = r"""[A-Za-z][\w./@ -]*[-_/:.=@a-z]((["'] *[+.] *|[#$]?\{)|%[sdvx])"""
_SETS_A_GENERATOR_UP = "seed setseed setstate getstate"


def check(file: File) -> Iterator[Hit]:
    for generator in file.idioms.shared_generators:
        draws = [call for call in _draws(file, generator) if _is_test_data(file, call.node)]
        if draws and not _has_seeding_plugin(file.project, file.idioms.seeding_plugins):
            seeded = Arrangement(file, partial(_seeds, generator))
            for call in draws:
                if not seeded.covers(call.node):
                    yield file.hit(ID, file.own_lines(call), advice=generator.advice)
    for call in file.calls(file.idioms.generators):
        if not _is_fixed(file, call):
            yield from _own_generator(file, call)


def _draws(file: File, generator: Generator) -> Iterator[Call]:
    for call in file.calls(generator.draws):
        if not call.name.endswith("_state") and not file.is_shadowed(call):
            yield call
    for call in file.calls(generator.shuffles):
        given = " ".join([*call.keywords, *(each.text() for each in call.args[-1:])])
        has_generator = has_word(given, "random rng rnd rand prng") or len(call.args) > 1
        if call.receiver and not has_generator and not call.block:
            yield call


def _seeds(generator: Generator, file: File) -> Iterator[Switch]:
    for node, _ in switches(file, generator.seeds, patched=r"rand\w*"):
        call = file.source.read(node)
        if (
            call not in generator.seeds
            or not has_word(call.name, "seed srand")
            or (call.called and _is_fixed(file, call))
        ):
            yield node, True


def _is_fixed(file: File, seeding: Call) -> bool:
    """Whether a call is given a seed that can be given again: a constant, or one that is shown."""
    if not seeding.inputs:
        return False
    seed = seeding.inputs[0]
    assignment = file.values.assignment(seed)
    if assignment and len(file.values.uses(assignment)) > 1:
        return True
    return not re.search(_VARIES, file.values.resolve(seed).text())


def _own_generator(file: File, creation: Call) -> Iterator[Hit]:
    whole = file.source.outermost(creation)
    if whole is not creation:
        if _is_test_data(file, whole.node):
            yield file.hit(ID, whole.node, "generator")
        return
    assignment = file.values.assignment_of(creation.node)
    uses = [file.source.read(use) for use in file.values.uses(assignment)] if assignment else []
    chains = [file.source.outermost(use) for use in uses]
    if any(has_word(each.name, _SETS_A_GENERATOR_UP) for each in chains):
        return
    draws = [each for each in chains if _is_test_data(file, each.node)]
    if draws or (not uses and _is_test_data(file, creation.node)):
        yield file.hit(ID, creation.node, "generator")
    yield from (file.hit(ID, each.node, "generator") for each in draws if each.called)


def _is_test_data(file: File, draw: SgNode) -> bool:
    scope = file.source.scope_at(draw)
    names = [each.name for each in scope.outward if each.name] if scope else []
    if any(has_word(name, "benchmark bench main") for name in names):
        return False
    if _is_harmless(file, draw):
        return False
    assignment = file.values.assignment_of(draw)
    uses = file.values.uses(assignment) if assignment else []
    return not uses or not all(_is_harmless(file, use) for use in uses)


def _is_harmless(file: File, value: SgNode) -> bool:
    """Whether the value only makes a name unique, picks a port or varies a pause."""
    statement = file.course.statement(value)
    is_text = False
    for outer in (value, *value.ancestors()):
        head = outer.text()[:300]
        is_text = is_text or re.search(_MAKES_TEXT, head) is not None
        name = _purpose(file, outer, value)
        if starts_with_word(name, _JITTER) or ends_with_word(name, f"{_JITTER} {_UNIQUE}"):
            return True
        if is_text and (ends_with_word(name, _UNIQUE_TEXT) or _is_label(file, outer)):
            return True
        if "toString(36)" in head or re.fullmatch(r"[\w.]+\(\) *<=? *[1-9]\d*", head):
            return True
        if outer == statement:
            break
    function = file.source.scope_at(value)
    name = function.name if function and not file.course.role(function) else ""
    return ends_with_word(name, _UNIQUE) or (is_text and ends_with_word(name, _UNIQUE_TEXT))


def _purpose(file: File, node: SgNode, value: SgNode) -> str:
    """The name that this node gives to the value inside it."""
    kind, language = node.kind(), file.language
    if kind in language.assignments:
        return next((each.target.text() for each in language.assigned(node)), "")
    if kind in language.calls and node != value:
        name = file.source.read(node).name
        return name if has_word(name, _JITTER) else ""
    is_pair = kind in ("pair", "keyword_argument", "keyed_element", "jsx_attribute")
    if is_pair or (kind == "array_element_initializer" and len(parts(node)) > 1):
        name = text_of(parts(node)[0])
        return "id" if kind == "jsx_attribute" and name == "key" else name
    return ""


def _is_label(file: File, node: SgNode) -> bool:
    """`"user-" + n`, however it is written."""
    text = node.text()[:200]
    if node.kind() in file.language.calls:
        is_text = re.search(r"(?i)format|sprintf", file.source.read(node).name)
    else:
        is_text = re.match(r"""[f$]?["'`]""", text)
    return bool(is_text and re.search(_LABELLED, text))


@lru_cache(maxsize=8)
def _has_seeding_plugin(project: Project, plugins: tuple[tuple[str, str], ...]) -> bool:
    return any(plugin in (project.tree.read(manifest) or "") for plugin, manifest in plugins)
