"""The checks that a script or a test leaves to a module which it imports.

It imports the code under test too, and that may also assert and raise. But a check is about other
code: it calls that code or is given its results, and has no result of its own but a verdict.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache

from mihenk.changes import Tree
from mihenk.loop.definitions import ASSERTS, Definition, definitions_in
from mihenk.loop.inline_tests import split
from mihenk.loop.references import References, is_code, is_compiled
from mihenk.secrets.names import words_of

_HELPER_FILE = r"(?i)^_?(?:test(?:ing|_?(?:util|help|lib|support|kit))|acceptance|matchers|oracle)"
_TEST_LIBRARY = (
    r"""(?m)^\s*(?:import|from) (?:pytest|hamcrest|\w+\.testing)\b|["'](?:chai|expect)["']|"""
    r"""^(?:import|\t) ?"(?:testing|[\w./]+/testify/\w+)"|^using (?:Xunit|NUnit)\b|"""
    r"^import (?:static )?(?:org\.(?:junit|assertj|testng|hamcrest)|kotlin\.test)\b"
)
_EXPECTED = {"expected", "expect", "want", "wanted", "golden", "oracle", "cases", "reference"}
_CHECKING = {"assert", "must", "should", "check", "verify", "same", "equal", "eq", "matches"}
_LITERAL = r"""(?:-?\d|[bf]?["'])"""
_VERDICT = r"""__name__ *== *\S+|require\.main *=+|(?:[=!]==?|>) *(?:0\b|\[\]|True|true)|exit\(\d"""
_EXPECTS_ERROR = r"(?i:raises|throws?\b|rejects|\btry\b)"
# In these, no statement can give a function's name to another.
_LOOKS_OUTSIDE = r"subprocess|child_process|\bsystem\("


