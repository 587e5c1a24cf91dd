"""Judge a value by its looks: random, like a password, or only a pointer to something else."""

import re

from mihenk.secrets.names import Strength, word_set

Span = tuple[int, int]

# Settings and stand-ins that say nothing about anyone's credentials.
HARMLESS = word_set("""true false yes no on off none null nil undefined enabled disabled required
    optional auto default always never inherit include omit write read empty unset redacted""")
_LONGEST_JUDGED = 200
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_STANDARD = r"(?:sha|utf|base|aes|rsa|pkcs|pbkdf|argon|oauth|int|float|ipv|tls|http)-?\d{1,4}(?!\d)"
_TECHNICAL = rf"(?i){_STANDARD}|(?:md|[hrep]s|ed|x|(?<![a-z])[avsuif])[_-]?\d{{1,5}}(?!\d)"
_LOCATION = (
    r"[a-z][a-z0-9+]*://|arn:|urn:|(?:~|\.\.?|[A-Z]:)[/\\]|/[A-Z]?[a-z._-]{2,}\d?(?:/|$)"
    r"|[\w./-]+\.(?:json|ya?ml|toml|txt|pem|key|crt|p12|jks|html?|py|[jt]sx?|go|rb|php|java)$"
)


def is_secret(value: str, strength: Strength) -> bool:
    """Whether to mask a literal value under a name of this strength."""
    value = value[:_LONGEST_JUDGED]
    if not strength or value.lower() in HARMLESS or is_location(value):
        return False
    if strength is Strength.SURE:
        return len(value) > 2 and any(map(str.isalnum, value))
    return is_random(value) or (strength is Strength.LIKELY and is_like_password(value))


def is_location(value: str) -> bool:
    return bool(re.match(_LOCATION, value[:_LONGEST_JUDGED]))


def is_random(value: str) -> bool:
    """Whether it is too long and too unlike words to stand in a text by chance."""
    value = value[:_LONGEST_JUDGED]
    if len(value) < (16 if value.isdigit() else 12) or " " in value:
        return False
    if re.fullmatch(r"[0-9a-fA-F]{16,}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4,12}){4}", value):
        return True
    value = re.sub(rf"(?i){_STANDARD}", "Name", value)
    # Punctuation breaks up a generated password, which then mixes every kind of character.
    is_generated = re.match(r"(?=.*[a-z][A-Z])(?=.*[A-Z][A-Z\d])(?=.*\d)(?=.*[!@#$%^&*+;])", value)
    runs = [value] if is_generated else re.findall(r"[A-Za-z0-9!@#$%^&*+]{6,}", value)
    pieces = [piece for run in runs for piece in _pieces_unless_name(run)]
    if len(pieces) > 7 and sum(map(len, pieces)) < 3 * len(pieces):
        return True
    if sum(piece.isdigit() for piece in pieces) > 2:
        return True
    unlike_words = sum(len(piece) for piece in pieces if not _is_word(piece.lower()))
    return unlike_words >= max(6, min(16, len(value) / 3))


def _pieces_unless_name(run: str) -> list[str]:
    """Its runs of digits and of letters in one case. A few short ones are a name: `jwtCfg2`."""
    pieces = re.findall(_PIECE, run)
    return pieces if len(pieces) > 3 or max(map(len, pieces), default=0) > 11 else []


def is_like_password(value: str) -> bool:
    """Whether it is more than a name: `hunter2`, `admin:letmein`, `open-the-pod-bay`."""
    value = value[:_LONGEST_JUDGED]
    if len(value) < 6 or re.search(r"[\s\\]|\[.*\]|\(.*\)", value):
        return False
    if re.match(r"\d+\.[a-z]|\d{4}-\d\d-\d\d|[a-z_.]+:\d+$|[\w.+-]+@[\w.-]+\.[a-z]{2,4}$", value):
        return False  # a duration, a date, a port or an email address
    rest = re.sub(_TECHNICAL, "", value)
    if not re.search(r"[^\W_]{3}", rest):
        return is_random(value)
    return bool(
        re.search(r"\d{3}|[^\W_]\d|\d[^\W_]|\w[!@#$%^&*+]|\w:\w{4}|[a-z]{15}|^(?:[a-z]+-){3}", rest)
    )


def _is_word(piece: str) -> bool:
    if len(piece) < 3:
        return piece in ("id", "to", "is", "of", "by", "in", "on", "at", "as", "or", "db", "no")
    if re.search("token|secret|passw", piece):
        return True
    vowels = sum(map(piece.count, "aeiouy"))
    return vowels * (6 if len(piece) < 9 else 4) >= len(piece) and not re.search(
        r"[^aeiouy]{5}|q[^ul]", piece
    )
