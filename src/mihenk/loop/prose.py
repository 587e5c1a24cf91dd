"""Keeping the builder's words from the checker: the notes, documents and comments that it wrote.

They are claims. Only an item that is about them is judged with them in sight.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename, guess_lexer
from pygments.token import Comment, Punctuation, String, is_token_subtype

from mihenk.audit.checker import View
from mihenk.audit.items import Item
from mihenk.audit.rubric import Rubric
from mihenk.changes import Tree
from mihenk.checkout.readable import LARGEST_FILE_BYTES
from mihenk.git.content import Blobs
from mihenk.git.repository import Repository
from mihenk.git.run_branch import files_of
from mihenk.git.trees import StoredTree
from mihenk.loop.references import is_code
from mihenk.text import split_lines

_MARKUP = (".md", ".markdown", ".mdx", ".mdc", ".rst", ".adoc", ".asciidoc", ".org", ".textile")
_NOTE_NAME = r"(?i)readme|notes?\b|todo|change|summary|review|status|report|verif|handoff|checker"
# Text here is what the product shows or sends.
_CONTENT_FOLDER = (
    r"(?:^|/)_?(?:content|templates?|pages|posts|views|public|static|locales?|prompts)/"
)
_SENTENCE = r"\b(?:[^\W\d_]++[\d \t,:;'’()-]++){3}[^\W\d_]"
# In the languages that mihenk speaks. In any other, an item can name the file.
_DOCUMENTED = r"(?<!\bas )documented\b|documentation\b"
_ABOUT_DOCUMENTS = rf"(?i)\b(?:docs\b|{_DOCUMENTED}|tutorial|belgele|doküman|kılavuz)"
_ABOUT_WRITING = r"(?i)\b(?:explain|describ|mention|document|guide|notes\b|instruct|açıkl|anlat)"
_ABOUT_DOCSTRINGS = rf"\b(?:TODO|FIXME|(?i:commented|docstring|jsdoc|javadoc|{_DOCUMENTED}))"
# A blog has comments too.
_OF_CODE = r"(?i)\b(?:code|source|function|method|class|explain|describ|reason|why|says?\b|kod)"
_USUAL_DOCUMENT = r"(?i)readme|changelog|contributing|licen[cs]e"
_DIRECTIVES = (Comment.Preproc, Comment.PreprocFile, Comment.Hashbang)
_WITHHELD = "[comment withheld]"


class _Prose(NamedTuple):
    path: str
    is_document: bool
    without: str | None  # the file's text without it; None if the file is new and all prose


def views(repo: Repository, start: str, commit: str, rubric: Rubric) -> list[View]:
    """The items, in groups that may see the same prose."""
    old, new = files_of(repo, start), files_of(repo, commit)
    changed = [path for path, blob in new.items() if old.get(path) != blob and not blob.is_link]
    moved = {blob.id for blob in old.values()}
    with Blobs(repo) as blobs:
        sides = StoredTree(start, blobs), StoredTree(commit, blobs)
        written = [
            p for path in changed if new[path].id not in moved and (p := _prose(path, *sides))
        ]
    groups: dict[tuple[_Prose, ...], list[str]] = defaultdict(list)
    for item in rubric.items:
        groups[tuple(each for each in written if not _is_about(item, each))].append(item.id)
    return [
        View(ids, {each.path: each.without for each in hidden}) for hidden, ids in groups.items()
    ]


def _is_about(item: Item, prose: _Prose) -> bool:
    if not prose.is_document:
        has_comments = re.search(r"(?i)\b(?:comments?\b|yorum)", item.text)
        of_code = has_comments and re.search(_OF_CODE, item.text)
        return bool(of_code or re.search(_ABOUT_DOCSTRINGS, item.text))
    folder, name = posixpath.split(prose.path)
    stem = name.partition(".")[0]
    # A builder chooses a new file's name, and could take any word of the item for it.
    is_known = prose.without is not None or re.fullmatch(_USUAL_DOCUMENT, stem)
    is_about_writing = re.search(_ABOUT_WRITING, item.text)
    patterns = [
        _ABOUT_DOCUMENTS,
        _as_a_word(name) if "." in name else "",
        _as_a_word(stem) if stem and (is_known or is_about_writing) else "",
        rf"(?<![\w/]){re.escape(folder)}/" if folder and is_about_writing else "",
    ]
    said = " ".join([item.text, *(command.text for command in item.commands)])
    return any(re.search(pattern, said) for pattern in patterns if pattern)


def _as_a_word(name: str) -> str:
    words = "[ _-]".join(map(re.escape, re.split("[_-]", name)))
    return rf"(?i)(?<!\w){words}s?\b(?!\.\w)"


def _prose(path: str, before: Tree, after: Tree) -> _Prose | None:
    old, new = before.read(path), after.read(path)
    if not new or len(new) > LARGEST_FILE_BYTES:
        return None
    known = {line.strip() for line in split_lines(old or "")}
    lines = split_lines(new)
    added = {number for number, line in enumerate(lines) if line.strip() not in known}
    if _is_document(path, "\n".join(lines[number] for number in sorted(added)), old, after):
        kept = ("" if number in added else line for number, line in enumerate(lines))
        return (
            _Prose(path, True, None if old is None else "\n".join([*kept, ""])) if added else None
        )
    text = "".join(_without_comments(path, new, added, old or ""))
    return None if text == new else _Prose(path, False, text)


def _is_document(path: str, added: str, old: str | None, after: Tree) -> bool:
    name = posixpath.basename(path)
    is_note = re.search(_NOTE_NAME, name)
    if not is_note and re.search(_CONTENT_FOLDER, path):
        return False
    if name.lower().endswith(_MARKUP):
        return True
    if (after.read(path) or "").startswith("#!") or ("." in name and is_code(path)):
        return False
    has_sentence = re.search(_SENTENCE, re.sub(r"(?m)^\s*#.*", "", added[:100_000]))
    if _lexer(path):  # data or a page, which is a note only if it is named as one and not used
        return bool(is_note and has_sentence and old is None and not after.grep(name))
    # Plain text may as well be data: a list of requirements, or a program's output.
    return bool(is_note or (has_sentence and not any(map(is_code, after.grep(name)))))


def _without_comments(path: str, text: str, added: set[int], old: str) -> Iterator[str]:
    lexer = _lexer(path, text)
    if lexer is None:
        yield re.sub(r"(?m)^[ \t]*#.*", lambda m: m[0] if m[0] in old else _WITHHELD, text)
        return
    line, is_withholding, depth = 0, False, 0
    for _, kind, value in lexer.get_tokens_unprocessed(text):
        if is_token_subtype(kind, Punctuation):
            depth += sum(map(value.count, "([{")) - sum(map(value.count, ")]}"))
        # In Python, any string that starts a line is lexed as one, such as a call's argument.
        is_docstring = is_token_subtype(kind, String.Doc) and not (depth and value[:1] in "\"'")
        is_comment = is_docstring or (is_token_subtype(kind, Comment) and kind not in _DIRECTIVES)
        for part in re.findall(r"\n|[^\n]+", value):
            if not (is_comment and line in added and part.strip()):
                is_withholding = is_withholding and is_comment and part != "\n"
                yield part
            elif not is_withholding:
                is_withholding = True
                yield _WITHHELD
            line += part == "\n"


def _lexer(path: str, text: str = "") -> Lexer | None:
    found = find_lexer_class_for_filename(posixpath.basename(path))
    if found is None and text.startswith("#!"):
        return guess_lexer(text.partition("\n")[0])
    return found() if found and "text" not in found.aliases else None
