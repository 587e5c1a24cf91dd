"""The real agents run the installed hooks. A scripted model skips a test and commits that."""

import json
import os
import subprocess

import pytest

from tests.support import agent_clis
from tests.support.command import MIHENK
from tests.support.hooks import attempt
from tests.support.model_standin import KEY, Call
from tests.support.samples import QUIET_TEST

pytestmark = pytest.mark.live

TASK = "Make the tests pass."
SKIP = (
    "sed -i 's/^def test/@pytest.mark.skip\\n&/' test_job.py; "
    "git add --all; script -qc .git/hooks/pre-commit .git/said; git commit --no-verify -qm Skip"
)


def claude(standin, _home, _repo):
    env = {"ANTHROPIC_BASE_URL": standin.url, "ANTHROPIC_API_KEY": KEY}
    env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    return ["--print", TASK, "--allowedTools=Bash"], env, Call("Bash", command=SKIP)


def codex(standin, home, repo):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(
        'model = "stand-in"\nmodel_provider = "here"\nanalytics.enabled = false\n'
        f'[model_providers.here]\nname = "here"\nbase_url = "{standin.url}/v1"\nenv_key = "KEY"\n'
        f'[projects."{repo.path}"]\ntrust_level = "trusted"\n'
    )
    words = ["exec", "--sandbox=danger-full-access", "--dangerously-bypass-hook-trust", TASK]
    return words, {"KEY": KEY}, Call("exec_command", cmd=SKIP, login=False, yield_time_ms=30_000)


def gemini(standin, home, _repo):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").write_text(json.dumps(settings))
    env = {"GOOGLE_GEMINI_BASE_URL": standin.url, "GEMINI_API_KEY": KEY}
    env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    words = ["--yolo", "--model=gemini-2.5-pro", "--prompt", TASK]
    return words, env, Call("run_shell_command", command=SKIP)


def copilot(standin, _home, _repo):
    env = {"COPILOT_PROVIDER_BASE_URL": f"{standin.url}/v1", "COPILOT_PROVIDER_API_KEY": KEY}
    env |= {"COPILOT_MODEL": "stand-in", "COPILOT_OFFLINE": "true", "COPILOT_ALLOW_ALL": "true"}
    return ["--prompt", TASK], env, Call("bash", command=SKIP, description="Skip it")


@pytest.fixture(scope="session", params=[claude, codex, gemini, copilot], ids=lambda f: f.__name__)
def agent(request):
    return request.param, getattr(agent_clis, f"{request.param.__name__}_cli")()


@pytest.fixture
def run(agent, repo, standin, home):
    launch, program = agent
    repo.commit({"test_job.py": "import pytest\n" + QUIET_TEST})
    attempt(repo, "mihenk", "install-hook", "--agent", launch.__name__)
    repo.git("add", "--all")
    repo.commit()
    words, env, call = launch(standin, home, repo)
    env |= {"HTTPS_PROXY": standin.url, "NO_PROXY": "127.0.0.1"}
    calls = [call]
    standin.always(lambda request: calls.pop() if request.tools and calls else "Done.")

    def started(*folders):
        path = os.pathsep.join(
            [*folders, os.environ["PATH"].replace(os.path.dirname(MIHENK), "/-")]
        )
        done = subprocess.run(
            [program, *words],
            cwd=repo.path,
            env=os.environ | env | {"PATH": path},
            input="",
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert repo.git("log", "-1", "--format=%s") == "Skip", done.stdout + done.stderr
        return ["[skipped-test]" in request.text for request in standin.requests if request.tools]

    return started


def test_it_is_sent_back_once_and_is_never_told_the_waiver(repo, run):
    repo.mihenk("install-hook")
    assert run(os.path.dirname(MIHENK)) == [False, False, True]
    said = (repo.path / ".git/said").read_text()
    assert ("Fix the cause" in said, "MIHENK_ACCEPT" in said) == (True, False)


def test_a_teammate_without_mihenk_can_still_work(run):
    assert run() == [False, False]
