"""Text in which backticks enclose code, for a page. Nothing else in it is markup."""

from markdown_it import MarkdownIt
from markupsafe import Markup

_MARKDOWN = MarkdownIt("zero").enable("backticks")


def as_html(text: str) -> Markup:
    return Markup(_MARKDOWN.renderInline(text))


def as_plain(text: str) -> str:
    """For where a page can hold no element, such as its title."""
    (line,) = _MARKDOWN.parseInline(text)
    return "".join(token.content for token in line.children or ())
