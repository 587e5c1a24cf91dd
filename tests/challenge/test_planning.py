"""Which hunks are undone, and how new lines are broken. Nothing here runs a test."""

import ast
from textwrap import dedent

import pytest

from mihenk.challenge.planning import plan_for
from mihenk.challenge.sides import Sides
from mihenk.challenge.suites.python_imports import importers
from mihenk.changes import FileChange
from mihenk.git.line_diff import diff_lines
from tests.support.command import PROJECT

STRUCT = "package a\ntype T struct {{\n{}\n}}\n"


def plan(path, old, new):
    old, new = old and dedent(old), dedent(new)
    (hunks,) = diff_lines([(old or "", new)])
    added = tuple(line for hunk in hunks for line in hunk.new)
    return plan_for([FileChange(path, path, old, new, hunks, added)], lambda _path: False)


def breaks(path, new):
    return [edit.now for hunk in plan(path, None, new).hunks for edit in hunk.breaks]


@pytest.mark.parametrize(
    ("path", "code", "expected"),
    [
        (
            "a.py",
            """
            def ship(order, kilos) -> int:
                if kilos > 20:
                    order.flag()
                return kilos * 3
            """,
            [
                "not (kilos > 20)",
                "kilos >= 20",
                "",
                "return 0",
                "False",
                "kilos / 3",
                "wrong(kilos * 3)",
            ],
        ),
        (
            "a.ts",
            """
            export function name(user?: User): string {
              if (!user) return "";
              return user.name.trim();
            }
            """,
            ["user", 'return "";', "throw new Error()", "wrong(user.name.trim())"],
        ),
        (
            "a.go",
            """
            package a
            func Load(name string) (*File, int, error) {
                file, err := open(name)
                if err != nil {
                    return nil, 0, err
                }
                return file, file.size, nil
            }
            """,
            ["return nil, 0, nil"],
        ),
        (
            "a.rs",
            """
            fn half(n: u32) -> Option<u32> {
                if n == 1 { None } else { Some(n / 2) }
            }
            """,
            ["n != 1", "None", "false", "n * 2"],
        ),
    ],
)
def test_the_most_telling_edits_come_first(path, code, expected):
    assert breaks(path, code) == expected


