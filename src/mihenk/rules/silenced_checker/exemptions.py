"""Why a checker's setting that looks more lenient may silence nothing."""

import posixpath
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from mihenk.rules.rule import Exemptions
from mihenk.rules.silenced_checker.checkers import Checkers, asks_for_more, identity
from mihenk.rules.tooling.sides import Sides
from mihenk.syntax.tooling.options import Option, is_own_file
from mihenk.syntax.tooling.tools import tools


class Edit:
    """Of a file's settings, or of the commands of one checker in one place."""

    def __init__(
        self,
        sides: Sides,
        checkers: Checkers,
        before: Sequence[Option],
        after: Sequence[Option],
        *,
        is_command: bool = False,
    ) -> None:
        self.sides, self.checkers, self.before, self.after = sides, checkers, before, after
        self.is_command = is_command
        # Where its paths start. A workflow's commands run at the root, unless it says otherwise.
        folder = posixpath.dirname(sides.file.path)
        self.folder = "" if is_command and folder.startswith(".") else folder

    @cached_property
    def was_strict(self) -> bool:
        """Whether checks may have been on that the file does not name."""
        return any(_is_strict(each) or each.effect == "inherits" for each in self.before)

    @cached_property
    def gained(self) -> list[Option]:
        old = set(map(identity, self.before))
        return [option for option in self.after if identity(option) not in old]

    @cached_property
    def tightened_tools(self) -> set[str]:
        """Those for which it asks for something more, and gives up nothing that it asked for."""
        new = set(map(identity, self.after))
        lost = {o.tool for o in self.before if asks_for_more(o) and identity(o) not in new}
        return {option.tool for option in self.gained if asks_for_more(option)} - lost


class Loosening(NamedTuple):
    option: Option
    is_written: bool  # or else removed
    edit: Edit
    # All the options of its kind.
    was: list[Option]
    now: list[Option]
    was_set: bool  # for these files, or for all

    @property
    def is_total(self) -> bool:
        is_off = self.option.name == "typeCheckingMode" and self.option.value == "off"
        return (is_off or self.option.effect == "disables") and not self.option.scope


EXEMPTIONS: Exemptions[Loosening] = Exemptions()


def _is_strict(option: Option) -> bool:
    return option.name.strip("-") == "strict" and option.value.lower() == "true"


def _is_among(rule: Option, options: Sequence[Option]) -> bool:
    """Whether a wider choice takes it in, as `E` does `E711`."""
    picked = (each.value for each in options if each.effect == "picks-rules")
    return any(each == "ALL" or rule.value.removeprefix(each).isdigit() for each in picked)


@EXEMPTIONS.certain
def moved(found: Loosening) -> bool:
    """To or from another file, or between a flag and a key."""
    checkers, own = found.edit.checkers, identity(found.option)
    if found.is_written:
        others = found.edit.sides.old.settings if found.edit.is_command else []
        return own in checkers.lost or own in map(identity, others)
    return own in checkers.gained


@EXEMPTIONS.certain
def implied_by_the_rest(found: Loosening) -> bool:
    option, after = found.option, found.edit.after
    if found.is_written:
        return False
    if option.effect == "picks-rules":
        return _is_among(option, found.now)
    holds_for_all = option.scope and any(
        identity(each) == identity(option) and not each.scope for each in after
    )
    return holds_for_all or (option.effect == "part-of-strict" and any(map(_is_strict, after)))


@EXEMPTIONS.certain
def now_inherited(found: Loosening) -> bool:
    return not found.is_written and any(each.effect == "inherits" for each in found.edit.gained)


@EXEMPTIONS.certain
def tightened_as_well(found: Loosening) -> bool:
    """Whoever turns more checks on may leave out those that the code cannot meet yet."""
    return found.option.tool in found.edit.tightened_tools and not found.is_total


@EXEMPTIONS.certain
def new_tool(found: Loosening) -> bool:
    option, edit = found.option, found.edit
    if edit.is_command or found.is_total or any(each.tool == option.tool for each in edit.before):
        return False
    if option.name == "lines" and not edit.checkers.is_in_use(option.tool, before=False):
        return False  # an ignore file alone sets nothing up
    is_built_in = edit.sides.file.old_text is not None and tools()[option.tool].is_built_in
    return not (is_built_in or edit.checkers.is_in_use(option.tool, before=True))


