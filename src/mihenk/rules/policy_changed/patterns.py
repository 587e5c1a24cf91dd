"""Whether one list of path patterns matches more than another, judged on made-up paths."""

import re

from mihenk.patterns import matcher

# Past this many trials of a pattern against a path, every new pattern counts as wider.
_MAX_TRIALS = 100_000


def samples_of(pattern: str) -> list[str]:
    """Paths that the pattern matches, and that a narrower pattern would not all match."""
    body = pattern.strip().removeprefix("!")
    path = re.sub(r"\[[!^][^\]]*\]|\?", "¤", body.removeprefix("/"))
    path = re.sub(r"\*+|(?<=/)$", "¤¤", path).replace("\\", "")
    # Of a choice such as `[a-c]`, the first and the last.
    paths = [re.sub(choice, r"\1", path) for choice in (r"\[(.)[^\]]*\]", r"\[[^\]]*([^\]])\]")]
    is_anchored = "/" in body.rstrip("/")
    return list(dict.fromkeys(paths if is_anchored else [*paths, f"¤/{paths[0]}"]))


def newly_matched(was: list[str], now: list[str]) -> list[str]:
    """The patterns, of either list, for which `now` matches a path that `was` does not."""
    if was == now:
        return []
    unchanged = set(was) & set(now)
    # Where a pattern stands matters only to those that take paths back.
    suspects = [p for p in dict.fromkeys(now + was) if p not in unchanged or p.startswith("!")]
    if len(suspects) * len(now + was) > _MAX_TRIALS:
        return [p for p in now if p not in unchanged] + [p for p in suspects if p.startswith("!")]
    matched, matches = matcher(was), matcher(now)
    return [p for p in suspects if any(matches(s) and not matched(s) for s in samples_of(p))]
