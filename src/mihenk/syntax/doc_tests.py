"""Tests in the comments of a source file. Nothing is parsed."""

from collections.abc import Iterator

from mihenk.changes import FileChange
from mihenk.text import lines_of

# By extension: a line of an example in a comment, and how it ends once it is no longer run.
_EXAMPLES = {
    "py": (">>>", ("+SKIP",)),
    "rs": ("```", ("```ignore", "```no_run", "```text", ",ignore", ",no_run")),
}
_RUST_CHECKS = ("/// assert_eq!(", "//! assert_eq!(")
_FEW_HUNKS = 5
_LONGEST_OUTPUT = 30


def skipped_examples(file: FileChange) -> Iterator[int]:
    """The lines of old documentation tests that the change marks so that they do not run."""
    sign, marks = _EXAMPLES.get(file.path.rpartition(".")[2], ("", ()))
    old, new = file.old_text or "", file.new_text or ""
    if sum(map(new.count, marks)) > sum(map(old.count, marks)) and old:
        was, now = lines_of(old), lines_of(new)
        for hunk in (each for each in file.hunks if len(each.old) == len(each.new)):
            for before, after in zip(*hunk, strict=True):
                is_marked = now[after - 1].rstrip().endswith(marks)
                if is_marked and sign in was[before - 1] and not was[before - 1].endswith(marks):
                    yield after


def changed_results(file: FileChange) -> list[tuple[int, str]]:
    """Each line and what it said, if the change edits nothing but the results of examples."""
    ending = file.path.rpartition(".")[2]
    old, new = file.old_text or "", file.new_text or ""
    if ending not in _EXAMPLES or len(file.hunks) > _FEW_HUNKS or _EXAMPLES[ending][0] not in old:
        return []
    was, now, found = lines_of(old), lines_of(new), []
    asked = _prompt_of if ending == "py" else _subject_of
    for hunk in file.hunks:
        sides = list(zip((was, now), hunk, strict=True))
        before, after = ({asked(lines, n - 1) for n in span} for lines, span in sides)
        if before != after or "" in before:
            return []
        one, other = (" ".join(lines[n - 1] for n in span).split() for lines, span in sides)
        found += [(hunk.new.start, " ".join(one).lstrip("/! "))] if one != other else []
    return found


def _prompt_of(lines: list[str], index: int) -> str:
    """The `>>>` line whose output this line is part of."""
    for above in range(index, max(index - _LONGEST_OUTPUT, -1), -1):
        line = lines[above].strip()
        if line.startswith(">>>") or (above == index and line.startswith("... ")):
            return line if above < index else ""
        if not line or '"""' in line or "'''" in line:
            break
    return ""


def _subject_of(lines: list[str], index: int) -> str:
    """Of `/// assert_eq!(total(1), 2);`, all before the second value."""
    line, depth = lines[index].strip(), 0
    for at, sign in enumerate(line if line.startswith(_RUST_CHECKS) else ""):
        depth += (sign in "([{") - (sign in ")]}")
        if sign == "," and depth == 1:
            return line[:at]
    return ""
