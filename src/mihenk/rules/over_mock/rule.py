"""A test that sets up more mocks than a reader can keep in mind."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from mihenk.languages.tree import lines, start
from mihenk.languages.values import variable_name

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call, Scope
    from mihenk.rules.flaky.file import File
    from mihenk.rules.rule import Hit

ID = "over-mock"


def check(file: File) -> Iterator[Hit]:
    most = file.project.settings["rules.over-mock.max_mocks"]
    idioms, vocabulary = file.idioms, file.vocabulary
    spellings = idioms.mocks.spellings(vocabulary) | idioms.stubs.spellings(vocabulary)
    if sum(len(vocabulary.offsets(word)) for word in spellings) <= most:
        return
    by_case: dict[Scope, list[Call]] = defaultdict(list)
    for call in (*file.calls(idioms.mocks), *file.calls(idioms.stubs)):
        if case := file.course.case_around(file.language.decorated(call.node) or call.node):
            by_case[case].append(call)
    for calls in by_case.values():
        mocks = _distinct(file, calls) if len(calls) > most else []
        if len(mocks) > most:
            place = (mocks[-1], lines(mocks[0])[0], lines(mocks[-1])[0])
            yield file.hit(ID, place, "count", count=str(len(mocks)), most=str(most))


def _distinct(file: File, calls: list[Call]) -> list[SgNode]:
    """One node for each thing that is mocked, however many of its parts and answers are set."""
    mocks: dict[object, SgNode] = {}
    nodes = {call.node for call in calls}
    for call in sorted(calls, key=lambda each: start(each.node)):
        if _is_part_of_another(file, call, nodes):
            continue
        name = _stubbed(file, call) if call not in file.idioms.mocks else _created(file, call)
        owner = name.partition(".")[0]
        if owner not in mocks:
            mocks.setdefault(name or call.node, call.node)
    return list(mocks.values())


def _is_part_of_another(file: File, call: Call, others: set[SgNode]) -> bool:
    """Such as the replacement in `patch("a.b", Mock())`, or what a stub returns."""
    if any(step.node in others for step in call.chain[:-1]):
        return True
    whole = file.source.outermost(call).node
    holders = (node for node in whole.ancestors() if node.kind() in file.language.calls)
    return any(
        step.node in others
        for node in holders
        for step in file.source.read(node).chain
        if not file.source.read(node).block
    )


def _created(file: File, call: Call) -> str:
    assignment = file.values.assignment_of(call.node)
    is_whole = assignment and file.source.read(assignment.value) is file.source.outermost(call)
    return _path(variable_name(assignment.target)) if assignment and is_whole else ""


def _stubbed(file: File, call: Call) -> str:
    """The `repo` of `when(repo.find())`, `allow(repo)`, `every { repo.find() }` or `repo.On()`."""
    is_on_receiver = call.receiver and call.receiver.name not in ("Mockito", "BDDMockito", "A")
    if call.receiver and is_on_receiver:
        return _path(variable_name(call.receiver.node)).partition(".")[0]
    subject = next(iter(call.inputs), call.node)
    text = subject.text().strip("{}() \n").removeprefix("=> ")
    return _path(text.removeprefix("this.")).partition(".")[0]


def _path(code: str) -> str:
    return code.replace("->", ".").strip()
