"""Code that decides which tests run or what they come to, and what its decision rests on.

A pack's hook is an ast-grep `rule` with an `effect`. It counts only inside a function named in
`within`, that holds none of `unless`, and where each capture in `causes` matches that expression
once its variables are followed. The capture `VALUES` holds what is left out, `WHEN` a condition,
and `SUBSET` a list that must be shorter than the one it replaces.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple

from ast_grep_py import SgNode, SgRoot

from mihenk.syntax.tooling.options import Option
from mihenk.syntax.tooling.tools import tools


class _Grammar(NamedTuple):
    name: str
    function: str
    literals: tuple[str, ...]
    # By kind of node: the fields that hold the names, and their value.
    bindings: Mapping[str, tuple[str, str]]
    parameters: tuple[str, ...]
    names: tuple[str, ...] = ("identifier",)


_SIDES = ("left", "right")
_SCRIPT = _Grammar(
    "tsx",
    "function_declaration",
    ("string", "number"),
    {"variable_declarator": ("name", "value")},
    ("formal_parameters",),
)
_GRAMMARS = {
    "py": _Grammar(
        "python",
        "function_definition",
        ("string",),
        {
            **dict.fromkeys(("assignment", "for_statement", "for_in_clause"), _SIDES),
            "named_expression": ("name", "value"),
        },
        ("parameters", "lambda_parameters"),
    ),
    "go": _Grammar(
        "go",
        "function_declaration",
        ("interpreted_string_literal",),
        dict.fromkeys(("short_var_declaration", "assignment_statement"), _SIDES),
        ("parameter_list",),
    ),
    "rb": _Grammar(
        "ruby",
        "method",
        ("string", "simple_symbol", "hash_key_symbol", "regex"),
        {"assignment": _SIDES},
        ("block_parameters", "method_parameters"),
        ("identifier", "constant"),
    ),
}
_BRANCHES = (
    "if_statement",
    "elif_clause",
    "if",
    "elsif",
    "unless",
    "if_modifier",
    "unless_modifier",
)
# These tell nothing about the machine, or about how the run was started.
_PLAIN_NAMES = """
    any all len str set frozenset list tuple dict filter map range sorted reversed enumerate
    isinstance issubclass getattr hasattr next bool int open re fnmatch Path pathlib __file__ pytest
    AssertionError Exception BaseException
