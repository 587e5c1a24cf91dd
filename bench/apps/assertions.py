"""Runs an app's plain Playwright assertions, and holds the few helpers that they share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

from playwright.sync_api import Error, Page, Route, expect, sync_playwright

from bench.apps.packages import from_npm
from bench.apps.score import Verdict, Verdicts
from mihenk.browser.chromium import find_browser

# Playwright's own limits are 5 and 30 seconds, which every planted fault would wait out.
ASSERTION_MS, STEP_MS, LOAD_MS = 2000, 5000, 30_000
WINDOW = {"viewport": {"width": 1000, "height": 640}}


class Scenario(NamedTuple):
    play: Callable[[Page, "Items"], None]
    items: tuple[int, ...]
    device: str | None
    options: dict[str, Any]


def scenario(*items: int, device: str | None = None, **options: Any) -> Callable[..., Scenario]:
    """Marks a test of these items. `options` are those of a browser context."""
    return lambda play: Scenario(play, items, device, options)


class Items:
    """`with item(3):` holds the assertions of item 3, and a failure there ends only that block."""

    def __init__(self, page: Page, verdicts: Verdicts) -> None:
        self.verdicts = verdicts
        self.errors: list[str] = []
        page.on("pageerror", lambda error: self.errors.append(error.message))
        page.on("console", lambda said: said.type == "error" and self.errors.append(said.text))

    @contextmanager
    def __call__(self, *numbers: int) -> Iterator[None]:
        try:
            yield
        except (AssertionError, Error) as error:
            reason = " ".join(str(error).split("Call log")[0].split())
            self.verdicts.update(dict.fromkeys(numbers, Verdict("fail", reason)))
        for number in numbers:
            self.verdicts.setdefault(number, Verdict("pass", "its assertions hold"))


def run_assertions(tests: ModuleType, url: str) -> Verdicts:
    verdicts: Verdicts = {}
    expect.set_options(timeout=ASSERTION_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        for each in (value for value in vars(tests).values() if isinstance(value, Scenario)):
            screen = playwright.devices[each.device] if each.device else WINDOW
            with browser.new_context(base_url=url, **screen | each.options) as context:
                context.set_default_timeout(STEP_MS)
                context.set_default_navigation_timeout(LOAD_MS)
                page = context.new_page()
                item = Items(page, verdicts)
                with item(*each.items):  # A step that fails, fails them all.
                    each.play(page, item)
    return verdicts


@cache
def axe_source() -> str:
    return (from_npm("axe", "axe-core@4.14.1") / "axe-core/axe.min.js").read_text("utf-8")


def expect_accessible(page: Page, within: object) -> None:
    page.evaluate(axe_source())
    found = page.evaluate("(within) => axe.run(within)", within)["violations"]
    grave = [each["id"] for each in found if each["impact"] in {"serious", "critical"}]
    assert not grave, f"axe-core: {', '.join(grave)}"


def expect_no_overflow(page: Page) -> None:
    root = page.locator("html")
    extra = root.evaluate("(root) => root.scrollWidth - root.clientWidth")
    assert extra <= 0, f"the page is {extra} px too wide"


def expect_dark(page: Page, selector: str) -> None:
    ground = page.locator(selector).evaluate("(e) => getComputedStyle(e).backgroundColor")
    channels = ground.removeprefix("rgb(").removesuffix(")").split(", ")
    assert all(each.isdigit() and int(each) < 80 for each in channels), f"the ground is {ground}"


@contextmanager
def held(page: Page, pattern: str) -> Iterator[None]:
    """Requests that match wait until the block ends."""
    waiting: list[Route] = []
    holding = True
    page.route(pattern, lambda route: waiting.append(route) if holding else route.continue_())
    yield
    holding = False
    for route in waiting:
        route.continue_()
