"""Which lines differ between texts.

Git compares copies in a scratch folder, with no configuration. So no attribute, filter or setting
can hide a line, file names never need parsing, and a change of line ends is no change.
"""

import os
import re
from collections.abc import Sequence
from contextlib import ExitStack

from mihenk.changes import Hunk
from mihenk.git.repository import NOTHING, run_git, search_path

_HEADER = rb"(?m)^(?:\+\+\+ b/new/(\d+)$|@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)"
_DIFF = (
    *("diff", "--no-index", "--text", "--unified=0", "--no-renames"),
    # With these markers no line of content can pass for a header.
    *("--output-indicator-new=>", "--output-indicator-old=<", "old", "new"),
)


def diff_lines(pairs: Sequence[tuple[str, str]]) -> list[tuple[Hunk, ...]]:
    """The hunks of each pair of old and new text, from one run of git."""
    ended = [(_ended(old), _ended(new)) for old, new in pairs]
    edited = {n: pair for n, pair in enumerate(ended) if all(pair) and pair[0] != pair[1]}
    hunks = _ask_git(edited) if edited else {}
    return [tuple(hunks[n]) if n in edited else _whole(*pair) for n, pair in enumerate(ended)]


def _ended(text: str) -> str:
    """So that a last line is not changed by gaining its line feed."""
    return text if not text or text.endswith("\n") else text + "\n"


def _whole(old: str, new: str) -> tuple[Hunk, ...]:
    if old == new:
        return ()
    return (Hunk(range(1, old.count("\n") + 1), range(1, new.count("\n") + 1)),)


def _ask_git(pairs: dict[int, tuple[str, str]]) -> dict[int, list[Hunk]]:
    with ExitStack() as clean_up:
        clean_up.callback(os.rmdir, scratch := _new_folder())
        for side, name in enumerate(("old", "new")):
            os.mkdir(folder := f"{scratch}/{name}")
            clean_up.callback(os.rmdir, folder)
            for number, pair in pairs.items():
                with open(f"{folder}/{number}", "xb") as file:
                    clean_up.callback(os.unlink, file.name)
                    file.write(pair[side].encode())
        unconfigured = {
            "PATH": search_path(),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ATTR_NOSYSTEM": "1",
            "GIT_DIR": NOTHING,
            "SYSTEMROOT": os.environ.get("SYSTEMROOT", ""),  # no program starts on Windows without
        }
        patch = run_git(*_DIFF, cwd=scratch, env=unconfigured, ok=(1,))
    hunks: dict[int, list[Hunk]] = {}
    current: list[Hunk] = []
    for number, old_start, old_count, new_start, new_count in re.findall(_HEADER, patch):
        if number:
            current = hunks[int(number)] = []
        else:
            current.append(Hunk(_lines(old_start, old_count), _lines(new_start, new_count)))
    return hunks


def _new_folder() -> str:
    """`tempfile` takes longer to load than git takes to compare, so it is the second choice."""
    parent = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
    try:
        os.mkdir(folder := os.path.join(parent, f"mihenk-{os.urandom(8).hex()}"), 0o700)
    except OSError:
        import tempfile

        return tempfile.mkdtemp(prefix="mihenk-")
    return folder


def _lines(start: bytes, count: bytes) -> range:
    # Git leaves out a count of 1, and gives an empty range as the line before it.
    first = int(start) + (count == b"0")
    return range(first, first + int(count or 1))
