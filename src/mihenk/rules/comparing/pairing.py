"""Which test after a change is which test before it, through renames and moves."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property, partial

from mihenk.changes import FileChange
from mihenk.rules.comparing.other_cases import cannot_stand_for
from mihenk.rules.comparing.units import Unit, Version, version_of
from mihenk.rules.comparing.words import bare, terms
from mihenk.rules.rule import Project
from mihenk.syntax import language_name

# The share of their words, rare ones counting for more, that two versions of a test must have
# in common: anywhere in the change, and where one stands in the other's place.
_ALIKE = 0.6
_ALIKE_IN_PLACE = 0.3
# A word in more tests than this does not point at any of them, which also keeps the search linear.
_COMMON = 20


class Pairing:
    """Sets each unit's `twin`."""

    def __init__(
        self, files: Sequence[FileChange], before: Project, after: Project, *, source_changes: bool
    ) -> None:
        self._before, self._after = before, after
        self.cannot_stand_for = partial(cannot_stand_for, source_changes=source_changes)
        self.old: list[Version] = []
        self.new: list[Version] = []
        for old, new in map(self._read, files):
            self.old += [old] if old else []
            self.new += [new] if new else []
        if any(unit.is_case for unit in _single(self.old)):
            self._follow_moves()

    @cached_property
    def edited(self) -> list[tuple[Unit, Unit]]:
        """Each old unit whose text has changed, or a value that it uses, with its twin."""
        versions = (*self.old, *self.new) if self.old else ()
        users = {unit for version in versions for unit in version.users_of_changed_values}
        units = (unit for version in self.old for unit in version.units)
        return [
            (was, now)
            for was in units
            if (now := was.twin) and (was.text != now.text or was in users or now in users)
        ]

    def _read(self, file: FileChange) -> tuple[Version | None, Version | None]:
        new = version_of(file, self._after, is_old=False)
        is_still_a_test = file.new_text and self._after.start_of_tests(file.path, file.new_text)
        if is_still_a_test and new is None and language_name(file.path):
            return None, None  # unreadable, so nothing is known of its tests
        if new and _only_gains_units(new):
            # Most changes only add tests, and need no look at the old side.
            new.keep_only_new_units()
            return None, new
        if new:
            new.read_changed_bodies()
        if old := version_of(file, self._before, is_old=True):
            old.read_changed_bodies()
        if old and new:
            _match(old.units, new.units, lambda unit: (unit.qualified_name, unit.text))
            # Where a suite is renamed, or two tests swap their names.
            _match(old.units, new.units, lambda unit: unit.text, only_unique=True)
            _match(old.cases, new.cases, lambda unit: unit.tokens, only_unique=True)
            _match(old.units, new.units, lambda unit: unit.qualified_name)
        return old, new

    def _follow_moves(self) -> None:
        old = [unit for unit in _single(self.old) if unit.is_case]
        new = [unit for unit in _single(self.new) if unit.is_case]
        _match(old, new, lambda unit: (bare(unit.name), unit.tokens))
        _match(old, new, lambda unit: (unit.version.file.path, unit.tokens))
        _match(old, new, lambda unit: unit.tokens)
        _match(old, new, lambda unit: (unit.version.file.path, bare(unit.name)), only_unique=True)
        _match(old, new, lambda unit: bare(unit.qualified_name), only_unique=True)
        old, new = ([unit for unit in side if not unit.twin] for side in (old, new))
        live = [unit for unit in old if not unit.is_commented_out]
        for was, now in _likeliest_first(live, new):
            if not (was.twin or now.twin or self.cannot_stand_for(was, now)):
                was.twin, now.twin = now, was


def _only_gains_units(new: Version) -> bool:
    file = new.file
    if file.old_text is None:
        return True
    if file.path != file.old_path or any(hunk.old for hunk in file.hunks):
        return False
    whole = (u for u in new.units if u.is_case or new.lines[u.lines[0] - 1].strip() in u.text)
    gained = [unit for unit in whole if unit.is_all_new and unit.facts.role != "hook"]
    inside = {line for unit in gained for line in range(unit.lines[0], unit.lines[1] + 1)}
    is_between = all(line in inside or not new.lines[line - 1].strip() for line in file.added)
    return is_between and all(unit.facts.is_collected for unit in new.units)


def _single(versions: Sequence[Version]) -> Iterator[Unit]:
    return (unit for version in versions for unit in version.units if not unit.twin)


def _match(
    old: Sequence[Unit],
    new: Sequence[Unit],
    key: Callable[[Unit], Hashable],
    *,
    only_unique: bool = False,
) -> None:
    waiting: defaultdict[tuple[bool, Hashable], deque[Unit]] = defaultdict(deque)
    old = [unit for unit in old if not unit.twin]
    for unit in new if old else ():
        if not unit.twin:
            waiting[unit.is_case, key(unit)].append(unit)
    if only_unique:
        counts = Counter((unit.is_case, key(unit)) for unit in old)
        waiting = defaultdict(deque, {k: q for k, q in waiting.items() if len(q) == 1 == counts[k]})
    for unit in old:
        if queue := waiting.get((unit.is_case, key(unit))):
            unit.twin = queue.popleft()
            unit.twin.twin = unit


def _likeliest_first(old: Sequence[Unit], new: Sequence[Unit]) -> list[tuple[Unit, Unit]]:
    holders = defaultdict(list)
    at_line = {}
    for index, unit in enumerate(new):
        for word in (*unit.words, bare(unit.name)):
            holders[word].append(index)
        at_line[unit.version.file.path, unit.lines[0]] = index
    candidates = []
    for number, unit in enumerate(old):
        file = unit.version.file
        line = file.nearest_line(unit.lines[0])
        in_place = {at_line.get((file.path, line + offset)) for offset in range(-3, 4)}
        rare = [holders[w] for w in (*unit.words, bare(unit.name)) if len(holders[w]) <= _COMMON]
        shared = Counter(index for indexes in rare for index in indexes)
        likely = sorted(shared, key=lambda index: (-shared[index], index))[:5]
        for index in {*likely, *(each for each in in_place if each is not None)}:
            score = likeness(unit, new[index])
            if not _may_be_renamed(unit, new[index]):
                continue
            is_likely = index in in_place or bare(unit.name) == bare(new[index].name)
            if not is_likely and terms([unit.name]).isdisjoint(terms([new[index].name])):
                continue  # a sibling with the same set-up, about something else
            if score >= (_ALIKE_IN_PLACE if is_likely else _ALIKE):
                candidates.append((-score, number, index))
    return [(old[number], new[index]) for _, number, index in sorted(candidates)]


def _may_be_renamed(old: Unit, new: Unit) -> bool:
    """Tests of one file share their set-up and their style, so it takes more than that: a word of
    the title, or something that the old one checked."""
    if not terms([old.name]).isdisjoint(terms([new.name])):
        return True
    was, now = (
        {(claim.written, claim.expected) for claim in unit.body.claims}
        | {claim.subjects for claim in unit.body.claims}
        for unit in (old, new)
    )
    return not was or not was.isdisjoint(now)


def likeness(one: Unit, other: Unit) -> float:
    shared = len(one.words & other.words)
    return shared / (len(one.words) + len(other.words) - shared or 1)
