"""Refuses a rubric in which a check or a scenario is written but would not be used.

Such a rubric could be approved with that check never run. So what is in doubt is refused too, with
a word on how to reword it. Only comments, and fenced examples outside the items, may hold one.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from mihenk.browser.check_syntax import CHECKS
from mihenk.errors import MihenkError
from mihenk.text import one_line, split_lines

_KINDS = ("check", "scenario")
_USED = "\0"  # stands for a tag that is used
# These names are also everyday words, as in "Check: text is legible". So in prose they count only
# before what their check takes.
_EVERYDAY = {
    **dict.fromkeys(("visible", "hidden", "focused", "loader"), r" +(?:[#.\[]|\w+[#.\[=:])[\w-]"),
    "accessible": r"(?: +[#.\[]\w| *(?:$|[\n`|]))",
    "text": r" +[\"'\u201c]",
    "count": r" +\d+ +(?:[#.\[]\w|\S+ *(?:$|[\n`|]))",
    "url": r" +(?:[/*#]|https?:)",
}
_ANY_NAME = rf"(?i:{'|'.join(CHECKS)}|run)(?![\w-])"
_NAMES = (f"{name}(?={_EVERYDAY.get(name, '')})" for name in CHECKS)
_NAME = rf"(?i:{'|'.join(_NAMES)}|run)(?![\w-])"
_QUOTES = r"\"'«»\xb4\u2018-\u201f"
# What may stand around a word: quotes, brackets, emphasis and HTML.
_MARKUP = rf"(?:</?\w{{1,10}}>|[ \t{_QUOTES}*_~()\[\]{{}}\\\u200b-\u200f\u2060\ufeff])"
_WORD = r"(?<![^\W_])(?P<word>[^\W\d_]{3,9}+)"
_LABELLED = (
    rf"{_WORD}(?:{_MARKUP}|`){{0,8}}+(?P<sign>[:\uff1a=])"
    rf"(?=(?P<gap>(?:{_MARKUP}|[\s`|>-]){{0,24}}+)(?P<value>[^\s`]{{1,200}}))"
)
_ENDS_A_SENTENCE = rf"(?:^|[\n.!?;|(\[:–—{_USED}]){_MARKUP}*\Z"
_ENDS_HERE = rf"{_MARKUP}{{0,8}}+(?:$|[\n.,;:|`{_USED}]|(?i:check)\b)"
_CHECK_COLUMN = rf"(?im)(?:^|\||<th>){_MARKUP}{{0,8}}+checks?{_MARKUP}{{0,8}}?(?:\||</th>|$)"
_QUOTED = r"'[^']*'|\"[^\"]*\""
_REWORD = "If it is only prose, reword it: leave out the colon or the backticks."


class Passage(NamedTuple):
    """An item or a block outside the items, as one text. Code spans keep their backticks."""

    first_line: int
    text: str
    is_item: bool


def tag_in(code: SyntaxTreeNode) -> tuple[str, str] | None:
    """The kind and the text of a code span that is a tag."""
    word, colon, rest = code.content.partition(":")
    kind = word.strip().lower()
    return (kind, rest.strip()) if colon and kind in _KINDS else None


def refuse_unused(
    document: SyntaxTreeNode, text: str, name: str, scenarios: tuple[str, ...]
) -> None:
    """`document` is the Markdown `text` of the file `name`."""
    for passage in _passages(document, text.split("\n")):
        if found := min(_written(passage.text, scenarios), default=None):
            raise _refusal(passage, *found, name)
    fences = [node for node in document.walk() if node.type == "fence"]
    # Fences pair off in order, so one that is left open turns items into an example.
    if (left_open := next(filter(_is_left_open, fences), None)) and any(
        any(_written(fence.content, scenarios)) for fence in fences
    ):
        raise MihenkError(
            f"{name}:{_line(left_open)}: this fence is never closed, so a check is taken for code",
            f"End each fenced block with {left_open.markup}.",
        )


def _refusal(passage: Passage, position: int, written: str, name: str) -> MihenkError:
    line = passage.first_line + passage.text.count("\n", 0, position)
    where, word = f"{name}:{line}", re.split(r"\W", written)[0]
    if (kind := _kind_of(word.lower())) and kind != word.lower():
        return MihenkError(f"{where}: unknown word `{word}`", f"Did you mean {kind}? {_REWORD}")
    if passage.is_item:
        form = "scenario: NAME" if kind == "scenario" else "check: NAME ..."
        cause, step = "is not a tag", f"Write `{form}` in backticks of its own, in the item's text."
    else:
        cause = "is in no item"
        step = "Move it into an item of a numbered or bulleted list, or fence it as an example."
    return MihenkError(
        f"{where}: `{one_line(written)}` {cause}, so it would not be used", f"{step} {_REWORD}"
    )


def _written(text: str, scenarios: tuple[str, ...]) -> Iterator[tuple[int, str]]:
    """The position and the first words of all that looks like a tag."""
    named = rf"(?i:{'|'.join(map(re.escape, scenarios)) or '(?!)'}){_ENDS_HERE}"
    for label in re.finditer(_LABELLED, text):
        if _is_meant(label, named):
            yield label.start(), f"{label['word']}: {label['value']}"
    for span in re.finditer(r"`([^`\n]+)`", text):
        if _is_meant_in_code(span, named):
            yield span.start(), " ".join(span[1].split()[:2])
    if column := re.search(_CHECK_COLUMN, text):
        cells = re.compile(rf"(?:\||<td>){_MARKUP}{{0,8}}+(`[^`\s]+|{_NAME})")
        if cell := cells.search(text, column.end()):
            yield cell.start(1), cell[1].strip("`")


def _is_meant(label: re.Match[str], named: str) -> bool:
    """Whether `word: value` is a tag that lacks its form, rather than part of a sentence."""
    word, text = label["word"], label.string
    if not (kind := _kind_of(word.lower())):
        return False
    # A sentence would start with a capital.
    if word == kind and label["sign"] != "=" and _starts_a_sentence(text, label.start()):
        return label["gap"] != "`" or text[label.start() - 1] != "`"  # but `check:` only names it
    if kind == "scenario":
        return bool(re.compile(named).match(text, label.start("value")))
    is_code = label["gap"].count("`") == 1 and not label["gap"].startswith("`")
    return is_code or _is_name(text[label.start("value") : label.end("value") + 80])


def _is_meant_in_code(span: re.Match[str], named: str) -> bool:
    code, text = span[1].strip(), span.string
    if (first := re.match(r"\W*(\w+)\s*([:\uff1a=]?)[\s-]*(.+)", code)) and (
        kind := _kind_of(first[1].lower())
    ):
        return bool(first[2] or re.match(_ANY_NAME if kind == "check" else named, first[3]))
    # With no `check` before it, only what stands apart from any sentence is one.
    return bool(
        re.match(rf"(?:\w+: *)?(?:{_NAME}(?:[ :]|$)|(?:visible|hidden|focused|loader) \w+$)", code)
        and code.lower() != "run"
        and _starts_a_sentence(text, span.start())
        and re.compile(_ENDS_HERE).match(text, span.end())
    )


def _starts_a_sentence(text: str, position: int) -> bool:
    return bool(re.search(_ENDS_A_SENTENCE, text[max(0, position - 40) : position]))


@lru_cache(maxsize=1024)
def _kind_of(word: str) -> str | None:
    """Also of a misspelling, but not of a longer word such as `checkout`."""
    kinds = [kind for kind in _KINDS if len(word) <= len(kind) + 1]
    return next(iter(get_close_matches(word, kinds, 1, 0.75)), None)


def _is_name(onwards: str) -> bool:
    word = re.split(r"[^\w-]", onwards.lower())[0]
    # A word close to a short name is seldom a slip: `runs`.
    long_names = [name for name in CHECKS if len(name) > 7 and name not in _EVERYDAY]
    is_exact = re.match(_NAME, word.strip("_") + onwards[len(word) :])
    return bool(is_exact or get_close_matches(word, long_names, 1, 0.85))


def _passages(node: SyntaxTreeNode, lines: list[str]) -> Iterator[Passage]:
    is_item = node.type == "list_item"
    if (
        is_item
        or node.type in ("inline", "code_block", "definition")
        or _is_no_example(node, lines)
    ):
        yield Passage(_line(node), _text_of(node, is_item), is_item)
    else:
        for child in node.children:
            yield from _passages(child, lines)


def _is_no_example(node: SyntaxTreeNode, lines: list[str]) -> bool:
    """A fence that is marked as a check, or that holds one and just misses being in an item."""
    if node.type != "fence":
        return False
    opening, index = node.info, _line(node) - 1
    if lines[index].startswith(" ") or lines[index - 1].strip():
        above = node.previous_sibling
        opening += f"\n{node.content}" if above and above.type.endswith("_list") else ""
    return bool(re.match(r"(?i)(?:\w*\n)?[\s`]*(?:check|scenario)\b", opening))


def _is_left_open(fence: SyntaxTreeNode) -> bool:
    first, end = fence.map or (0, 0)
    has_closing_line = end - first > len(split_lines(fence.content)) + 1
    return not has_closing_line or bool(re.search(rf"(?m)^ *{fence.markup}\w", fence.content))


def _text_of(block: SyntaxTreeNode, is_item: bool) -> str:
    """Each part stands on the line that it has in the file."""
    pieces, line = [], _line(block)
    for node in block.walk():
        if node.type == "inline":
            text = "".join(_inline_text(each, is_item) for each in node.walk())
        elif node.type == "fence":
            text = f"{node.info.lower()}:\n{node.content}"
        elif node.type == "definition":
            text = f"{node.meta['label']}: {node.meta['url']}"
        elif node.type == "code_block":
            text = node.content
        else:
            continue
        pieces += ["\n" * (_line(node) - line), text]
        line = max(line, _line(node)) + text.count("\n")
    return "".join(pieces)


def _inline_text(node: SyntaxTreeNode, is_item: bool) -> str:
    if node.type == "code_inline":
        if not (is_item and (tag := tag_in(node))):
            return f"`{node.content.strip('` ')}`"
        # A second tag in the same backticks would pass for arguments of the first.
        second = re.search(r"(?i)[\s,;](?:check|scenario): .*", re.sub(_QUOTED, "", tag[1]))
        return f"{_USED}`{second[0][1:]}`" if second else _USED
    if node.type in ("link", "image"):
        return f"({node.attrs['title']}) " if "title" in node.attrs else ""
    return node.content if node.type == "text" else "\n" if node.type.endswith("break") else ""


def _line(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 1
