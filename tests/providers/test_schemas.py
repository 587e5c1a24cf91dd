import pytest
from jsonschema import Draft202012Validator

from mihenk.providers.schemas import portable, strict

SCHEMA = {
    "type": "object",
    "properties": {
        "type": {"enum": ["a", "b", None]},
        "items": {"type": "array", "maxItems": 1, "items": {"$ref": "#/$defs/part"}},
    },
    "required": ["type"],
    "$defs": {"part": {"type": "object", "properties": {"n": {"type": ["integer", "null"]}}}},
}


@pytest.mark.parametrize(
    "value",
    [
        {"type": "a"},
        {"type": None},
        {"type": "c"},
        {},
        {"type": "a", "items": [{"n": None}]},
        {"type": "a", "items": [{"n": "1"}]},
        {"type": "a", "items": [{}, {}]},
    ],
)
def test_the_portable_form_means_the_same(value):
    original, rewritten = Draft202012Validator(SCHEMA), Draft202012Validator(portable(SCHEMA))
    assert rewritten.is_valid(value) == original.is_valid(value)


@pytest.mark.parametrize(
    ("value", "valid"),
    [
        ({"type": "a", "items": None}, True),
        ({"type": "a", "items": [{"n": None}]}, True),
        ({"type": "a"}, False),
        ({"type": "a", "items": [{}]}, False),
        ({"type": "a", "items": None, "more": 1}, False),
    ],
)
def test_the_strict_form_has_null_in_place_of_absence(value, valid):
    assert Draft202012Validator(strict(SCHEMA)).is_valid(value) == valid