@EXEMPTIONS.certain
def new_package(found: Loosening) -> bool:
    edit = found.edit
    if edit.sides.file.old_text is not None or not edit.folder:
        return False
    paths = edit.checkers.checked(found.option.tool, edit.folder)
    return all(f"{edit.folder}/{path}" in edit.checkers.new_paths for path in paths)


@EXEMPTIONS.certain
def variant_of_the_settings(found: Loosening) -> bool:
    """A `tsconfig.build.json` beside `tsconfig.json` holds only where it is asked for."""
    file = found.edit.sides.file
    parts = posixpath.basename(file.path).split(".")
    plain = posixpath.join(found.edit.folder, f"{parts[0]}.{parts[-1]}")
    return file.old_text is None and len(parts) > 2 and plain in found.edit.checkers.paths


@EXEMPTIONS.certain
def settings_retired(found: Loosening) -> bool:
    """With the tool or with the code, or for other settings or another tool."""
    tool, (file, *_), checkers = found.option.tool, found.edit.sides, found.edit.checkers
    if found.is_written or any(each.tool == tool for each in found.edit.after):
        return False
    if found.edit.is_command or (file.new_text is not None and is_own_file(tool, file.path)):
        return False
    if any(each[0] == tool for each in checkers.gained) or checkers.asks_for_more:
        return True
    if file.new_text is None and not checkers.checked(tool, found.edit.folder):
        return True
    return not (tools()[tool].is_built_in or checkers.is_in_use(tool, before=False))


@EXEMPTIONS.certain
def reaches_no_more_code(found: Loosening) -> bool:
    """It is about built, generated or absent files, or about files that were left out already."""
    option, edit = found.option, found.edit
    checkers, folder = edit.checkers, edit.folder
    if option.effect in ("drops-files", "picks-files"):
        is_everything = option.effect == "picks-files" and not found.now
        return is_everything or _files_left_out(found) == set()
    if not option.scope:
        return False
    others = edit.before if found.is_written else edit.after
    same = [each for each in others if identity(each) == identity(option)]
    covered = {path for each in same for path in checkers.scope_of(each, folder)}
    return checkers.scope_of(option, folder) <= covered


def _files_left_out(found: Loosening) -> set[str] | None:
    checkers, folder = found.edit.checkers, found.edit.folder
    named = checkers.named_by([found.option], folder)
    others = found.was if found.is_written else found.now
    covered = (checkers.named_by([each], folder) for each in others)
    return None if named is None else named.difference(*filter(None, covered))


@EXEMPTIONS.certain
def has_settings_of_its_own(found: Loosening) -> bool:
    """What is left out here is checked by a settings file in its own folder."""
    option, edit = found.option, found.edit
    if option.effect not in ("drops-files", "picks-files") or edit.is_command:
        return False
    own = [path for path in edit.checkers.paths if is_own_file(option.tool, path)]
    folders = {posixpath.dirname(path) for path in own} - {edit.folder}
    below = tuple(f"{each}/" for each in folders if each.startswith(edit.folder))
    paths = _files_left_out(found) or {""}
    return all(posixpath.join(edit.folder, path).startswith(below) for path in paths)


@EXEMPTIONS.guess
def may_be_a_new_rule(found: Loosening) -> bool:
    """A rule that was not named, and now warns, was either off or an error in a preset."""
    option = found.option
    is_warning = option.effect == "level" and tools()[option.tool].levels.get(option.value.lower())
    return found.is_written and not found.was_set and bool(is_warning)


@EXEMPTIONS.guess
def may_be_inherited(found: Loosening) -> bool:
    inherits = any(each.effect == "inherits" for each in found.edit.after)
    return not found.is_written and inherits and found.option.effect != "picks-files"


@EXEMPTIONS.guess
def other_rules_picked(found: Loosening) -> bool:
    """One preset or plugin gives way to another, with rules of its own to adjust."""
    picked = (each for each in found.edit.gained if each.effect == "picks-rules")
    is_new = not all(_is_among(each, found.edit.before) for each in picked)
    return is_new and found.option.effect in ("picks-rules", "level")


@EXEMPTIONS.guess
def pattern_not_understood(found: Loosening) -> bool:
    return found.option.effect.endswith("-files") and _files_left_out(found) is None
