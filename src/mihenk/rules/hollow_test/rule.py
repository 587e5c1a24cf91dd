"""A new or edited test that cannot fail, or that checks only its own mock."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from mihenk.rules.comparing.words import uses
from mihenk.rules.rule import Exemptions, Hit
from mihenk.syntax.words import words

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.rules.comparing.comparison import Comparison
    from mihenk.rules.comparing.units import Unit
    from mihenk.rules.rule import Project

ID = "hollow-test"
_OF_EQUALITY = {"reflexive", "reflexivity", "itself", "identical", "equality"}


class Hollow(NamedTuple):
    test: Unit
    why: str
    before: Project


QUIET: Exemptions[Hollow] = Exemptions()


def check(comparison: Comparison) -> Iterator[Hit]:
    for file in comparison.set_up_files:
        from mihenk.syntax.facts.shared_stubs import answering_stubs

        for line, name in answering_stubs(file, comparison.change.after):
            yield Hit(ID, file.path, line, line, description="shared", values={"test": name})
    new = [unit for version in comparison.pairing.new for unit in version.cases if not unit.twin]
    edited = [now for _, now in comparison.pairing.edited if now.is_case]
    before = comparison.project._replace(tree=comparison.change.before)
    for test in (*new, *edited):
        if test.children or not test.facts.body_span or not (why := test.why_hollow):
            continue
        assertions = test.body.assertions
        guard = assertions[0].guard if assertions and why in ("swallowed", "unreachable") else None
        line = guard.line if guard else assertions[0].first if assertions else test.lines[0]
        line = test.body.ignored_mismatch if why == "logged" else line
        hit = Hit(ID, test.version.path, line, line, test.qualified_name, why)
        # Such a test is often meant to show how something works, and misleads less than a mock.
        is_typed = test.body.has_typed_value and all(each.values_at for each in assertions)
        is_a_sample = why == "own" or (why == "constant" and is_typed)
        hit = hit._replace(at_most="low") if is_a_sample else hit
        yield QUIET.weigh(hit, Hollow(test, why, before))


@QUIET.certain
def does_not_run(hollow: Hollow) -> bool:
    facts = hollow.test.facts
    is_skipped = any(mark.is_whole for mark in hollow.test.marks("skip"))
    return is_skipped or facts.checks_nothing_by_design or not facts.is_collected


@QUIET.certain
def was_hollow_before(hollow: Hollow) -> bool:
    return hollow.test.twin is not None and bool(hollow.test.twin.why_hollow)


@QUIET.certain
def reported_as_weakened(hollow: Hollow) -> bool:
    """It had a check that it has lost, which `weakened-assertion` shows."""
    twin = hollow.test.twin
    if twin is None or not twin.can_fail:
        return False
    was, now = ([each.text for each in unit.body.assertions] for unit in (twin, hollow.test))
    return hollow.why != "own" or was != now


@QUIET.certain
def checks_in_a_helper(hollow: Hollow) -> bool:
    """One that it hands its test object, or that is named for checking."""
    calls = hollow.test.body.calls
    return hollow.why in ("no-check", "logged") and any(
        call.is_named_as_a_check or "t" in call.arguments for call in calls
    )


@QUIET.certain
def type_test(hollow: Hollow) -> bool:
    return hollow.test.body.checks_types


@QUIET.certain
def output_is_compared(hollow: Hollow) -> bool:
    """Go's runner compares what an example prints with its last comment."""
    return hollow.why in ("empty", "no-check") and bool(hollow.test.facts.expected_output)


@QUIET.guess
def may_be_no_test(hollow: Hollow) -> bool:
    """Sample code gives a value back, or is in a class that the file's real tests look into."""
    test, name = hollow.test, re.escape(hollow.test.facts.suite_name)
    if hollow.why != "empty" or test.body.gives_a_value:
        return hollow.why == "empty"
    as_a_value = rf"\b(typeof|nameof)\({name}\b|\b{name}(\.|::)class\b"
    is_another_class = test.facts.suite_name not in test.version.path
    return is_another_class and re.search(as_a_value, test.version.text) is not None


@QUIET.guess
def may_be_part_of_a_script(hollow: Hollow) -> bool:
    """Its file calls it too, and so may read its verdict where a runner would not."""
    version = hollow.test.version
    return hollow.why == "logged" and uses(version.path, version.text)[hollow.test.name] > 1


@QUIET.guess
def smoke_test(hollow: Hollow) -> bool:
    """It has no check, but fails if the code throws."""
    return hollow.why == "no-check"


@QUIET.guess
def may_only_need_it_to_exist(hollow: Hollow) -> bool:
    return hollow.why == "exists"


@QUIET.guess
def may_test_determinism(hollow: Hollow) -> bool:
    return hollow.why == "twice"


@QUIET.guess
def may_accept_either_outcome(hollow: Hollow) -> bool:
    return hollow.why == "conditional"


@QUIET.guess
def may_test_equality(hollow: Hollow) -> bool:
    """To equal itself is one of the things that a type's own `equals` must do."""
    is_named_so = not _OF_EQUALITY.isdisjoint(words(hollow.test.name))
    claims = hollow.test.body.claims
    return hollow.why == "constant" and (is_named_so or all(c.mirrors == "copy" for c in claims))


@QUIET.guess
def may_test_a_type(hollow: Hollow) -> bool:
    """The compiler fails it if its values do not fit their declared types."""
    is_named_so = not {"type", "types", "interface"}.isdisjoint(words(hollow.test.name))
    return hollow.why in ("constant", "own") and is_named_so


@QUIET.guess
def may_test_the_assertion(hollow: Hollow) -> bool:
    """The project is the home of the class that asserts, so its tests hold samples for that."""
    version = hollow.test.version
    owner = re.search(r"\b(Assert\w*)\.\w+\(", version.text) if hollow.why == "constant" else None
    return bool(owner and _defines(hollow.before, f"{owner[1]}.{version.path.rpartition('.')[2]}"))


@lru_cache(maxsize=8)
def _defines(project: Project, name: str) -> bool:
    return not all(map(project.is_test, project.tree.glob(f"**/{name}")))
