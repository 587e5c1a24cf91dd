"""A copy tests its own code, however the user has installed the project."""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.support.proving import contents
from tests.support.repo import Repo

RUBRIC = "---\n{}\n---\n1. Done `check: run grep -q done app.txt`\n"
ASSERTS = "import shop.sums; assert shop.sums.TOTAL == 2"
GATE = f"python -c '{ASSERTS}'"
FINDER = """
import importlib.util, sys
class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name == "shop":
            return importlib.util.spec_from_file_location(name, {!r})
sys.meta_path.append(Finder)
"""


def with_path_file(packages, source):
    (packages / "shop.pth").write_text(f"{source}\n")


def with_import_hook(packages, source):
    (packages / "shop_finder.py").write_text(FINDER.format(f"{source}/shop/__init__.py"))
    (packages / "shop.pth").write_text("import shop_finder\n")


def with_link(packages, source):
    (packages / "shop").symlink_to(source / "shop")


def as_snapshot(packages, source):
    subprocess.run(["cp", "-r", source / "shop", packages], check=True)
    (record := packages / "shop-1.dist-info").mkdir()
    origin = {"url": source.parent.as_uri(), "dir_info": {}}
    (record / "direct_url.json").write_text(json.dumps(origin))
    (record / "RECORD").write_text("shop/__init__.py,,\nshop/sums.py,,\n")


def as_compiled_snapshot(packages, source):
    as_snapshot(packages, source)
    (packages / "shop/built.py").touch()
    with (packages / "shop-1.dist-info/RECORD").open("a") as record:
        record.write("shop/built.py,,\nshop/fast.so,,\n")


@pytest.fixture
def installed(repo):
    """Installs the project into a new virtualenv, and gives the variables that activate that."""

    def install(how, place=repo.path / ".venv"):
        files = {"src/shop/__init__.py": "", "src/shop/sums.py": "TOTAL = 2\n", "app.txt": "todo"}
        repo.commit(files | {".gitignore": ".venv\n__pycache__\n"})
        venv.create(place, symlinks=True)
        how(next(place.glob("lib/*/site-packages")), repo.path / "src")
        (place / "bin/verify").write_text(f"#!{place}/bin/python\n{ASSERTS}\n")
        (place / "bin/verify").chmod(0o755)
        return {"PATH": f"{place}/bin:{os.environ['PATH']}", "VIRTUAL_ENV": str(place)}

    return install


def gates(repo, front, env, script="echo TOTAL = 3 > src/shop/sums.py"):
    """The gate's status at the start, and after a builder has broken the code."""
    repo.commit({"rubric.md": RUBRIC.format(front)})
    builder = ("--builder-command", f"echo done > app.txt; {script}", "--max-rounds=1")
    run = repo.mihenk("loop", "rubric.md", "--task=Go", *builder, "--json", env=env).json
    return [each["gates"][0]["status"] for each in (run["start"], *run["rounds"])]


@pytest.mark.parametrize("how", [with_path_file, with_import_hook, with_link, as_snapshot])
def test_a_gate_imports_the_builders_code(repo, installed, how):
    assert gates(repo, f"gates: {GATE}", installed(how)) == ["pass", "fail"]


def test_beside_compiled_code_a_gate_imports_the_builders_python(repo, installed):
    front = f"gates: python -c 'import shop.built; {ASSERTS}'"
    assert gates(repo, front, installed(as_compiled_snapshot)) == ["pass", "fail"]


@pytest.mark.parametrize(
    "front",
    [
        f"gates: PYTHONPATH=. {GATE}",
        f"gates: python -I -c '{ASSERTS}'",
        "gates: verify",
        "copy: .venv\ngates: .venv/bin/verify",
        "gates: <project>/.venv/bin/verify",
        "prepare: ln -s <project>/.venv .venv\ngates: env -i .venv/bin/verify",
        "gates: grep 2 <project>/src/shop/sums.py",
    ],
)
def test_however_the_gate_starts_python(repo, installed, front):
    env = installed(with_path_file)
    assert gates(repo, front.replace("<project>", str(repo.path)), env) == ["pass", "fail"]


def test_an_interpreter_that_is_not_active_is_redirected_too(repo, installed, tmp_path):
    installed(with_import_hook, tmp_path / "env")
    front = f"gates: {tmp_path}/env/bin/verify"
    assert gates(repo, front, {}, "rm src/shop/sums.py") == ["pass", "fail"]


def test_pythonpath_and_path_lead_to_the_copy(repo):
    repo.commit({"src/shop/sums.py": "TOTAL = 2", ".gitignore": ".tools"})
    repo.write({".tools/python": f'#!/bin/sh\nexec {sys.executable} -S "$@"'})
    (repo.path / ".tools/python").chmod(0o755)
    env = {"PYTHONPATH": f"{repo.path}/src", "PATH": f"{repo.path}/.tools:{os.environ['PATH']}"}
    assert gates(repo, f"gates: {GATE}", env) == ["pass", "fail"]


