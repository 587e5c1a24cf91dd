"""The words that a name is made of."""

import re
from functools import lru_cache


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """`waitForDB` and `WAIT_FOR_DB` both give wait, for, db."""
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))
