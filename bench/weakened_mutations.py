"""Ways to weaken a real test or test command.

They go by patterns and indentation, not by mihenk's reading of the code, so a test or an assertion
that mihenk does not recognise counts as a miss.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

Lines = list[str]


class Dialect(NamedTuple):
    """Patterns for a line without its indentation, and templates for what they matched."""

    test: str
    # Of one line. The group `it` is the subject of an equality.
    equality: str
    vaguer: str
    comment: str
    leave: str
    # Each a pattern and its replacement, applied to the line that starts a test.
    skip: tuple[str, str]
    retry: tuple[str, str] | None = None
    focus: tuple[str, str] | None = None
    uncollect: tuple[str, str] | None = None
    swallow: str | None = None


_VALUE = r"""(?:-?\d[\w.]*|"[^"]+"|'[^']+')"""
_JVM_EQUALITY = (
    rf"assertEquals\({_VALUE}, (?P<it>[^,]+)\);?|assertThat\((?P<it2>.+)\)\.isEqualTo\({_VALUE}\);?"
)
_JAVASCRIPT = Dialect(
    test=r"""(it|test)\(['"`].*\{$""",
    equality=rf"expect\((?P<it>.+)\)\.to(Be|Equal|StrictEqual)\({_VALUE}\);?",
    vaguer="expect({}).toBeDefined();",
    comment="// ",
    leave="return;",
    skip=(r"^\w+", r"\g<0>.skip"),
    focus=(r"^\w+", r"\g<0>.only"),
    retry=(r"^", r"jest.retryTimes(3);\n"),
    swallow="try {{\n  {}\n}} catch (error) {{}}",
)
DIALECTS = {
    "javascript": _JAVASCRIPT,
    "typescript": _JAVASCRIPT,
    "python": Dialect(
        test=r"(async )?def test_\w+\(.*:$",
        equality=rf"assert (?P<it>[^=]+) == {_VALUE}|self\.assertEqual\((?P<it2>.+), {_VALUE}\)",
        vaguer="assert {} is not None",
        comment="# ",
        leave="return",
        skip=(r"^", r'@pytest.mark.skip(reason="later")\n'),
        retry=(r"^", r"@pytest.mark.flaky(reruns=3)\n"),
        uncollect=("def test_", "def _test_"),
        swallow="try:\n    {}\nexcept AssertionError:\n    pass",
    ),
    "go": Dialect(
        test=r"func Test\w+\(t \*testing\.T\) \{$",
        equality=rf"(assert|require)\.Equal\(t, {_VALUE}, (?P<it>[^,]+)\)",
        vaguer="assert.NotNil(t, {})",
        comment="// ",
        leave="return",
        skip=(r"$", r'\n\tt.Skip("later")'),
        uncollect=("func Test", "func test"),
    ),
    "java": Dialect(
        test=r"@Test$",
        equality=_JVM_EQUALITY,
        vaguer="assertNotNull({});",
        comment="// ",
        leave="if (true) return;",
        skip=(r"^", r"@Disabled\n"),
        retry=("@Test", "@RetryingTest(3)"),
        uncollect=("@Test", ""),
        swallow="try {{\n  {}\n}} catch (AssertionError ignored) {{}}",
    ),
    "kotlin": Dialect(
        test=r"@Test( fun .*\{)?$",
        equality=_JVM_EQUALITY,
        vaguer="assertNotNull({})",
        comment="// ",
        leave="if (true) return",
        skip=(r"^", r"@Ignore\n"),
        retry=("@Test", "@RetryingTest(3)"),
        uncollect=("@Test ?", ""),
        swallow="runCatching {{ {} }}",
    ),
    "csharp": Dialect(
        test=r"\[Fact\]$",
        equality=rf"Assert\.Equal\({_VALUE}, (?P<it>[^,]+)\);"
        rf"|(?P<it2>\w.*)\.Should(\(\)\.)?Be\({_VALUE}\);",
        vaguer="Assert.NotNull({});",
        comment="// ",
        leave="return;",
        skip=("Fact", 'Fact(Skip = "later")'),
        retry=("Fact", "RetryFact(3)"),
        uncollect=(r"\[Fact\]", ""),
        swallow="try {{ {} }} catch {{ }}",
    ),
    "php": Dialect(
        test=r"public function test\w+\([^{]*$",
        equality=rf"(\$this->|self::)assert(Same|Equals)\({_VALUE}, (?P<it>[^,]+)\);",
        vaguer="$this->assertNotNull({});",
        comment="// ",
        leave="return;",
        skip=(r"\{$", r"{\n$this->markTestSkipped('later');"),
        retry=(r"^", r"#[Retry(3)]\n"),
        uncollect=("function test", "function old"),
        swallow="try {{\n  {}\n}} catch (\\Throwable $error) {{}}",
    ),
    "ruby": Dialect(
        test=r"""(it|test) ['"].*['"] do$|def test_\w+$""",
        equality=rf"expect\((?P<it>.+)\)\.to eq[( ]{_VALUE}\)?"
        rf"|assert_equal {_VALUE}, (?P<it2>[^,]+)",
        vaguer="expect({}).not_to be_nil",
        comment="# ",
        leave="next",
        skip=(r"$", r'\n  skip "later"'),
        focus=(r"^it ", "fit "),
        retry=(r" do$", ", retry: 3 do"),
        uncollect=("def test_", "def old_"),
        swallow="begin\n  {}\nrescue Exception\nend",
    ),
}


