import pytest

from mihenk.git import revisions
from mihenk.git.repository import discover
from mihenk.review.options import Options
from mihenk.review.pipeline import review
from mihenk.review.policy import policy_in_folder


@pytest.fixture
def reviewed(repo, standin, monkeypatch):
    """Reviews with the stand-in in this process, which is far quicker than the command."""

    def run(*words, provider="ollama", options=None, **settings):
        for pair in standin.env(provider).items():
            monkeypatch.setenv(*pair)
        found = discover(repo.path)
        policy = policy_in_folder(repo.path, {f"review.{k}": v for k, v in settings.items()})
        comparison = revisions.from_words(found, words, cached=not words)
        return review(found, comparison, policy, options or Options())

    return run
