"""Tests that stand inside a source file or a document: doctests, Rust's and Vitest's."""

import re

from mihenk.git.line_diff import diff_lines
from mihenk.text import split_lines

_DOCTEST = r"""^[ \t]*>>> .*\n(?:(?![ \t]*(?:\"\"\"|'''|```)?[ \t]*$).*\n)*"""
# Formatters put a block's closing brace as deep as its first line.
_BLOCK = r"^(?P<indent>[ \t]*)(?:{}).*\n(?:.*\n)*?(?P=indent)\}}.*\n"
_RUST_DOCTEST = r"^[ \t]*//[/!] ```.*\n(?:[ \t]*//[/!].*\n)*?[ \t]*//[/!] ```.*\n"
# An attribute may also stand on an item with no block, such as `mod support;` or a constant.
_RUST_ITEM = (
    r"^(?P<indent>[ \t]*)(?=#\[(?:cfg\((?:all\()?test\b|(?:\w+::)?test\b))"
    r"(?:[ \t]*(?:#\[.*\]|//.*)\s*?\n)*+"
    r"(?:.*[;,}][ \t\r]*(?://.*)?\n|(?:.*\n)+?(?P=indent)(?:\}|[)\]];).*\n)"
)
_BY_ENDING = {
    (".py", ".md", ".rst", ".txt"): _DOCTEST,
    (".rs",): f"{_RUST_ITEM}|{_RUST_DOCTEST}",
    (".js", ".jsx", ".mjs", ".ts", ".tsx", ".mts"): _BLOCK.format(r"if \(import\.meta\.vitest"),
    (".zig",): _BLOCK.format('test "'),
}


def with_old_tests(path: str, old: str, new: str) -> str:
    """The new text, with the tests that the old one held as they were."""
    tests = _test_lines(path, old)
    if not tests:
        return new
    before, after = split_lines(old), split_lines(new)
    for was, now in reversed(diff_lines([(old, new)])[0]):
        # Lines that are only added change a test if they stand within it, as `return` may.
        touched = was or (was.start - 1, was.start)
        if all(line in tests for line in touched):
            after[now.start - 1 : now.stop - 1] = before[was.start - 1 : was.stop - 1]
        elif len(was) == len(now):
            for old_line, new_line in zip(was, now, strict=True):
                after[new_line - 1] = (
                    before[old_line - 1] if old_line in tests else after[new_line - 1]
                )
        elif lost := [before[line - 1] for line in was if line in tests]:
            # Code and tests changed in one stretch, so they cannot be taken apart.
            kept = (line.strip() for line in after[now.start - 1 : now.stop - 1])
            if not set(map(str.strip, lost)) <= set(kept):
                after[now.start - 1 : now.stop - 1] = before[was.start - 1 : was.stop - 1]
    return new if after == split_lines(new) else "\n".join([*after, ""])


def split(path: str, text: str) -> tuple[str, str]:
    """A file's tests, and the rest of it."""
    tests, lines = _test_lines(path, text), list(enumerate(split_lines(text), 1))
    return (
        "".join(f"{line}\n" for number, line in lines if number in tests),
        "".join(f"{line}\n" for number, line in lines if number not in tests),
    )


def _test_lines(path: str, text: str) -> set[int]:
    pattern = next((each for endings, each in _BY_ENDING.items() if path.endswith(endings)), None)
    lines: set[int] = set()
    line, position = 1, 0
    for found in re.finditer(pattern, f"{text}\n", re.MULTILINE) if pattern else ():
        line += text.count("\n", position, found.start())
        position = found.start()
        lines.update(range(line, line + found[0].count("\n")))
    return lines
