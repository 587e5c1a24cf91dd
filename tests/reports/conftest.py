import os

import pytest
from playwright.sync_api import expect, sync_playwright

from mihenk.browser.chromium import find_browser


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        program = find_browser(os.environ.get("MIHENK_AUDIT_BROWSER"))
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def view(browser):
    """Opens a report. Anything in its console fails the test."""
    problems = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))

        def opened(path):
            page.goto(f"file://{path}")
            return page

        yield opened
    assert problems == []
