"""The HTML report, in a real browser."""

import os
import shutil
from dataclasses import replace

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from mihenk.audit import judging
from mihenk.audit.pipeline import BASE_FOLDER
from mihenk.audit.results import Audit, Base, GateResult, Opinion, Reading, Status
from mihenk.audit.rubric import parse_rubric
from mihenk.browser.chromium import find_browser
from mihenk.browser.evidence import Box, Evidence, FilmFrame, KeyFrame, Move, Outcome, Shift
from mihenk.browser.plan import Viewport
from mihenk.output import audit_html

MARKUP = "</pre></script>\"'><marquee>" + "wide" * 60
FILM_TIMES = (0, 16, 32, 400)


def captured(folder):
    frames = tuple(
        KeyFrame(f"switch/{name}.png", time, MARKUP)
        for name, time in (("before", 0), ("during-1", 32), ("after", 400))
    )
    film = tuple(FilmFrame(f"switch/{time}.jpg", time) for time in FILM_TIMES)
    (folder / "switch").mkdir()
    for frame in (*frames, *film):
        Image.new("RGB", (1280, 720), (frame.time_ms % 256, 90, 160)).save(folder / frame.name)
    (folder / "switch/facts.json").write_text(MARKUP)
    shift = Shift(32, 0.2, (Move(MARKUP, Box(0, 0, 640, 360), Box(640, 360, 640, 360)),))
    return Evidence("switch", Viewport(), 400, frames, "switch/facts.json", film, (shift,), ())


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Alone in its folder, with markup wherever a page, a command or a model could put it."""
    folder = tmp_path_factory.mktemp("evidence")
    rubric = parse_rubric(f"# {MARKUP}\n- Still `{MARKUP}`\n- Calm", MARKUP, folder, folder)
    jumped = Reading(MARKUP, "switch", Outcome.FAIL, MARKUP, ("switch/during-1.png",), None, MARKUP)
    cited = ("switch/before.png", "switch/after.png", "switch/facts.json", MARKUP)
    opinion = Opinion(Status.PASS, MARKUP, cited)
    items = (
        judging.with_opinion(judging.measured(item, readings), opinion)
        for item, readings in zip(rubric.items, ([jumped], []), strict=True)
    )
    gate = GateResult(MARKUP, Status.FAIL, "exited 1", MARKUP)
    audit = Audit(tuple(items), (gate,), (captured(folder),))
    base = Audit(tuple(replace(i, status=Status.PASS) for i in audit.items), (), audit.captures)
    shutil.copytree(folder / "switch", folder / BASE_FOLDER / "switch")
    path = tmp_path_factory.mktemp("mailed") / "report.html"
    path.write_text(audit_html.render(audit, rubric, folder, Base(MARKUP, "0" * 40, base)))
    return path


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        program = find_browser(os.environ.get("MIHENK_AUDIT_BROWSER"))
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, report):
    problems = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.goto(report.as_uri())
        yield page
    assert problems == []


def shown_frame(page):
    return page.get_by_role("img", name="The page at")


def test_each_item_stands_beside_the_frames_that_decided_it(page):
    expect(page.get_by_text("Changes requested")).to_be_visible()
    expect(page.locator("#item-1 img")).to_have_attribute("title", "switch/during-1.png")
    expect(page.locator("#item-2 img")).to_have_count(2)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


def test_text_from_outside_stays_text(page):
    expect(page.locator("#item-1 .reason")).to_have_text(MARKUP)
    expect(page.locator(".gate pre")).to_have_text(MARKUP)
    expect(page.locator("marquee")).to_have_count(0)


def test_a_shifted_element_is_outlined_where_it_went(page):
    frame = page.locator("#item-1 img").bounding_box()
    outline = page.locator("#item-1 .moved").bounding_box()
    assert outline["x"] == pytest.approx(frame["x"] + frame["width"] / 2, abs=5)
    assert outline["y"] == pytest.approx(frame["y"] + frame["height"] / 2, abs=5)
    expect(page.locator("#item-2 .moved")).to_have_count(0)


def test_the_film_steps_and_plays_by_keyboard(page):
    page.get_by_role("slider").focus()
    for time in FILM_TIMES[1:3]:
        expect(page.locator(".hero .moved")).to_be_hidden()
        page.keyboard.press("ArrowRight")
        expect(shown_frame(page)).to_have_attribute("data-time", str(time))
    expect(page.locator(".hero .moved")).to_be_visible()

    page.keyboard.press("Space")
    expect(shown_frame(page)).to_have_attribute("data-time", "400")
    expect(page.get_by_role("button", name="Play")).to_have_attribute("aria-pressed", "false")


def test_the_film_scrubs_with_the_pointer(page):
    page.get_by_role("slider").click()
    expect(shown_frame(page)).to_have_attribute("data-time", "32")


def test_a_key_moment_on_the_track_leads_to_its_frame(page):
    page.get_by_role("button", name="400 ms").press("Space")
    expect(shown_frame(page)).to_have_attribute("data-time", "400")
    expect(page.locator(".hero .why")).to_have_text(MARKUP)


def test_cited_facts_are_a_click_away(page):
    page.get_by_role("link", name="switch/facts.json").click()
    expect(page.locator("pre:target")).to_be_in_viewport()


def test_a_broken_item_is_shown_with_what_it_was(page):
    expect(page.locator("#item-1 .note")).to_have_text("broken")
    expect(page.get_by_role("complementary")).to_contain_text("pass")
    page.get_by_text("The same scenario at").click()
    expect(page.get_by_role("slider")).to_have_count(2)


def test_a_frame_opens_at_full_size(page):
    page.get_by_role("article").get_by_title("switch/before.png").click()
    enlarged = page.get_by_role("dialog").get_by_role("img")
    expect(enlarged).to_have_js_property("naturalWidth", 1280)
    page.keyboard.press("ArrowRight")
    expect(enlarged).to_have_attribute("title", "switch/after.png")
    page.keyboard.press("Escape")
    expect(enlarged).to_be_hidden()


def test_it_follows_the_system_into_the_dark_and_can_be_switched_back(page):
    body = page.locator("body")
    light = body.evaluate("body => getComputedStyle(body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    expect(body).not_to_have_css("background-color", light)
    page.get_by_role("button", name="light and dark").click()
    expect(body).to_have_css("background-color", light)


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
