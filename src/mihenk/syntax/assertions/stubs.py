"""Whether a test only gets back what it has made itself: a mock's answer, or its own code's."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from mihenk.syntax.assertions.finding import starts_assertion
from mihenk.syntax.assertions.matchers import has_a_word_of_its_own
from mihenk.syntax.bindings import SELF, binding_of, bindings_in, value_of
from mihenk.syntax.callees import means
from mihenk.syntax.expansion import expanded, plain
from mihenk.syntax.flow import beside, preceding
from mihenk.syntax.node import LITERALS, Scope
from mihenk.syntax.suites import (
    call_role,
    fixture_name,
    fixtures_named_by,
    role_of,
    runs_on_request,
)

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from mihenk.syntax.assertions.conditions import Comparison
    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

_STUBBING = ("mock", "stub", "patch")
_LONGEST_STUB = 1_500
_SET_BY_HAND = r"\.\w++ = (?:lambda|\(\) =>)"
_MOST_FUNCTIONS = 8


def checks_its_stub(found: Comparison, assertion: Node, shared: Sequence[Node] = ()) -> bool:
    """`shared` are stubs that another file sets up for it."""
    if found.kind == "called":
        return _calls_it_itself(found.operands[0], assertion) or _calls_its_spy(found, assertion)
    if found.kind == "raises" and found.operands and assertion.source.once(_has_stubs):
        calls = (each for each in assertion.statement.walk() if each.kind == "call" and each.name)
        own = (each for each in calls if not each.taker or starts_assertion(each.taker))
        return any(_is_answered(each, plain(found.operands[0]), assertion) for each in own)
    if found.kind.endswith(("called", "raises")):
        return False
    for subject in found.operands[: 2 if found.kind == "equal" else 1]:
        others = [plain(each) for each in found.operands[:2] if each is not subject] or [found.kind]
        if subject.args and subject.name in subject.source.listed("measures"):
            subject = subject.args[0]
        call = next((step.origin for step in subject.chain[::-1] if step.kind == "call"), None)
        if call and call.name and _is_answered(call, others[0], assertion, shared, subject):
            return True
    return False


def _is_answered(
    call: Node,
    value: str,
    assertion: Node,
    shared: Sequence[Node] = (),
    subject: Node | None = None,
) -> bool:
    binding = binding_of(call.parts[0])
    if binding and isinstance(binding.value, Scope) and _shadows_an_import(binding.node, call):
        return any(plain(expanded(each)) == value for each in [binding.value.result] if each)
    has_stubs = bool(shared) or assertion.source.once(_has_stubs)
    if not has_stubs or any(means(call, each) for each in _STUBBING):
        return False
    is_beside_it = call.statement.parent is assertion.statement.parent
    stubs = [
        each
        for each in dict.fromkeys((*_set_up(call), *(() if is_beside_it else _set_up(assertion))))
        if each.end - each.start < _LONGEST_STUB and each.end <= call.start
    ]
    named = [
        each
        for each in (*stubs, *shared)
        if (call.name in each.text and is_a_stub(each) and _replaces(each, call))
        or _is_on_an_alias(each, call)
    ]
    # The answer may be set in a later statement, on the mock that the first one made.
    made = {each.parts[0].name for each in named if each.kind == "assign"}
    if assertion.scope and any(each in assertion.scope.decorators for each in named):
        made |= {*assertion.scope.parameters} - {*SELF}
    later = [each for each in stubs if re.split(r"\W", each.text, maxsplit=1)[0] in made]
    # A part of the answer may be worked out by real code.
    is_whole = subject is not None and subject.origin is call
    return any(
        plain(expanded(node)) == value or (is_whole and _answers_every_call(node, each, call))
        for each in (*named, *later)
        for node in each.walk()
        if node.kind != "block"
    )


def _answers_every_call(node: Node, stub: Node, call: Node) -> bool:
    """Whether it surely is the answer to this call, whatever the check then says of that."""
    is_over = stub.kind == "with" and stub.scope is call.scope and not stub.holds(call)
    # A name that was imported before its module was patched still has the real function.
    may_be_real = call.owner is None and any(means(each, "patch") for each in stub.walk())
    around = call.scopes[:1] if stub.scope is call.scope else call.scopes[-1:]
    test = "".join(each.text.lower() for each in around)
    if is_over or may_be_real or any(word in test for word in ("restore", "reset", "stop", "undo")):
        return False
    if isinstance(node, Scope):
        return node.taker is not None and means(node.taker, "patch") and uses_only_itself(node)
    return node.name in node.source.listed("fixed-answers")


def _is_on_an_alias(stub: Node, call: Node) -> bool:
    """`fake.mockReturnValue(1)`, after `const fake = load as jest.Mock`."""
    if call.owner or stub.owner is None or stub.owner.kind != "name" or not means(stub, "stub"):
        return False
    mock = value_of(stub.owner)
    mock = value_of(mock.args[0]) if mock.name == "mocked" and mock.args else mock
    return mock.kind == "module" and mock is value_of(call.parts[0])


def _shadows_an_import(made: Node, call: Node) -> bool:
    values = (each.value for each in bindings_in(made.source.root).get(call.name, []))
    return made.scope is not None and any(each and each.kind == "module" for each in values)


def _has_stubs(source: Source) -> bool:
    answers = source.listed("stub-answers")
    is_by_hand = re.search(_SET_BY_HAND, source.text) is not None
    return (
        is_by_hand or source.mentions(*_STUBBING) or not source.vocabulary.words.isdisjoint(answers)
    )


def _set_up(assertion: Node) -> Iterator[Node]:
    """What runs before it: in its test, in the hooks around that, and at the top of the file."""
    for outer in assertion.ancestors():
        if outer.kind == "with":
            yield from outer.parts[:-1]
        elif isinstance(outer, Scope):
            yield from outer.decorators
    earlier = list(preceding(assertion, None))
    unused = _unused_fixtures(assertion, earlier)
    for statement in (each for each in earlier if each not in unused):
        role = role_of(statement) if isinstance(statement, Scope) else call_role(statement)
        body = statement if isinstance(statement, Scope) else statement.parts[-1] if role else None
        if role == "hook" and isinstance(body, Scope):
            yield from body.body.parts
        elif body is None:
            yield statement


def _unused_fixtures(assertion: Node, earlier: Sequence[Node]) -> set[Scope]:
    """Those that neither its test, nor its file, nor a fixture in use asks for."""
    hooks = [each for each in earlier if isinstance(each, Scope) and role_of(each) == "hook"]
    unused = set(filter(runs_on_request, hooks))
    if not unused:
        return unused
    marks = " ".join(each.text for each in earlier if each.text.startswith("pytestmark"))
    for_the_file = set(re.findall(r"\w+", marks))
    askers = [*assertion.scopes, *(each for each in hooks if each not in unused)]
    for asker in askers:
        asked = fixtures_named_by(asker) | for_the_file
        used = {each for each in unused if fixture_name(each) in asked}
        unused -= used
        askers += used
    return unused


def is_a_stub(statement: Node) -> bool:
    kinds = [each.kind for each in statement.parts] if statement.kind == "assign" else []
    return kinds == ["member", "function"] or any(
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
        made = value_of(call.owner)
        made = made.owner if made.name == "new" and made.owner else made
        owners = {each.name.lstrip("$@") for each in (call.owner, made)}
        owners.add(call.owner.name.title().replace("_", ""))  # a `job_result` is a `JobResult`
        owners |= {"described_class"} if made.name in stub.source.once(_described) else set()
        if made.kind == "map" and stub.holds(made):
            return any(each.name == call.name and is_a_stub(each) for each in made.parts)
        keys = (each.name for each in stub.walk() if each.kind == "pair")
        is_of_its_class = means(stub, "mocks-module") and {made.name, call.name} <= {*keys}
        # A handler of several steps calls what it names.
        handlers = (each for each in stub.args if isinstance(each, Scope) and each.body.parts[1:])
        is_used = any(call.text in each.text for each in handlers)
        is_named = not is_used and any((owner, call.name) in pairwise(said) for owner in owners)
        return is_of_its_class or is_named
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


def _described(source: Source) -> set[str]:
    return set(re.findall(r"describe[ (]+(?:\w+::)*([A-Z]\w*)", source.text))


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
        use.scope is test and use.outermost is use.statement and use.outermost is not use
        for use in others
    )


def _calls_its_spy(found: Comparison, assertion: Node) -> bool:
    """Whether the step before it calls the very member that the mock has been put in place of."""
    spies = (each.origin for each in found.operands[0].chain if each.args and means(each, "patch"))
    spy, before = next(spies, None), beside(assertion, -1)
    if not (spy and before and before.kind == "call" and before.owner):
        return False
    # A function that calls itself again does real work.
    is_repeated = "count" in found.details and not re.search(r"(?i)once|\(1\)", assertion.text)
    return before.name in spy.text and _replaces(spy, before) and not is_repeated


def uses_only_itself(test: Scope) -> bool:
    """All that it names is its own, its file's, the language's or its framework's.

    That cannot be told in a language whose projects add methods to built-in values.
    """
    if "built-in-names" not in test.source.packs.lists:
        return False
    seen = [test]
    for scope in seen:
        for node in scope.body.walk():
            own = _behind(node, scope, test)
            if own is None or len(seen) > _MOST_FUNCTIONS:
                return False
            if isinstance(own, Scope) and own is not node and own not in seen:
                seen.append(own)
    return True


def _behind(node: Node, scope: Scope, test: Scope) -> Node | None:
    """The node itself if it is harmless, or the function of the file that it stands for."""
    source = node.source
    if node.kind == "module":
        is_built_in = f"{node.name}.".replace("/", ".").startswith(source.once(_built_in_modules))
        return node if is_built_in else None
    if node.kind == "member":
        return None if _may_run_other_code(node) else node
    if node.kind == "class" and isinstance(node, Scope):
        return None if node.parameters else node
    if node.kind != "name" or node.name in SELF or _is_declared(node):
        is_unknown = node.name.startswith("jsx") or not (node.parts or node.name == "_")
        return None if node.kind == "other" and is_unknown else node
    binding = binding_of(node)
    if binding is None:
        return node if node.name in source.listed("built-in-names") else None
    value = binding.value
    if (
        binding.node is test and role_of(test) and node.name not in source.listed("built-in-names")
    ):  # a fixture
        value = next((each.value for each in bindings_in(source.root).get(node.name, [])), None)
    elif scope.holds(binding.node) or node.name == "t":
        return node
    if isinstance(value, Scope):
        is_plain = all(means(each, "fixture") for each in value.decorators)
        has_givens = bool(value.parameters) and (value.kind == "class" or bool(value.decorators))
        return value if is_plain and not has_givens else None
    if value and value.kind == "module":
        return _behind(value, scope, test) and node
    return node if value and value.kind in LITERALS and binding.name.isupper() else None


def _is_declared(name: Node) -> bool:
    holder = name.parent.parent if name.parent and name.parent.kind == "list" else name.parent
    if not (holder and holder.kind in ("assign", "loop") and holder.parts[0].holds(name)):
        return False
    is_an_assignment = holder.name == "=" and name.source.grammar.assigning_declares
    return is_an_assignment or holder.name in (":=", "each")


def _may_run_other_code(member: Node) -> bool:
    source, root = member.source, member.chain[0]
    if root.name in SELF and root.kind == "name":
        return not member.name.startswith("assert") or has_a_word_of_its_own(member.name)
    is_a_method = member.parent is not None and member.parent.kind == "call" and not member.taker
    if is_a_method and "types-go-unseen" in source.packs.lists:
        # A value's type is no name to us, so any method of it may be the project's.
        return root.name != "t" and value_of(root).kind != "module"
    return member.name in source.listed("loads-code")


def _built_in_modules(source: Source) -> tuple[str, ...]:
    return tuple(f"{name}.".replace("/", ".") for name in source.listed("built-in-modules"))
