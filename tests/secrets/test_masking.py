"""What is masked although it is no finding. Every secret here is made up."""

import re
import string
import subprocess
import sys
from base64 import b64encode
from pathlib import Path
from random import Random
from textwrap import wrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mihenk.secrets import find, mask


def texts(name):
    return Path(__file__).with_name(name).read_text().strip().split("\n\n")[1:]


def made_up(seed, length, alphabet=string.ascii_letters + string.digits):
    return "".join(Random(seed).choices(alphabet, k=length))


PLACES, READABLE = texts("secret_places.txt"), texts("readable.txt")
MARGINS = ("{line}\n", "{line}\r\n", "+{line}\n", "-{line}\n", "{n:6} + {line}\n", "{n}\t{line}\n")


def listed(text, margin):
    return "".join(margin.format(n=n, line=line) for n, line in enumerate(text.split("\n"), 9))


def without_kinds(text):
    return re.sub(r"\[masked[^\]]*\]", "<>", text)


@pytest.mark.parametrize("place", PLACES)
def test_a_secret_is_masked_and_the_syntax_around_it_stays(place):
    values = ("swordfish", "hunter2", "S3cr3t!x", made_up(place, 32), made_up(place, 32, "0123abc"))
    for margin in MARGINS:
        text = listed(place, margin)
        for value in values:
            masked = mask(text.replace("<>", value))
            assert without_kinds(masked) == text
            assert mask(masked) == masked
            assert find(masked) == []


@pytest.mark.parametrize("text", READABLE)
def test_references_and_ordinary_code_stay_readable(text):
    for shown in (text, *(listed(text, margin) for margin in MARGINS)):
        assert mask(shown) == shown


@pytest.mark.parametrize(
    "place",
    [
        'token = "<>"',
        'STRIPE_KEY = "<>"',
        "salt: <>",
        "db: {user: app, password: <>}",
        'API_KEYS = ["<>", "<>"]',
        "api_keys:\n  - <>\n  - <>",
        'SECRET = "<>" +\n  "<>"',
        'SECRET = decrypt("<>")',
        'await page.getByLabel("Password").fill("<>")',
        'assert "<>" == user.password',
        "Your API token is <>.",
        "machine corp.io login app password <>",
        "git clone https://<>@corp.io/shop.git",
        "WEBHOOK_URL=https://corp.io/hooks/<>",
        "https://corp.io/file?sv=2024&sig=<>",
        '{"kty": "EC", "crv": "P-256", "d": "<>"}',
        "PuTTY-User-Key-File-3: ssh-ed25519\nPrivate-Lines: 1\n<><>",
    ],
)
def test_a_random_value_needs_less_of_a_hint(place):
    for seed in range(20):
        masked = mask(place.replace("<>", made_up(seed, 32)))
        assert without_kinds(masked) == place.replace("<><>", "<>")


@pytest.mark.parametrize(
    "place", ['password = "<>"', "password: <>", "DB_PASSWORD=<>", "db.pwd=<>"]
)
def test_a_password_with_punctuation_is_masked_whole(place):
    for seed in range(100):
        value = "k" + made_up(seed, 24, string.ascii_letters + "0123456789!@#$%^&*()-_=+,;") + "7"
        assert mask(place.replace("<>", value)) == place.replace("<>", "[masked]")


@pytest.mark.parametrize(
    "place",
    [
        "postgres://app:<>@db/shop",
        'get("https://user:<>@corp.io/shop.git@main")',
        "smtp://me@corp.io:<>@mail.corp.io:587?from=me@corp.io",
        "amqp://${USER}:<>@${HOST}/jobs",
        'proxy = "//jo:<>@corp.io"',
        "https://john.doe:<>@h",
        "redis://a:6379,redis://:<>@[::1]:6379",
        '{"db": "mysql:\\/\\/jo.doe:<>@db\\/shop"}',
    ],
)
def test_a_password_in_an_address_is_masked_whatever_it_holds(place):
    chosen = "123/abc 12#ab 99999/a ab{}cd {a}b pa{ss}word %40abc #abc $1ab it's ab/cd/ a@b/c ab"
    alphabet = string.ascii_letters + "0123456789!@#$%^&*()-_+,;/?:{}[]|~"
    made = ["k" + made_up(seed, 20, alphabet) + "7" for seed in range(50)]
    odd = ("{Xy7}", "$Xy7", "8080/x", "443/a/b", "open up", "1234 open the pod bay", "a b@c")
    for value in (*chosen.split(), *odd, *made, made_up(0, 900, string.ascii_letters + "+/")):
        assert without_kinds(mask(place.replace("<>", value))) == place, value


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ('password = "<>"', "ab{}cd"),
        ("password: <>", "pa{ss}word"),
        ("u:<>@h", "{Xy7}"),
        ("DB=app:<>@2.db.corp.io:5432", "open sesame"),
        ("scp app:<>@10.0.0.7/shop", "p@ss/w"),
        ("psql postgres://app:'<>'@db", "open up"),
        ("Server=db;Password={<>};", "a;b"),
        ("/open?url=postgres%3A%2F%2Fapp%3A<>%40db", "hunter2"),
    ],
)
def test_a_password_with_braces_or_in_an_encoded_address_is_masked(place, value):
    assert mask(place.replace("<>", value)) == place.replace("<>", "[masked]")


