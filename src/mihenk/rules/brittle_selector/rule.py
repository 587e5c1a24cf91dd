"""An element of a page that is found by its position, or by its whole path from the root."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.languages.assertions import assertion_around
from mihenk.languages.model import INDEX
from mihenk.languages.names import Names, has_word
from mihenk.languages.tree import end, start

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from mihenk.languages.model import Call
    from mihenk.rules.flaky.file import File
    from mihenk.rules.rule import Hit

ID = "brittle-selector"

_SIGNS = (":nth-", ":first", ":last", ":eq(", "nth=", "/html", "body", "//", "./")
_CSS_POSITION = (
    r":nth-(last-)?(child|of-type)\( *\d+ *\)|:(first|last)(-child|-of-type)?(?![\w-])"
    r"|:eq\(-?\d+\)|\bnth=-?\d"
)
_XPATH = r"(xpath[=:])?\(*\.{0,2}/"
_XPATH_POSITION = r"[\w*)\]]\[(\d+|last\(\)[^\]]*|position\(\) *= *\d+)\]"
_ABSOLUTE = r"(xpath[=:])?/{1,2}(html/)?body/\w+(\[\d+\])?/|(html *> *)?body *> *\w+ *> *\w+ *>"

_NTH = Names("nth Nth eq")
_ENDS = Names("first last First Last")
_ACTS = (
    "click dblclick fill type check uncheck select hover press tap trigger focus clear set choose "
    "keys drag change submit rightclick upload"
)
_ORDER = "order orders ordered ordering reorder reorders sort sorts sorted sorting rank ranked"
_READS_TEXT = r"(?i)text|contain|content"
_IDENTIFIES = r"(?i)text|name\W|contains|label|title|placeholder|\[(data-)?id="
_MOST_CHARACTERS_APART = 400


def check(file: File) -> Iterator[Hit]:
    if not file.mentions(file.idioms.finders) and "$(" not in file.text:
        return
    yield from _in_selectors(file)
    for call in file.calls(_NTH):
        is_fixed = len(call.args) == 1 and file.values.number(call.args[0]) is not None
        if is_fixed and _finder_of(file, call) and not _asserts_order(file, call.node):
            yield file.hit(ID, file.own_lines(call))
    for pick in (*file.steps(_ENDS), *_indexes(file)):
        finder = _finder_of(file, pick)
        if finder and _is_acted_on(file, pick) and not _only_drops_twins(pick, finder):
            yield file.hit(ID, file.own_lines(pick) if pick.name != INDEX else pick.node)


def _in_selectors(file: File) -> Iterator[Hit]:
    if not any(sign in file.text for sign in _SIGNS):
        return
    signs = re.finditer(f"{_CSS_POSITION}|{_XPATH_POSITION}|body(/| *>)", file.text)
    places = (m.start() for m in signs if _may_be_quoted(file.text, m.start()))
    holders = (file.source.finder.nodes_at(place)[:2] for place in places)
    strings = (node for nodes in holders for node in nodes if node.kind() in file.language.strings)
    for string in dict.fromkeys(strings):
        fault = _fault_of(file.source.string(string) or "")
        if fault and _is_a_selector(file, string) and not _asserts_order(file, string):
            yield file.hit(ID, string, fault)


def _may_be_quoted(text: str, offset: int) -> bool:
    before = text[max(0, offset - 300) : offset].rpartition("\n")[2]
    return any(quote in before for quote in "\"'`")


def _fault_of(selector: str) -> str | None:
    if re.match(_ABSOLUTE, selector):
        return "absolute"
    pattern = _XPATH_POSITION if re.match(_XPATH, selector) else _CSS_POSITION
    # The nearest ancestor or sibling is a relation, and leaving the first out picks nothing.
    bare = re.sub(r":not\(.*?\)+|(ancestor|sibling|following|preceding)::\S+?\[1\]", "", selector)
    return "default" if re.search(pattern, bare) else None


def _is_a_selector(file: File, string: SgNode) -> bool:
    assignment = file.values.assignment_of(string)
    uses = file.values.uses(assignment) if assignment and assignment.value == string else []
    for use in (string, *uses):
        calls = (
            node
            for node in use.ancestors()[:4]
            if node.kind() in (*file.language.calls, "annotation")
        )
        if (node := next(calls, None)) and _finds(file, file.source.read(node)):
            return True
    parent = string.parent()
    return parent is not None and parent.text().startswith("(By.")  # a page object's locator


def _finds(file: File, call: Call) -> bool:
    return call.name in ("$", "$$", "$x", "$eval", "$$eval") or call in file.idioms.finders


def _finder_of(file: File, pick: Call) -> Call | None:
    """The query that gave the elements among which this step picks, also through a variable."""
    chain = pick.chain[:-1]
    if not chain or any(step.name in ("should", "to", "its", "invoke") for step in chain[-1:]):
        return None
    if not chain[0].called:
        chain = [*file.source.read(file.values.resolve(chain[0].node)).chain, *chain[1:]]
    if any(map(file.language.is_assertion, chain[:1])):
        return None
    return next((step for step in reversed(chain[-3:]) if step in file.idioms.lists), None)


def _indexes(file: File) -> Iterator[Call]:
    """`getAllByRole("row")[2]`."""
    for call in file.calls(file.idioms.lists):
        if re.match(r"\[-?\d+\]|\.get\(\d+\)", file.text[end(call.node) : end(call.node) + 12]):
            chain = file.source.outermost(call).chain
            yield from chain[len(call.chain) :][:1]


def _is_acted_on(file: File, pick: Call) -> bool:
    assignment = file.values.assignment_of(pick.node)
    is_stored = assignment and file.language.unwrap(assignment.value) == pick.node
    for use in file.values.uses(assignment) if assignment and is_stored else [pick.node]:
        step = file.source.read(use)
        whole = file.source.outermost(step)
        taker = file.source.taker(whole.node)
        later = [*whole.chain[len(step.chain) :], *([taker] if taker else [])]
        if any(has_word(each.name, _ACTS) for each in later):
            return True
    return False


def _only_drops_twins(pick: Call, finder: Call) -> bool:
    """`getByText("Save").first()` picks among elements that the test holds to be the same."""
    is_first = pick.name.lower() == "first" or pick.node.text().endswith(("[0]", "(0)"))
    query = f"{finder.name} {' '.join(each.text() for each in finder.inputs)} {finder.keywords}"
    return is_first and re.search(_IDENTIFIES, query) is not None


def _asserts_order(file: File, node: SgNode) -> bool:
    """Whether the position is the point: a test of sorting, or a list's texts read one by one."""
    assertion = assertion_around(file.source, node)
    if assertion is None or (
        assertion.call and any(has_word(n, _ACTS) for n in assertion.call.names)
    ):
        return False
    if any(has_word(title, _ORDER) for title in file.titles(node)[-2:]):
        return True
    if not re.search(_READS_TEXT, file.text[end(node) : end(assertion.node)]):
        return False
    shape = _shape(file, assertion.node, node)
    beside = (file.course.before(node), file.course.after(node))
    return any(each and shape and shape in _blanked(each.text()) for each in beside)


def _shape(file: File, assertion: SgNode, position: SgNode) -> str:
    first = max(start(assertion), end(position) - _MOST_CHARACTERS_APART)
    return _blanked(file.text[first : end(position)])


def _blanked(code: str) -> str:
    return re.sub(r"\d+|first|last|\s", "", code)
