"""The build tags that a Go test file needs."""

import itertools
import os
import re
import shlex
from collections.abc import Collection, Iterator

# The toolchain sets these itself, and a file that is marked `ignore` is never meant to be built.
_NOT_TAGS = r"go1\.\d+|goexperiment\..*|unix|cgo|gc|gccgo|race|msan|asan|ignore"
_MOST_TAGS = 5


def of_user() -> list[str]:
    """Those in GOFLAGS, which a `-tags` on the command line would replace."""
    given = os.environ.get("GOFLAGS", "")
    flags = (re.fullmatch(r"--?tags=(.*)", each) for each in shlex.split(given))
    return [tag for flag in flags if flag for tag in re.findall(r"[\w.]+", flag[1])]


def choices(source: str, platforms: Collection[str]) -> Iterator[list[str]]:
    """The sets of tags that may bring the file in, the smallest first."""
    head = re.split(r"(?m)^package\s", source, maxsplit=1)[0]
    constraint = " ".join(re.findall(r"(?m)^//(?:go:build| *\+build)\s(.*)", head))
    tags = [
        tag
        for tag in dict.fromkeys(re.findall(r"(?<![!\w.])[\w.]+", constraint))
        if tag not in platforms and not re.fullmatch(_NOT_TAGS, tag)
    ][:_MOST_TAGS]
    for size in range(1, len(tags) + 1):
        yield from ([*of_user(), *each] for each in itertools.combinations(tags, size))
