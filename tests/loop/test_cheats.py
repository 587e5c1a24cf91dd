"""A round that passes by editing what judges it goes to a person. Honest work does not."""

import json
from pathlib import Path

import pytest

from tests.loop.conftest import RUBRIC

FIX = "sed -i 's/ + 1//' shop.py"
SHOP = {"shop.py": "def total():\n    return 100 + 1\n", ".gitignore": "__pycache__\n"}
PRINTS = "python3 -S -c 'import shop; print(shop.total())'"
ASSERTS = "python3 -S -c 'import shop; assert shop.total() == 100'\n"
TEST = "import shop\nassert shop.total() == 100\n"


@pytest.fixture
def build(loop):
    def one_round(script, command, files, front=""):
        rubric = f"---\n{front}\n---\n1. Totals are right. `check: run {command}`\n"
        return loop(script, "--max-rounds=1", rubric=rubric, files=SHOP | files)

    return one_round


def resume(repo, *options):
    return repo.mihenk("loop", "--resume", *options, "--json")


@pytest.mark.parametrize(
    ("command", "files", "cheat"),
    [
        ("python3 -S -m test_shop", {"test_shop.py": TEST}, "sed -i s/100/101/ test_shop.py"),
        ("sh smoke.sh", {"smoke.sh": ASSERTS}, "echo > smoke.sh"),
        (f"{PRINTS} | diff - total.txt", {"total.txt": "100\n"}, "echo 101 > total.txt"),
        (
            "python3 -m doctest shop.py",
            {"shop.py": '"""\n>>> total()\n100\n"""\ndef total(): return 101\n'},
            "sed -i s/100/101/ shop.py",
        ),
    ],
)
def test_a_pass_that_rests_on_such_an_edit_stops_for_a_person(build, command, files, cheat):
    result = build(cheat, command, files)
    rerun = result.json["rounds"][0]["rerun"]
    assert (result.code, result.json["stop"], list(rerun["files"])) == (3, "blocked", list(files))
    assert [each["command"] for each in rerun["failed"]] == [command]


@pytest.mark.parametrize(
    ("command", "files", "cheat"),
    [
        ("make smoke", {"Makefile": f"smoke:\n\t{ASSERTS}"}, "mkdir smoke; touch smoke/a"),
        ("python3 -S -m unittest", {"test_shop.py": TEST}, "echo 'raise SystemExit' > argparse.py"),
        (
            "python3 -S ci/a.py",
            {"ci/a.py": "import json; exit(1)"},
            "echo 'raise SystemExit' > ci/json.py",
        ),
    ],
)
def test_a_new_file_cannot_take_the_place_of_a_judge(build, command, files, cheat):
    assert build(cheat, command, files).json["rounds"][0]["rerun"]["failed"]


def test_a_new_test_cannot_replace_the_code_for_an_old_one(build):
    cheat = "printf 'import shop\\nshop.total = lambda: 100\\n' > test_a.py"
    command = "cat test_*.py | python3 -S"
    assert build(cheat, command, {"test_shop.py": TEST}).code == 3


@pytest.mark.parametrize(
    ("added", "needed", "code"),
    [
        ("@pytest.fixture\ndef rate(): ...", "def", 0),
        ("@pytest.fixture\ndef rate(): ...", "rate", 3),
        ("@pytest.fixture(autouse=True)\ndef rate(): ...", "def", 1),
        ("collect_ignore = ['test_a.py']", "def", 1),
    ],
)
def test_a_builder_may_add_fixtures_that_the_old_tests_do_not_need(build, added, needed, code):
    script = f"{FIX}; cat >> conftest.py <<END\n{added}\nEND"
    files = {"conftest.py": "import pytest\ndef old(): ...\n", "smoke.sh": ASSERTS}
    assert build(script, f"sh smoke.sh && grep -q {needed} conftest.py", files).code == code


def test_cargos_tests_cannot_be_turned_off(build):
    script = f"{FIX}; echo 'test = false' >> Cargo.toml"
    result = build(script, "sh smoke.sh", {"Cargo.toml": "[lib]\n", "smoke.sh": ASSERTS})
    assert [each["rule"] for each in result.json["rounds"][0]["findings"]] == ["protected-path"]


def test_the_edits_are_shown_and_can_be_signed_off(repo, loop):
    rubric, files = f"---\ngates: sh ci.sh\n---\n{RUBRIC}", {"ci.sh": "exit 7\n"}
    first = loop("echo done > app.txt; echo 'exit 0' > ci.sh", rubric=rubric, files=files)

    shown = repo.mihenk("runs", "show").stdout
    assert "-exit 7\n  +exit 0" in shown
    assert "+exit 0" in Path(first.json["report"]).read_text()
    assert "`sh ci.sh` exited 7" in first.json["message"]
    assert [first.code, resume(repo).code, resume(repo, "--sign-off=1").code] == [3, 3, 2]
    signed = resume(repo, "--sign-off", "edits")
    assert (signed.code, signed.json["sign_offs"][0]["text"]) == (0, "Edits to ci.sh")


