"""An audit's report, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.support.model_standin import BAD_KEY, Call
from tests.support.reports import FILM_TIMES, MARKUP, audit_report, stuck_on_a_phone, verdicts


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Alone in its folder."""
    path = tmp_path_factory.mktemp("mailed") / "report.html"
    path.write_text(audit_report(tmp_path_factory.mktemp("evidence")))
    return path


@pytest.fixture
def page(view, report):
    return view(report)


def shown_frame(page):
    return page.locator(".hero .stage img:visible")


def place_in_film(page):
    return shown_frame(page).evaluate("image => [...image.parentElement.children].indexOf(image)")


def test_each_item_stands_beside_the_frames_that_decided_it(page):
    expect(page.get_by_text("Changes requested")).to_be_visible()
    expect(page.locator("#item-1 img")).to_have_attribute("title", "switch/during-1.png")
    expect(page.locator("#item-2 img")).to_have_count(2)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


def test_text_from_outside_stays_text(page):
    expect(page.locator("#item-1 .reason")).to_have_text(MARKUP)
    expect(page.locator(".gate pre")).to_have_text(MARKUP)
    expect(page.locator("marquee")).to_have_count(0)


def test_backticks_are_shown_as_code(page):
    expect(page.locator("h1 code")).to_have_text("grid")
    expect(page.locator(".summary .caution code")).to_have_text(["a", f"Read `{MARKUP}"])
    assert (page.title() + page.locator("body").inner_text()).count("`") == 1


def test_a_shifted_element_is_outlined_where_it_is_in_view(page):
    frame = page.locator("#item-1 img").bounding_box()
    outline = page.locator("#item-1 .moved").filter(has_text=MARKUP).bounding_box()
    assert outline["x"] == pytest.approx(frame["x"] + frame["width"] / 2, abs=5)
    assert outline["y"] == pytest.approx(frame["y"] + frame["height"] / 2, abs=5)
    expect(page.locator("#item-1 .moved")).to_have_text([MARKUP, "nav"])
    expect(page.locator("#item-1 .was")).to_have_text([MARKUP, "footer"])
    expect(page.locator("#item-2 .moved")).to_have_count(0)


def test_the_arrow_keys_reach_every_frame_both_ways_with_nothing_in_focus(page):
    places = [place_in_film(page)]
    for key in ["ArrowRight"] * 5 + ["ArrowLeft"] * 5:
        page.keyboard.press(key)
        places.append(place_in_film(page))
        is_shifted = FILM_TIMES[places[-1]] == 32
        # mihenk-ignore[brittle-selector]: they are all shown or all hidden
        expect(page.locator(".hero .moved").first).to_be_visible(visible=is_shifted)
    assert places == [0, 1, 2, 3, 4, 4, 3, 2, 1, 0, 0]

    page.keyboard.press("Shift+ArrowRight")
    expect(page.locator(".hero output")).to_have_text("32 ms")


@pytest.mark.parametrize("clicked", [".stage", ".moments", ".speed", ".forward"])
def test_the_keys_work_whatever_in_the_player_was_clicked(page, clicked):
    page.locator(f".hero {clicked}").click()
    page.mouse.move(0, 0)
    before = place_in_film(page)
    page.keyboard.press("ArrowRight")
    assert place_in_film(page) == before + 1

    page.keyboard.press("Shift+ArrowLeft")
    page.keyboard.press("Space")
    expect(shown_frame(page)).to_have_attribute("data-time", "400")
    expect(page.get_by_role("button", name="Play")).to_have_attribute("aria-pressed", "false")


def test_space_scrolls_the_page_until_a_player_is_chosen(page):
    # A key scrolls nothing until the page has been painted.
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    page.keyboard.press("Space")
    page.wait_for_function("() => scrollY > 0")
    assert place_in_film(page) == 0


def test_the_film_scrubs_with_the_pointer(page):
    page.get_by_role("slider").click()
    expect(shown_frame(page)).to_have_attribute("data-time", "32")


def test_a_key_moment_on_the_track_leads_to_its_frame(page):
    page.locator(".hero .moments").get_by_title("after").click()
    expect(shown_frame(page)).to_have_attribute("data-time", "400")
    expect(page.locator(".hero .why")).to_have_text(f"after {MARKUP}")


