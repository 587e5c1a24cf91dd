"""Path patterns. Every setting, flag and file that takes them uses gitignore syntax."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from mihenk.errors import MihenkError

PathTest = Callable[[str], bool]


def matcher(patterns: Iterable[str]) -> PathTest:
    """A test of paths, which are relative to the patterns' folder and use forward slashes."""
    return _screened(tuple(patterns))


def within(places: Iterable[str]) -> PathTest:
    """A test of whether a path is one of these files or folders, or is below one."""
    prefixes = tuple(f"{place}/" for place in places)
    return lambda path: f"{path}/".startswith(prefixes)


@cache
def _screened(patterns: tuple[str, ...]) -> PathTest:
    """The library takes as long to load as the rest of a review, and most paths match nothing.

    A path can match only if it has the plain text of some pattern. One with an escape or a class
    may be invalid, which is said at once.
    """
    lines = [line for line in map(str.strip, patterns) if line and not line.startswith("#")]
    if not all(line.strip("!/") and "\\" not in line and "[" not in line for line in lines):
        return _compile(patterns)
    pieces = [line.lstrip("!").replace("?", "*").replace("/", "*").split("*") for line in lines]
    needed = [own for line, own in zip(lines, pieces, strict=True) if line[0] != "!"]

    def matches(path: str) -> bool:
        is_likely = any(all(piece in path for piece in own) for own in needed)
        return is_likely and _compile(patterns)(path)

    return matches


@cache
def _compile(patterns: tuple[str, ...]) -> PathTest:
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
