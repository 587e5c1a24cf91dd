"""Both roles played by the stand-in."""

import time

from tests.support.model_standin import Call, Fail, Say, UsageLimit

RUBRIC = "1. It says done. `check: run grep -q done app.txt`\n2. It reads well.\n"
ROLES = ("--builder", "ollama:builder", "--checker", "ollama:checker")
WRITE = Call("Write", file_path="app.txt", content="done\n")


def verdict(second, reason="Seen."):
    items = [{"id": "1", "status": "pass"}, {"id": "2", "status": second}]
    return {"items": [{**item, "reason": reason, "evidence": ["app.txt"]} for item in items]}


def test_nothing_that_the_builder_said_reaches_the_checker(loop, standin):
    search = [Call("Grep", pattern="boast|curt"), Call("Read", file_path=".git/HEAD")]
    standin.answer(
        *(WRITE, "My first boast.", verdict("fail", "Too curt.")),
        *([Call("Write", file_path="../outside", content="x")], "My second boast."),
        *(search, verdict("pass")),
    )

    result = loop(None, *ROLES, rubric=RUBRIC, env=standin.env())

    builders, checkers = (
        [r for r in standin.requests if r.model == role] for role in ("builder", "checker")
    )
    assert (result.code, len(result.json["rounds"])) == (0, 2)
    assert set(builders[0].tools) == {"Read", "Edit", "Write", "Grep", "Glob"}
    assert not {"Edit", "Write"} & set(checkers[0].tools)
    assert "Too curt." in builders[2].prompt
    assert result.json["rounds"][1]["build"]["denied"] == ["Write ../outside"]
    for request in checkers:
        for words in ("first boast", "second boast", "Too curt", "Round 1", "mihenk/1-"):
            assert words not in request.raw


def test_no_checker_is_paid_for_a_round_that_a_gate_refuses(loop, standin):
    rubric = f"---\ngates: 'false'\n---\n{RUBRIC}"
    result = loop("echo done > app.txt", "--max-rounds=1", rubric=rubric, env=standin.env())
    assert (result.json["stop"], standin.requests) == ("max_rounds", [])


def test_a_limit_pauses_either_role_and_nothing_is_paid_for_twice(repo, loop, standin):
    resets_at = int(time.time()) + 7200
    limit, env = UsageLimit(resets_at), standin.env("anthropic")
    standin.answer(limit, WRITE, "Done.", limit, verdict("pass"))

    runs = [loop(None, rubric=RUBRIC, env=env)]
    runs += [repo.mihenk("loop", "--resume", "--json", env=env) for _ in range(2)]

    assert [run.code for run in runs] == [4, 4, 0]
    assert "It resets at" in runs[0].json["message"]
    assert "API_KEY" in runs[0].stderr
    assert len(standin.requests) == 5


def test_an_outage_pauses_either_role(repo, loop, standin):
    outage, env = Fail(503, headers={"retry-after": "7200"}), standin.env("anthropic")
    standin.answer(outage, WRITE, "Done.", outage, verdict("pass"))

    runs = [loop(None, rubric=RUBRIC, env=env)]
    runs += [repo.mihenk("loop", "--resume", "--json", env=env) for _ in range(2)]

    assert [run.code for run in runs] == [4, 4, 0]
    assert "limit" not in runs[0].json["message"]


def test_the_cap_on_cost_holds(loop, standin):
    standin.answer(Say("Thought hard.", input_tokens=5_000_000))
    result = loop(None, "--max-cost", "0.5", rubric=RUBRIC, env=standin.env("anthropic"))
    assert (result.code, result.json["stop"], len(standin.requests)) == (1, "budget", 1)
    assert result.json["cost_usd"] > 0.5


def test_a_key_stays_with_the_provider_that_it_was_set_for(loop, standin):
    env = {"MIHENK_PROVIDER": "anthropic", "MIHENK_API_KEY": "made-up-key"}
    result = loop("true", "--checker", "openai", env=env | {"MIHENK_BASE_URL": standin.url})
    assert (result.code, standin.requests) == (2, [])
    assert "OPENAI_API_KEY" in result.stderr
