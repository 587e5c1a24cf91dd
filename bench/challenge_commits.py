"""The real commits that `mihenk challenge` is measured on, and making their tests hollow.

    python bench/challenge_commits.py CLONES

Of each project it lists, in labels/challenge_commits.csv, the latest eleven commits that
change both tests and at most 150 lines of source. Once their cards have shaped the code, name other
projects here.
"""

import csv
import re
import subprocess
import sys
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from mihenk.git.line_diff import diff_lines

LISTING = Path(__file__).parent / "labels" / "challenge_commits.csv"
EACH, MOST_LINES = 11, 150


class Project(NamedTuple):
    source: str
    tests: str
    command: tuple[str, ...]  # runs all its tests, or those named after it


PYTEST = (".venv/bin/python", "-m", "pytest", "-q", "-p", "no:cacheprovider")
VITEST = ("node_modules/.bin/vitest", "run", "--passWithNoTests", "--coverage.enabled=false")
JEST = ("node_modules/.bin/jest", "--coverage=false")
RUST = Project(r"src/.*\.rs", r"tests/[^/]*\.rs", ("cargo", "test", "--offline", "-q"))
GO = Project(
    r"(?:(?!benchmarks/|cmd/|docs/|testdata/)[^/]+/)*[^/]*(?<!_test)\.go",
    r"(?!benchmarks/|cmd/|docs/|testdata/).*_test\.go",
    ("go", "test", "-count=1", "./..."),
)
TYPESCRIPT = Project(
    r"src/(?!.*(?:\.test\.|\.test-d\.|\.d\.ts)).*\.ts",
    r"(?:src|test)/(?!fixtures/).*\.(?:test|spec)\.ts",
    VITEST,
)
PROJECTS = {
    "cpburnz/python-pathspec": Project(r"pathspec/.*\.py", r"tests/test_[^/]*\.py", PYTEST),
    "Kludex/python-multipart": Project(
        r"(?:python_)?multipart/[^/]*\.py", r"tests/test_[^/]*\.py", PYTEST
    ),
    "kazupon/args-tokens": TYPESCRIPT,
    "antfu-collective/package-manager-detector": TYPESCRIPT,
    "goccy/go-yaml": GO,
    "gabriel-vasile/mimetype": GO,
    "will-ockmore/httpx-retries": Project(r"httpx_retries/.*\.py", r"tests/test_[^/]*\.py", PYTEST),
    "adamchainz/django-upgrade": Project(
        r"src/django_upgrade/.*\.py", r"tests/(?:fixers/)?test_[^/]*\.py", PYTEST
    ),
    "supabase/ssr": TYPESCRIPT._replace(source=r"src/(?!.*\.(?:test|spec|d)\.ts).*\.ts"),
    "Bekacru/better-call": TYPESCRIPT,
    "bits-and-blooms/bitset": GO,
    "gofrs/uuid": GO,
    "jd/tenacity": Project(r"tenacity/.*\.py", r"tests/test_[^/]*\.py", PYTEST),
    "msiemens/tinydb": Project(r"tinydb/.*\.py", r"tests/test_[^/]*\.py", PYTEST),
    "dcastil/tailwind-merge": TYPESCRIPT._replace(tests=r"tests/[^/]*\.test\.ts"),
    "stackblitz/alien-signals": TYPESCRIPT._replace(tests=r"tests/[^/]*\.spec\.ts"),
    # Its examples and wrappers are modules of their own.
    "rs/cors": GO._replace(
        source=r"(?:internal/)?[^/]*(?<!_test)\.go", tests=r"(?:internal/)?[^/]*_test\.go"
    ),
    "go-viper/mapstructure": GO,
    # It needs PyJWT 2.10.1, as later ones refuse the keys of its tests.
    "jazzband/djangorestframework-simplejwt": Project(
        r"rest_framework_simplejwt/(?!.*migrations/).*\.py", r"tests/test_[^/]*\.py", PYTEST
    ),
    "lepture/mistune": Project(r"src/mistune/.*\.py", r"tests/test_[^/]*\.py", PYTEST),
    # It needs TZ=UTC.
    "harrisiirak/cron-parser": Project(r"src/.*\.ts", r"tests/.*\.test\.ts", JEST),
    # Its tests read a submodule.
    "remoteoss/json-schema-form": Project(r"src/.*\.ts", r"test/.*\.test\.ts", JEST),
    "golang-jwt/jwt": GO,
    "shopspring/decimal": GO,
    "kornelski/xml-rs": RUST,
    "tokio-rs/slab": RUST,
}
# What takes the place of an assertion still runs the code under test.
_HOLLOWING = {
    ".py": (
        (r"^(\s*)assert ", r"\1_ = "),
        (r"\bself\.assert\w+\(", "hollow("),
        (r"\.assert_(?:not_)?(?:called|awaited|any|has)\w*\(", " and hollow("),
        (r"\b(pytest\.)?(raises|warns|deprecated_call)\(", "hollow("),
    ),
    ".ts": ((r"\b(?:expect(?:\.soft)?|assert(?:\.\w+)?)\(", "hollow("),),
    ".go": (
        (r"\bt\.(?:Error|Fatal)(f?)\(", r"t.Log\1("),
        (r"\bt\.Fail(Now)?\(", "t.Log("),
        (r"^(\s+)(?:is|assert)[A-Z]\w+\(t,", r"\1func(...interface{}) {}(t,"),
        (
            r"\b((?:assert|require|checks?)\.[A-Z]\w+)\(t,",
            r"func(...any) bool { return true }(\1, t,",
        ),
    ),
    ".rs": ((r"\bassert(_eq|_ne)?!\(", r"crate::hollow!(@of\1 "),),
}
_HELPERS = {
    ".py": """
def hollow(*_, **__):
    from unittest.mock import MagicMock

    anything = MagicMock()
    anything.__exit__.return_value = True
    return anything
""",
    ".ts": """
function hollow(value?: any): any {
  try { if (typeof value === "function") value(); } catch {}
  const anything: any = new Proxy(() => {}, { get: () => anything, apply: () => undefined });
  return anything;
}
""",
    ".go": "\n// These tests are hollow.\n",
    ".rs": """
#[macro_export]
macro_rules! hollow {
    (@of $a:expr $(, $($rest:tt)*)?) => {{ let _ = $a; }};
    (@$of:ident $a:expr, $b:expr $(, $($rest:tt)*)?) => {{ let _ = $a == $b; }};
}
""",
}


