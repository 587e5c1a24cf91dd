"""Values from the environment and from `copy` files. Every one here is made up."""

import json
import os
import subprocess
from base64 import b64encode
from urllib.parse import quote

import pytest

from mihenk.secrets import hide_contents, hide_credentials, mask, mask_output

RANDOM = "Zq3Lm8TwXv5Rb7Kd"


def copied(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    hide_contents(folder / name.split("/")[0])


@pytest.mark.parametrize("value", [RANDOM, "hunter2", "s3cr3t"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".env", "DB_PASSWORD=<>\n"),
        (".env", "\ufeffA=1\r\nexport DB_PASSWORD='<>' # ours\r\n"),
        (".env", "# it's ours\nDB_PASSWORD=<> # rotate it\n"),
        (".env", 'OTHER="<>"\n'),
        (".env", "DATABASE_URL=postgres://app:<>@db/app\n"),
        (".env", "DB=Server=db;Password=<>;Pooling=true\n"),
        ("local.json", '{"db": {"port": 5432, "password": "<>"}}'),
        ("local.json", '{"db":{"port":5432,"all":["a","<>"]}}'),
        ("local.yml", "db:\n  password: <>\n"),
        ("local.yml", "db:\n  password: |\n    <>\n  port: 1\n"),
        ("local.yml", "passwords:\n  - <>\n"),
        ("local.ini", "[db]\npassword = <> ; ours\n"),
        ("local.toml", '[db]\nlogin = {user = "app", password = "<>"}\n'),
        ("local.xml", "<db><password><></password></db>"),
        ("token", "<>\n"),
        (".pgpass", "# ours\ndb:5432:*:app:<>\n"),
        (".netrc", "machine db\n  login app password <>\n"),
        ("redis.conf", "port 6379\nrequirepass <>\n"),
        ("users.csv", "name,password\r\nada,<>\r\n"),
        ("users.csv", "name;Password;role\nada;<>;admin\n"),
        ("config.php", "<?php\ndefine('DB_PASSWORD', '<>');\n"),
        ("web.config", '<add key="DbPassword" value="<>" />'),
        ("private/deep/db.txt", "<>\n"),
        ("private/settings.json", '{"password": "<>"}'),
    ],
)
def test_a_value_from_a_copied_file_is_masked_in_output(tmp_path, name, text, value):
    copied(tmp_path, name, text.replace("<>", value))
    assert mask_output(f"got {value}.") == "got [masked]."


def test_a_credential_file_that_powershell_saved_is_read(tmp_path):
    (tmp_path / ".env").write_text("A=1\r\nDB_PASSWORD=swordfish\r\n", "utf-16")
    hide_contents(tmp_path / ".env")
    assert mask_output("got swordfish") == "got [masked]"


def test_a_plain_word_in_a_credential_file_is_masked_unless_it_is_an_ordinary_setting(tmp_path):
    copied(tmp_path, ".env", "ADMIN_LOGIN=purple-otter\nAPP_NAME=Storefront\n")
    assert mask_output("Storefront: purple-otter") == "Storefront: [masked]"


def test_the_credential_files_of_a_project_are_read_and_no_others(tmp_path):
    (tmp_path / "apps/web").mkdir(parents=True)
    (tmp_path / "apps/web/.env.local").write_text("DB_PASSWORD=swordfish")
    (tmp_path / "fixture.json").write_text('{"password": "marlin"}')
    hide_credentials(tmp_path)
    assert mask_output("swordfish marlin") == "[masked] marlin"


def test_credential_files_are_read_wherever_they_lie(tmp_path, home):
    deep = tmp_path / "services/billing/src/main/resources/local"
    deep.mkdir(parents=True)
    (deep / "secrets.properties").write_text("db.password=barracuda")
    (home / ".env").write_text("DB_PASSWORD=halibut")
    (tmp_path / "shared").symlink_to(home)
    (deep / "back").symlink_to(tmp_path)
    for number in range(5):
        (tmp_path / f"{number}.tfstate").write_text(" " * 2**20)
    hide_credentials(tmp_path)
    assert mask_output("barracuda halibut") == "[masked] [masked]"


@pytest.mark.parametrize("ellipsis", ["...", "…"])
def test_a_value_that_a_runner_has_shortened_is_masked(monkeypatch, ellipsis):
    monkeypatch.setenv("DEPLOY_TOKEN", RANDOM * 3)
    cut = f"assert '{RANDOM[:12]}{ellipsis}{RANDOM[-13:]}' == 'x'"
    assert mask_output(cut) == f"assert '[masked]{ellipsis}[masked]' == 'x'"


