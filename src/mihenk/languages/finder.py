"""From a word's place in the text to its node, at a cost that does not grow with the file."""

from __future__ import annotations

from bisect import bisect_right
from typing import TYPE_CHECKING

from mihenk.languages.tree import end, start
from mihenk.languages.vocabulary import vocabulary_of

if TYPE_CHECKING:
    from collections.abc import Container, Iterable

    from ast_grep_py import SgNode

    from mihenk.languages.language import Language
    from mihenk.languages.model import Assignment

# The most nodes that a grammar puts between a name and the call or statement that it is part of.
_REACH = 6
# So few are quick to list again.
_FEW_CHILDREN = 16
_NAME_KINDS = ("identifier", "name", "constant", "variable")
_WITHIN_A_STEP = ("navigation_suffix", "member_binding_expression", "generic_type")


class Finder:
    def __init__(self, root: SgNode, text: str, language: Language) -> None:
        self.vocabulary = vocabulary_of(text)
        self._root, self._language = root, language
        self._children: dict[SgNode, list[SgNode]] = {}
        self._way: list[tuple[int, int, SgNode]] = []

    def nodes_at(self, offset: int) -> list[SgNode]:
        """The named nodes that hold this character, innermost first."""
        # Lookups come in the order of the text, so most of the last one's way down still holds.
        way = self._way
        while way and not way[-1][0] <= offset < way[-1][1]:
            way.pop()
        nodes = [self._root, *(step[2] for step in way)]
        node = nodes[-1]
        while True:
            if (children := self._children.get(node)) is None:
                children = node.named_children()
                if len(children) > _FEW_CHILDREN:
                    self._children[node] = children
            index = bisect_right(children, offset, key=start)
            if not index or (span := children[index - 1].range()).end.index <= offset:
                return nodes[::-1]
            nodes.append(node := children[index - 1])
            way.append((span.start.index, span.end.index, node))

    def nodes_around(self, offsets: Iterable[int], kinds: Container[str]) -> list[SgNode]:
        """Those of these kinds that hold one of the characters, in order, outer before inner."""
        holders = (node for offset in sorted(set(offsets)) for node in self.nodes_at(offset)[::-1])
        return list(dict.fromkeys(node for node in holders if node.kind() in kinds))

    def is_code(self, offset: int) -> bool:
        """Whether this character is in no comment or string."""
        kind = self.nodes_at(offset)[0].kind()
        return not any(sign in kind for sign in ("comment", "string", "text", "heredoc", "regex"))

    def step_at(self, offset: int) -> SgNode | None:
        """The variable, member or call whose name starts here."""
        language = self._language
        nodes = self.nodes_at(offset)[:_REACH]
        word = nodes[0].text()
        if start(nodes[0]) < offset - 1 or not nodes[0].kind().endswith(_NAME_KINDS):
            return None
        named = called = None
        for node in nodes:
            step = language.step(node)
            if step is None:
                if named and node.kind() not in _WITHIN_A_STEP:
                    break
            elif step.name is None:
                if not step.inner or language.unwrap(step.inner) != named:
                    break
                called = node
            elif called or not step.name.endswith(word) or (step.inner and step.inner == named):
                break
            else:
                named = node
        return called or named

    def assignment_at(self, offset: int) -> Assignment | None:
        """The assignment whose target holds this character."""
        language = self._language
        for node in self.nodes_at(offset)[:_REACH]:
            if node.kind() in language.assignments:
                listed = language.assigned(node)
                return next((a for a in listed if start(a.target) <= offset < end(a.target)), None)
        return None

    def import_statements(self) -> list[SgNode]:
        language = self._language
        offsets = sorted(
            at for word in language.import_words for at in self.vocabulary.offsets(word)
        )
        near = (node for offset in offsets for node in self.nodes_at(offset)[:4])
        return [node for node in dict.fromkeys(near) if node.kind() in language.import_statements]
