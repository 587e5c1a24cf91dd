"""The directives of which a change leaves a file with more than it had."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mihenk.syntax.tooling.directives import Directive


class NewDirective(NamedTuple):
    path: str
    directive: Directive
    is_moved: bool  # its line left another file


def new_directives(
    sides: Mapping[str, tuple[list[Directive], list[Directive]]],
) -> Iterator[NewDirective]:
    """`sides` has each path's old and new ones."""

    def lines(directives: list[Directive]) -> Counter[tuple[str, str]]:
        return Counter((each.code, each.reach) for each in directives)

    def markers(directives: list[Directive]) -> Counter[tuple[str, str]]:
        return Counter((each.marker, each.reach) for each in directives)

    gone: Counter[tuple[str, str]] = Counter()
    for old, new in sides.values():
        gone.update(lines(old) - lines(new))
    for path, (old, new) in sides.items():
        unchanged, surplus = lines(old), markers(new) - markers(old)
        for found in new:
            line, marker = (found.code, found.reach), (found.marker, found.reach)
            if unchanged[line]:
                unchanged[line] -= 1
            elif gone[line]:
                gone[line] -= 1
                yield NewDirective(path, found, is_moved=True)
            elif surplus[marker]:
                surplus[marker] -= 1
                yield NewDirective(path, found, is_moved=False)
