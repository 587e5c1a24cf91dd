"""Where Rust's macros may make tests, which the rules see only as tokens."""

from ast_grep_py import SgNode

from mihenk.syntax.parsing import parse_tree

_HOLDS_ITEMS = ("source_file", "declaration_list")


def generating_lines(text: str) -> list[range]:
    """Those of each macro that holds a test, and of each that stands where a test could."""
    root = parse_tree(text, "rust")
    defined = root.find_all(kind="macro_definition", regex=r"#\[(\w+::)?test\b")
    used = filter(_may_make_tests, root.find_all(kind="macro_invocation"))
    spans = (each.range() for each in (*defined, *used))
    return [range(span.start.line + 1, span.end.line + 2) for span in spans]


def _may_make_tests(use: SgNode) -> bool:
    """Not so one with whole functions in it, which are read, or one that declares a static."""
    holder = next(each for each in use.ancestors() if each.kind() != "expression_statement")
    return holder.kind() in _HOLDS_ITEMS and {"fn", "static"}.isdisjoint(use.text().split())
