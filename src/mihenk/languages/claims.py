"""Assertions of any style as claims: a subject, and what is demanded of it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from mihenk.languages.conditions import constant, number, operation
from mihenk.languages.flow import branches_around
from mihenk.languages.matchers import DEMANDS, NOTHING, Demands, demands_of, matcher, negate
from mihenk.languages.model import Assertion
from mihenk.languages.tree import find

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call
    from mihenk.languages.source import Source

_OPERATORS = {
    **{"==": "equal", "is": "equal", "!=": "differs", "is not": "differs", "instanceof": "type"},
    **{">": "above", ">=": "above", "<": "below", "<=": "below", "=~": "part"},
    **{"in": "part", "not in": "lacks"},
}
# These take the subject, and matchers follow. Every other assertion is its own matcher.
_HEADS = r"(?i)expect(_?that|Async|WithOffset)?|(assert_?)?that|soft|poll|Ω|So|is_expected"
_ON_RECEIVER = r"(?i)(should|must|wont).*|assert_(called|not_|any_|has_calls|awaited).*|expects?"
# A project's own checks, and Testing Library's queries, which throw when nothing is found.
_CHECKING = r"_?([cC]heck|[vV]erify|[eE]xpect)(_|[A-Z])|(get|find)(All)?By(Text|Role|TestId|Label)"
_NULLS = ("null", "nil", "none", "undefined")
_EMPTIES = ("0", '""', "[]", "{}", "()", 'b""')
_ANY_ERROR = r"(\w+\.)*\\?((Base|Runtime)?Exception|Throwable|(Standard)?Error)(\.class|::class)?"
_COUNTS = r"(?i)once|twice|thrice|times|exactly|only|never"


class Claim(NamedTuple):
    kind: str
    # Code without spacing. Libraries disagree on which side is expected, so any that is not a
    # literal may be the subject.
    subjects: tuple[str, ...]
    expected: tuple[str, ...]
    demands: Demands
    # How far a number may stray, or how loose a bound is: more accepts more.
    slack: float | None = None


def claims_of(source: Source, assertion: Assertion) -> list[Claim]:
    reader, call = _Reader(source), assertion.call
    if call is None:
        return list(reader.condition(assertion.condition or assertion.node, holds=True))
    if source.language.is_failure(call):
        branch = next(branches_around(source, call.node, None), None)
        if assertion.condition and branch and branch.condition:
            return list(reader.condition(branch.condition, holds=not branch.when))
        return [Claim("fail", (), (), demands_of("fail"))]
    if not any(map(source.language.is_assertion, call.chain)):
        given = tuple(map(plain, call.inputs))
        return [Claim("helper", (call.name,), given, demands_of("helper"))]
    return list(reader.chain(call.chain))


def checks_in(source: Source, node: SgNode) -> list[Assertion]:
    """Its assertions, and the statements that serve as one without being named so."""
    found = {assertion.node: assertion for assertion in source.assertions_in(node)}
    for call in source.calls_in(node):
        if re.match(_CHECKING, call.name) and call.node not in found and _stands_alone(call.node):
            found[call.node] = Assertion(call.node, call, None)
    if source.language.name == "javascript" and ".should." in node.text():
        for member in find(node, ["member_expression"]):  # Chai's `x.should.be.ok`
            if _stands_alone(member) and ".should." in member.text():
                found[member] = Assertion(member, source.read(member), None)
    return list(found.values())


def _stands_alone(node: SgNode) -> bool:
    holders = (each.kind() for each in node.ancestors() if not each.kind().startswith("await"))
    return next(holders, "") in ("expression_statement", "statements", "body_statement")


def plain(node: SgNode) -> str:
    """Code as a formatter would leave it unchanged."""
    text = "".join(node.text().split()).replace("'", '"').replace("?.", ".").replace("!.", ".")
    return text.replace(",)", ")").replace(",]", "]").replace(",}", "}")


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source

    def condition(self, node: SgNode, *, holds: bool, depth: int = 20) -> Iterator[Claim]:
        source = self._source
        if constant(source, node) == holds:
            yield Claim("nothing", (), (), NOTHING)
            return
        found = operation(source, node) if depth else None
        if found and found.operator == "not":
            yield from self.condition(found.left, holds=not holds, depth=depth - 1)
        elif found and found.operator in ("and", "or"):
            sides = [
                claim
                for side in (found.left, found.right)
                for claim in self.condition(side, holds=holds, depth=depth - 1)
            ]
            yield from sides if (found.operator == "and") == holds else [_either(sides)]
        elif found and (kind := _OPERATORS.get(found.operator)):
            operands = [found.left, found.right]
            if kind == "part" and found.right.text()[0] in "([{":
                kind = "among"
            elif found.operator == "is" and source.language.name != "python":
                kind = "equal" if found.right.text() == "null" else "type"
            elif found.operator.endswith("in"):
                operands.reverse()
            yield from self._claim(kind if holds else negate(kind), operands)
        else:
            yield from self._predicate(node, holds)

    def _predicate(self, node: SgNode, holds: bool) -> Iterator[Claim]:
        """`a.equals(b)`, `strings.Contains(a, b)`, or a value that is taken as true or false."""
        call = self._source.read(node)
        kind, negated = matcher(call.name) if call.called else ("", False)
        kind = "equal" if call.is_a("errors.Is") else kind
        operands = list(call.args)
        if call.receiver and len(operands) < 2:
            operands.insert(0, call.receiver.node)
        if kind in ("equal", "part", "type", "near", "empty", "null") and operands:
            yield from self._claim(negate(kind) if negated == holds else kind, operands, call)
        else:
            yield self._simple("true" if holds else "false", [node])

    def chain(self, steps: Sequence[Call]) -> Iterator[Claim]:
        language = self._source.language
        starts = (
            index
            for index, step in enumerate(steps)
            if language.is_assertion(step) and (step.called or step.name in _BARE)
        )
        first = next(starts, len(steps) - 1)
        head, rest = steps[first], steps[first + 1 :]
        inputs = [each for each in head.inputs if not re.fullmatch(r"t|tb|\w+\.T\(\)", each.text())]
        if re.fullmatch(r"(?i)(co)?verify|expects|received", head.name):
            yield self._verified(head, steps)
        elif head.receiver and head.receiver.name not in _OWNERS and _acts_on_receiver(head):
            yield from self._matchers(head.receiver.node, steps[first:])
        elif re.fullmatch(_HEADS, head.name):
            given = [self._source.read(each) for each in inputs[1:][-1:]]
            matchers = [step for each in given if each.name for step in each.chain]
            subject = inputs[len(inputs) == 3 and bool(matchers)] if inputs else head.node
            if rest or matchers:
                yield from self._matchers(subject, rest or matchers)
            elif head.name == "That":
                yield from self.condition(subject, holds=True)
            else:
                yield Claim("nothing", (plain(subject),), (), NOTHING)
        else:
            yield from self._classic(head, [each for each in inputs if each != head.block], rest)

    def _classic(self, head: Call, inputs: list[SgNode], rest: Sequence[Call]) -> Iterator[Claim]:
        """`assertEquals(a, b)`, `assert.NoError(t, err)`, `pytest.raises(E, match="m")`."""
        kind, negated = matcher(head.name)
        if kind == "raises" and not negated:
            yield self._raises(None, [head, *rest])
            return
        if kind == "raises" and "error" in head.name.lower():  # `NoError(t, err)`
            kind, negated = "null", False
        if kind == "message":
            yield Claim("part", ("message",), tuple(map(plain, inputs)), DEMANDS["part"])
            return
        operands = [each for each in inputs if each in head.args]
        if not kind:
            is_identity = re.search(r"(?i)is_?(not)?$|^not$", head.name) and len(operands) > 1
            kind = "equal" if is_identity else "true"
        if kind in ("true", "false", "null", "empty", "exists", "raises"):
            # JUnit 4 puts the message first, and most others put it last.
            values = [each for each in operands if self._source.string(each) is None]
            operands = (values or operands)[:1]
        elif kind == "part" and re.search(r"In$|String|_match$", head.name):
            operands[:2] = operands[:2][::-1]
        elif self._source.language.name == "php" and kind in ("above", "below"):
            operands[:2] = operands[:2][::-1]
        yield from self._claim(negate(kind) if negated else kind, operands or [head.node], head)

    def _matchers(self, subject: SgNode, steps: Sequence[Call]) -> Iterator[Claim]:
        steps, negated, found = self._unfolded(steps), False, False
        for index, step in enumerate(steps):
            kind, flips = matcher(step.name)
            negated ^= flips
            operands = [subject, *step.args]
            if step.name == "should" and step.args and self._source.string(step.args[0]):
                # Cypress: `should("not.have.length", 3)`
                kind, negated = matcher(step.args[0].text()[1:-1].replace(".", "_"))
                del operands[1]
            elif step.name in _CARRIERS and (compared := self._be_compared(step)):
                kind, operands = compared[0], [subject, compared[1]]
            is_carrier = index + 1 < len(steps) and step.name in _CARRIERS
            if kind in _ASIDES or is_carrier or (not kind and not operands[1:]):
                continue
            if kind in ("raises", "called") and not negated:
                own = self._raises if kind == "raises" else self._called
                yield own(subject, steps[index:])
                return
            if step.called or index + 1 == len(steps):
                kind = kind or "equal"
                slack = next((s for s in steps if matcher(s.name)[0] == "near"), step)
                kind = "near" if slack is not step and kind in ("equal", "of") else kind
                yield from self._claim(negate(kind) if negated else kind, operands, slack)
                negated, found = False, True
        if not found:
            yield self._simple("unknown", [subject])

    def _be_compared(self, step: Call) -> tuple[str, SgNode] | None:
        """RSpec's `to be > 0`."""
        found = operation(self._source, step.args[0]) if step.args else None
        if found and found.left.text() == "be" and found.operator in _OPERATORS:
            return _OPERATORS[found.operator], found.right
        return None

    def _unfolded(self, steps: Sequence[Call]) -> list[Call]:
        """`.to(eq(1))` and `is(not(empty()))` as one run of steps."""
        unfolded, pending = [], list(steps)[::-1]
        while pending:
            unfolded.append(step := pending.pop())
            if step.name in _CARRIERS and step.args:
                inner = self._source.read(step.args[0])
                if inner.name and (inner.called or step.name not in ("is", "not")):
                    pending += inner.chain[::-1]
        return unfolded

    def _claim(
        self, kind: str, operands: Sequence[SgNode], call: Call | None = None
    ) -> Iterator[Claim]:
        if kind in ("true", "false"):
            yield from self.condition(operands[0], holds=kind == "true")
            return
        texts = [plain(each).lower() for each in operands[:2]]
        if kind in ("equal", "differs") and len(texts) == 2:
            for value, other in ((texts[1], operands[0]), (texts[0], operands[1])):
                special = "null" if value in _NULLS else value if value in ("true", "false") else ""
                if special:
                    yield from self._claim(special if kind == "equal" else negate(special), [other])
                    return
        if kind in ("equal", "near"):
            yield self._equality(kind, operands, call)
        elif kind in ("above", "below") and len(operands) > 1:
            yield self._bound(kind, operands[0], operands[1])
        else:
            yield self._simple(kind, operands[:2] if kind in DEMANDS else operands)

    def _equality(self, kind: str, operands: Sequence[SgNode], call: Call | None) -> Claim:
        if len(operands) > 2 and self._source.string(operands[0]) and number(operands[2]) is None:
            has_message_first = self._source.language.name in ("java", "kotlin")
            operands = operands[has_message_first:]
        pair, extras = list(operands[:2]), list(operands[2:])
        for index, side in enumerate(pair):
            inner = self._source.read(side)
            if inner.name in ("approx", "closeTo", "plusOrMinus") and inner.args:
                is_infix = inner.name == "plusOrMinus" and inner.receiver
                pair[index] = inner.receiver.node if is_infix and inner.receiver else inner.args[0]
                kind, call, extras = "near", inner, list(inner.args[not is_infix :])
        if call and kind == "near" and call.name.lower().endswith("within"):
            extras = list(call.args[:1]) if len(call.args) == 1 else extras
        slack = _slack(call, extras) if call else None
        if slack is not None and kind == "equal":
            kind = "near" if slack else kind
        claim = self._simple(kind, pair)._replace(slack=slack)
        if len(pair) == 2 and plain(pair[0]) == plain(pair[1]) and "(" not in pair[0].text():
            return claim._replace(kind="nothing", demands=NOTHING)
        if kind == "equal" and claim.expected and claim.expected[0] in _EMPTIES:
            return claim._replace(kind="empty", demands=DEMANDS["empty"])
        return claim

    def _bound(self, kind: str, left: SgNode, right: SgNode) -> Claim:
        if number(left) is not None and number(right) is None:
            kind, left, right = negate(kind), right, left
        limit = number(right)
        slack = None if limit is None else limit if kind == "below" else -limit
        return self._simple(kind, [left, right])._replace(slack=slack)

    def _simple(self, kind: str, operands: Sequence[SgNode]) -> Claim:
        subjects, expected = [], []
        for node in map(self._source.language.unwrap, operands):
            text = plain(node)
            if re.match(r"""[-\d"`\[{(]|[bfr]"|/|:\w""", text) and not re.search(r"\)\.\w", text):
                expected.append(text)
            elif sized := re.fullmatch(_SIZE, text):
                subjects.append(sized[1] or sized[2])
                kind = "size" if kind == "equal" else kind
            else:
                subjects.append(text)
        if not subjects and kind in ("equal", "exists", "true") and len(set(expected)) == 1:
            return Claim("nothing", (), tuple(expected), NOTHING)
        kind = "empty" if kind == "size" and expected == ["0"] else kind
        return Claim(kind, tuple(subjects or expected[:1]), tuple(expected), demands_of(kind))

    def _raises(self, subject: SgNode | None, steps: Sequence[Call]) -> Claim:
        """All errors that a test expects share one subject: the code under test has no one form."""
        extra, expected = set(), []
        for step in steps:
            written = step.node.text()[len(step.receiver.node.text()) if step.receiver else 0 :]
            generic = re.match(r"[^(<{]*<([\w.]+)>", written)
            named = [value for key, value in step.keywords.items() if key != "msg"]
            details = [generic[1]] if generic else []
            is_unittest = step.name.startswith(("assertRaises", "assertWarns", "raises"))
            for each in [*step.args[: 1 + ("Regex" in step.name) if is_unittest else None], *named]:
                if each.kind() not in self._source.language.functions:
                    details.append(plain(each))
            says_message = re.search(r"(?i)message|regex|equalerror|contains", step.name)
            for detail in (d for d in details if not re.fullmatch(r"t|err\d?|\w+\.T\(\)", d)):
                is_text = re.match(r"""[fr]?["`/]|\{|re\.|new|.*\.new\(""", detail)
                is_type = re.match(r"\(?([\w\\]+(\.|::))*[\\A-Z]", detail)
                if is_text and not says_message and re.match(_WORDLESS, step.callee):
                    continue
                if is_type and re.fullmatch(_ANY_ERROR, detail):
                    continue
                if not (
                    is_type or is_text or subject or says_message or named or "Is" in step.name
                ):
                    continue  # the code under test
                extra.add("error" if is_type and not is_text else "message" if is_text else "given")
                expected.append(detail)
        return Claim("raises", ("raises",), tuple(expected), DEMANDS["raises"] | extra)

    def _called(self, subject: SgNode, steps: Sequence[Call]) -> Claim:
        names = " ".join(step.name for step in steps)
        is_rspec = steps[0].name.endswith(("receive", "received"))
        extra = {"arguments"} if re.search(r"(?i)with|any_call|has_calls", names) else set()
        if (is_rspec or re.search(_COUNTS, names)) and "least" not in names.lower():
            extra.add("count")
        method = "".join(map(plain, steps[0].args)) if is_rspec else ""
        expected = [plain(each) for step in steps[is_rspec:] for each in step.inputs]
        return Claim("called", (plain(subject) + method,), (*expected,), DEMANDS["called"] | extra)

    def _verified(self, head: Call, steps: Sequence[Call]) -> Claim:
        """Mockito's `verify(mock, times(2)).save(x)`, and its like in MockK, Moq and PHPUnit."""
        text = plain(steps[-1].node)
        extra = set() if re.search(r"(?i)atLeast|atMost|\bany\(\)\)->", text) else {"count"}
        if head.receiver and head.name == "Verify" and "Times" not in text:
            extra = set()
        if head.name == "expects" and "->with" in text:
            extra.add("arguments")
        words = re.findall(r"\w+", re.sub(r"\bwith\(.*|,.*?\)\)?(?=\.|$)", "", text)[:200])
        named = [w for w in words if not re.search(f"{_COUNTS}|atLeast|^any$|^\\d|^this$", w)]
        called = steps[-1].name if steps[-1] is not head and head.name != "expects" else ""
        subject = f"{plain(head.args[0])}.{called}" if called and head.args else ".".join(named[:5])
        kind = "not called" if re.search(r"(?i)never|times\(0|exactly=0", text) else "called"
        expected = tuple(plain(each) for step in steps for each in step.inputs)
        return Claim(kind, (subject,), expected, demands_of(kind) | extra)


