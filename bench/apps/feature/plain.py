"""The items of rubric.md as plain Playwright assertions."""

import re

from playwright.sync_api import expect

from bench.apps.assertions import scenario
from bench.apps.django_admin.plain import log_in


@scenario(1, 2, 3, 4, 5)
def loans(page, item):
    log_in(page)
    page.goto("/admin/library/book/")
    button = page.get_by_role("link", name="Show loans")
    with item(1):
        expect(button).to_be_visible()
    with item(4):
        expect(page.locator("#result_list tbody tr")).to_have_count(6)
    button.click()
    with item(2):
        expect(page).to_have_url(re.compile("/book/loans/$"))
        expect(page.get_by_role("heading", name="Books on loan")).to_be_visible()
    with item(3):
        expect(page.locator("#loans li")).to_have_text(["Persuasion", "Moby-Dick"])
    with item(5):
        assert not item.errors, item.errors
