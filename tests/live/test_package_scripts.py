"""A package whose scripts start Jest or Vitest several times, each for some of its tests."""

import json

import pytest

from tests.support.challenging import Project, cards
from tests.support.runners import runner

pytestmark = pytest.mark.live

BEFORE = "exports.fee = (kilos) => {\n  return 5;\n};\n"
AFTER = "exports.fee = (kilos) => {\n  if (kilos > 20) {\n    return 9;\n  }\n  return 5;\n};\n"
FEES = {1: 5, 20: 5, 21: 9}


def checks(fees):
    lines = "".join(f"  expect(fee({kilos})).toBe({fee});\n" for kilos, fee in fees.items())
    return f'import {{ fee }} from "../fee.js";\ntest("fee", () => {{\n{lines}}});\n'


@pytest.fixture(scope="session", params=["jest", "vitest"])
def tool(request):
    return request.param, runner(request.param)


@pytest.fixture(params=["--config {}.config.cjs", "--globals {}/"], ids=["settings", "filter"])
def project(repo, tool, request):
    name, installed = tool
    scripts, files = {"test": "npm run test:unit && npm run test:server"}, {}
    for folder in ("e2e", "unit", "server"):
        scripts[f"test:{folder}"] = f"{name} {request.param.format(folder)}"
        if name == "jest":
            scripts[f"test:{folder}"] = scripts[f"test:{folder}"].replace("--globals", "")
        tests = [f"**/{folder}/*.test.js"]
        settings = {"testMatch": tests}
        if name == "vitest":
            settings = {"test": {"include": tests, "globals": True}}
        files[f"{folder}.config.cjs"] = f"module.exports = {json.dumps(settings)};\n"
        files[f"{folder}/fee.test.js"] = checks({1: 5})
    files |= {"package.json": json.dumps({"scripts": scripts}), "fee.js": BEFORE}

    def in_its_style(files):
        if name == "vitest":
            return {p: text.replace("exports.fee", "export const fee") for p, text in files.items()}
        imports = 'import { fee } from "../fee.js"', 'const { fee } = require("../fee.js")'
        return {path: text.replace(*imports) for path, text in files.items()}

    return lambda after: Project(
        repo, installed, in_its_style(files), in_its_style({"fee.js": AFTER, **after})
    )


@pytest.mark.parametrize("folder", ["unit", "server"])
def test_each_part_of_the_test_script_can_catch_an_edit(project, folder):
    done = project({f"{folder}/fee.test.js": checks(FEES)}).challenge()
    assert (done.code, cards(done), done.json["meta"]["challenge"]["survived"]) == (0, [], 0)


def test_a_failure_in_a_later_part_is_found(project):
    done = project({"server/fee.test.js": checks({21: 8})}).challenge()
    assert cards(done) == [("failing-test", "high", "server/fee.test.js")]


def test_a_change_whose_tests_the_script_leaves_out_is_not_checked(project):
    done = project({"e2e/fee.test.js": checks(FEES)}).challenge()
    assert (done.code, cards(done)) == (2, [])
    assert "does not run e2e/fee.test.js" in done.stdout


def test_a_survivor_says_nothing_while_a_new_test_of_its_function_did_not_run(project):
    after = {"e2e/fee.test.js": checks(FEES), "unit/fee.test.js": checks({1: 5, 30: 9})}
    done = project(after).challenge()
    assert (done.code, cards(done)) == (2, [])
    assert "does not run e2e/fee.test.js" in done.stdout


def test_any_other_changed_test_that_did_not_run_is_named_beside_a_survivor(project):
    other = checks({1: 5}) + 'test("page", () => {\n  expect(visit("/")).toBe(200);\n});\n'
    after = {"e2e/fee.test.js": other, "unit/fee.test.js": checks({1: 5, 30: 9})}
    done = project(after).challenge()
    assert cards(done) == [("untested-change", "medium", "fee.js")]
    assert "could catch no edit: e2e/fee.test.js" in done.stderr


def test_prove_finds_the_script_that_has_the_file(project):
    done = project({}).run("prove", "e2e/fee.test.js", "--runs", "2", "--json")
    assert [each["outcome"] for each in done.json["results"]] == ["stable"]
