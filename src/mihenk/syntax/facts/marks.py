"""What one decorator, option or call says about how a test runs: a skip, focus or retries."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from mihenk.syntax.assertions.finding import asserts
from mihenk.syntax.bindings import value_of
from mihenk.syntax.callees import entry_for, means
from mihenk.syntax.facts.skip_conditions import When, forgives, when_it_holds
from mihenk.syntax.values import number_of

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source
    from mihenk.syntax.suites import Test

Kind = Literal["skip", "focus", "retry", "label"]
# The first argument of `skip-if`, `skip-unless` and `xfail` is a condition, unless it is a reason.
MEANINGS = ("skip", "skip-if", "skip-unless", "xfail", "focus", "retry")
WHOLE = float("inf")


class Mark(NamedTuple):
    kind: Kind
    # For a skip: `skip`, `xfail`, `return` or `hidden`; `ci` where CI is the only condition,
    # `platform` where Linux is left out, `variable`, `feature` or `module` where it waits for one,
    # `result` where the test's own result decides, and `error` where one particular error does.
    # For a label, `variable` is what a command says to leave such tests out.
    # For a retry: `loop` where the test does it by hand.
    how: str
    first: int
    last: int
    # The name of the test, suite or hook that it is on; nothing for the whole file.
    owner: str = ""
    is_on_a_case: bool = False
    # The number of retries. For a skip, `WHOLE`, or 1 for one case of a parametrised test.
    amount: float = WHOLE
    variable: str = ""
    # It, or the comment above it, gives a reason, names an issue or says "run on request".
    is_accounted_for: bool = False
    # For a feature: the name of the file that declares it, and the flag that turns on every one.
    declared_in: str = ""
    turns_on_all: str = ""

    @property
    def is_on_request(self) -> bool:
        return self.how in ("ci", "variable", "feature", "module", "platform")

    @property
    def is_whole(self) -> bool:
        """Whether it holds for every case of its tests, wherever they run."""
        return self.amount == WHOLE and not (self.is_on_request or self.is_up_to_the_run)

    @property
    def is_up_to_the_run(self) -> bool:
        return self.how in ("result", "error")


def declared_on(test: Test) -> Iterator[Mark]:
    source, is_called = test.node.source, test.node.kind == "call"
    for step in test.marks:
        mark = step if is_called else value_of(step)
        meaning = (
            _named(source, step.name)
            if is_called
            else next((m for m in MEANINGS if means(mark, m)), None)
        )
        entry = entry_for(mark, "built-with")
        # Also inside `all(test, feature = "slow")`.
        inner = [each for each in mark.args if each.name == "all"]
        options = {k: v for each in (mark, *inner) for k, v in each.options.items()}
        if entry and entry["option"] in options:
            name = options[entry["option"]].name
            yield Mark(
                *("skip", entry.get("how", "feature"), *step.lines),
                variable=name,
                declared_in=entry.get("declared_in", ""),
                turns_on_all=entry.get("turns_on_all", ""),
            )
        if means(mark, "label") and not meaning:
            yield Mark("label", "label", *step.lines, amount=1, variable=f"not {mark.name}")
        if means(mark, "expects-error") and test.scope and asserts(test.scope.body):
            meaning = "xfail"  # a failed assertion is a panic too
        if not (is_called or meaning) and forgives(step):
            meaning, mark = "xfail", step.chain[0]
        is_declaring = step is test.node
        # `it.todo("…")` with no body is a plan, not a test.
        if meaning and (test.scope or step.name != "todo"):
            line = (
                source.line_at(step.owner.end - 1)
                if step.owner and step.owner.kind == "call"
                else step.lines[0]
            )
            lines = (line, step.lines[1] if step.owner and step.owner.kind == "call" else line)
            yield from marks_of(
                meaning,
                lines if is_called or step.lines[0] == step.lines[1] else step.lines,
                () if is_declaring else mark_arguments(mark),
                test.scope,
            )
        if not means(step, "table") and step.name not in source.listed("declaring-tables"):
            own = of_options(step, step.args[is_declaring:])
            yield from (each._replace(amount=1) if means(step, "row") else each for each in own)
    yield from _chosen_by_a_condition(test.node) if is_called else ()
    for prefix in ("!", "f:") if is_called and test.name[:1] in "!f" else ():
        if test.name.startswith(prefix) and (meaning := _named(source, prefix)):
            yield from marks_of(meaning, test.node.lines[:1] * 2, (), None)


def _chosen_by_a_condition(call: Node) -> Iterator[Mark]:
    """`(process.env.SLOW ? it : it.skip)("...")`, also through a variable."""
    first = call.chain[0]
    choice = value_of(first.parts[0] if first.kind == "call" else first)
    is_an_alias = first.kind == "call" and choice.kind == "member" and choice is not first.parts[0]
    if is_an_alias and (meaning := _named(call.source, choice.name)):  # `suite = describe.skip`
        yield from marks_of(meaning, call.lines[:1] * 2, (), None)
    if (choice.kind, choice.name) == ("op", "?"):
        for arm, holds in zip(choice.parts[1:], (True, False), strict=False):
            when = _named(call.source, arm.name) == "skip" and when_it_holds(
                choice.parts[0], holds, None
            )
            if when:
                line = call.lines[0]
                yield Mark("skip", when.how or "skip", line, line, variable=when.variable)


def of_options(call: Node, given: Sequence[Node]) -> Iterator[Mark]:
    """`{ retry: 3 }`, `skip: "why"`, `:focus`, `Skip = "why"` and Ginkgo's decorators."""
    source = call.source
    options = [(name, value, [value]) for name, value in call.options.items()]
    if any(name in source.listed("makes-conditional") for name, _, _ in options):
        return
    flags = (each for each in given if each.kind in ("name", "call") or each.text.startswith(":"))
    options += [
        (each.name, each, each.args) for each in flags if "takes-flags" in source.packs.lists
    ]
    for name, node, values in options:
        if meaning := _named(source, name):
            yield from marks_of(
                "skip-if" if meaning == "skip" else meaning, node.lines, values, None
            )


