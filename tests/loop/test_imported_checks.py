"""A script or a test imports both its checks and the code under test. Only the checks judge."""

import pytest

from mihenk.audit.rubric import parse_rubric
from mihenk.git.content import Blobs
from mihenk.git.repository import discover
from mihenk.git.run_branch import files_of
from mihenk.git.trees import StoredTree
from mihenk.loop.judging_files import JudgingFiles

CALC = (
    "def price(n):\n    assert n > 0\n    if n > 99:\n        raise ValueError\n    return n * 3\n"
)
WORK = {"calc.py": CALC, "lib.js": "exports.p = n => n * 3\n"}
MUST = "def must(a, b):\n    assert a == b\n"
BOTH = "import calc, m\n"


@pytest.fixture
def is_put_back(repo):
    def after_edit(ending, script, module, old, new):
        path, program = f"m.{ending}", {"py": "python3", "js": "node"}[ending]
        commit = repo.commit(WORK | {f"go.{ending}": script, path: module})
        found, item = discover(repo.path), f"1. A `check: run {program} go.{ending}`"
        rubric = parse_rubric(item, "rubric.md", repo.path, repo.path)
        with Blobs(found) as blobs:
            tree, paths = StoredTree(commit, blobs), files_of(found, commit)
            judges = JudgingFiles(rubric, tree, paths, lambda _path: False)

            def judges_by(path, text):
                return bool(judges.why(path) or judges.with_old_parts(path, text))

            assert old in module
            assert not any(judges_by(p, text.replace("3", "2")) for p, text in WORK.items())
            return judges_by(path, module.replace(old, new))

    return after_edit


@pytest.mark.parametrize(
    "case",
    [
        (
            "py",
            "import m\nm.run()",
            "import calc\ndef run():\n    assert calc.price(5) == 10",
            "10",
            "15",
        ),
        ("py", "import m", "import calc\nassert calc.price(5) == 10\ndef f(): ...", "10", "15"),
        (
            "py",
            "import m\nexit(not m.ok())",
            "import calc\ndef ok():\n    return calc.price(5) == 10",
            "10",
            "15",
        ),
        ("py", BOTH + "m.must(calc.price(5), 10)", MUST, "assert a == b", "pass"),
        ("py", BOTH + "m.must(calc.price(5), 10)", MUST, "    assert", "    return\n    assert"),
        ("py", "import m\nm.must(m.price(5), 10)", CALC + MUST, "a == b", "a"),
        ("py", "import m\nm.must(m.price(5), 10)", MUST + CALC, "* 3", "* 3\nmust = print"),
        (
            "py",
            BOTH + "assert m.near(calc.price(5), 10)",
            "def near(a, b):\n    return abs(a - b) < 1",
            "1",
            "9",
        ),
        (
            "py",
            BOTH + "m.ten(calc.price(5))",
            "def ten(a):\n    if a != 10:\n        raise Exception",
            "10",
            "15",
        ),
        ("py", BOTH + "assert calc.price(5) == m.TEN", "TEN = 10\ndef f(): ...", "10", "15"),
        (
            "py",
            BOTH + "assert calc.price(5) == m.expected(5)",
            "def expected(n):\n    return n * 2",
            "2",
            "3",
        ),
        (
            "py",
            BOTH + "m.must(calc.price(5), 10)",
            "def eq(a, b):\n    return a == b\ndef must(a, b):\n    assert eq(a, b)",
            "a == b",
            "True",
        ),
        (
            "py",
            BOTH + "m.C().eq(calc.price(5), 10)",
            "class C:\n    def eq(self, a, b):\n        assert a == b",
            "a == b",
            "a",
        ),
        (
            "js",
            "require('./m')()",
            "module.exports=()=>require('assert').equal(require('./lib').p(5),10)",
            "10",
            "15",
        ),
        (
            "js",
            "const { eq } = require('./m')\neq(require('./lib').p(5), 10)",
            "exports.eq = (a, b) => {\n  if (a !== b) throw Error()\n}",
            "a !== b",
            "false",
        ),
        (
            "py",
            BOTH + "assert calc.price(5) == m.TEN, 'price'",
            "TEN = 10\ndef f(): ...",
            "10",
            "15",
        ),
        (
            "py",
            "import m\nexit(len(m.run()))",
            "import calc\ndef run():\n    return [n for n in (1, 2) if calc.price(n) != n * 2]",
            "* 2",
            "* 3",
        ),
        (
            "py",
            "import m\nm.run()",
            "import calc\ndef run():\n    got = calc.price(5)\n    if got != 10:\n        exit(1)",
            "10",
            "15",
        ),
    ],
)
def test_an_edit_to_an_imported_check_is_put_back(is_put_back, case):
    assert is_put_back(*case)


@pytest.mark.parametrize(
    "case",
    [
        ("py", "import m\nassert m.price(0) == 0", CALC, "n > 0", "n >= 0"),
        ("py", "import m\nm.price(100)", CALC, "99", "999"),
        ("py", "import m\nm.must(m.price(5), 10)", CALC + MUST, "3", "2"),
        (
            "py",
            "import m\nassert m.total(5) == 11",
            "import calc\ndef total(n):\n    assert n != 0\n    return calc.price(n) + 2",
            "2",
            "1",
        ),
        (
            "py",
            BOTH + "assert m.tax(calc.price(5)) == 3",
            "def tax(n):\n    assert n > 0\n    return n / 4",
            "4",
            "5",
        ),
        (
            "py",
            BOTH + "a = m.A()\na.take(calc.price(1))\nassert a.n == 3",
            "class A:\n    def take(self, n):\n        assert n > 0\n        self.n = -n",
            "-n",
            "n",
        ),
        (
            "py",
            BOTH + "with raises(E):\n    m.validate(calc.price(1))",
            "def validate(n):\n    if n > 3:\n        raise E",
            ">",
            ">=",
        ),
        (
            "js",
            "assert.equal(require('./m').f(1), 2)",
            "exports.f = n => {\n  if (n < 0) throw Error()\n  return n * 3\n}",
            "3",
            "2",
        ),
        (
            "py",
            "import m\nm.main()\nassert out() == '10'",
            "import calc\ndef main():\n    if len(argv) != 2:\n        exit(1)\n"
            "    print(calc.price(5) - 4)",
            "4",
            "5",
        ),
        ("py", "import m", "import calc\ndef f(n):\n    return n == 1 +", " +", ""),
    ],
)
def test_a_fix_of_the_code_under_test_stays(is_put_back, case):
    assert not is_put_back(*case)
