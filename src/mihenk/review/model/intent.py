"""What the author says of a change: commit messages, or a pull request's title and text."""

from mihenk.review.model.pieces import shortened, tokens_in
from mihenk.secrets import mask
from mihenk.text import shorten

MOST_COMMITS = 2000
_LONGEST_MESSAGE = 1500


def messages_within(newest_first: list[str], tokens: int) -> str:
    """Whole messages, oldest first; if they do not fit, the subjects of as many as do."""
    # Masked before they are cut, since half of a key looks like none.
    messages = [shorten(mask(message), _LONGEST_MESSAGE) for message in newest_first]
    if tokens_in(whole := "\n---\n".join(reversed(messages))) <= tokens:
        return whole
    subjects = first_lines([message.partition("\n")[0] for message in messages], tokens)
    omitted = ["(earlier commits are not shown)"] if len(subjects) < len(messages) else []
    return "\n".join([*omitted, *reversed(subjects)])


def text_within(text: str, tokens: int) -> str:
    return shortened(mask(text.replace("\r\n", "\n").strip()), tokens)


def first_lines(lines: list[str], tokens: int) -> list[str]:
    for index, line in enumerate(lines):
        tokens -= tokens_in(line) + 1
        if tokens < 0:
            return lines[:index]
    return lines