_BARE = ("should", "is_expected")
_OWNERS = ("self", "this", "$this", "Assert", "Assertions", "Should", "chai")
_CARRIERS = (
    *("to", "not_to", "to_not", "To", "ToNot", "NotTo", "Should", "ShouldNot", "should_not"),
    *("is", "not", "Not"),
)
# Steps that describe an assertion, or join two.
_ASIDES = (
    "as",
    "described_as",
    "fail_message",
    "because",
    "and",
    "which",
    "resolves",
    "deep",
    "catch",
)
_SIZE = r"(?:len|count)\((.*)\)|(.*)\.(?:length|size|count|Count|Length|Len)(?:\(\))?"
# Here a string after the code under test is the failure's message, not the error's.
_WORDLESS = r"(org\.junit|kotlin\.test|.*testify).*"


def _acts_on_receiver(head: Call) -> bool:
    return bool(re.fullmatch(_ON_RECEIVER, head.name)) and not head.name.startswith("expectE")


def _either(sides: list[Claim]) -> Claim:
    """A claim that holds if any of these does."""
    subjects = tuple(dict.fromkeys(subject for side in sides for subject in side.subjects))
    expected = tuple(value for side in sides for value in side.expected)
    common = frozenset.intersection(*(side.demands for side in sides))
    return Claim("either", subjects, expected, common - {"value", "near", "size"}, len(sides))