@pytest.mark.parametrize(
    ("name", "value", "printed", "shown"),
    [
        ("DB_PASSWORD", "swordfish", "+ dump -pswordfish", "+ dump -p[masked]"),
        ("DB_PASSWORD", "/Summer/2024", "got /Summer/2024", "got [masked]"),
        ("STRIPE_SK", RANDOM, f"got {RANDOM}", "got [masked]"),
        ("APP_SECRETS", '{"db": "hunter2", "port": 5432}', "hunter2 5432", "[masked] 5432"),
        ("SERVICES", '{"db": {"password": "swordfish"}}', "db swordfish", "db [masked]"),
    ],
)
def test_a_variable_is_masked_however_it_is_written(monkeypatch, name, value, printed, shown):
    monkeypatch.setenv(name, value)
    assert mask_output(printed) == shown


def test_each_line_of_a_value_is_masked(tmp_path):
    copied(tmp_path, ".env", f'CERT="{RANDOM}\n{RANDOM[::-1]}"\nB="x\\n{RANDOM.swapcase()}"\n')
    output = f"{RANDOM[::-1]}\n{RANDOM.swapcase()}\n"
    assert mask_output(output) == "[masked]\n[masked]\n"


@pytest.mark.parametrize("value", [RANDOM, "hunter2", "swordfish", "482913"])
@pytest.mark.parametrize("name", ["DEPLOY_TOKEN", "PGPASSWORD", "SMTP_PASS", "npm_config_secret"])
def test_a_variable_with_a_telling_name_is_masked_in_output(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert mask_output(f"+ test {value} = x") == "+ test [masked] = x"


def test_the_password_in_a_variables_address_is_masked_alone(monkeypatch):
    monkeypatch.setenv("CACHE", "redis://:s3cr%21t@cache:6379")
    assert mask_output("cache refused s3cr!t") == "cache refused [masked]"


def test_a_value_is_masked_in_its_usual_spellings(monkeypatch):
    value = 'it\'s "p@ss" & $5/Zq3L'
    monkeypatch.setenv("DB_PASSWORD", value)
    script = (
        'set -x; : "$DB_PASSWORD"; set +x; printf "%q\\n" "$DB_PASSWORD"; declare -p DB_PASSWORD'
    )
    shell = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True)
    for text in (shell.stdout, shell.stderr, quote(value), json.dumps(value), repr(value)):
        assert "Zq3L" in text
        assert "Zq3L" not in mask_output(text)
    for user in ("", "a:", "ab:", "abc:"):
        encoded = b64encode(f"{user}{value}\n".encode()).decode()
        assert encoded[8:20] not in mask_output(encoded)


def test_a_random_value_is_masked_everywhere_and_a_weak_one_only_in_output(tmp_path):
    copied(tmp_path, ".env", f"STRIPE={RANDOM}\nPOSTGRES_PASSWORD=postgres\n")
    assert mask(f"import postgres  # {RANDOM}") == "import postgres  # [masked]"
    assert mask_output("tried postgres in db/postgres.py") == "tried [masked] in db/postgres.py"


def test_a_random_variable_is_masked_before_any_command_has_run(monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", RANDOM)
    monkeypatch.setenv("DB_PASSWORD", "shop-database")
    assert mask(f"shop-database/{RANDOM}") == "shop-database/[masked]"


def test_harmless_values_leave_a_log_whole(tmp_path, monkeypatch):
    settings = "PORT=3000\nNODE_ENV=development\nUSE_AUTH=true\nDB_PASSWORD=test\nAT=us-east-1\n"
    copied(tmp_path, ".env", f"{settings}API=http://localhost:3000/api\nTOKEN_TTL=3600\n")
    monkeypatch.setenv("SSH_AUTH_SOCK", "/tmp/ssh-Zq3Lm8TwXv/agent.7")
    monkeypatch.setenv("PWD", str(tmp_path))
    log = (
        f"1 test in {tmp_path}: true, development, us-east-1, 3600 ms\n"
        "http://localhost:3000/api /tmp/ssh-Zq3Lm8TwXv/agent.7"
    )
    assert mask_output(log) == log


def test_a_marker_is_not_masked_again(monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "masked")
    assert mask_output(mask_output("it is masked")) == "it is [masked]"


def test_what_cannot_be_read_as_text_is_passed_over(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "gone").symlink_to("nowhere")
    (tmp_path / "store").write_bytes(b"\0password=swordfish")
    (tmp_path / "z.env").write_text("PASSWORD=hunter2")
    for path in (tmp_path / "missing", tmp_path / "pipe", tmp_path):
        hide_contents(path)
    assert mask_output("swordfish hunter2") == "swordfish [masked]"
