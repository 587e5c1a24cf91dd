"""Judge how strongly a name, such as `dbPassword` or `next_token`, says that it holds a secret."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache


class Strength(IntEnum):
    NONE = 0
    FAINT = 1  # `key`, `token_url`: only a random value is a secret
    LIKELY = 2  # `token`, `credentials`: so is one that looks like a password
    SURE = 3  # `password`, `api_key`: so is any literal

    @property
    def weaker(self) -> "Strength":
        return Strength(max(Strength.FAINT, self - 1))

    @property
    def capped(self) -> "Strength":
        """For a place where a plain word is more likely code than a password."""
        return min(self, Strength.LIKELY)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# These also end a longer word, as in PGPASSWORD.
_PASSWORDS = (
    *("password", "passwd", "passphrase", "passcode", "secret", "pwd", "pswd", "passwort"),
    *("kennwort", "parola", "sifre", "senha", "contrasena"),
)
_WORDS = {
    **dict.fromkeys(word_set("pw psk mnemonic şifre contraseña authorization"), Strength.SURE),
    **dict.fromkeys(
        word_set(
            "pass token auth credential credentials cred creds passwords secrets salt pepper pin"
        ),
        Strength.LIKELY,
    ),
    **dict.fromkeys(
        word_set("""key keys tokens cookie session sessionid jsessionid phpsessid signature sig
        hmac jwt bearer oauth dsn pat sk webhook authentication"""),
        Strength.FAINT,
    ),
}
_SERVICES = """db database sql mysql pg postgres redis mongo smtp mail email ftp ssh ldap admin root
    user client app api auth master service account"""
# The words before it that make an ordinary word a credential.
_QUALIFIERS = {
    "key": word_set(f"""{_SERVICES} secret private priv access signing sign encryption encrypt enc
        decryption crypto cipher aes hmac jwt license licence subscription consumer shared deploy
        webhook application server""")
    - word_set("db database sql redis mongo user email mail"),
    "token": word_set(f"""{_SERVICES} access refresh bearer oauth session secret private security
        personal bot deploy jwt github gitlab slack npm vault webhook"""),
    "pass": word_set(f"{_SERVICES} store key keystore require login wifi bind my"),
    "auth": word_set("basic master proxy redis"),
}
# A token of a parser or a language model, or a pass of a compiler or a test.
_OF_TEXT = word_set("""next prev last first start end begin open close current left right eof eos
    bos pad unk sep cls mask stop special max min num second single multi two render should must
    all""")
# A key of a table or a store.
_OF_DATA = word_set("cache storage sort primary foreign partition public pub object state config")
# The words after it that leave a name about the secret itself,
_VARIANTS = word_set("""value val str string text plain raw hex base b encoded hash hashed bytes
    data prod production live dev development test staging local default old new confirm
    confirmation again primary secondary v""")
# and those that make it about something else.
_ABOUT = word_set("""name names id url uri endpoint path file dir sock field label type kind header
    prefix length len size count limit env var ref arn pattern regex format error message msg
    algorithm alg method mode version class selector placeholder hint title template timeout
    policy""")
_LONGEST_NAME = 120


def telling_names(text: str, hints: Iterable[int]) -> list[tuple[int, str]]:
    """Each with where it starts. `hints` are the places, in order, of words that may be in one."""
    found, end = [], 0
    for hint in hints:
        if hint >= end:
            start, end = _name_around(text, hint)
            if end - start <= _LONGEST_NAME and strength_of(text[start:end]):
                found.append((start, text[start:end]))
    return found


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*", name)]


@lru_cache(maxsize=4096)
def strength_of(name: str) -> Strength:
    words = words_of(name)
    strengths = [Strength.NONE]
    for index, word in enumerate(words):
        if strength := _of_word(word, words[index - 1] if index else "", name):
            after = [each for each in words[index + 1 :] if each not in _VARIANTS]
            if after:
                strength = Strength.FAINT if after[-1] in _ABOUT else strength.weaker
            strengths.append(strength)
    return max(strengths)


def _of_word(word: str, before: str, name: str) -> Strength:
    if word.endswith(_PASSWORDS) or (before, word) in (("pass", "phrase"), ("pass", "word")):
        return Strength.SURE
    for noun, qualifiers in _QUALIFIERS.items():
        if word.endswith(noun) and (word.removesuffix(noun) or before) in qualifiers:
            return Strength.SURE
    # A list of secrets may also be a list of their names, so a plain word in it stays.
    if word.endswith("s") and word != "pass" and _is_plural_of_a_secret(word, before, name):
        return Strength.LIKELY
    if word in ("token", "pass") and before in _OF_TEXT:
        return Strength.FAINT
    if word == "pass" and not name.endswith(".PASS") and name != "PASS" and name.count("_") < 3:
        return Strength.SURE
    if word == "token" and (name.isupper() or name.startswith("--")):
        return Strength.SURE
    if word == "key" and before not in _OF_DATA and (name.isupper() or name[:2].lower() == "x-"):
        return Strength.LIKELY
    if word not in _WORDS and word.endswith(("token", "key", "keys")):
        return Strength.FAINT
    return _WORDS.get(word, Strength.NONE)


def _is_plural_of_a_secret(word: str, before: str, name: str) -> bool:
    if word == "tokens" and name != "TOKENS":  # capitals alone do not tell: `INPUT_TOKENS`
        name = name.lower().lstrip("-")
    singular = _of_word(word[:-1], before, name)
    return singular is Strength.SURE or (word == "keys" and singular is Strength.LIKELY)


def _name_around(text: str, position: int) -> tuple[int, int]:
    start = position - _name_length(text[max(0, position - _LONGEST_NAME) : position][::-1], 0)
    before = text[start - 1 : start]
    is_escape = before == "\\" and text[start] in "nt"
    is_diff_sign = before in "\n" and text[start] == "-" and text[start + 1] != "-"
    return start + (is_escape or is_diff_sign), position + _name_length(text, position)


def _name_length(text: str, position: int) -> int:
    match = re.compile(r"[\w.-]++").match(text, position)
    return match.end() - position if match else 0
