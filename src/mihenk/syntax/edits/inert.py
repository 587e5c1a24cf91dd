"""What no test should be asked to check: comments, types, imports, logging and the like."""

import re

from ast_grep_py import SgNode

from mihenk.syntax.edits.grammars import PYTHON, Grammar
from mihenk.syntax.edits.nodes import (
    callee_of,
    expression_of,
    is_same,
    parts,
    statements_in,
    statements_of,
    text_of,
)

_LEVELS = "trace|debug|info|notice|warn|warning|error|exception|critical|log|print|msg"
LOG_CALL = (
    r"(?i:(?:.*[._:>])?(?:s?log|[kg]log|logger|logging|logrus|zap|tracing|console|warnings|\w+logger)"
    rf"(?:\(.*\))?(?:\??\.|::|->)(?:.*\.)?(?:{_LEVELS})(?:f|ln|w|context)?)"
    r"|console\.\w+|(?:.*\.)?_?(?:log|logf|debug|debugf|trace)"
    r"|(?:.*\.)?_?log(?=[_A-Z])(?!_?(?i:in|out|on|off)(?![a-z]))\w+"
    rf"|(?:.*\.)?_?(?:{_LEVELS}|verbose|dev)(?:Log|_log)|(?:.*\.)?_?(?:debug|verbose)(?:Print|_print)"
    r"|(?:.*\.)?(?:getLogger|get_logger|basicConfig)"
)
_LOG_MACRO = r"(?:\w+::)?(?:trace|debug|info|warn|error|dbg|eprintln|debug_assert\w*|unreachable)"
_NOT_COVERED = r"pragma: ?no ?cover|(?:istanbul|[cv]8) ignore (?:next|if)|coverage[:-]ignore"
# Which branch runs depends on the machine, or on how the file is started.
_SETTING = (
    r"TYPE_CHECKING|__name__ ==|sys\.(?:platform|version_info)|os\.name\b|platform\.system\("
    r"|process\.platform|runtime\.GO(?:OS|ARCH)|require\.main|import\.meta\.(?:main|vitest)|cfg!\("
    r"|^(?:not )?_?(?:IS_)?WIN(?:DOWS)?\b"
)
_FEATURE = (
    r"\btypeof (?:window|document|navigator|process|self|global(?:This)?|Buffer|Deno|Bun) [=!]"
    r"|\bprocess\??\.versions?\b"
)
_TYPE = r"(?:(?:\w+\.)?[A-Z][a-z]\w*|str|bytes|int|float|bool|list|dict|set|tuple|type)"
_TYPE_OR_IMPORT = (
    r"__\w+__\s*(?::[^=]+)?\+?=|\w+\s*:\s*\S*TypeAlias"
    r"|[A-Z_]\w*\s*=\s*(?:\w+\.)?(?:TypeVar|ParamSpec|NewType|Union|Optional|Literal|Callable)[\[(]"
    rf"|_?[A-Z][a-z]\w* = (?:{_TYPE}\[|{_TYPE} \| (?:{_TYPE}|None)\b)"
    r"|(?:const|let|var)\s[^=]+=\s*require\([^()]*\)[\w.]*;?$"
    r"|(?:module\.)?exports[\w.]* = [\w\s{},]+;?$"
    r"|export\s+(?:\*|type\b|interface\b|declare\b|(?:default\s+)?[\w\s{},]+(?:;?$|from\s))"
    r"|var _ |(?:pub\S* )?mod \w+;|(?:export )?(?:const|var) (?i:version)\b"
)
_UNFINISHED = (
    r"\.\.\.$|raise (?:NotImplementedError|AssertionError)"
    r"|(?:return )?(?:\w+\.)?(?i:assert_?(?:never|unreachable)|unreachable)\("
)
_TYPING_DECORATOR = r"@(?:\w+\.)?(?:final|override|runtime_checkable|no_type_check)"
_TYPED = ("parameter_declaration", "parameter", "let_declaration", "const_item", "function_item")


def is_inert_statement(node: SgNode, grammar: Grammar, lines: list[str]) -> bool:
    """`lines` are those of its file."""
    kind, text = node.kind(), node.text()
    if kind in grammar.inert:
        return True
    if re.match(_TYPE_OR_IMPORT, text) or re.match(_UNFINISHED, text):
        return True
    if any(each.text().startswith("#[cfg(") for each in attributes_of(node)):
        return True  # it may not be built here
    if kind in ("decorated_definition", "function_definition"):
        return _is_stub(node)
    inner = expression_of(node)
    if inner.kind() in ("string", "concatenated_string"):  # a docstring, or "use strict"
        return True
    if inner.kind() == "assignment":
        value = inner.field("right")
        return value is None or callee_of(value).endswith(("getLogger", "get_logger"))
    if inner.kind() in ("if_statement", "if_expression"):
        return _is_inert_branch(inner, grammar, lines)
    if inner.kind() == "try_statement":  # an optional dependency
        return all(each.kind() in grammar.inert for each in statements_in(inner.field("body")))
    return only_logs(node)


