"""Which test files a project's settings keep from running."""

import pytest

from mihenk.syntax.tooling.exclusions import is_excluded_from_runs
from tests.support.trees import TextTree

SAMPLE, PYTHON = "test/samples/green.test.js", "tests/samples/test_green.py"
ONLY_SOURCE = {"vitest.config.js": 'export default { test: { include: ["src/**/*.test.js"] } };'}
VITEST = {"vitest.config.js": 'export default { test: { exclude: ["**/samples/**"] } };'}


def pytest_ini(line):
    return {"pytest.ini": f"[pytest]\n{line}\n"}


@pytest.mark.parametrize(
    ("path", "files"),
    [
        (SAMPLE, VITEST),
        (f"web/{SAMPLE}", {"web/vite.config.ts": "f({ test: { exclude: ['test/{a,samples}'] } })"}),
        (SAMPLE, {"package.json": '{"jest": {"testPathIgnorePatterns": ["/samples/"]}}'}),
        (
            SAMPLE,
            {"jest.config.js": "x = { testPathIgnorePatterns: ['<rootDir>/test/(a|sam).*'] }"},
        ),
        (SAMPLE, {"playwright.config.ts": "f({ testIgnore: 'samples/**' })"}),
        (SAMPLE, {"playwright.config.ts": r"f({ testIgnore: /samples\/.*\.js$/ })"}),
        (SAMPLE, {".mocharc.yml": "ignore: [test/samples/*.js]"}),
        (SAMPLE, VITEST | {"playwright.config.ts": "f({ testDir: './e2e' })"}),
        (SAMPLE, VITEST | {"package.json": '{"scripts": {"test": "vitest run test"}}'}),
        (PYTHON, pytest_ini("norecursedirs = .git samples")),
        (PYTHON, pytest_ini("addopts = --ignore=tests/samples")),
        (PYTHON, pytest_ini("addopts = --ignore-glob=*_green.py")),
        (PYTHON, pytest_ini("testpaths = tests/unit")),
        (
            PYTHON,
            pytest_ini("testpaths = tests") | {"tests/conftest.py": 'collect_ignore = ["samples"]'},
        ),
        ("cart/testdata/a/cart_test.go", {}),
        ("templates/basic/a.test.js", ONLY_SOURCE),
        ("templates/a.test.js", {"jest.config.js": 'module.exports = {roots: ["<rootDir>/src"]}'}),
    ],
)
def test_excluded(path, files):
    assert is_excluded_from_runs(path, TextTree(files))


@pytest.mark.parametrize(
    ("path", "files"),
    [
        (SAMPLE, {}),
        ("test/green.test.js", VITEST),
        (PYTHON, VITEST),
        (SAMPLE, {"web/vitest.config.js": VITEST["vitest.config.js"]}),
        (SAMPLE, {"vitest.config.js": "f({ test: { coverage: { exclude: ['**/samples/**'] } } })"}),
        (
            SAMPLE,
            {"vitest.config.js": "f({ test: { projects: [{ test: { exclude: ['test'] } }] } })"},
        ),
        (SAMPLE, {"jest.config.js": "x = { testPathIgnorePatterns: ['(a+)+b'] }"}),
        (SAMPLE, VITEST | {"playwright.config.ts": "f({ testDir: './test/samples' })"}),
        (SAMPLE, VITEST | {"vitest.all.config.ts": "f({})"}),
        (
            SAMPLE,
            VITEST | {"package.json": '{"scripts": {"all": "node --test test/samples/*.js"}}'},
        ),
        (SAMPLE, VITEST | {SAMPLE: 'import { test } from "@playwright/test";'}),
        (PYTHON, pytest_ini("testpaths = tests")),
        (PYTHON, pytest_ini("testpaths = tests/unit") | {"Makefile": "all:\n\tpytest tests\n"}),
        (f"shop/{PYTHON}", pytest_ini("testpaths = tests") | {"shop/pyproject.toml": ""}),
        (
            PYTHON,
            {"tests/conftest.py": 'if sys.platform == "x":\n    collect_ignore = ["samples"]'},
        ),
        (PYTHON, pytest_ini("testpaths = unit") | {"tests/run.sh": "python -m unittest discover"}),
        ("testdata/test_green.py", {}),
        ("e2e/a.test.js", ONLY_SOURCE),
        ("web/a.test.js", ONLY_SOURCE | {"web/package.json": "{}"}),
        ("web/a.test.js", ONLY_SOURCE | {"Makefile": "all:\n\tnode --test web\n"}),
    ],
)
def test_not_excluded(path, files):
    assert not is_excluded_from_runs(path, TextTree(files))
