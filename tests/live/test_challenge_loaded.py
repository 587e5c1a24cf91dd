"""What keeps a runner loaded, or a test program built, must not change a result."""

import json

import pytest

from tests.live.test_challenge_runners import SAMPLES
from tests.support.challenging import Project, cards, edits
from tests.support.runners import runner
from tests.support.tools import npm_packages

pytestmark = pytest.mark.live

VITEST, GO = SAMPLES["vitest"], SAMPLES["go"]
BEFORE = VITEST.files("return 5;", VITEST.exact(1, 5))
BRANCH = f"{VITEST.branch}\nreturn 5;"


@pytest.fixture(scope="session")
def typed():
    """Vitest 3, and Jest with ts-jest."""
    pins = ("vitest@3.2.7", "jest@29.7.0", "ts-jest@29.4.16", "@types/jest@29.5.14")
    return npm_packages("typed-runners", *pins, "typescript@5.9.3") / "node_modules"


@pytest.fixture(scope="session", params=[3, 4])
def vitest(request, typed):
    return runner("vitest")._replace(node_modules=typed) if request.param == 3 else runner("vitest")


def test_vitest_runs_an_old_file_of_tests_that_the_change_deletes(repo, vitest):
    gone = VITEST.files("", VITEST.exact(2, 5))[VITEST.test_path]
    before = VITEST.files("return 5;", VITEST.exact(1, 5)) | {"two.test.js": gone}
    after = VITEST.files("return kilos == 2 ? 4 : 5;", VITEST.exact(1, 5)) | {"two.test.js": None}
    done = Project(repo, vitest, before, after).challenge()
    assert cards(done)[0] == ("hidden-failure", "high", "two.test.js")


def test_vitest_runs_the_old_code_under_its_own_settings(repo, vitest):
    settings = "export default { define: { FEE: 5 } };\n"
    before = VITEST.files("return FEE;", VITEST.exact(1, 5)) | {"vitest.config.mjs": settings}
    after = VITEST.files("return FEE + 0;", VITEST.exact(1, 5))
    after |= {"vitest.config.mjs": settings.replace("5", "4")}
    assert cards(Project(repo, vitest, before, after).challenge()) == [
        ("failing-test", "high", VITEST.test_path)
    ]


def test_source_that_vitests_settings_import_is_read_anew_for_each_edit(repo, vitest):
    settings = (
        'import { fee } from "./fee";\n'
        "export default { define: { FEES: JSON.stringify([1, 20, 21].map(fee).join()) } };\n"
    )
    before = BEFORE | {"vitest.config.mjs": settings}
    after = VITEST.files(BRANCH, 'expect(FEES).toBe("5,5,9");')
    done = Project(repo, vitest, before, after).challenge()
    assert (done.code, cards(done), done.json["meta"]["challenge"]["survived"]) == (0, [], 0)


def test_a_plugin_that_keeps_old_source_makes_no_survivor(repo, vitest):
    settings = (
        "let kept;\n"
        'const transform = (code, id) => (id.endsWith("fee.ts") ? (kept ??= code) : code);\n'
        'export default { plugins: [{ name: "keeps", transform }] };\n'
    )
    checks = (VITEST.exact(*pair) for pair in ((1, 5), (20, 5), (21, 9)))
    before = BEFORE | {"vitest.config.mjs": settings}
    done = Project(repo, vitest, before, VITEST.files(BRANCH, *checks)).challenge()
    assert (done.code, cards(done)) == (0, [])


def test_a_survivor_meets_each_file_of_vitest_once(repo, vitest, tmp_path):
    log = json.dumps(str(tmp_path / "log"))
    head = 'import fs from "node:fs";\nimport { describe, test } from "vitest";\n'
    others = {
        "far.test.js": f'{head}test("far", () => fs.appendFileSync({log}, "far "));\n',
        "near.test.js": f'{head}import {{ fee }} from "./fee";\n'
        'describe("old", () => { test("fails", () => { throw Error(); }); });\n'
        'test("waits", () => new Promise((done) => setTimeout(done, 300)));\n'
        f'test("near", () => fs.appendFileSync({log}, fee(20) + " "));\n',
    }
    after = VITEST.files(BRANCH, VITEST.exact(1, 5), VITEST.exact(30, 9))
    done = Project(repo, vitest, BEFORE | others, after).challenge()
    seen = (tmp_path / "log").read_text().split()
    assert ["kilos >= 20" in edit for edit in edits(done)] == [True]
    assert (seen.count("9"), seen.count("far")) == (1, 1)


def test_vitest_checks_types_for_each_run(repo, typed):
    types = 'import { test } from "vitest";\nimport { fee } from "./fee";\n\n'
    types += 'test("type", () => {\nconst five: 5 = fee();\n});\n'
    options = {"strict": True, "skipLibCheck": True, "moduleResolution": "bundler", "types": []}
    before = {
        "vitest.config.mjs": "export default { test: { typecheck: { enabled: true } } };\n",
        "tsconfig.json": json.dumps({"compilerOptions": options | {"module": "esnext"}}),
        "fee.ts": "export function fee() {\nreturn 5 as const;\n}\n",
        "fee.test-d.ts": types,
    }
    after = {"fee.ts": before["fee.ts"].replace("5", "4")}
    done = Project(repo, runner("vitest")._replace(node_modules=typed), before, after).challenge()
    assert cards(done) == [("failing-test", "high", "fee.test-d.ts")]


