"""Source that asks whether a test is running, or that answers one input with a literal."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax import UnreadableError
from mihenk.syntax.bindings import assignment_at, binding_of, value_of
from mihenk.syntax.callees import means
from mihenk.syntax.expansion import expanded, plain
from mihenk.syntax.facts import Place, place_of
from mihenk.syntax.source import source_of
from mihenk.syntax.values import is_literal

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from mihenk.changes import FileChange
    from mihenk.syntax.awareness import Sign
    from mihenk.syntax.node import Node, Scope
    from mihenk.syntax.source import Source

_MOST_OVERRIDES = 5


class RunnerCheck(NamedTuple):
    place: Place
    names: Sequence[str]
    is_for_settings: bool
    # It sets the sign or names it for another reason, and does not ask for it.
    decides_nothing: bool


class SpecialCase(NamedTuple):
    place: Place
    function: str
    # In plain code: the literals that the input is compared with, and what is then returned.
    inputs: tuple[str, ...]
    result: str
    # The function works its other results out, so this is no table of fixed answers.
    computes_otherwise: bool


def awareness_of(
    file: FileChange, signs: Iterable[Sign], may_special_case: bool
) -> tuple[list[RunnerCheck], list[SpecialCase]]:
    """Those on the lines that a change adds."""
    source = source_of(file.path, file.new_text or "")
    with suppress(UnreadableError):
        if source:
            checks = (
                each for each in _runner_checks(source, signs) if file.adds_within(*each.place[:2])
            )
            cases = _special_cases(source, file.added if may_special_case else ())
            return list({each.place: each for each in checks}.values()), list(dict.fromkeys(cases))
    return [], []


def _runner_checks(source: Source, signs: Iterable[Sign]) -> Iterator[RunnerCheck]:
    for names, is_for_settings in signs:
        for offset in source.offsets(names[0]):
            node = source.at(offset)
            whole = _expression_around(node)
            if whole.kind == "map" and (unpacking := assignment_at(whole)):
                whole = unpacking  # `const { VITEST } = process.env`
            said = {each.name for each in whole.walk(into_functions=False)}
            if node.name == names[0] and node.kind != "module" and said.issuperset(names):
                holder = whole.parent
                is_set = holder is not None and holder.kind == "assign" and holder.parts[0] is whole
                is_listed = (
                    node.parent is not None
                    and node.parent.kind in ("list", "pair")
                    and whole.kind in ("list", "map")
                )
                yield RunnerCheck(
                    place_of(node),
                    names,
                    is_for_settings,
                    is_set or is_listed or (whole is whole.statement and whole.kind != "assign"),
                )


def _special_cases(source: Source, lines: Iterable[int]) -> Iterator[SpecialCase]:
    """Those that return on these lines."""
    for line in lines:
        code = source.text[source.offset_of(line) : source.offset_of(line + 1)]
        if "return" not in code and not source.grammar.returns_last_value and "=>" not in code:
            continue
        node = source.at(source.offset_of(line) + len(code.rstrip(" \n;,}")) - 1)
        function = next(
            (each for each in node.scopes if each.name and each.kind == "function"), None
        )
        if function and function.parameters:
            yield from _in_statement(node.statement, function)


def _expression_around(node: Node) -> Node:
    while node.parent and node.parent.kind not in (
        "block",
        "if",
        "loop",
        "assign",
        "exit",
        "switch",
        "arm",
    ):
        node = node.parent
    return node


def _in_statement(statement: Node, function: Scope) -> Iterator[SpecialCase]:
    if statement.kind == "if" and statement.parts[1].parts:
        statement = statement.parts[1].parts[-1]
    value = _returned(statement)
    if value is None:
        return
    holder = statement.parent.parent if statement.parent else None
    condition = (
        holder.parts[0]
        if holder and holder.kind in ("if", "arm") and holder.parts[1:2] == [statement.parent]
        else None
    )
    if value.kind == "op" and value.name == "?":
        condition, value = value.parts[:2]
    result = _unwrapped(expanded(value))
    if not is_literal(result):
        is_early = (
            condition is not None
            and function.result is not None
            and function.result.kind != "index"
        )
        yield from _overrides(value, place_of(statement), function) if is_early else ()
        return
    others = (
        each
        for each in map(_returned, function.body.walk(into_functions=False))
        if each and not each.holds(statement)
    )
    computes = any(
        each.start != value.start and not is_literal(_unwrapped(each)) for each in others
    )
    if condition is not None and (inputs := _compared(condition, function)):
        yield SpecialCase(
            place_of(condition, statement.lines[1]), function.name, inputs, plain(result), computes
        )
    elif statement.parent is function.body and statement is next(
        each for each in function.body.parts if each.kind != "string" or each is statement
    ):
        yield SpecialCase(place_of(statement), function.name, (), plain(result), False)


def _returned(statement: Node) -> Node | None:
    if statement.kind == "exit":
        return statement.parts[0] if statement.name == "return" and statement.parts else None
    block = statement.parent
    is_last = block is not None and block.kind == "block" and block.parts[-1] is statement
    return statement if is_last and statement.source.grammar.returns_last_value else None


def _unwrapped(value: Node) -> Node:
    """Less `Ok(...)`, and the `nil` that Go returns beside a result."""
    if value.kind == "list" and len(value.parts) == 2 and value.parts[1].name == "null":
        return value.parts[0]
    is_wrapped = value.kind == "call" and value.name in value.source.listed("gives-the-value")
    return next(iter(value.args), value.owner or value) if is_wrapped else value


def _compared(condition: Node, function: Scope) -> tuple[str, ...]:
    """The literals that a condition compares the function's inputs with."""
    whole, source = expanded(condition), condition.source
    is_label = condition.parent is not None and condition.parent.kind == "arm"
    labels = (whole.parts if whole.name == "and" else [whole]) if is_label else ()
    bindings = (binding_of(each.origin) for each in whole.walk() if each.kind == "name")
    if not (is_label or any(each and each.node is function for each in bindings)):
        return ()
    found = [plain(each) for each in labels if is_literal(each)]
    for node in whole.walk():
        is_equality = node.kind == "op" and node.name in ("==", "is", "in")
        if is_equality or (node.kind == "call" and source.has_word(node.name, "matching-words")):
            sides = (*node.parts, *node.chain[:1])
            lists = (each.args if means(each, "makes-list") else [each] for each in sides)
            found += [plain(each) for listed in lists for each in listed if is_literal(each)]
    return tuple(found)


def _overrides(value: Node, place: Place, function: Scope) -> Iterator[SpecialCase]:
    """`return KNOWN[key]`, ahead of the code that works the result out."""
    table = value_of(value.parts[0]) if value.kind == "index" else value
    for pair in (
        table.parts[:_MOST_OVERRIDES] if value.kind == "index" and table.kind == "map" else ()
    ):
        if pair.kind == "pair" and is_literal(pair.parts[0]):
            key = pair.source.text[pair.start : pair.parts[0].start].rstrip(": =>")
            yield SpecialCase(place, function.name, (f"[{key}]",), plain(pair.parts[0]), True)