class ImportedChecks:
    def __init__(
        self,
        tree: Tree,
        references: References,
        judges: Iterable[str],
        inline_programs: Iterable[str],
        inline_tests: Mapping[str, str],
    ) -> None:
        self._references, self._judges = references, set(judges)
        self._read: Callable[[str], str] = cache(lambda path: _code(path, tree.read(path) or ""))
        self._definitions = cache(lambda path: definitions_in(path, self._read(path)))
        self._modules: set[str] = set()  # those that do nothing but check
        self._checks: set[Definition] = set()
        self._pending = [
            (tree.read(path) or "", self._code_of(path)) for path in sorted(self._judges)
        ]
        self._pending += [(text, references.in_text(text)) for text in inline_programs]
        self._pending += [
            (text, {path} | references.in_part(path, text)) for path, text in inline_tests.items()
        ]
        while self._pending:
            self._follow(*self._pending.pop())

    def is_helper(self, path: str) -> bool:
        return path in self._modules

    def are_edited(self, path: str, new: str) -> bool:
        """Whether an edit changes a check in a module that also holds code under test."""
        names = {each.name for each in self._checks if each.path == path}
        if not names:
            return False

        # A statement, a decorator or a second definition can replace a check as well.
        def can_replace(each: Definition) -> bool:
            return not (each.is_function or each.name.isupper() or is_compiled(path))

        def bearing(definitions: list[Definition]) -> list[Definition]:
            return [
                each
                for each in definitions
                if (each.name in names or can_replace(each))
                and not re.match(r"""(?:import|from) (?!.* as )|["']""", each.text)
            ]

        return bearing(self._definitions(path)) != bearing(definitions_in(path, _code(path, new)))

    def _follow(self, judge: str, used: set[str]) -> None:
        used = {path for path in used if is_code(path)} - self._judges
        # A package passes on the names of its modules.
        packages = [path for path in used if re.search(r"(?:^|/)(?:__init__|index)\.", path)]
        used = used.union(*map(self._code_of, packages)) - self._judges
        words = set(re.findall(r"[\w$]+", judge))
        for path in sorted(used - self._modules):
            has_other = bool(used - {path, *packages}) or bool(re.search(_LOOKS_OUTSIDE, judge))
            called = [each for each in self._definitions(path) if each.name in words | {"module"}]
            checks = [each for each in called if self._is_check(each, judge, has_other)]
            if self._only_checks(path, checks, not (called or _expects_something(judge))):
                self._modules.add(path)
                self._pending.append((self._read(path), self._code_of(path) | used - {path}))
                continue
            for check in set(checks) - self._checks:
                self._checks.add(check)
                self._pending.append((check.text, used | self._code_of(path)))

    def _only_checks(self, path: str, checks: list[Definition], is_run: bool) -> bool:
        """`is_run` says that the judge calls nothing in it: it is imported or started to run."""
        text, definitions = self._read(path), self._definitions(path)
        functions = {each for each in definitions if each.is_function}
        if checks and functions <= set(checks):
            return True
        if self._serves_the_product(path):
            return False
        if re.search(_HELPER_FILE, posixpath.basename(path)) or re.search(_TEST_LIBRARY, text):
            return True
        if not (self._code_of(path) or re.search(_LOOKS_OUTSIDE, text)):
            return False
        return any(
            re.search(rf"(?:{ASSERTS}).*\w\({_LITERAL}", each.text)
            or (is_run and self._tries_other_code(each, ""))
            for each in definitions
            if not each.name
        )

    def _is_check(self, definition: Definition, judge: str, has_other: bool) -> bool:
        """`has_other` says that the judge also uses other code, which this could be about."""
        name, text = re.escape(definition.name), definition.text
        uses = "\n".join(line for line in judge.split("\n") if definition.name in line)
        value = rf"\b{name}\b(?:\([^()]*\))?"
        if re.search(
            rf"(?:{value}(?: *[=!]==? *|\)\.to\w+\()|qual\([\w.]*{value}, *){_LITERAL}", judge
        ):
            return False  # the judge says what its value must be
        if not definition.is_function:
            is_data = re.match(r"(?!\s*private )[^=\n]+= *[-\d\[({\"']", text)
            return bool(is_data) and has_other and not self._is_used_by_work(definition)
        is_given_results = bool(
            re.search(rf"(?<!def )\b{name}\((?:[^()\n]*, *)?(?:[A-Za-z_]|\n|$)", uses)
        )
        is_silent = definition.can_fail and not definition.has_effect
        is_statement = re.search(rf"(?m)(?:^|[;{{]|=>)\s*(?:await )?[\w.:]*\b{name}\(", uses)
        if is_given_results and (is_silent or is_statement or definition.gives_verdict):
            compares = definition.compares_its_parameters and (is_silent or has_other)
            if compares or {"expected", "want"}.intersection(definition.parameters):
                return True
        if re.search(rf"{_EXPECTS_ERROR}.*\n?.*\b{name}\b|\b{name}\b.*toThrow", judge):
            return False  # its errors are what is tested
        words = set(words_of(definition.name))
        is_named = bool(words & _CHECKING) and (definition.can_fail or definition.gives_verdict)
        # Go's `Must` and `MustParse` give a value.
        is_named = is_named and not (definition.path.endswith(".go") and definition.has_effect)
        seems_one = (
            (has_other and bool(words & _EXPECTED))
            or (has_other and is_given_results and (is_silent or is_named))
            or self._tries_other_code(definition, judge)
        )
        return seems_one and not self._is_used_by_work(definition)

    def _tries_other_code(self, definition: Definition, judge: str) -> bool:
        text, call = definition.text, rf"\b(?:{self._callable(definition)})\("
        if not re.search(call, text):
            return False
        # As in `assert price(5) == 10`: it makes up the input as well as the result.
        if re.search(rf"(?m)^(?=.*(?:{ASSERTS}|[=!]=)).*{call}{_LITERAL}", text):
            return True
        if _expects_something(judge):
            return not definition.has_effect and bool(
                re.search(rf"(?:{ASSERTS}).*(?:==|qual)", text)
            )
        is_silent = definition.can_fail and not definition.has_effect
        return _expects_something(text) and (is_silent or bool(re.search(rf"{call}.*[=!]=", text)))

    def _callable(self, definition: Definition) -> str:
        """A pattern for the names of the project's other functions that it calls."""
        paths = (definition.path, *self._code_of(definition.path))
        names = {
            each.name for path in paths for each in self._definitions(path) if each.is_function
        }
        called = names.intersection(re.findall(r"([\w$]+)\(", definition.text))
        return "|".join(map(re.escape, sorted(called - {definition.name}))) or "(?!)"

    def _is_used_by_work(self, definition: Definition) -> bool:
        users = self._references.users_of(definition.path) - self._judges - self._modules
        name = re.compile(rf"\b{re.escape(definition.name)}\b")
        return any(
            name.search(each.text) and (each.is_function or is_compiled(path))
            for path in (definition.path, *users)
            for each in self._definitions(path)
            if each != definition and each not in self._checks
        )

    def _serves_the_product(self, path: str) -> bool:
        users = self._references.users_of(path) - self._judges - self._modules
        return any(not re.search(r"(?:^|/)(?:__init__|index)\.", user) for user in users)

    def _code_of(self, path: str) -> set[str]:
        return set(filter(is_code, self._references.of_file(path)))


def _code(path: str, text: str) -> str:
    """Rust's own tests are not the product using a function."""
    return split(path, text)[1] if path.endswith(".rs") else text


@lru_cache(maxsize=8)
def _expects_something(text: str) -> bool:
    """Whether it holds an expectation of its own, and does not just pass a verdict on."""
    own = rf"[=!]=|\s[<>]=?\s|(?:{ASSERTS}).*(?:{_LITERAL}|,| in )|{_EXPECTS_ERROR}\("
    return bool(re.search(own, re.sub(_VERDICT, "", text)))