@pytest.mark.parametrize("name", ["switch/facts.json", "phone/page-text.txt"])
def test_cited_text_is_a_click_away(page, name):
    page.get_by_role("link", name=name).click()
    expect(page.locator("pre:target")).to_be_in_viewport()


def test_what_broke_is_shown_with_what_it_was(page):
    expect(page.locator("#item-1 .note, .gate .note")).to_have_text(["broken", "broken"])
    expect(page.locator(".summary")).to_contain_text("Gates: 1 broken.")
    expect(page.get_by_role("complementary")).to_contain_text("pass")
    # mihenk-ignore[brittle-selector]: each of them opens the same view
    page.get_by_text("The same scenario at").first.click()
    expect(page.get_by_role("slider")).to_have_count(2)


def test_an_enlarged_frame_has_the_keys_to_itself(page):
    thumbnail = page.get_by_role("article").get_by_role("link", name="switch/before.png")
    thumbnail.dblclick()
    enlarged = page.get_by_role("dialog").get_by_role("img")
    expect(enlarged).to_have_js_property("naturalWidth", 1280)
    page.get_by_role("button", name="Next picture").click()
    expect(enlarged).to_have_attribute("title", "switch/after.png")
    page.keyboard.press("ArrowLeft")
    expect(enlarged).to_have_attribute("title", "switch/before.png")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Escape")
    expect(thumbnail).to_be_focused()
    assert place_in_film(page) == 0


def test_a_tall_frame_opens_whole_and_closes_on_a_small_screen(page):
    page.set_viewport_size({"width": 390, "height": 600})
    dialog = page.get_by_role("dialog")
    for closer in (dialog.get_by_role("button", name="Close"), dialog.get_by_role("img")):
        page.get_by_role("link", name="phone/after.png").click()
        expect(dialog.get_by_role("img")).to_be_in_viewport(ratio=0.99)
        closer.click()
        expect(dialog).to_be_hidden()


def test_a_scenario_with_no_film_shows_its_frame_its_fault_and_the_whole_page(view, tmp_path):
    (tmp_path / "report.html").write_text(audit_report(tmp_path, [stuck_on_a_phone]))
    page = view(tmp_path / "report.html")
    expect(page.get_by_role("slider")).to_have_count(0)
    expect(page.locator(".hero figcaption")).to_have_text("where it stopped")
    # mihenk-ignore[brittle-selector]: the first caution must be this one
    expect(page.locator(".scenario .caution code").first).to_have_text("click: #buy")
    page.locator("#item-3 img").click()
    expect(page.get_by_role("dialog").get_by_role("img")).to_have_js_property("naturalHeight", 500)


def audit(repo, standin):
    rubric = "1. It builds. `check: run true`\n2. It is kind. `check: run true`\n3. It reads well."
    repo.write({"rubric.md": rubric, "app.txt": "done"})
    return repo.mihenk("audit", "--json", env=standin.env("anthropic")).json


def test_the_checkers_verdicts_citations_cost_and_refused_calls(repo, standin, view):
    standin.answer(Call("Read", file_path="../outside"), verdicts("pass", "fail", "pass"))
    result = audit(repo, standin)
    page = view(result["report"])

    labels = ["pass measured", "fail by the checker", "pass by the checker"]
    expect(page.locator(".labels")).to_have_text(labels)
    expect(page.locator("#item-1 .opinion code")).to_have_text(["done", "app.txt"])
    expect(page.locator("#item-2 .reason")).to_have_text(f"done {MARKUP}")
    expect(page.locator("#item-3 .grounds")).to_have_text("app.txt")
    expect(page.locator(".caution code")).to_have_text("Read ../outside")
    expect(page.locator("footer")).to_contain_text(f"tokens, ${result['meta']['cost_usd']:.2f}")


def test_a_checker_that_fails_is_not_said_to_have_judged(repo, standin, view):
    standin.always(BAD_KEY)
    page = view(audit(repo, standin)["report"])
    expect(page.locator(".caution")).to_contain_text("The audit is incomplete. The checker failed")
    expect(page.locator("#item-3 .labels")).to_have_text("blocked not judged")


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
