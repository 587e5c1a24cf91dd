"""Masks a result before a format sees it.

Masking comes first because a secret that is wrapped, cut or escaped no longer matches, and because
a mask in finished JSON or HTML could break its syntax.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar, cast

from mihenk import secrets
from mihenk.errors import MihenkError

Data = TypeVar("Data")
Arguments = ParamSpec("Arguments")


def masks_arguments(render: Callable[Arguments, Data]) -> Callable[Arguments, Data]:
    """For each function by which a result enters this package: it gets masked copies."""

    @wraps(render)
    def with_masked(*args: Arguments.args, **named: Arguments.kwargs) -> Data:
        return render(*masked(args), **masked(named))

    return with_masked


def masked(result: Data) -> Data:
    """As `secrets.masked`, but errors too, and each text only once: findings repeat theirs."""
    mask = cache(secrets.mask)

    def copy(data: Any) -> Any:
        if type(data) is str:
            return mask(data)
        if isinstance(data, MihenkError):
            return MihenkError(mask(data.message), mask(data.hint))
        if isinstance(data, tuple | list):
            return getattr(data, "_make", type(data))(map(copy, data))
        if isinstance(data, dict):
            return dict(zip(data, map(copy, data.values()), strict=True))
        return data if data is None or isinstance(data, int) else secrets.masked(data)

    return cast(Data, copy(result))
