"""Targets and CI jobs that no longer wait for the tests."""

from collections.abc import Iterator
from typing import NamedTuple

from mihenk.rules.narrowed_tests.runs import Runs
from mihenk.rules.rule import Exemptions, Hit
from mihenk.rules.tooling.hits import removed_hit
from mihenk.rules.tooling.sides import Sides
from mihenk.syntax.tooling.facts import Tooling
from mihenk.syntax.tooling.tools import tools
from mihenk.syntax.words import words


class Loss(NamedTuple):
    place: str
    # The jobs or targets with tests that it no longer comes after.
    tests: set[str]
    sides: Sides
    runs: Runs


EXEMPTIONS: Exemptions[Loss] = Exemptions()


def lost_need_hits(sides: Sides, runs: Runs) -> Iterator[Hit]:
    file, old, new = sides
    for place in (each for each in old.needs if each in new.needs):
        for needed, line in old.needs[place].items():
            is_kept = needed in new.needs[place]
            if not is_kept and (tests := _tests_of(needed, old) - _tests_of(place, new)):
                hit = removed_hit("narrowed-tests", file, line, needed, "need")
                loss = Loss(place, tests, sides, runs)
                hit = hit._replace(
                    scope=place,
                    values={**hit.values, "place": place},
                    at_most=None if _is_a_gate(loss) else "low",
                )
                yield EXEMPTIONS.weigh(hit, loss)


def _tests_of(place: str, side: Tooling) -> set[str]:
    """Those that run tests, among it and all that it waits for."""
    reached = [place]
    for each in reached:
        reached += [needed for needed in side.needs.get(each, ()) if needed not in reached]
    commands = (each for each in side.commands if not (each.is_lint or each.is_wrapper))
    holders = {name for each in commands for name in each.place.split(".")[:2]}
    return {each for each in reached if each in holders or each in ("test", "tests")}


def _is_a_gate(loss: Loss) -> bool:
    """A build often stops waiting only to start sooner, and CI may call the tests by itself."""
    is_named_so = not {*words(loss.place)}.isdisjoint(tools()["ci"].gates)
    called = {word for each in loss.runs.commands_in_ci for word in each.text.split()[1:]}
    is_a_target = not loss.sides.file.path.endswith((".yml", ".yaml"))
    return is_named_so and not (is_a_target and loss.tests <= called)


@EXEMPTIONS.certain
def needed_one_goes(loss: Loss) -> bool:
    """What becomes of its commands is judged apart."""
    new = loss.sides.new
    return loss.tests.isdisjoint({*new.needs, *(place.split(".")[0] for place in new.places)})


@EXEMPTIONS.certain
def waits_for_other_tests(loss: Loss) -> bool:
    _, old, new = loss.sides
    return bool(_tests_of(loss.place, new) - _tests_of(loss.place, old))


@EXEMPTIONS.guess
def may_reach_them_otherwise(loss: Loss) -> bool:
    _, old, new = loss.sides
    has_a_new_need = not new.needs[loss.place].keys() <= old.needs[loss.place].keys()
    return has_a_new_need or not new.steps <= old.steps or loss.runs.is_rearranged
