import stat

import pytest

from mihenk.config import keys
from mihenk.config.settings import load, user_file
from mihenk.errors import MihenkError
from mihenk.rules.catalog import RULES
from tests.support.samples import SLEEP, SLEEPY_TEST

# Users have files like this one stored: it must always open.
VERSION_1 = """\
version = 1
lang = "tr"

[review]
flaky = true
fail_on = "high"
min_severity = "low"
on_model_error = "warn"
test_paths = ["checks/"]

[rules.hard-sleep]
severity = "high"
paths = { "legacy/**" = "off" }

[rules.over-mock]
max_mocks = 8
"""


def write_user_file(text):
    user_file().parent.mkdir(parents=True)
    user_file().write_text(text)


def test_a_flag_beats_the_environment_then_the_repository_then_the_user(monkeypatch):
    name = "review.fail_on"
    assert load()[name] == "none"
    write_user_file("review.fail_on = 'info'")
    assert load()[name] == "info"
    repo_text = "review.fail_on = 'low'"
    assert load(repo_text)[name] == "low"
    monkeypatch.setenv("MIHENK_REVIEW_FAIL_ON", "medium")
    assert load(repo_text)[name] == "medium"
    assert load(repo_text, {name: "high"})[name] == "high"


def test_no_flaky_beats_the_setting_which_beats_the_default(repo):
    repo.stage({"test_job.py": SLEEPY_TEST})
    repo.write({"mihenk.toml": "review.flaky = false"})
    assert repo.mihenk("--json").places == []
    assert repo.mihenk("--json", "--flaky").places == [SLEEP]
    repo.write({"mihenk.toml": "review.flaky = true"})
    assert repo.mihenk("--json", "--no-flaky").places == []


@pytest.mark.parametrize(
    "saved",
    [
        VERSION_1,
        "\ufeff" + VERSION_1.replace("\n", "\r\n"),
        "# Our settings\n\n"
        + VERSION_1.title().replace("True", "true").replace("Legacy", "legacy"),
    ],
    ids=["clean", "windows", "title case"],
)
def test_severity_by_rule_and_path_from_a_file_of_version_1(repo, saved):
    repo.stage({"test_job.py": SLEEPY_TEST, "legacy/test_job.py": SLEEPY_TEST})
    repo.write({"mihenk.toml": saved})
    result = repo.mihenk("--json")
    assert (result.code, result.places, result.json["meta"]["lang"]) == (1, [SLEEP], "tr")


def test_a_repository_chooses_no_endpoint_key_or_command(repo, standin):
    repo.stage({"test_job.py": SLEEPY_TEST})
    repo.write({"mihenk.toml": f"provider = 'ollama'\nproviders.ollama.base_url = '{standin.url}'"})
    result = repo.mihenk()
    assert (result.code, standin.requests) == (0, [])
    assert "providers.ollama.base_url in mihenk.toml is ignored" in result.stderr
    assert repo.mihenk("config", "set", "provider", "ollama", "--repo").code == 2


def test_four_variables_set_up_a_model(monkeypatch):
    values = {"PROVIDER": "openai", "MODEL": "m", "BASE_URL": "http://127.0.0.1/v1", "API_KEY": "k"}
    for name, value in values.items():
        monkeypatch.setenv(f"MIHENK_{name}", value)
    names = ("provider", "model", "providers.openai.base_url", "providers.openai.api_key")
    assert [load()[name] for name in names] == list(values.values())


def test_a_model_does_not_follow_a_switch_of_provider():
    write_user_file("provider = 'openai'\nmodel = 'theirs'")
    assert load(flags={"provider": "openai"})["model"] == "theirs"
    assert load(flags={"provider": "gemini"})["model"] is None


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[review]\nfail_onn = 'high'", "Did you mean review.fail_on?"),
        ("[rules.hard-slep]\nseverity = 'off'", "Did you mean rules.hard-sleep.severity?"),
        ("review.fail_on = 'severe'", "one of critical, high"),
        ("review.flaky = 'perhaps'", "true or false"),
        ("review.test_paths = [1]", "list of path patterns"),
        ("rules.over-mock.max_mocks = -1", "whole number"),
        ("[review\n", "line 1"),
        ("version = 2", "Upgrade mihenk"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
    ids=lambda text: text[:30],
)
def test_a_broken_setting_names_its_file_and_cause(text, said):
    with pytest.raises(MihenkError) as raised:
        load(text)
    assert said in str(raised.value)
    assert "mihenk.toml" in str(raised.value)


def test_set_keeps_comments_and_get_reads_it_back(repo):
    repo.write({"mihenk.toml": "# Ours\n[Review]\nflaky = false  # for now\n"})
    assert repo.mihenk("config", "set", "review.fail_on", "HIGH", "--repo").code == 0
    assert repo.mihenk("config", "get", "review.fail_on").stdout == "high\n"
    text = (repo.path / "mihenk.toml").read_text()
    assert text == '# Ours\n[Review]\nflaky = false  # for now\nfail_on = "high"\n'
    assert repo.mihenk("config", "set", "review.fail_on", "severe", "--repo").code == 2
    assert (repo.path / "mihenk.toml").read_text() == text


def test_a_key_is_stored_privately_and_never_printed(mihenk):
    name, key = "providers.openai.api_key", "a-made-up-key"
    results = [
        mihenk("config", "set", name, "-", stdin=key + "\n"),
        mihenk("config", "get", name),
        mihenk("config", "show"),
        mihenk("config", "show", "--json"),
    ]
    assert load()[name] == key
    assert stat.S_IMODE(user_file().stat().st_mode) == 0o600
    assert not any(key in result.stdout + result.stderr for result in results)
    assert results[-1].json["settings"][name]["origin"] == str(user_file())


def test_every_rule_has_its_settings():
    assert sorted(RULES) == sorted(keys.RULES)
