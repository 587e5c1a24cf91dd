"""Running axe-core in each frame of the page."""

from importlib.resources import files
from typing import Any

from playwright.async_api import Frame

from mihenk.browser.driving.selectors import locator_in
from mihenk.browser.recording.page_frames import Held, PageFrames
from mihenk.browser.recording.readings import Violation
from mihenk.errors import MihenkError

_SECONDS = 180  # it takes long on a very large page
# Evaluated, not added as a script, so that no content security policy applies. It is kept from the
# page's module loader, and leaves alone a copy that the page has loaded itself.
_LOAD = """() => {
    const own = window.axe;
    (function (setTimeout, clearTimeout, define, module) { SOURCE
    }).call(window, ...__mihenk.realTimers());
    [__mihenk.axe, window.axe] = [window.axe, own ?? window.axe];
}"""


async def find_violations(
    frames: PageFrames, selector: str, key: str
) -> list[tuple[Violation, Held]]:
    """The serious and critical ones, within the selector's elements if there is one."""
    await frames.call_all("unmaskValues")  # a masked field has no contrast
    scopes: dict[Frame, Any] = {}
    found = []
    for frame, host in frames.hosts.items():
        if not host["displayed"] or not (scope := await _scope(frame, selector, scopes)):
            continue
        scopes[frame] = scope
        frames.tab.alive(_SECONDS)
        if not await frame.evaluate("'axe' in __mihenk"):
            await frame.evaluate(_LOAD.replace("SOURCE", _source()))
        for one in await frame.evaluate("all => __mihenk.violations(...all)", [scope, key]):
            held = Held(frame, one.pop("key"))
            found.append((Violation(**one), held))
    return found


def _source() -> str:
    try:
        return (files("axe_playwright_python") / "axe.min.js").read_text("utf-8")
    except ModuleNotFoundError:
        raise MihenkError(
            "the check `accessible` needs axe-core, which is part of mihenk's `audit` extra",
            "Install the package axe-playwright-python beside mihenk.",
        ) from None


async def _scope(frame: Frame, selector: str, scopes: dict[Frame, Any]) -> Any:
    """What to check in a frame, as axe-core's context. `scopes` has those of the frames above."""
    if frame.parent_frame in scopes:
        holder = await frame.frame_element()
        script = "(holder, scope) => __mihenk.contextWithin(holder, scope)"
        if handed_down := await holder.evaluate(script, scopes[frame.parent_frame]):
            return handed_down
    if not selector:
        return None if frame.parent_frame else {"exclude": []}
    elements = await locator_in(frame, selector).element_handles()
    return {"include": elements} if elements else None