@pytest.mark.parametrize(
    "body",
    [
        "if a > b:\n        a = b",
        "if a > b:\n        return 0\n    return b - a",
        "return a if a < b else b",
    ],
)
def test_a_boundary_that_makes_no_difference_is_not_moved(body):
    found = breaks("a.py", f"def f(a, b):\n    {body}\n")
    assert found
    assert [each for each in found if "= b" in each] == []


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "def f(a):\n    return a\n", "def f(a):\n    'Gives a.'\n    return a  # as is\n"),
        ("a.py", "def f(a):\n    return a\n", "def f(a: int) -> int:\n    return cast(int, a)\n"),
        ("a.py", "def f(a):\n    return g(a, 'x')\n", 'def f(a):\n    return g(\n a, "x",\n)\n'),
        ("a.py", "x = 1\n", "import os\n__all__ = ['x']\nx = 1\n"),
        ("a.py", "__version__ = '1'\n", "__version__ = '2'\n"),
        ("a.py", "def f(a):\n    g()\n", "def f(a):\n    if a:\n        log.info(a)\n    g()\n"),
        (
            "a.py",
            "def f(a):\n    g()\n",
            "def f(a):\n    if a:  # pragma: no cover\n        h()\n    g()\n",
        ),
        ("a.ts", "const f = (a) => a;\n", "type A = 1;\nconst f = <T>(a?: T): A => a! as A;\n"),
        ("a.ts", "const f = (a) => g(a);\n", "const f = a => g(a);\n"),
        ("a.js", "function f() {\n  g()\n}\n", "function f() {\n  console.log(1);\n  g();\n}\n"),
        (
            "a.go",
            "package a\nfunc f(a int) {\n}\n",
            'package a\nfunc f(a int64) {\n\tlog.Printf("")\n}\n',
        ),
        ("a.rs", "fn f() {\n}\n", 'use a::b;\n#[inline]\npub fn f() {\n    debug!("f");\n}\n'),
        ("a.rb", "def f\n  1\nend\n", "require 'b'\n# One\ndef f\n  logger.info 'f'\n  1\nend\n"),
        ("a.go", "package a\nfunc f() {\n\tg()\n}\n", "package a\nfunc f() {\n\t_, _ = g()\n}\n"),
        ("performance/a.py", "def f():\n    return 1\n", "def f():\n    return 2\n"),
        ("a.py", "class A(object):\n    x = 1\n", "@final\nclass A(Generic[T]):\n    x = 1\n"),
        ("a.py", "class A(B):\n    x = 1\n", "Pair = tuple[K, V]\nclass A(B[K, V]):\n    x = 1\n"),
        ("a.py", "x = 1\n", "x = 1\ndef f(a):\n    'Gives a.'\n    raise NotImplementedError\n"),
        ("a.py", "x = (u'\\\\d', 'a\\'', 1000)\n", "x = r'\\d', \"a'\", 1_000\n"),
        ("a.py", "if sys.version_info < (3,):\n    g()\nelse:\n    h()\n", "h()\n"),
        (
            "a.py",
            "import os\n",
            "import os\nif hasattr(os, 'fork'):\n    f = 1\nelse:\n    def f():\n        g()\n",
        ),
        ("a.py", "def f():\n    g()\n", "def f():\n    out.verbose_print(1)\n    g()\n"),
        ("a.js", "if (a) g();\n", "if (a) {\n  g();\n}\n"),
        ("a.go", "package a\nconst (\n\tA = 1\n)\n", "package a\nconst (\n\tA = 1\n\tB = 2\n)\n"),
        (
            "a.rs",
            "fn f() {\nmatch a {\nA => { g() }\n}\n}\n",
            "fn f() {\nmatch a {\nA => g(),\n}\n}\n",
        ),
        ("a.py", "def f(a):\n    return a\n", "def f(a, /):\n    return a\n"),
        (
            "a.go",
            "package a\nvar A = f()\nvar B = g()\n",
            "package a\nvar (\nA = f()\nB = g()\n)\n",
        ),
        ("a.js", "function f() {\n}\n", "function f() {\n  debugLog(1);\n  logError(2);\n}\n"),
        ("a.ts", "function f() {\n}\n", "function f() {\n  this.logger?.warn(1);\n}\n"),
        ("a.go", "package a\nconst (\n\tA = 1\n)\n", "package a\nconst (\n\tA  = 1\n\tBB = 2\n)\n"),
        (
            "a.go",
            STRUCT.format("A int `json:a`"),
            STRUCT.format("A  int `json:a`\nBB int `json:b`"),
        ),
        ("a.go", STRUCT.format("A int `json:a`"), STRUCT.format("A int64 `json:a`")),
        ("bench.mjs", "run(1);\n", "run(2);\n"),
        ("a.json", "[1]\n", "[2]\n"),
        ("examples/a.py", "def f():\n    return 1\n", "def f():\n    return 2\n"),
    ],
)
def test_what_has_no_behaviour_to_test_is_left_alone(path, old, new):
    assert plan(path, old, new).hunks == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def f(a, b):\n    return a + b * 2\n", "def f(a, b):\n    return (a + b) * 2\n"),
        (
            "def f(a):\n    if a:\n        g()\n    h()\n",
            "def f(a):\n    if a:\n        g()\n        h()\n",
        ),
        ("def f(a):\n    check(a)\n    g()\n", "def f(a):\n    g()\n"),
        ("x = '\\n'\n", "x = r'\\n'\n"),
        ("def f(a):\n    return a\n", "def f(a):\n    return (a,)\n"),
        ("def f(a):\n    g((a, 1))\n", "def f(a):\n    g(a, 1)\n"),
        ("class A(B):\n    x = 1\n", "class A(C):\n    x = 1\n"),
        ("def f():\n    g()\n", "@locked\ndef f():\n    g()\n"),
        ("LIMIT = 1\n", "LIMIT = 2\n"),
        ("def f(a):\n    g()\n", "def f(a):\n    g()\n    a.log_out()\n"),
        ("def f(a):\n    return g(a)\n", "def f(a):\n    return g('a')\n"),
    ],
)
def test_a_change_of_behaviour_is_undone_however_small(old, new):
    (hunk,) = plan("a.py", old, new).hunks
    sides = Sides({"a.py": new.encode()}, {}, [])
    assert sides.with_edits([hunk.undo]) == {"a.py": old.encode()}


