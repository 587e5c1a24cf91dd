"""Checkers that a script, a CI job or a hook no longer runs."""

from collections.abc import Iterator
from typing import NamedTuple

from mihenk.rules.rule import Exemptions, Hit
from mihenk.rules.silenced_checker.checkers import Checkers, checker_of
from mihenk.rules.tooling.hits import removed_hit
from mihenk.rules.tooling.sides import Sides
from mihenk.syntax.tooling.commands import Command
from mihenk.syntax.tooling.formats import format_of


class Loss(NamedTuple):
    command: Command
    sides: Sides
    checkers: Checkers


EXEMPTIONS: Exemptions[Loss] = Exemptions()


def lost_step_hits(sides: Sides, checkers: Checkers) -> Iterator[Hit]:
    seen = {(each.place, checker_of(each)) for each in sides.new.commands}
    for command in sides.old.commands:
        if command.is_lint and (command.place, checker_of(command)) not in seen:
            seen.add((command.place, checker_of(command)))
            hit = removed_hit("silenced-checker", sides.file, command.line, command.text, "step")
            hit = hit._replace(scope=command.place)
            yield EXEMPTIONS.weigh(hit, Loss(command, sides, checkers))


@EXEMPTIONS.certain
def another_checker_arrives(loss: Loss) -> bool:
    return bool(loss.checkers.arrivals)


@EXEMPTIONS.certain
def replaced_by_another_step(loss: Loss) -> bool:
    """One that we do not know, which may check in its own way."""
    return not loss.sides.new.steps <= loss.sides.old.steps


@EXEMPTIONS.certain
def script_goes(loss: Loss) -> bool:
    """Whatever called it will fail, and one that nothing called guards nothing."""
    file, _, new = loss.sides
    if file.path.endswith((".yml", ".yaml")) or ".husky/" in file.path:
        return loss.checkers.went_with_its_package(file)
    return file.new_text is None or (loss.command.is_spare and loss.command.place not in new.places)


@EXEMPTIONS.certain
def still_run_in_ci(loss: Loss) -> bool:
    in_ci = format_of(loss.sides.file.old_path, "") == "yaml"
    others = loss.checkers.commands_in_ci if in_ci else []
    return checker_of(loss.command) in map(checker_of, others)
