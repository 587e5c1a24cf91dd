"""A change that only tells the type checker to take its word.

A pack's `casts` are expressions for what does so: a cast, or an annotation that allows anything.
"""

import re

from mihenk.changes import FileChange
from mihenk.syntax.tooling.formats import edited_lines
from mihenk.syntax.tooling.tools import tools


def only_cast(file: FileChange) -> tuple[int, str] | None:
    """The line and text of the first, if each edited line gains one and is otherwise the same."""
    extension = file.path.rpartition(".")[2]
    casts = (cast for t in tools().values() if extension in t.extensions for cast in t.casts)
    pattern, found = re.compile("|".join(casts) or "(?!)"), []
    for number, old, new in edited_lines(file):
        own = [each for each in pattern.finditer(new) if not _is_in_words(new[: each.start()])]
        if len(own) <= len(pattern.findall(old)):
            return None
        # Whatever stood in its place, as another type did, may be gone.
        pieces = (re.escape(_squeezed(each)) for each in pattern.split(new, maxsplit=3))
        if not re.fullmatch(".*".join(pieces), _squeezed(old)):
            return None
        found.append((number, own[0][0].strip(": ,")))
    return next(iter(found), None)


def _is_in_words(before: str) -> bool:
    """Whether a comment or a string has begun."""
    is_in_a_comment = "//" in before or "# " in before or before.lstrip().startswith(("*", "/*"))
    return is_in_a_comment or any(before.count(quote) % 2 for quote in "'\"`")


def _squeezed(code: str) -> str:
    return re.sub(r"[\s()?]", "", code)