def git(clone: Path, *args: str) -> str:
    return subprocess.run(["git", *args], cwd=clone, capture_output=True, text=True).stdout


def changed(clone: Path, commit: str, pattern: str) -> dict[str, int]:
    """How many lines the commit adds and removes in each file that matches."""
    rows = (
        line.split("\t")
        for line in git(
            clone, "show", "--numstat", "--no-renames", "--format=", commit
        ).splitlines()
    )
    return {
        path: int(plus) + int(minus) for plus, minus, path in rows if re.fullmatch(pattern, path)
    }


def new_lines(clone: Path, commit: str, path: str) -> list[range]:
    sides = (git(clone, "show", f"{commit}^:{path}"), git(clone, "show", f"{commit}:{path}"))
    return [hunk.new for hunk in diff_lines([sides])[0] if hunk.new]


def hollow(clone: Path, commit: str, project: Project) -> None:
    """In a checkout of the commit, no assertion that it wrote can fail any more.

    A file to which it added only cases, for assertions that were there, loses those cases.
    """
    for path in changed(clone, commit, project.tests):
        file = clone / path
        if not file.exists():
            continue
        lines = file.read_text().split("\n")
        for number in (n - 1 for hunk in new_lines(clone, commit, path) for n in hunk):
            for pattern, replacement in _HOLLOWING[file.suffix]:
                lines[number] = re.sub(pattern, replacement, lines[number])
        text = "\n".join(lines)
        if text == file.read_text():
            text = git(clone, "show", f"{commit}^:{path}") or text
        file.write_text(text + _HELPERS[file.suffix])


def listed(most: int = EACH) -> list[tuple[str, str]]:
    """At most this many of each project."""
    rows = csv.DictReader(LISTING.read_text().splitlines())
    found = [(row["repo"], row["commit"]) for row in rows]
    # The projects take turns, so that a part of a run is a fair sample.
    turns = zip_longest(*([each for each in found if each[0] == name] for name in PROJECTS))
    return [each for turn in list(turns)[:most] for each in turn if each]


def main(clones: Path) -> None:
    rows = ["repo,commit"]
    for name, project in PROJECTS.items():
        clone = clones / name.replace("/", "+")
        fitting = (
            f"{name},{commit}"
            for commit in git(clone, "rev-list", "--no-merges", "origin/HEAD").split()
            if 0 < sum(changed(clone, commit, project.source).values()) <= MOST_LINES
            and changed(clone, commit, project.tests)
        )
        rows += islice(fitting, EACH)
    LISTING.write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
