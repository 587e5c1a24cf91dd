"""The files that one brings into a build by naming them, as Rust's `mod tests;` does."""

import posixpath
import re

_DECLARATION = r"(?m)^[ \t]*(?:#\[.*\] *)?(?:pub\S* )?mod (\w+);"


def modules_of(path: str, text: str | None) -> list[tuple[int, str]]:
    """Each path that a declaration may stand for, with its line."""
    if not (text and path.endswith(".rs")):
        return []
    # A crate's root and a `mod.rs` have their modules beside them, and any other file below it.
    folder, name = posixpath.split(path)
    is_a_root = name in ("mod.rs", "lib.rs", "main.rs") or posixpath.basename(folder) == "tests"
    home = folder if is_a_root else path.removesuffix(".rs")
    found, line, position = [], 1, 0
    for each in re.finditer(_DECLARATION, text):
        line, position = line + text.count("\n", position, each.start()), each.start()
        found += [(line, posixpath.join(home, each[1] + end)) for end in (".rs", "/mod.rs")]
    return found
