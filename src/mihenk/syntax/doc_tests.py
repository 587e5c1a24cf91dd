"""Tests in the comments of a source file. Nothing is parsed."""

from collections.abc import Iterator

from mihenk.changes import FileChange
from mihenk.text import lines_of

# By extension: a line of an example in a comment, and how it ends once it is no longer run.
_EXAMPLES = {
    "py": (">>>", ("+SKIP",)),
    "rs": ("```", ("```ignore", "```no_run", "```text", ",ignore", ",no_run")),
}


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
