"""Projects whose tests run built output, and those that only look as if they might."""

import json
import os
import subprocess

import pytest

from tests.support.challenging import Project, cards, edits
from tests.support.runners import runner

pytestmark = pytest.mark.live

FLAT = "function fee(kilos) {\nreturn 5;\n}\nmodule.exports = { fee };\n"
STEPPED = FLAT.replace("return 5;", "if (kilos > 20) {\nreturn 9;\n}\nreturn 5;")
BUILD = "mkdir -p dist && cp src/index.js dist/"
BY_NAME = 'const { fee } = require("shop");'
BY_PROGRAM = (
    "const fee = (kilos) => Number(require('child_process')"
    ".spawnSync('node', ['bin/shop.js', kilos]).stdout);"
)
PROGRAM = {"bin/shop.js": 'process.stdout.write(`${require("..").fee(+process.argv[2])}`);\n'}
EXACT, LOOSE = {1: 5, 20: 5, 21: 9}, {1: 5, 30: 9}


@pytest.fixture(scope="session")
def jest():
    return runner("jest")


@pytest.fixture(scope="session")
def vitest():
    return runner("vitest")


@pytest.fixture(scope="session")
def go():
    return runner("go")


def manifest(tool, build, **more):
    own = {"name": "shop", "main": "dist/index.js", "exports": "./dist/index.js"}
    own |= {"scripts": {"build": build}} if build else {}
    return json.dumps(json.loads(tool.files["package.json"]) | own | more)


def checks(head, fees):
    each = (f'test("{k}", () => {{\nexpect(fee({k})).toBe({v});\n}});\n' for k, v in fees.items())
    return f"{head}\n{''.join(each)}"


def shop(repo, tool, head, fees, *, build=BUILD, output=FLAT, more=None):
    before = {
        ".gitignore": "node_modules\ndist\n",
        "package.json": manifest(tool, build),
        "src/index.js": FLAT,
        "test/fee.test.js": checks(head, {1: 5}),
        **PROGRAM,
        **(more or {}),
    }
    after = {"src/index.js": STEPPED, "test/fee.test.js": checks(head, fees)}
    project = Project(repo, tool, before, after)
    if output:
        (repo.path / "dist").mkdir()
        (repo.path / "dist/index.js").write_text(output)
    return project


def assert_is_tested(done):
    counts = done.json["meta"]["challenge"]
    assert (done.code, cards(done), counts["survived"]) == (0, [], 0), done.stderr
    assert counts["caught"] >= 4


def assert_only_the_boundary_survives(done, path="src/index.js"):
    assert cards(done) == [("untested-change", "medium", path)], done.stderr
    assert "kilos >= 20" in edits(done)[0]


@pytest.mark.parametrize("output", [STEPPED, FLAT, None], ids=["fresh", "stale", "missing"])
def test_each_edit_is_built_in_the_copy(repo, jest, output):
    assert_is_tested(shop(repo, jest, BY_NAME, EXACT, output=output).challenge())
    assert [file.read_text() for file in repo.path.glob("dist/*")] == [output] * bool(output)


def test_a_loaded_vitest_sees_each_build(repo, vitest):
    head = 'import { expect, test } from "vitest";\nimport { fee } from "shop";'
    build = "mkdir -p dist && sed 's/module.exports =/export/' src/index.js > dist/index.js"
    assert_only_the_boundary_survives(shop(repo, vitest, head, LOOSE, build=build).challenge())


def test_a_loaded_vitest_finds_output_that_it_once_missed(repo, vitest):
    head = 'import { expect, test } from "vitest";\n'
    late = (
        'test("loads", async () => {\nexpect(await import("../dist/index.mjs")).toBeDefined();\n});'
    )
    build = "mkdir -p dist && sed 's/module.exports =/export/' src/index.js > dist/index.mjs"
    head, more = (
        f'{head}import {{ fee }} from "../src/index.js";',
        {"test/built.test.js": head + late},
    )
    done = shop(repo, vitest, head, LOOSE, build=build, output=None, more=more).challenge()
    assert_only_the_boundary_survives(done)
    assert done.json["meta"]["complete"]


