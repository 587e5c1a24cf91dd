"""Small questions about a node, whatever its language."""

from collections.abc import Iterator

from ast_grep_py import SgNode

CALLS = ("call", "call_expression", "macro_invocation")
BINARY = ("binary_operator", "boolean_operator", "comparison_operator", "binary_expression")
_WRAPPERS = ("block", "statement_block", "statement_list", "else_clause")


def lines_of(node: SgNode) -> range:
    span = node.range()
    # A comment or a case may take its line end with it.
    return range(span.start.line + 1, span.end.line + 1 + bool(span.end.column))


def parts(node: SgNode) -> list[SgNode]:
    """Its children, less punctuation and comments."""
    return [each for each in node.children() if each.is_named() and "comment" not in each.kind()]


def text_of(node: SgNode | None, *fields: str) -> str:
    """That of the node, or of the first of these fields that it has."""
    if node is not None and fields:
        node = next(filter(None, map(node.field, fields)), None)
    return node.text() if node is not None else ""


def is_same(one: SgNode | None, other: SgNode) -> bool:
    return one is not None and (span_of(one), one.kind()) == (span_of(other), other.kind())


def span_of(node: SgNode) -> tuple[int, int]:
    span = node.range()
    return span.start.index, span.end.index


def bare(node: SgNode) -> SgNode:
    """Without the brackets around it."""
    while node.kind() == "parenthesized_expression" and len(inner := parts(node)) == 1:
        node = inner[0]
    return node


def statements_in(body: SgNode | None) -> Iterator[SgNode]:
    if body is not None and body.kind() in _WRAPPERS:
        for part in parts(body):
            yield from statements_in(part)
    elif body is not None:
        yield body


def statements_of(function: SgNode) -> list[SgNode]:
    """Less its docstring."""
    body = statements_in(function.field("body"))
    return [each for each in body if expression_of(each).kind() != "string"]


def expression_of(statement: SgNode) -> SgNode:
    """What a statement that is only an expression does, less any `await` or `?`."""
    node = discarded_by(statement) or statement
    while node.kind() in ("expression_statement", "await", "await_expression", "try_expression"):
        if len(inner := parts(node)) != 1:
            break
        node = inner[0]
    return node


def discarded_by(statement: SgNode) -> SgNode | None:
    """The call in Go's `_, _ = call()`, which does no more than the call alone."""
    right = statement.field("right") if statement.kind() == "assignment_statement" else None
    is_blank = right is not None and not text_of(statement, "left").strip("_, ")
    return parts(right)[0] if right is not None and is_blank else None


def callee_of(node: SgNode) -> str:
    return "".join(text_of(node, "function", "macro").split()) if node.kind() in CALLS else ""


def operands_of(node: SgNode) -> tuple[SgNode, str, SgNode] | None:
    """The two sides of a binary operator, and the operator."""
    if node.kind() not in BINARY or len(sides := parts(node)) != 2:
        return None
    operator = " ".join(each.text() for each in node.children() if not each.is_named())
    return sides[0], " ".join(operator.split()), sides[1]
