"""Whether a comparison only gets back what the test has told a mock to give."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from mihenk.syntax.bindings import binding_of, bindings_in, value_of
from mihenk.syntax.callees import means
from mihenk.syntax.expansion import expanded, plain
from mihenk.syntax.flow import preceding
from mihenk.syntax.node import Scope
from mihenk.syntax.suites import call_role, role_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.syntax.assertions.conditions import Comparison
    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

_STUBBING = ("mock", "stub", "patch")
_LONGEST_STUB = 1_500


def checks_its_stub(found: Comparison, assertion: Node) -> bool:
    if found.kind == "called":
        return _calls_it_itself(found.operands[0], assertion)
    if found.kind == "raises" and found.operands and assertion.source.once(_has_stubs):
        calls = (each for each in assertion.statement.walk() if each.kind == "call" and each.name)
        return any(_is_answered(each, plain(found.operands[0]), assertion) for each in calls)
    if found.kind not in ("equal", "true", "false"):
        return False
    for subject in found.operands[:2]:
        others = [plain(each) for each in found.operands[:2] if each is not subject] or [found.kind]
        call = next((step.origin for step in subject.chain[::-1] if step.kind == "call"), None)
        if call is not None and call.name and _is_answered(call, others[0], assertion):
            return True
    return False


def _is_answered(call: Node, value: str, assertion: Node) -> bool:
    binding = binding_of(call.parts[0])
    if binding and isinstance(binding.value, Scope) and _shadows_an_import(binding.node, call):
        return any(plain(expanded(each)) == value for each in [binding.value.result] if each)
    if not assertion.source.once(_has_stubs) or any(means(call, each) for each in _STUBBING):
        return False
    stubs = [
        each
        for each in dict.fromkeys((*_set_up(assertion), *_set_up(call)))
        if each.end - each.start < _LONGEST_STUB and each.end <= call.start
    ]
    named = [
        each
        for each in stubs
        if call.name in each.text and is_a_stub(each) and _replaces(each, call)
    ]
    # The answer may be set in a later statement, on the mock that the first one made.
    made = {each.parts[0].name for each in named if each.kind == "assign"}
    later = [each for each in stubs if re.split(r"\W", each.text, maxsplit=1)[0] in made]
    return any(
        plain(expanded(node)) == value
        for each in (*named, *later)
        for node in each.walk()
        if node.kind not in ("block", "function", "pair")
    )


def _shadows_an_import(made: Node, call: Node) -> bool:
    values = (each.value for each in bindings_in(made.source.root).get(call.name, []))
    return made.scope is not None and any(each and each.kind == "module" for each in values)


def _has_stubs(source: Source) -> bool:
    answers = source.listed("stub-answers")
    return source.mentions(*_STUBBING) or not source.vocabulary.words.isdisjoint(answers)


def _set_up(assertion: Node) -> Iterator[Node]:
    """What runs before it: in its test, in the hooks around that, and at the top of the file."""
    for outer in assertion.ancestors():
        if outer.kind == "with":
            yield from outer.parts[:-1]
        elif isinstance(outer, Scope):
            yield from outer.decorators
    for statement in preceding(assertion, None):
        role = role_of(statement) if isinstance(statement, Scope) else call_role(statement)
        body = statement if isinstance(statement, Scope) else statement.parts[-1] if role else None
        if role == "hook" and isinstance(body, Scope):
            yield from body.body.parts
        elif body is None:
            yield statement


def is_a_stub(statement: Node) -> bool:
    return any(
        each.name in each.source.listed("stub-answers")
        or (each.kind == "call" and any(means(each, m) for m in _STUBBING))
        for each in statement.walk()
    )


def _replaces(stub: Node, call: Node) -> bool:
    """Whether it names this callee on this owner, and not a namesake behind it."""
    filling = stub.source.listed("stubbing-words")
    said = [word for word in re.findall(r"[A-Za-z_]\w*", stub.text) if word not in filling]
    if call.owner is not None:
        # Moq's `job.Setup(j => j.Size())` answers `job.Object.Size()`.
        is_through_a_proxy = call.owner.name in filling and stub.kind == "call"
        if is_through_a_proxy:
            return stub.chain[0].name == call.chain[0].name and call.name in said
        # A method is also replaced on the class that its object is made from.
        owners = {each.name.lstrip("$@") for each in (call.owner, value_of(call.owner))}
        return any((owner, call.name) in pairwise(said) for owner in owners)
    binding = binding_of(call.parts[0])
    module = (
        binding.value.name if binding and binding.value and binding.value.kind == "module" else ""
    )
    home = re.findall(r"\w+", module)[-2:-1]
    if stub.args and module == f"{stub.args[0].name}.{call.name}":
        return True  # it mocks the whole module
    is_in_module = (
        bool(home) and home[0] in said[: said.index(call.name)][-3:] if call.name in said else False
    )
    is_in_module = is_in_module and f"{call.name}." not in stub.text  # a member of it is replaced
    # What is only made with the help of a mock is no mock itself.
    is_made_so = stub.kind != "assign" or any(
        means(step, each) for step in stub.parts[-1].chain for each in _STUBBING
    )
    is_set = stub.kind == "assign" and stub.parts[0].kind in ("member", "index")
    return (said[:1] == [call.name] and (is_made_so or is_set)) or is_in_module


def _calls_it_itself(mock: Node, assertion: Node) -> bool:
    """Whether the test calls a mock that it has made, and hands it to nothing."""
    root = next((step for step in mock.chain if step.kind == "call"), mock.chain[0])
    test = assertion.scope
    name = mock.alias or root.alias
    if not (
        test and name.isidentifier() and test.holds(root.origin) and means(root, "mock")
    ) or means(root, "patch"):
        return False
    uses = [assertion.source.at(offset) for offset in assertion.source.offsets(name, test)][1:]
    others = [use for use in uses if not assertion.holds(use)]
    is_called = any(
        use.outermost.kind == "call"
        and not is_a_stub(use.statement)
        and not use.outermost.name.startswith("assert")
        for use in others
    )
    return is_called and all(
        use.outermost is use.statement and use.outermost is not use for use in others
    )