@pytest.mark.parametrize(
    "head",
    [
        BY_PROGRAM,
        'const isBuilt = require("fs").existsSync("dist/index.js");\n'
        "const test = isBuilt ? it : it.skip, fee = (kilos) => require('..').fee(kilos);",
    ],
    ids=["spawned", "skipped"],
)
def test_a_test_need_not_say_that_the_output_is_missing(repo, jest, head):
    assert_only_the_boundary_survives(shop(repo, jest, head, LOOSE).challenge())


def test_the_old_side_is_built_too(repo, jest):
    more = {"test/old.test.js": checks(BY_NAME, {30: 5})}
    done = shop(repo, jest, BY_NAME, EXACT, output=STEPPED, more=more).challenge()
    assert cards(done) == [("failing-test", "high", "test/old.test.js")]


def test_an_edit_that_does_not_build_counts_for_nothing(repo, jest):
    build = f"! grep -q '>= 20' src/index.js && {BUILD}"
    done = shop(repo, jest, BY_NAME, LOOSE, build=build).challenge()
    counts = done.json["meta"]["challenge"]
    assert (done.code, cards(done), counts["tried"], counts["caught"]) == (0, [], 3, 3)


@pytest.mark.parametrize(
    ("head", "build", "cause"),
    [
        (BY_NAME, None, "it has no build script"),
        (BY_PROGRAM, "no-such-bundler", "no-such-bundler"),
        (BY_NAME, "true", "its build does not write all"),
        (BY_NAME, f"npm ci && {BUILD}", "would change your installed packages"),
    ],
)
def test_output_that_cannot_be_built_gives_no_card(repo, jest, head, build, cause):
    more = {"package.json": manifest(jest, build, bin={"shop": "bin/shop.js"})}
    done = shop(repo, jest, head, EXACT, more=more).challenge()
    assert (done.code, cards(done)) == (2, [])
    assert cause in done.stderr
    assert "--command 'BUILD && npx jest'" in done.stderr


@pytest.mark.parametrize("command", [f"{BUILD} && node check.js", "node check.js"])
def test_a_command_works_with_or_without_a_build_step(repo, jest, command):
    check = "require('assert').deepEqual([1, 30].map(require('shop').fee), [5, 9]);\n"
    done = shop(repo, jest, BY_NAME, LOOSE, more={"check.js": check}).challenge(
        "--command", command
    )
    assert_only_the_boundary_survives(done)


@pytest.mark.parametrize(("fees", "rule"), [(LOOSE, "untested-change"), ({30: 1}, "failing-test")])
def test_tests_of_the_source_build_nothing(repo, jest, tmp_path, fees, rule):
    alias = {"moduleNameMapper": {"^shop$": "<rootDir>/src/index.js"}}
    more = {"package.json": manifest(jest, f"touch {tmp_path}/built", jest=alias)}
    done = shop(repo, jest, BY_NAME, fees, more=more).challenge()
    assert [card[0] for card in cards(done)] == [rule]
    assert not (tmp_path / "built").exists()


def test_a_test_that_fails_for_its_own_reason_is_not_blamed_on_the_build(repo, jest):
    more = {
        "test/old.test.js": 'require("../src");\ntest("old", () => expect("/dist/").toBe(""));\n',
        "test/tool.test.js": 'require("child_process");\ntest("tool", () => expect(1).toBe(1));\n',
    }
    head = 'const { fee } = require("../src");'
    done = shop(repo, jest, head, LOOSE, build="no-such-bundler", more=more).challenge()
    assert_only_the_boundary_survives(done)
    assert "left out for failing before the change too: test/old.test.js" in done.stderr


def test_a_skipped_test_beside_conditional_exports_needs_no_build(repo, jest):
    exports = {".": {"require": "./dist/index.js", "import": "./dist/index.mjs"}}
    more = {
        "package.json": manifest(jest, "no-such-bundler", exports=exports),
        "test/later.test.js": 'require("../src");\ntest.todo("later");\nconst a = ["a", "b"];\n',
    }
    head = 'const { fee } = require("../src");'
    assert_only_the_boundary_survives(shop(repo, jest, head, LOOSE, more=more).challenge())


