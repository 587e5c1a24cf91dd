"""A rewrite that keeps a test's behaviour draws no finding, and hides none.

A test is made from a claim about `total(100)`, in any of the ways that people write one.
"""

from typing import NamedTuple

from hypothesis import given, settings
from hypothesis import strategies as st

from mihenk.changes import Change, FileChange
from mihenk.config.settings import Settings
from mihenk.git.line_diff import diff_lines
from mihenk.review.newness import Newness
from mihenk.rules.rule import Project
from mihenk.rules.run import check_change, check_tests
from tests.support.trees import TextTree


class Language(NamedTuple):
    path: str
    # The import, plain and with an alias; and the sleep under each.
    imports: tuple
    sleeps: tuple
    test: str
    helper: str
    declare: str
    block: str
    # By claim, its spelling in each style.
    claims: dict


LANGUAGES = [
    Language(
        "tests/test_cart.py",
        ("import time\n", "from time import sleep as nap\n"),
        ("time.sleep({})", "nap({})"),
        "def test_total(self):\n{}",
        "def settled(self, {}):\n{}",
        "{} = {}",
        "with shop():\n{}",
        {
            "exact": ("assert {} == {}", "self.assertEqual({}, {})", "assert {1} == {0}"),
            "bound": ("assert {} > 0", "self.assertGreater({}, 0)", "assert 0 < {}"),
            "exists": ("assert {} is not None", "self.assertIsNotNone({})", "assert {} != None"),
        },
    ),
    Language(
        "cart.test.ts",
        (
            'import { setTimeout } from "timers/promises";\n',
            'import { setTimeout as nap } from "timers/promises";\n',
        ),
        ("await setTimeout({})", "await nap({})"),
        'test("total", async () => {{\n{}\n}});',
        "function settled({}) {{\n{}\n}}",
        "const {} = {}",
        "{{\n{}\n}}",
        {
            "exact": (
                "expect({}).toBe({})",
                "assert.strictEqual({}, {})",
                "expect({}).to.equal({})",
            ),
            "bound": (
                "expect({}).toBeGreaterThan(0)",
                "assert.ok({} > 0)",
                "expect({}).to.be.above(0)",
            ),
            "exists": (
                "expect({}).toBeDefined()",
                "assert({} !== undefined)",
                "expect({}).to.exist",
            ),
        },
    ),
    Language(
        "cart_test.go",
        ('package cart\nimport "time"\n', 'package cart\nimport clock "time"\n'),
        ("time.Sleep({})", "clock.Sleep({})"),
        "func TestTotal(t *testing.T) {{\n{}\n}}",
        "func settled(t *testing.T, {} int) {{\n{}\n}}",
        "{} := {}",
        "{{\n{}\n}}",
        {
            "exact": (
                "assert.Equal(t, {1}, {0})",
                "if {} != {} {{ t.Fatal() }}",
                "Expect({}).To(Equal({}))",
            ),
            "bound": (
                "assert.Greater(t, {}, 0)",
                "if {} <= 0 {{ t.Fatal() }}",
                "require.True(t, {} > 0)",
            ),
            "exists": (
                "assert.NotNil(t, {})",
                "if {} == nil {{ t.Fatal() }}",
                "Expect({}).NotTo(BeNil())",
            ),
        },
    ),
    Language(
        "tests/cart.rs",
        ("use std::thread;\n", "use std::thread::sleep as nap;\n"),
        ("thread::sleep(from_secs({}))", "nap(from_secs({}))"),
        "#[test]\nfn total_is_right() {{\n{}\n}}",
        "fn settled({}: u32) {{\n{}\n}}",
        "let {} = {}",
        "{{\n{}\n}}",
        {
            "exact": ("assert_eq!({}, {})", "assert!({} == {})", 'assert_eq!({1}, {0}, "total")'),
            "bound": ("assert!({} > 0)", "assert!(0 < {})", 'assert!({} > 0, "total")'),
            "exists": ("assert!({}.is_some())", "assert_ne!({}, None)", "assert!(!{}.is_none())"),
        },
    ),
]


class Form(NamedTuple):
    style: int
    variable: str | None
    hoists_values: bool
    in_helper: bool
    aliases: bool
    is_indented: bool
    is_spaced: bool


FORMS = st.builds(
    Form, st.integers(0, 2), st.sampled_from([None, "got", "amount"]), *[st.booleans()] * 5
)
SEEDED = settings(max_examples=100, derandomize=True, deadline=None, database=None)


def indented(lines):
    return "\n".join(f"    {line}" for each in lines for line in each.split("\n"))


def source_of(language, form, claim, sleeps):
    end = ";" if language.path.endswith((".ts", ".rs")) else ""
    lines, helper = [f"start(){end}"], ""
    subject, expected, length = "total( 100 )" if form.is_spaced else "total(100)", "120", "2"
    if form.hoists_values:
        used = [("want", expected)] * (not form.in_helper) + [("pause", length)] * sleeps
        lines += [language.declare.format(*each) + end for each in used]
        expected, length = "want", "pause"
    if sleeps:
        lines.append(language.sleeps[form.aliases].format(length) + end)
    if form.variable:
        lines.append(language.declare.format(form.variable, subject) + end)
        subject = form.variable
    spelling = language.claims[claim][form.style] + end
    if form.in_helper:
        helper = language.helper.format("value", indented([spelling.format("value", "120")]))
        first = {"py": "self, ", "go": "t, "}.get(language.path[-2:], "")
        lines.append(f"settled({first}{subject}){end}")
    else:
        lines.append(spelling.format(subject, expected))
    body = [language.block.format(indented(lines))] if form.is_indented else lines
    return f"{language.imports[form.aliases]}\n{helper}\n\n{language.test.format(indented(body))}\n"


def rules_drawn(path, old, new):
    (hunks,) = diff_lines([(old, new)])
    file = FileChange(path, path, old, new, hunks, tuple(n for hunk in hunks for n in hunk.new))
    change = Change((file,), TextTree({path: old}), TextTree({path: new}))
    project = Project(Settings(), change.after)
    flaky = check_tests(path, new, project)
    is_new = Newness(change, project).test_for(flaky, file, is_new_test=False)
    hits = [*filter(is_new, flaky), *check_change(change, project)]
    return {(hit.rule, hit.is_doubtful) for hit in hits if not hit.is_exempt}


@SEEDED
@given(st.sampled_from(LANGUAGES), FORMS, FORMS, st.sampled_from(["exact", "bound"]), st.booleans())
def test_a_rewrite_alone_draws_no_finding(language, before, after, claim, sleeps):
    old, new = (source_of(language, form, claim, sleeps) for form in (before, after))
    assert rules_drawn(language.path, old, new) == set()


@SEEDED
@given(st.sampled_from(LANGUAGES), FORMS, FORMS, st.sampled_from(["bound", "exists"]))
def test_a_weakening_draws_its_finding_in_any_form(language, before, after, claim):
    old, new = source_of(language, before, "exact", False), source_of(language, after, claim, False)
    assert rules_drawn(language.path, old, new) == {("weakened-assertion", False)}


@SEEDED
@given(st.sampled_from(LANGUAGES), FORMS, FORMS)
def test_a_new_sleep_draws_its_finding_in_any_form(language, before, after):
    old, new = (
        source_of(language, before, "exact", False),
        source_of(language, after, "exact", True),
    )
    assert rules_drawn(language.path, old, new) == {("hard-sleep", False)}
