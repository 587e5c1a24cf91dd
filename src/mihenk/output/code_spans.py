"""Text in which backticks enclose code, for a page. Nothing else in it is markup."""

from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("zero").enable("backticks")


def as_html(text: str) -> str:
    """All else in it is escaped."""
    return str(_MARKDOWN.renderInline(text))


def as_plain(text: str) -> str:
    """For where a page can hold no element, such as its title."""
    (line,) = _MARKDOWN.parseInline(text)
    return "".join(token.content for token in line.children or ())
