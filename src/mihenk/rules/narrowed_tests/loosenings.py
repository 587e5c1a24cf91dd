"""Flags, settings and hooks that have moved the lenient way."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from mihenk.findings import Severity
from mihenk.rules.comparing.multisets import grouped
from mihenk.rules.narrowed_tests.runs import Runs, edited_commands
from mihenk.rules.narrowed_tests.selection import negations
from mihenk.rules.rule import Exemptions, Hit
from mihenk.rules.tooling import limits
from mihenk.rules.tooling.hits import removed_hit, written_hit
from mihenk.rules.tooling.sides import Sides
from mihenk.syntax.tooling.commands import OF_A_LOOP, Command
from mihenk.syntax.tooling.formats import format_of
from mihenk.syntax.tooling.options import Effect, Option, ReachEffect
from mihenk.syntax.tooling.tools import tools

_DESCRIPTIONS: dict[Effect, str] = {
    "tolerates": "failure",
    "hook-passes": "failure",
    "hook-drops": "hook",
    "insists": "check",
    "fails-retried": "check",
    "floor": "floor",
    "ceiling": "floor",
    "unmeasured": "unmeasured",
    "retries": "setting",
    "picks-changes": "filter",
    "drops-changes": "filter",
}
# Much code is not worth measuring, and runs are often cut on purpose, to save time or money.
_AT_MOST: dict[Effect, Severity] = {
    "unmeasured": "info",
    **dict.fromkeys(get_args(ReachEffect), "low"),
}
_SHOWN_BY_VALUE = ("picks-paths", "picks-changes", "covers")
_FEW_COMMANDS = 2
# Each value is weighed against all those of its kind. The rest get no exemption.
_MOST_WEIGHED = 200
# Two options with one of these effects are different things if their names differ. Any others
# stand in for each other: one way to ignore a failure is as good as the next.
_NAMED = ("floor", "ceiling", "insists", "fails-retried", "picks-names")


class Edit(NamedTuple):
    """Of a file's settings, or of one of its commands."""

    sides: Sides
    runs: Runs
    before: Sequence[Option]
    after: Sequence[Option]
    # The identities of the file's options of the other sort: flags for settings, and the reverse.
    elsewhere: set[tuple[str, str]]
    old_command: Command | None = None
    command: Command | None = None
    is_split: bool = False
    is_one_of_many: bool = False


class Loosening(NamedTuple):
    option: Option
    edit: Edit
    # All the values of its kind.
    was: list[str]
    now: list[str]


EXEMPTIONS: Exemptions[Loosening] = Exemptions()


def loosening_hits(sides: Sides, runs: Runs) -> Iterator[Hit]:
    _, old, new = sides
    flags = {o.identity for side in (old, new) for c in side.commands for o in c.options}
    yield from _compare(Edit(sides, runs, old.settings, new.settings, flags))
    settings = {option.identity for option in (*old.settings, *new.settings)}
    edited = list(edited_commands(sides))
    for was, now, is_split in edited:
        edit = Edit(sides, runs, was.options, now.options, settings, was, now, is_split)
        yield from _compare(edit._replace(is_one_of_many=len(edited) > _FEW_COMMANDS))


def _compare(edit: Edit) -> Iterator[Hit]:
    judges = limits.JUDGES | edit.runs.selection.judges
    old, new = (grouped(side, _kind) for side in (edit.before, edit.after))
    for kind in {**old, **new}:
        was, now = ([option.value for option in side[kind]] for side in (old, new))
        looser = set(judges[kind[0]](was, now) if was != now else ())
        written = [option for option in new[kind] if option.value in looser]
        options = written or [option for option in old[kind] if option.value in looser]
        blank = Hit("", "", 0, 0)
        weighed = [
            (
                EXEMPTIONS.weigh(blank, Loosening(o, edit, was, now))
                if n < _MOST_WEIGHED
                else blank,
                o,
            )
            for n, o in enumerate(options)
        ]
        # The values that fare alike share a finding.
        for verdict, alike in grouped(weighed, lambda pair: pair[0].exemption).items():
            hit = _hit(edit, [option for _, option in alike], is_written=bool(written))
            hit = hit._replace(at_most=_AT_MOST.get(kind[0]))
            yield hit._replace(exemption=verdict, is_doubtful=alike[0][0].is_doubtful)


