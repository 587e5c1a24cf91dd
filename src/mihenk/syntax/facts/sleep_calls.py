"""Finding a file's sleeps: the language's own, and calls of helpers that do nothing else."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax import UnreadableError
from mihenk.syntax.assertions.finding import asserts
from mihenk.syntax.bindings import SELF, assignment_of, binding_of, uses_of, value_of
from mihenk.syntax.callees import entry_for, means
from mihenk.syntax.flow import loops_around, runner_of
from mihenk.syntax.helpers import arguments_of, callers_of, definition_of, imported_files, name_of
from mihenk.syntax.node import Scope
from mihenk.syntax.suites import role_of
from mihenk.syntax.values import Quantity, number_of, quantity_of, resolved, unit_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

_DEPTH = 3
_MOST_OTHER_STATEMENTS = 2


class Pause(NamedTuple):
    node: Node  # the expression that waits: the call, or the promise around it
    duration: Node | None  # None where it only yields
    unit: float | None  # of a plain number
    in_browser: bool = False
    is_real: bool = False  # virtual time leaves it alone
    is_known_by_name_only: bool = False

    @property
    def seconds(self) -> float | None:
        if self.is_known_by_name_only:
            return None
        found = quantity_of(self.duration) if self.duration else Quantity(0)
        return found and (found.seconds(self.unit) if found.amount else 0)


class Pauses(NamedTuple):
    own: list[Pause]
    # The functions that only sleep. Their sleeps show where they are called.
    helpers: dict[Scope, Pause]


def pauses_in(source: Source) -> list[Pause]:
    known = source.once(_with_helpers, True).own
    taken = {each.node for each in known}
    return [*known, *(each for each in _by_name_only(source) if each.node not in taken)]


def _by_name_only(source: Source) -> Iterator[Pause]:
    """`timing.sleepABit()` or `sleep_past(expiry)`, whose definition is out of reach."""
    names = source.vocabulary.containing(["sleep"])
    for call in source.named(name for name in names if source.has_word(name, "sleep-words")):
        owners = " ".join(each.name for each in call.chain[:-1][:1])
        is_a_step = call.kind == "call" and call is call.statement and not means(call, "sleep")
        is_a_helper = source.has_word(owners, "timekeeper-words") or (
            source.has_word(call.name, "sleep-words", slice(1))
            and (call.owner is None or bool(call.inputs))
            and _may_be_borrowed(call)
        )
        if is_a_step and is_a_helper and not definition_of(call):
            yield Pause(call, None, None, is_known_by_name_only=True)


def _with_helpers(source: Source, borrows: bool) -> Pauses:
    pauses = [*_direct(source), *_by_other_means(source), *(_borrowed(source) if borrows else ())]
    found = Pauses([], {})
    for _ in range(_DEPTH):
        called = []
        for pause in pauses:
            helper = _helper_around(pause)
            if helper is None:
                found.own.append(pause)
            elif found.helpers.setdefault(helper, pause) is pause:
                called += [_through(call, helper, pause) for call in callers_of(helper)]
        pauses = called
    found.own.extend(pauses)
    return found


def _direct(source: Source) -> Iterator[Pause]:
    for call in source.calls("sleep"):
        entry = entry_for(call, "sleep") or {}
        is_timed = not entry.get("numeric") or any(map(_is_a_time, call.inputs[:1]))
        if call.inputs and is_timed:
            in_browser = entry.get("browser", False)
            yield Pause(
                call,
                call.inputs[0],
                entry.get("unit"),
                in_browser,
                in_browser or entry.get("real", False),
            )


def _by_other_means(source: Source) -> Iterator[Pause]:
    """Timers and waits that are made to serve as a sleep."""
    for made in source.calls("makes-a-promise") if source.mentions("scheduler") else ():
        assignment = assignment_of(made) if made.args and means(made.args[0], "scheduler") else None
        for use in uses_of(assignment) if assignment else ():
            if use.parent and use.parent.kind == "call" and use.parent.args:
                yield Pause(use.parent, use.parent.args[0], 0.001)
    for call in source.calls("never-signalled"):  # `threading.Event().wait(1)`
        if call.inputs and call.owner and call.owner.kind == "call":
            yield Pause(call, call.inputs[0], (entry_for(call, "wait") or {}).get("unit"))
    for call in source.calls("alarm"):
        received = call.outermost.parent
        if call.args and received and received is call.statement and received.kind == "op":
            yield Pause(received, call.args[0], None)
    for call in source.calls("scheduler") if "Promise" in source.vocabulary.words else ():
        if len(call.args) > 1 and (promise := _promise_kept_by(call)):
            yield Pause(promise, call.args[1], 0.001)


def _is_a_time(node: Node) -> bool:
    """A number, and no route alias."""
    is_named = resolved(node).kind in ("name", "member", "module")
    return number_of(node) is not None or (
        is_named and node.source.has_word(node.name, "time-words", slice(-1, None))
    )


def _promise_kept_by(timer: Node) -> Node | None:
    """The promise of `new Promise((resolve) => setTimeout(resolve, 50))`."""
    executor, callback = timer.scope, timer.args[0]
    promise = executor.taker if executor else None
    if not executor or not promise or promise.name != "Promise" or not executor.parameters:
        return None
    resolve = executor.parameters[0]
    if isinstance(callback, Scope) and len(callback.body.parts) == 1:
        callback = callback.result or callback.body.parts[0]
    is_only_way = len(timer.source.offsets(resolve, executor.body)) == 1
    return promise if is_only_way and callback.name == resolve else None


def _helper_around(pause: Pause) -> Scope | None:
    """The function that this sleep is the whole purpose of."""
    function = runner_of(pause.node)
    if not function or function.kind == "class" or not name_of(function) or role_of(function):
        return None
    if next(loops_around(pause.node), None) or asserts(function.body):
        return None
    blocks = (each for each in pause.node.ancestors(function) if each.kind == "block")
    others = [
        each
        for block in blocks
        for each in block.parts
        if not each.holds(pause.node) and each.kind != "string"
    ]
    if any(each.kind == "exit" and each.parts and each.parts[0].name != "Ok" for each in others):
        return None  # it stands for work that gives a result
    work = [each for each in others if not means(each, "logs") and not means(each, "bookkeeping")]
    acts_after = any(each.kind == "call" and each.start > pause.node.start for each in work)
    is_given = _parameter(function, pause) is not None and not acts_after
    return function if len(work) <= (_MOST_OTHER_STATEMENTS if is_given else 0) else None


def _parameter(helper: Scope, pause: Pause) -> str | None:
    """The one that says how long it sleeps."""
    names = (
        (each for each in value_of(pause.duration).walk() if each.kind == "name")
        if pause.duration
        else ()
    )
    return next((each.name for each in names if each.name in helper.parameters), None)


def _through(call: Node, helper: Scope, inner: Pause) -> Pause:
    name = _parameter(helper, inner)
    if name is None or inner.duration is None:
        return inner._replace(node=call)
    given = arguments_of(call, helper).get(name)
    own = value_of(inner.duration)
    if given is None:  # `ms || 50` has a default of its own; with none it only yields
        has_default = own.kind == "op" and own.name in ("or", "??")
        return inner._replace(node=call, duration=own.parts[-1] if has_default else None)
    return inner._replace(
        node=call, duration=given, unit=inner.unit if own.kind == "name" else None
    )


def _borrowed(source: Source) -> Iterator[Pause]:
    """Calls of helpers that another file defines."""
    for call in source.named(_likely_helpers(source)):
        if not source.is_call(call) or means(call, "sleep") or not _may_be_borrowed(call):
            continue
        helper = definition_of(call)
        if helper and helper.source is source:
            continue
        if helper and (inner := _helpers_of(helper.source).get(helper)):
            yield _through(call, helper, inner)
        elif _is_named_like_a_sleep(call):
            unit = unit_of(call.name) or next(map(float, source.listed("time-out-unit")), None)
            yield Pause(call, call.inputs[0], unit)


def _helpers_of(other: Source) -> dict[Scope, Pause]:
    """Only those on the language's own sleeps, as two files may import each other."""
    with suppress(UnreadableError):
        return other.once(_with_helpers, False).helpers
    return {}


