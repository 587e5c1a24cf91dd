"""What to capture and measure. Each `where` names the place it was written: `rubric.md:12`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mihenk.browser.check_syntax import NUMBER, Check
from mihenk.errors import MihenkError
from mihenk.process import project_environment
from mihenk.text import suggest

# How each is written. A step is a mapping of one key in the front matter.
STEPS = {
    "open": "open: /films",
    "click": 'click: "#region-ko"',
    "hover": "hover: .poster",
    "wait_for": "wait_for: .poster",
    "fill": 'fill: {"#search": noir}',
    "press": "press: Enter",
    "scroll": "scroll: 1200",
}
DEFAULT_NETWORK_DELAY_MS = 400
LONGEST_NETWORK_DELAY_MS = 10_000
_VIEWPORT_SIDES = range(100, 3841)


class Viewport(NamedTuple):
    width: int = 1280
    height: int = 720


DEFAULT_VIEWPORT = Viewport()


@dataclass(frozen=True)
class Site:
    """Where the page comes from: `serve`, `start` (perhaps with its fixed `url`), or `url`."""

    folder: Path  # `start` runs here, and `serve` is relative to it
    where: str
    serve: str | None = None
    start: str | None = None
    url: str | None = None
    env: Mapping[str, str] = field(default_factory=project_environment, compare=False, repr=False)


@dataclass(frozen=True)
class Step:
    kind: str  # a key of STEPS
    target: str  # the path, selector, key or scroll position
    where: str
    text: str = ""  # what `fill` types

    def __str__(self) -> str:
        return f"{self.kind}: {self.target}"


@dataclass(frozen=True)
class Scenario:
    name: str  # also the name of its folder of evidence
    where: str
    open: str = "/"
    setup: tuple[Step, ...] = ()
    action: tuple[Step, ...] = ()  # none for a still page
    viewport: Viewport = DEFAULT_VIEWPORT
    network_delay_ms: int = DEFAULT_NETWORK_DELAY_MS
    checks: tuple[Check, ...] = ()


@dataclass(frozen=True)
class Plan:
    site: Site
    scenarios: tuple[Scenario, ...]
    login: tuple[Step, ...] = ()  # `${NAME}` in these is read from the environment when they run


def parse_steps(kind: str, value: object, where: str) -> list[Step]:
    """The steps that `kind: value` stands for: one, or for `fill` one a field."""
    if kind not in STEPS:
        hint = suggest(kind, STEPS) or f"The steps are {', '.join(STEPS)}."
        raise MihenkError(f"{where}: unknown step `{kind}`", hint)
    if kind == "fill":
        if isinstance(value, dict) and value and all(map(_is_scalar, value.values())):
            return [Step(kind, str(field), where, str(text)) for field, text in value.items()]
    elif _is_scalar(value) and (target := str(value).strip()):
        if kind != "scroll":
            return [Step(kind, target, where)]
        if match := re.fullmatch(r"(\d{1,9})\s*(?:px)?", target):
            return [Step(kind, match[1], where)]
    hint = f"Write it like `{STEPS[kind]}`."
    if value in (None, ""):
        raise MihenkError(
            f"{where}: the step `{kind}` has no value",
            f"{hint} A selector that starts with # needs quotes, or YAML takes it for a comment.",
        )
    raise MihenkError(f"{where}: the step `{kind}` cannot take `{value}`", hint)


def parse_viewport(value: object, where: str) -> Viewport:
    match = re.fullmatch(r"(\d{1,5})\s*[xX×]\s*(\d{1,5})", str(value).strip())
    if not match or any(int(side) not in _VIEWPORT_SIDES for side in match.groups()):
        raise MihenkError(
            f"{where}: `{value}` is not a viewport",
            f"Write it like 1280x720, each side from {_VIEWPORT_SIDES[0]} to "
            f"{_VIEWPORT_SIDES[-1]} pixels.",
        )
    return Viewport(int(match[1]), int(match[2]))


def parse_network_delay(value: object, where: str) -> int:
    """Milliseconds, from `400`, `400ms` or `0.4s`."""
    match = re.fullmatch(rf"{NUMBER}\s*(ms|s)?", str(value).strip())
    delay = round(float(match[1]) * (1000 if match[2] == "s" else 1)) if match else None
    if delay is None or delay > LONGEST_NETWORK_DELAY_MS:
        raise MihenkError(
            f"{where}: `{value}` is not a network delay",
            f"Write it like 400ms or 2s, up to {LONGEST_NETWORK_DELAY_MS // 1000}s.",
        )
    return delay


def _is_scalar(value: object) -> bool:
    return isinstance(value, str | int | float)
