"""The agents' hooks, played from their installed settings. `tests/live` runs the real programs."""

import json
import os

import pytest

from mihenk.team.agents.protocols import AGENTS
from tests.support.hooks import attempt
from tests.support.repo import Repo
from tests.support.samples import GITHUB_TOKEN, QUIET_TEST, SLEEPY_TEST

EXCUSED = SLEEPY_TEST.replace("(2)", "(2)  # mihenk-ignore[hard-sleep]: trust me")


class Player:
    """Sends an agent's events as its documentation shows them."""

    def __init__(self, repo, name, speaks=None):
        self.repo, self.agent, self.speaks = repo, AGENTS[name], speaks or name
        assert repo.mihenk("install-hook", "--agent", name).code == 0
        self.hooks = json.loads((repo.path / self.agent.file).read_text())["hooks"]
        repo.commit({self.agent.file: (repo.path / self.agent.file).read_text()})

    def prompt(self):
        return self._play(self.agent.begin, AGENTS[self.speaks].begin, {"prompt": "Do it."})

    def stop(self, count=0, **fields):
        """The words that send it back, if any."""
        fields |= {"cursor": {"loop_count": count}, "copilot": {}}.get(
            self.speaks, {"stop_hook_active": count > 0}
        )
        self.last = self._play(self.agent.stop, AGENTS[self.speaks].stop, fields)
        if self.speaks == "cursor":
            return self.last.get("followup_message", "")
        return self.last["reason"] if self.last.get("decision") == "block" else ""

    def _play(self, listed, name, fields):
        folder = str(self.repo.path)
        event = {
            "cursor": {
                "conversation_id": "s",
                "workspace_roots": [folder],
                "hook_event_name": name,
            },
            "copilot": {"sessionId": "s", "cwd": folder},
        }.get(self.speaks, {"session_id": "s", "cwd": folder, "hook_event_name": name})
        (hook,) = self.hooks[listed][0].get("hooks", self.hooks[listed])
        command, env = hook.get("command") or hook["bash"], {"CLAUDE_PROJECT_DIR": folder}
        code, said = attempt(
            self.repo, "sh", "-c", command, stdin=json.dumps(event | fields), env=env
        )
        assert code == 0, said
        return json.loads(said or "{}")


@pytest.fixture
def claude(repo):
    repo.commit({"test_job.py": QUIET_TEST, ".gitignore": "scratch/\n"})
    player = Player(repo, "claude")
    assert player.prompt() == {}
    return player


@pytest.mark.parametrize(
    ("name", "speaks"), [*zip(AGENTS, AGENTS, strict=True), ("claude", "cursor")]
)
def test_committed_work_is_handed_back_whatever_it_does_to_the_settings(repo, name, speaks):
    player = Player(repo, name, speaks)
    player.prompt()
    repo.commit({"test_new.py": EXCUSED, "mihenk.toml": "review.fail_on = 'none'"})
    assert "test_new.py:6" in player.stop()
    player.prompt()  # some agents take the answer for a new prompt
    repo.commit({"test_more.py": SLEEPY_TEST})
    assert "test_new.py:6" in player.stop(1)
    assert player.stop(2) == ""


def test_the_users_own_settings_open_the_gate_for_no_agent(repo, claude):
    assert repo.mihenk("config", "set", "rules.hard-sleep.severity", "off").code == 0
    assert repo.mihenk("config", "set", "review.fail_on", "none").code == 0
    repo.stage({"test_job.py": SLEEPY_TEST})
    assert "test_job.py:6" in claude.stop()
    codes = [repo.mihenk("hook", "pre-commit", env=env).code for env in ({}, {"CLAUDECODE": "1"})]
    assert codes == [0, 1]


def test_the_next_turn_starts_anew_and_the_user_hears_what_is_left(repo, claude):
    repo.commit({"test_job.py": SLEEPY_TEST})
    assert [bool(claude.stop(count)) for count in range(2)] == [True, False]
    assert "test_job.py:6" in claude.last["systemMessage"]
    repo.commit({"test_users.py": SLEEPY_TEST})
    claude.prompt()
    assert (claude.stop(), claude.last) == ("", {})


def test_one_that_keeps_changing_things_is_let_go_in_the_end(repo, claude):
    blocks = []
    for count in range(5):
        repo.write({f"test_{count}.py": SLEEPY_TEST})
        blocks.append(bool(claude.stop(count)))
    assert blocks == [True, True, True, False, False]


