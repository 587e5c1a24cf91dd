"""What some lines of source do, and the edits that break them. Start at `read_code`."""

from collections.abc import Collection

from mihenk.syntax.edits.grammars import grammar_of
from mihenk.syntax.edits.model import Code


def read_code(path: str, text: str, lines: Collection[int]) -> Code | None:
    """These lines of a file, or None if it is not in a programming language."""
    if grammar := grammar_of(path):
        from mihenk.syntax.edits.reading import read

        return read(grammar, text, lines)
    from mihenk.syntax.edits.lexing import lex

    return lex(path, text, lines)