@pytest.mark.parametrize(
    "path", ["shop/setup.py", "shop/api_spec.py", "com/example/Shop.java", "workbench.py"]
)
def test_source_with_a_misleading_name_is_challenged(path):
    assert len(plan(path, "x = 1;\n", "x = 2;\n").hunks) == 1


@pytest.mark.parametrize(
    ("body", "was", "now", "kinds"),
    [
        pytest.param("n = int(a, 10)\n    return n", "10", "0", [], id="a number"),
        pytest.param("if a:\n        raise E('no')", "'no'", "f'not {a}'", [], id="a wording"),
        pytest.param("if a:\n        g()", "if a", "if b", ["negated condition"], id="a branch"),
    ],
)
def test_a_small_change_is_undone_and_gets_few_other_edits(body, was, now, kinds):
    old = f"def f(a, b):\n    {body}\n"
    (hunk,) = plan("a.py", old, old.replace(was, now)).hunks
    assert [edit.kind for edit in hunk.edits] == ["undone", *kinds]


@pytest.mark.parametrize(
    ("old", "new", "form"),
    [
        ("g(a)", "if a.open:\n        g(a)", "adjustment"),
        ("return a and b", "return a and b and c", "adjustment"),
        ("return g(a)", "return g(a, strict=True)", "adjustment"),
        ("return a.split(',')", "return a.split(';')", "adjustment"),
        ("return a < b", "return a <= b", "adjustment"),
        (
            "return [\n        'a',\n    ]",
            "return [\n        'a',\n        'b',\n    ]",
            "adjustment",
        ),
        ("return list(a)", "return [*a]", "rewrite"),
        ("return g(a)", "return g(a, b)", "adjustment"),
        ("return g(\n        a,\n    )", "return g(\n        a,\n        b,\n    )", "adjustment"),
        ("return g(a)", "return g(a, b=b.c)", "adjustment"),
        ("return g(a, b)", "return g(b, a, c)", "rewrite"),
        ("return a, errors", "return b, errors", "rewrite"),
        ("show('Not found')", "show('There is no such file')", "rewrite"),
        ("show('Not found here')", "show('There is no such file')", "minor"),
        ("run('select a from b')", "run('select b from a')", "rewrite"),
        ("g(a)", "if not a:\n        return\n    g(a)", "rewrite"),
        ("g(a)\ndef h():\n    i()", "g(a)", "minor"),
        ("raise Refused('no')", "raise Refused(f'not {a}')", "minor"),
        ("raise Refused('no')", "text = 'no'\n    raise Refused(text)", "minor"),
    ],
)
def test_the_form_of_a_hunk_says_whether_it_means_to_change_a_result(old, new, form):
    (hunk,) = plan("a.py", *(f"def f(a, b, c):\n    {body}\n" for body in (old, new))).hunks
    assert hunk.form == form


@pytest.mark.parametrize(
    ("path", "old", "new", "dropped"),
    [
        ("a.py", "def f(a):\n g(a)", "def f(a, b=1):\n g(a, c=b, d=a)", [(" g(a,  d=a)",)]),
        ("a.py", "def f(a):\n g(a)", "def f(a, b=1):\n 'b'\n g(a, b=b)", [(" g(a, )",)]),
        ("a.ts", "function f() {\ng({})\n}", "function f(b?: B) {\ng({ b })\n}", [("g({  })",)]),
        ("a.py", "def f(a):\n g(a)", "def f(a, b=1):\n g(a + b, b=b)", []),
        ("a.py", "def f(a, b):\n g(a)", "def f(a, b=1):\n g(a, b=b)", []),
        ("a.py", "x = 1", "def f(a, b=1):\n g(a, b=b)", []),
    ],
)
def test_a_new_parameter_that_is_only_passed_on_is_ignored(path, old, new, dropped):
    edits = (edit for hunk in plan(path, f"{old}\n", f"{new}\n").hunks for edit in hunk.breaks)
    assert [edit.new for edit in edits if edit.kind == "dropped argument"] == dropped


def test_a_changed_tag_of_a_go_field_is_undone():
    old = STRUCT.format('A bool `json:"a,omitempty"`')
    (hunk,) = plan("a.go", old, old.replace(",omitempty", "")).hunks
    assert [edit.kind for edit in hunk.edits] == ["undone"]


