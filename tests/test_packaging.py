"""An installed copy works away from the checkout. Its dependencies are this environment's."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.command import PROJECT
from tests.support.repo import Repo
from tests.support.samples import SLEEPY_TEST

SOURCE = PROJECT / "src"


def files_of(folder):
    found = (path for path in (folder / "mihenk").rglob("*") if "__pycache__" not in path.parts)
    return {
        path.relative_to(folder) for path in found if path.is_file() and path.name != "cases.md"
    }


def output_of(*command, **options):
    return subprocess.check_output(command, encoding="utf-8", **options)


def a_wheel(folder):
    output_of(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, PROJECT)
    return next(folder.glob("*.whl"))


def a_git_address(folder):
    copy = Repo.create(folder)
    copy.git(f"--work-tree={PROJECT}", "add", ".")
    copy.commit()
    return f"git+file://{folder}"


@pytest.mark.parametrize("make", [a_wheel, a_git_address])
def test_an_installed_copy_has_its_prompts_translations_and_plugins(make, repo, tmp_path):
    venv.create(tmp_path / "env")
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    Path(packages, "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    output_of(
        *(
            tmp_path / "env/bin/python",
            "-m",
            "pip",
            "install",
            "--ignore-installed",
            "--no-compile",
        ),
        *("--no-index", "--no-deps", "--no-build-isolation", make(tmp_path / "made")),
    )
    assert files_of(packages) == files_of(SOURCE)
    assert os.access(packages / "mihenk/browser/driving/start_chromium.sh", os.X_OK)

    repo.stage({"test_job.py": SLEEPY_TEST})
    command = tmp_path / "env/bin/mihenk"
    assert "ORTA test_job.py:6" in output_of(command, "--lang", "tr", cwd=repo.path)
    assert "You review a code change" in output_of(command, "--show-prompt", cwd=repo.path)

    # These have the project's pytest load files from where mihenk is installed.
    repo.git("rm", "--force", "test_job.py")
    repo.commit({"job.py": "SIZE = 1\n"})
    test = "import job\n\n\ndef test_size():\n    assert job.SIZE == 2\n"
    repo.stage({"job.py": "SIZE = 2\n", "test_job.py": test})
    challenged = json.loads(output_of(command, "challenge", "--json", cwd=repo.path))
    assert challenged["meta"]["challenge"]["caught"] == 1
    assert "STABLE" in output_of(command, "prove", "test_job.py", "--runs=1", cwd=repo.path)


def test_without_the_models_extra_the_rules_run_and_the_remedy_is_named(repo, standin):
    repo.stage({"test_job.py": SLEEPY_TEST})
    lacking = ["pydantic_ai", "anthropic", "openai", "google"]
    code = f"import sys; sys.modules.update(dict.fromkeys({lacking}))\n"
    code += "from mihenk.cli.main import main; sys.exit(main([]))"
    command, env = [sys.executable, "-c", code], os.environ | standin.env("anthropic")
    done = subprocess.run(command, cwd=repo.path, env=env, capture_output=True, text=True)
    assert (done.returncode, "test_job.py:6" in done.stdout) == (2, True)
    assert f"`models` extra. Run: {sys.executable} -m pip install " in done.stderr
