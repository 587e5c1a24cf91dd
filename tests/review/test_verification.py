"""Trying to refute a model's findings."""

import pytest

from tests.support.model_standin import Call, Fail, Say
from tests.support.samples import AVERAGE, claim, findings

OTHER = claim(title="Starts at zero", line=2, snippet="    total = 0", severity="medium")
UNLIKE = claim(file="app.py", line=40, title="Slow", description="It waits.", snippet="go()")


@pytest.fixture
def repo(repo):
    repo.stage({"stats.py": AVERAGE})
    return repo


def plays(found, verifier):
    def answer(request):
        if "refute" not in request.system:
            return found
        return verifier(request) if callable(verifier) else verifier

    return answer


def test_each_finding_of_medium_or_worse_gets_a_fresh_conversation(repo, standin):
    minor = claim(title="Minor", severity="low", line=3, snippet="for value in values:")
    standin.always(plays(findings(OTHER, claim(), minor), findings(claim())))
    result = repo.mihenk("--json", env=standin.env())
    assert [found["title"] for found in result.json["findings"]] == ["Division by zero", "Minor"]
    assert (result.json["meta"]["dropped"], result.json["meta"]["unverified"]) == (1, 0)
    first, *verifiers = standin.requests
    assert [(r.turn, r.tools) for r in verifiers] == [(0, first.tools)] * 2
    assert ["Starts at zero" in r.prompt for r in verifiers] == [False, True]
    assert "Verification dropped 1 finding." in repo.mihenk(env=standin.env()).stdout
    assert len(repo.mihenk("--json", "--no-verify", env=standin.env()).places) == 3
    assert len(standin.requests) == 3


@pytest.mark.parametrize(
    ("verdict", "severity"),
    [
        (findings(claim(severity="critical", description="Other words."), OTHER), "high"),
        (findings(claim(title="Reworded", line=4)), "high"),
        (findings(claim(severity="low")), "low"),
        *(
            (findings({**UNLIKE, **likeness}), "high")
            for likeness in (
                {"snippet": "total / len(values)"},
                {"snippet": "    total += value\n    return total / len(values)"},
                {"file": "./stats.py", "line": 5},
                {"file": "/home/me/stats.py", "line": 3, "line_end": 4},
                {"evidence": ["stats.py:1-5"]},
                {"title": "Caller divides an empty list"},
                {"description": "With an empty list this is a division by zero."},
            )
        ),
    ],
)
def test_a_verifier_can_lower_a_finding_and_add_or_raise_none(standin, reviewed, verdict, severity):
    standin.always(plays(findings(claim()), verdict))
    [found] = reviewed().findings
    assert (found.severity, found.title) == (severity, "Division by zero")
    assert found.description == claim()["description"]


@pytest.mark.parametrize(
    "verifier",
    [
        Fail(400),
        "It is wrong.",
        {"findings": [], "unable": "I could not tell"},
        lambda request: findings() if request.turn > 1 else Call("Read", file_path="stats.py"),
    ],
    ids=["error", "prose", "unable", "capped"],
)
def test_if_the_verifier_fails_the_finding_stands(standin, reviewed, verifier):
    standin.always(plays(findings(claim()), verifier))
    result = reviewed(max_turns=1)
    assert (len(result.findings), result.model.unverified, result.complete) == (1, 1, True)
    assert "1 finding could not be verified" in result.notices[0]


def test_what_is_clearly_another_finding_upholds_nothing(standin, reviewed):
    standin.always(plays(findings(claim()), findings(UNLIKE)))
    result = reviewed()
    assert (len(result.findings), result.model.dropped) == (0, 1)


def test_the_worst_are_verified_with_the_share_that_no_reviewer_can_spend(standin, reviewed):
    standin.always(plays(Say(findings(OTHER, claim()), input_tokens=900_000), findings()))
    result = reviewed(provider="anthropic", max_cost_usd=0.1)
    assert [found.title for found in result.findings] == ["Starts at zero"]
    assert (result.model.dropped, result.model.unverified) == (1, 1)


def test_a_finding_in_a_very_large_file_is_verified_at_the_default_cap(repo, standin, reviewed):
    repo.stage({"stats.py": AVERAGE + "".join(f"value_{n} = {n}\n" for n in range(3000))})
    standin.always(plays(Say(findings(claim(file="./stats.py")), input_tokens=200_000), findings()))
    assert reviewed(provider="anthropic").model.dropped == 1
    shown = standin.requests[-1].prompt
    assert ("def average" in shown, "value_2000" in shown) == (True, False)


def test_of_a_large_change_a_verifier_gets_the_files_that_its_finding_names(
    repo, standin, reviewed
):
    repo.stage({"cited.txt": "cited\n", "large.txt": "some other words\n" * 850})
    standin.always(plays(findings(claim(evidence=["cited.txt:1"])), findings()))
    reviewed()
    _review, verifier = standin.requests
    names = ("stats.py", "cited.txt", "large.txt")
    assert [f'FILE "{name}"' in verifier.prompt for name in names] == [True, True, False]
