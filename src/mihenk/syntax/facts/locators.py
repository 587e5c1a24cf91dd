"""Elements of a page that a test finds by their position, or by their whole path from the root."""

from __future__ import annotations

import re
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from mihenk.syntax.assertions.listing import found_in
from mihenk.syntax.bindings import assignment_of, uses_of, value_of
from mihenk.syntax.callees import means
from mihenk.syntax.facts import Place, place_of, place_of_step
from mihenk.syntax.facts.clock_checks import assertion_around
from mihenk.syntax.flow import beside
from mihenk.syntax.values import number_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from mihenk.syntax.node import Node
    from mihenk.syntax.source import Source

_SIGNS = (":nth-", ":first", ":last", ":eq(", "nth=", "/html", "body", "//", "./")
_CSS_POSITION = (
    r":nth-(last-)?(child|of-type)\( *\d+ *\)|:(first|last)(-child|-of-type)?(?![\w-])"
    r"|:eq\(-?\d+\)|\bnth=(-?\d|\$?\{)"
)
_XPATH = r"(xpath[=:])?\(*(\.{0,2}/|\w+(\[\d+\])?/)"
_XPATH_POSITION = r"[\w*)\]]\[(\d+|last\(\)[^\]]*|position\(\) *= *\d+)\]"
_ABSOLUTE = r"(xpath[=:])?/{1,2}(html/)?body/\w+(\[\d+\])?/|(html *> *)?body *> *\w+ *> *\w+ *>"
_IDENTIFIES = r"(?i)text|name\W|contains|label|title|placeholder|\[(data-)?id="
_MOST_CHARACTERS_APART = 400


class Locator(NamedTuple):
    place: Place
    is_absolute: bool = False
    # It takes the first or last, or an index of a list, and nothing is done to that element.
    is_only_looked_at: bool = False
    # An assertion only asks that it is there, which is to ask for at least one.
    only_has_to_exist: bool = False
    # `getByText("Save").first()` picks among elements that the test holds to be the same.
    picks_among_equals: bool = False
    # A list's texts are read one by one, so that the position is the point.
    is_read_in_turn: bool = False
    # It is only asserted on, in a test that is named for sorting.
    is_asserted_for_order: bool = False


def locators_in(source: Source) -> Iterator[Locator]:
    yield from _in_selectors(source)
    for call in source.calls("nth"):
        if len(call.args) == 1 and number_of(call.args[0]) is not None and _list_behind(call):
            yield _with_order(Locator(place_of_step(call)), call)
    for pick in (*source.uses("end"), *_indexes(source)):
        if query := _list_behind(pick):
            is_first = pick.name.lower() == "first" or pick.text.endswith(("[0]", "(0)"))
            said = query.text[query.owner.end - query.start if query.owner else 0 :]
            yield Locator(
                place_of(pick) if pick.kind == "index" else place_of_step(pick),
                is_only_looked_at=not _is_acted_on(pick),
                only_has_to_exist=_only_has_to_exist(pick),
                picks_among_equals=is_first and re.search(_IDENTIFIES, said) is not None,
            )


def _in_selectors(source: Source) -> Iterator[Locator]:
    text = source.text
    if not any(sign in text for sign in _SIGNS):
        return
    signs = re.finditer(f"{_CSS_POSITION}|{_XPATH_POSITION}|body(/| *>)", text)
    nodes = (source.at(each.start()) for each in signs if _may_be_quoted(text, each.start()))
    for string in dict.fromkeys(node for node in nodes if node.kind == "string"):
        is_absolute = re.match(_ABSOLUTE, string.name) is not None
        if (is_absolute or _is_by_position(string.name)) and _is_a_selector(string):
            yield _with_order(Locator(place_of(string), is_absolute), string)


def _may_be_quoted(text: str, offset: int) -> bool:
    before = text[max(0, offset - 300) : offset].rpartition("\n")[2]
    return any(quote in before for quote in "\"'`")


