"""The edits to try on each hunk of changed source."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from mihenk import changes
from mihenk.challenge import forms
from mihenk.challenge.changed import Changed
from mihenk.challenge.lint_fixes import is_lint_fix
from mihenk.challenge.model import Edit, Form, Hunk, Scope
from mihenk.challenge.renames import Pairs, only_renames, renames_in
from mihenk.syntax.edits.model import DEPTH, MOST_TELLING_FIRST, Break, Code

# This many lines in a row that the change also removes somewhere have only moved.
_MOVED_RUN = 3
_TRIMS = r"\??\.(?:[lr]?strip|trim(?:Start|End)?)\(\)"
_Run = tuple[tuple[str, ...], ...]


def hunks_to_try(sources: Sequence[Changed]) -> list[Hunk]:
    removed = {run for each in sources for run, _ in _runs(each.old)}
    added = {run for each in sources for run, _ in _runs(each.new)}
    renamed = renames_in(sources)
    found = [
        (hunk, hunk.scope.name in each.new.accessors)
        for each in sources
        for hunk in _hunks_of(each, removed, added, renamed)
    ]
    # An accessor is worth a test of its own only where it is what the change is about.
    return [hunk for hunk, is_accessor in found if not is_accessor] or [hunk for hunk, _ in found]


def _words(code: Code, line: int) -> tuple[str, ...]:
    """What a line says, however far it is indented."""
    return tuple(token for token in code.tokens.get(line, ()) if not token.startswith(DEPTH))


def _runs(code: Code) -> Iterator[tuple[_Run, list[int]]]:
    lines = sorted(code.tokens)
    for start in range(len(lines) - _MOVED_RUN + 1):
        run = lines[start : start + _MOVED_RUN]
        yield tuple(_words(code, line) for line in run), run


def _moved(code: Code, elsewhere: set[_Run]) -> set[int]:
    return {line for run, lines in _runs(code) if run in elsewhere for line in lines}


def _hunks_of(
    changed: Changed, removed: set[_Run], added: set[_Run], renamed: Pairs
) -> Iterator[Hunk]:
    file, old, new = changed[:3]
    if file.new_text is None:
        return
    arrived, left, own = _moved(new, removed), _moved(old, added), set(file.added)
    by_line: dict[int, list[Break]] = {}
    for each in new.breaks:
        for line in each.lines:
            by_line.setdefault(line, []).append(each)
    imports = tuple(_undoing(changed, h, []) for h in file.hunks if changed.is_of_imports(h))
    wrappers = _wrappers_in(new)
    for hunk in changed.source_hunks:
        fresh = [n for n in _rewritten(changed, hunk) if n in own and n not in arrived]
        lost = [n for n in hunk.old if n in old.tokens and n not in left]
        is_another_parents = hunk.new and own.isdisjoint(hunk.new)
        if is_another_parents or not (fresh or lost) or _is_mechanical(changed, hunk, renamed):
            continue
        found = list(dict.fromkeys(each for line in fresh for each in by_line.get(line, ())))
        found = [each for each in found if each.branch is None or each.branch in own]
        found = [each for each in found if not _drops_an_old_parameter(each, changed)]
        found = _less_old_ones(found, changed, hunk)
        parts = _by_function(changed, hunk, fresh, lost, found, imports)
        yield from (part for part in parts if part.scope.name not in wrappers)


def _drops_an_old_parameter(found: Break, changed: Changed) -> bool:
    """Or one of a new function. Only where an old function gains one is that the change's point."""
    if found.kind != "dropped argument":
        return False
    function = changed.new.function_at(found.lines[0])
    was = changed.old.parameters.get(function.name) if function else None
    return was is None or found.subject in was


