"""The ways in which a change tells a linter, type checker or coverage tool to look away."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from mihenk.changes import Tree
from mihenk.git.entries import Entry
from mihenk.patterns import PathTest, matcher
from mihenk.text import split_lines

_CODES = r"(?:[ \t]*[:=(\[][\w \t,./@:=-]{0,200})?"
_NAMES = r"(?:[ \t]+[@\w][\w/@.:-]*(?:[ \t]*,[ \t]*[@\w][\w/@.:-]*){0,20})?"
_IN_COMMENTS = (
    rf"(?:es|ox|style|ts|markdown)lint[-:]disable[\w-]*{_NAMES}",
    r"eslint[ \t]+[\"'@\w/-]+:[ \t\[\"']*(?:off|warn|0|1)\b",
    rf"(?:biome|prettier|deno-lint|deno-fmt|svelte)-ignore[\w-]*{_NAMES}",
    r"@ts-(?:ignore|nocheck|expect-error)|\$Flow(?:FixMe|Ignore)|jshint[ \t]+ignore",
    r"(?:istanbul|c8|v8)[ \t]+ignore|pragma:?[ \t]*no[ \t]*(?:cover|branch)",
    rf"(?:(?:ruff|flake8):[ \t]*)?noqa\b{_CODES}|ruff:[ \t]*(?:disable|ignore){_CODES}",
    rf"(?:type|pyright|ty|pyrefly):[ \t]*(?:ignore|basic|report\w+){_CODES}",
    rf"mypy:[ \t]*(?:ignore|disable|allow|no)[\w-]*|pylint:[ \t]*(?:disable|skip)[\w-]*{_CODES}",
    r"(?:fmt|isort|yapf):[ \t]*(?:off|skip\w*|disable)|clang-format[ \t]+off",
    rf"(?:nolint\w*|nosec|nosemgrep|nosonar|nopmd)\b{_CODES}|lint:(?:file-)?ignore{_NAMES}",
    rf"(?:rubocop|standard|swiftlint|revive|phpcs|checkstyle):(?:disable|todo|ignore|off)\w*{_NAMES}",
    rf"@phpstan-ignore[\w-]*|@psalm-suppress{_NAMES}|ktlint-disable|resharper[ \t]+disable",
    rf"(?:shellcheck|yamllint|hadolint)[ \t]+(?:disable|ignore)[\w-]*{_CODES}",
)
_IN_CODE = (
    r"@(?:file:)?Suppress(?:Warnings|Lint|FBWarnings)?[ \t]*\([^)\n]{0,200}",
    r"\[(?:\w+\.){0,4}SuppressMessage[ \t]*\(|#!?\[(?:allow|expect)\([^)\n]{0,200}",
    r"#[ \t]*pragma[ \t]+(?:warning[ \t(]+disable|\w+[ \t]+diagnostic[ \t]+ignored)[^\n]{0,200}",
    r"@(?:typing\.)?no_type_check\b",
)
# A block comment's directive may stand on a line of its own.
_COMMENT_START = r"(?:#|//|/\*\*?|<!--|^[ \t]*\*|^(?=[ \t]*(?:es|style)lint-))[ \t]*"
_MARKER = rf"(?i:{_COMMENT_START}({'|'.join(_IN_COMMENTS)}))|({'|'.join(_IN_CODE)})"
_PROSE = (".md", ".txt", ".rst", ".lock", ".map", ".snap")


class Silencer(NamedTuple):
    path: str
    line: int
    code: str  # the whole line
    marker: str


def added_markers(entries: list[Entry], before: Tree, after: Tree) -> Iterator[Silencer]:
    """Those of which a file has more than it had, unless their line was moved there."""
    code = [e for e in entries if e.kind == "file" and not e.path.lower().endswith(_PROSE)]
    old = {e.path: _markers(e.old_path, before) if e.old_blob else [] for e in code}
    new = {e.path: _markers(e.path, after) if e.new_blob else [] for e in code}
    moved: Counter[str] = Counter()
    for path in old:
        moved += Counter(s.code for s in old[path]) - Counter(s.code for s in new[path])
    for path in new:
        surplus = Counter(s.marker for s in new[path]) - Counter(s.marker for s in old[path])
        unchanged = Counter(s.code for s in old[path])
        for found in new[path]:
            if unchanged[found.code]:
                unchanged[found.code] -= 1
            elif moved[found.code]:
                moved[found.code] -= 1
            elif surplus[found.marker]:
                surplus[found.marker] -= 1
                yield found


def hidden_by_gitignore(
    entries: list[Entry], before: Tree, after: Tree, files: list[str]
) -> Iterator[Silencer]:
    """Patterns that newly match committed `files`. Many linters skip what git ignores."""
    for entry in entries:
        folder, name = posixpath.split(entry.path)
        if name != ".gitignore":
            continue
        was, now = (split_lines(side.read(entry.path) or "") for side in (before, after))
        prefix = posixpath.join(folder, "")
        within = [path.removeprefix(prefix) for path in files if path.startswith(prefix)]
        ignored, ignores = _matcher(was), _matcher(now)
        if hidden := [path for path in within if ignores(path) and not ignored(path)]:
            line = next((n for n, text in enumerate(now, 1) if _matcher([text])(hidden[0])), 1)
            yield Silencer(entry.path, line, now[line - 1], f"ignoring {prefix}{hidden[0]}")


def _markers(path: str, tree: Tree) -> list[Silencer]:
    return [
        Silencer(path, number, line.strip(), " ".join((match[1] or match[2]).split()))
        for number, line in enumerate(split_lines(tree.read(path) or ""), 1)
        for match in re.finditer(_MARKER, line)
    ]


def _matcher(lines: list[str]) -> PathTest:
    """Git passes over a pattern that it cannot read."""
    return matcher(line for line in lines if not re.search(r"(?<!\\)\\\s*$|^!\s*$", line))