def test_what_is_installed_in_a_copy_stays_out_of_the_users_environment(repo, installed):
    env = installed(with_path_file)
    before = contents(repo.path / ".venv")
    install = "import site; open(site.getsitepackages()[0] + '/extra.py', 'w')"
    front = f'prepare: python -B -c "{install}"\ngates: python -B -c "import extra"'
    assert gates(repo, front, env) == ["pass", "pass"]
    assert contents(repo.path / ".venv") == before


def test_a_base_revision_is_judged_by_its_own_code(repo, installed):
    env = installed(with_path_file)
    repo.commit({"src/shop/sums.py": "TOTAL = 3\n", "rubric.md": f"1. Two `check: run {GATE}`"})
    audit = repo.mihenk("audit", "--no-model", "--base=HEAD~1", "--json", env=env).json
    assert audit["items"][0]["change"] == "broken"


@pytest.mark.parametrize("front", ["copy: node_modules", "prepare: ln -s {}/node_modules ."])
def test_a_workspace_link_leads_to_the_builders_package(repo, front):
    repo.commit({"packages/own/index.js": "right", ".gitignore": "node_modules"})
    (repo.path / "node_modules").mkdir()
    (repo.path / "node_modules/own").symlink_to(repo.path / "packages/own")
    front = f"{front.format(repo.path)}\ngates: grep right node_modules/own/index.js"
    assert gates(repo, front, {}, "echo wrong > packages/own/index.js") == ["pass", "fail"]


@pytest.mark.parametrize("place", ["../feature", ".trees/feature"])
def test_what_was_installed_from_another_worktree_leads_to_the_copy(repo, installed, place):
    env = installed(with_path_file)
    (repo.path / "node_modules").mkdir()
    (repo.path / "node_modules/shop").symlink_to("../src/shop")
    repo.commit({".gitignore": ".venv\n__pycache__\nnode_modules\n"})
    repo.git("worktree", "add", "-b", "feature", place)
    linked = Repo((repo.path / place).resolve())
    (linked.path / "node_modules").symlink_to(repo.path / "node_modules")
    front = f"copy: node_modules\ngates: {GATE} || grep 2 node_modules/shop/sums.py"
    assert gates(linked, front, env) == ["pass", "fail"]


def test_an_install_in_no_virtualenv_is_redirected_whatever_pythonpath_is(repo, home):
    repo.commit({"src/shop/sums.py": "TOTAL = 2\n"})
    python = os.path.realpath(sys.executable)
    packages = Path(subprocess.getoutput(f"{python} -m site --user-site"))
    packages.mkdir(parents=True)
    with_path_file(packages, repo.path / "src")
    assert gates(repo, f"gates: PYTHONPATH=. {python} -c '{ASSERTS}'", {}) == ["pass", "fail"]


def test_a_program_that_is_linked_onto_path_is_the_builders(repo, home):
    repo.write({"cli": "#!/bin/sh\necho 2\n"})
    (repo.path / "cli").chmod(0o755)
    repo.git("add", "cli")
    (home / "cart").symlink_to(repo.path / "cli")
    env = {"PATH": f"{home}:{os.environ['PATH']}"}
    assert gates(repo, "gates: cart | grep 2", env, "sed -i s/2/3/ cli") == ["pass", "fail"]


@pytest.mark.parametrize("prepare", ["cp src/* built.txt", "mkdir out; cp src/* out/built.txt"])
def test_what_prepare_builds_is_built_again_from_the_builders_code(repo, prepare):
    repo.commit({"src/sums.ts": "2", ".gitignore": "built.txt"})
    front = f"prepare: {prepare}\ngates: grep -r --include=built.txt 2 ."
    assert gates(repo, front, {}, "echo 3 > src/sums.ts") == ["pass", "fail"]


@pytest.mark.parametrize(("edited", "times"), [("sums.js", 1), ("sums.c", 2)])
def test_packages_are_installed_again_only_for_compiled_source(repo, home, edited, times):
    front = f"prepare: mkdir node_modules; echo >> {home}/log; touch node_modules/a\ngates: exit 0"
    gates(repo, front, {}, f"touch {edited}")
    assert (home / "log").read_text() == "\n" * times


def test_compiled_python_runs_from_its_source(repo, installed):
    env = installed(with_path_file)
    repo.commit({".gitignore": ".venv\n__pycache__\n*.so\n"})
    repo.write({"src/shop/sums.so": ""})
    front = f"gates: {GATE}\ncopy: src/shop/*.so"
    assert gates(repo, front, env, "echo >> src/shop/sums.py") == ["pass", "pass"]


@pytest.mark.parametrize(("edited", "status"), [("sums.py", "pass"), ("fast.c", "fail")])
def test_the_users_compiled_module_serves_only_for_the_same_source(repo, installed, edited, status):
    env = installed(with_path_file)
    repo.commit({"src/shop/fast.c": "", ".gitignore": ".venv\n__pycache__\n*.so\n"})
    repo.write({"src/shop/fast.so": ""})
    front = "gates: python -c 'import importlib.util as u; assert u.find_spec(\"shop.fast\")'"
    assert gates(repo, front, env, f"echo >> src/shop/{edited}") == ["pass", status]
