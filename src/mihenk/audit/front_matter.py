"""A rubric's YAML front matter. It is read as nodes, which know their lines and guess no types."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple, TypeVar

import yaml

from mihenk.errors import MihenkError
from mihenk.text import one_line, shorten, suggest

FORMAT_VERSION = "1"
# Those that a scenario may also have, in place of the rubric's own.
CAPTURE_KEYS = ("viewport", "network_delay", "device", "color_scheme", "reduced_motion", "mock")
KEYS = (
    *("version", "serve", "start", "url", "prepare", "copy", *CAPTURE_KEYS),
    *("login", "scenarios", "gates", "challenge", "source", "protect"),
)
_DEEPEST = 100
_NULL = "tag:yaml.org,2002:null"
_QUOTES = "Text that starts with # or holds ': ' needs quotes, as does ${NAME} inside { }."

Meaning = TypeVar("Meaning")


class Written(NamedTuple):
    """A command, path or pattern, and the place where it stands: `rubric.md:12`."""

    text: str
    where: str


class Value(NamedTuple):
    """The value of `key`, which stands on `line` of the file `name`."""

    key: str
    node: yaml.Node
    name: str
    line: int

    @property
    def where(self) -> str:
        return f"{self.name}:{self.line + 1}"

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error(f"`{self.key}` takes plain text here", _QUOTES)
        if self._is_empty():
            raise self.error(f"`{self.key}` has no value", _QUOTES)
        return str(self.node.value).strip()

    def entries(self) -> list["Value"]:
        """A list's entries. One value alone is a list of one."""
        if not isinstance(self.node, yaml.SequenceNode):
            return [] if self._is_empty() else [self]
        return [self._replace(node=node, line=node.start_mark.line) for node in self.node.value]

    def texts(self) -> tuple[Written, ...]:
        return tuple(Written(entry.text(), entry.where) for entry in self.entries())

    def pairs(self) -> list["Value"]:
        if self._is_empty():
            return []
        if not isinstance(self.node, yaml.MappingNode):
            found = self.node.value if isinstance(self.node, yaml.ScalarNode) else "a list"
            raise self.error(
                f"{self.key} must hold `name: value` lines, not `{shorten(found, 60)}`",
                "Put a colon and a space after each name.",
            )
        keys = (self._replace(node=key, line=key.start_mark.line) for key, _ in self.node.value)
        return [
            key._replace(key=key.text(), node=node)
            for key, (_, node) in zip(keys, self.node.value, strict=True)
        ]

    def fields(self, known: Collection[str]) -> dict[str, "Value"]:
        fields: dict[str, Value] = {}
        for value in self.pairs():
            key = value.key.lower()
            if key not in known:
                hint = suggest(key, known) or f"The keys here are {', '.join(known)}."
                raise value.error(f"unknown key `{shorten(value.key, 60)}`", hint)
            if key in fields:
                raise value.error(f"the key `{key}` is given twice", "Keep one of them.")
            fields[key] = value
        return fields

    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    def is_text(self) -> bool:
        return isinstance(self.node, yaml.ScalarNode) and not self._is_empty()

    def one_of(self, meanings: Mapping[str, Meaning]) -> Meaning:
        if (word := self.text().lower()) not in meanings:
            hint = suggest(word, meanings) or f"Write one of {', '.join(meanings)}."
            raise self.error(f"`{self.key}` cannot be `{shorten(self.text(), 60)}`", hint)
        return meanings[word]

    def verbatim(self) -> str:
        """A selector or typed text, of which YAML must have taken no part for its own syntax."""
        start, end = self.node.start_mark, self.node.end_mark
        source = start.buffer or ""
        lost = re.compile(r"[ \t]+#[^\s#].*").match(source, end.pointer)
        if isinstance(self.node, yaml.ScalarNode) and (self.node.style or not lost):
            return str(self.node.value)
        written = shorten(one_line(source[start.pointer : lost.end() if lost else end.pointer]), 60)
        raise self.error(
            f"`{self.key}: {written}` needs quotes",
            f"YAML takes [ for a list and # for a comment. Write `{self.key}: '{written}'`.",
        )

    def error(self, message: str, hint: str) -> MihenkError:
        return MihenkError(f"{self.where}: {message}", hint)

    def _is_empty(self) -> bool:
        return self.node.tag == _NULL or self.node.value == ""


def split(text: str, name: str) -> tuple[dict[str, Value], str]:
    """The front matter's fields, and the text with those lines blank, so that lines still count."""
    # Below a title, `---` may be a mere rule, so there a known key must follow it.
    opening = re.search(
        rf"(?im)\A\s*---[ \t]*\n|^---[ \t]*\n(?=(?:[ \t]*\n|#.*\n){{0,9}}(?:{'|'.join(KEYS)}):)",
        text,
    )
    if not opening:
        return {}, text
    above = "\n" * text.count("\n", 0, opening.end())
    closing = re.compile(r"(?m)^(?:---|\.\.\.)[ \t]*$").search(text, opening.end())
    if not closing:
        raise MihenkError(
            f"{name}:{len(above)}: the front matter that `---` opens is never closed",
            "End it with another line of three dashes.",
        )
    node = _compose(above + text[opening.end() : closing.start()], name)
    blank = "\n" * text.count("\n", opening.start(), closing.end())
    body = text[: opening.start()] + blank + text[closing.end() :]
    if node is None:
        return {}, body
    front = Value("the front matter", node, name, node.start_mark.line)
    for value in front.pairs():  # a later format has keys that are unknown here
        if value.key.lower() == "version" and value.text() != FORMAT_VERSION:
            raise value.error(
                f"this is version `{value.text()}`, and mihenk reads version {FORMAT_VERSION}",
                "Upgrade mihenk, or correct the version.",
            )
    return front.fields(KEYS), body


def _compose(text: str, name: str) -> yaml.Node | None:
    try:
        _require_shallow(text, name)
        node: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        lines = text.rstrip().split("\n")
        marks = [mark for mark in (error.context_mark, error.problem_mark) if mark]
        # A quote or bracket that is left open comes to light only on a later line.
        left_open = isinstance(error, yaml.scanner.ScannerError) or "flow" in str(error.context)
        line = min(marks[0 if left_open else -1].line, len(lines) - 1)
        raise MihenkError(
            f"{name}:{line + 1}: invalid YAML at `{shorten(lines[line].strip(), 60)}`: "
            f"{error.problem}",
            f"Indent with spaces. {_QUOTES}",
        ) from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise MihenkError(f"{name}:{line}: a control character", "Remove it.") from error
    return node


def _require_shallow(text: str, name: str) -> None:
    depth = 0
    for event in yaml.parse(text, yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _DEEPEST and event.start_mark:
            raise MihenkError(
                f"{name}:{event.start_mark.line + 1}: the front matter nests too deeply",
                f"Keep it within {_DEEPEST} levels.",
            )
