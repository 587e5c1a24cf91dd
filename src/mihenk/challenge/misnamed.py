"""Changed files whose names mislead: source that is named like a test, and tests that are not."""

import posixpath
import re
from collections.abc import Callable, Sequence

from mihenk.challenge.paths import is_shipped, is_test_side
from mihenk.challenge.suites import family_of
from mihenk.changes import FileChange, Tree
from mihenk.syntax.layout import has_cases

_IMPORTS_A_RUNNER = r"""(from|require\()\s*["'](node:test|bun:test|ava|tape?|uvu)["']"""
_EXPORTS = r"(?m)^[ \t]*(export |(module\.)?exports\b)"
_A_TEST_OF = r"(.*/)?(test_{0}|{0}[._](test|spec))\.\w+"
_AN_IMPORT_OF = {
    "python": r"(?m)^[ \t]*(from|import) [\w., ]*\b{}\b",
    "node": r"""(from|require\(|import\(?)\s*["'][^"'\n]*/{}(\.[cm]?[jt]sx?)?["']""",
}


def by_content(
    files: Sequence[FileChange], tree: Tree, is_test: Callable[[str], bool]
) -> Callable[[str], bool]:
    """`is_test`, corrected for the files of the change."""
    known: dict[str, bool] = {}
    for path, text in ((file.path, file.new_text or file.old_text or "") for file in files):
        if family_of(path) not in _AN_IMPORT_OF:
            continue
        if not is_test(path):
            is_a_script = re.search(_IMPORTS_A_RUNNER, text) and not re.search(_EXPORTS, text)
            known[path] = bool(is_a_script) and has_cases(path, text)
        elif _is_test_by_name_alone(path, is_test):
            known[path] = not _is_product(path, text, tree, is_test)
    return lambda path: known[path] if path in known else is_test(path)


def _is_test_by_name_alone(path: str, is_test: Callable[[str], bool]) -> bool:
    folder, name = posixpath.split(path)
    neighbour = posixpath.join(folder, f"a{posixpath.splitext(name)[1]}")
    return name != "conftest.py" and not is_test_side(neighbour, is_test)


def _is_product(path: str, text: str, tree: Tree, is_test: Callable[[str], bool]) -> bool:
    """It has no tests in it, and either has tests of its own or is imported by shipped code."""
    if has_cases(path, text):
        return False
    name, family = posixpath.splitext(posixpath.basename(path))[0], family_of(path) or ""

    def of_its_kind(paths: list[str]) -> list[str]:
        return [each for each in paths if each != path and family_of(each) == family]

    others = filter(is_test, of_its_kind(tree.glob("**")))
    if any(map(re.compile(_A_TEST_OF.format(re.escape(name))).fullmatch, others)):
        return True
    importing = re.compile(_AN_IMPORT_OF[family].format(re.escape(name)))
    shipped = (p for p in of_its_kind(tree.grep(name)) if is_shipped(p))
    sources = (each for each in shipped if not is_test_side(each, is_test))
    return any(importing.search(tree.read(each) or "") for each in sources)
