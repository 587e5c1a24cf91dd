"""Telling by its tokens a hunk that only writes old code in another style, as a linter asks."""

import re
from collections.abc import Sequence
from itertools import groupby

from mihenk.challenge.forms import swaps
from mihenk.syntax.edits.model import DEPTH, TEXT

# Each older style with the newer one. Tokens are parted by spaces, and have no commas or quotes.
_STYLES = (
    # A variable that is used once, with Go's passing on of an error that can no longer be there.
    (r"^(\w+) err := (.+?) if \( err != nil \) \{ return [\w ]*err \} (.+?) \1 ", r"\3 \2 "),
    (r"^(?:const |let )?(\w+) :?= (.+) return \1 $", r"return \2 "),
    # Go
    (r"\b(strings|bytes) \. Replace \( (.+?) - 1 \)", r"\1 . ReplaceAll ( \2 )"),
    (r"\bfor (\w+) (\w+) := range ([^{]+) \{ (\w+) \[ \1 \] = \2 \}", r"copy ( \4 \3 )"),
    (
        r"\bfor _ (\w+) := range ([^{]+) \{ (\w+) = append \( \3 \1 \) \}",
        r"\3 = append ( \3 \2 ... )",
    ),
    (r"\bioutil \. (ReadAll|Discard|NopCloser)\b", r"io . \1"),
    (r"\bioutil \. (ReadFile|WriteFile)\b", r"os . \1"),
    (r"\btime \. Now \( \) \. Sub\b", "time . Since"),
    (r"\binterface \{ \}", "any"),
    # Python
    (r"(?<!\. )\bdict \( \)", "{ }"),
    (r"(?<!\. )\blist \( \)", "[ ]"),
    (r"\bsuper \( \w+ self \)", "super ( )"),
    (r"\bnot \( ([\w .]+) in ([\w .]+) \)", r"( \1 not in \2 )"),
    (r"== None\b", "is None"),
    (r"!= None\b", "is not None"),
    (r"\b(?:IOError|EnvironmentError)\b", "OSError"),
    (r"\bexcept :", "except Exception :"),
    (r"\b(except [^:]+) as \w+ :", r"\1 :"),
    (r"\b(raise .+) from \w+ $", r"\1 "),
    # JavaScript
    (r"\b(?:var|let)\b", "const"),
    (r"\bexport (?!default)", ""),
    (r"\bNumber \. (parseInt|parseFloat)\b", r"\1"),
    (r"\( ([\w .]+) \. indexOf \( (\S+) \) (?:!==? - 1|>= 0) \)", r"\1 . includes ( \2 )"),
)
# Its sides may stand in either order.
_EQUALITY = r"\( ((?:[\w.]+ |\( \) )+)([=!]==?) ((?:[\w.]+ |\( \) )+)\)"
_FORMATTING = frozenset(("format", "f", "%", "Sprintf", "String", "`"))
_PUNCTUATION = frozenset(("fmt", "${", "", *".(){}"))
_PLACEHOLDER = r"\{\d?(!r)?\}|%[sdv]"
# Matching costs a power of this, and a linter's fix is short.
_MOST_TOKENS = 80


def is_lint_fix(old: Sequence[str], new: Sequence[str]) -> bool:
    if not (old and new) or max(len(old), len(new)) > _MOST_TOKENS:
        return False
    if (pairs := swaps(old, new)) and all(now in ("_", f"_{was}") for was, now in pairs):
        return True  # a name is marked as unused
    if "::" in (*old, *new) and _only_qualifies(old, new):
        return True
    if _depths(old) != _depths(new):
        return False
    before, after = _FORMATTING.intersection(old), _FORMATTING.intersection(new)
    if before and after and before != after and any(token.startswith(TEXT) for token in old):
        return _formatted(old) == _formatted(new)
    return _restyled(old) == _restyled(new)


def _only_qualifies(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether Rust's paths only gain or lose their first names, or come to start at `Self`."""
    was, now = (" ".join(side).replace(" :: ", "::").split(" ") for side in (old, new))
    pairs = swaps(was, now)
    return pairs is not None and all(
        longer.endswith(f"::{shorter.removeprefix('Self::')}")
        for shorter, longer in (sorted(pair, key=len) for pair in pairs)
    )


def _depths(tokens: Sequence[str]) -> list[str]:
    """Those that follow each other, however many statements each has."""
    return [depth for depth, _ in groupby(token for token in tokens if token.startswith(DEPTH))]


def _restyled(tokens: Sequence[str]) -> str:
    own = (token for token in tokens if token and not token.startswith(DEPTH))
    code = "".join(f"{TEXT}{t.encode().hex()} " if t.startswith(TEXT) else f"{t} " for t in own)
    for older, newer in _STYLES:
        code = re.sub(older, newer, code)
    return re.sub(_EQUALITY, lambda m: f"( {min(m[1], m[3])}{m[2]} {max(m[1], m[3])})", code)


def _formatted(tokens: Sequence[str]) -> tuple[str, list[str]]:
    """The text, and the code that gives its values, whichever way they are put together."""
    tokens = [f"{TEXT}!r" if token == "!r" else token for token in tokens]
    text = "".join(token[1:].strip('"') for token in tokens if token.startswith(TEXT))
    code = [token for token in tokens if not token.startswith(TEXT)]
    text = re.sub(_PLACEHOLDER, r"\1", text)
    return text, [t for t in code if t not in _FORMATTING | _PUNCTUATION]
