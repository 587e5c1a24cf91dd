"""Finding a file's sleeps: the language's own, and calls of helpers that do nothing else."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from mihenk.languages import UnreadableError, language_of
from mihenk.languages.names import ends_with_word, has_word, starts_with_word
from mihenk.languages.tree import contains, parts, text_of
from mihenk.rules.flaky.file import File

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call, Scope
    from mihenk.rules.rule import Project

_SLEEPY = "sleep delay pause wait settle snooze nap"
# Words in the name of a function that stands for slow work.
SLOW_WORK = (
    "slow slowly fake mock stub dummy long blocking block hang work worker job task handler handle "
    "perform simulate fetch fetcher func fn coro callback busy delayed sleeper sleeping"
)
_MOST_HOMES = 60
_DEPTH = 3


class Sleep(NamedTuple):
    call: Call
    node: SgNode  # the expression that waits: the call, or the promise around it
    duration: SgNode | None
    in_browser: bool = False


class Helper(NamedTuple):
    sleeps: bool
    needs_duration: bool = False  # without one it only yields


def find_sleeps(file: File) -> list[Sleep]:
    """Less those that are the whole of a helper, which show where the helper is called."""
    return _with_own_helpers(file, [*_own(file), *_borrowed(file)])[0]


def _own(file: File) -> Iterator[Sleep]:
    idioms = file.idioms
    for call in file.calls(idioms.sleeps):
        if call.inputs and not (call.receiver is None and _is_local(file, call)):
            yield Sleep(call, call.node, call.inputs[0])
    for call in file.calls(idioms.browser_sleeps):
        if call.inputs:
            yield Sleep(call, call.node, call.inputs[0], in_browser=True)
    for call in file.calls(idioms.numeric_waits) if "cy" in file.vocabulary.words else ():
        if call.receiver and call.args and _is_a_time(file, call.args[0]):
            yield Sleep(call, call.node, call.args[0], in_browser=True)
    yield from _awaited_timers(file)


def _awaited_timers(file: File) -> Iterator[Sleep]:
    idioms = file.idioms
    for call in file.calls(idioms.alarms):
        received = call.node.parent()
        if call.args and received and file.course.statement(call.node).text() == received.text():
            yield Sleep(call, received, call.args[0])
    for call in file.calls(idioms.schedulers) if "Promise" in file.vocabulary.words else ():
        if len(call.args) > 1 and (promise := _promise_kept_by(file, call)):
            yield Sleep(call, promise.node, call.args[1])


def _is_local(file: File, call: Call) -> bool:
    """Whether a bare name such as `delay` is the file's own rather than the library's."""
    defines = re.search(rf"\b(function|def|fun) {re.escape(call.name)}\b", file.text)
    return bool(defines) or file.is_shadowed(call)


def _is_a_time(file: File, node: SgNode) -> bool:
    """A number, and no route alias."""
    if file.values.number(node) is not None:
        return True
    is_named = file.values.resolve(node).kind().endswith(("identifier", "member_expression"))
    return is_named and ends_with_word(node.text(), "ms time delay timeout duration interval wait")


def _promise_kept_by(file: File, timer: Call) -> Call | None:
    """The promise of `new Promise((resolve) => setTimeout(resolve, 50))`."""
    executor = file.source.scope_at(timer.node)
    promise = file.source.taker(executor.node) if executor else None
    if not executor or not promise or promise.name != "Promise":
        return None
    resolve = re.escape("".join(file.values.parameters(executor)[:1]))
    only_resolves = rf"{resolve}|(function *)?\(\) *(=>)?[\s{{]*{resolve}\(.*\);?[\s}}]*"
    is_only_way = len(re.findall(rf"\b{resolve}\b", text_of(executor.body))) == 1
    return promise if is_only_way and re.fullmatch(only_resolves, timer.args[0].text()) else None


def _with_own_helpers(file: File, sleeps: list[Sleep]) -> tuple[list[Sleep], dict[str, Helper]]:
    kept: list[Sleep] = []
    helpers: dict[str, Helper] = {}
    for _ in range(_DEPTH):
        found: dict[str, Helper] = {}
        for sleep in sleeps:
            function = _helper_around(file, sleep)
            if function is None:
                kept.append(sleep)
            elif function.name not in helpers and not is_zero(file, sleep):
                found[function.name] = Helper(True, _needs_duration(file, function, sleep))
        helpers.update(found)
        sleeps = [each for name in found for each in _calls_of(file, name, found[name])]
    return [*kept, *sleeps], helpers


def _helper_around(file: File, sleep: Sleep) -> Scope | None:
    """The function that this sleep is the whole purpose of."""
    course = file.course
    function = course.owner(sleep.node)
    if not function or function.is_class or not function.name or course.role(function):
        return None
    is_sleepy = has_word(function.name, _SLEEPY) and not has_word(function.name, "and then")
    is_given = sleep.duration is not None and _parameter_in(file, function, sleep.duration)
    if has_word(function.name, SLOW_WORK) or next(course.loops(sleep.node), None):
        return None
    if is_sleepy and is_given and text_of(function.body).count("\n") < 12:
        return None if _has_other_work(file, function, sleep, but_for=2) else function
    is_plain = not function.parent and not file.source.decorators(function)
    if sleep.in_browser or not (is_sleepy or is_plain):
        return None
    return None if _has_other_work(file, function, sleep) else function


def _has_other_work(file: File, function: Scope, sleep: Sleep, but_for: int = 0) -> bool:
    blocks = (n for n in file.course.around(sleep.node) if n.kind() in file.language.blocks)
    others = [
        statement
        for block in blocks
        for statement in parts(block)
        if not contains(statement, sleep.node) and not statement.text().startswith(('"', "'"))
    ]
    return len(others) > but_for or file.course.checks_in(function.body or function.node)


def _parameter_in(file: File, function: Scope, duration: SgNode) -> str:
    used = re.findall(r"[$\w]+", file.values.resolve(duration).text())
    return next((name for name in file.values.parameters(function) if name in used), "")


def _needs_duration(file: File, function: Scope, sleep: Sleep) -> bool:
    name = _parameter_in(file, function, sleep.duration) if sleep.duration else ""
    has_default = rf"{re.escape(name)}\b[^,)=]*(=(?!>)|\|\||\?\?) *(?!0 *[,)]| )"
    return bool(name) and not re.search(has_default, function.node.text())


def _calls_of(file: File, name: str, helper: Helper) -> Iterator[Sleep]:
    for call in file.callers(name) if helper.sleeps else ():
        if call.inputs or not helper.needs_duration:
            yield Sleep(call, call.node, next(iter(call.inputs), None))


def is_zero(file: File, sleep: Sleep) -> bool:
    return sleep.duration is not None and file.values.number(sleep.duration) == 0


def _borrowed(file: File) -> Iterator[Sleep]:
    """Calls of helpers that another file defines."""
    for name in sorted(_likely_helpers(file)):
        if (call := next(iter(file.callers(name)), None)) and call not in file.idioms.sleeps:
            helper = _defined_elsewhere(file, call)
            if helper is None and _is_named_like_a_sleep(file, call):
                helper = Helper(sleeps=True, needs_duration=True)
            yield from _calls_of(file, name, helper or Helper(sleeps=False))


def _likely_helpers(file: File) -> set[str]:
    """Bare calls with a sleepy name, and the sleep helpers of the test modules that it imports."""
    vocabulary, is_direct = file.vocabulary, re.compile(r"(?<![a-z0-9_)\]][.])(?<!def )\w").match
    stems = (stem for word in _SLEEPY.split() for stem in (word, word.title()))
    named = {word for stem in stems for word in vocabulary.starting_with(stem)}
    found = {
        word
        for word in named
        if starts_with_word(word, _SLEEPY)
        and any(
            is_direct(file.text, at) or _is_on_helper(file, at) for at in vocabulary.offsets(word)
        )
    }
    for paths in file.language.imported_files(file.path, file.text):
        if paths and (file.project.is_test(paths[0]) or re.search("util|helper", paths[0])):
            helpers = _helpers_of_module(file.project, tuple(paths))
            found.update(name for name in helpers if name in vocabulary.words)
    return found


def _is_on_helper(file: File, offset: int) -> bool:
    owner = re.search(r"\w+(?=\.$)", file.text[max(0, offset - 40) : offset])
    return owner is not None and bool(re.match(r"self$|this$|[A-Z]|.*(util|helper)", owner[0]))


def _defined_elsewhere(file: File, call: Call) -> Helper | None:
    """None where no definition is found."""
    if _defines(file.text, call.name):
        return Helper(sleeps=False)
    for home in file.language.homes(call, file.source):
        for path in _paths(file.project, home)[:_MOST_HOMES]:
            if path != file.path and _defines(_text(file.project, path), call.name):
                return _helpers_in(file.project, path).get(call.name, Helper(sleeps=False))
    return None


def _defines(text: str, name: str) -> bool:
    declares = r"\b(def|func|fun|function|const|let|var|val|void|Task) +(self\.|[\w<>]+\.)?"
    places = (match.start() for match in re.finditer(rf"{re.escape(name)}\b", text))
    return any(re.search(f"{declares}$", text[max(0, at - 40) : at]) for at in places)


def _is_named_like_a_sleep(file: File, call: Call) -> bool:
    """Its definition is out of reach, in another package perhaps, but its name leaves no doubt."""
    if len(call.inputs) != 1 or file.is_shadowed(call):
        return False
    is_bare = call.receiver is None and call.name in ("delay", "wait", "pause")
    is_sleep = re.fullmatch(r"(?i)sleep_?(ms|millis|seconds|for|quietly|async)?", call.name)
    if is_sleep:
        return call.receiver is None or not has_word(call.callee, "fake mock clock")
    return is_bare and file.values.number(call.inputs[0]) is not None


@lru_cache(maxsize=256)
def _paths(project: Project, home: str) -> list[str]:
    return project.tree.glob(home) if "*" in home else [home]


@lru_cache(maxsize=64)
def _text(project: Project, path: str) -> str:
    return project.tree.read(path) or ""


@lru_cache(maxsize=1024)
def _helpers_of_module(project: Project, paths: tuple[str, ...]) -> Mapping[str, Helper]:
    return next((_helpers_in(project, path) for path in paths if _text(project, path)), {})


@lru_cache(maxsize=256)
def _helpers_in(project: Project, path: str) -> Mapping[str, Helper]:
    language = language_of(path)
    if language is None:
        return {}
    file = File(path, _text(project, path), language, project)
    try:
        return _with_own_helpers(file, list(_own(file)))[1]
    except UnreadableError:
        return {}
