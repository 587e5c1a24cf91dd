"""A model that reads the repository: what it reaches, what it may report, and the cache."""

import json

import pytest

from mihenk.findings import Lines
from mihenk.review.options import Options
from tests.support.model_standin import Call, Fail, Say
from tests.support.samples import claim, findings

CALLER = "from price import total\n\n\ndef checkout(cart):\n    return total(cart, 0.2)\n"
BROKEN = claim(file="cart.py", line=2, title="Extra argument", snippet="return total(cart, 0.2)")
SEARCHES = [Call("Grep", pattern=r"total\("), Call("Glob", pattern="*.sql")]


@pytest.fixture
def repo(repo):
    price = "def total(items, tax):\n    return sum(items)\n"
    repo.commit({"price.py": price, "cart.py": CALLER, "notes.txt": "Notes.\n"})
    repo.stage({"price.py": price.replace(", tax", "")})
    return repo


def looks_up(calls, answer):
    return lambda request: answer if request.turn else calls


@pytest.mark.parametrize(
    ("words", "seen"),
    [([], "staged"), (["--unstaged"], "on disk"), (["diff", "HEAD^!"], "Notes.")],
)
def test_it_reads_the_revision_under_review(repo, standin, words, seen):
    repo.stage({"notes.txt": "staged\n"})
    repo.write({"notes.txt": "on disk\n"})
    standin.answer(Call("Read", file_path="notes.txt"), findings())
    result = repo.mihenk(*words, env=standin.env())
    assert standin.requests[1].tool_results == [f"1\t{seen}"]
    assert "mihenk: reading notes.txt" in result.stderr
    assert "The model made 1 look-up." in result.stdout


def test_a_commit_with_its_own_index_is_read_from_that_index(repo, standin):
    repo.write({"notes.txt": "committed with -a\n"})
    index = {"GIT_INDEX_FILE": str(repo.path / ".git/other-index")}
    (repo.path / ".git/other-index").write_bytes((repo.path / ".git/index").read_bytes())
    repo.git("add", "notes.txt")
    standin.answer(Call("Grep", pattern="Notes|with -a"), findings())
    repo.mihenk(env=standin.env() | index)
    assert standin.requests[1].tool_results == ["notes.txt:1:Notes."]


def test_the_policy_and_the_change_decide_what_is_closed(repo, standin, reviewed):
    secrets = "".join(f"OPTION_{n}=on\n" for n in range(20))
    repo.commit({".mihenkignore": "notes.txt\n", ".gitignore": "*.gen\n", ".env": secrets})
    repo.stage({".env": None, "renamed.txt": secrets, "shown.gen": "in the diff\n"})
    paths = ("notes.txt", "renamed.txt", "shown.gen")
    standin.answer([Call("Read", file_path=path) for path in paths], findings())
    reviewed()
    starts = [result[:7] for result in standin.requests[1].tool_results]
    assert starts == ["Refused", "Refused", "1\tin th"]


def test_a_file_that_a_git_filter_may_encrypt_is_closed_on_disk(repo, standin, reviewed):
    repo.write({".gitattributes": "notes.txt filter=crypt\n"})
    repo.git("config", "filter.crypt.clean", "touch ran; cat")
    standin.answer(Call("Read", file_path="notes.txt"), findings())
    reviewed("HEAD")
    assert standin.requests[1].tool_results[0].startswith("Refused")
    assert not (repo.path / "ran").exists()


def test_a_finding_outside_the_change_is_placed_gates_and_shows_in_every_format(repo, standin):
    standin.always(findings(BROKEN))
    places = {
        "text": "╭ HIGH cart.py:5",
        "json": '"outside_change": true',
        "markdown": "`cart.py:5` · model · outside the change",
        "sarif": '"startLine": 5',
        "github": "::error file=cart.py,line=5,",
        "gitlab": '"begin": 5',
    }
    for name, place in places.items():
        result = repo.mihenk("--format", name, "--fail-on", "high", env=standin.env())
        assert (result.code, place in result.stdout) == (1, True), name


def test_it_is_excused_like_any_other(repo, standin, reviewed):
    standin.always(findings(BROKEN))
    [found] = reviewed().findings
    assert reviewed(options=Options(accepted=frozenset([found.fingerprint]))).excused.accepted == 1

    repo.mihenk("--update-baseline", env=standin.env())
    repo.write({"cart.py": "\n\n" + CALLER})
    repo.git("commit", "--quiet", "--message=Move it", "cart.py")
    assert reviewed().excused.baselined == 1

    repo.write({"cart.py": CALLER.replace("0.2)", "0.2)  # mihenk-ignore[model]: it goes soon")})
    assert reviewed().excused.suppressed == 0
    repo.git("commit", "--quiet", "--message=Excuse it", "cart.py")
    assert reviewed().excused.suppressed == 1


def test_a_quotation_cannot_bring_out_a_closed_file(repo, standin, reviewed):
    repo.write({".mihenkignore": "cart.py\n"})
    standin.always(findings({**BROKEN, "snippet": "def checkout", "line_end": 9}))
    [found] = reviewed().findings
    assert (found.anchored, found.snippet) == (False, "def checkout")


