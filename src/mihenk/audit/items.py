"""A rubric's Markdown: each outermost list item is one thing to judge, with all that it holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from mihenk.audit.front_matter import Written
from mihenk.audit.unused_tags import refuse_unused, tag_in
from mihenk.browser.check_syntax import Check, parse_check
from mihenk.errors import MihenkError
from mihenk.secrets import mask
from mihenk.text import shorten, suggest

MOST_ITEMS = 200
_DEEPEST_LEVEL = 18  # the parser drops what lies below its twentieth
# A comment that is never closed matches to the end, so that it is searched only once.
_CODE_OR_COMMENT = r"(?s)`[^`\n]*`|<!--.*?(?:(?P<comment>-->)|\Z)"


@dataclass(frozen=True)
class Item:
    id: str
    text: str  # without its tags; each nested point is a line of its own
    scenarios: tuple[str, ...]  # those that it holds for
    checks: tuple[tuple[str, Check], ...]  # each with the scenario to measure it in
    commands: tuple[Written, ...]  # of its `run` checks


@dataclass
class Body:
    """Reads the Markdown of the file `name`, whose front matter names these scenarios."""

    name: str
    scenarios: tuple[str, ...]
    title: str = ""
    items: list[Item] = field(default_factory=list)

    def read(self, text: str) -> "Body":
        self._require_closed_comments(text)
        options = {"html": False, "inline_definitions": True}
        markdown = _as_meant(text)
        tokens = MarkdownIt("commonmark", options).parse(markdown)
        for token in tokens:
            if token.level > _DEEPEST_LEVEL and token.map:
                raise MihenkError(
                    f"{self.name}:{token.map[0] + 1}: this nests too deeply", "Flatten the list."
                )
        document = SyntaxTreeNode(tokens)
        self._read_block(document)
        refuse_unused(document, markdown, self.name, self.scenarios)
        if not self.items:
            raise MihenkError(
                f"{self.name}:1: the rubric is empty: it has no list items",
                "Write each thing that must hold as a list item, such as `1. Nothing jumps.`",
            )
        return self

    def _require_closed_comments(self, text: str) -> None:
        """One that is left open would run on to the end of the next, over the checks between."""
        for found in re.finditer(_CODE_OR_COMMENT, text):
            swallowed = found[0].rpartition("<!--")[0] if found["comment"] else ""
            if re.search(r"(?i)(?:check|scenario) ?:", swallowed):
                line = text.count("\n", 0, found.start()) + 1
                raise MihenkError(
                    f"{self.name}:{line}: this comment is not closed before the next, and hides "
                    "a check",
                    "End it with `-->`.",
                )

    def _read_block(self, node: SyntaxTreeNode) -> None:
        if node.type == "list_item":
            self._add_item(node)
        elif node.type == "inline":
            self._read_prose(node)
        elif node.type == "code_block" and re.match(r"\s*(?:[-*+]|\d+[.)])\s", node.content):
            first = shorten(mask(node.content.splitlines()[0]), 40)
            raise MihenkError(
                f"{self._where(node)}: `{first}` is indented so far that it counts as code",
                "Indent it less or, if it is code, fence it with ```.",
            )
        else:
            for child in node.children:
                self._read_block(child)

    def _read_prose(self, inline: SyntaxTreeNode) -> None:
        if key := re.search(r"(?m)^(serve|start|url|scenarios|gates):", inline.content):
            where = self._where(inline, inline.content.count("\n", 0, key.start()))
            raise MihenkError(
                f"{where}: `{key[1]}` stands outside the front matter",
                "Put the keys at the top, between two lines of three dashes.",
            )
        if not self.title and inline.parent and inline.parent.type == "heading":
            self.title = _words(inline)

    def _add_item(self, node: SyntaxTreeNode) -> None:
        if len(self.items) == MOST_ITEMS:
            raise MihenkError(
                f"{self._where(node)}: more than {MOST_ITEMS} items", "Split the rubric in two."
            )
        scenarios: dict[str, None] = {}
        checks: list[tuple[str, Check]] = []
        commands: list[Written] = []
        for named, tags in self._points(node, ()):
            scenarios |= dict.fromkeys(named or (self.scenarios if tags else ()))
            for tag in tags:
                if re.match(r"(?i)run(?:\s|$)", tag.text):
                    commands.append(_command(tag))
                else:
                    check = self._page_check(tag)
                    checks += [(scenario, check) for scenario in named or self.scenarios]
        written = dict.fromkeys([*(check.text for _, check in checks), *(c.text for c in commands)])
        if text := "\n".join(_lines(node)) or ", ".join(written):
            holds_for = tuple(scenarios) or self.scenarios
            number = str(len(self.items) + 1)
            self.items.append(Item(number, text, holds_for, tuple(checks), tuple(commands)))
        elif scenarios:
            raise MihenkError(
                f"{self._where(node)}: this item holds only a `scenario`, so it would not be used",
                "Put the tag on each item that it is for.",
            )

    def _points(
        self, point: SyntaxTreeNode, inherited: tuple[str, ...]
    ) -> Iterator[tuple[tuple[str, ...], list[Written]]]:
        """The named scenarios and the checks of a list item, then of each one within it."""
        parts = list(_parts(point))
        tags = [tag for part in parts if part.type == "inline" for tag in self._tags(part)]
        named = [name for kind, tag in tags if kind == "scenario" for name in self._named(tag)]
        scenarios = tuple(dict.fromkeys(named)) or inherited
        yield scenarios, [tag for kind, tag in tags if kind == "check"]
        for part in parts:
            if part.type == "list_item":
                yield from self._points(part, scenarios)

    def _tags(self, inline: SyntaxTreeNode) -> Iterator[tuple[str, Written]]:
        breaks = 0
        for node in inline.walk():
            breaks += node.type in ("softbreak", "hardbreak")
            if node.type == "code_inline" and (tag := tag_in(node)):
                yield tag[0], Written(tag[1], self._where(inline, breaks))

    def _named(self, tag: Written) -> Iterator[str]:
        known = {name.lower(): name for name in self.scenarios}
        for name in map(str.strip, tag.text.split(",")):
            if name.lower() not in known:
                raise MihenkError(
                    f"{tag.where}: unknown scenario `{name}`",
                    suggest(name, self.scenarios) or "Add it under `scenarios`.",
                )
            yield known[name.lower()]

    def _page_check(self, tag: Written) -> Check:
        check = parse_check(tag.text, tag.where)
        if not self.scenarios:
            raise MihenkError(
                f"{tag.where}: the check `{check.name}` needs a page",
                "Add `serve`, `start` or `url` to the front matter.",
            )
        return check

    def _where(self, node: SyntaxTreeNode, lines_below: int = 0) -> str:
        return f"{self.name}:{(node.map[0] if node.map else 0) + lines_below + 1}"


def without_comments(text: str) -> str:
    """The text less the HTML comments outside its code spans. Every line keeps its number."""

    def blanked(found: re.Match[str]) -> str:
        return found[0] if found["comment"] is None else "\n" * found[0].count("\n")

    return re.sub(_CODE_OR_COMMENT, blanked, text)


def _as_meant(text: str) -> str:
    """Makes items of lines that any reader takes for items, and CommonMark for prose.

    Those are `• Text`, `1.Text`, and a number other than 1 straight below a line of prose.
    """
    text = re.sub(r"(?m)^([ \t]*)[•◦▪●]\s?", r"\1- ", without_comments(text))
    return re.sub(
        r"(?m)^(\d{1,3})([.)])(?: |(?=\t|[^\W\d]))",
        lambda marker: f"{'1'.zfill(len(marker[1]))}{marker[2]} ",
        text,
    )


def _parts(node: SyntaxTreeNode) -> Iterator[SyntaxTreeNode]:
    """A list item's own text and code, and the list items directly within it."""
    for child in node.children:
        if child.type in ("inline", "list_item", "fence", "code_block"):
            yield child
        else:
            yield from _parts(child)


def _lines(point: SyntaxTreeNode, marker: str = "") -> Iterator[str]:
    indent = " " * len(marker)
    for part in _parts(point):
        if part.type == "list_item":
            yield from _lines(part, f"{indent}- ")
        elif text := _words(part) if part.type == "inline" else part.content.strip():
            yield marker + text
            marker = indent


def _words(inline: SyntaxTreeNode) -> str:
    pieces = []
    for node in inline.walk():
        if node.type == "text":
            pieces.append(node.content)
        elif node.type == "code_inline" and not tag_in(node):
            pieces.append(f"`{node.content}`")
        elif node.type in ("softbreak", "hardbreak"):
            pieces.append(" ")
    text = " ".join("".join(pieces).split())
    return re.sub(r"^\[[ xX]?\](?: |$)| ?\(\)$", "", text)  # a task's box; brackets round a tag


def _command(tag: Written) -> Written:
    if command := tag.text[len("run") :].strip():
        return tag._replace(text=command)
    raise MihenkError(f"{tag.where}: the check `run` has no command", "Write `run COMMAND`.")