def _kind(option: Option) -> tuple[Effect, str, str, str]:
    name = option.name if option.effect in _NAMED else ""
    return option.effect, name, option.scope, option.depends_on


def _hit(edit: Edit, options: list[Option], *, is_written: bool) -> Hit:
    file, option = edit.sides.file, options[0]
    description = "trigger" if option.tool == "ci" else _DESCRIPTIONS.get(option.effect, "left-out")
    if is_written:
        rule = "added-retry" if option.effect == "retries" else "narrowed-tests"
        is_bare = option.value.lower() in ("true", "false") or option.effect.startswith("hook")
        looped = edit.command.text if edit.command and option.name.endswith(OF_A_LOOP) else ""
        values = (
            "" if is_bare or looped else ", ".join(dict.fromkeys(each.value for each in options))
        )
        hit = written_hit(rule, file, option, f"{option.name} {values}", description, looped)
    else:
        text = option.value if option.effect in _SHOWN_BY_VALUE else option.name
        hit = removed_hit("narrowed-tests", file, option.line, text, description)
    suggestion = "floor" if description == "floor" else "default"
    return hit._replace(scope=edit.command.place if edit.command else "", suggestion=suggestion)


@EXEMPTIONS.certain
def moved(found: Loosening) -> bool:
    identity = found.option.identity
    return identity in found.edit.elsewhere or identity in found.edit.runs.moved_options


@EXEMPTIONS.certain
def first_settings(found: Loosening) -> bool:
    """A first settings file picks its tests, and narrows nothing. So does a new target."""
    option, text = found.option, found.edit.sides.file.old_text
    if tools()[option.tool].only_with if option.tool else False:
        return not found.edit.command and (text is None or option.scope not in text)
    is_a_hook = format_of(found.edit.sides.file.path, "") == "hooks"
    return text is None and not (is_a_hook or option.effect.startswith(("drops", "hook")))


@EXEMPTIONS.certain
def settings_file_goes(found: Loosening) -> bool:
    """Only a floor is missed then, and not if its package went too or another takes its place."""
    file, runs = found.edit.sides.file, found.edit.runs
    return file.new_text is None and (
        found.option.effect != "floor" or runs.went_with_its_package(file) or runs.has_new_floor
    )


@EXEMPTIONS.certain
def gates_no_test(found: Loosening) -> bool:
    """A workflow that has no tests, or only those that another runs for each pull request."""
    if found.option.tool != "ci":
        return False
    runs, commands = found.edit.runs, found.edit.sides.new.commands
    gating = (facts for facts in runs.ci_files if any(o.tool == "ci" for o in facts.settings))
    others = {command.text for facts in gating for command in facts.commands}
    return all(command.text in others for command in commands)


@EXEMPTIONS.certain
def split_run(found: Loosening) -> bool:
    """Of a command that became several, each may take a share of the tests."""
    return found.edit.is_split and found.option.effect.startswith(("picks", "drops", "covers"))


@EXEMPTIONS.certain
def another_project_takes_it(found: Loosening) -> bool:
    sides = found.edit.before, found.edit.after
    was, now = ({each.value for each in side if each.effect == "picks-paths"} for side in sides)
    return found.option.effect == "drops-paths" and found.option.value in now - was


@EXEMPTIONS.certain
def retried_pass_fails(found: Loosening) -> bool:
    switches = (each for each in found.edit.after if each.effect == "fails-retried")
    return found.option.effect == "retries" and any(each.value == "true" for each in switches)