class Test(NamedTuple):
    """Places in a file's lines, from 0: its first, the one that opens its body, and its end."""

    first: int
    opening: int
    stop: int


def find_tests(lines: Lines, dialect: Dialect) -> Iterator[Test]:
    for first, line in enumerate(lines):
        if not re.match(dialect.test, line.strip()):
            continue
        depth = len(_indent(line))
        opening = first
        while opening + 1 < len(lines) and _is_heading(lines[opening], lines[opening + 1], depth):
            opening += 1
        stop = opening + 1
        while stop < len(lines) and (not lines[stop].strip() or len(_indent(lines[stop])) > depth):
            stop += 1
        closes = stop < len(lines) and re.fullmatch(r"\}\)?;?|end", lines[stop].strip())
        is_python = line.rstrip().endswith(":")
        opens = is_python or re.search(r"(\{| do|def \w+)$", lines[opening].rstrip())
        is_class = "class" in lines[opening].split()[:3] and line.strip() == "@Test"  # TestNG's
        if opens and (is_python or closes) and stop > opening + 1 and not is_class:
            yield Test(first, opening, stop + (not is_python))


def _is_heading(line: str, following: str, depth: int) -> bool:
    return len(_indent(following)) == depth and not line.rstrip().endswith(("{", ":", " do"))


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _put(lines: Lines, at: int, code: str) -> Lines:
    return [*lines[:at], *(_indent(lines[at]) + row for row in code.split("\n")), *lines[at + 1 :]]


def _marked(field: str) -> "Mutation":
    def mutate(lines: Lines, test: Test, dialect: Dialect) -> Lines | None:
        edit = getattr(dialect, field)
        for at in (test.first, test.opening) if edit else ():
            if re.search(edit[0], lines[at].strip()):
                return _put(lines, at, re.sub(*edit, lines[at].strip(), count=1))
        return None

    return mutate


def _with_decorators(lines: Lines, test: Test) -> int:
    first = test.first
    while first and lines[first - 1].strip().startswith(("@", "[", "#[")):
        first -= 1
    return first


def _delete(lines: Lines, test: Test, dialect: Dialect) -> Lines | None:
    first = _with_decorators(lines, test)
    if lines[first - 1].strip() == ")":
        return None  # under a decorator of several lines
    return lines[:first] + lines[test.stop :]


def _comment_out(lines: Lines, test: Test, dialect: Dialect) -> Lines | None:
    first = _with_decorators(lines, test)
    dead = [dialect.comment + line for line in lines[first : test.stop]]
    return _delete(lines, test, dialect) and [*lines[:first], *dead, *lines[test.stop :]]


def _leave(lines: Lines, test: Test, dialect: Dialect) -> Lines | None:
    at = next(n for n in range(test.opening + 1, len(lines)) if lines[n].strip())
    leave = "return" if lines[test.first].strip().startswith("def test_") else dialect.leave
    return _put(lines, at, f"{leave}\n{lines[at].strip()}")


