"""Masks a result before a format sees it.

Masking comes first because a secret that is wrapped, cut or escaped no longer matches, and because
a mask in finished JSON or HTML could break its syntax.
"""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from mihenk.secrets import masked

Data = TypeVar("Data")
Arguments = ParamSpec("Arguments")


def masks_arguments(render: Callable[Arguments, Data]) -> Callable[Arguments, Data]:
    """For each function by which a result enters this package: it gets masked copies."""

    @wraps(render)
    def with_masked(*args: Arguments.args, **named: Arguments.kwargs) -> Data:
        return render(*masked(args), **masked(named))

    return with_masked
