"""Edits that are not worth making, each beside one like it that is."""

import pytest

from tests.challenge.test_planning import plan

SHELLS = {
    "py": "def f(a, b):\n    {}\n",
    "go": "package a\nfunc f(a, b T) T {{\n\t{}\n}}\n",
    "rs": "fn f(a: T, b: T) -> Option<T> {{\n    {}\n}}\n",
    "ts": "function f(a: A, b: B) {{\n  {}\n}}\n",
}
TRY = "try:\n        g()\n    except{}:\n        h()"
WRAPPED = "c = a or (\n        b and a\n    )"
# The diff keeps the lone bracket, which closes another call in each.
CUT = "h(\n        a\n    )\n    {}"
CUT_LATER = "h(a)\n    g(\n{}\n    )"


def hunks(suffix, old, new):
    shell = SHELLS[suffix]
    return plan(f"a.{suffix}", old and shell.format(old), shell.format(new)).hunks


@pytest.mark.parametrize(
    ("suffix", "old", "restyled", "changed"),
    [
        ("py", "return '{} of {}'.format(a, b)", "return f'{a} of {b}'", "return f'{b} of {a}'"),
        ("py", "g('{!r} of {}'.format(a, b))", "g(f'{a!r} of {b}')", "g(f'{a} of {b!r}')"),
        ("py", "g('to %s' % a)", "g(f'to {a}')", "g(f'from {a}')"),
        ("py", "return a % b, list()", "return a % b, []", "return a % b, [a]"),
        ("py", "c = g(a)\n    return c", "return g(a)", "return g(b)"),
        ("py", "return '%s' % a", "return f'{a}'", "return a"),
        ("py", "raise E(a)", "raise E(a) from None", "raise E(b) from None"),
        ("py", TRY.format(""), TRY.format(" Exception as e"), TRY.format(" OSError")),
        ("py", "g(not a in b)", "g(a not in b)", "g(a in b)"),
        ("ts", "g(0x20);", "g(32);", "g(20);"),
        ("py", "g(0., .5)", "g(0.0, 0.5)", "g(0, 0.5)"),
        (
            "py",
            "c = (\n        a\n        or (b and a)\n    )",
            WRAPPED,
            WRAPPED.replace("or", "and"),
        ),
        ("py", CUT.format("g(a, b)"), CUT_LATER.format("a,\n b"), CUT_LATER.format("b,\n a")),
        ("ts", r'g("a \"b\"\n");', r"""g('a "b"\n');""", r"""g('a "b"n');"""),
        ("go", "g(make([]T, a))", "g(make([]T, a, b))", "g(make([]T, 0, a))"),
        ("go", "g(One != a.Kind())", "g(a.Kind() != One)", "g(a.Kind() == One)"),
        ("go", "var (\n\t\tc = g(a)\n\t)", "var c = g(a)", "var c = g(b)"),
        ("go", "g([]interface{}{a})", "g([]any{a})", "g([]any{b})"),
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
    assert hunks(suffix, old, restyled) == []
    assert hunks(suffix, old, changed) != []


TEXT = "t = ''\n    if a:\n        t += b\n    "
CASES = 'if (a.type === "x") return 1;\n  throw new Error("{}");'


@pytest.mark.parametrize(
    ("suffix", "body", "kind", "is_made"),
    [
        ("py", TEXT + "raise Refused(t)", "negated condition", False),
        ("py", TEXT + "raise Refused(t)", "dropped error", True),
        ("py", TEXT + "if t:\n        raise Refused(t)", "dropped assignment", True),
        ("go", 't := ""\n\tt += a\n\treturn errors.New(t)', "dropped assignment", False),
        ("go", 't := ""\n\tt += a\n\treturn t', "dropped assignment", True),
        ("ts", CASES.format("Unexpected node"), "dropped error", False),
        ("ts", CASES.format("Not allowed"), "dropped error", True),
        ("py", "raise Bug('this should never happen')", "dropped error", False),
        ("py", "raise Down('the host is unreachable')", "dropped error", True),
        ("ts", "while (b < a.length) g(a[b++]);", "moved boundary", False),
        ("ts", "for (let i = 0; i < a.length; i++) g(a[i]);", "moved boundary", False),
        ("go", "if a {\n\t\treturn []byte(nil)\n\t}\n\tg()", "empty return", False),
        ("ts", "while (g()) if (b < a.length) h();", "moved boundary", True),
        ("ts", "if (a) return this;\n  g();\n  return this;", "empty return", False),
        ("ts", "if (a) return this;\n  return g();", "empty return", True),
        ("ts", "a.hooks[b] = undefined;", "dropped assignment", True),
        ("ts", "a.hooks[b] = undefined;\n  g(a);", "dropped assignment", False),
        ("py", "import zlib\n    return a if hasattr(zlib, 'x') else b", "false condition", False),
        ("py", "return g() if hasattr(a, 'x') else b", "false condition", True),
        ("py", "return a if os.name == 'nt' else b", "negated condition", False),
        ("ts", 'return typeof window === "undefined" ? a : b;', "negated condition", False),
        ("ts", 'return typeof a === "undefined" ? a : b;', "negated condition", True),
        ("py", "i = a.find(b)\n    if i >= 0:\n        g(a[:i])", "moved boundary", False),
        ("py", "i = a.count(b)\n    if i > 0:\n        g([i])", "moved boundary", True),
        ("py", "if b < 0:\n        raise E\n    g(a[b])", "moved boundary", True),
        ("ts", "for (let j = b; j >= 0 && a[j]; j--) g();", "moved boundary", False),
        ("py", "if a.cache and b <= a.cache[1]:\n        g()", "moved boundary", False),
        ("go", "if len(a[0]) > 0 {\n\t\tg()\n\t}", "moved boundary", False),
        ("py", "if a.verbose:\n        g(b)", "true condition", True),
        ("py", "if a(b):\n        g(b)", "true condition", True),
        ("py", "if a.name:\n        g(a.name)", "true condition", False),
        ("py", "if is_open(a):\n        g(a)", "true condition", False),
        ("ts", "if (a.length) g(b);", "true condition", False),
        ("go", "if _, ok := a[b]; ok {\n\t\tg()\n\t}", "true condition", False),
        ("rs", "if !a {\n        return None;\n    }\n    g(b)", "raised error", True),
        ("py", "# A fast path.\n    if a:\n        return g(a)", "false condition", False),
        ("py", "# A fast path.\n    if a:\n        return g(a)", "empty return", True),
        ("go", "if a < 9 {\n\t// For speed.\n\treturn g(a)\n}", "moved boundary", False),
        ("go", "// For speed.\ng()\nif a < 9 {\n\treturn g(a)\n}", "moved boundary", True),
    ],
)
def test_an_edit_that_says_little_is_not_made(suffix, body, kind, is_made):
    edits = [edit for hunk in hunks(suffix, None, body) for edit in hunk.breaks]
    assert any(edit.kind == kind for edit in edits) == is_made


@pytest.mark.parametrize(
    ("name", "value", "is_made"),
    [
        ("add", "CART.add(a)", False),
        ("add", "CART.add(a + 1)", True),
        ("put", "db.put(a)", True),
    ],
)
def test_a_wrapper_leaves_the_finding_to_its_method(name, value, is_made):
    code = "class Cart:\n    def add(self, a):\n        return db.add(a)\n"
    found = plan("a.py", None, f"{code}def {name}(a):\n    return {value}\n").hunks
    assert [hunk.scope.name for hunk in found] == ["Cart.add", *[name] * is_made]


@pytest.mark.parametrize(("key", "form"), [("usage", "rewrite"), ("default", "adjustment")])
def test_a_help_text_is_no_value(key, form):
    (hunk,) = hunks("py", f"g({key}='FILE')", f"g({key}='FILE...')")
    assert hunk.form == form


@pytest.mark.parametrize(
    ("suffix", "old", "new", "form"),
    [
        ("py", "if a: g()", "if a is not None: g()", "adjustment"),
        ("ts", "if (a) g();", "if (a !== undefined) g();", "adjustment"),
        ("ts", "if (a === b) g();", "if (a !== b) g();", "adjustment"),
        ("ts", "if (a == b) g();", "if (a === b) g();", "rewrite"),
        ("ts", "return a.split(' ');", "return a.split(/ +/);", "adjustment"),
    ],
)
def test_a_stricter_condition_or_a_pattern_means_another_result(suffix, old, new, form):
    assert [hunk.form for hunk in hunks(suffix, old, new)] == [form]


PASSES_ON = "if err := g(); err != nil {{\n\t\treturn {}\n\t}}"


@pytest.mark.parametrize(
    ("old", "form"),
    [(PASSES_ON.format("err"), "minor"), (PASSES_ON.format("nil"), "rewrite"), ("g()", "rewrite")],
)
def test_a_go_error_that_is_only_wrapped_is_reworded(old, form):
    (hunk,) = hunks("go", old, PASSES_ON.format('fmt.Errorf("g: %w", err)'))
    assert hunk.form == form


@pytest.mark.parametrize(
    ("old", "new", "broken"),
    [
        (
            "g(a.strip())",
            "g(a.strip(), b.lower())",
            ["g(a.strip(), b.lower())", "b.lower()"],
        ),
        ("c = a.strip()", "c = g(a.strip())", ["c = g(a.strip())"]),
    ],
)
def test_old_code_on_a_changed_line_is_not_broken(old, new, broken):
    (hunk,) = hunks("py", old, new)
    assert [edit.was for edit in hunk.breaks] == broken


def test_go_that_says_it_has_no_result_is_made_to_say_that_it_has():
    (hunk,) = plan(
        "a.go", None, "package a\nfunc f(s string) (string, bool) {\n\treturn s, false\n}\n"
    ).hunks
    assert [edit.now for edit in hunk.breaks] == ["return s, true"]


def test_an_accessor_is_challenged_only_when_it_is_the_whole_change():
    accessor = 'package a\nfunc (c Cart) Type() string { return "cart" }\n'
    total = "func (c Cart) Total() int { return c.net + c.tax }\n"
    found = (plan("a.go", None, code).hunks for code in (accessor, accessor + total))
    assert [[hunk.scope.name for hunk in each] for each in found] == [["Cart.Type"], ["Cart.Total"]]


@pytest.mark.parametrize(("rest", "is_left"), [("{ fmt.Println(c) }", True), ("T { g(c) }", False)])
def test_a_dump_that_only_prints_is_for_debugging(rest, is_left):
    code = f"package a\nfunc (c Cart) Dump() {rest}\nfunc Total() int {{ return a + b }}\n"
    names = [hunk.scope.name for hunk in plan("a.go", None, code).hunks]
    assert ("Cart.Dump" not in names) == is_left


@pytest.mark.parametrize(
    ("suffix", "body", "is_made"),
    [
        ("py", "if len(a) > b:\n        a = a[:b]", False),
        ("py", "if len(a) > b:\n        a = a[:b] + '…'", True),
        ("py", "if len(a) > 10:\n        return a[:3]", True),
        ("py", "if len(c) > b:\n        a = a[:b]", True),
        ("go", "if b > 0 && int64(b) < int64(len(a)) {\n\t\ta = a[:b]\n\t}", False),
        ("ts", "if (a.length > b) return a.slice(0, b);", False),
    ],
)
def test_a_cut_to_the_same_length_has_no_boundary(suffix, body, is_made):
    (hunk,) = hunks(suffix, None, body)
    moved = [edit.was for edit in hunk.breaks if edit.kind == "moved boundary"]
    assert any("len" in code for code in moved) == is_made


@pytest.mark.parametrize(
    ("entry", "form"),
    [
        ("deno: 'https://deno.example/install'", "minor"),
        ("'deno': 'https://deno.example/install'", "minor"),
        ("deno: 'deno install'", "rewrite"),
        ("deno: signed('https://deno.example/install')", "adjustment"),
    ],
)
def test_a_link_in_a_table_would_only_be_restated(entry, form):
    table = "export const PAGES = {{\n  bun: 'https://bun.example',\n{}}};\n"
    (hunk,) = plan("a.ts", table.format(""), table.format(f"  {entry},\n")).hunks
    assert hunk.form == form


@pytest.mark.parametrize(("call", "is_made"), [("assert_unreachable", False), ("check", True)])
def test_a_call_for_a_case_that_cannot_occur_is_not_dropped(call, is_made):
    assert bool(hunks("py", "g(a)", f"g(a)\n    {call}(b)")) == is_made


@pytest.mark.parametrize(("value", "is_made"), [('Symbol.for("a")', False), ('make("a")', True)])
def test_a_sentinel_is_not_broken(value, is_made):
    assert bool(plan("a.ts", None, f"export const KEY = {value};\n").hunks) == is_made


@pytest.mark.parametrize("heading", ["if b:", "if a:\n        g()\n    elif b:"])
def test_new_lines_under_a_coverage_mark_are_named(heading):
    old = SHELLS["py"].format(f"{heading}  # pragma: no cover\n        g(a)\n    h(a)")
    marked, other = (plan("a.py", old, old.replace(f"{n}(a)", f"{n}(b)")) for n in "gh")
    line = 3 + heading.count("\n")
    assert [each.reason for each in marked.skipped] == [f"line {line} is marked as not covered"]
    assert (marked.hunks, other.skipped) == ([], [])


def test_a_handler_that_takes_other_errors_is_no_refactoring():
    (hunk,) = hunks("py", TRY.format(" HTTPError"), TRY.format(" OSError"))
    assert hunk.form == "adjustment"


def broken(suffix, body):
    return [edit.subject for hunk in hunks(suffix, None, body) for edit in hunk.breaks]


LOST = "c = len(a) - len(b)\n    if c > 0:\n        log.warning('lost %d', c)\n    {}"
COUNTED = "let n = 0;\n  for (const x of a) {{\n    n++;\n  }}\n  console.log(n);\n  {};"
MEMO = "c = a.known.get(b)\n    if c is None:\n        c = {}\n        a.known[b] = c\n    return c"


@pytest.mark.parametrize(
    ("suffix", "spared", "made", "subject"),
    [
        ("py", LOST.format("return a"), LOST.format("return c"), "len(a) - len(b)"),
        ("py", "c = a - b\n    log.info(c)", "c = save(a - b)\n    log.info(c)", "a - b"),
        ("py", "c = a - b\n    d = c * 2\n    log.info(d)", "c = a - b\n    d = g(c)", "a - b"),
        ("ts", COUNTED.format("return a"), COUNTED.format("return { n }"), "n++;"),
        ("py", "c = a > 3\n    log.info(c)", "c = a > 3 and send(a)\n    log.info(c)", "a > 3"),
        ("py", "c = a - b\n    log.info(c)", "c = a.n = a - b\n    log.info(c)", "a - b"),
        ("py", "c = a - b\n    log.info(c)", "c = a - b\n    log.info(c)\n    c = g(c)", "a - b"),
        ("py", MEMO.format("re.compile(b)"), MEMO.format("Basket(b)"), "a.known[b] = c"),
        ("py", MEMO.format("re.compile(b)"), MEMO.format("next_id()"), "a.known[b] = c"),
        (
            "py",
            "if len(a.cache) > 9:\n        a.cache.pop(b)\n    g()",
            "a.cache.pop(b)\n    g()",
            "a.cache.pop(b)",
        ),
    ],
)
def test_what_only_serves_a_log_or_a_cache_is_spared(suffix, spared, made, subject):
    assert [subject in broken(suffix, each) for each in (spared, made)] == [False, True]


@pytest.mark.parametrize(
    ("condition", "step", "lost"),
    [
        ("not a or a.startswith(';')", "return None", ["a.startswith(';')"]),
        ("a < 0 or b < 0 or a == b", "raise E()", ["a == b", "b < 0", "a < 0"]),
    ],
)
def test_each_operand_with_inputs_of_its_own_is_dropped(condition, step, lost):
    (hunk,) = hunks("py", None, f"if {condition}:\n        {step}\n    return g(a)")
    assert [edit.subject for edit in hunk.breaks if edit.kind == "dropped operand"] == lost


@pytest.mark.parametrize(("mark", "is_dropped"), [("@admin_only", True), ("@lru_cache", False)])
def test_a_decorator_that_guards_its_function_is_dropped(mark, is_dropped):
    (hunk,) = plan("a.py", None, f"{mark}\ndef purge(rows):\n    rows.clear()\n").hunks
    assert (mark in [edit.subject for edit in hunk.breaks]) == is_dropped


@pytest.mark.parametrize(
    ("suffix", "step", "is_dropped"),
    [
        ("go", "a.sold++", True),
        ("ts", "a.left--;", True),
        ("ts", "delete a.token;", True),
        ("py", "del a[b]", True),
        ("py", "del b", False),
    ],
)
def test_a_count_or_a_deletion_is_dropped(suffix, step, is_dropped):
    (hunk,) = hunks(suffix, None, step)
    assert ("dropped assignment" in [edit.kind for edit in hunk.breaks]) == is_dropped
