"""Find what may be a secret. To keep commits quick, patterns load only when a text hints at one."""

import re
from collections.abc import Iterator

from mihenk.secrets.formats import Secret

IN_NAMES = """pass pw pswd psk secret token key auth cred salt pepper cookie sess signature sig=
    hmac jwt bearer dsn webhook _pat _pin mnemonic parola ifre senha contrase kennwort
    """.split()  # noqa: SIM905
# Of the phrases that have no telling name in them.
_IN_PHRASES = """@tcp( @unix( basic identified curl sql mariadb mongo redis-cli oracle: login sudo
    securestring getconnection pdo( ldap openssl literals: keystore truststore tochararray
    --from-literal""".split()  # noqa: SIM905
_LOGIN = r":[^\n@]{0,200}+@|//[^\s/:]{0,100}+:"
# A token or a key is a long word.
_AS_LETTERS = bytes.maketrans(b"_+/-0123456789bcdefghijklmnopqrstuvwxyz", b"a" * 39)
_LONG_WORD = b"a" * 20


def possible_secrets(text: str, sure: list[Secret]) -> Iterator[tuple[int, int]]:
    if len(text) < 7:
        return
    plain = text.encode("ascii", "replace").lower()  # with every offset as it was
    lowered = plain.decode()
    telling = []
    hints = [at for word in IN_NAMES if word in lowered for at in places(word, lowered)]
    if hints := sorted(at for at in hints if not _is_the_verb_pass(lowered, at)):
        from mihenk.secrets.names import telling_names

        telling = telling_names(text, hints)
    if telling:
        from mihenk.secrets import named, tables

        yield from named.spans(text, telling)
        yield from tables.spans(text, telling)
    has_address = "@" in text and ("://" in text or ":\\/" in text)
    if has_address or "%3a%2f%2f" in lowered or ("@" in text and re.search(_LOGIN, text)):
        from mihenk.secrets import addresses

        yield from addresses.spans(text)
    if telling or has_address or any(map(lowered.__contains__, _IN_PHRASES)):
        from mihenk.secrets import phrases

        yield from phrases.spans(text, lowered)
    if "data" in lowered and any(word in lowered for word in ("secret", "data:\n", "data:\r")):
        from mihenk.secrets import kubernetes

        yield from kubernetes.spans(text)
    if _LONG_WORD in plain.translate(_AS_LETTERS):
        from mihenk.secrets import keys, vendors

        yield from keys.spans(text, sure)
        yield from vendors.spans(text)


def _is_the_verb_pass(text: str, position: int) -> bool:
    """It fills tests, and our own advice about them."""
    if not text.startswith("pass", position) or text[position - 1 : position].strip():
        return False
    after = text[position + 4 : position + 24]
    is_word = after.startswith(("es", "ed", "ing", " ", ",", ". ", "\r", "\n")) or after in "."
    return is_word and not after.lstrip(" ").startswith(("=", ":", "phrase", '"', "'"))


def places(word: str, text: str) -> Iterator[int]:
    start = text.find(word)
    while start >= 0:
        yield start
        start = text.find(word, start + len(word))
