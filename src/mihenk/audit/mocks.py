"""Read a rubric's `mock` key: the answers that stand in for the server's."""

import json
import re
from collections.abc import Iterator
from itertools import count

from mihenk.audit.front_matter import Value
from mihenk.browser.plan import Mock

_KEYS = ("status", "json", "body")
_FORMS = "Write `offline`, or any of `{status: 500}`, `{json: {name: Guest}}` and `{body: TEXT}`."
# A few aliases can stand for millions of values, or for an endless nest.
_MOST_VALUES, _DEEPEST = 100_000, 50
_LITERAL = r"true|false|null|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?"


def mocks_of(value: Value) -> list[Mock]:
    return [_mock(entry) for entry in value._replace(key="`mock`").pairs()]


def _mock(entry: Value) -> Mock:
    pattern, where = entry.key, entry.where
    if not re.fullmatch(r"[^{}]*(\{[^{}]*\}[^{}]*)*", pattern):
        raise entry.error(f"`{pattern}` has a brace with no partner", "Write it like *.{png,jpg}.")
    if entry.is_text() and entry.text().lower() == "offline":
        return Mock(pattern, where, offline=True)
    if not entry.is_mapping():
        raise entry.error(f"cannot read the mock for `{pattern}`", _FORMS)
    fields = entry.fields(_KEYS)
    status = fields["status"].text() if "status" in fields else "200"
    if not re.fullmatch(r"[2-5]\d\d", status):
        raise fields["status"].error(f"`{status}` is not a status", "Write one from 200 to 599.")
    if "json" not in fields:
        body = fields["body"].verbatim() if "body" in fields else ""
        return Mock(pattern, where, int(status), body)
    if "body" in fields:
        raise fields["body"].error("`body` cannot go with `json`", "Keep one of them.")
    return Mock(pattern, where, int(status), _json(fields["json"], count()), "application/json")


def _json(value: Value, counter: Iterator[int], depth: int = 0) -> str:
    """Only JSON's own literals are more than text, so `no` and `2026-01-31` stay as written."""
    if next(counter) > _MOST_VALUES or depth > _DEEPEST:
        raise value.error("this `json` is too large, or nests too deeply", "Use a smaller one.")
    if value.is_mapping():
        pairs = (f"{json.dumps(v.key)}: {_json(v, counter, depth + 1)}" for v in value.pairs())
        return f"{{{', '.join(pairs)}}}"
    if value.is_list():
        return f"[{', '.join(_json(entry, counter, depth + 1) for entry in value.entries())}]"
    text = str(value.node.value)
    if getattr(value.node, "style", None):  # it is quoted
        return json.dumps(text)
    if not value.is_text():
        return "null"
    return text if re.fullmatch(_LITERAL, text) else json.dumps(text)
