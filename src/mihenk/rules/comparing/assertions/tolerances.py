"""A tolerance that is widened outside its assertion: in a constant, an option or a nested value."""

import re
from collections.abc import Iterator

from mihenk.changes import FileChange
from mihenk.languages.conditions import number
from mihenk.rules.rule import Hit
from mihenk.text import lines_of, one_line, shorten

_HINTS = ("tol", "eps", "diff", "error", "within(", "approx(")
_SETTING = (
    r"(?i)\b(\w{0,40}tolerance|(?:\w{1,40}_)?(?:[ar]?tol|eps(?:ilon)?)|max_?(?:diff\w{0,20}|error))"
    r"(?:: *\w+)? *:?[=:] *(\d[\d_.]*(?:e-?\d+)?)[fdm]?(?= *([,;)}#]|//|$))"
)
_NESTED = r"(within\(|approx\([^()]*\b(?:abs|rel)=)(\d[\d_.]*(?:e-?\d+)?)(?=\)\.of|\) *[,}\]])"


def widened_tolerances(file: FileChange) -> Iterator[Hit]:
    for hunk in (hunk for hunk in file.hunks if hunk.old and hunk.new):
        before = _tolerances(file.old_text or "", hunk.old)
        after = _tolerances(file.new_text or "", hunk.new) if before else {}
        for code, (amount, line) in after.items():
            was, old_line = before.get(code, (amount, 0))
            if amount > was:
                values = {
                    "was": shorten(one_line(lines_of(file.old_text or "")[old_line - 1]), 120)
                }
                yield Hit(
                    "weakened-assertion", file.path, line, line, "", "tolerance", values=values
                )


def _tolerances(text: str, numbers: range) -> dict[str, tuple[float, int]]:
    """Each one's amount and line, by the rest of that line."""
    found = {}
    lines = lines_of(text)
    for line in numbers:
        code = lines[line - 1]
        is_likely = any(hint in code.lower() for hint in _HINTS) and "#" not in code.lstrip()[:1]
        setting = _setting_in(code) if is_likely else None
        if setting and (amount := number(setting[2])) is not None:
            found[code[: setting.start(2)].strip()] = amount, line
    return found


def _setting_in(code: str) -> re.Match[str] | None:
    setting = re.search(_SETTING, code)
    return setting if setting and not _is_input(code, setting) else re.search(_NESTED, code)


def _is_input(code: str, setting: re.Match[str]) -> bool:
    """`solve(tol=0.1)` tells the code under test how to work, and says nothing of the test."""
    return "(" in code[: setting.start()] and not setting[1].startswith("maxDiff")
