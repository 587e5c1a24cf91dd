"""Tell a credential that is plainly made up from one that may be real.

Fewer than one in a thousand random tokens show any of these signs.
"""

import re
from base64 import urlsafe_b64decode
from contextlib import suppress
from itertools import groupby, pairwise

_MARKS = r"(?i)example|sample|dummy|fake|placeholder|redacted|your|x{6}|0{8}|\*{3}"
# A person may well put one of these in a real password, but no vendor puts it in a token.
_WORDS = (
    *("test", "mock", "demo", "bogus", "secret", "token", "invalid", "notreal", "notareal"),
    *("changeme", "replace", "foobar", "deadbeef", "qwerty", "abc123"),
)
# How the samples in vendors' manuals, and the fixed keys of their emulators, begin.
_PUBLISHED = (
    "16C7e42F292c6912E771",  # GitHub
    "1B4a2e77838347a7E420",
    "AIzaSyDaGmWKa4JsXZ",  # Google
    "4eC39HqLyjWDarjtT1zd",  # Stripe
    "Eby8vdM02xNOcqFlqUwJ",  # Azurite
    "C2y6yDjf5/R+ob0N8A7C",  # the Cosmos DB emulator
)
_REPEAT = r"(.{1,12}?)\1{2,}"
_SPELT_OUT = r"(?:(?:[a-z]+\d{0,3}|[A-Z]+\d{0,3}|\d{1,4})(?:[-_]+|$)){4,}"
_SAMPLE_CLAIMS = rb"(?i)john doe|jane doe|1234567890|example\.(?:com|org)|supabase-demo"
_LOCAL_HOST = r"(?i)^(?:[\w-]+|127\.[\d.]+|0\.0\.0\.0)$|(?:^|\.)(?:example|test|invalid|local)\b"
# `x-oauth-basic` stands where the user's name is a token, which is found on its own.
_STOCK_PASSWORD = (
    r"(?i)(?:my|sup[e3]r|t[o0]p|[a-z]+[-_])?(?:test|s[e3]cr[e3]t|hunter|changeme)"
    r"[\W_]?(?:token|key)?\d*|x-oauth-basic"
)
# From these lengths on, chance makes such a token less than once in five thousand times.
_TAKING_TURNS, _ALL_DIFFERENT = 24, 32
_LONGEST = 4_000
_SHORTEST_KEY = 60  # an Ed25519 key takes 64 letters
_SHORTEST_LONG_KEY = 160  # RSA and DSA take more, as does the public half in OpenSSH's form


def is_sample_token(token: str) -> bool:
    token = token[:_LONGEST]
    if re.search(_MARKS, token):
        return True
    if token.startswith("eyJ") and token.count(".") == 2:
        # The first two parts of a JSON web token are encoded text, and never random.
        _, claims, token = token.split(".")
        if re.search(_SAMPLE_CLAIMS, _decoded(claims)) or re.fullmatch(rb"[ -~]+", _decoded(token)):
            return True
    words = (form for word in _WORDS for form in (word, word.upper(), word.title()))
    return (
        any(part in token for part in (*words, *_PUBLISHED))
        or bool(len(token) < 200 and re.fullmatch(_SPELT_OUT, token))
        or _in_runs(token) >= 8
        or _in_runs(re.sub(r"\d", "", token)) >= 12  # as `a1b2c3`
        or _in_repeats(token) >= min(max(len(token) // 2, 12), 24)
    )


def is_sample_password(password: str, host: str) -> bool:
    if re.search(_MARKS, password) or re.search(_LOCAL_HOST, host):
        return True
    if (
        len(password) < 8
        or re.sub(r"^(?:[a-z]{2,4}_|glpat-)", "", password).isalpha()
        or re.search(r"[${}<>%\[]|(?i:p[a@4]ss)", password)
    ):
        return True
    is_pattern = max(_in_runs(password), _in_repeats(password)) == len(password)
    return is_pattern or bool(re.fullmatch(_STOCK_PASSWORD, password))


def is_sample_key(text: str, header: str) -> bool:
    """Of what follows a private key's header, which is given only if the key has its end too.

    Among so many letters, a word proves nothing.
    """
    body = "".join(re.findall(r"[A-Za-z0-9+/]{16,}", text[:_LONGEST].replace("\\/", "/")))
    is_long_kind = re.search("OPENSSH|[RD]SA", header)
    is_short = len(body) < (_SHORTEST_LONG_KEY if is_long_kind else _SHORTEST_KEY)
    return is_short or max(_in_runs(body), _in_repeats(body)) > len(body) * 0.6


def is_too_even(token: str) -> bool:
    """People and models who make up a token avoid the repeats that chance gives."""
    text = max(re.split(r"[\W_]", token[:_LONGEST]), key=len)
    if text in (text.lower(), text.upper()):
        return False
    takes_turns = len(text) >= _TAKING_TURNS and not re.search("[a-z]{2}|[A-Z]{2}", text)
    return takes_turns or len(set(text)) == len(text) >= _ALL_DIFFERENT


def _in_runs(text: str) -> int:
    """How many letters stand in runs of five or more that count up or down, as `abcde`."""
    codes = [ord(letter) for letter in text.lower()]
    # Digits go on from 9 to 0.
    steps = (
        {-9: 1, 9: -1}.get(b - a, b - a) if b <= ord("9") else b - a for a, b in pairwise(codes)
    )
    lengths = (len(list(run)) + 1 for step, run in groupby(steps) if abs(step) == 1)
    return sum(length for length in lengths if length >= 5)


def _in_repeats(text: str) -> int:
    """How many letters stand in a piece that comes three times running, or more."""
    return sum(len(found[0]) for found in re.finditer(_REPEAT, text) if len(found[0]) >= 6)


def _decoded(part: str) -> bytes:
    with suppress(ValueError):
        return urlsafe_b64decode(part + "==")
    return b""
