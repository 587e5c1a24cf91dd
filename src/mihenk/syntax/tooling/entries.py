"""Any settings or build file as a flat list of keys and values."""

import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.tooling.formats import Format

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from ast_grep_py import SgNode

    Lists = dict[str, SgNode]

Keys = tuple[str, ...]
PREREQUISITES = "prerequisites"

_PAIRS = ("pair", "block_mapping_pair", "flow_pair")
_LISTS = ("array", "block_sequence", "flow_sequence", "arguments")
_SCALARS = ("string", "number", "true", "false", "regex", "template_string", "identifier")
_CALLS_AS_KEYS = ("globalIgnores",)
_GUARD = "onlyIf"  # its block holds a condition, and no settings
_MAX_DEPTH = 40
_STRING = r"""["']([^"'\n]+)["']"""
_PIECE = r"""(?:"[^"]*"|'[^']*'|[^{};"'])++\{?|\}"""


class Entry(NamedTuple):
    """A place in a list is a key too, written as digits."""

    keys: Keys
    value: str
    line: int = 1  # where the value starts or, if the format's reader does not tell, 1

    @property
    def name(self) -> str:
        return ".".join(key for key in self.keys if not key.isdigit())


def read_entries(text: str, form: Format) -> list[Entry] | None:
    """None for a file that cannot be read, which its own tool will refuse too."""
    with suppress(ValueError, SyntaxError, RecursionError):
        return list(_READERS[form](text))
    return None


def _tree(text: str, grammar: str) -> Iterator[Entry]:
    from ast_grep_py import SgRoot

    root = SgRoot(text, grammar).root()
    return _nodes(root, (), 0, _lists_in(root))


def _lists_in(root: "SgNode") -> "Lists":
    """By name, those that a script keeps in constants."""
    declarations = (each for each in root.named_children() if each.kind() == "lexical_declaration")
    pairs = (
        (n.field("name"), n.field("value")) for each in declarations for n in each.named_children()
    )
    return {
        name.text(): value for name, value in pairs if name and value and value.kind() == "array"
    }


def _nodes(node: "SgNode", keys: Keys, depth: int, lists: "Lists") -> Iterator[Entry]:
    kind = node.kind()
    if kind == "identifier" and keys and node.text() in lists:
        yield from _nodes(lists[node.text()], keys, depth + 1, {})
    elif kind in _SCALARS or kind.endswith("_scalar"):
        if node.text():  # the parser makes one up after a last comma
            yield Entry(keys, _scalar(node.text()), node.range().start.line + 1)
    elif kind in _PAIRS:
        yield from _pair(node, keys, depth, lists)
    elif kind == "member_expression" and re.fullmatch(r"[\w.]+", node.text()):
        yield Entry(keys, node.text(), node.range().start.line + 1)
    elif depth < _MAX_DEPTH:
        children = [child for child in node.named_children() if child.kind() != "comment"]
        if kind == "call_expression" and children[0].text() in _CALLS_AS_KEYS:
            keys = (*keys, children.pop(0).text())
        for index, child in enumerate(children):
            own = (*keys, str(index)) if kind in _LISTS else keys
            yield from _nodes(child, own, depth + 1, lists)


def _pair(node: "SgNode", keys: Keys, depth: int, lists: "Lists") -> Iterator[Entry]:
    if key := node.field("key"):
        own = (*keys, _scalar(key.text()))
        if keys == ("on",):  # a workflow's event needs no value
            yield Entry(own, "", node.range().start.line + 1)
        if value := node.field("value"):
            yield from _nodes(value, own, depth + 1, lists)


def _scalar(text: str) -> str:
    if text.startswith(("|", ">")):
        body = text.partition("\n")[2]
        return "\n" + (body.replace("\n", " \\\n") if text[0] == ">" else body)
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'`":
        return text[1:-1].replace('\\"', '"')
    return text.replace("\n", " \\\n")


def _toml(text: str) -> Iterator[Entry]:
    import tomllib

    return _values(tomllib.loads(text), ())


def _values(value: object, keys: Keys) -> Iterator[Entry]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _values(item, (*keys, key))
    elif isinstance(value, list) and keys[-1] != "addopts" and not keys[-1].isdigit():
        for index, item in enumerate(value):
            yield from _values(item, (*keys, str(index)))
    elif isinstance(value, list):  # the words of one command
        words = [str(word) for word in value]
        yield Entry(keys, " ".join(w if w.startswith("-") else shlex.quote(w) for w in words))
    else:
        yield Entry(keys, str(value))


def _ini(text: str) -> Iterator[Entry]:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(f"[*]\n{text}")  # EditorConfig has keys above its sections
    except (configparser.Error, AttributeError) as error:  # the latter: a value under a bare key
        raise ValueError from error
    for section in parser.sections():
        for key, value in parser[section].items():
            yield Entry((section, key), value or "")


def _xml(text: str) -> Iterator[Entry]:
    from xml.etree.ElementTree import fromstring

    return _elements(fromstring(text.lstrip()), ())


def _elements(element: "Element", keys: Keys) -> Iterator[Entry]:
    keys = (*keys, element.tag.rpartition("}")[2])
    # Maven names a plugin in a child of its element.
    if keys[-1] == "plugin":
        keys = (*keys, element.findtext("{*}artifactId", ""))
    for name, value in element.items():
        yield Entry((*keys, name), value)
    if value := (element.text or "").strip():
        yield Entry(keys, value)
    for child in element:
        yield from _elements(child, keys)