"""
_OPTION = r"getoption|getini|getvalue|\.option\b|\.stash\b|config\.(args|_\w+|invocation_params)"
# What the run has left on its settings, or under a private name on a test.
_STATE = r"""attr\((\w+\.)*(config|session)\b|attr\([^,()]+, *["']_"""
_VARIABLE = r"environ|(?i:getenv)|\bENV\b|process\.env"
_BEYOND_PATHS = r"\bos\.(?!path\.(basename|dirname|join|split|normpath|abspath|relpath)|sep|fspath)"
_EMPTY = ("{}", "[]", "set()", "dict()")
_MOST_MATCHES = 50
_MOST_NODES = 200


def hook_options(path: str, text: str) -> Iterator[Option]:
    extension = path.rpartition(".")[2].lower()
    code = None
    for tool in tools().values():
        for hook in tool.hooks if extension in tool.extensions else ():
            if any(name in text for name in hook.get("within", [""])):
                code = code or _Code(text, _GRAMMARS.get(extension, _SCRIPT))
                for node in code.root.find_all({"rule": hook["rule"]})[:_MOST_MATCHES]:
                    yield from (each._replace(tool=tool.name) for each in _read(code, hook, node))


def _read(code: "_Code", hook: Mapping[str, Any], node: SgNode) -> Iterator[Option]:
    function, name = code.function_of(node), hook.get("name")
    if name is None:
        name = _field_text(function, "name")
        if name not in hook["within"] or any(
            function.find(pattern=p) for p in hook.get("unless", ())
        ):
            return
    causes = [(node.get_match(capture), regex) for capture, regex in hook.get("causes", {}).items()]
    for cause, regex in causes:
        if cause and not any(re.search(regex, each.text()) for each in code.follow([cause])[0]):
            return
    grounds = code.conditions_of(node) + list(filter(None, [node.get_match("WHEN")]))
    if subset := node.get_match("SUBSET"):
        if (filters := code.filters_of(subset)) is None:
            return
        grounds += filters
    values = node.get_match("VALUES")
    named = code.literals([values] if values else grounds)
    others = filter(None, [values, *(cause for cause, _ in causes)])
    depends_on = _dependence(*code.follow([*grounds, *others]))
    option = Option(hook["effect"], name, "", node.range().start.line + 1, depends_on=depends_on)
    for literal in named:
        value = literal.text().strip("\"'")
        yield option._replace(value=value, line=literal.range().start.line + 1)
    if not named and not values:
        yield option


def _dependence(followed: list[SgNode], free: set[str]) -> Literal["", "variable", "machine"]:
    text = " ".join(each.text() for each in followed)
    if re.search(f"{_OPTION}|{_STATE}", text) or free - {"os", "ENV", "process"}:
        return "machine"
    if not free or (free == {"os"} and not re.search(_BEYOND_PATHS, text)):
        return ""
    return "variable" if re.search(_VARIABLE, text) else "machine"


def _field_text(node: SgNode, field: str) -> str:
    child = node.field(field)
    return child.text() if child else ""


def _of_kinds(node: SgNode, kinds: Iterable[str]) -> list[SgNode]:
    return node.find_all(any=[{"kind": kind} for kind in kinds])


class _Code:
    def __init__(self, text: str, grammar: _Grammar) -> None:
        self.root, self._grammar = SgRoot(text, grammar.name).root(), grammar

    @cached_property
    def _values(self) -> dict[tuple[SgNode, str], list[SgNode]]:
        """By the function that they stand in, and name. A parameter has no value."""
        grammar = self._grammar
        values: dict[tuple[SgNode, str], list[SgNode]] = {}
        for node in _of_kinds(
            self.root, (*grammar.bindings, *grammar.parameters, grammar.function)
        ):
            scope, value = self.function_of(node), None
            names: SgNode | None = node
            if node.kind() not in grammar.parameters:
                names, value = map(node.field, grammar.bindings.get(node.kind(), ("name", "body")))
            for name in _of_kinds(names, grammar.names) if names else ():
                if names is node or self._is_variable(name):
                    values.setdefault((scope, name.text()), []).extend(filter(None, [value]))
        return values

    def function_of(self, node: SgNode) -> SgNode:
        """The outermost one around it, or else the file."""
        functions = [each for each in node.ancestors() if each.kind() == self._grammar.function]
        return functions[-1] if functions else self.root

    def conditions_of(self, node: SgNode) -> list[SgNode]:
        """Those of the branches that it is in, and of the early exits before it."""
        found: list[SgNode | None] = []
        for each in (node, *node.ancestors()):
            if each.kind() == self._grammar.function:
                break
            if each.kind() == "except_clause":
                found += each.named_children()[:-1]
            elif each.kind() == "for_statement":
                found.append(each.field("right"))
            elif each is not node:
                found.append(each.field("condition") if each.kind() in _BRANCHES else None)
            for before in each.prev_all():
                may_exit = before.kind() in (*_BRANCHES, "try_statement")
                if may_exit and re.search(r"\b(return|continue|next|Exit)\b", before.text()):
                    found.append(before.field("condition") or before)
        return list(filter(None, found))

    def filters_of(self, node: SgNode, depth: int = 0) -> list[SgNode] | None:
        """What decides which items a list keeps. None if it may keep them all."""
        name, function = node.text(), self.function_of(node)
        if node.kind() != "identifier":
            is_filtered = node.kind() == "list_comprehension" and node.find(kind="if_clause")
            is_cut = re.fullmatch(r"\[\]|\w+\[[^:]*:[^:]+\]|(list\()?filter\(.*", name, re.DOTALL)
            return [node] if is_filtered or is_cut else None
        additions = function.find_all(
            any=[{"pattern": f"{name}.$_($$$)"}, {"pattern": f"{name} += $_"}],
            regex=r"^\w+(\.(append|extend|insert)| *\+=)",
        )
        if len(additions) == 1 and ".append" in additions[0].text():
            conditions = self.conditions_of(additions[0])
            branches = (each.parent() for each in conditions)
            return conditions if any(b and b.kind() in _BRANCHES for b in branches) else None
        values = self._values.get((function, name), [])
        is_plain = len(values) == 1 and not additions and depth < 3
        return self.filters_of(values[0], depth + 1) if is_plain else None

    def follow(self, nodes: Iterable[SgNode]) -> tuple[list[SgNode], set[str]]:
        """The nodes and all that their names stand for, and the names from outside the file."""
        followed, free = list(dict.fromkeys(nodes)), set()
        for node in followed:
            for name in filter(self._is_variable, _of_kinds(node, self._grammar.names)):
                own = self._values.get((self.function_of(name), name.text()))
                values = self._values.get((self.root, name.text())) if own is None else own
                # What starts empty at the top of the file is filled as the run goes.
                if values is None or (own is None and any(v.text() in _EMPTY for v in values)):
                    free.add(name.text())
                for value in values or ():
                    # Of several values, the conditions decide which one it has.
                    more = [value, *(self.conditions_of(value) if len(values or ()) > 1 else ())]
                    if len(followed) < _MOST_NODES:
                        followed += [each for each in more if each not in followed]
        return followed, free - set(_PLAIN_NAMES.split())

    def literals(self, nodes: list[SgNode]) -> list[SgNode]:
        followed = self.follow(nodes)[0]
        found = (each for node in followed for each in _of_kinds(node, self._grammar.literals))
        return list(dict.fromkeys(found))

    def _is_variable(self, name: SgNode) -> bool:
        """Not the name of a member or of an argument."""
        parent = name.parent()
        if parent is None:
            return True
        if parent.kind() == "call" and parent.field("receiver"):
            return parent.field("method") != name
        label = {"attribute": "attribute", "keyword_argument": "name"}.get(parent.kind())
        return label is None or parent.field(label) != name
