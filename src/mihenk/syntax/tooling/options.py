"""What the flags of a command and the keys of a settings file do, going by the packs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import Literal, NamedTuple, cast, get_args

from mihenk.syntax.tooling.entries import Entry, Keys, split_words
from mihenk.syntax.tooling.formats import format_of
from mihenk.syntax.tooling.tools import Tool, expanded, tools

# How far a run reaches, beyond its choice of tests.
ReachEffect = Literal[
    "covers",  # one more thing that it runs for: every package, a feature, a value of a matrix
    "drops-variants",  # leaves a value out of a matrix
    "picks-changes",  # starts only for a change to these files
    "drops-changes",  # does not start for a change to only these
]
RunEffect = Literal[
    ReachEffect,
    "drops-paths",  # leaves out the files that it names
    "drops-names",  # leaves out tests by name, tag or group
    "picks-paths",  # runs only these files
    "picks-names",  # runs only these names, tags or groups
    "drops-all",  # a switch: some or all tests do not run
    "tolerates",  # a switch: a failure does not fail the run
    "insists",  # a switch that must stay on
    "fails-retried",  # the same, and under it a retry hides nothing
    "floor",
    "ceiling",
    "unmeasured",  # leaves the files that it names out of the coverage
    "retries",
    "hook-drops",  # code that drops or skips tests
    "hook-passes",  # code that turns a failure into a pass
]
CheckEffect = Literal[
    "disables",  # a switch: the checker finds nothing, or fails nothing
    "relaxes",  # a switch: it finds less
    "requires",  # a switch: it finds more
    "part-of-strict",  # the same, and `strict` turns it on
    "drops-rules",
    "drops-errors",  # known errors that are passed over, by their text
    "picks-rules",
    "drops-files",
    "picks-files",
    "level",  # one of the pack's `levels`
    "limit",  # a higher number finds less
    "allowance",  # how many errors are passed over
    "inherits",  # more settings come from there
]
Effect = RunEffect | CheckEffect
EFFECTS: tuple[Effect, ...] = (*get_args(RunEffect), *get_args(CheckEffect))
SWITCHES = (
    *("drops-all", "tolerates", "insists", "fails-retried"),
    *("disables", "relaxes", "requires", "part-of-strict"),
)
_OPPOSITE: dict[Effect, Effect] = {"picks-files": "drops-files", "picks-paths": "drops-paths"}
# What a script may be taken to hand on, without knowing its runner.
_HANDED_ON = ("drops-paths", "drops-names", "picks-names", "tolerates", "floor", "retries")
_LONGEST_NAME = 300
_MOST_SCOPES = 50
_BREAK = "\x1f"  # between two keys, each of which may hold dots
# The block of an `if` in a build script. To be in CI is no real condition.
_CONDITION = rf"{_BREAK}(else-)?if-(?!true{_BREAK}|[^{_BREAK}]*CI\b)"
_KEY_PARTS = {
    "**.": f"(?:.*{_BREAK})?",
    "**": ".*",
    "*": f"[^{_BREAK}]*",
    ".": f"[.{_BREAK}]",
    "_": "[-_]",
    "-": "[-_]",
    "<rule>": f"(?P<rule>[^{_BREAK}]+)",
    "<path>": f"(?P<path>[^{_BREAK}]+)",
}


class Option(NamedTuple):
    effect: Effect
    name: str
    value: str
    line: int
    tool: str = ""
    key: str = ""  # the whole dotted name of a setting
    rule: str = ""  # the checker's rule that it is about
    scope: str = ""  # the files, module or target that it holds for
    # What, other than the tests themselves, decides whether a hook acts.
    depends_on: Literal["", "variable", "machine"] = ""

    @property
    def identity(self) -> tuple[str, str]:
        """The same as a flag and as a setting."""
        value = self.value.lower()
        name = "".join(filter(str.isalpha, self.name.lower())) if value in ("true", "false") else ""
        return self.effect, name + value


class _Meaning(NamedTuple):
    effect: Effect
    name: str
    only_value: str

    def value_of(self, written: str) -> str | None:
        if not self.only_value:
            return written
        if not fnmatchcase(written.lower(), self.only_value):
            return None
        return "true" if self.effect in SWITCHES else written


def meanings(table: Mapping[str, Sequence[str]]) -> list[_Meaning]:
    return [
        _Meaning(effect, name, value.lower())
        for effect in EFFECTS
        for name, _, value in (each.partition("=") for each in expanded(table.get(effect, ())))
    ]


def flag_options(tool: Tool, words: Sequence[str], line: int) -> Iterator[Option]:
    """The options among a command's words, and its targets as one with no name."""
    flags, previous = _flags(tool.name), ""
    for word, following in zip(words, [*words[1:], ""], strict=False):
        name, equals, written = word.partition("=")
        for meaning in flags.get(name, ()):
            is_bare = meaning.effect in SWITCHES and not meaning.only_value
            value = meaning.value_of(written if equals else "true" if is_bare else following)
            value = name if meaning.effect == "covers" and not meaning.only_value else value
            if value is not None:
                yield from _each(Option(meaning.effect, name, value, line, tool.name), tool)
        if tool.targets and _is_target(tool, word, previous):
            yield Option(cast(Effect, tool.targets), "", word, line, tool.name)
        previous = word


