"""A test no longer runs, or no longer has to pass."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from mihenk.rules.comparing.repeats import lower_repeats
from mihenk.rules.rule import Exemptions, Hit
from mihenk.syntax.paths import is_prose

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.rules.comparing.comparison import Comparison
    from mihenk.rules.comparing.new_marks import NewMark
    from mihenk.rules.rule import Project

ID = "skipped-test"


class Skip(NamedTuple):
    new: NewMark
    project: Project


QUIET: Exemptions[Skip] = Exemptions()
LABELS: Exemptions[Skip] = Exemptions()


def check(comparison: Comparison) -> list[Hit]:
    hits, settings = list(_skips(comparison)), comparison.project.settings
    return lower_repeats(hits, lambda hit: hit.values.get("variable"), settings)


def _skips(comparison: Comparison) -> Iterator[Hit]:
    yield from (Hit(ID, path, line, line) for path, line in comparison.skipped_examples)
    for new in comparison.new_marks:
        if new.mark.kind == "skip":
            how = new.mark.how
            hit = new.hit(ID, "default" if how in ("skip", "hidden") else how)
            hit = hit._replace(values={"variable": new.mark.variable})
            if new.mark.is_accounted_for and not new.covers_old_test and how == "skip":
                hit = hit._replace(at_most="low")  # nothing that was checked goes unchecked
            elif how in ("module", "platform"):
                hit = hit._replace(at_most="low")  # another package or another job may provide it
            yield QUIET.weigh(hit, Skip(new, comparison.project))
        elif new.mark.kind == "label" and new.covers_old_test and comparison.edits_only_tests:
            hit = new.hit(ID, "label")._replace(values={"variable": new.mark.variable})
            yield LABELS.weigh(hit, Skip(new, comparison.project)).doubted(
                "another-run-may-take-it"
            )


@QUIET.certain
def records_a_known_bug(skip: Skip) -> bool:
    return skip.new.mark.how == "xfail" and not skip.new.covers_old_test


@QUIET.certain
def never_guarded_anything(skip: Skip) -> bool:
    """A new test may stay out of CI, or wait to be asked for."""
    return skip.new.mark.is_on_request and not skip.new.covers_old_test


@QUIET.certain
def variable_is_set_somewhere(skip: Skip) -> bool:
    """The project names it outside its tests and its prose, as a CI job or a script does."""
    variable, project = skip.new.mark.variable, skip.project
    paths = (
        (path for path in project.tree.grep(variable) if path != skip.new.path) if variable else ()
    )
    # A feature is named once where it is declared, which does not turn it on.
    return any(
        (project.tree.read(path) or "").count(variable)
        > (path.rpartition("/")[2] == skip.new.mark.declared_in)
        for path in paths
        if not (is_prose(path) or project.is_test(path))
    )


@QUIET.certain
def every_feature_is_on(skip: Skip) -> bool:
    flag = skip.new.mark.turns_on_all
    return bool(flag and skip.project.tree.grep(flag))


@QUIET.guess
def may_need_what_is_missing(skip: Skip) -> bool:
    """A new test often asks its subject for something that the machine may lack."""
    return skip.new.mark.is_up_to_the_run and not skip.new.covers_old_test


@QUIET.guess
def may_restate_an_old_skip(skip: Skip) -> bool:
    """The test skipped itself on some error before too, and now tells that one by its type."""
    return skip.new.mark.how == "error" and skip.new.replaces_a_skip


@LABELS.certain
def no_run_leaves_it_out(skip: Skip) -> bool:
    project = skip.project
    return all(is_prose(p) or project.is_test(p) for p in project.tree.grep(skip.new.mark.variable))
