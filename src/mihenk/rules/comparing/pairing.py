"""Which test after a change is which test before it, through renames and moves."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property

from mihenk.changes import FileChange
from mihenk.languages import language_name
from mihenk.rules.comparing.units import Unit, Version, version_of
from mihenk.rules.comparing.words import bare, terms

# The share of their words, rare ones counting for more, that two versions of a test must have
# in common: anywhere in the change, and where one stands in the other's place.
_ALIKE = 0.6
_ALIKE_IN_PLACE = 0.3
# A word in more tests than this does not point at any of them, which also keeps the search linear.
_COMMON = 20


class Pairing:
    """Sets each unit's `twin`."""

    def __init__(
        self,
        files: Sequence[FileChange],
        all_files: Sequence[FileChange],
        is_test: Callable[[str], bool],
    ) -> None:
        self._is_test = is_test
        chosen = {file.path for file in files}
        self._others = [file for file in all_files if file.path not in chosen]
        self.old: list[Version] = []
        self.new: list[Version] = []
        for old, new in map(self._read, files):
            self.old += [old] if old else []
            self.new += [new] if new else []
        if any(unit.is_case for unit in _single(self.old)):
            self._follow_moves()

    @cached_property
    def everything_new(self) -> list[Version]:
        """Also the files that only gained lines: what is missing elsewhere may have gone there."""
        return [*self.new, *(new for _, new in map(self._read, self._others) if new)]

    @cached_property
    def edited(self) -> list[tuple[Unit, Unit]]:
        """Each old unit whose text has changed, with its twin, file by file to spare the parser."""
        units = (unit for version in self.old for unit in version.units)
        pairs = [(u, u.twin) for u in units if u.twin and u.text != u.twin.text]
        return sorted(pairs, key=lambda pair: (pair[0].version.path, pair[1].version.path))

    def _read(self, file: FileChange) -> tuple[Version | None, Version | None]:
        is_still_a_test = file.new_text is not None and self._is_test(file.path)
        new = version_of(file, is_old=False) if is_still_a_test else None
        if is_still_a_test and new is None and language_name(file.path):
            return None, None  # unreadable, so nothing is known of its tests
        old = version_of(file, is_old=True) if self._is_test(file.old_path) else None
        if old and new:
            _match(old.units, new.units, lambda unit: (unit.qualified_name, unit.text))
            # Where a suite is renamed, or two tests swap their names.
            _match(old.units, new.units, lambda unit: unit.text, only_unique=True)
            _match(old.cases, new.cases, lambda unit: unit.tokens, only_unique=True)
            _match(old.units, new.units, lambda unit: unit.qualified_name)
        return old, new

    def _follow_moves(self) -> None:
        old = [unit for unit in _single(self.old) if unit.is_case]
        new = [unit for unit in _single(self.everything_new) if unit.is_case]
        _match(old, new, lambda unit: (bare(unit.name), unit.tokens))
        _match(old, new, lambda unit: (unit.version.file.path, unit.tokens))
        _match(old, new, lambda unit: unit.tokens)
        _match(old, new, lambda unit: (unit.version.file.path, bare(unit.name)), only_unique=True)
        _match(old, new, lambda unit: bare(unit.qualified_name), only_unique=True)
        old, new = ([unit for unit in side if not unit.twin] for side in (old, new))
        _match_by_likeness([unit for unit in old if not unit.is_commented_out], new)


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


def _match_by_likeness(old: Sequence[Unit], new: Sequence[Unit]) -> None:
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
            is_likely = index in in_place or bare(unit.name) == bare(new[index].name)
            if not is_likely and terms([unit.name]).isdisjoint(terms([new[index].name])):
                continue  # a sibling with the same set-up, about something else
            if score >= (_ALIKE_IN_PLACE if is_likely else _ALIKE):
                candidates.append((-score, number, index))
    for _, number, index in sorted(candidates):
        if not old[number].twin and not new[index].twin:
            old[number].twin, new[index].twin = new[index], old[number]


def likeness(one: Unit, other: Unit) -> float:
    shared = len(one.words & other.words)
    return shared / (len(one.words) + len(other.words) - shared or 1)
