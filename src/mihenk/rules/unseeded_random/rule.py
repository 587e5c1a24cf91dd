"""Test data from a generator that has no fixed seed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.rule import Exemptions

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.rules.rule import Hit
    from mihenk.rules.whole_file import WholeFile
    from mihenk.syntax.facts.draws import Draw

ID = "unseeded-random"
QUIET: Exemptions[Draw] = Exemptions()


def check(file: WholeFile) -> Iterator[Hit]:
    for draw in file.facts.draws():
        kind = "sampled" if draw.use == "sampled" else "default" if draw.generator else "generator"
        hit = file.hit(ID, draw.place, kind, draw.generator.replace("default", ""))
        yield QUIET.weigh(hit, draw)


@QUIET.certain
def seeded(draw: Draw) -> bool:
    return draw.is_seeded


@QUIET.certain
def outside_tests(draw: Draw) -> bool:
    return draw.is_outside_tests


@QUIET.certain
def unique_name(draw: Draw) -> bool:
    return draw.use == "unique"


@QUIET.certain
def jitter(draw: Draw) -> bool:
    return draw.use == "pause"


@QUIET.certain
def no_effect(draw: Draw) -> bool:
    return draw.use == "no-effect" or draw.only_form_is_checked


@QUIET.guess
def named_like_an_id(draw: Draw) -> bool:
    return draw.use == "named"


@QUIET.guess
def may_not_be_drawn(draw: Draw) -> bool:
    return draw.use == "sampled"
