"""A test that the rules could not read never counts as checked."""

import pytest

from mihenk.syntax.paths import start_of_unread_tests
from tests.support.samples import GITHUB_TOKEN, QUIET_TEST, SLEEP, SLEEPY_TEST, findings

BROKEN = SLEEPY_TEST.replace("test_job():", "test_job()")
EXACT = "def test_sum():\n    cart = fill()\n    assert cart.total == 3\n"
LOOSE = EXACT.replace("== 3", "> 0")
ELIXIR = 'defmodule CartTest do\n  test "adds" do\n    assert total() == 3\n  end\nend\n'
RUST = "fn add() -> u8 {\n    3\n}\n\n\n#[test]\nfn adds() {\n    assert_eq!(add(), 3);\n}\n"
ZIG = 'fn add() u8 {\n    return 3;\n}\n\n\ntest "adds" {\n    try expect(add() == 3);\n}\n'
# Valid, though the grammar reads none of its class.
BEYOND_THE_GRAMMAR = """\
class JobTests {
#if OLD
    [Fact] public void Runs() {
#else
    [Fact] public async Task Runs() {
#endif
        Thread.Sleep(500);
        Assert.Equal(1, job.Count);
    }
}
"""


def outcome(repo, *words):
    """The exit code, and the reason for each file that is named."""
    result = repo.mihenk(*words, "--json")
    assert result.json["meta"]["complete"] == (result.code == 0)
    return result.code, {skip["file"]: skip["reason"] for skip in result.json["meta"]["skipped"]}


def test_a_test_that_does_not_parse_is_incomplete_everywhere(repo):
    repo.commit()
    repo.stage({"test_job.py": BROKEN})
    for words in ([], ["diff", "HEAD"], ["scan"]):
        assert outcome(repo, *words) == (2, {"test_job.py": "cannot parse lines 4-7"})
    result = repo.mihenk("hook", "pre-commit")
    assert (result.code, "in 0 files" in result.stdout) == (2, True)
    (entry,) = repo.mihenk("--format", "gitlab").json
    assert (entry["check_name"], entry["location"]["path"]) == ("not-checked", "test_job.py")


def test_indentation_that_python_refuses_is_incomplete_in_newer_syntax_too(repo):
    newer = 'type Row[T] = list[T]\nlabel = f"{row["name"]}"\n'
    broken = (
        "def test_a():\nassert f() == 1\n",
        "def test_a():\n    a = f()\n      assert a == 1\n",
        "def test_a():\n    a = f()\n  assert a == 1\n",
        "def test_a():\n        a = f()\n\tassert a == 1\n",
        "def test_a():\n    # to do\ndef test_b():\n    assert f() == 1\n",
        "def test_a():\n    if a:\n        f()\n      else:\n        assert f() == 1\n",
        "def test_a():\n    try:\n        f()\n    assert f() == 1\n",
        " import os\ndef test_a():\n    assert f() == 1\n",
    )
    valid = (
        "def test_a(): a = f(); assert a == 1\n",
        "def test_a():\n\ta = f(); \\\n  b = 2\n  # note\n\tassert a == b\n",
        "\fdef test_a():\n    match f():\n        case 1: g()\n    assert f(\n1) == 1\n",
    )
    repo.stage({f"test_valid_{n}.py": newer + text for n, text in enumerate(valid)})
    assert outcome(repo) == (0, {})
    repo.stage(files := {f"test_{n}.py": newer + text for n, text in enumerate(broken)})
    result = repo.mihenk("--format", "gitlab").json
    assert {e["location"]["path"] for e in result if e["check_name"] == "not-checked"} == {*files}