def _named(source: Source, name: str) -> str | None:
    return source.once(_names_of_marks).get(name)


def _names_of_marks(source: Source) -> dict[str, str]:
    return {name: meaning for meaning in MEANINGS for name in source.listed(f"{meaning}-names")}


def mark_arguments(call: Node) -> list[Node]:
    named = (
        value
        for name, value in call.options.items()
        if name in call.source.listed("mark-arguments")
    )
    return [*call.args, *named]


def marks_of(
    meaning: str, lines: Sequence[int], given: Sequence[Node], place: Node | None
) -> Iterator[Mark]:
    first, last = lines
    if meaning == "retry":
        counts = [found for each in given if (found := number_of(each)) is not None]
        if counts[:1] != [0] and not any(each.name == "false" for each in given[:1]):
            yield Mark("retry", "retry", first, last, amount=counts[0] if counts else 1)
        return
    # JUnit 4 puts the message first, and pytest evaluates a string that stands for a condition.
    conditions = [each for each in given if value_of(each).kind != "string" or _is_evaluated(each)]
    when: When | None = None if meaning == "skip-unless" else When()
    if meaning != "skip" and conditions:
        when = when_it_holds(conditions[0], meaning != "skip-unless", place)
    if when is not None:
        how = when.how or (
            "xfail" if meaning == "xfail" else "focus" if meaning == "focus" else "skip"
        )
        yield Mark(
            "focus" if meaning == "focus" else "skip", how, first, last, variable=when.variable
        )


def _is_evaluated(string: Node) -> bool:
    is_positional = string.parent is not None and string.parent.kind == "call"
    return is_positional and string.name.removeprefix("not ").startswith(
        ("sys.", "os.", "config.", "platform.")
    )