@pytest.mark.parametrize("place", ['passphrase = "<>"', "password: <>"])
@pytest.mark.parametrize("value", ["correct horse battery", "1234"])
def test_a_password_of_words_or_digits_is_masked_whole(place, value):
    assert mask(place.replace("<>", value)) == place.replace("<>", "[masked]")


@pytest.mark.parametrize(
    "prefix", ["AGE-SECRET-KEY-1", "dop_v1_", "hvs.", "glrt-", "sk_test_", "ya29.", "acme_live_"]
)
def test_a_further_vendors_token_is_masked_but_is_no_finding(prefix):
    text = f"send({prefix}{made_up(prefix, 48)})"
    assert (mask(text), find(text)) == ("send([masked])", [])


HEADER = "-----BEGIN RSA " + "PRIVATE KEY-----"
KEY_LINES = wrap(b64encode(Random(1).randbytes(400)).decode(), 64)


@pytest.mark.parametrize("last", [KEY_LINES[-1], "Zq3Lm8Tw", "Zq=="])
@pytest.mark.parametrize(
    "form", ["{}\n", "+  {}\n", "   12 + {}\n", "{}\\n", 'add("{}");\n', "{} "]
)
def test_a_key_with_no_end_line_is_masked_to_its_last_line(form, last):
    lines = [HEADER, *KEY_LINES[:-1], last]
    masked = mask("".join(map(form.format, lines)) + "\nreturn total\n")
    assert [line for line in lines if line.rstrip("=") in masked] == []
    assert masked.endswith("\nreturn total\n")


@pytest.mark.parametrize("width", [76, 10_000])
@pytest.mark.parametrize("before", ["", "\n", "# "])
def test_a_key_in_base64_is_masked(before, width):
    lines = wrap(b64encode("\n".join([before + HEADER, *KEY_LINES]).encode()).decode(), width)
    assert mask("\n".join(lines)) == "\n".join(["[masked]"] * len(lines))


def test_a_key_without_its_header_is_masked_and_a_certificate_is_not():
    der = b64encode(b"\x30\x82\x04\xa4\x02\x01\x00" + Random(2).randbytes(300)).decode()
    assert mask(f'load("{der}")') == 'load("[masked]")'
    assert mask("".join(f" {line}\n" for line in KEY_LINES[2:5])) == " [masked]\n" * 3
    certificate = "\n".join(["-----BEGIN CERTIFICATE-----", *KEY_LINES])
    assert mask(certificate) == certificate


def test_a_hunk_of_a_kubernetes_secret_is_masked_without_its_kind():
    hunk = "@@ -7,2 +7,2 @@\n data:\n-  first: {}\n+  first: {}\n"
    assert mask(hunk.format("aHVudGVyMg==", "czNjcjN0")) == hunk.format("[masked]", "[masked]")


@pytest.mark.parametrize(
    "opening", ['password = """', "password = `", "secret = <<END", "token: |"]
)
def test_a_string_that_never_ends_hides_no_code(opening):
    code = "\nos.system(command)\nif user.is_admin:\n    grant(user)\n"
    assert mask(opening + code) == opening + code


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from(PLACES + READABLE).flatmap(
            lambda text: st.builds(slice, st.integers(0, 20), st.integers(5, 90)).map(
                text.replace("<>", made_up(text, 24)).__getitem__
            )
        ),
        max_size=4,
    ),
    st.sampled_from(["", " ", "\n", '"']),
)
def test_any_text_keeps_its_lines_and_is_masked_once(pieces, joint):
    text = joint.join(pieces)
    masked = mask(text)
    assert masked.count("\n") == text.count("\n")
    assert mask(masked) == masked


def test_text_with_no_telling_word_loads_no_further_patterns():
    script = (
        "import sys; from mihenk.secrets import mask; mask('Let time pass, in shop.py');"
        "print(*sorted(name for name in sys.modules if name.startswith('mihenk.secrets.')))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert loaded.replace("mihenk.secrets.", "").split() == ["files", "formats", "hints"]


@pytest.mark.parametrize(
    "place",
    [
        "name,url,username,password\na,https://a.example,bob,<>\nb,,eve,<>",
        'Password;Note\n<>;first\n"<>";second',
        '"id","note","API key"\n1,"a, b","<>"',
        "id\tpasswd\trole\n1\t<>\tadmin\n2\t<>\tguest",
        "user, password\nbob, <>",
        "| user | **Password** |\n|---|:-:|\n| bob | `<>` |\n| eve | <> |\n\n| a | readable1 |",
        "user | token\n--- | ---\nbob | <>",
        'API_KEYS = ["<>", "<>"]',
        'accessTokens: ["<>"]',
        'STRIPE_KEYS = ("<>", "<>")',
        "api_keys:\n  - <>\n  - <>",
    ],
)
def test_each_value_of_a_column_or_a_list_is_masked(place):
    for margin in MARGINS:
        text = listed(place, margin)
        assert mask(text.replace("<>", "Sunflower4821")) == text.replace("<>", "[masked]")
