"""How a rubric writes the page checks."""

import re
from dataclasses import dataclass

from mihenk.errors import MihenkError
from mihenk.text import suggest

CHECKS = {
    "crossfade": "crossfade SELECTOR",
    "never-blank": "never-blank SELECTOR",
    "no-layout-shift": "no-layout-shift",
    "visible-during": "visible-during SELECTOR",
    "aspect-ratio": "aspect-ratio W:H SELECTOR",
    "scroll-reset": "scroll-reset",
    "no-console-errors": "no-console-errors",
    "fps": "fps N",
}
NUMBER = r"(\d{1,6}(?:\.\d+)?)"


@dataclass(frozen=True)
class Check:
    name: str  # a key of CHECKS
    text: str  # as written
    where: str
    selector: str = ""
    number: float = 0  # width over height, or frames a second


def parse_check(text: str, where: str) -> Check:
    """A page check from its words, such as `aspect-ratio 2:3 .poster`."""
    text = text.strip()
    name, arguments = [*text.split(maxsplit=1), "", ""][:2]
    name = name.lower()
    if name not in CHECKS:
        known = [*CHECKS, "run"]
        hint = suggest(name, known) or f"The checks are {', '.join(known)}."
        raise MihenkError(f"{where}: unknown check `{name}`", hint)
    if name == "aspect-ratio":
        match = re.fullmatch(rf"{NUMBER}\s*[:/]\s*{NUMBER}\s+(.+)", arguments, re.DOTALL)
        if match and float(match[1]) and float(match[2]):
            return Check(name, text, where, match[3], float(match[1]) / float(match[2]))
    elif name == "fps":
        if re.fullmatch(NUMBER, arguments) and float(arguments):
            return Check(name, text, where, number=float(arguments))
    elif bool(arguments) == CHECKS[name].endswith("SELECTOR"):
        return Check(name, text, where, arguments)
    raise MihenkError(f"{where}: cannot read the check `{text}`", f"Write `{CHECKS[name]}`.")
