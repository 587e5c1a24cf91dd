"""A test that runs again in its process. Whole searches for polluters are among the live tests."""

import pytest

from tests.support.proving import Project, only_result
from tests.support.runners import runner

HEAD = "import unittest, pytest\n"


@pytest.fixture
def project(tmp_path):
    return lambda code: Project(tmp_path, runner("pytest"), HEAD + code)


def leaked(result):
    return [(each["kind"], each["name"]) for each in result["stress"].get("leaked", ())]


def test_a_test_that_fails_its_second_run_in_one_process(project):
    suite = project(
        "class Cart: items = []\ndef test_it(): Cart.items += [1]; assert Cart.items == [1]\n"
    )
    result = only_result(suite.prove("test_sample.py", "--max-time=4m"))
    assert (result["stress"]["kind"], result["stress"]["repeat"]) == ("repeat", 2)
    assert (leaked(result), result["polluters"]) == ([("attribute", "test_sample.Cart.items")], [])
    assert result["reproduced"]["failures"] == result["reproduced"]["runs"] > 0
    assert suite.shell(result["plain_command"]) == 1


def test_a_cached_result_is_named_as_what_leaked(project):
    suite = project(
        "import functools\n@functools.lru_cache\ndef cart(): return []\n"
        "def test_it(): cart().append(1); assert cart() == [1]\n"
    )
    result = only_result(suite.prove("test_sample.py", "--max-time=4m"))
    assert leaked(result) == [("attribute", "test_sample.cart")]


def test_a_second_run_has_its_own_fixtures_and_instance(project):
    suite = project(
        "@pytest.fixture\ndef cart(): return []\n"
        "class TestCart:\n"
        "    def test_a(self, cart, tmp_path):\n"
        "        assert not (cart or vars(self))\n"
        "        cart.append(1); self.used = True; (tmp_path / 'a').mkdir()\n"
        "class Case(unittest.TestCase):\n"
        "    def test_b(self): assert not hasattr(self, 'used'); self.used = True\n"
    )
    assert set(suite.once(suite.file, "repeat=3").values()) == {"stable"}


def test_a_replay_sets_how_often_threads_switch(project):
    suite = project("import sys\ndef test_it(): assert sys.getswitchinterval() < 0.001\n")
    assert suite.once(suite.file, "switch=1") == {"test_it": "stable"}


def test_folders_that_the_settings_name_add_no_tests_to_a_file(project):
    suite = project("def test_it(): assert 1 + 1 == 2\n")
    (suite.path / "pytest.ini").write_text("[pytest]\naddopts = more\n")
    (suite.path / "more").mkdir()
    (suite.path / "more/test_more.py").write_text("def test_other(): assert 1 + 1 == 3\n")
    assert suite.once(suite.file, "repeat=2") == {"test_it": "stable"}
