"""Which files are challenged."""

import pytest

from mihenk.challenge.misnamed import by_content
from mihenk.changes import FileChange
from mihenk.syntax.paths import is_test_path
from tests.challenge.test_planning import plan
from tests.support.trees import TextTree

CODE = {
    "py": "def f(a):\n    return a + 1\n",
    "go": "package a\nfunc f(a int) int { return a + 1 }\n",
    "rs": "fn f(a: u8) -> u8 { a + 1 }\n",
}


def kind_of(path):
    found = plan(path, None, CODE.get(path.rpartition(".")[2], "function f(a) { return a + 1 }\n"))
    return "source" if found.hunks else "test" if found.tests else found.skipped and "tool"


@pytest.mark.parametrize(
    "path",
    [
        "src/args.test-d.ts",
        "test-d/index.ts",
        "src/args.tst.ts",
        "src/testUtils.ts",
        "src/test-utils/server.ts",
        "testHelpers/index.js",
        "packages/shop-test-support/src/a.ts",
        "internal/test_utils.go",
    ],
)
def test_what_serves_tests_is_on_their_side(path):
    assert kind_of(path) == "test"


@pytest.mark.parametrize(
    "path",
    [
        "scripts/release.py",
        "packages/cli/scripts/bundle.ts",
        "packages/@shop/cli/build.mjs",
        "apps/web/.storybook/preview.ts",
        "hatch_build.py",
        "gulpfile.js",
        "magefile.go",
        "xtask/src/main.rs",
        "fuzz/decoders.py",
        "vitest.config.e2e.ts",
    ],
)
def test_a_projects_own_tools_are_named_and_left_alone(path):
    assert kind_of(path) == "tool"


@pytest.mark.parametrize(
    "path",
    [
        "shop/scripts/cli.py",
        "src/build.ts",
        "build.py",
        "packages/cli/src/docs/render.ts",
        "tools/search.py",
        "src/contest-utils.ts",
        "src/config.ts",
        "src/db.config.loader.ts",
        "shop/ab-test-utils/groups.py",
        "shop/typetest.py",
    ],
)
def test_the_same_names_may_be_the_product(path):
    assert kind_of(path) == "source"


@pytest.mark.parametrize(("head", "is_test"), [("", True), ("export const a = 1;\n", False)])
def test_a_script_of_tests_is_one_whatever_its_name_but_a_module_is_not(head, is_test):
    text = f'{head}import test from "node:test";\ntest("a", () => {{}});\n'
    file = FileChange("checks.js", "checks.js", None, text, (), ())
    assert by_content([file], TextTree({}), is_test_path)("checks.js") is is_test