def _less_old_ones(found: list[Break], changed: Changed, hunk: changes.Hunk) -> list[Break]:
    """An edit that could be made to the lines that the file has lost asks nothing new."""

    def gist(edit: Break) -> tuple[str, ...]:
        return edit.kind, "".join(edit.subject.split()), "".join(edit.shown.split())

    # Elsewhere, a bare name such as `result` is most likely another variable.
    old = (e for e in changed.old.breaks if e.lines[0] in hunk.old or not e.subject.isidentifier())
    known = set(map(gist, old))
    # Without any, nothing would tell a refactoring from an untested fix.
    return [each for each in found if each.is_last_resort or gist(each) not in known] or found


def _is_mechanical(changed: Changed, hunk: changes.Hunk, renamed: Pairs) -> bool:
    old, new = changed.old.tokens_on(hunk.old), changed.new.tokens_on(hunk.new)
    return only_renames(changed, hunk, renamed) or is_lint_fix(old, new)


def _by_function(
    changed: Changed,
    hunk: changes.Hunk,
    fresh: list[int],
    lost: list[int],
    found: list[Break],
    imports: tuple[Edit, ...],
) -> Iterator[Hunk]:
    """`fresh` and `lost` are the lines of code that it writes and removes, less those that move."""
    # That tests run the line does not make a changed number a refactoring.
    old, new = changed.old.tokens_on(hunk.old), changed.new.tokens_on(hunk.new)
    if forms.differs_in_numbers(old, new):
        found = [each for each in found if not each.is_last_resort]
    if not lost:
        found = [each for each in found if not _only_trims(each)]
    found = _worth_trying(found)
    if found and all(each.is_trivial for each in found):
        return
    breaks = tuple(_breaking(changed, each) for each in found if not each.is_trivial)
    more_commas = _more_commas(changed, hunk)
    if forms.only_passes_on(old, new, more_commas):
        breaks = tuple(each._replace(is_probe=True) for each in breaks[:1])
    form = _form_of(changed, hunk, fresh, lost, breaks, more_commas)
    breaks, undo = () if form == "minor" else breaks, None
    if form == "minor" or _is_worth_undoing(changed, hunk, lost):
        undo = _undoing(changed, hunk, fresh)._replace(imports=imports)
        if breaks and undo.scope not in {each.scope for each in breaks}:
            undo = undo._replace(scope=breaks[0].scope)
    scopes = {each.scope for each in (*breaks, *([undo] if undo else []))}
    for scope in sorted(scopes, key=lambda scope: scope.first):
        inside = tuple(each for each in breaks if each.scope == scope)
        yield Hunk(scope, undo if undo and undo.scope == scope else None, inside, form, not new)


def _wrappers_in(code: Code) -> set[str]:
    """Functions that stand for a changed method of the same name, which has its own edits."""
    methods = {each.name.rpartition(".")[2] for each in code.functions if "." in each.name}
    return {each.name for each in code.wrappers} & methods


def _rewritten(changed: Changed, hunk: changes.Hunk) -> list[int]:
    """The hunk's lines of code, less those that it only indents, unless it does nothing else."""
    before = Counter(_words(changed.old, line) for line in hunk.old)
    lines, rewritten = [line for line in hunk.new if line in changed.new.tokens], []
    for line in lines:
        before[_words(changed.new, line)] -= 1
        rewritten += [line] * (before[_words(changed.new, line)] < 0)
    return rewritten or lines


def _replaced(changed: Changed, hunk: changes.Hunk) -> list[int]:
    """The hunk's old lines of code that none of its new ones repeats."""
    now = {_words(changed.new, line) for line in hunk.new}
    return [n for n in hunk.old if n in changed.old.tokens and _words(changed.old, n) not in now]


def _form_of(
    changed: Changed,
    hunk: changes.Hunk,
    fresh: list[int],
    lost: list[int],
    breaks: Sequence[Edit],
    more_commas: int,
) -> Form:
    old, new = changed.old.tokens_on(hunk.old), changed.new.tokens_on(hunk.new)
    if not new:
        return "minor" if _is_whole(lost, hunk.old, changed.old) else "rewrite"
    if _are_errors(fresh, changed.new) and _are_errors(_replaced(changed, hunk), changed.old):
        return "minor"
    is_for_readers = forms.only_rewords(old, new) or forms.only_links(old, new)
    is_declared = forms.only_names_values(old, new) or forms.only_heads_a_class(old, new)
    if is_for_readers or (is_declared and not breaks):
        return "minor"
    # Statements that are wholly new have edits of their own, which say more.
    is_in_old_code = bool(old) or all(edit.line < hunk.new.start for edit in breaks)
    return "adjustment" if is_in_old_code and forms.adjusts(old, new, more_commas) else "rewrite"


