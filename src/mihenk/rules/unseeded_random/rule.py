"""Test data from a generator that has no fixed seed."""

from __future__ import annotations

import re
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from mihenk.languages.names import ends_with_word, has_word, starts_with_word
from mihenk.languages.tree import end, parts, start, text_of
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
_JITTER = "sleep delay jitter wait pause backoff timeout latency"
# The last word of a name for something that only has to differ, and for text that only has to.
_UNIQUE = "port id uid uuid guid suffix prefix salt nonce name email username token"
_UNIQUE_TEXT = "key path dir file filename url topic channel queue db table bucket unique slug"
_MAKES_TEXT = (
    r"""toString|to_s|Itoa|Sprint|\bstr\(|format|[#$]\{|^[f$]["']|["'`] *[+.%] |[+.] *["'`]"""
)
_LABELLED = r"""[A-Za-z][\w./@ -]*[-_/:.=@a-z]((["'] *[+.] *|[#$]?\{)|%[sdvx])"""
_TYPE_TEST_PATHS = r"\.(test|spec)-d\.|\.types?\.(test|spec)\.|(tests?/types?|type-?tests?_*)/"
_ABOUT_FORM = r"^(raises|warns)|\.(shape|dtypes?|ndim|size|flags|chunks)\b|\b(isinstance|type)\("
_ALWAYS_TRUE = r"[\w.]+\(\) *(<=? *[1-9]\d*|>= *0)"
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
    source = file.values.resolve(seed)
    # A framework that hands out the seed also prints it.
    is_handed_out = ends_with_word(file.source.read(source).name, "seed")
    return is_handed_out or not re.search(_VARIES, source.text())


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
    if has_word(file.path, "bench benchmark benchmarks") and not file.course.case_around(draw):
        return False
    if _is_harmless(file, draw) or _only_checks_types(file, draw) or _only_checks_form(file, draw):
        return False
    assignment = file.values.assignment_of(draw)
    uses = file.values.uses(assignment) if assignment else []
    if not uses and scope and scope.name and _is_returned(file, draw):
        uses = [call.node for call in file.callers(scope.name)]
    return not uses or not all(_is_harmless(file, use) for use in uses)


def _is_returned(file: File, draw: SgNode) -> bool:
    return file.course.statement(draw).text().startswith("return ")


def _only_checks_types(file: File, draw: SgNode) -> bool:
    """Such a test draws only to keep the compiler from knowing the value."""
    if file.language.name != "javascript":
        return False
    if re.search(_TYPE_TEST_PATHS, file.path):
        return True
    case = file.course.case_around(draw)
    code = case.node.text() if case else ""
    return bool(re.search(r"(expect|assert)Type", code)) and not re.search(r"expect\(", code)


def _only_checks_form(file: File, draw: SgNode) -> bool:
    """An array of filler, in a test that asks only about shapes, types and errors."""
    is_array = {"numpy", "torch"} & file.vocabulary.words
    case = file.course.case_around(file.language.decorated(draw) or draw) if is_array else None
    checks = re.findall(r"\b(?:assert|raises|warns).*", case.node.text()) if case else []
    return bool(checks) and all(re.search(_ABOUT_FORM, check) for check in checks)


def _is_harmless(file: File, value: SgNode) -> bool:
    """Whether the value only makes a name unique, picks a port or varies a pause."""
    if _is_a_token(file, value):
        return True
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
        if "toString(36)" in head or re.fullmatch(_ALWAYS_TRUE, head):
            return True
        if outer == statement:
            break
    function = file.source.scope_at(value)
    name = function.name if function and not file.course.role(function) else ""
    return ends_with_word(name, _UNIQUE) or (is_text and ends_with_word(name, _UNIQUE_TEXT))


def _is_a_token(file: File, value: SgNode) -> bool:
    """A raw fraction that goes straight into text has nothing to offer but being different."""
    if value.text() not in ("Math.random()", "random.random()"):
        return False
    before = file.text[max(0, start(value) - 8) : start(value)]
    after = file.text[end(value) : end(value) + 10]
    return after.startswith(".toString(") or (
        re.search(r"""(\$\{|["'`] \+ |\b[Ss]tr(ing)?\()$""", before) is not None
        and not re.match(r" *[*<>]", after)
    )


def _purpose(file: File, node: SgNode, value: SgNode) -> str:
    """The name that this node gives to the value inside it."""
    kind, language = node.kind(), file.language
    if kind in language.assignments:
        return next((each.target.text() for each in language.assigned(node)), "")
    if kind.endswith("parameter") or kind == "assignment_pattern":
        return text_of(parts(node)[0])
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
