"""What to capture and measure. Each `where` names the place it was written: `rubric.md:12`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from mihenk.browser.check_syntax import NUMBER, Check
from mihenk.errors import MihenkError
from mihenk.process import project_environment
from mihenk.text import shorten, suggest

# How each is written. A step is a mapping of one key in the front matter, or a word alone.
STEPS = {
    "open": "open: /films",
    "reload": "reload",
    "back": "back",
    "click": 'click: "#region-ko"',
    "dblclick": "dblclick: .title",
    "hover": "hover: .poster",
    "drag": 'drag: {.card: "#done"}',
    "wait_for": "wait_for: .poster",
    "fill": 'fill: {"#search": noir}',
    "type": 'type: {"#search": noir}',
    "select": 'select: {"#sort": Newest}',
    "upload": 'upload: {"#photo": fixtures/cat.png}',
    "press": "press: Enter",
    "scroll": "scroll: 1200",
}
PRESSING_STEPS = ("click", "dblclick", "drag")
NAVIGATING_STEPS = ("open", "reload", "back")
POINTER_STEPS = ("click", "dblclick", "hover", "drag")
_BARE_STEPS = ("reload", "back")
_PAIRED_STEPS = ("fill", "type", "select", "upload", "drag")
_LIST_STEPS = ("select", "upload")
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


Point = tuple[float, float]


@dataclass(frozen=True)
class Step:
    kind: str  # a key of STEPS
    target: str  # the path, selector, key or scroll position
    where: str
    text: str = ""  # what is typed, or the selector that `drag` drops on
    choices: tuple[str, ...] = ()  # the options of `select`, or the paths of `upload`
    at: Point | None = None  # from the target's top left corner
    drop_at: Point | None = None  # the same, in what `drag` drops on

    def __str__(self) -> str:
        return f"{self.kind}: {self.target}" if self.target else self.kind


class Device(NamedTuple):
    name: str  # one of Playwright's, which only a running Playwright can list
    where: str
    sets_viewport: bool = True  # unless a `viewport` overrides it


@dataclass(frozen=True)
class Mock:
    pattern: str  # a glob of addresses, as Playwright's routing reads it
    where: str
    status: int = 200
    body: str = ""
    content_type: str = ""  # by default, the one that the address suggests
    offline: bool = False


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
    device: Device | None = None
    color_scheme: Literal["light", "dark"] = "light"
    reduced_motion: bool = False
    mocks: tuple[Mock, ...] = ()  # of those that match a request, the first answers it

    @property
    def opening(self) -> tuple[Step, ...]:
        """The step that opens the page, unless the action is to record that first load."""
        first = self.action[0] if self.action and not self.setup else None
        if first and first.kind == "open" and self.open in ("/", first.target):
            return ()
        return (Step("open", self.open, self.where),)

    @property
    def is_end_state(self) -> bool:
        """Whether it has checks, and none of them needs a film."""
        return bool(self.checks) and all(check.is_end_state for check in self.checks)


@dataclass(frozen=True)
class Plan:
    site: Site
    scenarios: tuple[Scenario, ...]
    login: tuple[Step, ...] = ()  # `${NAME}` in these is read from the environment when they run
    wants_content: bool = False  # a checker will look, so transitions and page content are kept


def parse_steps(kind: str, value: object, where: str) -> list[Step]:
    """The steps that `kind: value` stands for: one, or one for each selector of a mapping."""
    if kind not in STEPS:
        hint = suggest(kind, STEPS) or f"The steps are {', '.join(STEPS)}."
        raise MihenkError(f"{where}: unknown step `{kind}`", hint)
    if steps := _read_steps(kind, value, where):
        return steps
    hint = f"Write it like `{STEPS[kind]}`."
    if kind in POINTER_STEPS and isinstance(value, dict):
        to = ', to: "#done"' if kind == "drag" else ""
        hint += f" For a point in the element: `{kind}: {{target: canvas, at: [40, 20]{to}}}`."
    if value in (None, ""):
        raise MihenkError(
            f"{where}: the step `{kind}` has no value",
            f"{hint} A selector that starts with # needs quotes, or YAML takes it for a comment.",
        )
    raise MihenkError(f"{where}: the step `{kind}` cannot take `{shorten(str(value), 80)}`", hint)


def _read_steps(kind: str, value: object, where: str) -> list[Step]:
    """None at all if the value has not the form that this kind takes."""
    if kind in _BARE_STEPS:
        return [Step(kind, "", where)] if value in (None, "", "true") else []
    if isinstance(value, dict) and kind in POINTER_STEPS and "target" in value:
        return _read_pointer_step(kind, value, where)
    if kind in _PAIRED_STEPS:
        pairs = value.items() if isinstance(value, dict) else ()
        steps = [_read_pair(kind, str(target), given, where) for target, given in pairs]
        return [step for step in steps if step] if all(steps) else []
    if not (_is_scalar(value) and (target := str(value).strip())):
        return []
    if kind != "scroll":
        return [Step(kind, target, where)]
    match = re.fullmatch(r"(\d{1,9})\s*(?:px)?", target)
    return [Step(kind, match[1], where)] if match else []


def _read_pair(kind: str, target: str, given: object, where: str) -> Step | None:
    if kind in _LIST_STEPS:
        choices = given if isinstance(given, list) else [given]
        is_right = all(map(_is_scalar, choices)) and (kind == "select" or all(choices))
        return Step(kind, target, where, choices=tuple(map(str, choices))) if is_right else None
    if kind == "drag":
        drop = _read_place(given)
        return Step(kind, target, where, drop[0], drop_at=drop[1]) if drop else None
    return Step(kind, target, where, str(given)) if _is_scalar(given) else None


def _read_pointer_step(kind: str, value: dict[str, object], where: str) -> list[Step]:
    fields = dict(value)
    drop = _read_place(fields.pop("to", None)) if kind == "drag" else ("", None)
    place = _read_place(fields)
    if not (place and drop):
        return []
    return [Step(kind, place[0], where, drop[0], at=place[1], drop_at=drop[1])]


def _read_place(value: object) -> tuple[str, Point | None] | None:
    """From a selector, or `{target: SELECTOR, at: [X, Y]}`."""
    fields = dict(value) if isinstance(value, dict) else {"target": value}
    target, at = fields.pop("target", None), fields.pop("at", None)
    if fields or not (isinstance(target, str) and target.strip()):
        return None
    if at is None:
        return target.strip(), None
    if isinstance(at, list) and len(at) == 2 and all(re.fullmatch(NUMBER, str(n)) for n in at):
        return target.strip(), (float(at[0]), float(at[1]))
    return None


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
