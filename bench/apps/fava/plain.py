"""The items of rubric.md as plain Playwright assertions. Item 11 has none."""

import re

from playwright.sync_api import expect

from bench.apps.assertions import expect_accessible, expect_no_overflow, scenario


@scenario(1, 2, 3)
def filter_by_payee(page, item):
    page.goto("/home/journal/")
    page.get_by_placeholder("Filter by tag").fill("payee:Bakery")
    page.keyboard.press("Enter")
    page.wait_for_selector(
        'li.transaction:first-child:has-text("Birthday cake") + li:has-text("Bread")'
    )
    page.reload()
    page.wait_for_selector("li.transaction")
    with item(1):
        expect(page.locator("li.transaction")).to_have_count(2)
        expect(page.get_by_text("February rent")).to_be_hidden()
    with item(2):
        expect(page).to_have_url(re.compile(r"/journal/\?filter=payee%3ABakery$"))
    with item(3):
        expect(page.locator("li.transaction").first.get_by_text("Birthday cake")).to_be_visible()


@scenario(4, 5, 6, 12)
def add(page, item):
    page.goto("/home/journal/")
    page.click('aside a[href="#add-transaction"]')
    dialog = page.locator("dialog[open]")
    with item(4):
        expect(dialog.get_by_role("button", name="Save")).to_be_visible()
    with item(5):
        expect(dialog.get_by_placeholder("Payee")).to_be_focused()
        expect(dialog.get_by_role("option", name="Landlord")).to_be_visible()
    with item(6):
        expect_accessible(page, "dialog[open]")
    with item(12):
        assert not item.errors, item.errors


@scenario(7, 8)
def locked(page, item):
    answer = {"error": "The ledger is locked"}
    page.route("**/api/balance_sheet*", lambda route: route.fulfill(status=500, json=answer))
    page.goto("/home/journal/")
    page.get_by_role("link", name="Balance Sheet").click()
    with item(7):
        expect(page.locator("article").get_by_text("The ledger is locked")).to_be_visible()
    with item(8):
        expect(page.get_by_role("link", name="Journal")).to_be_visible()


@scenario(9, 10, 12, device="Pixel 7", color_scheme="dark")
def phone(page, item):
    page.goto("/home/journal/")
    page.get_by_role("button", name="☰").click()
    page.get_by_role("link", name="Balance Sheet").click()
    page.get_by_role("button", name="☰").click()
    with item(9):
        expect(page).to_have_url(re.compile("/balance_sheet/$"))
        expect(page.locator("header h1").get_by_text("Balance Sheet")).to_be_visible()
    with item(10):
        expect_no_overflow(page)
    with item(12):
        assert not item.errors, item.errors
