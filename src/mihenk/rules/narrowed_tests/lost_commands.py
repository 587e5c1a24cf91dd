"""Test and lint commands that a file no longer runs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mihenk.rules.narrowed_tests.runs import Runs, unshared_commands
from mihenk.rules.rule import Exemptions, Hit
from mihenk.rules.tooling.hits import removed_hit
from mihenk.rules.tooling.sides import Sides
from mihenk.syntax.tooling.commands import Command
from mihenk.syntax.tooling.formats import format_of


class Loss(NamedTuple):
    command: Command
    sides: Sides
    runs: Runs

    @property
    def is_in_ci(self) -> bool:
        return format_of(self.sides.file.old_path, "") == "yaml"


EXEMPTIONS: Exemptions[Loss] = Exemptions()


def lost_command_hits(sides: Sides, runs: Runs) -> Iterator[Hit]:
    kept = set(map(_purpose, sides.new.commands))
    for command in unshared_commands(sides)[0]:
        if _purpose(command) not in kept and not command.is_wrapper:
            hit = removed_hit("narrowed-tests", sides.file, command.line, command.text, "command")
            yield EXEMPTIONS.weigh(hit._replace(scope=command.place), Loss(command, sides, runs))


def _purpose(command: Command) -> tuple[str, str, bool]:
    """One target may call several others, each for tests of its own."""
    task = re.sub(r"[:_-](?:cov\w*|ci)$", "", command.task)  # these run the same tests
    what = task if command.family == "script" else command.family
    return command.place, what, command.is_lint


@EXEMPTIONS.certain
def something_new_runs(loss: Loss) -> bool:
    """It may be the same thing in another way."""
    return not loss.sides.new.steps <= loss.sides.old.steps


@EXEMPTIONS.certain
def another_takes_over(loss: Loss) -> bool:
    return loss.command.is_lint in loss.runs.arrivals


@EXEMPTIONS.certain
def whole_file_goes(loss: Loss) -> bool:
    """Whatever called a script that is gone will fail, which cannot be said of a CI file."""
    file = loss.sides.file
    return loss.runs.went_with_its_package(file) or (file.new_text is None and not loss.is_in_ci)


@EXEMPTIONS.certain
def never_ran(loss: Loss) -> bool:
    """GitHub reads workflows only at the root, and not in a project that was merged in."""
    return "/.github/workflows/" in loss.sides.file.old_path


@EXEMPTIONS.certain
def calls_what_is_gone(loss: Loss) -> bool:
    return not loss.runs.removed_names.isdisjoint(loss.command.text.split())


@EXEMPTIONS.certain
def spare_script(loss: Loss) -> bool:
    """A script for people to call, such as `test:watch`, guards nothing."""
    command, rest = loss.command, loss.sides.new.commands
    if loss.is_in_ci or any(each.place == command.place for each in rest):
        return False
    return command.is_spare or any(each.family == command.family for each in rest)


@EXEMPTIONS.certain
def still_in_ci(loss: Loss) -> bool:
    others = (*loss.sides.new.commands, *loss.runs.commands_in_ci) if loss.is_in_ci else ()
    return any(each.task == loss.command.task for each in others)


@EXEMPTIONS.guess
def rearranged(loss: Loss) -> bool:
    old, new = ({each.text for each in side.commands} for side in loss.sides[1:])
    return loss.runs.is_rearranged or not new <= old
