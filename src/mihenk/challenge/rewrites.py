"""Whether a rewrite that can be undone is a refactoring, or a fix whose new tests check nothing."""

from mihenk.challenge.copies import Copies
from mihenk.challenge.model import Edit, Files
from mihenk.challenge.search import Search
from mihenk.challenge.sides import Sides
from mihenk.challenge.suites.suite import Selection

_MOST_EDITS = 3


def unchecked_rewrite(
    search: Search, copies: Copies, sides: Sides, old_source: Files
) -> Edit | None:
    """One of them, if the change's tests pass on the old code and guard nothing in the new."""
    undone = next(search.rewrites(), None)
    if undone is None:
        return None
    standing = search.standing_of(undone.scope.path)
    units = standing.written_units or tuple(standing.units)
    touched = Selection(units, without=frozenset(standing.left_out))
    on_old_source, before = copies.map(
        lambda files: copies.run(standing.suite, touched, files), [old_source, sides.before]
    )
    if on_old_source.ending != "ended" or standing.news_in(on_old_source):
        return None
    new = [case for case in on_old_source.passed if case.id not in before.cases]
    ids = tuple(case.id for case in new)
    # No run stops at its first failure here, which an old test might be.
    selection = standing.selection_of(new)._replace(tests=ids, goes_on=True)
    caught = [
        edit
        for edit, outcome in search.outcomes.items()
        if new and outcome == "caught" and search.standing_of(edit.scope.path) is standing
    ]
    # A wrong result is for an assertion to notice, whereas any test notices a raised error.
    caught.sort(
        key=lambda edit: (edit.kind in ("undone", "raised error"), edit.scope.path, edit.line)
    )
    for edit in caught[:_MOST_EDITS]:
        results = copies.run(standing.suite, selection, search.files_with([edit]))
        if any(case.id in ids and case.cause == "assertion" for case in results.failed):
            return None
    return None if copies.is_over(copies.deadline) else undone
