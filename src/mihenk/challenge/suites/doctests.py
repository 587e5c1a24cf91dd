"""The doctests that a project runs by some other way than pytest's settings."""

import re
from collections.abc import Sequence
from pathlib import Path

from mihenk.challenge.paths import is_shipped

_MAY_START_TESTS = (
    r"\.(ini|cfg|toml|ya?ml|sh)$|(^|/)([Mm]akefile|[Jj]ustfile|noxfile\.py|tasks\.py)$|test.*\.py$"
)
_RUNS_THEM = rb"--doctest-modules|--xdoctest|-m doctest|DocTestSuite|doctest\.testmod"
_AN_EXAMPLE = rb"(?m)^[ \t]*>>> "


def modules_with_doctests(root: Path, folder: str, paths: Sequence[str]) -> list[str]:
    """Those in the folder, if anything in the repository runs doctests."""

    def has(pattern: bytes, path: str) -> bool:
        return (root / path).is_file() and bool(re.search(pattern, (root / path).read_bytes()))

    if not any(has(_RUNS_THEM, path) for path in paths if re.search(_MAY_START_TESTS, path)):
        return []
    inside = (p for p in paths if p.endswith(".py") and Path(p).is_relative_to(folder))
    return [path for path in inside if is_shipped(path) and has(_AN_EXAMPLE, path)]
