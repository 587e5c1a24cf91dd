"""Turn a rubric's selector into a Playwright locator. Playwright has no `::part()`, so add it."""

import re
from functools import reduce

from playwright.async_api import Frame, Locator

# `part=a b` finds what a host exposes under all those names, its own or through `exportparts`.
PART_ENGINE = """{
    queryAll(host, names) {
        const exposed = (host, name) => {
            const within = selector => [...(host.shadowRoot?.querySelectorAll(selector) ?? [])];
            const forwarded = within('[exportparts]').flatMap(inner =>
                inner.getAttribute('exportparts').split(',')
                    .map(entry => entry.split(':').map(word => word.trim()))
                    .filter(words => words.at(-1) === name)
                    .flatMap(([innerName]) => exposed(inner, innerName)));
            return [...within('[part]').filter(one => one.part.contains(name)), ...forwarded];
        };
        return names.trim().split(/\\s+/).map(name => exposed(host, name))
            .reduce((kept, others) => kept.filter(one => others.includes(one)));
    },
    query(host, names) {
        return this.queryAll(host, names)[0];
    },
}"""
_TOKEN = re.compile(r"""\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|::part\([-\w\s]+\)|.""", re.DOTALL)


def locator_in(frame: Frame, selector: str) -> Locator:
    alternatives = _with_parts(selector) if "::part(" in selector else [selector]
    return reduce(Locator.or_, map(frame.locator, alternatives))


def _with_parts(selector: str) -> list[str]:
    """Each selector of a list, as a chain: `a::part(b):hover` is `a >> part=b >> :scope:hover`."""
    alternatives, depth = [""], 0
    for token in _TOKEN.findall(selector):
        depth += (token in "([") - (token in ")]")
        if token == "," and not depth:
            alternatives.append("")
        elif token.startswith("::part("):
            host = alternatives[-1]
            any_host = "*" if not host or host[-1] in " >+~" else ""
            alternatives[-1] += f"{any_host} >> part={token[len('::part(') : -1]} >> :scope"
        else:
            alternatives[-1] += token
    return [alternative.strip() for alternative in alternatives]
