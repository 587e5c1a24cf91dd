"""Colour and wrapping for terminal text, cheap enough to load on every commit."""

from typing import NamedTuple

from mihenk.text import inert

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34, "cyan": 36}


class Style(NamedTuple):
    colour: bool = False
    width: int = 80

    def paint(self, text: str, *looks: str) -> str:
        """The text, made inert, in these looks."""
        if not (self.colour and looks and text):
            return inert(text)
        return f"\x1b[{';'.join(str(_CODES[look]) for look in looks)}m{inert(text)}\x1b[0m"

    def wrap(self, text: str, indent: int = 0) -> list[str]:
        """Inert lines that fit the width after `indent` columns. Line breaks in it are kept."""
        width = max(20, self.width - indent)
        if len(text) <= width and text.isprintable():
            return [text.rstrip()]
        import textwrap

        wrapper = textwrap.TextWrapper(width, break_on_hyphens=False)
        return [
            wrapped
            for line in inert(text).strip("\n").split("\n")
            for wrapped in wrapper.wrap(line.expandtabs(4)) or [""]
        ]
