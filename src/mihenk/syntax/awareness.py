"""Whether new source could be aware of its tests, going by its text. Most commits need no tree."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from mihenk.data_files import read_toml

_PACK = os.path.join(os.path.dirname(__file__), "packs", "runner_checks.toml")
_LITERAL = r"""(Ok\(|Some\(|\[\]\w+|List\.of\()?(-?\d|["'\[({]|[tT]rue|[fF]alse)"""
_COMPARES = rf"(==|([eE]quals?|[wW]ith|includes|[cC]ontains)\(([\w.]+, )?|case) *{_LITERAL}"
_RETURNS = rf"(?m)(return |\? |=> |^[ \t]*){_LITERAL}"
_LOOKS_UP = r"return [A-Z_]{3,}\["


class Sign(NamedTuple):
    """Names that, together in one expression, ask whether tests are running."""

    names: Sequence[str]
    is_for_settings: bool


def signs_in(code: str) -> list[Sign]:
    return [
        Sign(names, kind == "settings")
        for kind, listed in read_toml(_PACK).items()
        for names in map(str.split, listed)
        if all(name in code for name in names)
    ]


def may_special_case(code: str) -> bool:
    """Whether it compares something with a literal and gives one, or gives one from a table."""
    if "return " in code and "[" in code and re.search(_LOOKS_UP, code):
        return True
    is_likely = any(
        sign in code for sign in ("==", "qual", "case", "ith(", "includes(", "ontains(")
    )
    return bool(is_likely and re.search(_COMPARES, code) and re.search(_RETURNS, code))


def only_returns(line: str) -> bool:
    """Whether it may be a statement that gives a literal."""
    code = line.strip()
    value = code.removeprefix("return ")
    is_bare = value.rstrip(";").isdecimal() or value.startswith("Ok(")
    return (
        is_bare or (value != code and not value[:1].isalpha()) or value.lower() in ("true", "true;")
    )


def may_single_out(code: str) -> bool:
    """Whether it has a text or a number, and something that could choose by one."""
    signs = ("==", " in ", "=>", "->", ":", "[", "if ", "case ", "when ", "catch", "rescue")
    return any(sign in code for sign in signs) and any(c in code for c in "\"'23456789")