def workspace(repo, jest, app_build, after):
    app = {"name": "app", "dependencies": {"shop": "*"}, "main": "dist/index.js"}
    before = {
        ".gitignore": "node_modules\ndist\n",
        "shop/package.json": manifest(jest, BUILD),
        "shop/src/index.js": FLAT,
        "app/package.json": manifest(jest, app_build, exports=None, **app),
        "app/fee.test.js": checks(BY_NAME, {30: 5}),
    }
    project = Project(repo, jest, before, {"shop/src/index.js": STEPPED, **after})
    (repo.path / "app/node_modules").mkdir()
    (repo.path / "app/node_modules/shop").symlink_to("../../shop")
    return project.challenge()


def test_a_workspace_builds_only_what_the_tests_need(repo, jest, tmp_path):
    after = {"app/fee.test.js": checks(BY_NAME, LOOSE)}
    done = workspace(repo, jest, f"touch {tmp_path}/built", after)
    assert_only_the_boundary_survives(done, "shop/src/index.js")
    assert not (tmp_path / "built").exists()


def test_a_change_may_break_a_package_that_needs_it(repo, jest):
    after = {"shop/fee.test.js": checks('const { fee } = require("./src");', EXACT)}
    assert cards(workspace(repo, jest, None, after)) == [
        ("failing-test", "high", "app/fee.test.js")
    ]


GO_MAIN = """package main

import "os"

func main() {
os.Stdout.WriteString(fee(len(os.Args[1])))
}

func fee(kilos int) string {
BODY
}
"""
GO_TEST = """package tests

import (
"os/exec"
"strings"
"testing"
)

func TestFee(t *testing.T) {
for kilos, fee := range map[int]string{FEES} {
if got, _ := exec.Command("../bin/shop", strings.Repeat("k", kilos)).Output(); string(got) != fee {
t.Errorf("got %s", got)
}
}
}
"""


def test_a_go_program_that_tests_start_is_built_again(repo, go):
    def files(body, fees):
        main, test = GO_MAIN.replace("BODY", body), GO_TEST.replace("FEES", fees)
        return {"main.go": main, "tests/fee_test.go": test}

    before = {".gitignore": "bin\n", **files('return "5"', '1: "5"')}
    after = files('if kilos > 20 {\nreturn "9"\n}\nreturn "5"', '1: "5", 30: "9"')
    project = Project(repo, go, before, after)
    command = [go.alone[0], "build", "-o", "bin/shop", "."]
    subprocess.run(command, cwd=repo.path, env=os.environ | go.env, check=True)
    assert_only_the_boundary_survives(project.challenge("--max-time", "400"), "main.go")


RUST_MAIN = """fn main() {
print!("{}", fee(std::env::args().nth(1).unwrap().len()));
}

fn fee(kilos: usize) -> u32 {
BODY
}
"""
RUST_TEST = """#[test]
fn fees() {
for (kilos, fee) in [FEES] {
let done = std::process::Command::new(PROGRAM).arg("k".repeat(kilos)).output().unwrap();
assert_eq!(done.stdout, fee.as_bytes());
}
}
"""


@pytest.fixture(scope="session")
def cargo():
    return runner("cargo")


@pytest.mark.parametrize("program", ['env!("CARGO_BIN_EXE_sample")', '"target/debug/sample"'])
def test_a_rust_test_starts_the_program_of_each_edit(repo, cargo, program):
    def files(body, fees):
        test = RUST_TEST.replace("FEES", fees).replace("PROGRAM", program)
        return {"src/main.rs": RUST_MAIN.replace("BODY", body), "tests/fee.rs": test}

    after = files("if kilos > 20 {\nreturn 9;\n}\n5", '(1, "5"), (30, "9")')
    project = Project(repo, cargo, files("5", '(1, "5")'), after)
    assert_only_the_boundary_survives(project.challenge(), "src/main.rs")
