"""Find tokens by their vendors' prefixes, more loosely than a finding may."""

import re
from collections.abc import Iterator

from mihenk.secrets.values import Span, is_random

# Each is followed by a random body.
_PREFIXES = tuple(
    """
    ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glcbt- gldt- glffct- glft- glimt- glagent- gloas-
    glptt- glrt- glsoat- GR1348941 ATATT3 ATBB ATCTT3 dckr_pat_ dckr_oat_ npm_ rubygems_ pypi-
    CLOJARS_ AKCp cmVmdGtu oy2 bkua_ CCIPAT_ sqp_ squ_ sqa_ sgp_ PMAK- pul- ico- rdme_
    ABSK bedrock-api-key- LTAI ya29. 1//0 dop_v1_ doo_v1_ dor_v1_ HRKU- fo1_ fm1a_ fm1r_ fm2_ nfp_
    vcp_ rnd_ tk-us- sha256~ tskey- dapi pscale_ sbp_ sb_secret_ pnu_ v1.0- cfat_ cfut_
    hvs. hvb. hvr. dp.pt. dp.st. dp.sa. dp.ct. ops_eyJ AGE-SECRET-KEY-1
    sk- sk_ rk_live_ rk_test_ rk_prod_ whsec_ sq0atp- sq0csp- shpat_ shpca_ shppa_ shpss_ shippo_
    EZAK EZTK duffel_ FLWSECK EAAA EAAC EAAM
    gsk_ xai- pplx- r8_ hf_ api_org_ nvapi- lsv2_ pcsk_ tvly-
    xapp- xox SG. xkeysib- key- lin_api_ ntn_ secret_ figd_ fio-u- p8e- sl. NRAK- phx_
    glc_ glsa_ eyJrIjoi sntrys_ sntryu_ dt0c01. ZXlKaGJHY2lPaU $2a$ $2b$ $2y$ $apr1$ $6$
    """.split()  # noqa: SIM905
)
_WORD = r"(?<![\w$+])(?<!\\(?=[nt]))[\w$][\w.+/~$-]{19,}+=*"
# Words of which the text must hold one, and a pattern. A group is the secret part.
_SHAPES = (
    ((":AA",), r"\d{8}:(AA[\w-]{30,})"),  # Telegram
    (("Q~",), r"(?<![\w~.-])([\w~.]{3}\dQ~[\w~.-]{31,})"),  # Microsoft Entra
    ((".atlasv1.",), r"(\w{14}\.atlasv1\.[\w=-]{60,})"),  # Terraform
    (("-us",), r"(?<!\w)([0-9a-f]{32}-us\d{1,2})\b"),  # Mailchimp
    (("SK",), r"(?<![\w+/])(SK[0-9a-f]{32})\b"),  # Twilio
    (("pat",), r"(?<!\w)(pat[A-Za-z0-9]{14}\.[0-9a-f]{64})"),  # Airtable
    (("/api/webhooks/",), r"/api/webhooks/\d+/([\w-]{30,})"),  # Discord
    (("hooks.slack.com",), r"hooks\.slack\.com/\w+/([\w/]{30,})"),
    (("webhook.office.com",), r"/IncomingWebhook/([\w/-]{30,})"),
)
_DISCORD = r"[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}"
# Most newer tokens are a short prefix and a long body in both cases.
_PREFIXED = r"[a-z]{2,12}(?:_[a-z0-9]{2,8})?_(?=[a-z0-9]*+[A-Z])(?=[A-Z0-9]*+[a-z])[A-Za-z0-9]{32,}"


def spans(text: str) -> Iterator[Span]:
    for word in re.finditer(_WORD, text):
        # A token may also be one part of a path.
        start = word.start()
        for part in word[0].split("/", 8):
            if length := _token_length(text[start : word.end()]) if part else 0:
                yield start, start + length
                break
            start += len(part) + 1
    for words, pattern in _SHAPES:
        if any(word in text for word in words):
            yield from (match.span(1) for match in re.finditer(pattern, text))


def _token_length(word: str) -> int:
    if word.startswith(_PREFIXES):
        prefix = next(each for each in _PREFIXES if word.startswith(each))
        body = word[len(prefix) :].rstrip(".")
        head = body.partition("/")[0] if prefix[-1] in "-_" and prefix[0] not in "fgs" else body
        is_file = re.search(r"\.[a-z]{2,4}$", body)
        if len(head) >= 20 and is_random(head) and not is_file:
            return len(prefix) + len(body)
    if len(word) < 35 or not re.search(r"\d", word):
        return 0
    match = re.match(f"{_DISCORD}|{_PREFIXED}", word)
    return match.end() if match and is_random(match[0]) else 0
