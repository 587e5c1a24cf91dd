"""Where linters, type checkers and test runners keep their settings."""

import ast
import configparser
import json
import posixpath
import re
import tomllib
from typing import Any

from mihenk.patterns import matcher

_FILES = (
    # JavaScript and CSS
    *(".eslintrc*", "eslint.config.*", ".eslintignore", "eslint-suppressions.json", ".oxlintrc*"),
    *("biome.json*", ".prettierrc*", "prettier.config.*", ".prettierignore", ".stylelintrc*"),
    *("stylelint.config.*", ".stylelintignore", ".htmlhintrc", "tsconfig*.json", "jsconfig.json"),
    *("jest.config.*", "vitest.config.*", "vitest.workspace.*", "playwright.config.*", ".mocharc*"),
    *("cypress.config.*", "karma.conf.*", "ava.config.*", ".nycrc*", ".c8rc*", ".npmrc"),
    # Python. The last three would be imported in place of the runner, or before it.
    *("ruff.toml", ".ruff.toml", ".flake8", ".pylintrc", "pylintrc", "mypy.ini", ".mypy.ini"),
    *("pyrightconfig.json", ".bandit", ".isort.cfg", "tox.ini", "noxfile.py", ".coveragerc"),
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "conftest.py"),
    *("pytest.py", "unittest.py", "sitecustomize.py"),
    # Other languages
    *(".golangci.*", "staticcheck.conf", ".rubocop*.yml", ".rspec", "clippy.toml", ".clippy.toml"),
    *(
        "rustfmt.toml",
        ".rustfmt.toml",
        "phpunit.xml*",
        "phpstan*.neon*",
        "psalm*.xml",
        "phpcs.xml*",
    ),
    *("checkstyle*.xml", "detekt*.y*ml", "*.runsettings", ".globalconfig", ".swiftlint.yml"),
    *(".clang-tidy", ".clang-format", ".shellcheckrc", ".markdownlint*", ".yamllint*"),
    # Read by many tools, or by git as it writes the files that they check
    *(".editorconfig", ".ignore", ".semgrepignore", ".pre-commit-config.yaml", ".gitattributes"),
)
_PYTHON_TOOLS = (
    *("ruff", "mypy", "pyright", "basedpyright", "ty", "pylint", "flake8", "pycodestyle", "black"),
    *("isort", "bandit", "pytest", "coverage", "tox", "importlinter"),
)
_PACKAGE_KEYS = (
    *("eslintConfig", "eslintIgnore", "prettier", "stylelint", "xo", "standard"),
    *("jest", "mocha", "ava", "nyc", "c8"),
)
# Each of these turns tests off when it is false.
_CARGO_SWITCHES = {"package": ("autotests",), "lib": ("test", "doctest", "harness")}


def is_settings_file(path: str) -> bool:
    is_runner = re.search(r"(?:^|/)(?:pytest|unittest)/__main__\.py$", path)  # as a package
    return bool(is_runner) or matcher(_FILES)(posixpath.basename(path).lower())


def is_conftest(path: str) -> bool:
    return posixpath.basename(path) == "conftest.py"


def only_adds_fixtures(old: str, new: str) -> bool:
    """Whether an edit of a `conftest.py` leaves alone every test that does not ask for it."""
    try:
        was, now = ({ast.unparse(each): each for each in ast.parse(t).body} for t in (old, new))
    except (SyntaxError, ValueError, RecursionError):
        return False
    added = (statement for text, statement in now.items() if text not in was)
    is_kept = all(text in now or _is_import(each) for text, each in was.items())
    return is_kept and all(_is_import(each) or _is_plain_fixture(each) for each in added)


def _is_import(statement: ast.stmt) -> bool:
    """Pytest takes an imported hook for the file's own."""
    is_import = isinstance(statement, ast.Import | ast.ImportFrom)
    return is_import and not re.search(r"\*|import .*\bpytest_", ast.unparse(statement))


def _is_plain_fixture(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
        return False
    decorators = " ".join(map(ast.unparse, statement.decorator_list))
    return bool(re.fullmatch(r"(?:\w+\.)?fixture(?:\((?!.*autouse).*\))?", decorators))


def is_shared_file(path: str) -> bool:
    """One that holds such settings beside what a builder must be free to edit: dependencies."""
    return posixpath.basename(path) in ("package.json", "pyproject.toml", "setup.cfg", "Cargo.toml")


def settings_in(path: str, text: str | None) -> dict[str, Any]:
    """The tools' settings in a shared file, by dotted name.

    A file that does not parse has none, which differs from any that had some.
    """
    try:
        if path.endswith(".json"):
            package = json.loads(text or "{}")
            return {key: package[key] for key in _PACKAGE_KEYS if key in package}
        if path.endswith("Cargo.toml"):
            manifest = tomllib.loads(text or "")
            switches = ((table, key) for table, keys in _CARGO_SWITCHES.items() for key in keys)
            return {
                f"{t}.{key}": False for t, key in switches if not manifest.get(t, {}).get(key, True)
            }
        if path.endswith(".toml"):
            tools = tomllib.loads(text or "").get("tool", {})
            return {f"tool.{name}": tools[name] for name in _PYTHON_TOOLS if name in tools}
        return _sections_of_tools(text or "")
    except (ValueError, AttributeError, TypeError, RecursionError, configparser.Error):
        return {}


def _sections_of_tools(text: str) -> dict[str, Any]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    return {
        section: dict(parser[section])
        for section in parser.sections()
        if set(re.split(r"[:.-]", section)[:2]) & set(_PYTHON_TOOLS)
    }
