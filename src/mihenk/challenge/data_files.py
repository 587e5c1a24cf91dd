"""The code that reads a changed file of data, whose tests that change may break."""

import os
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from mihenk.challenge.changed import Changed
from mihenk.challenge.paths import is_shipped
from mihenk.challenge.planning import Plan
from mihenk.changes import FileChange
from mihenk.git.repository import discover, split_names
from mihenk.syntax.edits.grammars import grammar_of
from mihenk.syntax.edits.model import Code

_GREP = (
    "grep",
    "-z",
    "-l",
    "-F",
    "--no-color",
    "--no-recurse-submodules",
    "--untracked",
    "-f",
    "-",
)


def readers_of(files: Sequence[FileChange], plan: Plan, root: Path) -> list[Changed]:
    """Those that name one in a string or embed it, each as a file with no hunks."""
    known = {each.file.path for each in (*plan.sources, *plan.tests)}
    data = (file.old_path for file in files if file.path not in known and not grammar_of(file.path))
    if not (own := sorted(set(map(posixpath.basename, data)))):
        return []
    found = split_names(discover(root).run(*_GREP, stdin=os.fsencode("\n".join(own)), ok=(0, 1)))
    names = "|".join(map(re.escape, own))
    naming = re.compile(rf"""["'`/](?:{names})["']|go:embed.*\b(?:{names})""".encode())
    code = (p for p in found if grammar_of(p) and is_shipped(p) and p not in known)
    return [
        Changed(FileChange(path, path, None, None, (), ()), Code({}), Code({}), ())
        for path in code
        if (root / path).is_file() and naming.search((root / path).read_bytes())
    ]
