"""A changed file as a model reads it: numbered lines, each hunk inside its enclosing function."""

import json
import posixpath
from collections.abc import Iterator

from mihenk.changes import FileChange, Hunk
from mihenk.review.describe import FileText
from mihenk.syntax import language_name
from mihenk.syntax.layout import layout_of

GAP = "       ..."
_NEAR_LINES = 4
# A longer function is shown as its first line and the neighbourhood of the hunk.
_FUNCTION_LINES = 120
# Code with no grammar here. In any other file, such as YAML or HTML, indentation is no function.
_OTHER_CODE = """rs c h cc cpp cxx hh hpp m mm swift scala groovy dart zig nim lua pl pm r jl ex exs
    erl hs ml fs vb clj cr sol sh bash zsh ps1 pyx""".split()  # noqa: SIM905


def heading(file: FileChange) -> str:
    if file.old_text is None or file.new_text is None:
        status = "added" if file.old_text is None else "deleted"
    elif file.old_path != file.path:
        status = f"renamed from {_quoted(file.old_path)}"
    else:
        status = "modified"
    return f"FILE {_quoted(file.path)} ({status})"


def rows(file: FileChange) -> list[str]:
    """Every row starts with a number column, so no content can pass for a heading or a marker."""
    # Each side is masked as a whole, since a few rows from the middle of a key look like none.
    old, new = FileText(file.path, file.old_text).masked, FileText(file.path, file.new_text).masked
    added = set(file.added)
    hunks = [hunk for hunk in file.hunks if not hunk.new or not added.isdisjoint(hunk.new)]
    removed_before = {hunk.new.start: hunk.old for hunk in hunks}
    shown = {line for span in _spans(file, hunks, new) for line in span}
    result, previous = [], 0
    for line in sorted(shown | removed_before.keys()):
        if line > previous + 1:
            result.append(GAP)
        result += [f"{'':6} - {old[number - 1]}" for number in removed_before.get(line, ())]
        if line <= len(new):
            result.append(f"{line:6} {'+' if line in added else ' '} {new[line - 1]}")
        previous = line
    return result


def _spans(file: FileChange, hunks: list[Hunk], lines: list[str]) -> Iterator[range]:
    if file.old_text is None or not lines:
        yield range(1, len(lines) + 1)
        return
    layout = layout_of(file.path, file.new_text or "")
    is_code = language_name(file.path) or _extension(file.path) in _OTHER_CODE
    for hunk in hunks:
        yield _within(lines, hunk.new.start - _NEAR_LINES, hunk.new.stop + _NEAR_LINES - 1)
        ends = {min(hunk.new.start, len(lines)), max(1, hunk.new.stop - 1)}
        for line in ends if is_code else ():
            function = layout.function_lines(line) if layout else _outer_block(lines, line)
            if function is None:
                continue
            first, last = function
            if last - first <= _FUNCTION_LINES:
                yield _within(lines, first, last)
            else:
                yield _within(lines, first, first + 1)
                yield _within(lines, max(first, line - 25), min(last, line + 25))


def _outer_block(lines: list[str], line: int) -> tuple[int, int] | None:
    """With no grammar: from the unindented line above to the one below."""

    def is_outer(number: int) -> bool:
        return bool(lines[number - 1][:1].strip()) and lines[number - 1].strip() != "{"

    if is_outer(line):
        return None
    above = range(line, max(0, line - 4 * _FUNCTION_LINES), -1)
    below = range(line, min(len(lines), line + _FUNCTION_LINES) + 1)
    first = next(filter(is_outer, above), None)
    return (first, next(filter(is_outer, below), below[-1])) if first else None


def _extension(path: str) -> str:
    return posixpath.splitext(path)[1][1:].lower()


def _within(lines: list[str], first: int, last: int) -> range:
    return range(max(1, first), min(len(lines), last) + 1)


def _quoted(path: str) -> str:
    return json.dumps(path.encode(errors="replace").decode(), ensure_ascii=False)
