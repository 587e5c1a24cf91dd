"""Find credentials in well-known formats. These are sure enough to block a commit."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mihenk.text import occurrences


class Secret(NamedTuple):
    kind: str
    start: int
    end: int
    # Masked like any other, but plainly a sample, and so not worth a finding.
    placeholder: bool = False


_BODY = "[A-Za-z0-9_-]"
# A token starts a word, or follows an escape such as `\n` or `%3D`, which ends in a word's letter.
_AFTER_ESCAPE = r"(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2})|(?<=\\u00[0-9A-Fa-f]{2})"
_START = rf"(?:(?<!\w)|{_AFTER_ESCAPE})"
_START_OF_NAME = rf"(?:(?<![\w-])|{_AFTER_ESCAPE})"
_PARAMETER = r"[?#&;,][\w.-]{1,40}+[=:]"
# Kind, words of which a match must hold one, pattern. The words spare most text every pattern.
# Where the pattern begins with one of the two starts above, a match must begin with a word.
_FORMATS = (
    ("AWS access key", ("AKIA", "ASIA"), rf"{_START}(?:AKIA|ASIA)[A-Z0-9]{{16}}\b"),
    (
        "AWS secret key",
        ("secret_access_key", "SECRET_ACCESS_KEY", "ecretAccessKey"),
        r"(?i)secret_?access_?key\W{1,6}(?P<value>[A-Za-z0-9/+]{40})(?![A-Za-z0-9/+])",
    ),
    (
        "GitHub token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        rf"{_START}(?:gh[pousr]_[A-Za-z0-9]{{36,}}|github_pat_\w{{40,}})",
    ),
    ("GitLab token", ("glpat-",), rf"{_START}glpat-{_BODY}{{20,}}"),
    ("Anthropic key", ("sk-ant-",), rf"{_START}sk-ant-{_BODY}{{20,}}"),
    (
        "OpenAI key",
        ("sk-",),
        rf"{_START_OF_NAME}sk-(?:(?:proj|svcacct|admin|or-v1)-{_BODY}{{20,}}|[A-Za-z0-9]{{32,}})",
    ),
    ("Google key", ("AIza", "GOCSPX-"), rf"{_START}(?:AIza{_BODY}{{35,}}|GOCSPX-{_BODY}{{28,}})"),
    ("Slack token", ("xox",), rf"{_START}xox[abeprs]-\d[A-Za-z0-9-]{{10,}}"),
    ("Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/(?P<value>T[\w/]{30,})"),
    ("Stripe key", ("sk_live_", "rk_live_"), rf"{_START}[sr]k_live_[A-Za-z0-9]{{20,}}"),
    ("npm token", ("npm_",), rf"{_START}npm_[A-Za-z0-9]{{36}}\b"),
    ("PyPI token", ("pypi-AgE",), rf"{_START}pypi-AgE{_BODY}{{50,}}"),
    ("Hugging Face token", ("hf_",), rf"{_START}hf_[A-Za-z0-9]{{34}}\b"),
    ("SendGrid key", ("SG.",), rf"{_START}SG\.{_BODY}{{22}}\.{_BODY}{{43}}"),
    ("Azure storage key", ("AccountKey=",), r"AccountKey=(?P<value>[A-Za-z0-9+/]{86}==)"),
    (
        "JSON web token",
        ("eyJ",),
        rf"{_START_OF_NAME}eyJ{_BODY}{{10,}}+\.eyJ{_BODY}{{10,}}+\.{_BODY}{{20,}}",
    ),
    (
        "password in an address",
        ("://",),
        rf"://[^\s/:'\"]{{0,100}}+:(?!\d{{1,5}}(?:{_PARAMETER}|[)\]],))"
        # A password may hold `@`, but one in the query or in a second address is not part of it.
        rf"(?P<value>[^\s/@'\"]{{0,200}}+(?:@(?:(?!{_PARAMETER})[^\s/@'\"]){{0,200}}+(?=@)){{1,3}}"
        r"|[^\s/@'\"]{3,200}+)"
        r"@(?P<host>[\w.-]+)",
    ),
)
_PRIVATE_KEY_START = r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# Its length and its mix of characters set it apart from a name, a path or a hash.
_KEY_LINE = (
    r"(?<![A-Za-z0-9+/])(?!(?:[A-Za-z0-9+]{0,11}+/){5})"
    r"(?=[a-z0-9+/]*+[A-Z])(?=[A-Z0-9+/]*+[a-z])(?=[A-Za-z+/]*+\d)[A-Za-z0-9+/]{56,}={0,2}"
)
_NO_MARKER = r"(?:(?!-----)[\s\S])"


def find(text: str) -> list[Secret]:
    """The secrets in the text, in order, none inside another."""
    found: list[Secret] = []
    for secret in sorted(_candidates(text), key=lambda secret: (secret.start, -secret.end)):
        if not found or secret.start >= found[-1].end:
            found.append(secret)
    return found


def _candidates(text: str) -> Iterator[Secret]:
    for kind, words, pattern in _FORMATS:
        if any(word in text for word in words):
            for match in _matches(pattern, words, text):
                start, end = match.span("value" if "value" in match.re.groupindex else 0)
                yield Secret(kind, start, end, _is_placeholder(text[start:end], match))
    if "PRIVATE KEY" in text:
        yield from _private_keys(text)


def _matches(pattern: str, words: tuple[str, ...], text: str) -> Iterator[re.Match[str]]:
    """As `re.finditer`, which would try a pattern that first looks behind at every character."""
    if not pattern.startswith((_START, _START_OF_NAME)):
        yield from re.finditer(pattern, text)
        return
    match_at, end = re.compile(pattern).match, 0
    for start in sorted(start for word in words for start in occurrences(word, text)):
        if start >= end and (match := match_at(text, start)):
            end = match.end()
            yield match


def _is_placeholder(value: str, match: re.Match[str]) -> bool:
    from mihenk.secrets import samples

    if "host" in match.re.groupindex:
        return samples.is_sample_password(value, match["host"])
    return samples.is_sample_token(value)


def _private_keys(text: str) -> Iterator[Secret]:
    """Each key's body. Code that only names the header has none, and stays readable."""
    body = re.compile(
        # Between two lines of a key stand quotes, escapes, operators and PEM's own fields,
        r"(?:(?:\\[rn]|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*|[^A-Za-z0-9-]){0,80}+"
        r"(?:[A-Za-z0-9+/]|\\/){32,}+={0,2}"  # PHP's JSON escapes a slash
        # or any code, such as `text.append(`, before a whole line.
        rf"|{_NO_MARKER}{{0,120}}?{_KEY_LINE})++"
        rf"(?:{_NO_MARKER}{{0,240}}+(?=-----END))?"
    )
    for header in re.finditer(_PRIVATE_KEY_START, text):
        if match := body.match(text, header.end()):
            from mihenk.secrets.samples import is_sample_key

            is_whole = text.startswith("-----END", match.end())
            is_sample = is_sample_key(match[0], header[0] if is_whole else "")
            yield Secret("private key", header.start(), match.end(), is_sample)