def test_valid_python_that_trips_the_grammar_or_is_a_long_chain_is_read(repo):
    outdented = (
        "class TestA:\n    def test_a(self):\n        assert (f().\n    total +\n  1) == 2\n"
    )
    chain = "# é\nTEXT = " + " + \\\n".join(["'é(…)'"] * 900) + "\n"
    repo.stage({"test_a.py": outdented + SLEEPY_TEST, "test_b.py": chain + SLEEPY_TEST})
    for words in ([], ["scan"]):
        result = repo.mihenk(*words, "--json")
        assert result.places == [("hard-sleep", "test_a.py", 11), ("hard-sleep", "test_b.py", 907)]
        assert [skip["file"] for skip in result.json["meta"]["skipped"]] == ["test_b.py"]
        assert result.json["meta"]["complete"]
    repo.stage({"test_b.py": chain.replace("'é(…)'", "skip()", 1) + SLEEPY_TEST})
    assert outcome(repo) == (2, {"test_b.py": "nested more than 500 deep"})


def test_python_that_unpacks_more_than_a_name_in_a_bare_tuple_is_read(repo):
    helper = (
        "def rows(a, *, b):\n    a, *[c, d] = b[*(1, 2)] * (3)\n"
        "    return a, *(\n        x for x in b\n    ), *'ab'\n"
    )
    repo.stage({"test_a.py": helper + SLEEPY_TEST})
    for words in ([], ["scan"]):
        result = repo.mihenk(*words, "--json")
        assert (result.places, result.json["meta"]["skipped"]) == (
            [("hard-sleep", "test_a.py", 11)],
            [],
        )


def test_a_lone_test_script_is_named(repo):
    tests = ("test.sh", "src/tests.c", "selftest", "test2.lua", "testCart.m", "test.bat", "t/a.cmd")
    others = ("build.sh", "latest.sh", "testament.c", "test.txt", "fixtures/test.sh", "make.bat")
    repo.stage(dict.fromkeys((*tests, *others), "#!/bin/sh\ntrue\n"))
    assert set(outcome(repo)[1]) == set(tests)


def test_a_lost_bracket_is_named_in_every_language(repo):
    whole = {
        "test_a.py": "def test_a():\n    assert f(1) == 2\n",
        "a.test.js": "test('a', () => {\n  expect(f(1)).toBe(2);\n});\n",
        "a.test.ts": "test('a', () => {\n  expect(f(1)).toBe(2);\n});\n",
        "a_test.go": "package a\n\nfunc TestA(t *testing.T) {\n\tcheck(t, f(1))\n}\n",
        "ATest.java": "class ATest {\n  @Test void a() {\n    assertTrue(f(1));\n  }\n}\n",
        "ATest.kt": "class ATest {\n  @Test fun a() {\n    assertTrue(f(1))\n  }\n}\n",
        "ATests.cs": "class ATests {\n  [Fact] void A() {\n    Assert.True(f(1));\n  }\n}\n",
        "ATest.php": "<?php\nclass ATest {\n  function testA() {\n    check(f(1));\n  }\n}\n",
        "a_spec.rb": "it 'a' do\n  expect(f(1)).to eq 2\nend\n",
    }
    repo.stage(whole)
    assert outcome(repo) == (0, {})
    repo.commit()
    repo.stage({path: text.replace("f(1)", "f(1") for path, text in whole.items()})
    assert set(outcome(repo)[1]) == set(whole)


def test_a_break_far_from_the_edit_is_noticed(repo):
    first, second = (f"test('{n}', () => {{\n  expect(f()).toBe({n});\n}});\n" for n in "12")
    repo.commit({"a.test.js": first + second})
    repo.stage({"a.test.js": first.removesuffix("});\n") + second})
    assert "a.test.js" in outcome(repo)[1]


@pytest.mark.parametrize(
    "old",
    [EXACT.replace("():", "()"), EXACT.encode("utf-16"), EXACT + "f(1);" * 3_000],
    ids=["broken", "UTF-16", "minified"],
)
@pytest.mark.parametrize("new", [LOOSE, None], ids=["fixed", "deleted"])
def test_an_old_side_that_cannot_be_read_is_named_and_blocks_nobody(repo, old, new):
    repo.commit({"test_sum.py": old})
    repo.stage({"test_sum.py": new})
    code, named = outcome(repo)
    assert (code, list(named)) == (0, ["test_sum.py"])


