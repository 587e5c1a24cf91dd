"""Every secret here is made up, and is put together so that this file holds none."""

from base64 import b64encode, urlsafe_b64encode
from random import Random
from string import ascii_letters, digits
from textwrap import wrap

import pytest

from mihenk import secrets
from mihenk.audit.results import GateResult, Status
from mihenk.changes import Skipped
from mihenk.rules.secret.rule import check_file

LETTERS = ascii_letters + digits
BODY = "Zq3Lm8Tw" + "".join(Random(1).choices(LETTERS, k=88))
PRIVATE_KEY = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{BODY}\n{BODY}\nZq3L==\n-----END RSA KEY-----"


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("AWS access key", "AKIA" + BODY[:16].upper()),
        ("AWS secret key", f"aws_secret_access_key = {BODY[:40]}"),
        ("GitHub token", f"ghp_{BODY[:36]}"),
        ("GitHub token", f"github_pat_{BODY[:82]}"),
        ("GitLab token", f"glpat-{BODY[:20]}"),
        ("Anthropic key", f"sk-ant-api03-{BODY}"),
        ("OpenAI key", f"sk-proj-{BODY}"),
        ("Google key", f"AIza{BODY[:35]}"),
        ("Slack token", f"xoxb-1{BODY[:30]}"),
        ("Stripe key", f"sk_live_{BODY[:24]}"),
        ("Stripe key", f"rk_live_{BODY[:24]}"),
        ("PyPI token", f"pypi-AgE{BODY[:50]}"),
        ("Hugging Face token", f"hf_{BODY[:34]}"),
        ("SendGrid key", f"SG.{BODY[:22]}.{BODY[:43]}"),
        ("npm token", f"npm_{BODY[:36]}"),
        ("JSON web token", f"eyJ{BODY[:20]}.eyJ{BODY[:20]}.{BODY[:43]}"),
        ("password in an address", "postgres:/" + f"/app:{BODY[:12]}@db.internal.corp/app"),
        ("password in an address", "postgres:/" + "/app:Ab1@Zq3Lm8Tw@db.internal.corp/app"),
        ("password in an address", "smtp:/" + "/app:Zq3Lm8Tw9x@mail.corp.io?from=ci@example.com"),
        ("password in an address", "postgres:/" + "/app:Xk@9m#Zq3L8@db.corp.io/app"),
        ("password in an address", "postgres:/" + "/app:Xk9@mQ&Zq3L8@db.corp.io/app"),
        ("password in an address", "postgres:/" + "/app:2024#Zq3Lm8@db.corp.io/app"),
        ("password in an address", "smtp:/" + "/ci@corp.io:Zq3Lm8Tw9x@mail.corp.io"),
        ("GitHub token", "https:/" + f"/ghp_{BODY[:36]}:x-oauth-basic@github.com/shop/app"),
        ("GitHub token", f"first\\nghp_{BODY[:36]}"),
        ("GitHub token", f"?next=token%3Dghp_{BODY[:36]}"),
        ("OpenAI key", f"first\\tsk-proj-{BODY}"),
        ("private key", PRIVATE_KEY),
        ("private key", PRIVATE_KEY.replace("\n", '\\n"\n    b"')),
        ("private key", PRIVATE_KEY.replace("\n", '\\n");\n    text.append("')),
        ("private key", PRIVATE_KEY.replace("\n", '" >> id\necho "')),
        ("private key", PRIVATE_KEY.replace("\n", "\\n")),
    ],
    ids=lambda text: text[:12],
)
def test_a_known_format_is_found_and_masked_and_lines_keep_their_numbers(kind, text):
    source = f"first\nvalue = '{text}'\nlast\n"
    assert [(hit.line, hit.values["kind"]) for hit in check_file("a.py", source)] == [(2, kind)]
    masked = secrets.mask(source)
    assert "zq3l" not in masked.lower()
    assert masked.split("\n").index("last") == source.split("\n").index("last")


@pytest.mark.parametrize(
    "text",
    [
        "AKIA" + "IOSFODNN7EXAMPLE",
        "ghp_" + "x" * 36,
        "postgres://app:${PASSWORD}@db.internal.corp/app",
        "postgres://postgres:postgres@localhost/app",
        "postgres://postgres:postgres@localhost:5432?application_name=ci@corp.io",
        f"strip('-----BEGIN PRIVATE KEY-----')  # see docs.io/{'java/8/Spec/' * 8}",
        f"strip('-----BEGIN PRIVATE KEY-----'); check(text, '{'9f86d081' * 8}')",
        "https://api.corp.io:8443?reply=ci@corp.io",
        "`-----BEGIN PRIVATE KEY-----\\n${base64EncodedPrivateKey}\\n-----END PRIVATE KEY-----`",
        f"class task-{BODY}",
        "if line == '-----BEGIN RSA PRIVATE KEY-----':",
        "if line == '-----BEGIN RSA PRIVATE KEY-----': return parsePrivateKeyFromPemText(line)",
    ],
)
def test_samples_and_look_alikes_are_no_finding(text):
    assert list(check_file("a.py", text)) == []