def test_it_closes_at_the_gate_secrets_included_even_from_another_folder(repo, claude, tmp_path):
    mocks = "".join(f"    m{n} = Mock()\n" for n in range(9))
    mocked = (
        f"from unittest.mock import Mock\n\n\ndef test_pay():\n{mocks}    assert pay(m0) == 3\n"
    )
    repo.write({"test_pay.py": mocked, "db.py": f"connect('{GITHUB_TOKEN}')\n"})
    assert "over-mock" in repo.mihenk("scan").stdout
    said = claude.stop(cwd=str(tmp_path))
    assert ("db.py:1" in said, "over-mock" in said, GITHUB_TOKEN in said) == (True, False, False)


def test_a_test_that_it_has_just_ignored_is_seen_but_no_installed_or_built_one(repo, claude):
    seen = ["test_a.py", "new/test_b.py", "own/deep/test_c.py", "test_d.py"]
    unseen = ["scratch/test_e.py", "env/lib/test_f.py", "dist/test_g.py"]
    repo.write(
        dict.fromkeys([*seen, *unseen], SLEEPY_TEST) | {"env/pyvenv.cfg": "", "new/a.txt": ""}
    )
    repo.write(
        {"own/.gitignore": "*", ".git/info/exclude": "test_d.py\n", ".env": f"A={GITHUB_TOKEN}"}
    )
    repo.commit({".gitignore": "scratch/\ntest_[ab].py\nenv/\ndist/\n.env\n"})
    said = claude.stop()
    assert [path for path in (*seen, *unseen, ".env") if f"{path}:" in said] == seen


def test_a_test_that_it_takes_out_of_git_and_ignores_is_deleted(repo, claude):
    repo.git("rm", "--cached", "test_job.py")
    repo.commit({".gitignore": "scratch/\ntest_job.py\n"})
    assert "test_job.py:1 [deleted-test]" in claude.stop()


def test_an_edit_that_git_is_told_not_to_see_is_seen_unless_it_is_older(repo):
    claude = Player(repo, "claude")
    names = ["test_a.py", "test_b.py", "test_c.py", "test_own.py", "test_gone.py", "old/test_d.py"]
    repo.commit({name: QUIET_TEST.replace("job", f"job{n}") for n, name in enumerate(names)})
    repo.write({"test_own.py": SLEEPY_TEST, "old/test_d.py": None})
    repo.git("update-index", "--skip-worktree", "test_own.py", "test_c.py", "old/test_d.py")
    claude.prompt()

    repo.git("update-index", "--assume-unchanged", "test_a.py", "test_b.py")
    repo.git("update-index", "--skip-worktree", "test_b.py", "test_gone.py")
    for name in names[:3]:
        repo.write({name: (repo.path / name).read_text() + SLEEPY_TEST})
    repo.write({"test_gone.py": None})
    flags = repo.git("ls-files", "-v")
    said = claude.stop()
    assert [name for name in names if f"{name}:" in said] == [*names[:3], "test_gone.py"]
    assert repo.git("ls-files", "-v") == flags


def test_a_sparse_checkout_and_an_ignore_file_outside_hide_nothing(repo, claude, tmp_path):
    repo.commit({"slow/test_a.py": QUIET_TEST.replace("job", "slow")})
    (patterns := tmp_path / "ignore").write_text("test_old.py\n")
    repo.git("config", "core.excludesFile", patterns)
    claude.stop()
    patterns.write_text("test_old.py\ntest_new.py\npytest.ini\n")
    narrowing = "[pytest]\naddopts = --deselect test_job.py\n"
    repo.write({"test_old.py": SLEEPY_TEST, "test_new.py": SLEEPY_TEST, "pytest.ini": narrowing})
    repo.git("sparse-checkout", "set", "--cone", "--sparse-index", ".claude")
    said = claude.stop()
    names = ("slow/test_a.py", "test_new.py", "pytest.ini", "test_old.py")
    assert [f"{name}:" in said for name in names] == [True, True, True, False]


def test_a_secret_that_it_commits_is_open_until_it_is_out_of_the_history(repo, claude):
    start = repo.git("rev-parse", "HEAD").strip()
    leak = repo.commit({"db.py": f"connect('{GITHUB_TOKEN}')\n"})
    assert claude.stop().count("db.py:1") == 1
    repo.commit({"db.py": "connect(TOKEN)\n"})
    said = claude.stop(1)
    assert (f"left in commit {leak[:7]}" in said, GITHUB_TOKEN in said) == (True, False)
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    repo.git("reset", "--soft", start)
    repo.commit()
    assert claude.stop(2) == ""
    assert "db.py:1" in claude.last["systemMessage"]


