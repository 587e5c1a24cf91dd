"""Audits with no page and no model: commands, verdicts, reports and --base."""

import json
from pathlib import Path

import pytest

from mihenk.audit import reports
from mihenk.audit.results import ItemResult, Status
from mihenk.output import audit_terminal
from mihenk.output.style import Style
from tests.support.command import is_gone

TOKEN = "ghp_" + "a1B2" * 9


def audit(repo, rubric, *options, **how):
    repo.write({"rubric.md": rubric})
    return repo.mihenk("audit", "rubric.md", *options, **how)


def statuses(document):
    return [item["status"] for item in document["items"]]


@pytest.mark.parametrize(
    ("rubric", "code", "verdict", "expected"),
    [
        ("- A `check: run true`", 0, "approve", ["pass"]),
        (
            "- A `check: run true` `check: run false`\n- B",
            1,
            "changes_requested",
            ["fail", "blocked"],
        ),
        ("- A `check: run true`\n- B", 3, "blocked", ["pass", "blocked"]),
        ("---\ngates: false\n---\n- A `check: run true`", 1, "changes_requested", ["pass"]),
    ],
)
def test_the_verdict_follows_from_items_and_gates(repo, rubric, code, verdict, expected):
    result = audit(repo, rubric, "--json")
    assert (result.code, result.json["verdict"], statuses(result.json)) == (code, verdict, expected)
    assert result.json["meta"]["complete"]


def test_the_terminal_gives_each_item_with_its_reason(repo):
    result = audit(
        repo,
        "---\ngates: printf 'a.js:1 \\033[31munused\\033[0m\\a'; exit 2\n---\n# Checkout\n"
        f"1. It builds. `check: run true`\n2. {'It reads well. ' * 6}",
    )
    shown, report = result.stdout.split("Report: ")
    assert shown.splitlines() == [
        "Checkout",
        "",
        "PASS     1  It builds. – `true` exited 0",
        f"BLOCKED  2  {'It reads well. ' * 6}– It has no check, so it takes a model to judge it.",
        "FAIL     $  printf 'a.js:1 \\033[31munused\\033[0m\\a'; exit 2 (exited 2) – "
        "a.js:1 unused\\x07",
        "",
        "Changes requested. 2 items: 1 blocked, 1 passed. 1 gate failed.",
        "No model was asked: these results are measured.",
    ]
    assert Path(report.strip()).is_relative_to(repo.path / ".git/mihenk")
    assert "running the rubric's command: true" in result.stderr


def test_a_reason_that_does_not_fit_the_terminal_goes_beneath_its_item():
    item = ItemResult("12", "Nothing on the page jumps.", Status.FAIL, "model", "The grid drops.")
    assert audit_terminal.item_lines(item, Style(width=40)) == [
        "FAIL    12  Nothing on the page jumps.",
        "            Checker: The grid drops.",
    ]


def test_a_missing_browser_is_said_before_any_gate_runs(repo):
    rubric = "---\nserve: .\ngates: touch ran\n---\n- A"
    result = audit(repo, rubric, env={"MIHENK_AUDIT_BROWSER": "no-such-browser"})
    assert (result.code, (repo.path / "ran").exists()) == (2, False)
    assert "no-such-browser" in result.stderr


def test_commands_run_beside_the_rubric_with_no_model_key_and_show_no_secret(repo):
    repo.write({"web/r.md": "---\ngates: [pwd, env, cat token]\n---\n- A", "web/token": TOKEN})
    result = repo.mihenk("audit", "web/r.md", "--json", env={"OPENAI_API_KEY": "made-up-key"})
    where, environment, token = (gate["output"] for gate in result.json["gates"])

    assert where.strip() == str(repo.path / "web")
    assert "HOME=" in environment
    assert "OPENAI_API_KEY" not in environment
    assert token == "[masked GitHub token]"
    assert TOKEN not in Path(result.json["report"]).read_text()


