"""The items of rubric.md as plain Playwright assertions."""

import re

from playwright.sync_api import expect

from bench.apps.assertions import expect_accessible, expect_dark, expect_no_overflow, scenario

EMPTY = {"items": [], "total": 0, "storeTotal": 0, "unread": 0, "skip": 0, "limit": 50}


@scenario(1, 2, 3, 4, 5)
def read(page, item):
    page.goto("/")
    messages = page.get_by_test_id("email-list-item")
    before = messages.first.bounding_box()
    messages.filter(has_text="Invoice 1042").click()
    with item(1):
        expect(messages).to_have_count(3)
    with item(2):
        expect(page.get_by_test_id("email-subject")).to_have_text("Invoice 1042")
        expect(page.locator("main").get_by_text("billing@shop.example")).to_be_visible()
    with item(3):
        body = page.frame_locator("iframe")
        expect(body.get_by_text("The amount due is 48 euros")).to_be_visible()
    with item(4):
        expect(page).to_have_url(re.compile(r"/#/email/\w+$"))
    with item(5):
        assert messages.first.bounding_box() == before, "the list moved"


@scenario(6, 7)
def search(page, item):
    page.goto("/")
    page.wait_for_selector("[data-testid=email-list-item]")
    page.get_by_test_id("search-input").press_sequentially("invoice")
    with item(6):
        expect(page.get_by_test_id("email-list-item")).to_have_count(1)
        expect(page.get_by_test_id("email-count").get_by_text("1 of 3")).to_be_visible()
    with item(7):
        expect(page.get_by_test_id("search-input")).to_be_focused()
        expect(page.get_by_role("button", name="Clear search")).to_be_visible()


@scenario(8, 9, 10)
def theme(page, item):
    page.goto("/")
    page.get_by_role("button", name="Switch to dark mode").click()
    page.reload()
    page.wait_for_selector("[data-testid=email-list-item]")
    with item(8):
        expect(page.get_by_role("button", name="Switch to light mode")).to_be_visible()
    with item(9):
        expect_accessible(page, "header")
    with item(10):
        expect_dark(page, "[data-testid=app]")


@scenario(11, 12, device="Galaxy S8")
def phone(page, item):
    page.route("**/api/email/summary*", lambda route: route.fulfill(json=EMPTY))
    page.goto("/")
    page.wait_for_selector("aside")
    with item(11):
        expect(page.locator("aside").get_by_text("No emails").first).to_be_visible()
    with item(12):
        expect_no_overflow(page)
