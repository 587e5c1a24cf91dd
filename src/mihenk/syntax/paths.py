"""Telling tests from source, fixtures and helpers, also in languages that have no grammar here."""

import re
from functools import lru_cache

from mihenk.syntax import grammar_name, language_name

# These are searched for in the path with a slash put in front.
_JVM_TESTS = (
    r"(Tests?(Base)?|TestCase|[a-z0-9]IT|ITCase)\.\w+$"
    r"|/(tests?|e2e)/|/src/(\w+Tests?|it|testFixtures|[a-z]+-tests?)/"
)
_TESTS = {
    "python": r"/(test_[^/]*|[^/]*_tests?|tests?|conftest)\.py$"
    r"|/(tests?|e2e|\w+_tests?|tests_\w+|unittests|page_?objects)/",
    "javascript": r"[./_-](tests?|spec|e2e|cy)\.\w+$|/test[-_][^/]*$"
    r"|/(setupTests|(jest|vitest)[.-]setup)\."
    r"|/(__tests__|tests?|specs?|e2e|cypress|[\w.]+[-_](tests?|e2e)|test-utils|page[-_]?[oO]bjects)/"
    r"|^/playwright/(pages|fixtures|support|helpers)/",
    "go": r"_test\.go$|/(tests?|e2e|testutils?|testhelpers?)/",
    "java": _JVM_TESTS,
    "kotlin": _JVM_TESTS + r"|/\w+Test/",
    # `MSTest.Analyzers` is named for a product.
    "csharp": r"(Tests?(Base)?|Specs|Facts)\.\w+$|/(?i:tests?|e2e|specs)/"
    r"|Test/|(Tests|(?<![A-Z])Test|\.Specs)(\.[\w.]+)?/",
    "php": r"(Test|TestCase|Cest|Cept)\.\w+$|/([tT]ests?|spec|e2e)/",
    "ruby": r"(_(spec|test)|/test_[^/]*)\.\w+$"
    r"|/(spec|tests?|features/(step_definitions|support))/",
    "rust": r"/(tests?|[^/]*_tests?)\.rs$|/(tests|e2e)/",
}
# Spares most commits the compiling of those.
_IN_ANY_TEST_PATH = (
    "test",
    "jest",
    "spec",
    "e2e",
    "cy",
    "it.",
    "it/",
    "itcase",
    "facts",
    "cest",
    "cept",
    "features/",
    "objects/",
    "playwright/",
)
# A file that is renamed from such a path to another is no longer collected.
_COLLECTED = {
    "python": r"/(test[^/]*|[^/]*_tests?)\.py$",
    "javascript": r"([./_-](tests?|spec|e2e|cy)|/(__tests__|tests?)/.*)\.[cm]?[jt]sx?$",
    "go": r"/[^_./][^/]*_test\.go$",
    "php": r"(Test|Cest|Cept)\.php$",
    "ruby": r"(_(spec|test)|/(test|spec)_[^/]*)\.rb$",
}
# The source of a package that a workspace happens to call `test`, as a testing library's is.
_PACKAGE_SOURCE = r"/(packages|libs|crates)/(@[\w.-]+/)?(test|spec)/(?=(src|lib)/)"
_RUST_TESTS = (
    r"(?m)^[ \t]*#\[(cfg\((all\()?test\b.*\]\s*(#.*\n\s*)*(pub\S* )?mod \w+\s*\{"
    r"|(\w+::)*(\w*test|test_case|quickcheck)[](])"
)
_TEST_NAME = (
    r"/(?!run[-_])(test[-_][^/]*|[^/]*([-_.](tests?|specs?|unittest|cy|SUITE)|(Tests?|Spec|Suite)))"
    r"\.\w+$"
)
# A project too small for a test folder has `test.sh`, `tests.c`, `selftest` or `test2.lua`.
_LONE_TEST = (
    r"/((?i:(self|smoke|unit|integration)?(tests?|specs?)\d*|e2e)|[tT]est[A-Z\d]\w*)(\.[^/]*)?$"
)
_TEST_FOLDER = r"(?i:/(__tests__|([\w.]+[-_.])?(tests?|e2e)|specs?|unittests|t)/)|\wTests/"
_FIXTURE_FOLDER = r"(?i)/_*([\w-]*fixtures?|test[-_]?data|snapshots?)_*/"
# Tests of a project's data layer or assets are in folders with these names too.
_DATA_FOLDER = r"(?i)/(data|resources|assets|samples?|files|inputs?|golden|expected|corpus|stubs)/"
_DECLARATION = (
    r"\b(def test|func Test|function test)|@Test\b|\[(Fact|Theory|Test)|#\[(\w+::)?[tT]est\b"
    r"|(?<![\w.$])(it|test|describe)(\.\w+)?"
    r"""[( ]\s*['"`][^\n]{0,200}?['"`]\s*(do\b|,\s*(async|function|\(\w*\)\s*=>|\w+\s*=>))"""
)

