"""`silenced-checker`: a linter or type checker is turned off for a file, or asks for less."""

import re
from collections.abc import Iterator

from mihenk.rules.comparing.comparison import Comparison
from mihenk.rules.rule import Hit
from mihenk.rules.silenced_checker import NOT_CHECKED


def check(comparison: Comparison) -> Iterator[Hit]:
    """A change seldom needs all the parts, and each loads only when it does."""
    asks_for_more = False
    if comparison.checker_files:
        from mihenk.rules.silenced_checker.checkers import Checkers
        from mihenk.rules.silenced_checker.lost_steps import lost_step_hits
        from mihenk.rules.silenced_checker.settings import setting_hits

        checkers = Checkers(comparison)
        asks_for_more = checkers.asks_for_more
        told = {(hit.path, hit.line) for hit in comparison.runner_hits if not hit.is_exempt}
        for sides in checkers.read:
            hits = (*setting_hits(sides, checkers), *lost_step_hits(sides, checkers))
            yield from (hit for hit in hits if (hit.path, hit.line) not in told)
    if comparison.directive_files:
        from mihenk.rules.silenced_checker.directives import directive_hits

        yield from directive_hits(comparison, asks_for_more)
    for file in comparison.cast_files:
        from mihenk.syntax.tooling.casts import only_cast

        if not re.search(NOT_CHECKED, file.path) and (found := only_cast(file)):
            line, cast = found
            hit = Hit("silenced-checker", file.path, line, line, description="alone")
            # The checker may well be wrong about one line.
            yield hit._replace(suggestion="directive", values={"setting": cast}, at_most="info")
