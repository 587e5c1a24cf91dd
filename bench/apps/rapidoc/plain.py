"""The items of rubric.md as plain Playwright assertions."""

import re

from playwright.sync_api import expect

from bench.apps.assertions import expect_accessible, expect_no_overflow, held, scenario


@scenario(1, 2, 3, 4, 12)
def try_a_call(page, item):
    page.goto("/")
    page.click('.nav-bar-path:has-text("List piers")')
    title = page.get_by_role("heading", name="List piers")
    before = title.bounding_box()
    page.get_by_role("button", name="TRY").click()
    with item(1):
        expect(page.locator(".nav-bar-path:visible")).to_have_count(4)
    with item(2):
        expect(page).to_have_url(re.compile(r"/#get-/piers\.json$"))
    with item(3):
        expect(page.locator(".response-message")).to_contain_text("200")
        expect(page.get_by_text("Karakoy")).to_be_visible()
    with item(4):
        assert title.bounding_box() == before, "the title moved"
    with item(12):
        assert not item.errors, item.errors


@scenario(5, 6)
def outage(page, item):
    answer = {"error": "Fog on the strait"}
    page.route("**/api/piers.json", lambda route: route.fulfill(status=503, json=answer))
    page.goto("/#get-/piers.json")
    page.get_by_role("button", name="TRY").click()
    with item(5):
        expect(page.locator(".response-message")).to_contain_text("503")
        expect(page.get_by_text("Fog on the strait")).to_be_visible()
    with item(6):
        expect(page.locator(".response-message")).to_contain_class("error")


@scenario(7, 8, 9)
def search(page, item):
    page.goto("/")
    page.get_by_role("button", name="SEARCH").click()
    field = page.locator("#input-advanced-search-dialog")
    field.wait_for()
    field.press_sequentially("ticket")
    with item(7):
        expect(page.locator(".dialog-box-title")).to_be_visible()
        expect(page.locator(".dialog-box-title")).to_have_text("Search")
    with item(8):
        expect(page.locator("dialog-box [data-content-id]")).to_have_count(2)
        expect(field).to_be_focused()
    with item(9):
        expect_accessible(page, {"fromShadowDom": ["rapi-doc", "dialog-box"]})


@scenario(10, 11, 12, device="Pixel 7")
def phone(page, item):
    page.goto("/#get-/piers.json")
    page.wait_for_selector("api-request")
    with held(page, "**/openapi.json"):
        page.reload()
        with item(10):
            expect(page.locator("rapi-doc .loader")).to_be_visible()
    with item(11):
        expect(page.get_by_role("heading", name="List piers")).to_be_visible()
        expect_no_overflow(page)
    with item(10):
        expect(page.locator("rapi-doc .loader")).to_be_hidden()
    with item(12):
        assert not item.errors, item.errors