@EXEMPTIONS.certain
def depends_on_the_run(found: Loosening) -> bool:
    """On an option, a variable, the platform or what is installed."""
    return bool(found.option.depends_on) and not named_test_behind_a_variable(found)


@EXEMPTIONS.certain
def floor_moved(found: Loosening) -> bool:
    """A new option of the file holds the same number, as `coverage report` can for pytest."""
    option, (_, old, new) = found.option, found.edit.sides
    known = {each.name for command in old.commands for each in command.options}
    gained = (each for c in new.commands for each in c.options if each.name not in known)
    is_held = any((each.effect, each.value) == ("floor", option.value) for each in gained)
    return option.effect == "floor" and not found.now and is_held


@EXEMPTIONS.certain
def holds_no_tests(found: Loosening) -> bool:
    option, selection = found.option, found.edit.runs.selection
    if option.tool and (word := tools()[option.tool].only_with.get(option.name)):
        return not selection.package_holds(found.edit.sides.file.path, word)
    is_path = option.effect == "drops-paths" or option.name == "pytest_ignore_collect"
    return is_path and not selection.hides_tests(option.value)


@EXEMPTIONS.certain
def starts_for_the_same_code(found: Loosening) -> bool:
    option, selection = found.option, found.edit.runs.selection
    if option.effect == "picks-changes" and not found.was:
        return selection.takes_every_test(found.now)
    return option.effect.endswith("-changes") and not selection.takes_code(option.value)


@EXEMPTIONS.certain
def oldest_version_retired(found: Loosening) -> bool:
    def version(value: str) -> list[int]:
        return [int(each) for each in re.findall(r"\d{1,9}", value)]

    own, others = version(found.option.value), filter(None, map(version, found.now))
    return found.option.effect == "covers" and bool(own) and own < min(others, default=[])


@EXEMPTIONS.certain
def only_new_tests(found: Loosening) -> bool:
    option, was, now = found.option, found.was, found.now
    is_left_out = option.effect == "drops-names" or (
        option.effect == "picks-names" and negations(now) > negations(was)
    )
    return is_left_out and found.edit.runs.selection.names_only_new_tests(was, now)


@EXEMPTIONS.guess
def named_test_behind_a_variable(found: Loosening) -> bool:
    is_named = re.search(r"\btest_\w+$|\bTest[A-Z]", found.option.value)
    return found.option.depends_on == "variable" and bool(is_named)


@EXEMPTIONS.guess
def paths_in_a_variable(found: Loosening) -> bool:
    """It often holds what was written out before, or what another project runs."""
    is_variable = re.fullmatch(r"[a-z]+([A-Z]\w*)+", found.option.value)
    return found.option.effect == "drops-paths" and bool(is_variable)


@EXEMPTIONS.guess
def another_linter(found: Loosening) -> bool:
    """Its flags and its defaults are not those of the last."""
    was, now = found.edit.old_command, found.edit.command
    is_replaced = was and now and now.family == "lint" and was.tool != now.tool
    return bool(is_replaced) and found.option.effect != "tolerates"


@EXEMPTIONS.guess
def same_words_as_before(found: Loosening) -> bool:
    """Under a flag that we do not know."""
    was, words = found.edit.old_command, set(re.findall(r"\w+", found.option.value))
    if found.was or not (was and words and found.option.effect.endswith("-names")):
        return False
    return any(
        words <= set(re.findall(r"\w+", each)) for each in re.findall(r" -\S+[ =](\S+)", was.text)
    )


@EXEMPTIONS.guess
def share_of_many_commands(found: Loosening) -> bool:
    is_picking = any(option.effect.startswith("picks") for option in found.edit.after)
    return found.edit.is_one_of_many and is_picking


@EXEMPTIONS.guess
def rearranged(found: Loosening) -> bool:
    is_plain_anyway = found.option.effect.startswith(("retries", "hook"))
    return found.edit.runs.is_rearranged and not is_plain_anyway
