import pytest

from tests.support.github_standin import GitHubStandIn
from tests.support.samples import QUIET_TEST, SLEEPY_TEST


@pytest.fixture
def github(repo):
    """A pull request that adds a sleep."""
    repo.commit({"test_job.py": QUIET_TEST, "test_old.py": QUIET_TEST.replace("job", "old")})
    repo.git("switch", "--quiet", "--create", "feature")
    repo.commit({"test_job.py": SLEEPY_TEST})
    with GitHubStandIn(repo) as server:
        yield server
