"""Comparing commands and runner settings across a change."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.comparing.multisets import grouped
from mihenk.rules.comparing.places import added_line, removal
from mihenk.rules.narrowed_tests import limits
from mihenk.rules.narrowed_tests.options import FAIL_ON_A_RETRIED_PASS
from mihenk.rules.narrowed_tests.runs import Runs, changed_commands
from mihenk.rules.narrowed_tests.selection import Selection
from mihenk.rules.narrowed_tests.sides import Sides, read_sides
from mihenk.rules.rule import Hit
from mihenk.text import one_line, shorten

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence

    from mihenk.changes import Change, FileChange
    from mihenk.rules.narrowed_tests.commands import Command
    from mihenk.rules.narrowed_tests.formats import Format
    from mihenk.rules.narrowed_tests.options import Effect, Option

    Judge = Callable[[list[str], list[str]], list[str]]

_DESCRIPTIONS: dict[Effect, str] = {
    "tolerates": "failure",
    "insists": "check",
    "floor": "floor",
    "ceiling": "floor",
    "retries": "setting",
}
# When more commands than this change at once, one that picks tests is taking its share of them.
_FEW_COMMANDS = 2
# Two options with one of these effects are different things if their names differ. Any others
# stand in for each other: one way to ignore a failure is as good as the next.
_NAMED = ("floor", "ceiling", "insists", "picks-names")


def loosenings(
    files: Iterable[tuple[FileChange, Format]], change: Change, is_test: Callable[[str], bool]
) -> Iterator[Hit]:
    """Hits of `narrowed-tests` and `added-retry`."""
    read = [sides for file, form in files if (sides := read_sides(file, form))]
    judges = _judges(Selection(change, is_test))
    moved = _moved_options(read)
    runs = Runs(read, change)
    for sides in read:
        before, after = _settings_to_compare(sides, moved, runs)
        yield from _compare(sides.file, "", before, after, judges)
        edited = list(changed_commands(sides))
        for was, now in edited:
            for hit in _compare(sides.file, now.place, was.options, now.options, judges):
                yield hit._replace(is_doubtful=len(edited) > _FEW_COMMANDS and _picks(now))
        for was in runs.lost_from(sides):
            hit = _removed(sides.file, was.place, "command", was.text, was.line)
            # Beside other new commands, it has often only been reworded or moved.
            yield hit._replace(is_doubtful=_adds_commands(sides))


def _picks(command: Command) -> bool:
    return any(option.effect.startswith("picks") for option in command.options)


def _adds_commands(sides: Sides) -> bool:
    _, old, new = sides
    return not {each.text for each in new.commands} <= {each.text for each in old.commands}


def _judges(selection: Selection) -> dict[Effect, Judge]:
    return {
        "drops-paths": selection.dropped_paths,
        "drops-names": selection.dropped_names,
        "picks-paths": selection.picked_paths,
        "picks-names": selection.picked_names,
        "drops-all": limits.switched_on,
        "tolerates": limits.switched_on,
        "insists": limits.switched_off,
        "floor": limits.lower_floor,
        "ceiling": limits.higher_ceiling,
        "retries": limits.more_tries,
    }


def _moved_options(read: Sequence[Sides]) -> set[tuple[str, str]]:
    """One that went from one file or command to another is neither lost nor new."""
    lost: set[tuple[str, str]] = set()
    gained: set[tuple[str, str]] = set()
    for _, *sides in read:
        old, new = (
            {o.identity for o in (*side.settings, *(o for c in side.commands for o in c.options))}
            for side in sides
        )
        lost |= old - new
        gained |= new - old
    # Tests that one command now leaves out, and that another now picks, still run.
    picked = {("drops-names", name) for effect, name in gained if effect == "picks-names"}
    return (lost | picked) & gained


def _settings_to_compare(
    sides: Sides, moved: set[tuple[str, str]], runs: Runs
) -> tuple[list[Option], list[Option]]:
    file, old, new = sides
    in_commands = {o.identity for side in (old, new) for c in side.commands for o in c.options}
    before, after = (
        [o for o in side.settings if o.identity not in moved and o.identity not in in_commands]
        for side in (old, new)
    )
    if file.old_text is None:  # a first settings file picks its tests, and narrows nothing
        return [], [option for option in after if option.effect.startswith("drops")]
    if file.new_text is None:
        floors = [option for option in before if option.effect == "floor"]
        return [] if runs.went_with_its_package(file) or runs.has_new_floor else floors, []
    return before, after


def _compare(
    file: FileChange,
    place: str,
    before: Sequence[Option],
    after: Sequence[Option],
    judges: dict[Effect, Judge],
) -> Iterator[Hit]:
    if any(_fails_on_a_retried_pass(option) for option in after):
        after = [option for option in after if option.effect != "retries"]
    old, new = (grouped(side, _kind) for side in (before, after))
    for kind in {**old, **new}:
        was, now = ([option.value for option in side[kind]] for side in (old, new))
        effect = kind[0]
        looser = dict.fromkeys(judges[effect](was, now)) if was != now else {}
        if written := next((option for option in new[kind] if option.value in looser), None):
            yield _written(file, place, written, list(looser))
        elif gone := next((option for option in old[kind] if option.value in looser), None):
            needle = gone.value if effect == "picks-paths" else gone.name
            yield _removed(file, place, _DESCRIPTIONS.get(effect, "left-out"), needle, gone.line)


def _fails_on_a_retried_pass(option: Option) -> bool:
    name = option.name.lower().replace("-", "")
    return name in FAIL_ON_A_RETRIED_PASS and option.value == "true"


def _kind(option: Option) -> tuple[Effect, str]:
    return option.effect, option.name if option.effect in _NAMED else ""


def _written(file: FileChange, place: str, option: Option, values: list[str]) -> Hit:
    is_switch = option.value.lower() in ("true", "false")
    line = added_line(file, option.line, option.name if is_switch else option.value, option.name)
    rule = "added-retry" if option.effect == "retries" else "narrowed-tests"
    shown = option.name if is_switch else f"{option.name} {', '.join(values)}"
    hit = Hit(rule, file.path, line, line, place)
    return _described(hit, _DESCRIPTIONS.get(option.effect, "left-out"), shown)


def _removed(file: FileChange, place: str, description: str, needle: str, start: int) -> Hit:
    hit = removal("narrowed-tests", file, start, needle)
    return _described(hit._replace(scope=place), description, needle)


def _described(hit: Hit, description: str, setting: str) -> Hit:
    return hit._replace(
        description=description,
        suggestion="floor" if description == "floor" else "default",
        values={"setting": shorten(one_line(setting), 80)},
    )
