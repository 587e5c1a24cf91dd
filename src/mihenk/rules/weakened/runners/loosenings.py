"""Comparing commands and runner settings across a change."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from mihenk.changes import Change, FileChange
from mihenk.rules.rule import Hit
from mihenk.rules.weakened.multisets import grouped, unshared
from mihenk.rules.weakened.places import added_line, removal
from mihenk.rules.weakened.runners import Format
from mihenk.rules.weakened.runners.commands import Command, commands_in, steps_in
from mihenk.rules.weakened.runners.entries import read_entries
from mihenk.rules.weakened.runners.options import Effect, Option, setting_options
from mihenk.text import one_line, shorten

_DESCRIPTIONS = {
    **{"tolerates": "failure", "insists": "check", "floor": "floor", "ceiling": "floor"},
    "retries": "setting",
}
# Words that say nothing about which tests a pattern means.
_GENERIC = {"test", "tests", "spec", "specs", "__tests__", "src", "rootdir", "js", "jsx", "ts"}
_GENERIC |= {"tsx", "mjs", "cjs", "mts", "py", "rb", "php", "java", "kt", "class", "cy"}
_NOT_TESTS = (
    r"node_modules|\b(dist|build|out|vendor|coverage|target|te?mp|\.?venv|site-packages|docs?)\b"
    r"|fixture|mock|helper|util|support|example|template|bench|snapshot|setup|\.d\.ts|egg|cache"
    r"|(^|/)\.\w|efaults$|^default|^exclude$"
)


class Side(NamedTuple):
    settings: list[Option]
    commands: list[Command]
    steps: set[str]


class Runners:
    """The files of a change that say how tests are run."""

    def __init__(
        self,
        files: Iterable[tuple[FileChange, Format]],
        change: Change,
        is_test: Callable[[str], bool],
    ) -> None:
        self._change = change
        self._is_test = is_test
        self._files = [
            (file, old, new)
            for file, form in files
            if (old := _read(file.old_path, file.old_text, form))
            and (new := _read(file.path, file.new_text, form))
        ]

    def hits(self) -> Iterator[Hit]:
        """Loosened commands and settings, as hits of `narrowed-tests` and `added-retry`."""
        # A setting or a command that went from one file to another is neither lost nor new.
        lost: list[Option] = []
        gained: list[Option] = []
        arrived: set[bool] = set()
        for _, old, new in self._files:
            lost += _without(old.settings, new.settings)
            gained += _without(new.settings, old.settings)
            arrived |= {command.is_lint for command in _changed(old, new)[1]}
        moved = {_identity(option) for option in lost} & {_identity(option) for option in gained}
        for file, old, new in self._files:
            before, after = (
                [option for option in side.settings if _identity(option) not in moved]
                for side in (old, new)
            )
            if file.old_text is None:  # a first settings file picks its tests, and narrows nothing
                after = [option for option in after if option.effect.startswith("drops")]
            elif file.new_text is None:
                continue
            yield from self._compare(file, "", before, after)
            yield from self._commands(file, old, new, arrived)

    def _commands(
        self, file: FileChange, old: Side, new: Side, arrived: set[bool]
    ) -> Iterator[Hit]:
        gone, come = (grouped(side, lambda c: c.tool) for side in _changed(old, new))
        for tool, commands in come.items():
            is_split = len(commands) > len(gone[tool])
            for was, now in _pairs(gone[tool], commands):
                # Of a command that became several, each may take a share of the tests.
                after = [o for o in now.options if not (is_split and o.effect[:5] in _SHARING)]
                yield from self._compare(file, now.place, was.options, after)
        if new.steps <= old.steps:
            still_run = {(command.place, command.tool) for command in new.commands}
            places = {command.place for command in new.commands}
            tools = {command.tool for command in new.commands}
            for was in (command for commands in gone.values() for command in commands):
                is_spare = was.tool in tools and was.place not in places
                if not (was.is_lint in arrived or (was.place, was.tool) in still_run or is_spare):
                    yield _removed(file, was.place, "command", was.text, was.line)

    def _compare(
        self, file: FileChange, place: str, before: Sequence[Option], after: Sequence[Option]
    ) -> Iterator[Hit]:
        old, new = (grouped(side, _kind) for side in (before, after))
        for kind in {**old, **new}:
            first = (new[kind] or old[kind])[0]
            was, now = ([option.value for option in side[kind]] for side in (old, new))
            looser = self._looser(first.effect, was, now)
            if looser is None:
                continue
            description = _DESCRIPTIONS.get(first.effect, "left-out")
            fresh = next((option for option in new[kind] if option.value in looser), None)
            if fresh is None:
                option = next(option for option in old[kind] if option.value in looser)
                needle = option.value if first.effect == "picks-paths" else option.name
                yield _removed(file, place, description, needle, option.line)
                continue
            is_switch = fresh.value.lower() == "true"
            line = added_line(
                file, fresh.line, fresh.name if is_switch else fresh.value, fresh.name
            )
            shown = fresh.name if is_switch else f"{fresh.name} {', '.join(looser)}"
            rule = "added-retry" if first.effect == "retries" else "narrowed-tests"
            yield _described(Hit(rule, file.path, line, line, place), description, shown)

    def _looser(self, effect: Effect, was: list[str], now: list[str]) -> list[str] | None:
        """The values that loosen an option: new ones, or old ones that are gone."""
        if was == now:
            return None
        known = set(was)
        fresh = [value for value in now if value not in known]
        match effect:
            case "drops-paths":
                same = {_words(value) for value in was}
                found = [v for v in fresh if _words(v) not in same and self._hides_tests(v)]
            case "drops-names":
                found = fresh if len(_terms(now)) > len(_terms(was)) else []
            case "picks-paths":
                found = self._fewer_paths(was, now, fresh)
            case "picks-names":
                found = (fresh or was) if _fewer_names(was, now) else []
            case "drops-all" | "tolerates":
                found = [] if _on(was) else _on(now)
            case "insists":
                found = [] if not _on(was) or set(now) - {"false", "False"} else now or was
            case _:
                found = _looser_numbers(effect, was, now)
        return found or None

    def _hides_tests(self, pattern: str) -> bool:
        if "$" in pattern.rstrip("$/"):
            return False
        words = _words(pattern, generic=True)
        if re.search(_NOT_TESTS, pattern) and not re.search(r"test_|_test|\.test|\.spec", pattern):
            return False
        named = [path for path in self._paths if _matches(words, path)]
        return not named or any(self._was_test(path) for path in named)

    def _fewer_paths(self, was: list[str], now: list[str], fresh: list[str]) -> list[str]:
        old, new = {_words(value) for value in was} or {frozenset()}, set(map(_words, now))
        if not now or len(old) * len(new) > 10_000:
            return []
        lost = {words for words in old if not any(other <= words for other in new)}
        if not lost or not all(any(other <= words for other in old) for words in new):
            return []
        tests = [path for path in self._paths if self._was_test(path)]
        rest = [path for path in tests if not any(_matches(words, path) for words in new)]
        if len(rest) < len(tests) and not any(_matches(w, path) for w in lost for path in rest):
            return []
        return fresh or [value for value in was if _words(value) in lost]

    @cached_property
    def _paths(self) -> list[str]:
        return self._change.after.glob("**")

    @cached_property
    def _new_paths(self) -> set[str]:
        return {file.path for file in self._change.files if file.old_text is None}

    def _was_test(self, path: str) -> bool:
        return path not in self._new_paths and self._is_test(path)


_SHARING = ("picks", "drops")


def _read(path: str, text: str | None, form: Format) -> Side | None:
    entries = read_entries(text, form) if text else []
    if entries is None:
        return None
    settings = list(setting_options(path.rpartition("/")[2], entries))
    return Side(settings, list(commands_in(entries)), steps_in(entries))


def _removed(file: FileChange, place: str, description: str, needle: str, start: int) -> Hit:
    hit = removal("narrowed-tests", file, start, needle)
    return _described(hit._replace(scope=place), description, needle)


def _described(hit: Hit, description: str, setting: str) -> Hit:
    return hit._replace(
        description=description,
        suggestion="floor" if description == "floor" else "default",
        values={"setting": shorten(one_line(setting), 80)},
    )


def _kind(option: Option) -> str:
    """Options of one kind stand in for each other: any way to ignore a failure is as good."""
    named = option.effect in ("floor", "ceiling", "insists", "picks-names", "drops-all")
    return f"{option.effect} {option.name}" if named else option.effect


def _identity(option: Option) -> tuple[str, str]:
    return option.effect, option.value.lower()


def _without(options: list[Option], others: list[Option]) -> list[Option]:
    known = {_identity(option) for option in others}
    return [option for option in options if _identity(option) not in known]


def _changed(old: Side, new: Side) -> tuple[list[Command], list[Command]]:
    """The commands of each side that have no equal on the other."""

    def identity(command: Command) -> Hashable:
        return command.text, tuple(option[:3] for option in command.options)

    return unshared(old.commands, new.commands, lambda c: (c.place, identity(c)), identity)


def _pairs(gone: list[Command], come: list[Command]) -> Iterator[tuple[Command, Command]]:
    """Old and new commands in the same place, in order; or the only one on each side."""
    if len(gone) == len(come) == 1:
        yield gone[0], come[0]
        return
    old = grouped(gone, lambda command: command.place)
    for place, commands in grouped(come, lambda command: command.place).items():
        if len(old[place]) == len(commands):
            yield from zip(old[place], commands, strict=True)


def _words(pattern: str, *, generic: bool = False) -> frozenset[str]:
    """The words that a path must hold to match a glob, a regular expression or a class name."""
    fixed = re.sub(r"<\w+>|\{[^{}]*\}|\([^()]*\)|\[[^\[\]]*\]s?x?|::.*|\\.", " ", pattern.lower())
    words = frozenset(re.findall(r"[^\W_]+", fixed))
    return words - {"class"} if generic else words - _GENERIC


def _matches(words: frozenset[str], path: str) -> bool:
    path = path.lower()
    return all(word in path for word in words)


def _terms(values: list[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(values))) - {"and", "or", "not"}


def _fewer_names(was: list[str], now: list[str]) -> bool:
    if not now or any(re.search(r"\$[\w({]|^\.\*?$|^$", value) for value in now):
        return False
    old, new = (len(re.findall(r"\bnot\b|!|(?<!\w)~", " ".join(side))) for side in (was, now))
    return not was or new > old or (new == old == 0 and _terms(now) < _terms(was))


def _on(values: list[str]) -> list[str]:
    return [value for value in values if value.lower() == "true"]


def _looser_numbers(effect: Effect, was: list[str], now: list[str]) -> list[str]:
    old, new = (
        {float(found[0]): value for value in side if (found := re.match(r"-?\d*\.?\d+", value))}
        for side in (was, now)
    )
    if now and not new:  # worked out at run time
        return []
    if effect == "retries":
        return [new[max(new)]] if new and max(new) > max(old, default=0) else []
    if not old or not new:
        return [value for number, value in old.items() if number > 0 or effect == "ceiling"]
    if effect == "ceiling":
        return [new[max(new)]] if max(new) > max(old) else []
    lowered = [n for n in new.keys() - old.keys() if n < max(old.keys() - new.keys(), default=n)]
    raised = min(new) > min(old) and max(new) >= max(old)
    return [] if raised else [new[number] for number in sorted(lowered)]