def _make(text: str) -> Iterator[Entry]:
    target, variables = "", {"MAKE": "make", **_make_variables(text)}
    for number, line in logical_lines(text):
        if line.startswith(("\t", " ")):
            recipe = re.sub(
                r"(?<!\$)\$[({](\w+)[)}]", lambda use: variables.get(use[1], use[0]), line
            )
            yield Entry(("scripts", target), recipe, number)
        elif rule := re.match(r"([\w./ -]+):(?!=)", line):
            target = rule[1].strip()
            # The colon keeps a target's name from being taken for a setting's.
            yield Entry((PREREQUISITES, f"{target}:"), line[rule.end() :].partition("#")[0], number)
        elif variable := re.match(r"(\w+)\s*[:?+]?=(.*)", line):
            yield Entry((variable[1],), variable[2].strip(), number)


def _make_variables(text: str) -> dict[str, str]:
    """Those of flags or a program, less what a conditional adds. One set twice is not known."""
    parts: dict[str, list[tuple[str, str]]] = {}
    depth = 0
    for _, line in logical_lines(text):
        depth += bool(re.match(r" *ifn?(def|eq)\b", line)) - bool(re.match(r" *endif\b", line))
        if not depth and (found := re.match(r"(\w+)\s*([:?+]?)=([^#]*)", line)):
            parts.setdefault(found[1], []).append((found[2], found[3].strip()))
    known = {name: own for name, own in parts.items() if all(how == "+" for how, _ in own[1:])}
    values = {name: " ".join(value for _, value in own).strip() for name, own in known.items()}
    # `GOTEST = $(GO) test`
    inner = {name: value for name, value in values.items() if re.fullmatch(r"[\w-]+", value)}
    whole = {
        n: re.sub(r"\$\((\w+)\)", lambda m: inner.get(m[1], m[0]), v) for n, v in values.items()
    }
    return {n: v for n, v in whole.items() if v[:1] in ("", "-") or re.fullmatch(r"[\w -]+", v)}


def _code(text: str) -> Iterator[Entry]:
    """Build scripts and test helpers: `name value`, `name = value` and `name(value)` in blocks."""
    blocks: list[tuple[int, str]] = []
    for number, indent, code in _statements(text):
        while blocks and blocks[-1][0] >= indent:
            blocks.pop()
        if code.endswith(("{", "|", " do")):
            blocks.append((indent, "-".join(re.findall(r"\w+", code))))
        elif blocks and _GUARD in blocks[-1][1]:
            yield Entry((*(name for _, name in blocks), _GUARD), code, number)
        elif (setting := re.match(r"([\w.]+)[ =(]+(.*)", code)) and len(blocks) < _MAX_DEPTH:
            keys = (*(name for _, name in blocks), *setting[1].removesuffix(".set").split("."))
            for value in re.findall(_STRING, setting[2]) or setting[2].rstrip(");").split(","):
                label, _, amount = value.partition(": ")
                if amount[:1].isdigit():  # `minimum_coverage line: 90, branch: 80`
                    yield Entry((*keys, label.strip()), amount, number)
                else:
                    yield Entry(keys, value.strip(), number)


def _statements(text: str) -> Iterator[tuple[int, int, str]]:
    """Each with its line and its indent. A block on one line is taken apart, as if on several."""
    for number, line in logical_lines(text):
        code, indent = line.strip(), len(line) - len(line.lstrip())
        if code.startswith(("#", "//")):
            continue
        for piece in re.findall(_PIECE, code) if "{" in code[:-1] else filter(None, [code]):
            yield from [(number, indent, piece.strip())] if piece.strip("}; ") else ()
            indent += piece.endswith("{") - (piece == "}")


def _lines(text: str) -> Iterator[Entry]:
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not line.startswith(("#", "!")):
            yield Entry(("lines",), line, number)


def split_words(text: str) -> list[str]:
    text = re.sub(r"\$\{\{.{0,200}?\}\}", "$VALUE", text)
    lexer = shlex.shlex(text, posix=True, punctuation_chars=";&|")
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:  # a quotation that goes on in the next line
        return text.split()


def logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Lines with their numbers, joined where one ends in a backslash."""
    parts: list[str] = []
    for number, line in enumerate(f"{text}\n".split("\n"), 1):
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            yield number - len(parts) + 1, " ".join(parts)
            parts = []


_READERS: dict[str, Callable[[str], Iterator[Entry]]] = {
    # `.eslintrc` and `.nycrc` may be either.
    "json": lambda text: _tree(text, "json" if text.lstrip().startswith(tuple("{[/")) else "yaml"),
    "yaml": lambda text: _tree(text, "yaml"),
    "neon": lambda text: _tree(text.expandtabs(4), "yaml"),
    "script": lambda text: _tree(text, "typescript"),
    "toml": _toml,
    "ini": _ini,
    "xml": _xml,
    "make": _make,
    "shell": lambda text: iter([Entry(("script",), text)]),
    "code": _code,
    "hooks": lambda _text: iter([]),
    "options": lambda text: iter([Entry(("options",), text)]),
    "lines": _lines,
}
