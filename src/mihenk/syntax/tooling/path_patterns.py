"""Matching paths as the settings of runners and checkers do."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

from mihenk.errors import MihenkError
from mihenk.patterns import PathTest, matcher

_MOST_CHOICES = 64
_LONGEST = 2_000
_REGEX_PARTS = r"\.[*+]|\[\^/\][*+]|\\.|."
_AS_WILDCARD = {".": "?", "(": "{", "|": ",", ")": "}", "^": "\0", "$": "\0"}


def expand(pattern: str) -> list[str]:
    """`a.{b,c}` as `a.b` and `a.c`."""
    done: list[str] = []
    pending = [pattern]
    while pending and len(done) < _MOST_CHOICES:
        each = pending.pop()
        if found := re.search(r"\{([^{},]*,[^{}]*)\}", each):
            head, tail = each[: found.start()], each[found.end() :]
            pending += [head + choice + tail for choice in reversed(found[1].split(","))]
        else:
            done.append(each)
    return done


@lru_cache(maxsize=256)
def path_test(pattern: str, syntax: str) -> PathTest | None:
    """For paths below the folder of the settings. None if it cannot be told what it matches.

    A `glob` starts at that folder, and one of `anywhere` at any below. In a `wildcard`, `*` also
    matches a slash. A `regex` is searched for.
    """
    if not pattern or len(pattern) > _LONGEST or "${" in pattern:
        return None
    if syntax == "regex":
        return _regex_test(pattern.replace("<rootDir>/", "^"))
    if syntax == "anywhere" and re.fullmatch(r"/.*[\\$|].*/\w?|/[\w-]+/", pattern):  # a literal
        return _regex_test(pattern[1:].rpartition("/")[0])
    globs = expand(re.sub(r"^(<rootDir>/|\./|/)", "", pattern))
    if syntax == "wildcard":
        return lambda path: any(fnmatchcase(path, g) or fnmatchcase(path, f"{g}/*") for g in globs)
    if re.search(r"^!|[?*+@!]\(", pattern):
        return None
    root = "**/" if syntax == "anywhere" else "/"
    try:
        return matcher("**" if glob in ("", ".") else root + glob for glob in globs)
    except MihenkError:
        return None


def _regex_test(pattern: str) -> PathTest | None:
    """A repository's expression could take for ever to match, so only plain ones are followed."""
    if "(?x)" in pattern:
        pattern = re.sub(r"\(\?x\)|#.*|\s|\\$", "", pattern, flags=re.MULTILINE)
    parts = re.findall(_REGEX_PARTS, pattern.replace("\\\\", "\\").replace("(?:", "("))
    if any(re.fullmatch(r"[*+?\[{]|\\[A-Za-z]", part) for part in parts):
        return None
    wildcard = "".join(
        part[1] if part[0] == "\\" else "*" if part[1:] else _AS_WILDCARD.get(part, part)
        for part in parts
    )
    choices = [re.sub("[{}]", "", each) for each in expand(f"{{{wildcard}}}")]
    return lambda path: any(
        fnmatchcase(f"\0{root}{path}\0", f"*{each}*") for each in choices for root in ("", "/")
    )
