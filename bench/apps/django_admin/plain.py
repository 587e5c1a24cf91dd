"""The items of rubric.md as plain Playwright assertions."""

import re

from playwright.sync_api import expect

from bench.apps.assertions import expect_accessible, expect_dark, expect_no_overflow, scenario


def log_in(page):
    page.goto("/admin/login/")
    page.fill("#id_username", "librarian")
    page.fill("#id_password", "quiet-please")
    page.keyboard.press("Enter")
    page.wait_for_selector("#user-tools")


@scenario(1, 2, 3, 11)
def search(page, item):
    log_in(page)
    page.goto("/admin/library/book/")
    page.fill("#searchbar", "austen")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    with item(1):
        expect(page.locator("#result_list tbody tr")).to_have_count(2)
        expect(page.locator("#result_list").get_by_text("Persuasion")).to_be_visible()
    with item(2):
        expect(page.locator("#changelist-search").get_by_text("2 results")).to_be_visible()
    with item(3):
        expect(page).to_have_url(re.compile(r"/book/\?q=austen$"))
        expect(page.locator("#searchbar")).to_have_value("austen")
    with item(11):
        assert not item.errors, item.errors


@scenario(4, 5, 6, 11)
def incomplete(page, item):
    log_in(page)
    page.goto("/admin/library/book/add/")
    page.fill("#id_title", "Kindred")
    page.select_option("#id_author", label="Mary Shelley")
    with page.expect_navigation():
        page.click("input[name=_save]")
    with item(4):
        expect(page.get_by_text("Please correct the error below")).to_be_visible()
    with item(5):
        expect(page.locator(".field-year").get_by_text("This field is required")).to_be_visible()
        expect(page.locator("#id_title")).to_have_value("Kindred")
    with item(6):
        expect_accessible(page, "#book_form")
    with item(11):
        assert not item.errors, item.errors


@scenario(7)
def new_author(page, item):
    log_in(page)
    page.goto("/admin/library/book/add/")
    with page.expect_popup() as opened:
        page.click("#add_id_author")
    opened.value.wait_for_load_state()
    with item(7):
        expect(opened.value.get_by_role("heading", name="Add author")).to_be_visible()
        expect(opened.value.locator("#id_name")).to_be_focused()


@scenario(8, 9, 10, device="Pixel 7", color_scheme="dark")
def phone(page, item):
    log_in(page)
    page.goto("/admin/library/book/1/change/")
    page.fill("#id_year", "1816")
    with page.expect_navigation():
        page.click("input[name=_save]")
    with item(8):
        expect(page.get_by_text("was changed successfully")).to_be_visible()
        expect(page.locator("#result_list").get_by_text("1816")).to_be_visible()
    with item(9):
        expect_no_overflow(page)
    with item(10):
        expect_dark(page, "body")