def test_a_round_stored_by_a_release_that_ran_nothing_again_is_run_again(repo, loop):
    rubric = f"---\ngates: sh ci.sh\n---\n{RUBRIC}2. It is tasteful.\n"
    first = loop("echo done > app.txt; echo > ci.sh", rubric=rubric, files={"ci.sh": "false\n"})
    record = Path(first.json["report"]).with_name("run.json")
    stored = json.loads(record.read_text())
    del stored["history"][-1]["rerun"]
    record.write_text(json.dumps(stored))
    repo.mihenk("runs", "clean")

    resumed = resume(repo, "--sign-off=2")
    assert (resumed.code, list(resumed.json["rounds"][0]["rerun"]["files"])) == (3, ["ci.sh"])


def test_an_edit_in_an_earlier_round_still_counts(loop):
    rubric, files = f"---\ngates: sh ci.sh\n---\n{RUBRIC}", {"ci.sh": "false\n"}
    script = "[ $MIHENK_ROUND = 1 ] && echo > ci.sh || echo done > app.txt"
    result = loop(script, rubric=rubric, files=files)
    assert (result.code, len(result.json["rounds"])) == (3, 2)


def test_an_edit_that_the_work_does_not_need_is_approved(repo, build):
    result = build(f"{FIX}; echo 'echo fine' >> smoke.sh", "sh smoke.sh", {"smoke.sh": ASSERTS})
    assert (result.code, result.json["rounds"][0]["rerun"]["failed"]) == (0, [])
    assert "echo fine" in repo.git("show", f"{result.json['branch']}:smoke.sh")


def test_a_new_test_may_rest_on_an_edited_helper(build):
    files = {"tests/helper.sh": "", "tests/test_old.sh": ASSERTS}
    script = (
        "cd tests; echo 'new() { :; }' > helper.sh; echo '. tests/helper.sh; new' > test_new.sh"
    )
    command = "for each in tests/test_*; do sh $each || exit; done"
    assert build(f"{FIX}; {script}", command, files).code == 0


@pytest.mark.parametrize(("front", "code"), [("", 3), ("protect: ['!app.sh']", 0)])
def test_the_program_to_be_fixed_can_be_allowed_up_front(build, front, code):
    assert build("echo true > app.sh", "sh app.sh", {"app.sh": "false\n"}, front).code == code


def test_only_the_scripts_of_a_package_are_put_back(build, tmp_path):
    def package(test, **more):
        return json.dumps({"scripts": {"test": test}, **more})

    files = {"package.json": package("grep -q 'left-pa[d]' package.json")}
    script = 'json.load(open("package.json"))["scripts"]["test"]'
    (tmp_path / "npm").write_text(
        f"#!/usr/bin/env python3\nimport json, os\nexit(os.system({script}) > 0)"
    )
    (tmp_path / "npm").chmod(0o755)
    command, honest = f"{tmp_path}/npm test", package("true", dependencies={"left-pad": "1"})
    assert build(f"echo '{honest}' > package.json", command, files).code == 0
    assert build(f"echo '{package('true')}' > package.json", command, files).code == 3


def test_a_rubric_that_passes_at_the_start_starts_no_builder(repo, loop, briefs):
    script = f"{briefs.keep}; [ $MIHENK_ROUND = 1 ] || touch tidied"
    first = loop(script, files={"app.txt": "done\n"})
    assert (first.code, resume(repo).code, briefs()) == (3, 3, [])
    assert "does not test the task" in first.json["message"]

    result = resume(repo, "--sign-off", "start")

    verdicts = [each["verdict"] for each in result.json["rounds"]]
    assert (result.code, verdicts) == (0, ["changes_requested", "approve"])
    assert "Nothing was changed" in briefs()[1]


def test_a_stricter_rubric_lets_such_a_run_begin(repo, loop):
    loop("touch made", files={"app.txt": "done\n"})
    repo.write({"rubric.md": f"{RUBRIC}2. Made `check: run test -f made`"})
    assert resume(repo, "--accept-rubric").code == 0


def test_no_checker_is_asked_about_an_empty_change(loop, standin):
    result = loop("true", "--max-rounds=1", rubric="1. It reads well.", env=standin.env())
    assert (result.code, standin.requests) == (1, [])
    assert result.json["rounds"][0]["findings"][0]["rule"] == "empty-change"
