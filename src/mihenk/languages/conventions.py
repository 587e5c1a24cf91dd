"""How each language's frameworks skip, focus, retry and parametrise tests."""

from typing import Literal, NamedTuple

Meaning = Literal[
    "skip",
    "skip-if",  # its first argument, unless that is a reason, is a condition
    "skip-unless",
    "xfail",  # the test runs and may fail; takes a condition like `skip-if`
    "focus",
    "retry",
]

# Every way to skip, focus or retry a test has one of these in its lower-case text.
MARK_WORDS = (
    *("skip", "only", "focus", "fixme", "todo", "pending", "disable", "ignore", "explicit", "omit"),
    *("xfail", ".fail", "expectedfailure", "expectedtofail", "assum", "abort", "incomplete"),
    *("inconclusive", "assert.pass", "enabled", "runif", ".if(", "__test__", "build ", '"!', '"f:'),
    *("retr", "flak", "rerun", "repeatedif"),
)


class Conventions(NamedTuple):
    """Names are regular expressions."""

    # Decorators, the steps of a call that declares a test, and the keys of their options.
    declared: dict[Meaning, str]
    # Calls anywhere else, by their whole callee.
    called: dict[Meaning, str]
    # Comments and assignments that keep a runner from collecting what they stand in.
    hiding: str = ""
    # Calls and decorators whose argument lists a test's cases, and decorators that are one case.
    tables: str = ""
    rows: str = ""
    # A file that is renamed from such a path to another is no longer collected.
    collected: str = ""


_JVM_DECLARED: dict[Meaning, str] = {
    "skip": "Disabled|Ignore|Ignored",
    "skip-unless": "enabled",
    "xfail": "ExpectedToFail",
    "retry": r"Retry|RetryingTest|RepeatedIfExceptionsTest|Flaky(Test)?|retryAnalyzer|retries",
}
_JVM_CALLED: dict[Meaning, str] = {
    "skip": r"(.*Assumptions\.)abort|(.*\.)?(Skip|TestAborted|AssumptionViolated)Exception",
    "skip-if": r"(.*\.)?assumeFalse",
    "skip-unless": r"(.*\.)?assumeTrue",
}
_JVM_TABLES = "ValueSource|CsvSource"

CONVENTIONS = {
    "python": Conventions(
        declared={"xfail": "expectedFailure", "focus": "only|focus", "retry": "flaky|retry|rerun"},
        called={
            "skip": r"(pytest|.*\bmark|.*unittest(\.case)?)\.skip|.*\.skipTest|(.*\.)?SkipTest",
            "skip-if": r".*\bmark\.skipif|.*unittest\.skipIf",
            "skip-unless": r".*unittest\.skipUnless",
            "xfail": r"(pytest|.*\bmark)\.xfail",
            "retry": r".*\bmark\.flaky",
        },
        hiding=r"__test__ *= *False",
        tables="parametrize|expand",
        collected=r"/(test[^/]*|[^/]*_tests?)\.py$",
    ),
    "javascript": Conventions(
        declared={
            "skip": "xit|xtest|xspecify|xdescribe|xcontext|skip|fixme|ignore|todo",
            "skip-if": "skipIf|todoIf",
            "skip-unless": "runIf|if",
            "xfail": "fail|fails|failing",
            "focus": "only|fit|fdescribe",
            "retry": "retry|retries",
        },
        called={
            "skip-if": r"(.*\b(test|this|t|ctx|context|testInfo)\.)(skip|fixme)|pending",
            "xfail": r"(.*\b(test|testInfo))\.fail",
            "retry": r"(.*\bjest\.)retryTimes|this\.retries",
        },
        tables="each|for",
        collected=r"[./_-](tests?|spec|e2e|cy)\.[cm]?[jt]sx?$|/(__tests__|tests?)/.*\.[cm]?[jt]sx?$",
    ),
    "go": Conventions(
        declared={
            "skip": "[PX](It|Specify|Entry|Describe|Context|When|DescribeTable)|Pending",
            "focus": "F(It|Specify|Entry|Describe|Context|When|DescribeTable)|Focus",
            "retry": "FlakeAttempts",
        },
        called={"skip": r"(t|tb|tt|b|f|\w+\.T)\.Skip(f|Now)?|(.*ginkgo\.)?Skip"},
        hiding=r"// ?(go:|\+)build (ignore|never|skip|disabled?|exclude|false)\b",
        collected=r"/[^_./][^/]*_test\.go$",
    ),
    "java": Conventions(_JVM_DECLARED, _JVM_CALLED, tables=_JVM_TABLES),
    "kotlin": Conventions(
        _JVM_DECLARED
        | {"skip": "Disabled|Ignored?|x(test|it|should|describe|context)|!", "focus": "f:"},
        _JVM_CALLED,
        tables=_JVM_TABLES,
    ),
    "csharp": Conventions(
        declared={"skip": "Skip|Ignore|Explicit", "retry": "Retry(Fact|Theory)?"},
        called={
            "skip": r"(.*\.)?Assert\.(Ignore|Inconclusive|Skip|Pass)",
            "skip-if": r"(.*\.)?(Skip\.If|Assert\.SkipWhen)",
            "skip-unless": r"(.*\.)?(Skip\.IfNot|Assert\.SkipUnless|Assume\.That)",
        },
        rows="InlineData|TestCase|DataRow",
    ),
    "php": Conventions(
        declared={
            "skip": "todo",
            "skip-if": "skip",
            "focus": "only",
            "retry": "flaky|retry|Retry",
        },
        called={"skip": r".*\bmarkTest(Skipped|Incomplete)"},
        tables="with",
        rows="TestWith",
        collected=r"(Test|Cest|Cept)\.php$",
    ),
    "ruby": Conventions(
        declared={
            "skip": "x(it|specify|example|scenario|describe|context|feature)|skip",
            "xfail": "pending",
            "focus": "f(it|specify|describe|context)|focus",
            "retry": "retry",
        },
        called={"skip": "skip|omit|pending", "focus": "focus"},
        collected=r"(_(spec|test)|/(test|spec)_[^/]*)\.rb$",
    ),
}
