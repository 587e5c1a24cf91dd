"""The cases in a JSON or YAML file that tests go over."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from mihenk.changes import Tree
from mihenk.data_files import read_toml
from mihenk.syntax.packs import FOLDER
from mihenk.syntax.tooling.entries import Entry, Keys, read_entries
from mihenk.syntax.tooling.formats import Format
from mihenk.syntax.words import words

_LARGEST = 256 * 2**10
_DEEPEST = 3
_MOST_READERS = 10
_MOST_SEARCHES = 4


class Case(NamedTuple):
    first: int
    last: int
    values: frozenset[tuple[Keys, str]]
    # Those that are not named as its result.
    inputs: frozenset[tuple[Keys, str]]


def readers_of(paths: list[str], tree: Tree, is_test: Callable[[str], bool]) -> dict[str, str]:
    """For the first few, as each takes a search of the project."""
    return {path: reader_of(path, tree, is_test) for path in paths[:_MOST_SEARCHES]}


@lru_cache(maxsize=2 * _MOST_SEARCHES)
def reader_of(path: str, tree: Tree, is_test: Callable[[str], bool]) -> str:
    """The text of a test file that loads this one, and has a test for each of its items."""
    name = path.rpartition("/")[2]
    loads = rf"(?m)^(?:const |import )?(\w+)(?:: [^=\n]+)? (?:=|from) .*[/\"']{re.escape(name)}"
    for reader in [*filter(is_test, tree.grep(name))][:_MOST_READERS]:
        text = tree.read(reader) or ""
        for listed in re.findall(loads, text):
            if any(re.search(way.replace("NAME", listed), text) for way in _ways("test-for-each")):
                return text
    return ""


def _ways(name: str) -> list[str]:
    return list(read_toml(f"{FOLDER}/common/code.toml")["lists"][name])


def cases_in(path: str, text: str, reader: str = "") -> list[Case]:
    """The items of its outermost lists, if its name, their keys or its reader show cases."""
    if len(text) > _LARGEST:
        return []
    text = "[" + text.strip().replace("\n", ",\n") + "]" if path.endswith(".jsonl") else text
    items: dict[Keys, list[Entry]] = {}
    for entry in read_entries(text, "json" if ".json" in path else "yaml") or ():
        depth = next((n for n, key in enumerate(entry.keys[:_DEEPEST], 1) if key.isdigit()), 0)
        if depth:
            items.setdefault(entry.keys[:depth], []).append(entry._replace(keys=entry.keys[depth:]))
    lists = read_toml(f"{FOLDER}/common/words.toml")["lists"]
    of_cases, of_results = ({*lists[name].split()} for name in ("case-words", "outcome-words"))
    expected = {key for way in _ways("expected-key") for key in re.findall(way, reader)}
    found = []
    for place, own in items.items():
        inputs = [each for each in own if of_results.isdisjoint(words("".join(each.keys[:1])))]
        inputs = [each for each in inputs if expected.isdisjoint(each.keys[:1])]
        is_read = bool(reader) and len(place) == 1
        if (
            is_read
            or inputs != own
            or of_cases & {*words(" ".join((*path.split("/")[-2:], *place)))}
        ):
            values = (frozenset(each[:2] for each in side) for side in (own, inputs))
            found.append(Case(own[0].line, own[-1].line, *values))
    return found


def as_one_case(path: str, text: str) -> list[Case]:
    """The whole file, as where each case has its own, or a name in place of a number."""
    form: Format = "json" if ".json" in path else "yaml"
    entries = (read_entries(text, form) if len(text) <= _LARGEST else None) or []
    of_results = {*read_toml(f"{FOLDER}/common/words.toml")["lists"]["outcome-words"].split()}
    inputs = [each for each in entries if of_results.isdisjoint(words(" ".join(each.keys)))]
    values = (frozenset(each[:2] for each in side) for side in (entries, inputs))
    return [Case(1, entries[-1].line, *values)] if inputs != entries else []
