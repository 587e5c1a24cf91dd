"""What the caller of a review or a scan decides for one run."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from mihenk.patterns import PathTest

NewSuppressions = Literal["counted", "shown", "refused"]


class Options(NamedTuple):
    wanted: PathTest = lambda _path: True
    accepted: frozenset[str] = frozenset()
    accepts_weakened: bool = False
    # The suppressions that the change itself adds. Those shown or refused are also findings.
    new_suppressions: NewSuppressions = "counted"
    use_model: bool = True
    use_cache: bool = True
    # Asked, with the expected dollars, when they are above `review.confirm_cost_usd`.
    approve_cost: Callable[[float], bool] = lambda _dollars: False
    progress: Callable[[str], None] = lambda _message: None
