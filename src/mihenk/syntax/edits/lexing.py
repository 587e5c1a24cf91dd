"""The tokens of a language that has no grammar here. Its hunks can be undone, but not broken."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class, get_all_lexers

from mihenk.syntax.edits.inert import LOG_CALL
from mihenk.syntax.edits.model import Code

# Pygments' modules for prose, data, settings, styles and build files.
_NOT_PROGRAMS = (
    *("markup", "text", "textfmts", "special", "data", "configs", "html", "css", "templates"),
    *("make", "installers", "diff", "dsls", "graphql", "rdf", "bibtex", "json5", "console", "sql"),
)
_NOT_PROGRAM_NAMES = (
    r"(?i)\.(md|rst|txt|json|ya?ml|toml|pyi|gradle(\.kts)?|gemspec|mod|sum|in|bazel|bzl|cfg|svg)$"
    r"|(^|/)[^./]+$"
)
_IMPORT = (
    r"(?:import|package|namespace|using(?! *\(| var)|use|require(?:_relative|_once)?|#include)\b"
)
_BINDS = r"\s*(?:[\w<>\[\]]+ )?\$?([a-z]\w*) ?=[^=]"


def lex(path: str, text: str, lines: Collection[int]) -> Code | None:
    lexer = None if re.search(_NOT_PROGRAM_NAMES, path) else _lexer_for(path.rpartition(".")[2])
    if lexer is None:
        return None
    source = text.split("\n")
    wanted = {line for line in lines if not _is_import_or_log(source[line - 1].strip())}
    tokens: dict[int, list[str]] = defaultdict(list)
    line = 1
    for _, kind, value in lexer().get_tokens_unprocessed(text) if wanted else ():
        is_comment = re.search(r"\.Comment(?!\.Preproc)|\.String\.Doc", str(kind))
        for number, piece in enumerate(value.split("\n"), line):
            piece = piece if ".String" in str(kind) else piece.strip()
            if piece and number in wanted and not is_comment:
                tokens[number].append(piece)
        line += value.count("\n")
    bound = ((number, re.match(_BINDS, source[number - 1])) for number in sorted(wanted))
    return Code(dict(tokens), variables=tuple((line, each[1]) for line, each in bound if each))


@cache
def _lexer_for(suffix: str) -> type[Lexer] | None:
    """Pygments' own search by file name takes a third of a second."""
    fitting = (each for each in get_all_lexers(plugins=False) if f"*.{suffix}" in each[2])
    names = (each[0] for each in sorted(fitting, key=lambda each: suffix not in each[1]))
    lexers = filter(None, map(find_lexer_class, names))
    return next((e for e in lexers if e.__module__.rpartition(".")[2] not in _NOT_PROGRAMS), None)


def _is_import_or_log(line: str) -> bool:
    call = re.match(r"[\w$@.:>-]+", line)
    return bool(re.match(_IMPORT, line) or (call and re.fullmatch(LOG_CALL, call[0].lstrip("$@"))))
