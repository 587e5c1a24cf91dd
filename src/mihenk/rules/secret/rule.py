"""`secret`: a credential in a well-known format, in any text file."""

import re
from collections.abc import Iterator

from mihenk import secrets
from mihenk.rules.rule import Hit
from mihenk.syntax.paths import is_test_path

_DETECTION = r"(?i)redact|mask|scrub|saniti[sz]|leak|detect|secrets?[_/]?(scan|rule|find)"
_IN_WORDS = r"(?i)[a-z]+(?:[-_][a-z]+)+[-_]?\d{0,3}"
_NEARBY = 1_500
_SHORTEST_KEY = 50
_SEVERAL_KINDS = 4


def check_file(path: str, text: str) -> Iterator[Hit]:
    line, position, found = 1, 0, secrets.find(text)
    is_a_test = bool(found) and is_test_path(path)
    # Nobody pastes real keys of several vendors into a test of finding them.
    is_a_collection = len({each.kind for each in found}) >= _SEVERAL_KINDS
    for secret in found:
        line += text.count("\n", position, secret.start)
        position = secret.start
        if not secret.placeholder:
            last = line + text.count("\n", secret.start, secret.end)
            hit = Hit("secret", path, line, last, description="kind", values={"kind": secret.kind})
            around = f"{path} {text[max(secret.start - _NEARBY, 0) : secret.end + _NEARBY]}"
            is_a_fixture = (
                is_a_test
                and re.search(_DETECTION, around)
                and (
                    is_a_collection or _opens_nothing(secret.kind, text[secret.start : secret.end])
                )
            )
            yield hit._replace(at_most="low") if is_a_fixture else hit


def _opens_nothing(kind: str, token: str) -> bool:
    """An AWS key's id is of no use without its secret, and nor is a key that is too short."""
    from mihenk.secrets.samples import is_too_even

    is_for_a_model = token.startswith(("sk-ant-", "sk-proj-", "sk-svcacct-", "sk-admin-"))
    is_cut_short = is_for_a_model and len(token) < _SHORTEST_KEY
    is_a_name = kind == "password in an address" and re.fullmatch(_IN_WORDS, token) is not None
    return token.startswith(("AKIA", "ASIA")) or is_cut_short or is_a_name or is_too_even(token)