def _more_commas(changed: Changed, hunk: changes.Hunk) -> int:
    """They are not among the tokens, and tell an entry of a list from other new code."""
    was, now = ("".join(lines).count(",") for lines in changed.lines_in(hunk))
    return now - was


def _are_errors(lines: list[int], code: Code) -> bool:
    raising = {n for each in code.breaks if each.kind == "dropped error" for n in each.lines}
    return bool(lines) and (raising | code.errors).issuperset(lines)


def _worth_trying(found: list[Break]) -> list[Break]:
    telling = [each for each in found if not each.is_last_resort]
    return sorted(telling, key=lambda each: MOST_TELLING_FIRST.index(each.kind)) or found[:1]


def _only_trims(found: Break) -> bool:
    """In wholly new code, this is most often there just in case."""
    return found.kind == "dropped call" and bool(re.fullmatch(_TRIMS, found.subject))


def _is_worth_undoing(changed: Changed, hunk: changes.Hunk, lost: list[int]) -> bool:
    """A whole function that comes is judged by breaking it, or where it is called."""
    old, new = changed.old, changed.new
    written = [line for line in hunk.new if line in new.tokens]
    if len(written) > len(lost):  # gofmt aligns the neighbours of a new constant or field anew
        lost = sorted(set(lost).intersection(_replaced(changed, hunk)))
    sides = ((lost, hunk.old, old), (written, hunk.new, new))
    if all(_is_whole(lines, within, code) for lines, within, code in sides):
        names = [{f.name for f in code.functions if f.first in within} for _, within, code in sides]
        return bool(lost and written) and names[0] == names[1]
    if written or old.function_at(lost[0]) is None:
        return True
    # Removing a variable that nothing reads is not for a test to notice.
    return any(not each.is_last_resort and each.lines[0] in lost for each in old.breaks)


def _is_whole(lines: list[int], hunk: range, code: Code) -> bool:
    inside = [each for each in code.declarations if each.start in hunk and each[-1] in hunk]
    return all(any(line in each for each in inside) for line in lines)


def _scope_at(changed: Changed, line: int) -> Scope:
    function = changed.new.function_at(line)
    return Scope(changed.file.path, *function) if function else Scope(changed.file.path, "", 0, 0)


def _undoing(changed: Changed, hunk: changes.Hunk, fresh: list[int]) -> Edit:
    file = changed.file
    scopes = [_scope_at(changed, line) for line in fresh or hunk.new or [hunk.new.start - 1]]
    old = tuple(changed.lines_in(hunk)[0])
    entry = scopes[0].first if scopes[0].name and len(set(scopes)) == 1 else None
    return Edit("undone", scopes[0], hunk.new, None if file.old_text is None else old, old, entry)


def _breaking(changed: Changed, found: Break) -> Edit:
    text = changed.file.new_text or ""
    start, end = text.rfind("\n", 0, found.start) + 1, f"{text}\n".index("\n", found.end)
    first = text.count("\n", 0, start) + 1
    before, after = text[start : found.start], text[found.end : end]
    shown = f"{before}{found.shown}{after}"
    return Edit(
        kind=found.kind,
        scope=_scope_at(changed, first),
        lines=range(first, first + text.count("\n", start, end) + 1),
        new=tuple(f"{before}{found.text}{after}".split("\n")),
        shown=tuple(shown.split("\n")) if shown.strip() else (),
        entry=first,
        was=text[found.start : found.end],
        now=found.shown,
        subject=found.subject,
        span=(found.start, found.end),
    )
