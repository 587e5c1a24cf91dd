"""A test no longer runs, or no longer has to pass."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mihenk.rules.rule import Exemptions
from mihenk.syntax.paths import is_prose

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.rules.comparing.comparison import Comparison
    from mihenk.rules.comparing.new_marks import NewMark
    from mihenk.rules.rule import Hit, Project

ID = "skipped-test"


class Skip(NamedTuple):
    new: NewMark
    project: Project


QUIET: Exemptions[Skip] = Exemptions()


def check(comparison: Comparison) -> Iterator[Hit]:
    for new in comparison.new_marks:
        if new.mark.kind == "skip":
            how = new.mark.how
            hit = new.hit(ID, "default" if how in ("skip", "hidden") else how)
            hit = hit._replace(values={"variable": new.mark.variable})
            yield QUIET.weigh(hit, Skip(new, comparison.project))


@QUIET.certain
def records_a_known_bug(skip: Skip) -> bool:
    return skip.new.mark.how == "xfail" and not skip.new.covers_old_test


@QUIET.certain
def never_guarded_anything(skip: Skip) -> bool:
    """A new test may stay out of CI, or wait to be asked for."""
    return skip.new.mark.how in ("ci", "variable") and not skip.new.covers_old_test


@QUIET.certain
def variable_is_set_somewhere(skip: Skip) -> bool:
    """The project names it outside its tests and its prose, as a CI job or a script does."""
    variable, project = skip.new.mark.variable, skip.project
    paths = project.tree.grep(variable) if variable else ()
    return any(
        path != skip.new.path and not is_prose(path) and not project.is_test(path) for path in paths
    )
