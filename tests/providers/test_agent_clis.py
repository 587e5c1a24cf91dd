"""What happens around an agent program. The real ones are in tests/live."""

import json
import sys

import pytest

from mihenk.providers.base import ProviderError, Request, Workspace
from mihenk.providers.registry import connect
from mihenk.secrets import MODEL_KEY_VARIABLES
from tests.support.model_standin import KEY

every_cli = pytest.mark.parametrize("name", ["claude-cli", "codex-cli", "gemini-cli"])
QUESTION = Request("Be strict.", "Review this")


@pytest.fixture
def program(tmp_path):
    """Makes a program out of Python source."""

    def make(source):
        path = tmp_path / "agent"
        path.write_text(f"#!{sys.executable} -S\nimport json, os, signal, sys\n{source}\n")
        path.chmod(0o755)
        return str(path)

    return make


@every_cli
def test_a_missing_program_says_how_to_get_it(standin, name, tmp_path):
    provider = connect(standin.settings(name, command=str(tmp_path / "missing")))
    with pytest.raises(ProviderError, match=f"npm install.*providers.{name}.command"):
        provider.ask(QUESTION)


@every_cli
@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("sys.exit('error: unknown option --new\\nUsage: agent')", "unknown option --new"),
        ("print('all is well')", "exit code 0"),
        (
            """print('{"type": "result"}\\n{"type": "turn.completed"}\\n{\\n"a": 1}')""",
            "known form",
        ),
    ],
)
def test_a_program_that_gives_no_result_has_failed(standin, program, name, source, words):
    with pytest.raises(ProviderError, match=f"{words}.*up to date"):
        connect(standin.settings(name, command=program(source))).ask(QUESTION)


def test_a_program_is_ended_at_the_deadline(standin, program):
    provider = connect(standin.settings("codex-cli", command=program("signal.pause()")))
    with pytest.raises(ProviderError, match="did not answer in time"):
        provider.ask(QUESTION._replace(timeout=0.2))


@every_cli
def test_a_program_starts_in_an_empty_folder_with_its_own_key_alone(
    standin, program, name, tmp_path, monkeypatch
):
    for variable in (*MODEL_KEY_VARIABLES, "GIT_DIR", "PWD"):
        monkeypatch.setenv(variable, "not-for-the-agent")
    record = tmp_path / "record.json"
    seen = "[os.listdir(), dict(os.environ), sys.argv, sys.stdin.read()]"
    command = program(f"json.dump({seen}, open({str(record)!r}, 'w'))")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ProviderError):
        connect(standin.settings(name, command=command.replace(str(tmp_path), "."))).ask(QUESTION)
    files, env, arguments, stdin = json.loads(record.read_text())
    assert files == []
    assert "not-for-the-agent" not in env.values()
    assert KEY in env.values()
    assert KEY not in str(arguments)
    assert "Review this" in stdin


@pytest.mark.parametrize("name", ["codex-cli", "gemini-cli"])
def test_a_program_that_cannot_be_confined_gets_no_workspace(standin, program, name, tmp_path):
    provider = connect(standin.settings(name, command=program("")))
    assert not provider.can_use_tools
    with pytest.raises(ProviderError, match="Use claude-cli or an API provider"):
        provider.ask(QUESTION._replace(workspace=Workspace(tmp_path)))


def test_an_exported_key_does_not_replace_a_gemini_login(standin, program, home, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "made-up-key")
    settings = standin.settings("gemini-cli", command=program(""), api_key=None)
    assert connect(settings).credential() == "GEMINI_API_KEY"
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").write_text(
        '// "selectedType": "gemini-api-key"\n'
        '{"security": {"auth": {"selectedType": "oauth-personal"}}}'
    )
    assert connect(settings).credential() == "the login of gemini"
