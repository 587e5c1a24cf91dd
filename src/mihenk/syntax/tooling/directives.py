"""Comments and attributes that tell a linter, a type checker or another tool to look away.

A pack's directive is an expression for a `comment` or for `code`, which may end in one of the
placeholders below for the rules that it names. Its `reach` is one of these:

    line     a line or a declaration       head    the same, or the file if no code is above it
    file     the whole file                block   its block, which at the margin is the file
    onward   up to `until`, or the end     opt-in  it turns checks on for the file

One with no reach is narrow by nature, or is not a linter's or type checker's.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from mihenk.syntax.tooling.tools import tools
from mihenk.text import split_lines

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from ast_grep_py import SgNode

Reach = Literal["file", "lines", "opt-in", ""]

_NAME = r"[@\w][\w/@.:-]*"
_PLACEHOLDERS = {
    "{codes}": r"(?:[ \t]*[:=(\[][\w \t,./@:=-]{0,200})?",
    "{names}": rf"(?:[ \t]+{_NAME}(?:[ \t]*,[ \t]*{_NAME}){{0,20}})?",
    "{arguments}": r"[^)\n]{0,200}",
    "{rest}": r"[^\n]{0,200}",
}
# A block comment's directive may stand on a line of its own.
_COMMENT_START = r"(?:#|//|/\*\*?|<!--|^[ \t]*\*|^(?=[ \t]*(?:es|style)lint-))[ \t]*"
_EVERYTHING = ("all", "warnings", "clippy::all")
_GRAMMARS = {
    **dict.fromkeys(("js", "jsx", "mjs", "cjs", "tsx"), "tsx"),
    **dict.fromkeys(("ts", "mts", "cts"), "typescript"),
    "py": "python",
    "pyi": "python",
    "rb": "ruby",
    "rake": "ruby",
    "kt": "kotlin",
    "kts": "kotlin",
    "rs": "rust",
    "cs": "csharp",
    "go": "go",
    "java": "java",
    "php": "php",
}
_TEXT_KINDS = ("string", "heredoc", "nowdoc", "jsx_text", "regex")


class Directive(NamedTuple):
    tool: str
    marker: str  # as it is written, with the rules that it names
    line: int
    column: int
    code: str  # the whole line
    is_comment: bool
    names: frozenset[str] = frozenset()  # none, if it is for every rule
    reach: Reach = ""


def suppressions_in(text: str) -> list[Directive]:
    """Every tool's, in a file of any kind and wherever they stand: an eager reading."""
    return [
        directive
        for directive, form in _matches(split_lines(text), "")
        if form.get("reach") != "opt-in" and form.get("fails_a_round", True)
    ]


def directives_in(path: str, text: str) -> list[Directive]:
    """Those of the linters and type checkers of the file's language, each with its reach."""
    lines, lowered = split_lines(text), text.lower().split("\n")
    first_code = next((n for n, each in enumerate(lines, 1) if re.match(r"\s*[^\s#/*]", each)), 1)

    @cache
    def last_line_with(words: str) -> int:
        return max((n for n, each in enumerate(lowered, 1) if words in each), default=0)

    def reach_of(found: Directive, form: Mapping[str, Any]) -> Reach:
        line = lines[found.line - 1]
        is_trailing = line[found.column] == "#" and bool(line[: found.column].strip())
        is_ended = "until" in form and last_line_with(form["until"]) > found.line
        is_for_the_file = {
            "file": True,
            "head": found.line < first_code,
            "block": found.column == 0 and not is_ended,
            "onward": not (is_trailing or is_ended),
        }
        if form["reach"] == "opt-in":
            return "opt-in"
        return "file" if is_for_the_file.get(form["reach"]) else "lines"

    found = _matches(lines, _extension(path) or ".")
    return [each._replace(reach=reach_of(each, form)) for each, form in found if "reach" in form]


def only_mentioned(path: str, text: str, directives: list[Directive]) -> set[Directive]:
    """Those that stand in a string, or in the middle of a comment about something else."""
    lines, grammar = split_lines(text), _GRAMMARS.get(_extension(path))
    quoted = {
        each for each in directives if lines[each.line - 1][: each.column].endswith(tuple("`'\""))
    }
    if not grammar or not directives:
        return quoted
    from ast_grep_py import SgRoot

    root, children = SgRoot(text, grammar).root(), cache(lambda node: node.children())

    def is_mention(found: Directive) -> bool:
        line, node = lines[found.line - 1], root
        place = found.line - 1, len(line) - len(line[found.column :].lstrip())
        while "comment" not in node.kind() and children(node):
            node = children(node)[max(bisect_right(children(node), place, key=_start) - 1, 0)]
        if "comment" not in node.kind():
            kinds = (each.kind() for each in (node, node.parent() or node))
            return found.is_comment or any(word in kind for kind in kinds for word in _TEXT_KINDS)
        is_first = _start(node) == place or not line[: found.column].strip()
        return not (found.is_comment and (is_first or node.text().startswith("#")))

    return quoted | set(filter(is_mention, directives))


def _start(node: SgNode) -> tuple[int, int]:
    start = node.range().start
    return start.line, start.column


def _extension(path: str) -> str:
    return path.rpartition(".")[2].lower()


def _matches(lines: list[str], extension: str) -> Iterator[tuple[Directive, Mapping[str, Any]]]:
    pattern, forms = _table(extension)
    for number, line in enumerate(lines if forms else (), 1):
        code = ""
        for match in pattern.finditer(line):
            group = match.lastgroup or ""
            tool, form = forms[group]
            listed = match[f"{group}_names"] if f"{group}_names" in pattern.groupindex else ""
            names = {each.strip(":") for each in re.findall(_NAME, listed.partition("//")[0])}
            if any(each.lower() in (*_EVERYTHING, *form.get("all", ())) for each in names):
                names = set()
            marker, code = " ".join(match[group].split()), code or line.strip()
            place = number, match.start(), code, "comment" in form
            yield Directive(tool, marker, *place, frozenset(names)), form


@cache
def _table(extension: str) -> tuple[re.Pattern[str], dict[str, tuple[str, Mapping[str, Any]]]]:
    """One expression for the tools of this language, or with none given for all."""
    chosen = (tool for tool in tools().values() if not extension or extension in tool.extensions)
    listed = [(tool.name, form) for tool in chosen for form in tool.directives]
    forms = {f"d{number}": each for number, each in enumerate(listed)}

    def choices(kind: str) -> str:
        groups = (_group(name, form[kind]) for name, (_, form) in forms.items() if kind in form)
        return "|".join(groups) or "(?!)"

    return re.compile(f"(?i:{_COMMENT_START}(?:{choices('comment')}))|{choices('code')}"), forms


def _group(name: str, expression: str) -> str:
    for placeholder, names in _PLACEHOLDERS.items():
        expression = expression.replace(placeholder, f"(?P<{name}_names>{names})")
    return f"(?P<{name}>{expression})"
