"""The names that a change exchanges with no effect on what the code does."""

import re
from collections.abc import Iterator, Sequence

from mihenk import changes
from mihenk.challenge import forms
from mihenk.challenge.changed import Changed
from mihenk.syntax.edits.grammars import grammar_of
from mihenk.syntax.edits.model import DEPTH, Code, Function
from mihenk.text import lines_of

Pairs = set[tuple[str, str]]  # each old token with the new one

_KEYWORDS = ("", "export", "const", "var", "let", "static", "class")


def renames_in(sources: Sequence[Changed]) -> Pairs:
    """Of declarations, and of values that have been given a name. Any file may follow them."""
    finders = (_functions, _declarations, _constants)
    return {pair for each in sources for find in finders for pair in find(each)}


def only_renames(changed: Changed, hunk: changes.Hunk, shared: Pairs) -> bool:
    swaps = forms.swaps(changed.old.tokens_on(hunk.old), changed.new.tokens_on(hunk.new))
    if not swaps:
        return False
    # A framework may look for a method or a setting by its name.
    methods = {name for name in _defined(changed.new, hunk.new) if "." in name}
    settings = {words[0] for words in _declared(changed.new, hunk.new) if words[1:2] == ["="]}
    if methods - set(_defined(changed.old, hunk.old)) or settings & {now for _, now in swaps}:
        return False
    return all(pair in shared or _is_variable_renamed(changed, hunk, *pair) for pair in swaps)


def _defined(code: Code, lines: range) -> list[str]:
    return [each.name for each in code.functions if each.first in lines]


def _functions(changed: Changed) -> Iterator[tuple[str, str]]:
    for hunk in changed.source_hunks:
        old, new = _defined(changed.old, hunk.old), _defined(changed.new, hunk.new)
        if len(old) == len(new) == 1 and old != new:
            yield old[0].rpartition(".")[2], new[0].rpartition(".")[2]


def _declared(code: Code, lines: range) -> list[list[str]]:
    """The words of each declaration that starts here, from its name on."""
    found = (code.tokens_on(each) for each in code.declarations if each.start in lines)
    own = ([t for t in each if t not in _KEYWORDS and not t.startswith(DEPTH)] for each in found)
    return list(filter(None, own))


def _declarations(changed: Changed) -> Iterator[tuple[str, str]]:
    file = changed.file
    for hunk in changed.source_hunks:
        old, new = _declared(changed.old, hunk.old), _declared(changed.new, hunk.new)
        for (was, *before), (now, *after) in zip(old, new, strict=False):
            if before == after and not (_has(file.old_text, now) or _has(file.new_text, was)):
                yield was, now


def _constants(changed: Changed) -> Iterator[tuple[str, str]]:
    """As in a new `LIMIT = 50`."""
    for words in (each for h in changed.source_hunks for each in _declared(changed.new, h.new)):
        if len(words) == 3 and words[1] == "=" and not _has(changed.file.old_text, words[0]):
            yield words[2], words[0]


def _is_variable_renamed(changed: Changed, hunk: changes.Hunk, was: str, now: str) -> bool:
    """Each is bound in its own version of the function, and does not occur in the other."""
    file = changed.file
    sides = (
        (changed.old, hunk.old, file.old_text, was, now),
        (changed.new, hunk.new, file.new_text, now, was),
    )
    for code, lines, text, own, other in sides:
        line = next(line for line in lines if own in code.tokens.get(line, ()))
        written = lines_of(text or "")
        # With no grammar, functions are not known, so the whole file stands for one.
        whole = None if grammar_of(file.path) else Function("", 1, len(written))
        function = next((f for f in code.functions if f.first <= line <= f.last), whole)
        if function is None or not _binds(code, function, own.lstrip("$")):
            return False
        if _has("\n".join(written[function.first - 1 : function.last]), other.lstrip("$")):
            return False
    return True


def _binds(code: Code, function: Function, name: str) -> bool:
    return any(function.first <= n <= function.last and name == own for n, own in code.variables)


def _has(text: str | None, name: str) -> bool:
    """As a name of its own, and not as a member or in a line's comment."""
    code = re.sub(r"(?m)(?:^|\s)(?:#|//) .*", "", text or "")
    return bool(re.search(rf"(?<!\w)(?<![\w)\]]\.){re.escape(name)}\b", code))
