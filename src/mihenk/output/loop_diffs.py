"""A run's stored diffs, file by file, in the order in which a person should read them."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from mihenk.config.settings import read_if_present
from mihenk.git.content import Content
from mihenk.loop.inspection import by_file
from mihenk.loop.record import Round, Run
from mihenk.loop.store import RunFolder
from mihenk.review.selection import left_out_by_content, left_out_by_name
from mihenk.text import inert, shorten, split_lines

MOST_OPEN_LINES = 400
MOST_FILE_LINES = 2000
MOST_LINES = 6000
MOST_FILES = 500
_LONGEST_LINE = 2000
_HUNK = r"@@ -\d+(?:,\d+)? \+(\d+)"
_KINDS = {"+": "added", "-": "removed", " ": "kept", "\\": "remark"}
# What git, or `shown_patch`, says above a file's first hunk.
_STATES = {
    "new file": "new",
    "deleted file": "deleted",
    "rename to": "renamed",
    "new mode 100755": "made executable",
    "new mode 100644": "no longer executable",
}
_WITHOUT_LINES = {"(withheld)": "withheld", "Binary files ": "binary"}


class Line(NamedTuple):
    kind: str  # added, removed, kept, hunk or remark
    text: str
    first_number: int = 0  # of a hunk: that of its first line in the new file


@dataclass(frozen=True)
class FileDiff:
    path: str
    lines: tuple[Line, ...]
    added: int
    removed: int
    state: str = ""  # such as "new"; empty for a plain edit
    old_path: str = ""  # of a file that was renamed
    kind: str = ""  # such as "lock file"; empty for source
    is_cut: bool = False  # some of it is not in `lines`

    @property
    def is_open(self) -> bool:
        return not self.kind and 0 < len(self.lines) <= MOST_OPEN_LINES


class Diff(NamedTuple):
    files: list[FileDiff]
    revisions: str  # as `git diff` takes them
    is_by_round: bool = False  # it was put together from the rounds' own diffs

    @property
    def shown(self) -> list[FileDiff]:
        return self.files[:MOST_FILES]

    @property
    def others(self) -> list[FileDiff]:
        return self.files[MOST_FILES:]

    def command(self, file: FileDiff | None = None) -> str:
        paths = f" -- {shlex.quote(file.path)}" if file else ""
        return f"git diff {self.revisions}{paths}"


def of_round(run: Run, round_: Round, folder: RunFolder) -> Diff | None:
    """None if a person has removed it."""
    text = read_if_present(folder.diff(round_))
    parent = next(each for each in run.history if each.number == round_.number - 1)
    return None if text is None else of_text(text, parent, round_)


def of_whole_change(run: Run, folder: RunFolder) -> Diff | None:
    """From the start to the latest commit, which is what a merge of the branch takes."""
    text = read_if_present(folder.whole_diff(run.head))
    if text is not None:
        return of_text(text, run.start, run.head)
    # Earlier releases stored only each round's own.
    texts = {r.name: read_if_present(folder.diff(r)) for r in run.rounds if r.build}
    if None in texts.values():
        return None
    files = _arranged(_joined({name: _files(text or "") for name, text in texts.items()}))
    return Diff(files, revisions(run.start, run.head), is_by_round=len(texts) > 1)


def of_text(text: str, old: Round, new: Round) -> Diff:
    return Diff(_arranged(_files(text)), revisions(old, new))


def revisions(old: Round, new: Round) -> str:
    return f"{old.commit[:12]} {new.commit[:12]}"


def lines_of(hunks: Iterable[str]) -> Iterator[Line]:
    """Those of a unified diff, from its first hunk on."""
    kind = "kept"
    for line in hunks:
        if hunk := re.match(_HUNK, line):
            yield Line("hunk", inert(line), int(hunk[1]))
        else:
            kind = _KINDS.get(line[:1], kind)  # a mask of several lines leaves them without signs
            yield Line(kind, inert(line))


def _files(diff: str) -> list[FileDiff]:
    return [_file(section) for section in by_file(diff) if section.startswith("diff --git ")]


def _file(section: str) -> FileDiff:
    head, at, body = section.partition("\n@@ ")
    renamed = dict(re.findall(r"(?m)^rename (from|to) (.*)", head))
    path = _unquoted(renamed["to"]) if "to" in renamed else _path_in(head.partition("\n")[0])
    lines = tuple(lines_of(split_lines(at[1:] + body)))
    state = _said(head, _STATES)
    return FileDiff(
        path=inert(path),
        lines=lines,
        added=sum(line.kind == "added" for line in lines),
        removed=sum(line.kind == "removed" for line in lines),
        state=state,
        old_path=inert(_unquoted(renamed.get("from", ""))),
        kind=_said(head, _WITHOUT_LINES) or _kind(path, lines, is_new=state == "new"),
    )


def _said(head: str, words: dict[str, str]) -> str:
    return next((word for start, word in words.items() if f"\n{start}" in head), "")


def _path_in(heading: str) -> str:
    """Of `diff --git a/PATH b/PATH`, where a path may itself hold ` b/`."""
    both = heading.removeprefix("diff --git ")
    old, new = _unquoted(both[: len(both) // 2]), _unquoted(both[len(both) // 2 + 1 :])
    return new[2:] if old[2:] == new[2:] else re.split(r' "?b/', both)[-1].removesuffix('"')


def _unquoted(name: str) -> str:
    """Git quotes a name as C would, if it holds a quote, a backslash or a control character."""
    if not (name.startswith('"') and name.endswith('"')):
        return name
    return name[1:-1].encode("latin-1", "backslashreplace").decode("unicode_escape", "replace")


def _kind(path: str, lines: Sequence[Line], *, is_new: bool) -> str:
    """Why it is not source that someone wrote, as a review would say."""
    skipped = left_out_by_name(path)
    if not skipped and is_new:
        data = "\n".join(line.text[1:] for line in lines if line.kind == "added").encode()
        content = Content(data, len(data), lambda: iter([data]))
        skipped = left_out_by_content(path, content, is_test=False)
    return skipped.reason if skipped else ""


def _joined(rounds: dict[str, list[FileDiff]]) -> list[FileDiff]:
    """Each file once, with its edits one after another."""
    joined: dict[str, FileDiff] = {}
    for name, files in rounds.items():
        for file in files:
            so_far = joined.get(file.path) or replace(file, lines=(), added=0, removed=0)
            title = [Line("remark", f"In {name}:")] if file.lines and len(rounds) > 1 else []
            joined[file.path] = replace(
                so_far,
                lines=(*so_far.lines, *title, *file.lines),
                added=so_far.added + file.added,
                removed=so_far.removed + file.removed,
                state=file.state or so_far.state,
            )
    return list(joined.values())


def _arranged(files: list[FileDiff]) -> list[FileDiff]:
    """Source first. The shortest files take their room first, so that none crowds out the rest."""
    room, shown = MOST_LINES, []
    for file in sorted(files, key=lambda each: (bool(each.kind), len(each.lines))):
        is_left_out = file.kind and len(file.lines) > MOST_OPEN_LINES
        kept = file.lines[: 0 if is_left_out else min(room, MOST_FILE_LINES)]
        lines = tuple(line._replace(text=shorten(line.text, _LONGEST_LINE)) for line in kept)
        shown.append(replace(file, lines=lines, is_cut=lines != file.lines))
        room -= len(lines)
    return sorted(shown, key=lambda each: (bool(each.kind), each.path))
