"""A copy tests its own compiled code, with a real compiler and pip."""

import os
import subprocess
import venv

import pytest

from tests.support.proving import contents
from tests.support.tools import installed

pytestmark = pytest.mark.live

MODULE = """#include <Python.h>
#include "total.h"
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast"};
PyMODINIT_FUNC PyInit_fast(void) {
    PyObject *made = PyModule_Create(&module);
    PyModule_AddIntConstant(made, "TOTAL", TOTAL);
    return made;
}
"""
SETUP = """from setuptools import Extension, setup
setup(name="shop", packages=["shop"], ext_modules=[Extension("shop.fast", ["native/fast.c"])])
"""
FILES = {
    "setup.py": SETUP,
    "native/fast.c": MODULE,
    "native/total.h": "#define TOTAL 2\n",
    "shop/__init__.py": "from shop.fast import TOTAL\n",
    ".gitignore": "*.so\nbuild\n*.egg-info\n__pycache__\n",
}
GATE = "python -I -c 'import shop; print(\"total\", shop.TOTAL)'"
PIP = "python -m pip install --quiet --no-build-isolation"


@pytest.fixture(scope="session")
def setuptools():
    pin = "setuptools==80.9.0"

    def install(folder):
        subprocess.run(["python3", "-m", "pip", "install", "--target", folder, pin], check=True)

    return installed("setuptools", pin, install)


@pytest.fixture
def env(repo, tmp_path, setuptools):
    """The variables of an active virtualenv that can build the project."""
    repo.commit(FILES)
    venv.create(place := tmp_path / "env", symlinks=True, with_pip=True)
    subprocess.run([place / "bin/pip", "uninstall", "-qy", "setuptools"], check=True)
    (next(place.glob("lib/*/site-packages")) / "tools.pth").write_text(f"{setuptools}\n")
    return {"PATH": f"{place}/bin:{os.environ['PATH']}", "VIRTUAL_ENV": str(place)}


def install(repo, env, how):
    subprocess.run(f"{PIP} {how}", shell=True, cwd=repo.path, env=os.environ | env, check=True)


def outputs(repo, env, builder, front=""):
    repo.commit({"rubric.md": f"---\n{front}\ngates: {GATE}\n---\n1. No `check: run exit 1`\n"})
    options = ("--task=Go", "--builder-command", builder, "--max-rounds=1", "--json")
    run = repo.mihenk("loop", "rubric.md", *options, env=env).json
    return [each["gates"][0]["output"].strip() for each in (run["start"], *run["rounds"])]


@pytest.mark.parametrize(
    ("how", "front"),
    [(".", ""), ("-e .", ""), ("-e .", "copy: shop/*.so"), ("pip", f"prepare: {PIP} .")],
)
def test_a_gate_runs_the_builders_c(repo, env, how, front):
    install(repo, env, how)
    before = contents(repo.path / "shop")
    assert outputs(repo, env, "sed -i s/2/3/ native/total.h", front) == ["total 2", "total 3"]
    assert contents(repo.path / "shop") == before


def test_c_that_does_not_compile_fails_with_the_compilers_words(repo, env):
    install(repo, env, ".")
    assert "no such luck" in outputs(repo, env, "echo '#error no such luck' > native/total.h")[1]


def test_a_module_that_the_user_has_not_built_again_is_not_used(repo, env):
    install(repo, env, "-e .")
    repo.commit({"native/total.h": "#define TOTAL 4\n"})
    assert outputs(repo, env, "true")[0] == "total 4"
