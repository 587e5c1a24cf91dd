"""What `prove` answers, with shell scripts for tests: they are quick, and can fail on cue."""

import shlex

import pytest

from mihenk import process
from mihenk.checkout import layout
from mihenk.config.settings import load
from mihenk.git.trees import FolderTree
from mihenk.prove import trials
from mihenk.prove.options import Options
from mihenk.prove.proving import prove
from mihenk.rules.rule import Project
from tests.support.proving import contents, exit_code, only_result

ONE_SEED_IN_THREE = 'echo "drew $PYTHONHASHSEED"; [ $((PYTHONHASHSEED % 3)) != 0 ]'


@pytest.fixture
def run(tmp_path, mihenk):
    def run(script, *args):
        (tmp_path / "check.sh").write_text(script)
        return mihenk("prove", "check.sh", "--command", "sh {test}", *args, env={"TZ": "UTC"})

    return run


def in_process(folder, script, **options):
    (folder / "check.sh").write_text(script)
    project = Project(load(None, {}), FolderTree(folder, None))
    report = prove(folder, project, ["check.sh"], Options(command="sh {test}", **options))
    return report.results[0]


def test_a_seed_is_pinned_and_the_command_follows_the_current_code(run, tmp_path):
    done = run(ONE_SEED_IN_THREE, "--json")
    result = only_result(done)
    assert (done.code, result["outcome"], result["stress"]["kind"]) == (1, "flaky", "seed")
    assert result["runs"] == len(result["seeds"]) <= 3, "it stops as soon as there is proof"
    assert result["stress"]["seed"] in result["seeds"]
    assert result["output"] == f"drew {result['stress']['seed']}"
    assert result["reproduced"]["failures"] == result["reproduced"]["runs"] > 0
    assert exit_code(result["reproduce"], tmp_path) == 1
    (tmp_path / "check.sh").write_text("true")
    assert exit_code(result["reproduce"], tmp_path) == 0


@pytest.mark.parametrize(
    ("script", "zone"),
    [('[ "$(date +%z)" != -1100 ]', "Pacific/Pago_Pago"), ('[ "$(date +%z)" != +0000 ]', "UTC")],
)
def test_a_zone_is_pinned_even_when_it_is_the_local_one(run, script, zone):
    result = only_result(run(script, "--json"))
    assert (result["stress"]["kind"], result["stress"]["timezone"]) == ("timezone", zone)
    assert result["reproduced"]["failures"] == result["reproduced"]["runs"] > 0


def test_a_test_that_trips_over_its_own_files_is_named_as_such(run, tmp_path):
    result = only_result(run("mkdir output", "--json"))
    assert result["stress"]["kind"] == "leftovers"
    assert result["reproduced"]["failures"] == result["reproduced"]["runs"] > 0
    assert list(contents(tmp_path)) == [tmp_path / "check.sh"]


def test_a_failure_by_chance_is_not_pinned_on_a_seed(run):
    result = only_result(run("[ $(od -An -N1 -tu1 /dev/urandom) -lt 128 ]", "--json"))
    assert result["outcome"] == "flaky"
    assert "seed" not in result["stress"]
    assert "--runs" in shlex.split(result["reproduce"])


def test_a_failure_when_held_up_is_put_down_to_load(run):
    result = only_result(run("trap 'exit 1' CONT; sleep 0.2 & wait", "--json"))
    assert (result["stress"]["kind"], result["stress"]["confirmed"]) == ("load", True)
    assert result["reproduced"]["failures"] > 0


def test_a_test_that_never_passes_is_broken(run):
    done = run("echo no; false", "--json")
    result = only_result(done)
    assert (done.code, result["outcome"], result["output"]) == (1, "broken", "no")
    assert (result["runs"], result["failures"], result["reproduce"]) == (30, 30, None)


def test_a_stable_test_met_every_stress_and_says_what_that_rules_out(run, home):
    done = run('echo "$PYTHONHASHSEED $(date +%z)" >> ~/seen', "--runs", "40", "--json")
    result = only_result(done)
    assert (done.code, result["outcome"], result["runs"]) == (0, "stable", 40)
    assert (1 - result["ruled_out"]) ** 40 == pytest.approx(0.05, abs=0.001)
    seeds, zones = zip(*map(str.split, (home / "seen").read_text().splitlines()), strict=True)
    assert list(map(int, seeds)) == result["seeds"]
    assert len(set(seeds)) == 40
    assert {"+1400", "-1100", "+0545"} <= set(zones)
    assert [gap.split(":")[0] for gap in result["not_covered"]] == ["clock edges", "order"]


def test_a_search_that_is_cut_short_says_what_it_left_out(run):
    done = run("true", "--runs", "4")
    said = " ".join(done.stdout.split())
    assert "STABLE check.sh No failure in 4 runs, which rules out a failure rate of 52.8%" in said
    assert "seeds: 4 of 30 runs" in said
    assert "check.sh: trying time zones" in done.stderr