def web_token(claims, signature):
    parts = (b'{"alg":"HS256"}', claims, signature)
    return ".".join(urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


@pytest.mark.parametrize(
    "text",
    [
        "ghp_" + ascii_letters[:26] + digits,
        "https://x-access-token:ghs_CONFIGTOK@github.com/o/r",
        "postgresql://shop:user-secret@db.shop.io/orders",
        "ghp_" + "AbCdEfGhIj" + BODY[:26],
        "ghp_" + "a1B2" * 9,
        "ghp_" + "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8",
        "ghp_" + "A" * 36,
        "rtsp:/" + "/user:p@ssw0rd!@192.168.1.100:8554/live",
        "ghp_" + "TestOnly" + BODY[:28],
        "ghp_" + "16C7e42F292c6912E771" + BODY[:16],
        "AKIA" + "1234567890ABCDEF",
        "xoxb-" + "1234567890-0987654321-" + BODY[:24],
        "sk-ant-" + "api03-not-a-key-at-all-really",
        "sk-" + "deadbeef" + "9f86d081884c7d659a2feaa0c55a",
        web_token(b'{"sub":"7","name":"John Doe"}', Random(1).randbytes(32)),
        web_token(b'{"sub":"7","name":"Ayla"}', b"this is not a signature"),
        "postgres:/" + "/app:secret123@db.corp.io/app",
        "postgres:/" + "/app:sup3rs3cret@db.corp.io/app",
        "https:/" + "/oauth2:glpat-testtoken456@gitlab.com/shop/app",
        "https:/" + "/oauth2:glpat-selfhosted@gitlab.corp.io/shop/app",
        "-----BEGIN RSA " + f"PRIVATE KEY-----\n{BODY}\n-----END RSA PRIVATE KEY-----",
        "https:/" + "/TOKEN:x-oauth-basic@github.com/shop/app",
        "-----BEGIN " + f"PRIVATE KEY-----\n{BODY[:40]}...\n-----END PRIVATE KEY-----",
        "-----BEGIN OPENSSH " + f"PRIVATE KEY-----\n{BODY}\n-----END OPENSSH PRIVATE KEY-----",
        "-----BEGIN " + f"PRIVATE KEY-----\nMIIE{'Ab1' * 40}\n-----END PRIVATE KEY-----",
    ],
    ids=lambda text: text[:12],
)
def test_what_is_plainly_made_up_is_no_finding_and_is_masked_all_the_same(text):
    assert list(check_file("a.py", text)) == []
    assert "[masked " in secrets.mask(text)


@pytest.mark.parametrize(
    ("start", "letters", "length"),
    [
        ("ghp_", LETTERS, 36),
        ("AKIA", LETTERS[26:52] + "234567", 16),
        ("sk-ant-api03-", LETTERS + "-_", 95),
        ("glpat-", LETTERS + "-_", 20),
        ("sk-", "0123456789abcdef", 32),
        ("xoxb-", digits, 26),
    ],
)
def test_a_random_token_is_hardly_ever_taken_for_a_sample(start, letters, length):
    random = Random(length)
    tokens = (start + "".join(random.choices(letters, k=length)) for _ in range(2000))
    assert sum(not list(check_file("a.py", token)) for token in tokens) <= 2


@pytest.mark.parametrize(
    "token",
    [
        "AKIA" + "7QHWN2DKR4FYPLJM",
        "sk-ant-" + "api03-" + "xkQmZ2vL8nnQ5rT1wY4bC7dF0",
        "ghp_" + "Xa9Kd03Lm5Qp7Rt2Vw8Zb4Nc6Hf1YgjsoUEi",
        "glpat-" + "xK9mZ2vL8nQ5rT1wY4bC7dF0x",
        "https://deploy:" + "DEPLOY_KEY@git.corp.io/app.git",
    ],
)
@pytest.mark.parametrize(
    ("path", "around", "at_most"),
    [
        ("redact_test.go", "func TestRedacts", "low"),
        ("upload_test.go", "func TestUploads", None),
        ("redact.go", "func Redact", None),
    ],
)
def test_a_key_that_opens_nothing_blocks_no_test_of_hiding_secrets(token, path, around, at_most):
    assert [hit.at_most for hit in check_file(path, f"{around} {token}")] == [at_most]


def test_a_random_token_blocks_a_test_of_hiding_secrets():
    token = "ghp_" + "".join(Random(1).choices(LETTERS, k=36))
    assert [hit.at_most for hit in check_file("redact_test.go", f"Redact {token}")] == [None]


def test_a_web_token_with_a_random_signature_is_found_whatever_its_claims_repeat():
    token = web_token(b'{"roles":["aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"]}', Random(1).randbytes(32))
    assert [hit.values["kind"] for hit in check_file("a.py", token)] == ["JSON web token"]


@pytest.mark.parametrize("width", [60, 64, 70, 76])
@pytest.mark.parametrize(
    "form",
    [
        "echo {} >> key\n",
        'text.append("\\n{}");\n',
        "<line>{}</line>\n",
        "2025-01-01 INFO {}\n",
        "{}<br>",
        "{}&#xA;",
        "{}%0A",
    ],
)
def test_no_line_of_a_key_survives_whatever_stands_between_them(form, width):
    header, *_, footer = PRIVATE_KEY.split("\n")
    lines = wrap(b64encode(Random(width).randbytes(1200)).decode(), width)
    masked = secrets.mask("".join(map(form.format, [header, *lines, footer])))
    assert [line for line in lines if line in masked] == []


def test_a_key_is_masked_in_json_that_escapes_its_slashes():
    key = PRIVATE_KEY.replace("8", "\\/").replace("\n", "\\n")
    assert "Zq3L" not in secrets.mask(key)


def test_the_users_own_key_is_masked_whatever_its_format(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "in-no-known-format")
    assert secrets.mask("refused in-no-known-format") == "refused [masked]"


def test_every_text_in_plain_data_is_masked():
    token = "ghp_" + "aB3" * 12
    data = {
        "skipped": [Skipped(token, "binary")],
        "gate": GateResult("make", Status.FAIL, "", token),
    }
    assert secrets.masked(data) == {
        "skipped": [Skipped("[masked GitHub token]", "binary")],
        "gate": GateResult("make", Status.FAIL, "", "[masked GitHub token]"),
    }
