"""Telling by its path what a project ships from its tests and its own tools."""

import posixpath
import re
from collections.abc import Callable

from mihenk.syntax.edits.grammars import RUST, grammar_of

_FOR_TESTS = (
    r"(?i)(^|/)(tests?|__(tests|mocks|snapshots|fixtures)__|_*test-?data_*|e2e-tests?"
    r"|((packages|crates)/[\w.-]+-)?test[-_]?(utils?|helpers?|support|fixtures))/"
    r"|(^|/)test[-_]?(utils?|helpers?)\.\w+$|\.snap$"
)
# Only a type checker reads these, so no edit of them could fail a test.
_TYPE_TESTS = r"((^|[./])((test|spec)-d|type-?tests?)(/.*)?|\.tst)\.[cm]?tsx?$"
# For the languages whose own conventions are not known.
_NAMED_LIKE_TESTS = (
    r"(^|/)(specs?|fixtures)/|(^|/)test_[^/]*$|[._-](test|spec)s?\.\w+$|[a-z]Tests?\.\w+$"
    r"|(^|/)tests?\.\w+$|\.(bats|t)$"
)
# Deeper down, a folder or a file of such a name is often a part of the product.
_TOP = r"^((packages|apps|libs|crates)/(@[^/]+/)?[^/]+/)?"
_NOT_SHIPPED = (
    rf"{_TOP}(docs?|documentation|scripts|example|demos|samples|perf(ormance)?|fuzz|hack|xtask)/"
    rf"|{_TOP}(setup|noxfile|manage|fabfile|dodo|runtests|hatch_build|pdm_build)\.py$"
    rf"|{_TOP}((pre|post|es)build|example|[gG](ulp|runt)file|magefile|jest\.\w+)\.\w+$"
    rf"|{_TOP}build\.[cm]?[jt]s$"
    r"|(^|/)(_?examples|bench(es|marks?)?|playground|migrations|alembic/versions|\.\w[\w-]*)/"
    r"|(^|[/._-])bench(marks?)?\.\w+$|(^|/)bench(marks?)?[._-][^/]*$"
    r"|(^|/)(build\.rs|\.[^/]*)$"
    r"|\.(config|stories|d)\.[cm]?[jt]sx?$"
    r"|(^|/)(vite|vitest|jest|playwright|rollup|webpack)\.config\.[^/]*$"
)


def is_test_side(path: str, is_test: Callable[[str], bool]) -> bool:
    """Whether it is a test in any language, or a test's helper or data."""
    if is_test(path) or re.search(_FOR_TESTS, path) or is_a_type_test(path):
        return True
    return grammar_of(path) in (None, RUST) and bool(re.search(_NAMED_LIKE_TESTS, path))


def is_a_type_test(path: str) -> bool:
    return bool(re.search(_TYPE_TESTS, path))


def is_shipped(path: str) -> bool:
    return not re.search(_NOT_SHIPPED, path)


def stem_of(path: str) -> str:
    """The same for `cart.ts`, `cart.test.ts` and `test_cart.py`."""
    name = posixpath.basename(path).partition(".")[0].strip("_")
    return name.removeprefix("test_").removesuffix("_test").removesuffix("_spec")