def test_valid_code_that_the_grammar_lacks_is_named_and_blocks_nobody(repo):
    repo.commit({"JobTests.cs": BEYOND_THE_GRAMMAR})
    repo.stage({"JobTests.cs": BEYOND_THE_GRAMMAR.replace("OLD", "OLDER")})
    for words in ([], ["scan"]):
        code, named = outcome(repo, *words)
        assert (code, list(named)) == (0, ["JobTests.cs"])


def test_a_narrow_gap_matters_only_where_the_change_is(repo):
    text = "class ATest {\n  @Test fun a() {\n    zip(f, String?::plus)\n\n    check(1)\n  }\n}\n"
    repo.stage({"ATest.kt": text})
    assert outcome(repo) == (0, {"ATest.kt": "cannot parse line 3"})
    repo.commit()
    repo.stage({"ATest.kt": text.replace("check(1)", "check(2)")})
    assert outcome(repo) == (0, {})


def test_a_fixture_may_be_broken(repo):
    repo.stage({"tests/fixtures/test_job.py": BROKEN, "tests/bad.py": BROKEN.replace("test_", "")})
    assert outcome(repo)[0] == 0


def test_flow_annotations_are_read(repo):
    text = "// @flow\nconst f = (a: Array<number>): number => count(a);\n"
    repo.stage({"a.test.js": text + "test.only('a', () => {\n  expect(f([])).toBe(1);\n});\n"})
    result = repo.mihenk("--json")
    assert (result.places, result.json["meta"]["skipped"]) == (
        [("focused-test", "a.test.js", 3)],
        [],
    )


def test_lines_that_end_in_carriage_returns_are_read_on_both_sides(repo):
    repo.commit({"test_sum.py": EXACT.replace("\n", "\r")})
    files = {"test_sum.py": LOOSE, "test_job.py": SLEEPY_TEST}
    repo.stage({path: text.replace("\n", "\r") for path, text in files.items()})
    assert repo.mihenk("--json").places == [SLEEP, ("weakened-assertion", "test_sum.py", 3)]
    assert repo.mihenk("scan", "--json").places == [SLEEP]


@pytest.mark.parametrize("line", ["# A job.\r@pytest.mark.skip", SLEEPY_TEST.replace("\n", "\r")])
def test_a_stray_carriage_return_cannot_hide_code(repo, line):
    repo.commit({"test_job.py": QUIET_TEST})
    repo.stage({"test_job.py": QUIET_TEST.replace("def ", f"{line}\ndef ")})
    assert outcome(repo) == (2, {"test_job.py": "cannot parse line 4"})


@pytest.mark.parametrize(
    "heading",
    [f"const data = '{'x' * 50_000}';", "const made = `\n// Code generated by x. DO NOT EDIT.`;"],
    ids=["long line", "quoted mark"],
)
def test_a_test_is_not_taken_for_minified_or_generated(repo, heading):
    sleepy = "test('a', async ({ page }) => {\n  await page.waitForTimeout(900);\n});\n"
    repo.stage({"e2e/a.js": f"{heading}\n{sleepy}", "e2e/bundle.js": "f(1);" * 3_000})
    for words in ([], ["scan"]):
        result = repo.mihenk(*words, "--json")
        assert [place[:2] for place in result.places] == [("hard-sleep", "e2e/a.js")]
        assert result.json["meta"]["skipped"] == [{"file": "e2e/bundle.js", "reason": "generated"}]


def test_an_edit_beside_a_line_too_long_to_parse_is_incomplete(repo):
    repo.commit({"test_sum.py": EXACT})
    repo.stage({"test_sum.py": LOOSE + "f(1);" * 3_000})
    assert outcome(repo) == (2, {"test_sum.py": "minified"})


@pytest.mark.parametrize("new", [ELIXIR.replace("== 3", "> 0"), None], ids=["edited", "deleted"])
def test_tests_in_another_language_are_named_and_not_counted(repo, new):
    repo.commit({"test/cart_test.exs": ELIXIR})
    repo.stage({"test/cart_test.exs": new, **{f"a{n}.lock": "" for n in range(6)}, "app.ex": "1"})
    result = repo.mihenk("--fail-on", "low")
    assert (result.code, "in 1 file." in result.stdout) == (0, True)
    assert "Left out: test/cart_test.exs (tests in a language" in result.stdout


