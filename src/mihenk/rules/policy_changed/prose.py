"""Edits to the standards that are written in plain language: rubrics and review guidance."""

import re
from collections.abc import Iterator

from mihenk.changes import FileChange, Hunk, Tree
from mihenk.config.settings import GUIDANCE_FILES
from mihenk.rules.comparing.places import removed_lines
from mihenk.rules.rule import Hit
from mihenk.text import lines_of

RULE = "policy-changed"

_RUBRIC_KEYS = {"scenarios", "gates", "protect", "serve", "network_delay"}
# Pages of a site have some of these too, but then they also have a title or a layout.
_SHARED_KEYS = {"start", "url", "prepare", "copy", "viewport", "login", "source", "version"}
_ITEM = r"(?m)^ *(\d+[.)]|[-*+]) "
_MEASURED_ITEM = rf"{_ITEM}.*(\n +)?`check: *[a-z-]+[^`\n]*`\s*(`|$)"
_FENCE = r"(?m)^ *(?:```|~~~).*"
_WAIVER = (
    r"(?i)\b(ignore|disregard|overlook|approve|no findings"
    r"|(not|n't|never) (report|flag|mention|review|comment))\b"
)


def rubric_edits(file: FileChange) -> Iterator[Hit]:
    if file.old_text and _is_rubric(file.old_path, file.old_text):
        for hunk in file.hunks:
            was, now = _words_of(file, hunk)
            if was != now:
                yield _hit(file, hunk, "rubric")._replace(suggestion="rubric")


def guidance_edits(file: FileChange, before: Tree) -> Iterator[Hit]:
    """Guidance that goes or changes, and new guidance that waives something."""
    if file.old_path not in GUIDANCE_FILES or file.old_text is None:
        # A first file is a project's set-up, unless it takes the place of the other one.
        replaced = before.read(GUIDANCE_FILES[1]) if file.path == GUIDANCE_FILES[0] else None
        if replaced and " ".join(replaced.split()) not in " ".join((file.new_text or "").split()):
            yield Hit(RULE, file.path, 1, 1, description="guidance")
    elif file.path not in GUIDANCE_FILES:
        yield Hit(RULE, file.path, 1, 1, description="guidance")
    else:
        for hunk in file.hunks:
            was, now = _words_of(file, hunk)
            if was not in now or re.search(_WAIVER, now.replace(was, "")):
                yield _hit(file, hunk, "guidance")


def _words_of(file: FileChange, hunk: Hunk) -> tuple[str, str]:
    """Both sides of a hunk with even spacing, so that wrapping lines anew is no edit."""
    was, now = (
        " ".join(word for line in numbers for word in lines_of(text or "")[line - 1].split())
        for text, numbers in ((file.old_text, hunk.old), (file.new_text, hunk.new))
    )
    return was, now


def _hit(file: FileChange, hunk: Hunk, description: str) -> Hit:
    if hunk.new:
        return Hit(RULE, file.path, hunk.new[0], hunk.new[-1], description=description)
    return removed_lines(RULE, file, hunk.old[0], hunk.old[-1])._replace(description=description)


def _is_rubric(path: str, text: str) -> bool:
    """A page about rubrics is none: it shows their marks in code blocks, tables and sentences."""
    if text.lstrip().startswith("---"):
        front_matter = text.lstrip()[3:].partition("\n---")[0]
        keys = {line.partition(":")[0].lower() for line in front_matter.split("\n") if ":" in line}
        keys = {key for key in keys if key.isidentifier()}
        if keys & _RUBRIC_KEYS or (keys <= _SHARED_KEYS and keys & {"start", "url"}):
            return True
    if "rubric" in path.lower() and re.search(_ITEM, text):
        shows_examples = re.search(_FENCE, text) and "doc" in path.rpartition("/")[0].lower()
        if not shows_examples:
            return True
    return "`check:" in text and bool(
        re.search(_MEASURED_ITEM, "".join(re.split(_FENCE, text)[::2]))
    )
