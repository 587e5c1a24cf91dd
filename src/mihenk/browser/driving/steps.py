"""A rubric's steps, done as a person would: with the pointer and the keyboard."""

from collections.abc import Awaitable, Callable, Sequence

from playwright.async_api import ElementHandle, Error, FileChooser

from mihenk.browser.driving.faults import PageFault
from mihenk.browser.driving.frames import is_gone
from mihenk.browser.driving.navigation import navigate
from mihenk.browser.driving.real_time_tab import BETWEEN_STEPS, LOADING, Tab, cause_of
from mihenk.browser.driving.targets import FIND_SECONDS, Target, TargetFinder, ask
from mihenk.browser.driving.uploads import files_to_upload
from mihenk.browser.evidence import Box
from mihenk.browser.plan import NAVIGATING_STEPS, Step
from mihenk.browser.recording.recording import Scroll

_MOST_SCROLLS = 20  # an endless list grows each time that its end is reached
_WITHOUT_SELECTOR = (*NAVIGATING_STEPS, "press", "scroll")
_CLICKS = {"hover": 0, "click": 1, "dblclick": 2}
_BETWEEN_CLICKS_MS = 50
_KEY_MS = 33
_HOLD_MS = 300  # some lists lift an item only after a long press
_DRAG_START = 12  # pixels, past the distance within which a press is still a click
_DRAG_MOVES, _MOVE_MS = 8, 50


async def check_steps(tab: Tab, steps: Sequence[Step]) -> None:
    """Refuse the rubric's own mistakes now, or a fault in an earlier step would hide them."""
    for step in steps:
        if step.kind == "upload":
            files_to_upload(step, tab.session.folder)
        if step.kind not in _WITHOUT_SELECTOR:
            async with tab.doing(str(step), step.where):
                for selector in (step.target, step.text) if step.kind == "drag" else (step.target,):
                    await (await tab.locate(selector))[0].count()


class StepRunner:
    """`on_input` is told just before the page is, and of the box that the pointer is in."""

    def __init__(
        self, tab: Tab, on_input: Callable[[Step, Box | None], Awaitable[None]] | None = None
    ) -> None:
        self._tab, self._on_input = tab, on_input

    async def prepare(self, steps: Sequence[Step], *, private: bool = False) -> None:
        """Do each step, and let the page come to rest after it."""
        for step in steps:
            async with self._tab.doing(str(step), step.where):
                await self.do(step, self._tab.session.private.expand(step) if private else step)
                await self._tab.rest(BETWEEN_STEPS if step.kind == "fill" else LOADING)
                self._tab.refuse_error_page(step)

    async def do(self, written: Step, expanded: Step | None = None) -> None:
        """Messages quote `written`, so that a login's values stay out of them."""
        tab, step = self._tab, expanded or written
        has_target = step.kind not in _WITHOUT_SELECTOR
        target = await TargetFinder(tab, step, written).find() if has_target else None
        if step.kind == "wait_for":
            return
        if self._on_input:
            await self._on_input(written, target.box if target else None)
        await tab.before_input()
        page = tab.page
        try:
            if target:
                await self._act_on(target, step, written)
            elif step.kind == "press":
                await page.keyboard.press(step.target)
            elif step.kind == "scroll":
                await self._scroll(int(step.target))
            else:
                await navigate(tab, step, written)
        except Error as error:
            if "been closed" not in error.message:  # as a tab does at its own Close button
                raise

    async def _act_on(self, target: Target, step: Step, written: Step) -> None:
        mouse = self._tab.page.mouse
        if step.kind == "upload":
            await self._upload(target, step)
        elif step.kind in ("fill", "type", "select"):
            await self._enter(target.element, step, written)
        elif step.kind == "drag":
            await self._drag(target, step, written)
        elif target.point:
            await mouse.move(*target.point)
            for count in range(1, _CLICKS[step.kind] + 1):
                if count > 1:  # some pages know a double click by the time between the two
                    await self._tab.run_for(_BETWEEN_CLICKS_MS)
                await mouse.down(click_count=count)
                await mouse.up(click_count=count)

    async def _enter(self, field: ElementHandle, step: Step, written: Step) -> None:
        # Playwright's own waiting is turned off: the field has been found fit, on page time.
        try:
            if step.kind == "type":
                await self._type(field, step.text, written)
            elif await ask(field, "isSelect"):
                choices = [step.text] if step.kind == "fill" else [*step.choices]
                await field.select_option(choices, force=True, timeout=0)
            else:
                await field.fill(step.text, force=True, timeout=0)
        except Error as error:
            if is_gone(error) and "not attached" not in error.message:
                return  # the page answered by leaving
            reason = cause_of(error).removeprefix("Error: ")
            raise PageFault(str(written), written.where, reason) from None

    async def _type(self, field: ElementHandle, text: str, written: Step) -> None:
        if not await ask(field, "focusToType"):
            raise PageFault(str(written), written.where, "it does not take the keyboard focus")
        for character in text:
            await self._tab.page.keyboard.type(character)
            await self._tab.run_for(_KEY_MS)

    async def _upload(self, target: Target, step: Step) -> None:
        tab, page = self._tab, self._tab.page
        paths = files_to_upload(step, tab.session.folder)
        field = target.element
        if target.point:
            choosers: list[FileChooser] = []
            page.once("filechooser", lambda chooser: choosers.append(chooser))
            await page.evaluate("0")  # by its answer the browser has been told to listen
            await page.mouse.click(*target.point)
            limit = tab.now + FIND_SECONDS * 1000
            while not choosers:
                if tab.now > limit:
                    raise PageFault(str(step), step.where, "a click on it asks for no file")
                await tab.pause()
            field = choosers[0].element
        try:
            await field.set_input_files(paths, timeout=0)
        except Error as error:
            if not is_gone(error):
                raise PageFault(str(step), step.where, cause_of(error)) from None

    async def _drag(self, source: Target, step: Step, written: Step) -> None:
        """Playwright's mouse turns this into HTML drag and drop where the page has that."""
        tab, mouse = self._tab, self._tab.page.mouse
        assert source.point
        x, y = source.point
        await mouse.move(x, y)
        await mouse.down()
        await tab.run_for(_HOLD_MS)
        # The place to drop may appear, or need scrolling to, only once the drag has begun.
        for distance in (_DRAG_START / 2, _DRAG_START):
            await mouse.move(x + distance, y)
            await tab.run_for(_MOVE_MS)
        goal = (await TargetFinder(tab, step, written, for_drop=True).find()).point
        assert goal
        # The last move is made twice, since a page learns of a drop zone by the first.
        for move in (*range(1, _DRAG_MOVES + 1), _DRAG_MOVES):
            share = move / _DRAG_MOVES
            await mouse.move(x + (goal[0] - x) * share, y + (goal[1] - y) * share)
            await tab.run_for(_MOVE_MS)
        await mouse.up()

    async def _scroll(self, offset: int) -> None:
        reached = -1.0
        for _ in range(_MOST_SCROLLS):
            scroll = Scroll(**await self._tab.call("scroll", offset))
            if scroll.offset >= offset - 1:
                return
            if scroll.offset <= reached:
                break
            reached = scroll.offset
            await self._tab.rest(LOADING)
        self._tab.notes.append(f"`scroll: {offset}` could go no further than {reached:.0f} px.")
