"""What the caller of a review or a scan decides for one run."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from mihenk.patterns import PathTest

NewSuppressions = Literal["counted", "shown", "refused"]


class Options(NamedTuple):
    wanted: PathTest = lambda _path: True
    accepted: frozenset[str] = frozenset()
    # The suppressions that the change itself adds. Those shown or refused are also findings,
    # and one that is shown excuses no weakened test and no secret.
    new_suppressions: NewSuppressions = "counted"
    use_model: bool = True
    use_cache: bool = True
    # Asked, with the expected dollars, when they are above `review.confirm_cost_usd`. It gives
    # None when there is nobody to ask.
    approve_cost: Callable[[float], bool | None] = lambda _dollars: None
    # What the author says of the change, in place of its commit messages.
    intent: str = ""
    progress: Callable[[str], None] = lambda _message: None
