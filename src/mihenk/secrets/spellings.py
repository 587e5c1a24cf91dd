"""The ways in which a program may print a value: escaped, quoted or encoded."""

import base64
import html
import json
import re
from urllib.parse import quote, quote_plus

_BASE64_COLUMNS = 76


def spellings(value: str) -> set[str]:
    data = value.encode(errors="replace")
    in_json = json.dumps(value)[1:-1]
    return {
        value,
        quote(data),
        quote(data, safe=""),
        quote(data, safe="!'()*~"),  # encodeURIComponent
        quote(data, safe="!$&'()*+,/:;=?@[]^`{|}~#%\\"),  # as a browser tidies an address
        quote_plus(data),
        quote_plus(data, safe="*").replace("~", "%7E"),  # a submitted form
        html.escape(value),
        html.escape(value, quote=False),
        in_json,
        in_json.replace("/", "\\/"),  # PHP
        re.sub("[&<>]", lambda match: f"\\u{ord(match[0]):04x}", in_json),  # Go
        json.dumps(value, ensure_ascii=False)[1:-1],
        repr(value)[1:-1],
        value.replace("'", "'\\''"),  # set -x
        value.replace("'", "'\"'\"'"),  # shlex
        re.sub(r'["$`\\]', r"\\\g<0>", value),  # export -p
        re.sub(r"[^\w@%+=:./~#-]", r"\\\g<0>", value),  # printf %q
        *_in_base64(data),
    }


def _in_base64(data: bytes) -> set[str]:
    """Alone, and within a longer text such as `user:password`, where it has three alignments."""
    alone = base64.b64encode(data).decode().rstrip("=")
    parts = [alone[at : at + _BASE64_COLUMNS] for at in range(0, len(alone), _BASE64_COLUMNS)]
    for before, mixed in enumerate((0, 2, 3)):
        padded = bytes(before) + data
        parts.append(base64.b64encode(padded).decode()[mixed : len(padded) * 4 // 3])
    found = {alone, *(part for part in parts if len(part) >= 8)}
    return found | {each.replace("+", "-").replace("/", "_") for each in found}
