"""What a rule is given and what it reports."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from mihenk.changes import Tree
from mihenk.config.settings import Settings
from mihenk.languages import is_test_path
from mihenk.patterns import matcher


class Hit(NamedTuple):
    """One place where a rule applies. The pipeline gives it text, severity and a fingerprint."""

    rule: str
    path: str
    line: int
    line_end: int
    # The enclosing test or function. Part of the fingerprint, so it must not hold a line number.
    scope: str = ""
    # Keys into the rule's `description` and `suggestion` tables, and their `{placeholders}`.
    description: str = "default"
    suggestion: str = "default"
    values: Mapping[str, str] = MappingProxyType({})
    # Code that the change removed; `line` is then the nearest line that remains.
    removed: str | None = None
    # The change may well have a reason that a rule cannot see. Such a hit is only `info`.
    is_doubtful: bool = False


class Project(NamedTuple):
    """What a rule may know beyond the file at hand."""

    settings: Settings
    tree: Tree  # the revision under review

    def is_test(self, path: str) -> bool:
        return is_test(path, self.settings)


def is_test(path: str, settings: Settings) -> bool:
    return is_test_path(path) or matcher(settings["review.test_paths"])(path)