def test_a_test_is_not_stable_when_the_time_ran_out_before_a_stress(run):
    done = run('[ "$TZ" = UTC ] || sleep 3000', "--max-time", "3s", "--json")
    assert (done.code, "results" in done.json) == (2, False)
    assert "the time ran out" in done.stderr


def test_a_test_that_needs_what_was_left_out_is_not_called_broken(repo):
    repo.commit({"check.sh": "test -s data/all.bin || ls data/all.bin", ".gitignore": "data"})
    repo.write(
        {f"data/{number}": "" for number in range(layout.MOST_FILES)} | {"data/all.bin": "1"}
    )
    words = ("prove", "check.sh", "--command", "sh {test}", "--replay")

    done = repo.mihenk(*words)

    assert (done.code, "Add --copy data" in done.stderr) == (2, True)
    assert repo.mihenk(*words, "--copy", "data/all.bin").code == 0
    assert repo.mihenk(*words, env={"MIHENK_CHECKOUT_COPY": "data/*.bin"}).code == 0


def test_a_django_test_under_the_wrong_runner_is_not_broken(run):
    done = run("echo 'ImproperlyConfigured: Requested setting DEBUG'; exit 1", "--runs", "1")
    assert (done.code, "manage.py test" in done.stderr) == (2, True)


def test_a_run_that_a_small_budget_ends_may_only_be_slow(run):
    done = run("echo started; sleep 3000", "--max-time", "4s", "--json")
    assert (done.code, "the time ran out" in done.stdout) == (2, True)


def test_a_test_that_sometimes_hangs_is_flaky(tmp_path, monkeypatch):
    monkeypatch.setattr(trials, "_HANG_SECONDS", 3)
    result = in_process(tmp_path, '[ "$TZ" != Pacific/Kiritimati ] || sleep 3000')
    assert (result.outcome, result.cause.kind) == ("flaky", "timezone")
    assert "timed out" in result.failures[0].output
    assert "timeout=" in result.reproduction.command
    assert result.reproduction.failures == result.reproduction.runs > 0


def test_runs_that_fight_only_when_side_by_side_prove_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "usable_cores", lambda: 2)
    monkeypatch.setattr("mihenk.prove.search._SLOW_SECONDS", 0)
    # A run in the second copy finds its port taken.
    script = '[ -e ~/first ] || pwd > ~/first; [ "$(pwd)" = "$(cat ~/first)" ]'
    result = in_process(tmp_path, script, runs=6)
    assert result.outcome == "stable"
    assert any("beside another" in gap for gap in result.not_covered)


def test_a_command_that_is_not_there_is_no_failure_of_the_test(mihenk):
    done = mihenk("prove", "x", "--command", "no-such-runner {test}", "--json")
    assert done.code == 2
    assert "did not run" in done.json["error"]["message"]


@pytest.mark.parametrize("placeholder", ["{test}", "'{test}'", '"{test}"'])
def test_a_name_stays_text(mihenk, home, placeholder):
    name = "a b; $(exit 3) `x` 'c' \"d\""
    done = mihenk("prove", name, "--command", f"printf %s {placeholder} > ~/name", "--replay")
    assert (done.code, (home / "name").read_text()) == (0, name)


def test_output_cannot_act_on_the_terminal(run):
    done = run(r"printf 'a\033]0;title\007b'; false", "--replay")
    assert r"a\x1b]0;title\x07b" in done.stdout


def test_shards_share_the_tests_out_between_them(mihenk):
    def shard(part):
        done = mihenk("prove", *"dacb", "--command=: {test}", "--runs=1", "--json", "--shard", part)
        assert done.code == 0
        return [result["test"] for result in done.json["results"]]

    assert [shard(f"{number}/3") for number in (1, 2, 3)] == [["a", "d"], ["b"], ["c"]]
    assert shard("5/5") == []


def test_the_command_of_a_proof_in_a_subfolder_runs_from_the_root(repo):
    repo.commit({"sub dir/check.sh": ONE_SEED_IN_THREE})
    done = repo.mihenk("prove", "check.sh", "--command", "sh {test}", "--json", cwd="sub dir")
    assert exit_code(only_result(done)["reproduce"], repo.path) == 1


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["x", "--shard", "4/3"], "not a shard"),
        (["x", "--runs", "0"], "not a number of runs"),
        (["x", "--max-time", "soon"], "not a duration"),
        (["x", "--command", "true"], "no {test} placeholder"),
        (["x", "--replay", "sead=1"], "Did you mean seed?"),
        (["x", "--command", ": {test}", "--replay", "with=y"], "y did not run with it"),
        (["missing.py"], "no such test"),
        ([], "Name a test"),
    ],
)
def test_a_wrong_call_names_its_cause(mihenk, words, said):
    done = mihenk("prove", *words)
    assert done.code == 2
    assert said in done.stderr
