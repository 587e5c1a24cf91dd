"""Changes that a test makes to what its whole process shares, and whether it undoes them."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.bindings import assignment_at, binding_of
from mihenk.syntax.callees import entry_for, means
from mihenk.syntax.expansion import expanded, plain
from mihenk.syntax.facts import Place, place_of
from mihenk.syntax.flow import MOST_NEARBY, runner_of
from mihenk.syntax.helpers import definition_of
from mihenk.syntax.in_force import is_tear_down, set_up_files
from mihenk.syntax.node import STEPS
from mihenk.syntax.paths import is_prose, is_test_path
from mihenk.syntax.suites import case_around, role_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.changes import Tree
    from mihenk.syntax.node import Node
    from mihenk.syntax.packs import Entry
    from mihenk.syntax.source import Source

_SETS_A_MEMBER = r"\n[ \t]++(?!self\b|cls\b|this\b)(\w++)(?:\.\w++|\[[^\]\n]*+\])++ = "
_SETS_NAMES = r"[\t{] ?([a-zA-Z]\w*+)(?:, \w++)*+ = "
_IS_SET = r"[\w.$]+(\[[^\]\n]*\])? *\+?=[^=]"


class Touch(NamedTuple):
    """A place that changes some state, or `restores` it."""

    node: Node
    state: str
    key: str  # the variable or entry, if it is written out; else any of them may be meant
    restores: bool
    entry: Entry


class Write(NamedTuple):
    place: Place
    state: str
    is_undone: bool
    # It is in a hook, and the runner gives each file a process of its own.
    ends_with_the_file: bool


def writes_in(source: Source) -> Iterator[Write]:
    told: set[object] = set()
    for touch in source.once(_touches):
        runner, leaks_anyhow = runner_of(touch.node), touch.entry.get("anywhere", False)
        role = (
            role_of(runner)
            if runner and runner.name not in source.listed("whole-run-hooks")
            else ""
        )
        # A mock that is put there while the file is collected meets every test of the run.
        is_at_the_top = runner is None and touch.node.kind == "assign" and touch.key
        leaks_anyhow |= bool(is_at_the_top and means(touch.node.parts[-1], "blank-mock"))
        is_in_a_test = role == "case" or (runner and role == "hook" and not is_tear_down(runner))
        if (is_in_a_test or leaks_anyhow) and not touch.restores and not _winds_up(touch.node):
            is_undone = _is_undone(touch)
            # One clean-up answers for all the values that a test gives a variable in turn.
            if (same := (runner, touch.state, touch.key or touch.node, is_undone)) in told:
                continue
            told.add(same)
            is_isolated = "each-file-has-a-process" in source.packs.lists and not leaks_anyhow
            yield Write(
                place_of(touch.node, touch.node.lines[0]),
                f"{touch.state} {touch.key}".strip(),
                is_undone,
                role == "hook" and is_isolated,
            )


def _is_undone(write: Touch) -> bool:
    others = [
        other
        for other in write.node.source.once(_touches_by_state).get(write.state, ())
        if other is not write and (not other.key or not write.key or other.key == write.key)
        # What `chdir` does, another `chdir` can undo. Not so what `mock.module` does.
        if other.restores or write.entry.get("undoes_itself", True)
    ]
    if write.entry.get("undone") or _puts_back(write.node):
        return True
    for other in others:
        if any(
            role_of(scope) != "suite" and scope.kind == "function" and scope.holds(other.node)
            for scope in write.node.scopes
        ):
            if other.restores or _winds_up(other.node) or _puts_back(other.node):
                return True
        elif other.node.scope and not case_around(other.node):
            return True  # a hook, a fixture or a helper looks after it
    project, signs = write.node.source.project, write.entry.get("undone_by", ())
    is_set_up_so = project is not None and any(_is_set_up_with(project, each) for each in signs)
    return is_set_up_so or _is_left_to_a_helper(write)


def _is_left_to_a_helper(write: Touch) -> bool:
    """One from another file, which the test or its suite calls first, has a clean-up for it."""
    steps = (each.parts[-1] if each.kind == "assign" else each for each in _set_up_of(write.node))
    helpers = filter(None, (definition_of(each) for each in steps if each.kind == "call"))
    return any(
        other.state == write.state and _runs_afterwards(other.node)
        for helper in helpers
        for other in helper.source.once(_touches)
        if helper.holds(other.node)
    )


def _set_up_of(node: Node) -> Iterator[Node]:
    """The first statements of each function around it, and of its file."""
    for block in (*(each.body for each in node.scopes), node.source.root):
        yield from (each for each in block.parts[:MOST_NEARBY] if each.end <= node.start)


def _runs_afterwards(node: Node) -> bool:
    return _winds_up(node) or any(role_of(s) == "hook" and is_tear_down(s) for s in node.scopes)


@lru_cache(maxsize=64)
def _is_set_up_with(project: Tree, sign: str) -> bool:
    """Whether the runner's settings have it, or a file that they may load."""
    paths = (path for path in project.grep(sign) if not is_prose(path))
    return any("setup" in path.lower() or not is_test_path(path) for path in paths)