def test_absolute_paths_and_greps_prefix_are_understood(repo, standin, reviewed):
    path, quoted = str(repo.path / "cart.py"), "cart.py:5:    return total(cart, 0.2)"
    cited = [f"{path}:4", "cart.py:5", f"{repo.path}/price.py:1"]
    answer = findings({**BROKEN, "snippet": quoted, "evidence": cited})
    standin.always(looks_up(Call("Read", file_path=path), answer))
    [found] = reviewed(verify=False).findings
    assert (found.anchored, found.line) == (True, 5)
    assert list(map(str, found.evidence)) == ["cart.py:4", "cart.py:5", "price.py:1"]


def test_only_lines_that_were_read_are_cited(standin, reviewed):
    cited = ["cart.py:3-90", "cart.py:1", "price.py:1", "notes.txt:1", "words"]
    read = Call("Read", file_path="./cart.py", offset=4)
    standin.always(looks_up(read, findings({**BROKEN, "evidence": cited})))
    for _fresh_then_cached in range(2):
        [found] = reviewed(verify=False).findings
        assert found.evidence == (Lines("cart.py", 4, 5), Lines("price.py", 1, 1))


@pytest.mark.parametrize(
    ("files", "is_reused"),
    [
        ({"other.txt": "unrelated\n"}, True),
        ({"notes.txt": "Other notes.\n"}, False),
        ({"more.py": "total(1, 2)\n"}, False),
        ({"schema.sql": ""}, False),
        ({"missing.txt": "now here\n"}, False),
    ],
)
def test_a_reply_is_reused_while_all_that_it_read_is_unchanged(
    repo, standin, reviewed, files, is_reused
):
    reads = [Call("Read", file_path=path) for path in ("notes.txt", "missing.txt")]
    standin.always(looks_up([*reads, *SEARCHES], findings()))
    only_price = Options(wanted="price.py".__eq__)
    reviewed(options=only_price)
    repo.stage(files)
    run = reviewed(options=only_price).model
    assert (run.cached, run.lookups) == (is_reused, 4)


def test_a_reply_that_met_a_limit_is_reused_until_the_limit_is_raised(standin, reviewed):
    standin.always(looks_up(Call("Read", file_path="cart.py"), findings()))
    runs = [reviewed(max_read_bytes=size).model for size in (30, 30, 900, 2000)]
    assert [run.cached for run in runs] == [False, True, False, True]
    assert [run.is_capped for run in runs] == [True, True, False, False]


def test_a_model_that_takes_no_tools_gets_the_single_request(repo, standin):
    refusal = Fail(400, "stand-in does not support tools")
    standin.always(lambda request: refusal if request.tools else findings(BROKEN))
    result = repo.mihenk("--json", env=standin.env())
    meta = result.json["meta"]
    assert (meta["mode"], meta["complete"], len(result.places)) == ("single", True, 1)
    assert "took no tools" in result.stderr
    _refused, single = standin.requests
    assert (bool(single.schema), "Grep" in single.system) == (True, False)


def test_claude_code_that_is_forbidden_the_tools_gets_the_single_request(repo, standin, tmp_path):
    start = {"type": "system", "subtype": "init", "mcp_servers": []}
    end = {"type": "result", "subtype": "success", "is_error": False, "result": '{"findings": []}'}
    program = tmp_path / "claude"
    program.write_text(f"#!/bin/sh\ncat <<'END'\n{json.dumps(start)}\n{json.dumps(end)}\nEND\n")
    program.chmod(0o755)
    meta = repo.mihenk("--json", env=standin.env("claude-cli", command=program)).json["meta"]
    assert (meta["mode"], meta["complete"]) == ("single", True)


def test_no_tools_is_one_request_and_a_repository_cannot_turn_them_on(repo, standin):
    repo.write({"mihenk.toml": "[review]\ntools = true\nverify = true\nmax_cost_usd = 99\n"})
    repo.mihenk("config", "set", "review.tools", "false")
    standin.answer(findings(BROKEN))
    result = repo.mihenk("--json", env=standin.env())
    assert (result.json["meta"]["mode"], standin.requests[0].tools) == ("single", [])
    assert result.stderr.count("a repository may not set it") == 3


def test_the_estimate_includes_the_caps(standin, reviewed):
    def estimate(**settings):
        asked = []
        options = Options(approve_cost=lambda dollars: bool(asked.append(dollars)))
        reviewed(provider="anthropic", options=options, confirm_cost_usd=0, **settings)
        return asked[0]

    single = estimate(tools=False)
    assert (
        single < estimate(verify=False, max_turns=2, max_read_bytes=9000) < estimate(verify=False)
    )
    assert estimate(max_cost_usd=3) == pytest.approx(single + 3, abs=0.01)
    assert standin.requests == []


def test_with_nobody_to_ask_it_looks_up_what_it_may_pay_for(standin, reviewed):
    read = Say(Call("Read", file_path="cart.py"), input_tokens=20_000)
    standin.always(lambda request: findings() if "limit on look-ups" in request.text else read)
    result = reviewed(provider="anthropic", confirm_cost_usd=0.1)
    assert (result.complete, result.model.lookups) == (True, 1)
    assert result.model.usage.cost_usd < 0.1
    assert "--yes" in result.notices[0]