@cache
def _flags(name: str) -> dict[str, list[_Meaning]]:
    tool = tools()[name]
    others = (each for other in tool.hands_flags_to for each in meanings(tools()[other].flags))
    flags = {each.name: [each] for each in others if each.effect in _HANDED_ON}
    for each in meanings(tool.flags):
        flags.setdefault(each.name, []).append(each)
    return flags


def _is_target(tool: Tool, word: str, previous: str) -> bool:
    if not re.fullmatch(r"[\w./*][\w./*:{},-]*", word):
        return False
    known = _flags(tool.name).get(previous, ())
    if any(each.effect not in ("insists", "covers") or each.only_value for each in known):
        return False
    takes_a_value = not known and previous.startswith("-") and "=" not in previous
    if takes_a_value and not re.fullmatch(
        r"-[vqxs]+|--?(cover|coverage|ci|verbose|locked|)", previous
    ):
        return False
    if tool.targets == "picks-paths":
        return "/" in word or "test" in word or "spec" in word
    return not word.isdigit() and previous not in (">", ">>", "2>")


def setting_options(file_name: str, entries: Sequence[Entry]) -> Iterator[Option]:
    names = [_BREAK.join(key for key in entry.keys if not key.isdigit()) for entry in entries]
    found: dict[tuple[int, str, str], list[Option]] = {}
    for tool, table, section in _tables(file_name.lower()):
        scopes = _scopes(entries, table.get("scopes", ()))
        for index, (entry, name) in enumerate(zip(entries, names, strict=True)):
            if len(name) < _LONGEST_NAME and (
                options := _options(tool, table, section, entry, name)
            ):
                keys = (entry.keys[:end] for end in range(len(entry.keys), 0, -1))
                around = next((scopes[each] for each in keys if each in scopes), [""])
                # Two packs may know one key, as `fail_under`.
                found[index, options[0].effect, options[0].name] = [
                    each._replace(scope=each.scope or scope) for each in options for scope in around
                ]
    return (option for key in sorted(found) for option in found[key])


def _options(
    tool: Tool, table: Mapping[str, Sequence[str]], section: str, entry: Entry, name: str
) -> list[Option]:
    inside = _key_pattern(f"{section}.**" if section else "**").fullmatch(name)
    if not inside:
        return []
    listed = _keys(section, *((kind, tuple(keys)) for kind, keys in table.items()))
    last, lowered = name.rpartition(_BREAK)[2], name.lower().replace("_", "-")
    for word, pattern, meaning in listed:
        match = _key_pattern(pattern).fullmatch(name) if word in lowered else None
        if match and isinstance(meaning, str):
            words = split_words(entry.value) if meaning == "flags" else []
            return list(flag_options(tool, words, entry.line))
        if match and isinstance(meaning, _Meaning):
            value = meaning.value_of(entry.value)
            if value is not None and (meaning.effect != "level" or _is_level(tool, entry)):
                about = match.groupdict()
                where = entry.name, about.get("rule", ""), about.get("path", "")
                option = Option(meaning.effect, last, value, entry.line, tool.name, *where)
                is_conditional = meaning.effect.startswith("drops") and re.search(_CONDITION, name)
                return _each(option._replace(depends_on="variable" if is_conditional else ""), tool)
    return []


