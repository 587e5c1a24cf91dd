"""How checks are written, and when their names are only words."""

from pathlib import Path

import pytest

from mihenk.audit.rubric import parse_rubric
from mihenk.browser.check_syntax import parse_check
from mihenk.errors import MihenkError


@pytest.mark.parametrize(
    ("written", "selector", "number", "words"),
    [
        ('text "2  items" #host p', "#host p", 0, "2 items"),
        ("text 'Say \"hi\"' [title='a b']", "[title='a b']", 0, 'Say "hi"'),
        (r'text "a \"b\"" li:has-text("c")', 'li:has-text("c")', 0, 'a "b"'),
        ("Text \u201cSaved\u201d", "body", 0, "Saved"),
        ("count 0 role=listitem", "role=listitem", 0, ""),
        ("url /search?q=*", "", 0, "/search?q=*"),
        ('url "/search?q=green tea"', "", 0, "/search?q=green tea"),
        ("accessible", "", 0, ""),
        ("no-layout-shift main > h1", "main > h1", 0, ""),
    ],
)
def test_arguments(written, selector, number, words):
    check = parse_check(written, "here")
    assert (check.selector, check.number, check.words) == (selector, number, words)


@pytest.mark.parametrize(
    "written",
    ["visible", "text Saved #out", 'text " " p', "count li", "count 2", "url", "no-overflow p"],
)
def test_what_cannot_be_read_shows_the_form(written):
    with pytest.raises(MihenkError) as raised:
        parse_check(written, "here")
    assert raised.value.hint.startswith(f"Write `{written.split()[0]}")


def rubric(item):
    return parse_rubric(f"---\nserve: .\n---\n1. {item}\n", "rubric.md", Path(), Path())


@pytest.mark.parametrize(
    "prose",
    [
        "Check: text is legible.",
        "Check: hidden fields are not sent.",
        "Check: accessible names are short.",
        "It has one attribute: `hidden`.",
        "The fields are these: `url`, `text`, `count`.",
    ],
)
def test_a_name_that_is_only_a_word_is_prose(prose):
    assert rubric(prose).items[0].checks == ()


@pytest.mark.parametrize(
    "slip",
    [
        "Check: visible #a",
        'Check: text "Hi" p',
        "`count 2 li`",
        "`hidden dialog`",
        "`check url /a`",
    ],
)
def test_a_check_that_lacks_its_form_is_refused(slip):
    with pytest.raises(MihenkError, match="would not be used"):
        rubric(f"It works. {slip}")
