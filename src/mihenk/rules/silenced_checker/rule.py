"""`silenced-checker`: a linter or type checker is turned off for a file, or asks for less."""

from collections.abc import Iterator

from mihenk.rules.comparing.comparison import Comparison
from mihenk.rules.rule import Hit
from mihenk.rules.silenced_checker.checkers import Checkers
from mihenk.rules.silenced_checker.directives import directive_hits
from mihenk.rules.silenced_checker.lost_steps import lost_step_hits
from mihenk.rules.silenced_checker.settings import setting_hits


def check(comparison: Comparison) -> Iterator[Hit]:
    checkers = Checkers(comparison)
    yield from directive_hits(comparison, checkers)
    told = {(hit.path, hit.line) for hit in comparison.runner_hits if not hit.is_exempt}
    for sides in checkers.read:
        hits = (*setting_hits(sides, checkers), *lost_step_hits(sides, checkers))
        yield from (hit for hit in hits if (hit.path, hit.line) not in told)
