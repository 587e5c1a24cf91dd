"""The claim that code fails, and how much it says about the error."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from mihenk.languages.claims.claim import Claim, plain
from mihenk.languages.claims.matchers import DEMANDS

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from mihenk.languages.model import Call
    from mihenk.languages.source import Source

_ANY_ERROR = ("Exception", "BaseException", "Throwable", "Error", "StandardError")
_TEXT = r"""[fr]?["`/]|\{|re\.|new|.*\.new\("""
_TYPE = r"\(?([\w\\]+(\.|::))*[\\A-Z]"
# In these a string after the code under test is the failure's message, not the error's.
_WITH_OWN_MESSAGE = ("org.junit", "kotlin.test", "github.com/stretchr/testify")


def error_claim(source: Source, steps: Sequence[Call], *, follows_subject: bool) -> Claim:
    """All errors that a test expects share one subject: the code under test has no one form."""
    demands, expected = set(DEMANDS["raises"]), []
    for step in steps:
        for detail in _details(source, step):
            if demand := _demand(step, detail, follows_subject):
                demands.add(demand)
                expected.append(detail)
    return Claim("raises", ("raises",), tuple(expected), frozenset(demands))


def _details(source: Source, step: Call) -> Iterator[str]:
    """A step's type argument and its arguments, less callbacks and the error itself."""
    written = step.node.text()[len(step.receiver.node.text()) if step.receiver else 0 :]
    if generic := re.match(r"[^(<{]*<([\w.]+)>", written):
        yield generic[1]
    arguments, keywords = step.args, step.keywords
    if step.name.startswith(("assertRaises", "assertWarns", "raises")):
        arguments = arguments[: 2 if "Regex" in step.name else 1]  # then comes the code under test
        keywords = {} if len(step.args) > len(arguments) else keywords
    for each in (*arguments, *(value for key, value in keywords.items() if key != "msg")):
        is_callback = each.kind() in source.language.functions
        if not is_callback and not re.fullmatch(r"t|err\d?|\w+\.T\(\)", each.text()):
            yield plain(each)


def _demand(step: Call, detail: str, follows_subject: bool) -> str | None:
    says_message = any(w in step.name.lower() for w in ("message", "regex", "equalerr", "contains"))
    if re.match(_TEXT, detail):
        is_own = step.callee.startswith(_WITH_OWN_MESSAGE) and not says_message
        return None if is_own else "message"
    if re.match(_TYPE, detail):
        name = re.split(r"[.\\]", detail.removesuffix(".class").removesuffix("::class"))[-1]
        return None if name in _ANY_ERROR else "error"
    is_expected = follows_subject or says_message or step.keywords or "Is" in step.name
    return "given" if is_expected else None