def only_logs(statement: SgNode) -> bool:
    """It is a call that does, or an `if` with nothing but those."""
    inner = expression_of(statement)
    if inner.kind() in ("if_statement", "if_expression"):
        body = list(statements_in(inner.field("consequence")))
        return bool(body) and inner.field("alternative") is None and all(map(only_logs, body))
    pattern = _LOG_MACRO if inner.kind() == "macro_invocation" else LOG_CALL
    return bool(re.fullmatch(pattern, callee_of(inner))) or _prints_to_stderr(inner)


def is_inert_part(node: SgNode, parent: SgNode, grammar: Grammar) -> bool:
    """For what is inside a statement."""
    kind, around = node.kind(), parent.kind()
    if kind in grammar.inert:
        return True
    if grammar is PYTHON and _is_for_a_type_checker(node, parent):
        return True
    if around == "argument_list" and _is_a_capacity(node, parent):
        return True
    if around in ("as_expression", "satisfies_expression", "non_null_expression"):
        return not is_same(parent.child(0), node)
    if kind in (":", "->", "?"):
        return around in ("optional_parameter", "function_definition", "assignment", *_TYPED) or (
            around.startswith("typed_")
        )
    typed = ("type", "return_type") if around in _TYPED else ("result",)
    return any(is_same(parent.field(name), node) for name in typed)


def is_fixed_here(condition: SgNode, lines: list[str]) -> bool:
    """Whether it asks about the machine or a library's version, so no test takes the other way."""
    text = condition.text()
    return bool(re.search(f"{_FEATURE}|{_SETTING}", text)) or _asks_a_library(text, lines)


def _asks_a_library(condition: str, lines: list[str]) -> bool:
    """As `hasattr(os, "fork")` does."""
    asked = re.search(r"\bhasattr\((\w+), [\"']", condition)
    imports = asked and rf"\s*import (?:.* as )?{asked[1]}\b.*"
    return any(re.fullmatch(imports, each) for each in lines) if imports else False


def is_inline_test(node: SgNode) -> bool:
    """Rust's tests and Vitest's may stand beside the code that they test."""
    if node.kind() == "if_statement":
        return "import.meta.vitest" in text_of(node, "condition")
    return any(re.match(r"#\[(cfg\(test\)|(\w+::)?test\b)", a.text()) for a in attributes_of(node))


def attributes_of(node: SgNode) -> list[SgNode]:
    found = []
    before = node.prev()
    while before is not None and before.kind() == "attribute_item":
        found.append(before)
        before = before.prev()
    return found


def _is_stub(definition: SgNode) -> bool:
    """It only declares a signature, as in a protocol or an abstract class."""
    if any(re.fullmatch(r"@(\w+\.)?overload", each.text()) for each in parts(definition)):
        return True
    function = definition.field("definition") or definition
    code = (each.text() for each in statements_of(function))
    return function.kind() == "function_definition" and all(re.match(_UNFINISHED, c) for c in code)


def _is_for_a_type_checker(node: SgNode, parent: SgNode) -> bool:
    """A decorator of `typing`, a `/` among parameters, an empty base, or a base's arguments."""
    if node.kind() == "positional_separator":
        return True
    if node.kind() == "decorator":
        return bool(re.fullmatch(_TYPING_DECORATOR, node.text()))
    if parent.kind() == "subscript":
        return _are_bases(parent.parent()) and not is_same(parent.field("value"), node)
    is_bracket = not node.is_named()
    is_empty = re.match(r"object$|(?:\w+\.)?Generic\[", node.text())
    return _are_bases(parent) and (is_bracket or bool(is_empty))


def _is_a_capacity(node: SgNode, arguments: SgNode) -> bool:
    """The last argument of Go's `make([]T, length, capacity)`."""
    if text_of(arguments.parent(), "function") != "make":
        return False
    first, *sizes = parts(arguments) or [node]
    return first.kind() == "slice_type" and len(sizes) == 2 and is_same(sizes[1], node)


def _are_bases(node: SgNode | None) -> bool:
    around = node.parent() if node is not None and node.kind() == "argument_list" else None
    return around is not None and around.kind() == "class_definition"


def is_marked(node: SgNode, lines: list[str]) -> bool:
    """Whether the project has told its coverage tool to leave this out."""
    first = node.range().start.line
    above = lines[first - 1].strip() if first else ""
    return bool(re.search(_NOT_COVERED, lines[first] + above * above.startswith("/")))


def _is_inert_branch(node: SgNode, grammar: Grammar, lines: list[str]) -> bool:
    condition = text_of(node, "condition")
    if re.search(_SETTING, condition) or _asks_a_library(condition, lines):
        return True
    if node.field("alternative") is not None or node.field("initializer") is not None:
        return False
    body = list(statements_in(node.field("consequence")))
    inert = (is_marked(each, lines) or is_inert_statement(each, grammar, lines) for each in body)
    return bool(body) and all(inert)


def _prints_to_stderr(node: SgNode) -> bool:
    return bool(re.match(r"(?s)print\(.*file=sys\.stderr|fmt\.Fprint\w*\(os\.Stderr", node.text()))
