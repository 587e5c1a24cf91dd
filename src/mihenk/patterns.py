"""Path patterns. Every setting, flag and file that takes them uses gitignore syntax."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from mihenk.errors import MihenkError

PathTest = Callable[[str], bool]


def matcher(patterns: Iterable[str]) -> PathTest:
    """A test of paths, which are relative to the patterns' folder and use forward slashes."""
    return _compile(tuple(patterns))


@cache
def _compile(patterns: tuple[str, ...]) -> PathTest:
    if not patterns:
        return lambda _path: False
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns).match_file
    except (ValueError, re.error) as error:
        # The library does not always say which pattern it was.
        for pattern in patterns if len(patterns) > 1 else ():
            _compile((pattern,))
        raise MihenkError(
            f"the path pattern '{patterns[0]}' is not valid",
            "Patterns in settings, ignore files, rubrics and options use gitignore syntax.",
        ) from error
