"""An asynchronous assertion or action whose result is dropped."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.rule import Exemptions

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.rules.rule import Hit
    from mihenk.rules.whole_file import WholeFile
    from mihenk.syntax.facts.promises import DroppedPromise

ID = "missing-await"
QUIET: Exemptions[DroppedPromise] = Exemptions()


def check(file: WholeFile) -> Iterator[Hit]:
    for promise in file.facts.dropped_promises():
        kind = "unfinished" if promise.is_unfinished else ""
        yield QUIET.weigh(file.hit(ID, promise.place, kind or "default", kind), promise)


@QUIET.certain
def continued(promise: DroppedPromise) -> bool:
    return promise.is_continued


@QUIET.certain
def meant_to_fail(promise: DroppedPromise) -> bool:
    return promise.may_fail


@QUIET.guess
def may_be_left_to_run(promise: DroppedPromise) -> bool:
    return promise.is_inferred