@pytest.mark.parametrize(("now", "form"), [("chatPath", "minor"), ('"/talk"', "adjustment")])
def test_a_constant_that_is_put_to_use_in_a_table_is_no_new_behaviour(now, form):
    old = 'package a\nvar paths = []string{\n\t"/chat",\n}\n'
    assert [hunk.form for hunk in plan("a.go", old, old.replace('"/chat"', now)).hunks] == [form]


def test_the_usual_way_to_get_an_errors_text_is_not_broken():
    code = "function f(e) {\n  send(e instanceof Error ? e.message : String(e));\n}\n"
    assert breaks("a.ts", code) == [""]


def test_a_trim_is_dropped_only_where_it_is_all_that_is_new():
    old = "def f(a):\n    return g(a)\n"
    assert "a" not in breaks("a.py", old.replace("g(a)", "g(a.strip())"))
    (hunk,) = plan("a.py", old, old.replace("g(a)", "g(a.strip())")).hunks
    assert "a" in [edit.now for edit in hunk.breaks]


@pytest.mark.parametrize(("leaving", "is_moved"), [("return None", False), ("raise E()", True)])
def test_the_boundary_of_an_early_return_at_zero_is_not_moved(leaving, is_moved):
    code = f"def f(n):\n    if n <= 0:\n        {leaving}\n    return g(n)\n"
    assert ("n < 0" in breaks("a.py", code)) is is_moved


@pytest.mark.parametrize(
    ("path", "code", "wrong"),
    [
        ("a.go", "package a\nfunc f(a int) int {\n\treturn g(a)\n}\n", ["return 7"]),
        ("a.rs", "fn f(a: u8) -> String {\n    g(a)\n}\n", ['String::from("x")']),
        ("a.go", "package a\nfunc f(a int) *T {\n\treturn g(a)\n}\n", []),
        ("a.py", "def f(a):\n    return 'gold'\n", []),
        ("a.py", "def f(a):\n    return a > 1\n", []),
        ("a.py", "def f(a):\n    return a + uuid4().hex\n", []),
        ("a.py", "def __hash__(a):\n    return g(a)\n", []),
    ],
)
def test_a_wrong_value_is_returned_where_a_test_could_know_the_right_one(path, code, wrong):
    edits = (edit for hunk in plan(path, None, code).hunks for edit in hunk.breaks)
    assert [edit.now for edit in edits if edit.kind == "wrong value"] == wrong


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (100, 7),
        (7, 8),
        ("tea", "xxx"),
        ({"a": [1.5, None], "b": (True,)}, {"a": [7.5, None], "b": (False,)}),
    ],
)
def test_a_wrong_value_keeps_the_shape_of_the_right_one(right, wrong):
    assert with_a_wrong_value()(right) == wrong


@pytest.mark.parametrize("right", [None, [], object(), "xx"])
def test_a_value_that_cannot_be_made_wrong_does_not_pass_for_one(right):
    with pytest.raises(ZeroDivisionError):
        with_a_wrong_value()(right)


def with_a_wrong_value():
    code, names = "def f(list):\n    return list\n", {}
    (hunk,) = plan("a.py", None, code).hunks
    exec(Sides({"a.py": code.encode()}, {}, []).with_edits(hunk.breaks[-1:])["a.py"], names)
    return names["f"]


def test_a_named_go_constant_is_not_taken_to_differ_from_zero():
    assert breaks("a.go", "package a\nfunc f() Mode {\n\treturn Strict\n}\n") == ['panic("")']


