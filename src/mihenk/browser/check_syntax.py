"""How a rubric writes the page checks."""

import re
from dataclasses import dataclass, replace

from mihenk.errors import MihenkError
from mihenk.text import suggest

_END_STATE = {
    "visible": "visible SELECTOR",
    "hidden": "hidden SELECTOR",
    "text": 'text "WORDS" [SELECTOR]',
    "count": "count N SELECTOR",
    "focused": "focused SELECTOR",
    "url": "url GLOB",
    "no-overflow": "no-overflow",
    "accessible": "accessible [SELECTOR]",
    "no-console-errors": "no-console-errors",
}
CHECKS = {
    **_END_STATE,
    "loader": "loader SELECTOR",
    "visible-during": "visible-during SELECTOR",
    "no-layout-shift": "no-layout-shift [SELECTOR]",
    "never-blank": "never-blank SELECTOR",
    "crossfade": "crossfade SELECTOR",
    "aspect-ratio": "aspect-ratio W:H SELECTOR",
    "scroll-reset": "scroll-reset",
    "fps": "fps N",
}
NUMBER = r"(\d{1,6}(?:\.\d+)?)"
# Straight quotes, or the curled ones that an editor puts in their place.
_QUOTED = r"""(?:"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|\u201c([^\u201d]*)\u201d)"""


@dataclass(frozen=True)
class Check:
    name: str  # a key of CHECKS
    text: str  # as written
    where: str
    selector: str = ""
    number: float = 0  # width over height, frames a second, or how many elements
    words: str = ""  # what `text` looks for, or the glob of `url`

    @property
    def is_end_state(self) -> bool:
        """Whether the settled page and its console decide it, with no frame from on the way."""
        return self.name in _END_STATE


def parse_check(text: str, where: str) -> Check:
    """A page check from its words, such as `aspect-ratio 2:3 .poster`."""
    text = text.strip()
    name, arguments = [*text.split(maxsplit=1), "", ""][:2]
    name = name.lower()
    if name not in CHECKS:
        known = [*CHECKS, "run"]
        hint = suggest(name, known) or f"The checks are {', '.join(known)}."
        raise MihenkError(f"{where}: unknown check `{name}`", hint)
    read = _READERS.get(name, _read_selector)
    if check := read(Check(name, text, where), arguments):
        return check
    raise MihenkError(f"{where}: cannot read the check `{text}`", f"Write `{CHECKS[name]}`.")


def _read_selector(check: Check, arguments: str) -> Check | None:
    form = CHECKS[check.name]
    fits = form.endswith("[SELECTOR]") or bool(arguments) == form.endswith("SELECTOR")
    return replace(check, selector=arguments) if fits else None


def _read_text(check: Check, arguments: str) -> Check | None:
    if not (match := re.fullmatch(rf"{_QUOTED}(?:\s+(.+))?", arguments, re.DOTALL)):
        return None
    quoted = match[1] or match[2] or match[3] or ""
    words = " ".join(re.sub(r"""\\(["'\\])""", r"\1", quoted).split())
    return replace(check, selector=match[4] or "body", words=words) if words else None


def _read_count(check: Check, arguments: str) -> Check | None:
    match = re.fullmatch(r"(\d{1,6})\s+(.+)", arguments, re.DOTALL)
    return replace(check, selector=match[2], number=int(match[1])) if match else None


def _read_url(check: Check, arguments: str) -> Check | None:
    match = re.fullmatch(rf"{_QUOTED}|(\S+)", arguments)
    glob = next(filter(None, match.groups()), "") if match else ""
    return replace(check, words=glob) if glob else None


def _read_ratio(check: Check, arguments: str) -> Check | None:
    match = re.fullmatch(rf"{NUMBER}\s*[:/]\s*{NUMBER}\s+(.+)", arguments, re.DOTALL)
    if not (match and float(match[1]) and float(match[2])):
        return None
    return replace(check, selector=match[3], number=float(match[1]) / float(match[2]))


def _read_rate(check: Check, arguments: str) -> Check | None:
    is_rate = re.fullmatch(NUMBER, arguments) and float(arguments)
    return replace(check, number=float(arguments)) if is_rate else None


_READERS = {
    "text": _read_text,
    "count": _read_count,
    "url": _read_url,
    "aspect-ratio": _read_ratio,
    "fps": _read_rate,
}