_EXPECTED_OUTPUT = (
    *(".snap", ".ambr", ".golden", ".expected", ".approved.", ".verified."),
    *("snapshots/", "snapshots__/", "/golden/", "/expected/"),
)
_EXPECTED_WORDS = ("expected", "golden", "want", "output", ".out", ".stdout", ".stderr")
_TEST_ENDINGS = (".feature", ".bats", ".robot", ".t", ".hurl", ".tftest.hcl", ".phpt", ".plt")
_CODE = """
    adb bash c cc cjsx cl clj cljc cljs cmake coffee cpp cr cu cxx d dart el elm erl ex exs f90 fish
    fs fsx gd gleam groovy h hpp hs hx jl lhs lisp lua m ml mm mojo nim nix pas pl pm ps1 purs pyx
    r raku rego res rkt scala scm sh sol sv swift tcl v vb vhd vim zig zsh
    awk bat cmd csh exp ksh nu psm1 vbs
"""
# These are more often fixtures, so that a test folder alone does not make one a test.
_CODE_OR_DATA = ("sql", "ipynb", "svelte", "vue")
_PG_TAP = r"(?i)\bselect (\* from )?(no_)?plan\("
# Where a source file holds its own tests, which by custom come last.
_INLINE = {
    "zig": r'(?m)^[ \t]*test( ["\w]| *\{)',
    "d": r"\bunittest\s*\{",
    "erl": r"-ifdef\(TEST\)|\w_test_?\(\) *->",
    "ml": r"\blet%(expect_)?test",
    "rkt": r"\(module\+ test\b",
}


@lru_cache(maxsize=256)
def is_test_path(path: str) -> bool:
    """Whether its ecosystem would take this for a test, or for a test's helper or set-up."""
    pattern, path = _TESTS.get(grammar_name(path) or ""), f"/{path}"
    if pattern is None or not any(sign in path.lower() for sign in _IN_ANY_TEST_PATH):
        return False
    if "/test/" in path or "/spec/" in path:
        path = re.sub(_PACKAGE_SOURCE, "/", path)
    return re.search(pattern, path) is not None


def is_collected_path(path: str) -> bool:
    return re.search(_COLLECTED.get(grammar_name(path) or "", ""), f"/{path}") is not None


def may_hold_inline_tests(path: str) -> bool:
    return path.endswith(".rs")


def start_of_inline_tests(path: str, text: str | None) -> int | None:
    """The line at which a source file's own tests begin. By custom they come last."""
    return _start_of_rust_tests(text) if text and may_hold_inline_tests(path) else None


@lru_cache(maxsize=64)
def _start_of_rust_tests(text: str) -> int | None:
    found = re.search(_RUST_TESTS, text) if "test" in text else None
    if found is None:
        return None
    above = text[: found.start()].split("\n")[:-1]
    while above and above[-1].lstrip().startswith("#["):  # as `#[ignore]` may stand
        above.pop()
    return len(above) + 1


def is_fixture(path: str) -> bool:
    return re.search(_FIXTURE_FOLDER, f"/{path}") is not None


def is_prose(path: str) -> bool:
    return path.lower().endswith(
        (".md", ".markdown", ".rst", ".adoc", ".mdx")
    ) and not is_expected_output(path)


def is_test_data(path: str) -> bool:
    is_data = path.endswith((".json", ".jsonl", ".yaml", ".yml")) and not is_expected_output(path)
    return is_data and re.search(r"(?i)(^|[/_.-])(tests?|specs?|testdata)[/_.-]", path) is not None


def is_never_linted(path: str) -> bool:
    return path.lower().endswith((".md", ".txt", ".rst", ".lock", ".map", ".snap"))


def is_a_mock(path: str) -> bool:
    return "__mocks__/" in path


def is_expected_output(path: str) -> bool:
    """Whether it is a snapshot, or another file that a test compares its result with."""
    lower = f"/{path.lower()}"
    is_named_so = any(word in lower.rpartition("/")[2] for word in _EXPECTED_WORDS)
    is_data = is_named_so and not grammar_name(path) and "test" in lower
    return is_data or any(sign in lower for sign in _EXPECTED_OUTPUT)


def holds_tests(path: str, text: str) -> bool:
    """Of a file on a test path, whether it has cases that a runner would run."""
    if is_fixture(path):
        return False
    return bool(re.search(_TEST_NAME, f"/{path}") or re.search(_DECLARATION, text))


def start_of_unread_tests(path: str, text: str, *, is_listed: bool = False) -> int | None:
    """The line at which the tests begin, if the file has any in a language that we do not read.

    `is_listed` says that the user's settings call this path a test.
    """
    path, (_, dot, extension) = f"/{path}", path.rpartition("/")[2].lower().rpartition(".")
    is_code = extension in _CODE.split() if dot else text.startswith("#!")
    is_flow = "/.maestro/" in path and extension in ("yaml", "yml")
    is_test = is_flow or path.endswith(_TEST_ENDINGS)
    if not (is_code or is_test or extension in _CODE_OR_DATA) or language_name(path):
        return None
    if re.search(_FIXTURE_FOLDER, path):
        return None
    if extension == "sql" and re.search(_PG_TAP, text):
        return 1
    if is_test or re.search(_TEST_NAME, path) or (is_code and (is_listed or _is_among_tests(path))):
        return 1
    inline = re.search(_INLINE[extension], text) if extension in _INLINE else None
    return text.count("\n", 0, inline.start()) + 1 if inline else None


def _is_among_tests(path: str) -> bool:
    if re.search(_LONE_TEST, path):
        return True
    folder = re.search(_TEST_FOLDER, path)
    if folder is None:
        return path.endswith("/runtests.jl")
    return not re.search(_DATA_FOLDER, path[folder.end() - 1 :])


def folders_above(path: str) -> list[str]:
    """From the file's own folder up to the root, which is empty."""
    names = path.split("/")[:-1]
    return ["/".join(names[:depth]) for depth in range(len(names), -1, -1)]