def _slack(call: Call, extras: Sequence[SgNode]) -> float | None:
    """A tolerance, given as an amount or as a number of digits."""
    given = dict(call.keywords)
    for name in ("places", "decimal", "precision"):
        if name in given and (digits := number(given[name])) is not None:
            return 10 ** -min(max(digits, -99), 99)
    keywords = ("abs", "rel", "delta", "atol", "rtol", "abs_tol", "rel_tol", "tolerance")
    nodes = [*(given[name] for name in keywords if name in given), *extras[:1]]
    amounts = [found for node in nodes if (found := _amount(node)) is not None]
    counts_digits = re.fullmatch(r"toBeCloseTo|assertAlmostEquals?|assert_almost_equal", call.name)
    is_xunit = call.name == "Equal" and extras and extras[0].text().isdigit()
    if (counts_digits or is_xunit) and "delta" not in given and len(nodes) == len(amounts):
        digits = amounts[0] if amounts else 2 if call.name == "toBeCloseTo" else 7
        return 10 ** -min(max(digits, -99), 99)
    if call.name == "approx" and not nodes:
        return 1e-6
    return max(amounts) if amounts else None


def _amount(node: SgNode) -> float | None:
    """Also that of `within(0.1)` and `Offset.offset(0.1)`."""
    wrapped = re.fullmatch(r"(?:\w+\.)?(?:within|offset|withPrecision)\((.*)\)", node.text())
    return number(wrapped[1] if wrapped else node)
