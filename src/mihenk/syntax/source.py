"""One file as code. It is parsed on first use, and only the latest files stay parsed."""

from __future__ import annotations

import gc
import sys
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

from mihenk.syntax import grammar_name
from mihenk.syntax.bindings import binding_of
from mihenk.syntax.callees import means
from mihenk.syntax.gaps import remember
from mihenk.syntax.grammar import grammar_of
from mihenk.syntax.packs import packs_in
from mihenk.syntax.parsing import MAX_DEPTH, best_parse
from mihenk.syntax.vocabulary import Vocabulary
from mihenk.syntax.words import words

if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable

    from ast_grep_py import SgNode

    from mihenk.changes import Tree
    from mihenk.syntax.node import Block, Node

T = TypeVar("T")

# A tree takes some 55 times the memory of its text.
_MOST_PARSED_TEXT = 2 * 2**20
_recent: dict[tuple[str, str], Source] = {}  # the one used longest ago comes first
_text_in_memory = 0  # of those, and of any that wait for the collector
_START = attrgetter("start")
_REFERENCES = ("name", "member", "module")

# Each level of a tree takes a few calls to lower or to read.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 10 * MAX_DEPTH))


class Source:
    def __init__(self, path: str, text: str, language: str, project: Tree | None) -> None:
        self.path, self.text, self.project = path, text, project
        self.grammar = grammar_of(language)(self)
        self.packs = packs_in(self.grammar.packs)
        self.vocabulary = Vocabulary(text)
        self._worked_out: dict[object, Any] = {}

    @cached_property
    def tree(self) -> SgNode:
        """May raise UnreadableError."""
        tree, gaps = best_parse(self.path, self.text, type(self.grammar))
        remember(self.path, self.text, gaps)
        return tree

    @cached_property
    def root(self) -> Block:
        root = self.grammar.block(self.tree)
        root.start, root.end = 0, len(self.text)
        return root

    def once(self, work: Callable[..., T], *args: object) -> T:
        """`work(self, *args)`, which is kept for as long as this file is."""
        if (key := (work, args)) not in self._worked_out:
            self._worked_out[key] = work(self, *args)
        result: T = self._worked_out[key]
        return result

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def offset_of(self, line: int) -> int:
        return self._line_starts[min(line, len(self._line_starts)) - 1]

    def listed(self, name: str) -> Collection[str]:
        """One of the packs' plain lists."""
        return self.packs.lists.get(name, ())

    def has_word(self, name: str, listed: str, part: slice = slice(None)) -> bool:
        """Whether a word of the name, or of that part of its words, is in one of those lists."""
        known = self.packs.lists.get(listed)
        return known is not None and not known.keys().isdisjoint(words(name)[part])

    def at(self, offset: int) -> Node:
        """The innermost node that holds this character."""
        node: Node = self.root
        while True:
            parts = node.parts
            if len(parts) > 12 and node.kind in ("block", "list", "map"):
                index = bisect_right(parts, offset, key=_START)
                parts = parts[max(index - 1, 0) : index]
            for part in reversed(parts):
                if part.start <= offset < part.end:
                    node = part
                    break
            else:
                return node

    def offsets(self, word: str, within: Node | None = None) -> list[int]:
        if within is None:
            return self.vocabulary.offsets(word)
        return self.vocabulary.between(word, within.start, within.end)

    def mentions(self, *meanings: str) -> bool:
        """Whether the file has the words for any such call. Nothing is parsed."""
        return any(self.packs.words_for(meaning, self.vocabulary) for meaning in meanings)

    def uses(self, meaning: str, where: Callable[[int], object] | None = None) -> list[Node]:
        """The calls, members and names with this meaning, in order.

        `where` may rule a place out by its text alone, which spares reading the code around it.
        """
        found = self.named(self.packs.words_for(meaning, self.vocabulary), where)
        return [node for node in found if means(node, meaning)]

    def calls(self, meaning: str, where: Callable[[int], object] | None = None) -> list[Node]:
        return [node for node in self.uses(meaning, where) if self.is_call(node)]

    def named(
        self, names: Iterable[str], where: Callable[[int], object] | None = None
    ) -> list[Node]:
        """What is called or read under these names, or under any other that is given to them."""
        found: dict[Node, None] = {}
        pending = list(seen := set(names))
        while pending:
            for offset in self.offsets(pending.pop()):
                if where and not where(offset) and not self._may_be_renamed(offset):
                    continue
                node = self.at(offset)
                if (alias := _alias(node)) and alias not in seen:
                    seen.add(alias)
                    pending.append(alias)
                if node.kind in _REFERENCES and (step := _step(node, offset)):
                    found[step] = None
        return sorted(found, key=lambda node: (node.start, node.end))

    def is_call(self, node: Node) -> bool:
        if node.kind != "name" or not self.grammar.has_bare_calls:
            return node.kind == "call"
        return binding_of(node) is None

    @cached_property
    def advice(self) -> list[str]:
        """The names of the advice that fits this file, the most particular first."""
        fitting = (a for a in self.packs.advice if any(sign in self.text for sign in a["signs"]))
        return [*(each["name"] for each in fitting), self.grammar.language]

    def _may_be_renamed(self, offset: int) -> bool:
        line = self.text[max(offset - 60, 0) : offset + 60]
        return " as " in line and ("import" in line or "use " in line)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]


def _alias(node: Node) -> str:
    """The `nap` of `nap = time.sleep`, `import sleep as nap` or `{ sleep: nap } = timers`."""
    holder = node.parent
    if node.kind == "pair" and holder and holder.parent and holder.parent.kind == "assign":
        return node.parts[0].name if holder.parent.parts[0] is holder else ""
    if holder and holder.kind == "assign" and node.kind in _REFERENCES:
        target = holder.parts[0]
        return target.name if target.kind == "name" and target is not node else ""
    return ""


def _step(node: Node, offset: int) -> Node | None:
    """The call of the name that stands at this offset, or the name where it is only read."""
    holder = node.parent
    if node.kind == "member" and offset < node.parts[0].end:
        return None
    if node.kind == "module" and holder and holder.kind == "assign":
        return None
    if holder and holder.parts[0] is node:
        if holder.kind == "call":
            return holder
        if holder.kind == "assign" and node.kind == "name":
            return None
    return node


def source_of(path: str, text: str, project: Tree | None = None) -> Source | None:
    """None in a language that we do not read. `project` is where its imports are looked up."""
    language = grammar_name(path)
    if language is None:
        return None
    source = _recent.pop((path, text), None)
    if source is None or project not in (None, source.project):
        _make_room(len(text))
        source = Source(path, text, language, project)
    _recent[path, text] = source
    return source


def release(path: str, text: str) -> None:
    """For a file that is done with. Its nodes are still young, and so are quick to collect."""
    if _recent.pop((path, text), None):
        gc.collect(1)


def _make_room(needed: int) -> None:
    """All go at once, which leaves the collector little to walk that it cannot free.

    The latest stays if it fits, as it may be the other side of the same file.
    """
    global _text_in_memory
    if _text_in_memory + needed > _MOST_PARSED_TEXT and _text_in_memory:
        kept = [key for key in list(_recent)[-1:] if len(key[1]) + needed <= _MOST_PARSED_TEXT // 2]
        for key in _recent.keys() - kept:
            del _recent[key]
        _text_in_memory = sum(len(text) for _, text in kept)
        gc.collect()  # nodes refer to each other, and it cannot see how large a tree is
    _text_in_memory += needed
