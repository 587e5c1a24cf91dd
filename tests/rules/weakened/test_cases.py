import pytest

from mihenk.config.keys import LANGUAGES
from mihenk.rules.catalog import text_of
from tests.rules.weakened.casebook import hits_of, read_cases


@pytest.mark.parametrize("case", list(read_cases()), ids=lambda case: case.name)
def test_case(case):
    hits = hits_of([file for file, _ in case.files])

    found = [(hit.path, hit.line, f"{hit.rule}/{hit.description}") for hit in hits]
    assert sorted(found) == sorted(hit for _, expected in case.files for hit in expected)
    for hit in hits:
        for language in LANGUAGES:
            text = text_of(hit.rule, language)
            assert text.description[hit.description].format(**hit.values)
            assert text.suggestion[hit.suggestion].format(**hit.values)