def test_a_command_that_hangs_fails_at_its_deadline_and_is_ended(repo):
    rubric = "- Ends `check: run tail -f /dev/null & echo $! > pid; wait`"
    result = audit(repo, rubric, "--json", env={"MIHENK_AUDIT_COMMAND_TIMEOUT": "2"})
    assert result.code == 1
    assert "was stopped after 2 s" in result.json["items"][0]["reason"]
    assert is_gone(int((repo.path / "pid").read_text()))


def test_a_command_can_give_a_number_to_chase_and_long_output_keeps_both_ends(repo):
    result = audit(
        repo, "- Small `check: run seq 99999; echo 'lower is better: 41.5 kB'`", "--json"
    )
    (check,) = result.json["items"][0]["checks"]
    assert check["figure"] == {"value": 41.5, "unit": "kB", "better": "lower"}
    assert check["output"].startswith("1\n2\n")
    assert len(check["output"]) < 9000


def test_a_bad_rubric_exits_2_with_its_place(repo):
    result = audit(repo, "- A\n- B `check: sparkle`", "--json")
    assert (result.code, result.json["error"]["message"]) == (
        2,
        "rubric.md:2: unknown check `sparkle`",
    )


def test_outside_a_repository_the_report_goes_to_the_cache(mihenk, tmp_path, home):
    (tmp_path / "rubric.md").write_text("- A `check: run true`")
    assert Path(mihenk("audit", "--json").json["report"]).is_relative_to(home / ".cache/mihenk")
    assert "needs git" in mihenk("audit", "--base", "main").stderr


def test_a_chosen_folder_holds_the_report_and_its_json_and_git_ignores_it(repo):
    result = audit(repo, "- A `check: run true`", "--json", "-o", "out/today")
    assert result.json["report"] == str(repo.path / "out/today/report.html")
    assert json.loads((repo.path / "out/today/audit.json").read_text()) == result.json
    assert repo.git("status", "--porcelain") == "?? rubric.md"


def test_only_the_latest_reports_are_kept():
    folders = [reports.new_folder(None) for _ in range(reports.KEPT + 3)]
    assert sorted(folders[0].parent.iterdir()) == sorted(folders[3:])


def test_base_shows_what_the_change_fixed_and_broke(repo):
    repo.commit({"web/broken": "", "web/kept": "", ".gitignore": ".env.local\nready"})
    repo.write({"web/broken": None, "web/fixed": "", "web/.env.local": "A=1", "web/ready": ""})
    items = "".join(
        f"- `check: run test -f {name}`\n" for name in ("fixed", "broken", "kept", "no")
    )
    keys = "copy: .env.*\nprepare: cp .env.local ready\ngates: test -f ready"
    repo.write({"web/r.md": f"---\n{keys}\n---\n{items}- Taste"})

    result = repo.mihenk("audit", "web/r.md", "--base", "HEAD", "--json")

    changes = [item["change"] for item in result.json["items"]]
    assert changes == ["fixed", "broken", "already_passed", "still_failing", "unknown"]
    assert statuses(result.json["base"]) == ["fail", "pass", "pass", "fail", "blocked"]
    assert result.json["gates"][0]["change"] == "already_passed"
    assert result.json["base"]["commit"] == repo.git("rev-parse", "HEAD")
    assert "test -f fixed [fixed] – " in repo.mihenk("audit", "web/r.md", "--base", "HEAD").stdout


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("url: http://localhost:1", "rubric.md:2: --base must see its own checkout"),
        ("serve: ..", "rubric.md:2: --base must see its own checkout"),
        ("prepare: echo no such tool; exit 7", "exited 7 in a fresh checkout: no such tool"),
        ("copy: .env.local", "rubric.md:2: there is no `.env.local`"),
        ("copy: ..", "rubric.md:2: `..` leads out of the project"),
    ],
)
def test_base_refuses_what_a_fresh_checkout_cannot_do(repo, keys, said):
    repo.commit({"a": ""})
    result = audit(repo, f"---\n{keys}\n---\n- A", "--base", "HEAD")
    assert result.code == 2
    assert said in result.stderr
