"""Python projects of several packages, and those that are installed as a snapshot."""

import json
import site
import venv

import pytest

from tests.support.challenging import Project, cards
from tests.support.runners import runner

FLAT, DOUBLED = "def fee(kilos):\n    return 5\n", "def fee(kilos):\n    return kilos * 2\n"
TEST = "from shop.fees import fee\n\ndef test_fee():\n    assert fee(3) == {}\n"


@pytest.mark.parametrize(
    ("folder", "setting", "origin"),
    [
        ("src/shop", "", ".tox/.pkg/dist/shop-1.tar.gz"),
        ("src/shop", "", None),
        ("parts/shop", 'packages = [{include = "shop", from = "parts"}]', "."),
        ("code/own", 'package-dir = {shop = "code/own"}', "."),
    ],
    ids=["archive", "by name", "other folder", "other name"],
)
def test_tests_run_the_source_and_not_what_was_installed(repo, folder, setting, origin):
    before = {
        ".gitignore": ".venv\n",
        "pyproject.toml": f'[project]\nname = "Shop"\n[tool.builder]\n{setting}\n',
        f"{folder}/__init__.py": "",
        f"{folder}/fees.py": FLAT,
        "tests/test_fee.py": TEST.format(5),
    }
    after = {f"{folder}/fees.py": DOUBLED, "tests/test_fee.py": TEST.format(6)}
    tool, place = runner("pytest"), repo.path / ".venv"
    project = Project(
        repo, tool._replace(env=tool.env | {"VIRTUAL_ENV": str(place)}), before, after
    )
    venv.create(place, symlinks=True)
    packages = next(place.glob("lib/*/site-packages"))
    installed = {
        "pytest.pth": site.getsitepackages()[0],
        "shop/__init__.py": "",
        "shop/fees.py": FLAT,
        "shop-1.dist-info/RECORD": "shop/__init__.py,,\nshop/fees.py,,\n",
    }
    if origin:
        record = {"url": (repo.path / origin).as_uri()}
        installed["shop-1.dist-info/direct_url.json"] = json.dumps(record)
    tool._replace(files={}).create(packages, installed)
    done = project.challenge()
    assert (done.code, cards(done)) == (0, [])
    assert done.json["meta"]["challenge"]["caught"] >= 2


def two_packages(repo, app_after):
    before = {
        "lib/pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
        "lib/shop/fees.py": FLAT,
        "lib/test_fee.py": TEST.format(5),
        "app/pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["../lib"]\n',
        "app/test_app.py": TEST.format(5),
    }
    after = {"lib/shop/fees.py": DOUBLED, "lib/test_fee.py": TEST.format(6)}
    return Project(repo, runner("pytest"), before, after | app_after).challenge()


def test_a_change_may_break_the_tests_of_another_package(repo):
    assert cards(two_packages(repo, {})) == [("failing-test", "high", "app/test_app.py")]


def test_a_test_in_another_package_may_ask_for_the_new_behaviour(repo):
    test = TEST.replace("fee(3)", "fee(2.5)").format(5)
    assert cards(two_packages(repo, {"app/test_app.py": test})) == []
