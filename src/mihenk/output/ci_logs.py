"""Keeps text in a CI job's log from being taken for a command to the runner."""

import re

from mihenk.text import inert

_COLOUR = r"\x1b\[[0-9;]*m"
# At the start of a line: GitHub's `::name::`, even indented, and Buildkite's group headers.
_AT_START = (
    rf"(?m)^(?:(?:[^\S\n]|\ufeff|{_COLOUR})*+(?=::.*::)"
    rf"|(?:{_COLOUR})*+(?=(?:---|\+\+\+|~~~|\^\^\^)[^\S\n]))"
)
# Anywhere: GitHub's `##[`, Azure's `##vso[`, `##teamcity[`, and the folds of GitLab and Travis.
_ANYWHERE = r"#(?<=##)(?=\w*+\[)|_(?:(?<=section_)(?=start:|end:)|(?<=travis_)(?=fold:|time:))"
_SIGNS = ("::", "---", "+++", "~~~", "^^^", "##", "section_", "travis_")


class Commands(str):
    """mihenk's own commands to the runner, whose data is already escaped."""


def for_log(text: str) -> str:
    """The text with no command in it, and no control character but those of colours.

    JSON keeps its value: none of its lines starts like a command, and within one the escape is
    its own.
    """
    if isinstance(text, Commands):
        return text
    if "\x1b" in text:
        pieces = re.split(f"({_COLOUR})", text)
        pieces[::2] = map(inert, pieces[::2])
        text = "".join(pieces)
    else:
        text = inert(text)  # a runner also ends a line at a carriage return
    if not any(sign in text for sign in _SIGNS):  # spares a commit the patterns
        return text
    text = re.sub(_AT_START, r"\g<0>\\", text)
    return re.sub(_ANYWHERE, lambda sign: f"\\u{ord(sign[0]):04x}", text)