def _winds_up(node: Node) -> bool:
    """Whether it runs when the test ends, however that goes."""
    if any(each.kind == "finally" or each.name == "defer" for each in node.ancestors()):
        return True
    takers = filter(None, (each.taker for each in (node, *node.scopes[:1])))
    return any(node.source.has_word(each.name, "tear-down-words") for each in takers)


def _puts_back(write: Node) -> bool:
    """Whether it sets nothing, a value that was read from the same state, or one that says so."""
    value, target = write.parts[-1], plain(write.parts[0])
    binding = binding_of(value.chain[0])
    read = binding.value.walk() if binding and binding.value else ()
    was_read = any(
        means(n, "state") or means(n, "reads-state") or plain(n) == target
        for n in read
        if n.kind in STEPS
    )
    is_named_so = value.kind != "string" and write.source.has_word(value.text[:60], "saved-words")
    return was_read or is_named_so or value.text == "undefined"


def _touches_by_state(source: Source) -> dict[str, list[Touch]]:
    found: dict[str, list[Touch]] = {}
    for file in (source, *set_up_files(source)):
        for touch in (*file.once(_touches), *_calls(file, "restores-state")):
            found.setdefault(touch.state, []).append(touch)
    return found


def _touches(source: Source) -> list[Touch]:
    return [
        *_calls(source, "changes-state"),
        *_assignments(source),
        *_of_modules(source),
        *_of_package(source),
        *_of_collections(source),
    ]


def _calls(source: Source, meaning: str) -> Iterator[Touch]:
    def may_be_meant(offset: int) -> bool:
        """Most spies are on a test's own objects, and the code around those need not be read."""
        name, _, given = source.text[offset : offset + 80].partition("(")
        return name not in only_of or given.lstrip().startswith(only_of[name])

    patterns = source.packs.patterns.get(meaning, ())
    only_of = {each.name: tuple(each.entry["of"]) for each in patterns if "of" in each.entry}
    for node in source.uses(meaning, may_be_meant):
        entry = entry_for(node, meaning) or {}
        has_block = bool(node.parts) and node.parts[-1].kind == "function"
        is_unwrapped = node.outermost.name in source.listed("gives-the-value")
        is_entered = node.statement.kind == "with" or not (node.outermost is node or is_unwrapped)
        if "stubs" in entry:
            is_entered = not _stays_stubbed(node, entry)
        is_managed = (has_block and entry.get("block_undoes")) or is_entered
        is_handed_on = not source.is_call(node)  # as to `addCleanup`
        is_meant = "of" not in entry or any(each.name in entry["of"] for each in node.args[:1])
        if is_meant and (not is_handed_on or node.taker):
            key = _key(node.args[0]) if entry.get("keyed") and node.args else ""
            key = ".".join(each.name for each in node.args[:2]) if "stubs" in entry else key
            restores = meaning == "restores-state" or is_handed_on or bool(is_managed)
            yield from (Touch(node, state, key, restores, entry) for state in entry["states"])


def _stays_stubbed(call: Node, entry: Entry) -> bool:
    """Not so a spy that calls the real thing, or answers once, nor one that `using` disposes of."""
    answers = (each for each in call.outermost.chain if means(each, "stub"))
    is_answered = entry["stubs"] == "at once" or any(not a.name.endswith("Once") for a in answers)
    line = call.source.text[call.source.offset_of(call.lines[0]) : call.start]
    return is_answered and "using" not in line.split()


def _assignments(source: Source) -> Iterator[Touch]:
    text, is_set = source.text, re.compile(_IS_SET).match

    def may_change(offset: int) -> bool:
        line = text[text.rfind("\n", 0, offset) + 1 : offset]
        return bool(is_set(text, offset)) or "del" in line or "unset" in line

    for node in source.uses("state", may_change):
        entry, holder = entry_for(node, "state") or {}, node.parent
        is_entry = (
            holder is not None and holder.kind in ("index", "member") and holder.parts[0] is node
        )
        target = holder if holder and is_entry else node
        key = "" if target is node else target.name or _key(target.parts[-1])
        if entry.get("of_an_object") and _is_made_in_its_test(node):
            continue
        if assignment := assignment_at(target):
            yield Touch(assignment, entry["states"][0], key, False, entry)
        elif target.parent and target.parent.name == "delete":
            yield Touch(target, entry["states"][0], key, True, entry)


