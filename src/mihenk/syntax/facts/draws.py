"""Values from a random generator, with whether it is seeded and what they are used for."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Literal, NamedTuple

from mihenk.syntax.assertions.listing import found_in
from mihenk.syntax.bindings import assignment_of, binding_of, uses_of, value_of
from mihenk.syntax.callees import entry_for, means
from mihenk.syntax.facts import Place, place_of, place_of_step
from mihenk.syntax.flow import loops_around
from mihenk.syntax.helpers import callers_of, name_of
from mihenk.syntax.in_force import InForce, switches
from mihenk.syntax.node import Scope
from mihenk.syntax.suites import case_around, role_of
from mihenk.syntax.values import number_of

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from mihenk.syntax.in_force import Switch
    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

# Test data; the length of a pause; a part of a name that only has to differ; a value with a name
# such as `id` or `port`, from a wide range or a narrow one; or nothing that a check can see.
# The last is for a check of what the code under test has drawn.
Use = Literal["data", "pause", "unique", "named", "no-effect", "sampled"]
_BY_WEIGHT: tuple[Use, ...] = ("data", "named", "unique", "pause", "no-effect")
_WIDE = 1_000
_LABEL = r"[A-Za-z][\w./@ -]*[-_/:.=@a-z]([#$]?\{|%[sdvx]|$)"
_TYPE_TESTS = r"\.(test|spec)-d\.|\.types?\.(test|spec)\.|(tests?/types?|type-?tests?_*)/"


class Draw(NamedTuple):
    place: Place
    # Which shared generator it draws from; nothing for one that the test has made.
    generator: str
    is_seeded: bool
    use: Use
    # It is in a benchmark or a program, and not in a test.
    is_outside_tests: bool
    # Its test asks only about types, shapes and errors.
    only_form_is_checked: bool


class Seeds(NamedTuple):
    generator: str

    def __call__(self, source: Source) -> Iterator[Switch]:
        for node, _ in switches(source, "seed"):
            entry = entry_for(node, "seed") if node.kind in ("call", "name", "member") else None
            is_its_own = entry is None or entry.get("generator", self.generator) == self.generator
            if is_its_own and (entry is None or entry.get("takes_none") or _is_fixed(node)):
                yield node, True


def draws_in(source: Source) -> Iterator[Draw]:
    for call, generator in (*_shared(source), *_faked(source)):
        is_seeded = source.once(InForce, Seeds(generator)).covers(call)
        is_seeded = is_seeded or source.once(_has_seeding_plugin)
        yield _draw(place_of_step(call), call, generator, is_seeded)
    for creation in dict.fromkeys((*source.calls("generator"), *_made_by_their_type(source))):
        yield from _of_own_generator(creation)


def sampled_checks_in(source: Source, names: Iterable[str]) -> Iterator[Draw]:
    """A check of many results within a tolerance, in each test with such a name for chance."""
    nodes = (source.at(at) for name in sorted(names) for at in source.offsets(name))
    # The name may be in the test, or be its own name or title.
    cases = (case_around(each) or (each.taker.parts[-1] if each.taker else each) for each in nodes)
    for case in dict.fromkeys(each for each in cases if isinstance(each, Scope)):
        own = (each for each in found_in(case.body) if case_around(each.place) is case)
        near = (each.place for each in own if any(c.has_a_tolerance for c in each.comparisons))
        sums = (n.kind == "loop" or source.has_word(n.name, "summing-words") for n in case.walk())
        if (check := next(near, None)) and any(sums):
            yield Draw(place_of(check), "", False, "sampled", False, False)


def _made_by_their_type(source: Source) -> Iterator[Node]:
    """`Random dice = new()`, where the name stands outside the call."""
    for word in source.packs.words_for("generator", source.vocabulary):
        found = (source.text.find("= new(", at, at + 80) for at in source.offsets(word))
        calls = (source.at(at + len("= new")) for at in found if at >= 0)
        yield from (each for each in calls if each.kind == "call" and means(each, "generator"))


def _shared(source: Source) -> Iterator[tuple[Node, str]]:
    for call in source.calls("draw"):
        entry = entry_for(call, "draw") or {}
        said = " ".join([*call.options, *(each.text for each in call.args[-1:])])
        has_generator = source.has_word(said, "generator-words") or len(call.args) > 1
        is_shuffle = (
            call.owner is not None and not has_generator and call.parts[-1].kind != "function"
        )
        is_seeded = call.name.endswith("_state") or entry.get("seed_option") in call.options
        if not is_seeded and (is_shuffle or not entry.get("shuffles")):
            yield call, entry.get("generator", "default")


def _faked(source: Source) -> Iterator[tuple[Node, str]]:
    for node in source.uses("faker"):
        assignment = assignment_of(node) if node.outermost is node and node.kind == "call" else None
        for use in uses_of(assignment) if assignment else [node]:
            binding = binding_of(use) if use.kind == "name" else None
            whole = next(
                (s for s in use.outermost.chain[len(use.chain) :] if s.kind == "call"),
                use.outermost,
            )
            is_value = (
                whole is not use and not means(whole, "seed") and not means(whole, "faker-set-up")
            )
            if is_value and not (binding and binding.is_parameter):
                yield whole, "faker"


def _of_own_generator(creation: Node) -> Iterator[Draw]:
    whole, is_seeded = creation.outermost, _is_fixed(creation)
    assignment = assignment_of(creation)
    is_used_up = creation.taker is not None and means(creation.taker, "unique-value")
    if whole is not creation or is_seeded or is_used_up:
        yield _draw(place_of(whole), whole, "", is_seeded)
        return
    chains = [use.outermost for use in uses_of(assignment)] if assignment else []
    is_seeded = any(creation.source.has_word(each.name, "seeding-words") for each in chains)
    draws = [_draw(place_of(each), each, "", is_seeded) for each in chains or [creation]]
    yield min(draws, key=lambda each: _BY_WEIGHT.index(each.use))._replace(place=place_of(creation))
    yield from (draw for draw, each in zip(draws, chains, strict=False) if each.kind == "call")


def _draw(place: Place, node: Node, generator: str, is_seeded: bool) -> Draw:
    source, case = node.source, case_around(node)
    if is_seeded:
        return Draw(place, generator, True, "data", False, False)
    names = [each.name for each in node.scopes if each.name and not each.scope]
    is_benchmark = any(name.startswith(("Benchmark", "bench_")) or name == "main" for name in names)
    is_outside = is_benchmark or (not case and source.has_word(source.path, "benchmark-words"))
    # Made-up people's names come from a short list.
    is_wide = _is_wide(node) and not (generator == "faker" and node.name.lower().endswith("name"))
    is_unique = any(means(each, "unique-value") for each in (node, node.taker) if each)
    use = "unique" if is_unique else _use(node, is_wide)
    return Draw(place, generator, False, use, is_outside, _only_checks_form(node))


def _is_fixed(seeding: Node) -> bool:
    """Whether a call is given a seed that can be given again: a constant, or one that is shown."""
    if not seeding.inputs:
        return False
    given = seeding.inputs[0]
    binding, seed = binding_of(given), value_of(given)
    if binding and binding.node.kind == "assign" and len(uses_of(binding.node)) > 1:
        return True
    # A framework that hands out the seed also prints it.
    is_handed_out = seed.name.lower().endswith("seed")
    said = " ".join(each.name for each in seed.walk())
    return is_handed_out or not seed.source.has_word(said, "varying-words")


def _is_wide(draw: Node) -> bool:
    """Whether two of its values are unlikely to be the same."""
    bounds = [
        number_of(each)
        for each in (
            *draw.args,
            *(draw.parent.parts if draw.parent and draw.parent.name == "*" else ()),
        )
        if each is not draw
    ]
    if draw.source.has_word(draw.name, "choosing-words"):
        return "k" in draw.options
    return not bounds or None in bounds or max(filter(None, bounds), default=0) >= _WIDE


def _use(value: Node, is_wide: bool, is_text: bool = False, depth: int = 3) -> Use:
    """The weightiest of the uses that the value is put to."""
    source, inner = value.source, value
    if _is_a_token(value):
        return "unique"
    for outer in value.ancestors():
        is_text = is_text or _makes_text(outer, inner)
        is_a_length = outer.kind == "call" and outer.parts[0] is not inner and _pauses(outer)
        if is_a_length or (outer.kind == "if" and _only_pauses(outer)):
            return "pause"
        if is_text and _is_labelled(outer):
            # Drawn again and again from a set range, it picks among names and is not a new one.
            picks = bool(value.args) and any(loops_around(value))
            return "named" if picks else "unique"
        if outer.kind == "op" and _always_holds(outer, value):
            return "no-effect"
        if outer.kind in ("assign", "pair", "exit", "function", "block"):
            name = _name_given(outer, inner)
            if source.has_word(name, "jitter-words", slice(-1, None)):
                return "pause"
            listed = "unique-text-words" if is_text else "unique-words"
            if source.has_word(name, listed, slice(-1, None)) or source.has_word(
                name, "unique-words", slice(-1, None)
            ):
                return "unique" if is_wide or is_text else "named"
            if outer.kind != "pair":
                uses = (
                    [_use(each, is_wide, is_text, depth - 1) for each in _passed_to(outer)]
                    if depth
                    else []
                )
                return min(uses, key=_BY_WEIGHT.index, default="data")
        inner = outer
    return "data"


def _name_given(holder: Node, value: Node) -> str:
    if isinstance(holder, Scope):
        return next((name for name, default in holder.defaults.items() if default is value), "")
    if holder.kind in ("exit", "block"):
        function = holder.scope
        is_result = (
            function is not None and function.result is not None and function.result.holds(value)
        )
        return name_of(function) if function and is_result and not role_of(function) else ""
    name = holder.name if holder.kind == "pair" else holder.parts[0].name
    is_in_markup = holder.kind == "pair" and holder.parent and holder.parent.name.startswith("jsx")
    return "id" if name == "key" and is_in_markup else name


def _passed_to(holder: Node) -> list[Node]:
    if holder.kind == "assign":
        return uses_of(holder)
    function = holder.scope
    is_result = holder.kind == "exit" and function is not None and bool(name_of(function))
    return callers_of(function) if function and is_result else []


def _pauses(call: Node) -> bool:
    is_known = means(call, "sleep") or means(call, "scheduler") or means(call, "alarm")
    return is_known or call.source.has_word(call.name, "sleep-words", slice(1))


def _only_pauses(choice: Node) -> bool:
    steps = [step for arm in choice.parts[1:] for step in arm.parts]
    return bool(steps) and all(each.kind == "call" and _pauses(each) for each in steps)


def _makes_text(node: Node, seen: Node | None = None) -> bool:
    """`seen` is a part that is known to make none, so that a long sum is read only once."""
    if node.kind == "op":
        # Text stays text, whatever is added to it.
        while node.name == node.parts[0].name == "+" and node.parts[0].kind == "op":
            if node.parts[-1].kind == "string":
                return True
            if node.parts[0] is seen:
                return False
            node = node.parts[0]
        return node.name in ("+", "%") and any(each.kind == "string" for each in node.parts)
    return node.kind == "string" or (node.kind == "call" and means(node, "makes-text"))


def _is_labelled(node: Node) -> bool:
    """`"user-" + n`, however it is written."""
    if node.kind == "call" and not means(node, "makes-text"):
        return False
    texts = (
        [node]
        if node.kind == "string"
        else [each for each in (*node.parts, node.owner) if each and each.kind == "string"]
    )
    return node.kind in ("string", "op", "call") and any(
        re.search(_LABEL, each.name[:200]) for each in texts
    )


def _is_a_token(value: Node) -> bool:
    """A raw fraction that goes straight into text has nothing to offer but being different."""
    holder = value.outermost if value.outermost is not value else value.parent
    is_fraction = value.name == "random" and not value.args
    return (
        is_fraction
        and holder is not None
        and any(map(_makes_text, holder.chain[-3:] if holder.kind == "call" else [holder]))
    ) or (
        holder is not None
        and holder.name == "toString"
        and [each.name for each in holder.args] == ["36"]
    )


def _always_holds(comparison: Node, value: Node) -> bool:
    """`Math.random() < 2`, which only keeps a compiler from knowing the result."""
    limit = (
        number_of(comparison.parts[-1]) if comparison.parts[0] is value and not value.args else None
    )
    return (
        limit is not None
        and (
            (comparison.name in ("<", "<=") and limit >= 1)
            or (comparison.name == ">=" and limit <= 0)
        )
        and value.name == "random"
    )


def _only_checks_form(draw: Node) -> bool:
    source = draw.source
    if source.grammar.language == "javascript" and re.search(_TYPE_TESTS, source.path):
        return True
    case = next(
        (each for each in draw.ancestors() if isinstance(each, Scope) and role_of(each) == "case"),
        None,
    )
    return case is not None and source.once(_asks_only_about_form, case)


def _asks_only_about_form(source: Source, case: Scope) -> bool:
    forms = source.listed("form-members")
    if source.vocabulary.words.isdisjoint(source.listed("form-signs")):
        return False
    found = list(found_in(case.body))
    return bool(found) and all(
        means(each.node.chain[0], "type-assertion")
        or all(
            c.kind in ("raises", "type")
            or any(n.name in forms for o in c.operands[:2] for n in o.chain[-2:])
            for c in each.comparisons
        )
        for each in found
    )


def _has_seeding_plugin(source: Source) -> bool:
    project, plugins = source.project, source.listed("seeding-plugins")
    texts = (project.read(path) or "" for path in source.listed("manifests") if project and plugins)
    return any(plugin in text for text in texts for plugin in plugins)
