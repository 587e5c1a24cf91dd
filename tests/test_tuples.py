import gc
import sys
import typing

import pytest
from pydantic import TypeAdapter

from mihenk import tuples

BASES = pytest.mark.parametrize("base", [typing.NamedTuple, tuples.NamedTuple])


def new_class(base):
    class Span(base):
        """Some lines."""

        first: int
        last: "int | None" = None
        count: int = 1  # which hides a method of `tuple`

        def __repr__(self):
            return f"from {self.first}"

    return Span


@BASES
def test_the_first_value_is_like_any_later_one(base):
    span = new_class(base)
    for value in (span(3, count=2), span(3, None, 2)):
        assert value == (3, None, 2)
        assert value._asdict() == {"first": 3, "last": None, "count": 2}
        assert (value.first, value.last, value.count) == value
        assert (repr(value._replace(first=4)), value.__doc__) == ("from 4", "Some lines.")
        with pytest.raises(AttributeError):
            value.other = 1


@BASES
def test_a_first_value_that_lacks_a_field_is_refused(base):
    with pytest.raises(TypeError, match="first"):
        new_class(base)()


@BASES
def test_the_first_value_may_come_from_a_stored_record(base):
    assert TypeAdapter(new_class(base)).validate_python({"first": "3"}) == (3, None, 1)


def test_a_collection_may_come_while_the_first_value_is_made():
    span = new_class(tuples.NamedTuple)
    sys.setprofile(lambda _frame, _event, called: called is setattr and gc.collect())
    try:
        value = span(3)
    finally:
        sys.setprofile(None)
    assert value._replace(last=4) == (3, 4, 1)
