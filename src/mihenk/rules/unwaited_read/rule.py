"""An assertion straight after an action on a page, or after the start of a thread."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mihenk.rules.rule import Exemptions

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.rules.rule import Hit
    from mihenk.rules.whole_file import WholeFile
    from mihenk.syntax.facts.page_reads import PageRead

ID = "unwaited-read"
QUIET: Exemptions[PageRead] = Exemptions()


def check(file: WholeFile) -> Iterator[Hit]:
    for read in file.facts.page_reads():
        kind = "leaves" if read.leaves else "indirect" if read.is_indirect else "after"
        hit = file.hit(ID, read.place, kind, action=read.action)
        yield QUIET.weigh(hit, read)
    for early in file.facts.early_checks():
        yield file.hit(ID, early.place, "thread", "thread", action=early.launch)


@QUIET.certain
def has_waited(read: PageRead) -> bool:
    return read.has_waited


@QUIET.certain
def polling(read: PageRead) -> bool:
    return read.is_polling


@QUIET.guess
def helper_may_wait(read: PageRead) -> bool:
    return read.is_by_a_helper


@QUIET.guess
def may_not_need_the_action(read: PageRead) -> bool:
    return read.is_indirect
