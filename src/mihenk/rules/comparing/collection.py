"""Whether a runner finds what looks like a test."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.languages.conventions import CONVENTIONS
from mihenk.languages.tree import parts, start
from mihenk.rules.comparing.words import uses

if TYPE_CHECKING:
    from mihenk.languages.model import Test
    from mihenk.languages.source import Source
    from mihenk.rules.comparing.units import Version


def is_file_collected(version: Version) -> bool:
    if version.file.path == version.file.old_path:
        return True
    return re.search(CONVENTIONS[version.language_name].collected, f"/{version.path}") is not None


def is_collected(source: Source, test: Test) -> bool:
    language = source.language.name
    if test.scope is None or test.call:
        return True
    if language in ("java", "kotlin", "csharp"):
        return "private" not in _heading(test)
    if language == "python" and (suite := test.parent) and suite.scope:
        # pytest goes by a class's name, and unittest by its base. A mixin has users.
        has_base = bool(parts(suite.scope.node.field("superclasses")))
        is_named = suite.name.startswith("Test")
        return is_named or has_base or uses(source.path, source.text)[suite.name] > 1
    return True


def _heading(test: Test) -> list[str]:
    """The words of a method's declaration that stand on the line of its name, before it."""
    length = start(test.body) - start(test.node) if test.body else None
    return test.node.text()[:length].partition(f"{test.name}(")[0].rpartition("\n")[2].split()
