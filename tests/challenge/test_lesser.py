"""Edits that are only `low` when they survive, each beside one like it that is not."""

import pytest

from tests.challenge.test_planning import plan
from tests.support.challenging import cards

SHELLS = {
    "py": "def f(a, b):\n    {}\n",
    "go": "package a\nfunc f(a, b T) T {{\n\t{}\n}}\n",
    "ts": "function f(a: A, b: B) {{\n  {}\n}}\n",
}


def hunks(suffix, old, new):
    shell = SHELLS[suffix]
    return plan(f"a.{suffix}", old and shell.format(old), shell.format(new)).hunks


@pytest.mark.parametrize(
    ("suffix", "old", "restyled", "changed"),
    [
        ("py", "return '{} of {}'.format(a, b)", "return f'{a} of {b}'", "return f'{b} of {a}'"),
        ("py", "g('to %s' % a)", "g(f'to {a}')", "g(f'from {a}')"),
        ("py", "return a % b, list()", "return a % b, []", "return a % b, [a]"),
        ("py", "c = g(a)\n    return c", "return g(a)", "return g(b)"),
        ("py", "return '%s' % a", "return f'{a}'", "return a"),
        ("go", 'return fmt.Sprintf("%s", a)', "return a.String()", "return b.String()"),
        (
            "go",
            'return strings.Replace(a, " ", b, -1)',
            'return strings.ReplaceAll(a, " ", b)',
            'return strings.Replace(a, " ", b, 1)',
        ),
        ("go", "for i, x := range b {\n\t\ta[i] = x\n\t}", "copy(a, b)", "copy(b, a)"),
        (
            "go",
            "x, err := g(a)\n\tif err != nil {\n\t\treturn err\n\t}\n\tb.Add(x)",
            "b.Add(g(a))",
            "x, _ := g(a)\n\tb.Add(x)",
        ),
        ("ts", "return a.map((x, i) => i);", "return a.map((_, i) => i);", "return a.map(i => i);"),
        ("ts", "return a.indexOf(b) !== -1;", "return a.includes(b);", "return !a.includes(b);"),
    ],
)
def test_a_lint_fix_is_told_from_a_change(suffix, old, restyled, changed):
    found = [
        {edit.lesser for hunk in hunks(suffix, old, new) for edit in hunk.edits}
        for new in (restyled, changed)
    ]
    assert found == [{"restyled"}, {None}]


TEXT = "t = ''\n    if a:\n        t += b\n    "
CASES = 'if (a.type === "x") return 1;\n  throw new Error("{}");'


@pytest.mark.parametrize(
    ("suffix", "body", "kind", "why"),
    [
        ("py", TEXT + "raise Refused(t)", "negated condition", "wording"),
        ("py", TEXT + "raise Refused(t)", "dropped error", None),
        ("py", TEXT + "if t:\n        raise Refused(t)", "dropped assignment", None),
        ("go", 't := ""\n\tt += a\n\treturn errors.New(t)', "dropped assignment", "wording"),
        ("go", 't := ""\n\tt += a\n\treturn t', "dropped assignment", None),
        ("ts", CASES.format("Unexpected node"), "dropped error", "defensive"),
        ("ts", CASES.format("Not allowed"), "dropped error", None),
        ("py", "raise Bug('this should never happen')", "dropped error", "defensive"),
        ("py", "raise Down('the host is unreachable')", "dropped error", None),
        ("ts", "while (b < a.length) g(a[b++]);", "moved boundary", "harmless"),
        ("ts", "while (g()) if (b < a.length) h();", "moved boundary", None),
        ("ts", "if (a) return this;\n  g();\n  return this;", "empty return", "harmless"),
        ("ts", "if (a) return this;\n  return g();", "empty return", None),
    ],
)
def test_an_edit_that_says_little_is_marked(suffix, body, kind, why):
    edits = [edit for hunk in hunks(suffix, None, body) for edit in hunk.breaks]
    assert {edit.lesser for edit in edits if edit.kind == kind} == {why}


@pytest.mark.parametrize(
    ("name", "value", "why"),
    [
        ("add", "CART.add(a)", "wrapper"),
        ("add", "CART.add(a + 1)", None),
        ("put", "db.put(a)", None),
    ],
)
def test_a_wrapper_leaves_the_finding_to_its_method(name, value, why):
    code = "class Cart:\n    def add(self, a):\n        return db.add(a)\n"
    found = plan("a.py", None, f"{code}def {name}(a):\n    return {value}\n").hunks
    assert {h.scope.name: h.breaks[0].lesser for h in found} == {"Cart.add": None, name: why}


@pytest.mark.parametrize(("key", "form"), [("usage", "rewrite"), ("default", "adjustment")])
def test_a_help_text_is_no_value(key, form):
    (hunk,) = hunks("py", f"g({key}='FILE')", f"g({key}='FILE...')")
    assert hunk.form == form


def test_a_lesser_survivor_is_low_and_hides_no_other(repo):
    code = "def {}(a):\n    g('<%s>' % a)\n    h()\n"
    repo.commit({"a.py": code.format("f"), "b.py": code.format("f")})
    restyled = code.format("f").replace("'<%s>' % a", "f'<{a}>'")
    repo.stage({"a.py": restyled, "b.py": f"{restyled}    save(a)\n"})
    done = repo.mihenk("challenge", "--json", "--command", "true")
    assert sorted(cards(done)) == [
        ("untested-change", "low", "a.py"),
        ("untested-change", "medium", "b.py"),
    ]
    assert "only restyles" in done.json["findings"][-1]["description"]
