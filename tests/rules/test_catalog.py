"""Every rule's own text and examples."""

import re

import pytest

from mihenk.rules.catalog import RULES, examples_of, text_of

EXAMPLES = [
    pytest.param(rule, example, id=f"{rule}-{number}")
    for rule in RULES
    for number, example in enumerate(examples_of(rule))
]


def placeholders(text):
    return set(re.findall(r"\{(\w+)\}", text))


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_an_example_is_flagged_and_its_twin_is_quiet(repo, rule, example):
    repo.commit(example.before and {example.path: example.before})
    for text, expected in ((example.flagged, True), (example.quiet, False)):
        repo.stage({example.path: text})
        found = repo.mihenk("--json", "--policy-from", "HEAD").json["findings"]
        assert (rule in {finding["rule"] for finding in found}) == expected


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_says_the_same_in_both_languages(rule):
    english, turkish = text_of(rule, "en"), text_of(rule, "tr")
    # What only a run can find needs a project, and not one file, for its example.
    assert examples_of(rule) or RULES[rule].family in ("run", "loop")
    assert english.title != turkish.title
    for one, other in zip(english[2:], turkish[2:], strict=True):
        assert {key: placeholders(text) for key, text in one.items()} == {
            key: placeholders(text) for key, text in other.items()
        }
        assert placeholders(one["default"]) == set()


def test_rules_are_listed_and_explained(mihenk):
    assert [line.split()[0] for line in mihenk("rules").stdout.splitlines()] == list(RULES)
    assert [rule["id"] for rule in mihenk("rules", "--json").json["rules"]] == list(RULES)
    explained = mihenk("rules", "hard-sleep").stdout
    assert examples_of("hard-sleep")[0].quiet.strip().splitlines()[-1] in explained
    assert "Did you mean hard-sleep?" in mihenk("rules", "hard-slep").stderr