def _likely_helpers(source: Source) -> set[str]:
    """Names that start like a sleep's, and the sleep helpers of the files that it imports."""
    vocabulary, text = source.vocabulary, source.text
    stems = [stem for word in source.listed("sleep-words") for stem in (word, word.title())]
    named = (word for stem in stems for word in vocabulary.starting_with(stem))
    is_direct = re.compile(r"(?<!def )(?<![a-z0-9_)\]]\.)\w|(?<=self\.)|(?<=this\.)").match
    found = {
        word
        for word in named
        if source.has_word(word, "sleep-words", slice(1))
        and any(is_direct(text, at) or _is_on_helper(text, at) for at in vocabulary.offsets(word))
    }
    for other in imported_files(source):
        if other.mentions("sleep", "scheduler"):
            found.update({*map(name_of, _helpers_of(other))} & vocabulary.words)
    return found


def _is_on_helper(text: str, offset: int) -> bool:
    owner = text[max(0, offset - 40) : offset].rpartition(" ")[2].rpartition("(")[2]
    return owner[:1].isupper() or "util" in owner or "helper" in owner


def _may_be_borrowed(call: Node) -> bool:
    root = call.chain[0]
    binding = binding_of(root.parts[0] if root.kind == "call" else root)
    is_imported = (
        binding is not None and binding.value is not None and binding.value.kind == "module"
    )
    is_direct = len(call.chain) == 1 or (len(call.chain) == 2 and root.kind != "call")
    return is_direct and (binding is None or is_imported or root.name in SELF)


def _is_named_like_a_sleep(call: Node) -> bool:
    """Its definition is out of reach, or does more than sleep, but its name leaves no doubt."""
    if len(call.inputs) != 1 or not (entry := entry_for(call, "named-like-a-sleep")):
        return False
    if entry.get("numeric"):
        return number_of(call.inputs[0]) is not None
    # `sleep(device)` is given a thing that was made earlier, and no length of time.
    named, value = call.inputs[0], resolved(call.inputs[0])
    is_a_thing = named.kind == "name" and value.kind == "call"
    is_timed = call.source.has_word(f"{named.name} {value.text}", "time-words")
    return not is_a_thing or is_timed or any(each.kind == "number" for each in value.walk())
