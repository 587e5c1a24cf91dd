"""Jest, Vitest, Playwright Test and `go test`, for real."""

import pytest

from bench.prove import samples
from tests.support.proving import Project, only_result, outcomes
from tests.support.runners import OLD_PACKAGES, runner

pytestmark = pytest.mark.live

HEADS = {
    "jest": "",
    "vitest": 'import { expect, test } from "vitest";\n',
    "playwright": 'const { expect, test } = require("@playwright/test");\n',
}
SCRIPT = """test("passes (1+1)", () => expect(1).toBe(1));
test("fails", () => expect(1).toBe(2));
test.skip("skipped", () => {});
"""
GO = """package sample

import "testing"

func TestPasses(t *testing.T) {}
func TestFails(t *testing.T) { t.Fatal("no") }
func TestSkipped(t *testing.T) { t.Skip("later") }
"""


@pytest.fixture(scope="session", params=[*HEADS, "go"])
def tool(request):
    return request.param, runner(request.param)


@pytest.fixture(scope="session")
def go():
    return runner("go")


@pytest.fixture(scope="session")
def tools():
    return {name: runner(name) for name in ("jest", "vitest", "go")}


@pytest.fixture(scope="session", params=OLD_PACKAGES)
def old_vitest(request):
    return runner(request.param)


def test_only_a_test_that_ran_has_an_outcome(tool, tmp_path):
    name, installed = tool
    project = Project(tmp_path, installed, GO if name == "go" else HEADS[name] + SCRIPT)
    assert sorted(project.once(project.file).values()) == ["broken", "stable"]

    (tmp_path / project.file).write_text("this does not ( compile")
    assert project.prove(project.file, "--replay").code == 2


def test_a_polluter_is_found_and_its_command_fails_until_it_is_fixed(tool, tmp_path):
    name, installed = tool
    sample = next(each for each in samples() if (each.cause, each.runner) == ("order", name))
    project = Project(tmp_path, installed, sample.code)

    result = only_result(project.prove(f"{project.file}::{sample.test}", "--max-time=10m"))

    assert (result["outcome"], result["stress"]["kind"]) == ("flaky", "order")
    assert project.shell(result["reproduce"]) == 1
    assert project.shell(result["plain_command"]) == 1
    (tmp_path / project.file).write_text(sample.twin)
    assert project.shell(result["reproduce"]) == 0


HOOK = "{}(() => {{ if (process.env.TZ === 'Asia/Kathmandu') {} }});\n"
OUTSIDE_THE_TEST = {
    "jest": [
        HOOK.format("afterAll", "throw new Error('boom')"),
        HOOK.format("afterAll", "setTimeout(() => { throw new Error('boom') }, 150)"),
        "setInterval(() => {}, 1000);\n" + HOOK.format("afterAll", "throw new Error('boom')"),
    ],
    "vitest": [
        'import { beforeAll } from "vitest";\n' + HOOK.format(hook, fault)
        for hook, fault in [
            ("beforeAll", "throw new Error('boom')"),
            ("beforeAll", "Promise.reject(new Error('boom'))"),
        ]
    ],
    "playwright": [HOOK.format("test.afterAll", "throw new Error('boom')")],
    "go": [
        'package sample\n\nimport ("os"; "testing")\n\nfunc TestPasses(t *testing.T) {}\n'
        'func TestMain(m *testing.M) { m.Run(); if os.Getenv("TZ") == "Asia/Kathmandu" '
        '{ println("boom"); os.Exit(1) } }\n'
    ],
}


def test_a_failure_outside_the_tests_body_is_a_failure(tool, tmp_path):
    name, installed = tool
    for number, code in enumerate(OUTSIDE_THE_TEST[name]):
        text = code if name == "go" else f"{HEADS[name]}{code}{SCRIPT.splitlines()[0]}"
        project = Project(tmp_path / str(number), installed, text)
        assert list(project.once(project.file).values()) == ["stable"]
        result = only_result(project.prove(project.file, "--replay", "timezone=Asia/Kathmandu"))
        assert (result["outcome"], "boom" in result["output"]) == ("broken", True)


def test_a_go_file_is_built_with_the_tags_that_it_asks_for(go, tmp_path):
    test = 'package sample\n\nimport "testing"\n\nfunc Test{}(t *testing.T) {{ {} }}\n'
    files = {
        "a_test.go": "//go:build slow && !plan9 && (db || windows)\n\n" + test.format("A", ""),
        "b_test.go": "//go:build !slow\n\n" + test.format("A", "t.Fail()"),
        "c_test.go": "//go:build plan9\n\n" + test.format("C", ""),
    }
    project = Project(tmp_path, go, files)
    assert project.once("a_test.go") == {"TestA": "stable"}
    assert project.once("b_test.go") == {"TestA": "broken"}
    assert "build constraints" in project.prove("c_test.go").stderr


def test_an_old_vitest_runs_the_test_at_a_line_in_any_order(old_vitest, tmp_path):
    code = (
        'import { describe, expect, test } from "vitest";\nlet dirty = false;\n'
        'describe("cart", () => {\n'
        '  test.each([1])("is clean %i", () => {\n    expect(dirty).toBe(false);\n  });\n'
        '  test("dirties", () => { dirty = true; });\n});\n'
    )
    result = only_result(Project(tmp_path, old_vitest, code).prove("sample.test.js:5"))
    assert result["test"] == "sample.test.js::cart > is clean 1"
    assert result["stress"]["with"] == ["sample.test.js::cart > dirties"]


def test_a_go_test_that_fails_its_second_run_has_a_plain_command(go, tmp_path):
    code = GO + "var runs int\nfunc TestOnce(t *testing.T) { if runs++; runs > 1 { t.Fail() } }\n"
    project = Project(tmp_path, go, code)
    result = only_result(project.prove("TestOnce"))
    assert result["plain_command"] == "go test -count=2 '-run=^TestOnce$'"
    assert project.shell(result["plain_command"]) == 1


@pytest.mark.parametrize("name", ["jest", "vitest"])
def test_a_title_that_changes_at_each_run_is_followed(name, tools, tmp_path):
    code = "test(`saves ${Date.now()} rows`, () => expect(process.env.TZ).not.toMatch(/Kiri/));\n"
    project = Project(tmp_path, tools[name], HEADS[name] + code + SCRIPT.splitlines()[0])
    result = only_result(project.prove(f"{project.file}::saves 17 rows", env={"TZ": "UTC"}))
    assert (result["stress"]["kind"], "{*}" in result["reproduce"]) == ("timezone", True)
    assert result["reproduced"]["failures"] == result["reproduced"]["runs"] > 0


@pytest.mark.parametrize("name", ["jest", "go"])
def test_a_hunt_finds_the_victim_and_nothing_else(name, tools, tmp_path):
    sample = next(each for each in samples() if (each.cause, each.runner) == ("order", name))
    # Half of the runs are random shuffles, and each misses the order half of the time.
    done = Project(tmp_path, tools[name], sample.code).prove("--all", "--runs=30")
    found = outcomes(done)
    assert found.pop(sample.test) == "flaky"
    assert set(found.values()) == {"stable"}
