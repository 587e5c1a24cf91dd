"""What a file says about how its tests run: skips, focus and retries."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from typing import TYPE_CHECKING, Literal, NamedTuple

from mihenk.languages.conditions import constant, number
from mihenk.languages.conventions import CONVENTIONS, MARK_WORDS, Meaning
from mihenk.languages.flow import always_false_around, branches_around, exits_of
from mihenk.languages.tree import end, lines, parts, start, text_of

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call, Test
    from mihenk.languages.source import Source

Kind = Literal["skip", "focus", "retry"]
WHOLE = float("inf")

_IN_CI = (
    r"""\(?(bool\(|!!)?(process\.env\.|os\.environ\.get\(|os\.[gG]etenv\(|getenv\(|ENV\[)?"""
    r"""["']?(CI|GITHUB_ACTIONS|is_?[cC][iI])["']?[)\]]*( *(===? *["']true["']|!= *""))?\)?"""
)
_DEAD_BRANCHES = ("if False", "if false", "if (false", "if(false", "if 0", "if (0")
# Where a bare name such as `skip` is a call, or one of pytest's marks.
_HOLDERS = (
    *("body_statement", "block_body", "then", "if_modifier", "unless_modifier"),
    *("decorator", "assignment", "keyword_argument", "list"),
)


class Owner(NamedTuple):
    """The test, suite or hook that a mark is on. It holds no syntax, so a mark may be kept."""

    qualified_name: str
    is_case: bool
    # The place in the text of the test or suite that the mark covers; None for the whole file.
    reach: tuple[int, int] | None


class Mark(NamedTuple):
    kind: Kind
    # For a skip: `skip`, `xfail`, `return`, `hidden`, or `ci` where CI is the only condition.
    how: str
    first: int
    last: int
    owner: Owner | None  # None for the whole file
    # The number of retries. For a skip, `WHOLE`, or 1 for one case of a parametrised test.
    amount: float = WHOLE

    @property
    def is_whole(self) -> bool:
        """Whether it holds for every case of its tests, wherever they run."""
        return self.amount == WHOLE and self.how != "ci"


def marks_by_test(source: Source) -> Callable[[Test | None], tuple[Mark, ...]]:
    """For a test, the marks of the file, its own, and those of the suites around it.

    A skip with a real condition is not listed.
    """
    found = [*_declared(source), *_called(source), *_unreachable(source), *_hidden(source)]
    by_reach: dict[tuple[int, int] | None, list[Mark]] = {}
    for mark in reversed({(mark.kind, mark.first): mark for mark in reversed(found)}.values()):
        by_reach.setdefault(mark.owner.reach if mark.owner else None, []).append(mark)

    def marks_on(test: Test | None) -> tuple[Mark, ...]:
        marks = [*by_reach.get(None, ())]
        while test and by_reach:
            marks += by_reach.get(_place(test), ())
            test = test.parent
        return tuple(marks)

    return marks_on


def _owner(test: Test | None) -> Owner | None:
    if test is None:
        return None
    # What a hook says holds for the tests beside it.
    covered = test.parent if test.role == "hook" else test
    return Owner(test.qualified_name, test.role == "case", _place(covered) if covered else None)


def _place(test: Test) -> tuple[int, int]:
    return start(test.node), end(test.node)


def _declared(source: Source) -> Iterator[Mark]:
    table = CONVENTIONS[source.language.name].declared
    for test in source.tests:
        steps = source.outermost(test.call).chain if test.call else test.decorators
        for step in steps if test.role != "hook" else ():
            # `it.todo("…")` with no body is a plan, not a test.
            meaning = _meaning(table, step.name)
            if meaning and (test.body or step.name != "todo"):
                arguments = () if _declares(step, test) else _arguments(step)
                yield from _mark(source, meaning, _name_lines(step), test, arguments)
            if not step.name or not re.fullmatch("each|for|parametrize|InlineData|with", step.name):
                yield from _options(source, step, test)
            elif "Skip" in step.keywords:
                yield Mark("skip", "skip", *lines(step.node), _owner(test), 1)
        prefix = "f:" if test.name.startswith("f:") else test.name[:1]
        if test.call and prefix in ("!", "f:") and (meaning := _meaning(table, prefix)):
            yield from _mark(source, meaning, lines(test.node)[:1] * 2, test, ())


def _declares(call: Call, test: Test | None) -> bool:
    return bool(test and test.call and call.node == test.call.node)


def _options(source: Source, call: Call, test: Test | None) -> Iterator[Mark]:
    """`{ retry: 3 }`, `skip: "why"`, `:focus`, `Skip = "why"` and Ginkgo's decorators."""
    table = CONVENTIONS[source.language.name].declared
    options: list[tuple[str, SgNode, SgNode | None]] = [
        (name, value, value) for name, value in call.keywords.items()
    ]
    for argument in call.args[1:] if _declares(call, test) else call.args:
        if argument.kind() == "object":
            pairs = [(text_of(p.field("key")), p, p.field("value")) for p in parts(argument)]
            options += pairs
        elif argument.kind() == "assignment_expression":
            options.append((text_of(argument.field("left")), argument, argument.field("right")))
        elif argument.kind() == "simple_symbol" or source.language.name == "go":
            read = source.read(argument)
            name = read.name or argument.text()[1:20]
            options.append((name, argument, next(iter(read.args), None)))
    if any(name in ("SkipUnless", "SkipWhen") for name, _, _ in options):
        return
    for name, node, value in options:
        if meaning := _meaning(table, name):
            is_reason = source.language.name == "csharp" and text_of(value) != "false"
            meaning = "skip-if" if meaning == "skip" and not is_reason else meaning
            yield from _mark(source, meaning, lines(node), test, [value] if value else ())


def _called(source: Source) -> Iterator[Mark]:
    table = CONVENTIONS[source.language.name].called
    anything = re.compile("|".join(table.values()))
    declaring = {test.call.node for test in source.tests if test.call}
    places = source.finder.vocabulary.offsets_of_parts((*MARK_WORDS, ".pass"))
    places += source.places_of_imported(lambda name: any(w in name.lower() for w in MARK_WORDS))
    nodes = source.finder.nodes_around(places, source.language.kinds_for_calls)
    calls = [call for call in source.calls_among(nodes) if call.node not in declaring]
    # pytest's marks need no brackets.
    if source.language.name == "python":
        members = map(source.read, source.finder.nodes_around(places, ["attribute"]))
        calls += [member for member in members if "mark." in member.callee]
    called = {call.node.child(0) for call in calls if call.called and "mark." in call.callee}
    wildcards = [f"{each.module}." for each in source.imports if each.name == "*"]
    defined = {scope.name for scope in source.functions}
    for call in calls:
        is_bare = not call.receiver and call.name not in defined
        callees = (module + call.callee for module in ("", *(wildcards if is_bare else ())))
        if call.callee.endswith("describe.configure"):
            yield from _options(source, call, source.test_at(call.node))
        elif call.node not in called and (callee := next(filter(anything.fullmatch, callees), "")):
            yield from _where_it_stands(source, call, _meaning(table, callee) or "skip")


def _where_it_stands(source: Source, call: Call, meaning: Meaning) -> Iterator[Mark]:
    test, scope = source.test_at(call.node), source.scope_at(call.node)
    if scope and not (test and scope is test.scope) and not scope.is_class:
        return  # in a helper or a callback, which runs when its caller sees fit
    if test and test.role == "hook" and "fixture" in test.node.text().partition("\n")[0]:
        return
    holder = call.node.parent()
    if not call.called and holder and holder.kind() not in _HOLDERS:
        return  # a variable called `pending`
    how = _condition_around(source, call.node, test) if meaning != "retry" else ""
    if how is None:
        return
    is_one_case = any(node.kind() == "keyword_argument" for node in call.node.ancestors()[:2])
    for mark in _mark(source, meaning, lines(call.node), test, _arguments(call)):
        mark = mark._replace(how=how or mark.how)
        yield mark._replace(amount=1) if is_one_case and mark.kind == "skip" else mark


def _condition_around(source: Source, node: SgNode, test: Test | None) -> str | None:
    """None under a real condition; `ci` if that is only being in CI; else nothing."""
    how = ""
    for branch in branches_around(source, node, test.node if test else None):
        if branch.condition is None:
            # Skipping when an assertion has failed is no condition at all.
            if not (branch.handles and source.assertions_in(branch.handles)):
                return None
        elif branch.when and _is_only_ci(branch.condition):
            how = "ci"
        elif constant(source, branch.condition) != branch.when:
            return None
    returns = source.finder.vocabulary.offsets("return")
    first = start(test.body) if test and test.body else start(node)
    if bisect_left(returns, first) < bisect_left(returns, start(node)):
        return None  # it is reached only when the test has not returned
    return how


def _mark(
    source: Source,
    meaning: Meaning,
    span: tuple[int, ...],
    test: Test | None,
    arguments: Sequence[SgNode],
) -> Iterator[Mark]:
    (first, last), owner = span, _owner(test)
    if meaning == "retry":
        counts = [found for each in arguments if (found := number(each)) is not None]
        if counts[:1] != [0] and text_of(next(iter(arguments), None)) != "false":
            yield Mark("retry", "retry", first, last, owner, counts[0] if counts else 1)
        return
    kind: Kind = "focus" if meaning == "focus" else "skip"
    how: str = "xfail" if meaning == "xfail" else kind
    if meaning != "skip" and len(arguments) > 1 and source.language.name in ("java", "kotlin"):
        # JUnit 4 puts the message first.
        arguments = [each for each in arguments if source.string(each) is None] or arguments
    if meaning != "skip" and arguments and source.string(arguments[0]) is None:
        if meaning == "skip-if" and _is_only_ci(arguments[0]):
            how = "ci"
        elif constant(source, arguments[0]) != (meaning != "skip-unless"):
            return
    elif meaning == "skip-unless" or (arguments and _is_condition_string(source, arguments[0])):
        return
    yield Mark(kind, how, first, last, owner)


def _is_condition_string(source: Source, node: SgNode) -> bool:
    """pytest evaluates a string that stands where the condition does."""
    holder = node.parent()
    is_positional = holder is not None and holder.kind() == "argument_list"
    return is_positional and bool(re.match(r"(not )?(sys|os|config|platform)\.", node.text()[1:]))


def _arguments(call: Call) -> list[SgNode]:
    named = ("condition", "reruns", "retries", "max_runs", "maxAttempts", "repeats", "tries")
    return [*call.args, *(call.keywords[name] for name in named if name in call.keywords)]


def _unreachable(source: Source) -> Iterator[Mark]:
    has_dead_branch = any(dead in source.text for dead in _DEAD_BRANCHES)
    for test in source.tests:
        exits = exits_of(source, test.body) if test.role == "case" and test.body else []
        for statement, condition, _, skips in exits:
            if skips:
                continue  # `_called` finds it
            if condition is None or constant(source, condition):
                yield Mark("skip", "return", *lines(statement), _owner(test))
            elif _is_only_ci(condition):
                yield Mark("skip", "ci", *lines(statement), _owner(test))
        if has_dead_branch and (dead := always_false_around(source, test.node, None)):
            yield Mark("skip", "hidden", *lines(dead), _owner(test))


def _hidden(source: Source) -> Iterator[Mark]:
    hiding = CONVENTIONS[source.language.name].hiding
    if not hiding or not any(word in source.text for word in ("__test__", "build ")):
        return
    found = re.compile(hiding).match
    suites = [test for test in source.tests if test.role == "suite"]
    starts = [lines(suite.node)[0] for suite in suites]
    for at, line in enumerate(source.text.split("\n"), 1):
        if found(line.lstrip()):
            index = bisect_right(starts, at) if line[0].isspace() else 0
            yield Mark("skip", "hidden", at, at, _owner(suites[index - 1] if index else None))


def _is_only_ci(condition: SgNode) -> bool:
    text = condition.text()
    return ("ci" in text.lower() or "GITHUB" in text) and re.fullmatch(_IN_CI, text) is not None


def _meaning(table: dict[Meaning, str], name: str) -> Meaning | None:
    return next((meaning for meaning, names in table.items() if re.fullmatch(names, name)), None)


def _name_lines(step: Call) -> tuple[int, int]:
    """The line of a step's own name: a chain's node starts at its first step."""
    if step.receiver and step.receiver.called:
        return lines(step.receiver.node)[1], lines(step.node)[1]
    return lines(step.node)[0], lines(step.node)[0]
