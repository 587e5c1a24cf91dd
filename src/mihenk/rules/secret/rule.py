"""`secret`: a credential in a well-known format, in any text file."""

from collections.abc import Iterator

from mihenk import secrets
from mihenk.rules.rule import Hit


def check_file(path: str, text: str) -> Iterator[Hit]:
    line, position = 1, 0
    for secret in secrets.find(text):
        line += text.count("\n", position, secret.start)
        position = secret.start
        if not secret.placeholder:
            last = line + text.count("\n", secret.start, secret.end)
            yield Hit("secret", path, line, last, description="kind", values={"kind": secret.kind})