def _is_by_position(selector: str) -> bool:
    pattern = _XPATH_POSITION if re.match(_XPATH, selector) else _CSS_POSITION
    # The nearest ancestor or sibling is a relation, and leaving the first out picks nothing.
    bare = re.sub(r":not\(.*?\)+|(ancestor|sibling|following|preceding)::\S+?\[1\]", "", selector)
    return re.search(pattern, bare) is not None


def _is_a_selector(string: Node) -> bool:
    holder = string.parent
    if holder and holder.kind == "list" and holder.parts[0].text.startswith("By."):
        return True  # a page object's locator
    uses = uses_of(holder) if holder and holder.kind == "assign" else []
    takers = (
        use.taker or (use.parent and use.parent.kind in ("op", "string") and use.parent.taker)
        for use in (string, *uses)
    )
    return any(call and (means(call, "finder") or _drives_a_page(call)) for call in takers)


def _drives_a_page(call: Node) -> bool:
    """A project's own `click(page, selector)`."""
    names = [each.name for each in call.args[:1] if each.kind == "name"]
    is_own = not call.source.has_word(call.name, "helper-words", slice(1))
    is_given_one = any(each in call.source.listed("browser-words") for each in names)
    return (is_own and is_given_one) or call.source.has_word(call.name, "pointing-words")


def _list_behind(pick: Node) -> Node | None:
    """The query that gave the elements among which this step picks, also through a variable."""
    chain = pick.chain[:-1]
    while len(chain) > 2 and chain[0].name == "cy" and chain[-1].name in ("should", "and"):
        chain.pop()  # these hand their subject on
    if not chain or chain[-1].name in ("should", "to", "its", "invoke"):
        return None
    chain = [*value_of(chain[0]).chain, *chain[1:]]
    if chain[0].kind == "call" and means(chain[0], "assertion"):
        return None
    # What is made of the elements, such as their texts, is a plain list.
    steps = takewhile(
        lambda step: step.name not in pick.source.listed("maps-a-list"), chain[-3:][::-1]
    )
    return next((step for step in steps if means(step, "list")), None)


def _indexes(source: Source) -> Iterator[Node]:
    """`getAllByRole("row")[2]`, also where the list is stored first."""
    for call in source.calls("list"):
        holder = call.parent
        for use in uses_of(holder) if holder and holder.kind == "assign" else [call]:
            for step in use.outermost.chain[len(use.chain) :][:1]:
                keys = step.parts[1:] if step.kind == "index" or step.name == "get" else ()
                yield from [step] if len(keys) == 1 and keys[0].kind == "number" else ()


def _only_has_to_exist(pick: Node) -> bool:
    assertion = assertion_around(pick)
    kinds = (
        {each.kind for found in found_in(assertion) for each in found.comparisons}
        if assertion
        else set()
    )
    return kinds == {"exists"}


def _is_acted_on(pick: Node) -> bool:
    assignment = assignment_of(pick)
    for use in uses_of(assignment) if assignment and pick.parent is assignment else [pick]:
        whole = use.outermost
        later = [*whole.chain[len(use.chain) :], *([whole.taker] if whole.taker else [])]
        if any(pick.source.has_word(each.name, "acting-words") for each in later):
            return True
    return False


def _with_order(locator: Locator, node: Node) -> Locator:
    source, assertion = node.source, assertion_around(node)
    if not assertion or any(source.has_word(step.name, "acting-words") for step in assertion.chain):
        return locator
    reads_text = source.has_word(source.text[node.end : assertion.end], "text-words")
    shape = _blanked(
        source.text[max(assertion.start, node.end - _MOST_CHARACTERS_APART) : node.end]
    )
    neighbours = filter(None, (beside(node, -1), beside(node, 1)))
    return locator._replace(
        is_read_in_turn=reads_text and any(shape in _blanked(each.text) for each in neighbours),
        is_asserted_for_order=source.has_word(" ".join(locator.place.titles[-2:]), "order-words"),
    )


def _blanked(code: str) -> str:
    return re.sub(r"\d+|first|last|\s", "", code)