def _is_level(tool: Tool, entry: Entry) -> bool:
    """In a list, the level comes before the rule's own options."""
    last = entry.keys[-1]
    return entry.value.lower() in tool.levels and (last == "0" or not last.isdigit())


def _each(option: Option, tool: Tool) -> list[Option]:
    """One for each value of a list."""
    values = [option.value]
    is_of_rules = option.effect in ("drops-rules", "picks-rules") and " " not in option.name
    if option.name in tool.lists or (is_of_rules and not option.name.startswith("--rule")):
        # Less comments, and MSBuild's `$(NoWarn)` for the values so far.
        values = re.findall(r"[^\s,;]+", re.sub(r"(?m)(^|\s)#.*|\$\(\w+\)", "", option.value))
    if option.effect in _OPPOSITE and option.value.startswith("!"):
        return [option._replace(effect=_OPPOSITE[option.effect], value=option.value.lstrip("!"))]
    return [option._replace(value=value) for value in values]


def _scopes(entries: Sequence[Entry], names: Sequence[str]) -> dict[Keys, list[str]]:
    """By the item of a list that they stand in."""
    scopes: dict[Keys, list[str]] = {}
    for keys, value, _ in entries if names else ():
        *item, name = (keys[:-1] if keys and keys[-1].isdigit() else keys) or ("",)
        if name in names and item and item[-1].isdigit():
            scopes.setdefault(tuple(item), []).append(value)
    return {item: values[-_MOST_SCOPES:] for item, values in scopes.items()}


def is_own_file(tool: str, path: str) -> bool:
    """Whether it is the tool's main settings file, and shared with no other."""
    name = path.rpartition("/")[2].lower()
    files = (each for table in tools()[tool].settings[:1] for each in _files(tuple(table["files"])))
    return any(_is_named(name, pattern) for pattern, _ in files) and not format_of(path, "")


@cache
def _files(listed: Keys) -> list[tuple[str, str]]:
    """Each name, and the section of that file."""
    parts = (each.partition("#") for each in expanded(listed))
    return [(name.lower(), section) for name, _, section in parts]


@cache
def _tables(file_name: str) -> list[tuple[Tool, Mapping[str, Sequence[str]], str]]:
    return [
        (tool, table, section)
        for tool in tools().values()
        for table in tool.settings
        for section in dict.fromkeys(
            section for name, section in _files(tuple(table["files"])) if _is_named(file_name, name)
        )
    ]


def _is_named(file_name: str, pattern: str) -> bool:
    # Each pattern that is tried in full has to be compiled.
    start, star, _ = pattern.partition("*")
    is_likely = file_name.startswith(start) and file_name.endswith(pattern.rpartition("*")[2])
    return is_likely and fnmatchcase(file_name, pattern) if star else file_name == pattern


@cache
def _keys(section: str, *table: tuple[str, Keys]) -> list[tuple[str, str, _Meaning | str]]:
    """For each key: a word that its name holds, which spares most a pattern, and its meaning."""
    by_kind = dict(table)
    listed: list[tuple[str, _Meaning | str]] = [
        (key, kind) for kind in ("ignored_keys", "flags") for key in expanded(by_kind.get(kind, ()))
    ]
    listed += [(meaning.name, meaning) for meaning in meanings(by_kind)]
    return [
        (
            max(re.split(r"<\w+>|[.*]", key.lower().replace("_", "-")), key=len),
            f"{section}.{key}" if section else key,
            meaning,
        )
        for key, meaning in listed
    ]


@cache
def _key_pattern(key: str) -> re.Pattern[str]:
    parts = re.findall(r"\*\*\.?|<\w+>|.", key)
    return re.compile("".join(_KEY_PARTS.get(p) or re.escape(p) for p in parts), re.I | re.S)
