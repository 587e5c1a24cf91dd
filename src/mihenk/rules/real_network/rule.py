"""A test that calls a public host."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.rule import Exemptions

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.rules.rule import Hit
    from mihenk.rules.whole_file import WholeFile
    from mihenk.syntax.facts.requests import Request

ID = "real-network"
QUIET: Exemptions[Request] = Exemptions()


def check(file: WholeFile) -> Iterator[Hit]:
    for request in file.facts.requests():
        hit = file.hit(
            ID, request.place, "hang" if request.is_to_hang else "host", host=request.host
        )
        yield QUIET.weigh(hit._replace(identity=request.host), request)


@QUIET.certain
def intercepted(request: Request) -> bool:
    return request.is_intercepted


@QUIET.certain
def meant_to_fail(request: Request) -> bool:
    return request.may_fail


@QUIET.guess
def any_failure_may_do(request: Request) -> bool:
    return request.is_to_hang