def _is_made_in_its_test(state: Node) -> bool:
    made = binding_of(state.chain[0])
    is_new = made is not None and made.value is not None and made.value.kind == "call"
    return is_new and made is not None and made.node.scope is state.scope


def _of_modules(source: Source) -> Iterator[Touch]:
    """`settings.DEBUG = True`, on something that the file imports."""
    if "modules-are-shared" not in source.packs.lists:
        return
    imported = source.once(_imported_words)
    for found in re.finditer(_SETS_A_MEMBER, source.text):
        root = source.at(found.start(1)) if found[1] in imported else None
        binding = binding_of(root) if root else None
        if root and binding and binding.value and binding.value.kind == "module":
            target, assignment = root.outermost, assignment_at(root.outermost)
            is_a_mocks = any(step.name in source.listed("stub-answers") for step in target.chain)
            is_known = any(means(step, "state") for step in target.chain)
            if assignment and not is_known and not is_a_mocks:
                whole = target.parts[0] if target.kind == "index" else target
                is_undone = _is_patched(target) or (whole is not target and _is_reset(whole))
                yield Touch(assignment, target.text, "", is_undone or _is_emptied(target), {})


def _is_emptied(target: Node) -> bool:
    """A module's private cache starts as `None`, so to set it to that is a clean-up."""
    return target.name.startswith("_") and target.text in target.source.once(_set_to_none)


def _set_to_none(source: Source) -> set[str]:
    return set(re.findall(r"(?m)^ *+([\w.]++) = None\b", source.text))


def _imported_words(source: Source) -> set[str]:
    imports = " ".join(re.findall(r"\n *+(?:from [\w.]+ )?import (.*)", f"\n{source.text}"))
    return set(re.findall(r"\w+", imports))


def _of_collections(source: Source) -> Iterator[Touch]:
    """`HANDLERS.append(fake)`, of a list or a map that the file imports from the project."""
    text = source.text
    for word in source.listed("adds-to-a-collection"):
        for at in source.offsets(word) if word in source.vocabulary.words else ():
            root, dot, _ = text[text.rfind("\n", 0, at) + 1 : at].lstrip().partition(".")
            if dot and root in source.once(_imported_words):
                from mihenk.syntax.facts.shared_collections import addition_at

                if found := addition_at(source.at(at)):
                    yield Touch(
                        found.call, found.collection, "", False, {"undone": found.is_undone}
                    )


def _of_package(source: Source) -> Iterator[Touch]:
    """`now = fakeNow`, of a variable that another file of the package declares."""
    is_shared = "packages-are-shared" in source.packs.lists
    for found in re.finditer(_SETS_NAMES, source.text) if is_shared else ():
        first = source.at(found.start(1))
        targets = first.parent if first.parent and first.parent.kind == "list" else first
        assignment = assignment_at(targets) if first.name == found[1] and first.scope else None
        for target in targets.parts or [first] if assignment and assignment.name == "=" else ():
            if assignment and target.name != "_" and not source.once(_is_declared, target.name):
                yield Touch(assignment, target.name, "", False, {})


def _is_declared(source: Source, name: str) -> bool:
    """Whether it stands anywhere in the file before `:=` or a type, or after `var`."""
    is_declaring = re.compile(r"\w+(, \w+)*( :=| +[\w*\[<])").match
    offsets = source.offsets(name)
    return any(
        is_declaring(source.text, at) or source.text.endswith("var ", 0, at) for at in offsets
    )


def _is_patched(target: Node) -> bool:
    """Whether a string names it or its owner, as a patch does, which puts it back."""
    source = target.source
    offsets = (at for step in target.chain[1:] for at in source.offsets(step.name)[:40])
    return any(source.text[at - 1] in "\"'." and source.at(at).kind == "string" for at in offsets)


def _is_reset(collection: Node) -> bool:
    """Whether anything in the file may put its entries back."""
    source = collection.source
    uses = (source.at(at) for at in source.offsets(collection.name)[:40])
    return any(
        use.taker
        or use.statement.name == "delete"
        or use.outermost.name in ("clear", "pop", "copy")
        for use in uses
    )


def _key(node: Node) -> str:
    value = expanded(node)
    return value.name if value.kind == "string" and not value.parts else ""
