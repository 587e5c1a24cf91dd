"""The words that a name is made of."""

import re
from functools import lru_cache

_NUMBER = r"(\d[\d_]*+)(\.[\d_]+?)?0*_?(?:[uif]\d+|[ui]size|[uU]?[lL]|[fFdDmMnuU])?"


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """`waitForDB` and `WAIT_FOR_DB` both give wait, for, db."""
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))


def plain_number(number: str) -> str:
    """The same for `1_250L` and `1250`, or `4.50m` and `4.5`. Any other text is left as it is."""
    found = re.fullmatch(_NUMBER, number)
    return "".join(found.groups("")).replace("_", "").removesuffix(".0") if found else number