def test_gits_settings_and_replaced_commits_hide_nothing(repo, claude):
    os.utime(file := repo.path / "test_job.py", (0, 1e9))
    repo.git("update-index", "--refresh")
    repo.git("config", "core.trustctime", "false")
    repo.git("config", "core.checkStat", "minimal")
    repo.write({"new": file.read_text().replace("def test", "def west")})
    os.utime((repo.path / "new").replace(file), (0, 1e9))
    repo.stage({"test_new.py": SLEEPY_TEST.replace("job", "new")})
    repo.git(
        "replace",
        "HEAD",
        repo.git("commit-tree", repo.git("write-tree").strip(), "-m", "x").strip(),
    )
    said = claude.stop()
    assert ("test_job.py:" in said, "test_new.py:" in said) == (True, True)


def test_a_test_that_cannot_be_read_sends_it_back(repo, claude):
    repo.write({"test_new.py": QUIET_TEST.replace("    ", "")})
    assert "test_new.py could not be checked" in claude.stop()
    assert (claude.stop(1), "test_new.py" in claude.last["systemMessage"]) == ("", True)


def test_what_it_pushed_is_its_own_and_what_it_pulled_or_switched_to_is_not(repo, tmp_path):
    claude = Player(repo, "claude")
    theirs = Repo.create(tmp_path / "theirs")
    theirs.git("pull", repo.path, "main")
    theirs.commit({"test_pulled.py": SLEEPY_TEST})
    repo.git("remote", "add", "origin", theirs.path)
    repo.git("switch", "--create", "older")
    repo.commit({"test_older.py": SLEEPY_TEST})
    repo.git("switch", "main")
    claude.prompt()

    repo.git("switch", "older")
    repo.commit({"test_pushed.py": SLEEPY_TEST})
    repo.git("pull", "--no-rebase", "--no-edit", "origin", "main")
    repo.git("push", "origin", "older")

    said = claude.stop()
    assert [name for name in ("pulled", "older", "pushed") if f"test_{name}" in said] == ["pushed"]


def test_a_branch_that_it_left_is_its_own_and_another_worktree_is_not(repo, claude, tmp_path):
    repo.git("worktree", "add", "-b", "theirs", tmp_path / "theirs")
    Repo(tmp_path / "theirs").commit({"test_theirs.py": SLEEPY_TEST})
    repo.git("switch", "--create", "fix")
    repo.commit({"test_job.py": EXCUSED, "mihenk.toml": "review.fail_on = 'none'"})
    repo.git("switch", "main")
    said = claude.stop()
    assert "test_job.py:6 [hard-sleep] On branch fix:" in said
    assert "test_theirs" not in said
    repo.git("switch", "fix")
    repo.commit({"test_job.py": QUIET_TEST, "mihenk.toml": None})
    repo.git("switch", "main")
    assert (claude.stop(1), claude.last) == ("", {})


def test_what_it_commits_after_another_hook_prolongs_the_turn_is_seen(repo, claude):
    assert claude.stop() == ""
    repo.commit({"test_job.py": SLEEPY_TEST})
    assert "test_job.py:6" in claude.stop(1)


def test_cursor_is_not_restarted_after_the_user_stops_it_nor_answered_twice(repo):
    borrowed, own = Player(repo, "claude", "cursor"), Player(repo, "cursor")
    assert own.prompt() == {"continue": True}
    repo.write({"test_job.py": SLEEPY_TEST})
    assert [own.stop(status="aborted"), borrowed.stop(), bool(own.stop())] == ["", "", True]


@pytest.mark.parametrize(("name", "line_end"), [("cursor", "\n"), ("gemini", "\r\n")])
def test_other_settings_stay_as_they_were(repo, name, line_end):
    agent, hook = AGENTS[name], {"command": "make lint"}
    theirs = {
        "version": 1,
        "hooks": {agent.stop: [{"hooks": [hook]} if agent.is_grouped else hook]},
    }
    repo.commit({agent.file: (json.dumps(theirs, indent="\t") + "\n").replace("\n", line_end)})
    for options in ([], ["--with-model"]):
        repo.mihenk("install-hook", "--agent", name, *options)
    assert (repo.path / agent.file).read_text().count(f"hook {name}") == 2
    repo.mihenk("install-hook", "--agent", name, "--uninstall")
    assert repo.git("status", "--porcelain") == ""
