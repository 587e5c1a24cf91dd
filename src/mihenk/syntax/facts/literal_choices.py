"""Where new source singles out particular values: in a condition, a `case` or a small table."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax import UnreadableError
from mihenk.syntax.bindings import binding_of, value_of
from mihenk.syntax.callees import means
from mihenk.syntax.expansion import expanded, plain
from mihenk.syntax.facts import Place, place_of
from mihenk.syntax.helpers import name_of
from mihenk.syntax.source import source_of
from mihenk.syntax.values import is_literal

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.changes import FileChange
    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

_MOST_ENTRIES = 5
_VALUE = r'"([^"]*)"|(?<![\w.])(-?\d[\w.]*)'


class Choice(NamedTuple):
    place: Place
    last: int  # the line on which its result ends
    # The function that it is in. For a table outside any, those that the change edits.
    functions: tuple[str, ...]
    # In plain code: the literals that it asks for, and its result if that is written out. With
    # none to ask for, the result is all that its function does.
    inputs: tuple[str, ...]
    result: str
    # The function works its other results out, so this is no table of fixed answers.
    computes_otherwise: bool = False
    # It is an entry of a table, a handler or a part of an expression, and may not be returned.
    is_indirect: bool = False
    # It holds when a parameter of the function has those values.
    is_of_a_parameter: bool = True
    # Its inputs are texts of which any one will do, and not the parts of one input.
    takes_any_one: bool = False

    @property
    def defines_equality(self) -> bool:
        return self.functions[:1] in (("__eq__",), ("equals",), ("Equals",), ("==",))

    @property
    def asked(self) -> list[str]:
        """The numbers and texts in its inputs."""
        return _values(" ".join(self.inputs))

    @property
    def given(self) -> list[str]:
        return _values(self.result)


def choices_in(file: FileChange, *, only_returned: bool) -> list[Choice]:
    """Those that start or give their result on a line that the change adds."""
    source = source_of(file.path, file.new_text or "")
    if source is None:
        return []
    is_any_line = source.grammar.returns_last_value or not only_returned
    lines = ((n, source.text[source.offset_of(n) : source.offset_of(n + 1)]) for n in file.added)
    with suppress(UnreadableError):
        statements = dict.fromkeys(
            source.at(source.offset_of(n) + offset).statement
            for n, code in lines
            if code.strip() and (is_any_line or "return" in code or "=>" in code)
            for offset in (len(code) - len(code.lstrip(" \t}")), len(code.rstrip(" \n;,}")) - 1)
        )
        edited = tuple(dict.fromkeys(name for each in statements for name in _function_of(each)))
        nodes = dict.fromkeys(
            node
            for each in statements
            for node in (_holder(each), *each.walk(into_functions=False))
            if node
        )
        found = (c._replace(functions=c.functions or edited) for node in nodes for c in _at(node))
        return [
            each
            for each in found
            if file.adds_within(*each.place[:2]) or file.adds_within(each.last, each.last)
        ]
    return []


def _values(code: str) -> list[str]:
    """A list of numbers that is written as a text counts as those numbers."""
    code = re.sub(r'"[\[(]?(\d+(?:, ?\d+)+)[\])]?"', r"\1", code)
    return [text or number for text, number in re.findall(_VALUE, code)]


def _at(node: Node) -> Iterator[Choice]:
    if node.kind in ("if", "arm") and len(node.parts) > 1:
        yield from _of_branch(node)
    elif (node.kind, node.name) == ("op", "?") and node.parts[1:]:
        value = node.parts[1] if _returned(node.statement) is node else None
        if inputs := _compared(expanded(node.parts[0])):
            found = _choice(node.parts[0], inputs, value)
            yield found._replace(is_of_a_parameter=_asks_a_parameter(node.parts[0]))
    elif (node.kind, node.name) == ("op", "or") and _returned(node.statement) is node:
        if inputs := _compared(expanded(node)):
            yield _choice(node, inputs, None)
    elif node.kind == "catch":
        last = [_returned(each) for each in node.parts[0].parts[-1:]]
        for value in filter(_written_out, last):
            yield _choice(node, (_written_out(value),), value)._replace(is_indirect=True)
    yield from (_choice(*each)._replace(is_indirect=True) for each in _entries(node))
    if (scope := node.scope) and scope.parameters and node.parent is scope.body and name_of(scope):
        first = next(each for each in scope.body.parts if each.kind != "string" or each is node)
        if first is node and _written_out(value := _returned(node)):
            yield _choice(node, (), value)


def _of_branch(branch: Node) -> Iterator[Choice]:
    condition, block = branch.parts[:2]
    value = _returned(block.parts[-1]) if block.parts else None
    if value and value.kind == "index" and _computes_otherwise(value):
        # `return KNOWN[key]`, ahead of the code that works the result out.
        for _, key, entry in _entries(value_of(value.parts[0])):
            yield _choice(value.statement, key, value)._replace(
                result=_written_out(entry), computes_otherwise=True, is_indirect=False
            )
    elif inputs := _compared(expanded(condition), is_label=branch.kind == "arm"):
        is_of_one = branch.kind == "arm" or _asks_a_parameter(condition)
        yield _choice(condition, inputs, value)._replace(is_of_a_parameter=is_of_one)


def _asks_a_parameter(condition: Node) -> bool:
    nodes = list(expanded(condition).walk())
    bindings = (binding_of(each.origin) for each in nodes if each.kind == "name")
    is_negated = any(each.kind == "op" and each.name == "!=" for each in nodes)
    return not is_negated and any(each and each.is_parameter for each in bindings)


def _choice(place: Node, inputs: tuple[str, ...], value: Node | None) -> Choice:
    result, last = _written_out(value), (value or place).lines[1]
    computes = bool(result) and _computes_otherwise(value or place)
    found = Choice(place_of(place), last, _function_of(place), inputs, result, computes, not result)
    return found._replace(takes_any_one=_lists_texts(place))


def _lists_texts(condition: Node) -> bool:
    """`case "a", "b":`, `x in ("a", "b")` or `x == "a" or x == "b"`."""
    is_a_label = condition.kind == "list" and condition.text[0] not in "([{"
    if not (is_a_label or (condition.kind == "op" and condition.name in ("or", "in"))):
        return False
    nodes = expanded(condition).walk()
    return not any(
        each.kind == "number" or (each.kind, each.name) == ("op", "and") for each in nodes
    )


def _function_of(node: Node) -> tuple[str, ...]:
    names = (name_of(each) for each in node.scopes if each.kind == "function")
    return tuple(filter(None, names))[:1]


def _holder(statement: Node) -> Node | None:
    return statement.parent.parent if statement.parent else None


def _returned(statement: Node) -> Node | None:
    if statement.kind == "exit":
        return statement.parts[0] if statement.name == "return" and statement.parts else None
    block, arm = statement.parent, _holder(statement)
    if block is None or block.kind != "block" or block.parts[-1] is not statement:
        return None
    switch = arm.parent if arm and arm.kind == "arm" else None
    is_a_value = switch is not None and switch is not switch.statement
    return statement if is_a_value or statement.source.grammar.returns_last_value else None


def _computes_otherwise(value: Node) -> bool:
    function = next((each for each in value.scopes if each.kind == "function"), None)
    computed = function.source.once(_computed_results, function) if function else ()
    return any(not each.holds(value) for each in computed)


def _computed_results(_source: Source, function: Node) -> list[Node]:
    results = filter(None, map(_returned, function.parts[-1].walk(into_functions=False)))
    # Of `a ? 1 : b`, the other result is `b`.
    last = (each.parts[-1] if (each.kind, each.name) == ("op", "?") else each for each in results)
    return [each for each in last if not is_literal(_unwrapped(each))]


def _compared(condition: Node, *, is_label: bool = False) -> tuple[str, ...]:
    sides = (condition.parts if condition.name == "and" else [condition]) if is_label else []
    sides = [one for s in sides for one in ([s] if _written_out(s) else _constants_in(s))]
    for node in condition.walk():
        if node.kind == "assign":  # `if let`
            sides = [*sides, *_constants_in(node.parts[0])]
        elif (node.kind, node.name) == ("op", "instanceof") or (
            node.kind == "call" and means(node, "takes-pattern")
        ):
            sides = [*sides, *_constants_in(node.parts[-1])]
        elif node.kind == "op" and node.name in ("==", "!=", "is", "in"):
            sides = [*sides, *node.parts]
        elif node.kind == "call" and node.source.has_word(node.name, "matching-words"):
            sides = [*sides, *node.args, *filter(None, [node.owner])]
    return tuple(dict.fromkeys(filter(None, map(_written_out, sides))))


def _constants_in(pattern: Node) -> list[Node]:
    """The values that it asks for. A range or a bound singles out none."""
    if pattern.kind in ("number", "string"):
        return [pattern]
    is_open = pattern.name.startswith(("range", "relational"))
    holds_patterns = pattern.kind in ("list", "map", "pair", "other") or pattern.name[:1].isupper()
    inner = pattern.parts if holds_patterns and not is_open else ()
    return [each for part in inner for each in _constants_in(part)]


def _written_out(node: Node | None) -> str:
    """Its plain code, if it reads no variable. `listOf(1, 2)` reads none."""
    if node is None:
        return ""
    whole = _unwrapped(expanded(node))
    names = (each.outermost for each in whole.walk() if each.kind == "name")
    is_made_of_values = all(each.args for each in names) and _values(plain(whole))
    return plain(whole) if is_literal(whole) or is_made_of_values else ""


def _unwrapped(value: Node) -> Node:
    """Less `Ok(...)`, and the `nil` that Go returns beside a result."""
    if value.kind == "list" and len(value.parts) == 2 and value.parts[1].name == "null":
        return value.parts[0]
    is_wrapped = value.kind == "call" and value.name in value.source.listed("gives-the-value")
    return next(iter(value.args), value.owner or value) if is_wrapped else value


def _entries(table: Node) -> Iterator[tuple[Node, tuple[str], Node]]:
    """Each with its key and its value, where both are written out."""
    is_small = table.kind in ("map", "list") and len(table.parts) <= _MOST_ENTRIES
    for entry in table.parts if is_small else ():
        key = ""
        if entry.kind == "list" and len(entry.parts) == 2:
            key = _written_out(entry.parts[0])
        elif entry.kind == "pair" and not entry.text[:1].isalpha():  # a plain word names a field
            key = entry.text[: entry.parts[0].start - entry.start].rstrip(": =>").replace("'", '"')
        if key and _written_out(entry.parts[-1]):
            yield entry, (f"[{key}]",), entry.parts[-1]