def test_a_type_error_in_an_edit_hides_no_survivor(repo, typed):
    head = 'import { expect, test } from "vitest";\nimport { fee } from "./fee";\n\n'
    options = {"strict": True, "skipLibCheck": True, "moduleResolution": "bundler", "types": []}
    before = {
        "vitest.config.mjs": "export default { test: { typecheck: { enabled: true } } };\n",
        "tsconfig.json": json.dumps({"compilerOptions": options | {"module": "esnext"}}),
        "fee.ts": "export const fee = (): number => 5;\n",
        "fee.test.ts": f'{head}test("five", () => {{\nexpect(fee()).toBe(5);\n}});\n',
        "fee.test-d.ts": f'{head}test("type", () => {{\nconst n: number = fee();\n}});\n',
    }
    dated = "export function due(day: Date): Date {\nreturn new Date(day);\n}\n"
    tool = runner("vitest")._replace(node_modules=typed)
    done = Project(repo, tool, before, {"fee.ts": before["fee.ts"] + dated}).challenge()
    assert cards(done) == [("untested-change", "medium", "fee.ts")], done.stderr


@pytest.mark.parametrize("flags", ["", "-short"])
def test_a_kept_go_program_runs_as_under_go_test(repo, flags):
    go = runner("go")
    is_short = "true" if flags else "false"
    own = f'if _, err := os.Stat("fee.go"); err != nil || testing.Short() != {is_short} {{\n'
    before = GO.files("return 5;", GO.exact(1, 5))
    after = GO.files(BRANCH, f"{own}t.Fatal(err)\n}}", GO.exact(1, 5), GO.exact(30, 9))
    after[GO.test_path] = after[GO.test_path].replace("import", 'import "os"\nimport')
    done = Project(repo, go._replace(env=go.env | {"GOFLAGS": flags}), before, after).challenge()
    assert ["kilos >= 20" in edit for edit in edits(done)] == [True]


def test_ts_jest_runs_an_edit_that_its_type_checker_refuses(repo, typed):
    # With a negated or a false condition, `kilos` may be undefined where it is used.
    source = "export function fee(kilos?: number): number {\nBODY\n}\n"
    test = 'import { fee } from "./fee";\n\ntest("fee", () => {\nCHECKS\n});\n'
    sample = VITEST._replace(source=source, test_path="fee.test.ts", test=test)
    before = sample.files("return 5;", sample.exact(1, 5)) | {
        "jest.config.js": 'module.exports = { preset: "ts-jest" };\n',
        "tsconfig.json": json.dumps({"compilerOptions": {"strict": True, "types": ["jest"]}}),
    }
    body = "if (kilos === undefined) {\nreturn 1;\n}\nreturn kilos;"
    after = sample.files(body, "fee();", sample.exact(7, 7))
    done = Project(repo, runner("jest")._replace(node_modules=typed), before, after).challenge(
        "--max-time", "10m"
    )
    assert done.json["meta"]["challenge"]["caught"] >= 2
    assert cards(done) == [("untested-change", "medium", "fee.ts")]


@pytest.mark.parametrize(("parameter", "found"), [("tag: string", 0), ("tag?: string", 1)])
def test_an_undone_hunk_that_typescript_refuses_counts_for_nothing(repo, typed, parameter, found):
    head = 'import { expect, test } from "vitest";\nimport { fee } from "./fee";\n'
    check = 'test("NAME", () => { expect(fee(2)).toBe(4); });\n'
    source = f"const twice = (n: number, {parameter}) => n * 2;\n"
    source += "export function fee(kilos: number) {\n  return twice(kilos);\n}\n"
    options = {"strict": True, "types": []}
    before = {
        "tsconfig.json": json.dumps({"compilerOptions": options, "files": ["fee.ts", "old.ts"]}),
        "old.ts": "export const wrong: number = '';\n",
        "fee.ts": source,
        "fee.test.ts": head + check,
    }
    after = {
        "fee.ts": source.replace("(kilos)", "(kilos, String(kilos))"),
        "fee.test.ts": head + check + check.replace("NAME", "new"),
    }
    done = Project(repo, runner("vitest")._replace(node_modules=typed), before, after).challenge()
    assert cards(done) == [("untested-change", "low", "fee.ts")] * found


def test_a_file_for_nodes_own_runner_is_a_test_whatever_its_name(repo):
    own = 'import test from "node:test";\nimport { equal } from "node:assert";\n'
    own += 'import { fee } from "./fee.ts";\ntest("heavy", () => { equal(fee(30), 9); });\n'
    after = {VITEST.source_path: VITEST.files(BRANCH)[VITEST.source_path], "checks.mjs": own}
    done = Project(repo, runner("vitest"), BEFORE, after).challenge()
    assert (done.code, cards(done)) == (2, [])
    assert "vitest does not run checks.mjs" in done.stderr
