"""Making a function return a wrong value that has the type and the shape of the right one.

A test that asks only for a length, a type, some keys or a positive number fails on an empty
value, and passes on this one. Every number becomes the same, so that no order by it is kept.
"""

import re

from ast_grep_py import SgNode

from mihenk.syntax.edits.grammars import PYTHON, Grammar
from mihenk.syntax.edits.nodes import text_of

# Each is an expression, as the file has to keep its lines. A value with nothing in it to change
# raises an error, or the edit would survive without having been made.
_PYTHON = (
    "(lambda f, v: (lambda w: w if w is not v and w != v else 1 / 0)(f(f, v)))(lambda f, v: {"
    "'bool': lambda: not v, 'int': lambda: 7 + (v == 7), 'float': lambda: 7.5 + (v == 7.5), "
    "'str': lambda: 'x' * (v.__len__() or 1), 'list': lambda: [f(f, e) for e in v], "
    "'tuple': lambda: (*[f(f, e) for e in v],), 'dict': lambda: {k: f(f, v[k]) for k in v}"
    "}.get(v.__class__.__name__, lambda: v)(), (VALUE))"
)
_JAVASCRIPT = (
    "((f, v) => { const w = f(f, v); if (JSON.stringify(w) === JSON.stringify(v)) throw Error(); "
    "return w; })((f, v) => typeof v === 'boolean' ? !v : typeof v === 'number' ? (v === 7 ? 8 : 7)"
    " : typeof v === 'string' ? 'x'.repeat(v.length || 1)"
    " : Array.isArray(v) ? v.map((e) => f(f, e)) : v && v.constructor === Object"
    " ? Object.fromEntries(Object.entries(v).map(([k, e]) => [k, f(f, e)])) : v, (VALUE))"
)
_LITERALS = ("integer", "float", "number", "int_literal", "integer_literal", "float_literal")
# No test can know the exact value of these.
_UNKNOWABLE = r"(?i)\b(?:rand|uuid|secrets\.|crypto\.|time\.|hash\(|id\()|\bnow\(|new Date\(\)"
_ANY_VALUE_WILL_DO = ("__hash__", "hashCode", "__sizeof__", "__length_hint__")


def can_be_checked(value: SgNode, function: SgNode) -> bool:
    """Whether it is worked out, and a test could say exactly what it must be."""
    is_text = "string" in value.kind() and not re.search(r"^f.*\{|\$\{", value.text())
    is_written_out = is_text or value.kind() in _LITERALS or value.text() in ("self", "this")
    return not (
        is_written_out
        or text_of(function, "name") in _ANY_VALUE_WILL_DO
        or re.search(_UNKNOWABLE, function.text())
    )


def in_place_of(value: SgNode, grammar: Grammar) -> str:
    """For Python or JavaScript, where only a run can tell the value's type."""
    return (_PYTHON if grammar is PYTHON else _JAVASCRIPT).replace("VALUE", value.text())