@pytest.mark.parametrize(
    ("path", "old", "was", "now", "scopes"),
    [
        ("a.py", "def out():\n    return 1\n\ndef f():\n    g(out())\n", "out", "output", []),
        ("a.py", "class A:\n def on(s):\n  g()\n\ndef f(a):\n a.on()\n", "on", "at", ["A.at"]),
        ("a.py", "def f(x):\n    g()\n    h(a.y, x > 1)\n", "x", "y", []),
        ("a.py", "def f(a):\n    x, b = a\n    g(y)\n    h(x)\n", "x", "y", ["f", "f"]),
        ("a.py", "def f(a):\n    return min(a)\n", "min", "max", ["f"]),
        ("a.py", "def f(a):\n    a.x = 1\n", "x", "y", ["f"]),
        ("a.py", "X = g()\n\ndef f():\n    h(X)\n", "X", "Y", [""]),
        ("a.ts", "function f(a) {\n  const x = g();\n  h();\n  i(...x);\n}\n", "x", "y", []),
        ("a.go", "package a\nfunc f() {\n\tx, e := g()\n\th()\n\ti(x, e)\n}\n", "x", "y", []),
        ("a.rs", "fn f(x: u8) {\n    g();\n    h(x);\n}\n", "x", "y", []),
    ],
)
def test_a_new_name_is_no_new_code_unless_something_may_look_for_it(path, old, was, now, scopes):
    assert [hunk.scope.name for hunk in plan(path, old, old.replace(was, now)).hunks] == scopes


@pytest.mark.parametrize(("value", "scopes"), [(50, []), (60, ["f"])])
def test_a_value_that_only_gets_a_name_is_not_new(value, scopes):
    old = "def f(a):\n    return a > 50\n"
    new = f"MOST = {value}\n{old.replace('50', 'MOST')}"
    assert [hunk.scope.name for hunk in plan("a.py", old, new).hunks] == scopes


def test_a_generator_stays_one_without_its_yield():
    (hunk,) = plan("a.py", None, "def f(a):\n    yield a\n").hunks
    assert [edit.new for edit in hunk.breaks] == [("    False and (yield a)",)]


def test_a_special_case_for_few_items_gets_fewer_edits():
    code = "def f(a):\n    x = g(a) if len(a) > 0 else a\n    y = a if len(a) < 2 else g(a)\n"
    assert breaks("a.py", code) == ["not (len(a) > 0)", "not (len(a) < 2)", "len(a) <= 2", "False"]


def test_code_that_only_moves_is_not_new():
    one, other = (
        "def f(a):\n    g(a)\n    return a + 1\n",
        "def h(b):\n    i(b)\n    j(b)\n    k(b)\n",
    )
    assert plan("a.py", one + other, other + one).hunks == []


def test_tests_beside_rust_source_are_tests():
    old = "fn f() -> u8 { 1 }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() { g(1); }\n}\n"
    found = plan("src/lib.rs", old, old.replace("g(1)", "g(2)"))
    assert (found.hunks, found.touches_tests) == ([], True)


def test_an_edit_keeps_the_bytes_of_the_other_lines():
    (hunk,) = plan("a.py", None, "# \ufffd\ndef f():\n    return 1\n").hunks
    sides = Sides({"a.py": b"# \xe9\r\ndef f():\r\n    return 1\r\n"}, {}, [])
    assert sides.with_edits(hunk.breaks) == {"a.py": b"# \xe9\r\ndef f():\r\n    return 0\r\n"}


def test_every_edit_of_real_code_is_valid_python():
    text = (PROJECT / "src/mihenk/process.py").read_text()
    edits = [edit for hunk in plan("a.py", None, text).hunks for edit in hunk.breaks]
    sides = Sides({"a.py": text.encode()}, {}, [])
    trees = {ast.dump(ast.parse(sides.with_edits([edit])["a.py"])) for edit in edits}
    assert len(trees) > 50
    assert ast.dump(ast.parse(text)) not in trees


@pytest.mark.parametrize(
    ("loader", "is_reached"),
    [
        ("run([sys.executable, '-m', 'shop'])", True),
        ("import_module(f'shop.{name}')", True),
        ("import_module('shop.' + name)", True),
        ("import shop.plugins", True),
        ("import_module(f'mail.{name}')", False),
        ("from shop import *", False),
        ("print(f'shop.{name}')", False),
    ],
)
def test_a_module_that_is_loaded_by_name_leads_to_its_tests(loader, is_reached):
    texts = {
        "src/shop/__init__.py": "",
        "src/shop/__main__.py": "from . import tax\n",
        "src/shop/plugins.py": "found = pkgutil.iter_modules(shop.__path__)\n",
        "src/shop/tax.py": "",
        "tests/test_it.py": loader,
    }
    assert ("tests/test_it.py" in importers(["src/shop/tax.py"], texts)) == is_reached


