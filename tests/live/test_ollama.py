"""A real Ollama with a real model, too small to review well and large enough to speak JSON."""

import os
import socket
import subprocess
import urllib.request

import pytest

from mihenk import process
from mihenk.config.settings import load
from mihenk.providers.base import Limits, ProviderError, Request, Workspace
from mihenk.providers.registry import connect
from tests.support.command import wait_until
from tests.support.samples import AVERAGE, SLEEP, SLEEPY_TEST
from tests.support.tools import conda_packages, installed

pytestmark = pytest.mark.live

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")


def download(folder):
    folder.mkdir()
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co")
    for name in FILES:
        urllib.request.urlretrieve(f"{hub}/{MODEL}/resolve/main/{name}", folder / name)


@pytest.fixture(scope="session")
def ollama(tmp_path_factory):
    program = str(conda_packages("ollama", "ollama=0.24.0=cpu*") / "bin/ollama")
    weights = installed("small-model", MODEL, download)
    # Threads that wait for each other crawl on a busy machine.
    (weights / "Modelfile").write_text("FROM .\nPARAMETER num_thread 1\nPARAMETER seed 1\n")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path_factory.mktemp("ollama")),
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_NO_CLOUD": "1",
    }
    with process.started([program, "serve"], env=env):
        wait_until(lambda: process.run([program, "list"], env=env, timeout=30).code == 0)
        subprocess.run([program, "create", "small"], cwd=weights, env=env, check=True)
        yield f"http://127.0.0.1:{port}"


@pytest.mark.parametrize(("provider", "path"), [("ollama", ""), ("openai-compatible", "/v1")])
def test_its_answer_is_usable_and_the_rules_findings_stay(repo, ollama, provider, path):
    repo.stage({"stats.py": AVERAGE, "test_job.py": SLEEPY_TEST})
    env = {"MIHENK_PROVIDER": provider, "MIHENK_MODEL": "small", "MIHENK_BASE_URL": ollama + path}
    own = f"MIHENK_PROVIDERS_{provider.upper().replace('-', '_')}"
    # A small context keeps a reply that rambles short, and even that is slow on a busy machine.
    env |= {f"{own}_CONTEXT_TOKENS": "4096", f"{own}_TIMEOUT": "550"}

    result = repo.mihenk("--json", env=env | {"MIHENK_REVIEW_ON_MODEL_ERROR": "warn"})

    meta = result.json["meta"]
    assert SLEEP in result.places
    assert meta["usage"]["input_tokens"] > 500, meta
    assert meta["usage"]["output_tokens"] > 0
    # The reply is held to a quarter of the context, and an unusable one is asked for once more.
    assert meta["usage"]["output_tokens"] <= 2 * 1024
    # A model this small may ramble to the token cap, which must be said and not passed off.
    assert meta["complete"] == ("error" not in meta)


@pytest.mark.parametrize(("provider", "path"), [("ollama", ""), ("openai-compatible", "/v1")])
def test_its_refusal_of_tools_is_known_for_one(repo, ollama, provider, path, monkeypatch):
    env = {"MIHENK_PROVIDER": provider, "MIHENK_MODEL": "small", "MIHENK_BASE_URL": ollama + path}
    for pair in env.items():
        monkeypatch.setenv(*pair)
    request = Request("", "Go", workspace=Workspace(repo.path), limits=Limits(1, 1, 1))
    with pytest.raises(ProviderError, match="does not support tools") as raised:
        connect(load()).ask(request)
    assert raised.value.may_be_the_tools


def test_a_model_that_is_not_there_is_named(repo, ollama):
    repo.stage({"stats.py": AVERAGE})
    env = {"MIHENK_PROVIDER": "ollama", "MIHENK_MODEL": "absent", "MIHENK_BASE_URL": ollama}
    result = repo.mihenk(env=env)
    assert (result.code, "absent" in result.stderr) == (2, True)
