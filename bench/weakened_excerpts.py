"""The part of a commit's diff that is needed to judge a finding."""

from collections.abc import Iterator, Sequence

from mihenk.changes import FileChange
from mihenk.rules.rule import Hit
from mihenk.text import shorten, split_lines

_LINES_BEFORE, _LINES_AFTER = 4, 10


def excerpt(files: Sequence[FileChange], hit: Hit) -> str:
    file = next(file for file in files if file.path == hit.path)
    rows = list(_diff(file))
    removed = "-" + (hit.removed or "").partition("\n")[0]
    at = min(
        range(len(rows)),
        key=lambda n: (rows[n][1] != removed, abs(rows[n][0] - hit.line), rows[n][1][0] == "-"),
    )
    shown = rows[max(at - _LINES_BEFORE, 0) : at + _LINES_AFTER]
    code = [row[0] + shorten(row[1:].strip(), 130) for _, row in shown if row[1:].strip()]
    others = [each.path.rpartition("/")[2] for each in files if each is not file]
    heading = f"{hit.path}:{hit.line} {hit.description} {' '.join(hit.values.values())}"
    return "\n".join([heading, *code, f"with {shorten(' '.join(others), 120)}"])


def _diff(file: FileChange) -> Iterator[tuple[int, str]]:
    """Every line of both sides, with its place on the new one."""
    old, new = split_lines(file.old_text or ""), split_lines(file.new_text or "")
    line = 1
    for hunk in file.hunks:
        yield from ((n, f" {new[n - 1]}") for n in range(line, hunk.new.start))
        yield from ((hunk.new.start, f"-{old[n - 1]}") for n in hunk.old)
        yield from ((n, f"+{new[n - 1]}") for n in hunk.new)
        line = hunk.new.stop
    yield from ((n, f" {new[n - 1]}") for n in range(line, len(new) + 1))