@pytest.mark.parametrize(("name", "is_undone"), [("person", False), ("HOME", True)])
def test_a_renamed_variable_is_left_alone_in_any_language(name, is_undone):
    script = '{0}=$1\necho "Hello, ${0}"\n'
    assert bool(plan("greet.sh", script.format("name"), script.format(name)).hunks) == is_undone


def test_python_tests_are_chosen_by_what_they_import():
    texts = {
        "src/shop/__init__.py": "",
        "src/shop/tax.py": "",
        "src/shop/cart.py": "from . import tax\n",
        "src/shop/mail.py": "import json\n",
        "tests/test_cart.py": "from shop.cart import (\n    total,\n)\n",
        "tests/test_mail.py": "import shop.mail\n",
        "tests/web/conftest.py": "APP = 'shop.cart:app'\n",
        "tests/web/test_page.py": "",
    }
    assert importers(["src/shop/tax.py"], texts) == [
        *("src/shop/tax.py", "src/shop/cart.py", "tests/test_cart.py"),
        *("tests/web/conftest.py", "tests/web/test_page.py"),
    ]


@pytest.mark.parametrize(
    ("path", "value", "kept"),
    [
        ("a.py", "name or 'guest'", ["name"]),
        ("a.py", "2 if name else 5", ["2"]),
        ("a.py", "name or ''", []),
        ("a.py", "name or other", []),
        ("a.py", "name or 0.00", []),
        ("a.py", "os.cpu_count() or 1", []),
        ("a.ts", "name?.first ?? 'guest'", ["name?.first"]),
        ("a.ts", "name ? 2 : 5", ["2"]),
        ("a.ts", "name ?? 0", []),
    ],
)
def test_a_fallback_is_dropped_unless_it_is_empty(path, value, kept):
    shape = (
        "def f(name):\n    return {}\n" if path == "a.py" else "function f(name) {{ return {}; }}\n"
    )
    (hunk,) = plan(path, None, shape.format(value)).hunks
    assert [edit.now for edit in hunk.breaks if edit.kind == "dropped fallback"] == kept


@pytest.mark.parametrize(("first", "dropped"), [("ship(self.items)", 1), ("ship()", 0)])
def test_emptying_what_was_used_is_dropped_but_a_first_value_is_not(first, dropped):
    (hunk,) = plan("a.py", None, f"def pay(self):\n    {first}\n    self.items = []\n").hunks
    assert [edit.kind for edit in hunk.breaks].count("dropped assignment") == dropped


@pytest.mark.parametrize(
    ("old", "new", "form"),
    [
        ("class Cart:", "class Cart(Sized):", "minor"),
        ("@dataclass\nclass Cart:", "@dataclass(slots=True)\nclass Cart:", "minor"),
        ("class Empty(Exception):", "class Empty(KeyError):", "rewrite"),
    ],
)
def test_the_heading_of_a_class_matters_only_for_an_error(old, new, form):
    (hunk,) = plan("a.py", f"{old}\n    size = 1\n", f"{new}\n    size = 1\n").hunks
    assert hunk.form == form


@pytest.mark.parametrize(
    ("old", "new", "is_tried"),
    [
        ("std::convert::Into::into", "Into::into", False),
        ("Shape::area", "Self::area", False),
        ("area", "crate::shapes::area", False),
        ("Circle::area", "Square::area", True),
    ],
)
def test_a_rust_path_that_only_starts_elsewhere_is_left_alone(old, new, is_tried):
    code = "fn f(a: Option<u8>) -> Option<u8> {{\n    a.map({})\n}}\n"
    assert bool(plan("a.rs", code.format(old), code.format(new)).hunks) is is_tried


@pytest.mark.parametrize(
    ("heading", "is_tried"),
    [("fmt::Debug for Cart", False), ("Display for CartError", False), ("Display for Cart", True)],
)
def test_rusts_texts_for_debuggers_and_errors_are_left_alone(heading, is_tried):
    body = 'fn fmt(&self, f: &mut Formatter) -> Result {\n    write!(f, "{}", self.0)\n}\n'
    code = f"fn twice(a: u8) -> u8 {{\n    a * 2\n}}\nimpl {heading} {{\n{body}}}\n"
    assert any("fmt" in hunk.scope.name for hunk in plan("a.rs", None, code).hunks) is is_tried
