"""`narrowed-tests`: a command, a runner's setting or a hook now asks for less."""

from collections.abc import Iterator
from typing import get_args

from mihenk.rules.comparing.comparison import Comparison
from mihenk.rules.comparing.multisets import grouped
from mihenk.rules.narrowed_tests.loosenings import loosening_hits
from mihenk.rules.narrowed_tests.lost_commands import lost_command_hits
from mihenk.rules.narrowed_tests.runs import Runs
from mihenk.rules.rule import Hit
from mihenk.rules.tooling.sides import Sides, read_sides
from mihenk.syntax.tooling.facts import Tooling
from mihenk.syntax.tooling.options import Option, RunEffect


def check(comparison: Comparison) -> Iterator[Hit]:
    return (hit for hit in comparison.runner_hits if hit.rule == "narrowed-tests")


def runner_hits(comparison: Comparison) -> Iterator[Hit]:
    """Those of `added-retry` too."""
    read = [
        Sides(file, _about_runs(old), _about_runs(new))
        for file, old, new in read_sides(comparison.runner_files)
    ]
    runs = Runs(read, comparison.change, comparison.project.is_test)
    for sides in read:
        # What a job or a workflow says is found once for each of its commands.
        hits = sorted(loosening_hits(sides, runs), key=lambda hit: bool(hit.exemption))
        alike = grouped(hits, lambda hit: (hit.rule, hit.line, *hit.values.values()))
        yield from (first for first, *_ in alike.values())
        yield from lost_command_hits(sides, runs)
        if any(sides.old.needs.values()):
            from mihenk.rules.narrowed_tests.lost_needs import lost_need_hits

            yield from lost_need_hits(sides, runs)


def _about_runs(facts: Tooling) -> Tooling:
    """The rest is for `silenced-checker`."""

    def kept(options: list[Option] | tuple[Option, ...]) -> list[Option]:
        return [option for option in options if option.effect in get_args(RunEffect)]

    commands = [
        c._replace(options=tuple(kept(c.options))) for c in facts.commands if not c.is_aside
    ]
    return facts._replace(settings=kept(facts.settings), commands=commands)
