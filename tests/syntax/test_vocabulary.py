from itertools import combinations

import pytest

from mihenk.syntax.vocabulary import Vocabulary

TEXT = "id ids id.id = çid+$id id"


@pytest.mark.parametrize(
    ("word", "offsets"), [("id", [0, 7, 10, 16, 20, 23]), ("$id", [19]), ("i", [])]
)
def test_a_word_has_the_same_places_in_any_part_of_a_text_as_in_the_whole(word, offsets):
    assert Vocabulary(TEXT).offsets(word) == offsets
    for start, end in combinations(range(len(TEXT) + 1), 2):
        expected = [at for at in offsets if start <= at < end]
        assert Vocabulary(TEXT).between(word, start, end) == expected
