"""How a package's scripts start its test runner."""

import json

import pytest

from mihenk.runners.jest import Jest
from mihenk.runners.node_packages import all_starts, runner_of, usual_starts
from mihenk.runners.scripts import Start, starts_in
from mihenk.runners.vitest import Vitest

PARTS = {
    "test:e2e": "vitest --config e2e.ts",
    "test:node": "vitest --config node.ts --run",
    "test:edge": "vitest run -c edge.ts",
}


@pytest.fixture
def starts(tmp_path):
    def of(scripts, runner=Vitest, which=usual_starts):
        (tmp_path / "package.json").write_text(json.dumps({"scripts": scripts}))
        found = which(tmp_path, runner.module, runner.flags)
        return [" ".join([*map("=".join, each.variables), *each.arguments]) for each in found]

    return of


@pytest.mark.parametrize(
    "script",
    [
        "pnpm test:node && pnpm test:edge",
        "npm run -s test:node;npm run-script test:edge",
        "(yarn test:node || exit 1) && yarn run test:edge",
        "tsc && node --run test:node && bun run test:edge",
        "run-s --print-label test:node test:edge",
        "npm-run-all -p test:no* 'test:edge -- --silent'",
        'concurrently "npm:test:node" "pnpm run test:edge"',
        'pnpm run "/^test:(node|edge)$/"',
        "pnpm test:node && npm test && pnpm test:edge && pnpm test:node",
        "pnpm exec vitest --config=node.ts && yarn vitest --config edge.ts",
    ],
)
def test_the_test_script_is_followed_through_those_that_it_calls(starts, script):
    assert starts({"test": script, **PARTS}) == ["--config=node.ts", "--config=edge.ts"]


def test_a_called_script_gets_its_callers_variables_and_arguments(starts):
    scripts = {"test": "cross-env TZ=UTC npm run unit -- --dir src", "unit": "CI=1 vitest run"}
    assert starts(scripts) == ["TZ=UTC CI=1 --dir=src"]


@pytest.mark.parametrize("test", [{}, {"test": "turbo test"}, {"test": "pnpm -r test:e2e"}])
def test_without_a_test_script_that_starts_it_the_unit_tests_are_taken(starts, test):
    assert starts({**test, "test:e2e": "vitest -c e2e.ts"}) == [""]
    assert starts({**test, **PARTS, "test:unit": "vitest -c unit.ts"}) == ["--config=unit.ts"]


def test_a_named_file_may_be_found_by_any_script_or_by_none(starts):
    found = starts({"test": "pnpm test:node", **PARTS}, which=all_starts)
    assert found == ["--config=node.ts", "--config=edge.ts", "", "--config=e2e.ts"]


def test_only_flags_that_decide_what_runs_and_how_are_kept(starts):
    script = (
        "node --experimental-vm-modules node_modules/jest/bin/jest.js --watch --coverage "
        "--selectProjects web api --env jsdom src --runInBand --rootDir=$HOME"
    )
    assert starts({"test": script}, Jest) == [
        "NODE_OPTIONS=--experimental-vm-modules "
        "--selectProjects=web --selectProjects=api --env=jsdom --runInBand"
    ]


@pytest.mark.parametrize(
    "script",
    [
        "jest test/unit",
        "jest --ci ./test/UNIT/ --maxWorkers 2 > e2e",
        "jest --testPathPattern 'un.t/.*js$' --reporters e2e",
        "jest --testPathPatterns=unit",
        "jest --coverage test/**/a.test.js",
    ],
)
def test_a_filter_leaves_the_other_files_out(script):
    (start,) = starts_in({"test": script}, "test", "jest", Jest.flags)
    assert (start.takes("test/unit/a.test.js"), start.takes("test/e2e/b2.test.js")) == (True, False)


@pytest.mark.parametrize("rest", ["run", "--reporter json", "--silent true", "--dir src", "$FILES"])
def test_other_words_are_no_filter(rest):
    assert starts_in({"test": f"vitest {rest}"}, "test", "vitest", Vitest.flags)[0].filters == ()


@pytest.mark.parametrize("script", ["vitest -c 'open", "pnpm run /(/", "npm", "", 7])
def test_a_script_that_no_shell_would_run_gives_the_plain_start(starts, script):
    assert starts({"test": script}) == [""]


@pytest.mark.parametrize(
    ("script", "node"),
    [
        ("dotenv -e .env.test -- npm run unit", "dotenv -e .env.test -- node"),
        ("TZ=UTC env-cmd -f test.env jest", "env-cmd -f test.env node"),
        ("npx dotenvx run -- cross-env A=1 jest", "dotenvx run -- node"),
        ("node --inspect --env-file=test.env node_modules/.bin/jest", "node --env-file=test.env"),
        ("npm exec -- jest", "node"),
    ],
)
def test_what_loads_a_file_of_variables_is_kept(script, node):
    (start,) = starts_in({"test": script, "unit": "jest"}, "test", "jest", Jest.flags)
    assert " ".join(start.node) == node


def test_a_wrapper_of_jest_is_started_in_its_place(tmp_path):
    scripts = {"test": "react-scripts test --env=jsdom", "build": "react-scripts build"}
    (tmp_path / "package.json").write_text(json.dumps({"scripts": scripts}))
    (start,) = usual_starts(tmp_path, "jest", Jest.flags)
    assert runner_of("src/App.js", tmp_path) == "jest"
    assert start == Start((("CI", "true"),), ("--env=jsdom",), wrapper=("react-scripts", "test"))


def test_of_two_installed_runners_the_test_scripts_is_taken(tmp_path):
    manifest = {"devDependencies": {"jest": "1", "vitest": "1"}, "scripts": {"test": "jest"}}
    (tmp_path / "package.json").write_text(json.dumps(manifest))
    assert runner_of("src/cart.js", tmp_path) == "jest"
