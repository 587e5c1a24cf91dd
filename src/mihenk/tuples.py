"""`typing.NamedTuple`, but a class gets its methods only when its first value is made.

A commit's review loads some eighty such classes and uses half. `typing` would compile code for each
of them and for their annotations, in up to a tenth of the review's time.
"""

from collections import namedtuple
from typing import TYPE_CHECKING, Any

__all__ = ["NamedTuple"]


def _first_value(cls: Any, /, *values: object, **named: object) -> object:
    defaults = cls._field_defaults.values()
    # Without a name of its own, the collector could empty the class while it is read.
    finished = namedtuple(cls.__name__, cls._fields, defaults=defaults)  # type: ignore[misc]
    model = vars(finished)
    methods = [name for name in model if name not in vars(cls)]
    # The constructor comes last, so that no other thread gets a value of an unfinished class.
    for name in (*methods, *cls._fields, "__new__"):
        setattr(cls, name, model[name])
    return cls(*values, **named)


class _Declaring(type):
    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
        if not bases:
            return super().__new__(cls, name, bases, body)
        made: Any = type(name, (tuple,), {**body, "__slots__": (), "__new__": _first_value})
        made._fields = tuple(made.__annotations__)
        made._field_defaults = {field: body[field] for field in made._fields if field in body}
        return made


if TYPE_CHECKING:
    from typing import NamedTuple
else:
    NamedTuple = _Declaring("NamedTuple", (), {})
