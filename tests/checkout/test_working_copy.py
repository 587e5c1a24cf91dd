"""A copy of the working tree: what it holds, and that nothing in it leads back."""

import json
import os
import subprocess
import venv

import pytest

from mihenk.checkout import layout
from mihenk.checkout.environment import environment_in
from mihenk.checkout.working_copy import layout_of, working_copy
from tests.support.proving import contents
from tests.support.repo import Repo


def copy_of(project, **options):
    return working_copy(project, layout_of(project, **options))


def run_in(copy, script):
    done = subprocess.run(
        script, shell=True, cwd=copy.root, env=environment_in(copy), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def everything_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_reset_undoes_what_a_test_did(repo):
    head = repo.commit({"a.txt": "a", "folder/b.txt": "b", "folder/c.txt": "c", "d/e.txt": "e"})
    with copy_of(repo.path) as copy:
        fresh = contents(copy.root)
        run_in(copy, "echo x > a.txt; rm folder/b.txt; mkdir folder/new; git commit -qam more")
        run_in(copy, f"rm -r d; ln -s {repo.path}/d d")
        copy.reset()
        assert (contents(copy.root), run_in(copy, "git rev-parse HEAD")) == (fresh, head)
    assert (repo.path / "d/e.txt").exists()


@pytest.mark.parametrize("kind", ["plain", "worktree", "submodule", "in a submodule", "nested"])
def test_git_works_in_the_copy_and_changes_nothing_of_the_users(repo, tmp_path, kind):
    repo.commit({"a.txt": "a", ".gitignore": "nested"})
    repo.git("tag", "v1")
    repo.git("clone", "--quiet", "--bare", ".", tmp_path / "origin.git")
    project, inner = repo.path, "."
    if kind == "worktree":
        repo.git("worktree", "add", "--quiet", "-b", "other", project := tmp_path / "other")
    elif kind == "nested":
        repo.git("worktree", "add", "--quiet", "-b", "other", inner := "nested")
    elif kind != "plain":
        repo.git("-c", "protocol.file.allow=always", "submodule", "add", "../origin.git", "sub")
        project, inner = (project, "sub") if kind == "submodule" else (project / "sub", ".")
    own = Repo(project / inner)
    own.git("remote", "add", "up", tmp_path / "origin.git")
    own.stage({"staged.txt": "staged"})
    questions = "git status --short --branch | cut -d. -f1; git describe --tags"
    expected = subprocess.getoutput(f"cd {own.path}; {questions}")
    before = everything_in(tmp_path)

    with copy_of(project) as copy:
        assert run_in(copy, f"cd {inner}; {questions}") == expected
        run_in(copy, f"cd {inner}; git commit -qm more; git tag -d v1; git config a.b c")
        run_in(copy, f"cd {inner}; ! git push up HEAD:refs/heads/x && git gc -q --prune=now")

    assert everything_in(tmp_path) == before


def test_no_link_and_no_variable_leads_to_the_users_files(repo, tmp_path, monkeypatch):
    for name in ("far", "sibling"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.txt").write_text(name)
    repo.commit({".gitignore": "data"})
    repo.write({"data/a.txt": "data", ".env": f"MORE={repo.path}/data"})
    repo.write({"node_modules/.tmp/a": "", "node_modules/.package-lock.json": ""})
    links = {"relative": "../far", "absolute": tmp_path / "far", "own": repo.path / "data"}
    for name, target in (links | {"up": "..", "null": os.devnull}).items():
        (repo.path / name).symlink_to(target)
    (tmp_path / "alias").symlink_to(repo.path)
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{repo.path}/data/a.txt")
    monkeypatch.setenv("DATA", f"{tmp_path}/alias/data")
    before = everything_in(tmp_path)

    with copy_of(repo.path) as copy:
        assert run_in(copy, "cat relative/a.txt absolute/a.txt own/a.txt null") == "farfardata"
        run_in(copy, 'echo > "${DATABASE_URL#sqlite:///}"; rm "$DATA/a.txt"')
        run_in(copy, '. ./.env; touch "$MORE/b.txt"; rm node_modules/.tmp/a')
        run_in(copy, "rm -rf relative/* absolute/* own/* ../sibling/* up/sibling/*")

    assert everything_in(tmp_path) == before


def test_what_the_project_names_beside_itself_is_copied(repo, tmp_path):
    for name in ("library", "fixtures", "unrelated"):
        (tmp_path / name).write_text(name)
    repo.commit({"go.mod": "replace x => ../library\n", "t/a.sh": "cat ../fixtures"})
    with copy_of(repo.path, tests=["t/a.sh"]) as copy:
        assert sorted(os.listdir(copy.root.parent)) == ["fixtures", "library", "repo"]
        run_in(copy, "echo > ../library")
    assert (tmp_path / "library").read_text() == "library"


def test_what_is_too_large_is_named_and_can_be_asked_for(repo, monkeypatch):
    monkeypatch.setattr(layout, "MOST_FILES", 2)
    many = {f"{folder}/{n}": "" for folder in ("data", "vendor", "src") for n in range(3)}
    repo.commit({".gitignore": "data\nvendor\n.env\n"})
    repo.write(many | {".env": "A=1"})

    with copy_of(repo.path) as copy:
        assert sorted(os.listdir(copy.root)) == [".env", ".git", ".gitignore", "src", "vendor"]
        assert copy.left_out_names == ("data",)
    with copy_of(repo.path, wanted=[repo.path / "data"]) as copy:
        assert (len(os.listdir(copy.root / "data")), copy.left_out_names) == (3, ())


def test_source_in_a_virtualenvs_own_folder_is_copied(repo):
    repo.commit({"backend/app.py": "mine"})
    venv.create(repo.path / "backend", symlinks=True)
    with copy_of(repo.path) as copy:
        assert run_in(copy, "backend/bin/python -c pass; cat backend/app.py") == "mine"


def workspace(repo, **other):
    repo.commit({"packages/own/cli.js": "own", ".gitignore": "node_modules"})
    repo.write({"node_modules/@scope/other/package.json": json.dumps(other)})
    (repo.path / "node_modules/.bin").mkdir()
    (repo.path / "node_modules/own").symlink_to("../packages/own")
    (repo.path / "node_modules/.bin/own").symlink_to("../own/cli.js")


def test_node_packages_are_shared_but_not_the_workspaces_own(repo, tmp_path):
    workspace(repo)
    (tmp_path / "node_modules/above").mkdir(parents=True)
    with copy_of(repo.path) as copy:
        modules = copy.root / "node_modules"
        assert (modules / "@scope/other").resolve() == repo.path / "node_modules/@scope/other"
        assert (modules / ".bin/own").resolve() == copy.root / "packages/own/cli.js"
        assert (modules / "own").resolve() == copy.root / "packages/own"
        assert (copy.root / "../node_modules/above").is_dir()
        (modules / ".cache").mkdir()
    assert not (repo.path / "node_modules/.cache").exists()


def test_a_package_that_loads_the_workspaces_own_is_not_shared(repo):
    workspace(repo, peerDependencies={"own": "*"})
    with copy_of(repo.path) as copy:
        seen_by_other = (copy.root / "node_modules/@scope/other").resolve().parents[1] / "own"
        assert seen_by_other.resolve() == copy.root / "packages/own"