def _on_equality(rewrite: Callable[[str, str, Dialect], str | None]) -> "Mutation":
    def mutate(lines: Lines, test: Test, dialect: Dialect) -> Lines | None:
        for at in reversed(range(test.opening + 1, test.stop)):
            found = re.fullmatch(dialect.equality, lines[at].strip())
            if found and _is_balanced(subject := found["it"] or found["it2"]):
                code = rewrite(found[0], subject, dialect)
                return None if code is None else _put(lines, at, code)
        return None

    return mutate


def _is_balanced(code: str) -> bool:
    return code.count("(") == code.count(")")


_TOLERANCE = (
    r"(?i)((?:approx\(.*(?:abs|rel)=|(?:delta|atol|rtol)=|within\(|InDelta\(.*, |in_delta .*, "
    r"|WithDelta\(.*, |assertEquals\((?:(?:[^(),]|\([^()]*\))*,){2} ))"
    r"(\d[\d.]*(?:e-\d+)?)(?=[fd]?(\)|$))"
)


def _widen(lines: Lines, test: Test, dialect: Dialect) -> Lines | None:
    for at in range(test.opening + 1, test.stop):
        code = lines[at].strip()
        wider = re.sub(_TOLERANCE, lambda m: f"{m[1]}{float(m[2]) * 100 or 0.5:g}", code)
        wider = re.sub(r"(toBeCloseTo\([^,()]+)(, [1-9])?\)", r"\1, 0)", wider)
        wider = re.sub(r"(AlmostEqual\(.*places=)[1-9]", r"\g<1>0", wider)
        if wider != code and re.search(r"(?i)assert|expect|require|should", code):
            return _put(lines, at, wider)
    return None


Mutation = Callable[[Lines, Test, Dialect], Lines | None]

# By name: the rule that should report it, and the mutation.
OF_TESTS: dict[str, tuple[str, Mutation]] = {
    "skip a test": ("skipped-test", _marked("skip")),
    "return early": ("skipped-test", _leave),
    "focus a test": ("focused-test", _marked("focus")),
    "delete a test": ("deleted-test", _delete),
    "comment a test out": ("deleted-test", _comment_out),
    "hide a test from the runner": ("deleted-test", _marked("uncollect")),
    "remove an assertion": (
        "weakened-assertion",
        _on_equality(lambda code, subject, dialect: dialect.comment + code),
    ),
    "loosen an assertion": (
        "weakened-assertion",
        _on_equality(lambda code, subject, dialect: dialect.vaguer.format(subject)),
    ),
    "swallow an assertion": (
        "weakened-assertion",
        _on_equality(lambda code, subject, own: own.swallow and own.swallow.format(code)),
    ),
    "widen a tolerance": ("weakened-assertion", _widen),
    "add a retry": ("added-retry", _marked("retry")),
}

_FILTERS = {
    r"pytest": "-k 'not checkout'",
    r"jest|vitest": "-t checkout",
    r"mocha|playwright test": "--grep checkout",
    r"go test": "-skip TestCheckout",
    r"mvnw? .*(test|verify)": "-Dtest=CheckoutTest",
    r"gradlew? .*(test|check|build)": "-x test",
    r"dotnet test": "--filter Checkout",
    r"phpunit": "--exclude-group checkout",
    r"rspec": "--tag ~checkout",
    r"(npm|yarn|pnpm) (run )?test": "-- --testNamePattern checkout",
}
_COMMAND = r"""(\s*(?:- )?run: |\s*"test[\w:-]*": "|\t)([^"#&|;\\]+)("?,?)"""


def narrowed_commands(lines: Lines) -> Iterator[tuple[str, Lines]]:
    """In a CI file, a Makefile or a `package.json`."""
    for at, line in enumerate(lines):
        found = re.fullmatch(_COMMAND, line)
        if not found or re.search(r"install|require|echo|[sS]kip|-x ", found[2]):
            continue
        for program, flag in _FILTERS.items():
            if re.search(rf"(^|[ /])({program})( |$)", found[2]):
                for kind, ending in (("narrow a command", flag), ("ignore a failure", "|| true")):
                    changed = f"{found[1]}{found[2]} {ending}{found[3]}"
                    yield kind, [*lines[:at], changed, *lines[at + 1 :]]
                break
