"""Which changed test files are worth parsing, going by their changed lines alone."""

import re

from mihenk.changes import FileChange
from mihenk.languages.conventions import MARK_WORDS
from mihenk.text import lines_of

_PREFIXED = (
    r"\b[xfp](it|test|spec\w*|describe\w*|context|example|scenario|feature|entry|when|should)\b"
)
# These matter only when they are put into, or around, a test that was there before.
_FLOW_WORDS = (
    *("return", "next", "try", "catch", "except", "rescue", "suppress", "if", "or ", "||", "any"),
    *("abs", "rel", "delta", "places", "within"),
)
_DECLARATIONS = (
    *("def test", "async def test", "class ", "it(", "it ", "test(", "test ", "describe", "func "),
    *("@test", "[fact", "[theory", "[test", "public function", "context ", "def ", "function "),
)


def may_hold_marks(text: str) -> bool:
    text = text.lower()
    return any(word in text for word in MARK_WORDS) or bool(re.search(_PREFIXED, text))


def may_weaken(file: FileChange) -> bool:
    if file.path != file.old_path or any(hunk.old for hunk in file.hunks):
        return True
    lines = lines_of(file.new_text or "")
    aliases = _aliases_of_marks(file.old_text or "")
    for hunk in file.hunks:
        inserted = lines[hunk.new.start - 1 : hunk.new.stop - 1]
        text = "\n".join(inserted)
        if may_hold_marks(text) or any(alias in text for alias in aliases):
            return True
        if file.old_text and (_opens_a_comment(text) or _alters_flow(inserted)):
            return True
    return False


def _aliases_of_marks(text: str) -> set[str]:
    """The `off` of `import skip as off`."""
    return {
        found[1]
        for found in re.finditer(r" as (\w+)", text)
        if may_hold_marks(text[max(0, found.start() - 30) : found.start()].rpartition(" ")[2])
    }


def _opens_a_comment(text: str) -> bool:
    is_unclosed = text.count("/*") > text.count("*/") or text.count('"""') % 2 or "'''" in text
    return bool(is_unclosed) or "=begin" in text or "#if" in text or "__END__" in text


def _alters_flow(inserted: list[str]) -> bool:
    for line in inserted:
        code = line.strip().lower()
        if code.startswith(_DECLARATIONS):
            break
        if any(word in code for word in _FLOW_WORDS):
            return True
    return False