def test_they_are_still_searched_for_secrets_and_shown_to_the_model(repo, standin):
    standin.answer(findings())
    repo.stage({"test/cart_test.exs": f"# {GITHUB_TOKEN}\n{ELIXIR}"})
    for result in (repo.mihenk("--json", env=standin.env()), repo.mihenk("scan", "--json")):
        assert (result.code, result.places) == (0, [("secret", "test/cart_test.exs", 1)])
        assert [skip["file"] for skip in result.json["meta"]["skipped"]] == ["test/cart_test.exs"]
    assert "CartTest" in str(standin.requests)


def test_tests_inside_a_source_file_are_named_when_they_change(repo):
    repo.commit({"src/add.zig": ZIG})
    repo.stage({"src/add.zig": ZIG.replace("return 3", "return 1 + 2")})
    assert outcome(repo) == (0, {})
    for edited in (ZIG.replace("== 3", "> 0"), ZIG.partition("test ")[0]):
        repo.stage({"src/add.zig": edited})
        assert list(outcome(repo)[1]) == ["src/add.zig"]


MADE_BY_A_MACRO = """\
macro_rules! cases {
    ($name:ident, $n:expr) => {
        #[test]
        fn $name() {
            assert_eq!(double($n), $n * 2);
        }
    };
}
cases!(one, 1);
cases!(two, 2);
lazy_static! { static ref BASE: u8 = 7; }
#[test]
fn halves() {
    assert_eq!(half(8), 4);
}
"""


@pytest.mark.parametrize(
    ("was", "now", "is_named"),
    [
        ("assert_eq!(double($n), $n * 2);", "let _ = double($n);", True),
        ("cases!(two, 2);\n", "", True),
        ("half(8), 4", "half(6), 3", False),
        ("= 7", "= 9", False),
    ],
)
def test_those_that_a_macro_makes_are_named_when_they_change(repo, was, now, is_named):
    repo.commit({"tests/double.rs": MADE_BY_A_MACRO})
    repo.stage({"tests/double.rs": MADE_BY_A_MACRO.replace(was, now)})
    assert list(outcome(repo)[1]) == ["tests/double.rs"] * is_named


def test_those_inside_a_rust_file_are_read(repo):
    repo.commit({"src/lib.rs": RUST})
    repo.stage({"src/lib.rs": RUST.replace("#[test]", "#[ignore]\n#[test]")})
    assert [place[:2] for place in repo.mihenk("--json").places] == [("skipped-test", "src/lib.rs")]


TESTS = """
    tests/api.zig Tests/CartTests/Totals.swift src/cart_test.cc test/check.c
    src/cart_unittest.cpp test/data/store_test.dart src/test/scala/Cart.scala CartSpec.hs cli.bats
    .maestro/login.yaml
    tests/install.sh spec/cart_spec.lua test/cart/core_test.clj t/basic.t tests/testthat/test-a.R
    src/test/resources/cart.feature Cart.Tests.ps1 test/Cart.t.sol cart_SUITE.erl test/runtests.jl
    test.sh
"""
OTHERS = """
    tests/api.rs tests/fixtures/a_test.zig tests/data/input.c testdata/a.sh tests/users.json
    tests/README.md tests/page.html src/latest.rs src/contest.c run_tests.sh tests/a.py
    src/test/resources/start.sh spec/openapi.yaml tests/Makefile tests/seed.sql
"""


def test_which_files_are_tests_in_another_language():
    paths = (TESTS + OTHERS).split()
    assert [path for path in paths if start_of_unread_tests(path, "x\n")] == TESTS.split()


def test_a_scan_names_a_broken_test_that_no_rule_looks_at(repo):
    repo.commit({"test_a.py": "def test_a(:\n  x = (\n  assert y\n"})
    skipped = repo.mihenk("scan", "--json").json["meta"]["skipped"]
    assert [each["file"] for each in skipped] == ["test_a.py"]
