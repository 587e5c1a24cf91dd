"""A range of commits publishes each of them."""

import pytest

from tests.support.repo import Repo
from tests.support.samples import GITHUB_TOKEN

LEAK = ("secret", "app/db.py", 1)


@pytest.fixture(autouse=True)
def _leak_and_its_removal(repo):
    repo.commit({"readme.txt": "Hello\n"})
    repo.commit({"app/db.py": f"connect('{GITHUB_TOKEN}')\n"})
    repo.commit({"app/db.py": None})


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("HEAD~2..HEAD", [LEAK]),
        ("HEAD~2", [LEAK]),
        ("HEAD~2...HEAD -- app", [LEAK]),
        ("HEAD~2 HEAD -- readme.txt", []),
        ("HEAD~2 HEAD -- :!app", []),
        ("HEAD^!", []),
        ("HEAD^{tree} HEAD", []),
        ("", []),
    ],
)
def test_a_secret_is_found_in_the_commits_and_paths_that_were_named(repo, words, found):
    result = repo.mihenk("diff", "--json", *words.split())
    assert result.places == found
    assert GITHUB_TOKEN not in result.stdout


def test_the_baseline_takes_it(repo):
    assert repo.mihenk("diff", "HEAD~2..", "--fail-on=medium").code == 1
    repo.mihenk("diff", "HEAD~2..", "--update-baseline")
    assert repo.mihenk("diff", "HEAD~2..", "--fail-on=medium").code == 0


def test_a_shallow_clone_says_what_it_could_not_search(repo, tmp_path):
    repo.git("branch", "old", "HEAD~2")
    repo.git("clone", "--depth=1", "--no-single-branch", repo.path.as_uri(), tmp_path / "clone")
    assert "not all searched" in Repo(tmp_path / "clone").mihenk("diff", "origin/old..").stderr
