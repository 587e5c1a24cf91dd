"""Telling tests from their fixtures and helpers, also in languages that have no grammar here."""

import re

from mihenk.languages import language_name

_TEST_NAME = (
    r"/(?!run[-_])(test[-_][^/]*|[^/]*([-_.](tests?|specs?|unittest|cy|SUITE)|(Tests?|Spec|Suite)))"
    r"\.\w+$"
)
_TEST_FOLDER = r"(?i:/(__tests__|([\w.]+[-_.])?(tests?|e2e)|specs?|unittests|t)/)|\wTests/"
_FIXTURE_FOLDER = r"(?i)/_*([\w-]*fixtures?|test[-_]?data|snapshots?)_*/"
# Tests of a project's data layer or assets are in folders with these names too.
_DATA_FOLDER = r"(?i)/(data|resources|assets|samples?|files|inputs?|golden|expected|corpus|stubs)/"
_DECLARATION = (
    r"\b(def test|func Test|function test)|@Test\b|\[(Fact|Theory|Test)|#\[Test\b"
    r"|(?<![\w.$])(it|test|describe)(\.\w+)?"
    r"""[( ]\s*['"`][^\n]{0,200}?['"`]\s*(do\b|,\s*(async|function|\(\w*\)\s*=>|\w+\s*=>))"""
)

_TEST_ENDINGS = (".feature", ".bats", ".robot", ".t", ".hurl", ".tftest.hcl", ".phpt", ".plt")
_CODE = """
    adb bash c cc cjsx cl clj cljc cljs cmake coffee cpp cr cu cxx d dart el elm erl ex exs f90 fish
    fs fsx gd gleam groovy h hpp hs hx jl lhs lisp lua m ml mm mojo nim nix pas pl pm ps1 purs pyx
    r raku rego res rkt rs scala scm sh sol sv swift tcl v vb vhd vim zig zsh
"""
# These are more often fixtures, so that a test folder alone does not make one a test.
_CODE_OR_DATA = ("sql", "ipynb", "svelte", "vue")
_PG_TAP = r"(?i)\bselect (\* from )?(no_)?plan\("
# Where a source file holds its own tests, which by custom come last.
_INLINE = {
    "rs": r"#\[(cfg\(test\)\]\s*(pub )?mod \w+\s*\{|(\w+::)*(\w*test|test_case|quickcheck)[](])",
    "zig": r'(?m)^[ \t]*test( ["\w]| *\{)',
    "d": r"\bunittest\s*\{",
    "erl": r"-ifdef\(TEST\)|\w_test_?\(\) *->",
    "ml": r"\blet%(expect_)?test",
    "rkt": r"\(module\+ test\b",
}


def holds_tests(path: str, text: str) -> bool:
    """Of a file on a test path, whether it has cases that a runner would run."""
    if re.search(_FIXTURE_FOLDER, f"/{path}"):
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
    folder = re.search(_TEST_FOLDER, path)
    if folder is None:
        return path.endswith(("/tests.rs", "/runtests.jl"))
    return not re.search(_DATA_FOLDER, path[folder.end() - 1 :])
