"""The items of rubric.md as plain Playwright assertions."""

from playwright.sync_api import expect

from bench.apps.assertions import expect_accessible, expect_no_overflow, held, scenario

WINDOW = {"width": 1000, "height": 720}


def fill_in(page):
    page.goto("/.web/")
    page.get_by_placeholder("Username").fill("ada")
    page.get_by_placeholder("Password").fill("open-sesame")


def choose(page, collection, action):
    fill_in(page)
    page.keyboard.press("Enter")
    card = page.locator("article", has_text=collection)
    card.hover()
    card.get_by_title(action).click()
    return card


@scenario(1, 2, 3, device="Pixel 7")
def arrive(page, item):
    page.goto("/.web/")
    with item(1):
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        expect(page.get_by_placeholder("Username")).to_be_focused()
    with item(2):
        expect_no_overflow(page)
        expect(page.get_by_role("button", name="Next")).to_be_in_viewport()
    with item(3):
        expect_accessible(page, "html")


@scenario(4, 5, 6, viewport=WINDOW)
def sign_in(page, item):
    fill_in(page)
    with held(page, "**/"):
        page.keyboard.press("Enter")
        with item(4):
            expect(page.locator("#loadingscene")).to_be_visible()
    with item(5):
        expect(page.locator("article:visible")).to_have_count(2)
        expect(page.get_by_role("heading", name="Choir")).to_be_visible()
        expect(page.get_by_role("heading", name="Family")).to_be_visible()
    with item(4):
        expect(page.locator("#loadingscene")).to_be_hidden()
    with item(6):
        expect(page.locator("#logoutview").get_by_text("ada")).to_be_visible()
        expect(page.get_by_role("link", name="Logout")).to_be_visible()


@scenario(7, 8, viewport=WINDOW)
def edit(page, item):
    card = choose(page, "Choir", "Edit")
    page.fill("#editcollectionscene [data-name=description]", "Tuesdays at seven")
    page.get_by_role("button", name="Save").click()
    with item(7):
        expect(card.get_by_text("Tuesdays at seven")).to_be_visible()
    with item(8):
        expect(page.locator("#editcollectionscene")).to_be_hidden()


@scenario(9, 10, viewport=WINDOW)
def delete(page, item):
    choose(page, "Family", "Delete")
    scene = page.locator("#deleteconfirmationscene")
    scene.get_by_role("textbox").press_sequentially("yes")
    scene.get_by_role("button", name="Delete").click()
    with item(9):
        expect(scene.get_by_text("Family")).to_be_visible()
        expect(scene.get_by_text("cannot be reversed")).to_be_visible()
    with item(10):
        expect(scene.locator(".error")).to_be_visible()
        expect(scene.locator(".error")).to_contain_text("DELETE")
