"""When a failed call is tried again, and after how long a pause."""

import math
import random
import time

from mihenk.providers.base import ProviderError, Request, TemporaryError

# The pause doubles each time, so the last retry comes about a minute after the first failure.
FIRST_PAUSE = 0.5
MOST_RETRIES = 7
_LONGEST_PAUSE = 60.0
_PATIENCE_SECONDS = 60.0  # for tries that are slow to fail, unless the service names its waits
_JITTER = 0.25  # calls that failed together must not all come back together


class Retries:
    """The failures in a row of one request, which has `seconds` in all."""

    def __init__(self, request: Request, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds
        self._seconds_a_turn = seconds if request.limits else None
        self._progress = request.progress
        self._made = 0
        self._failing_since = 0.0

    def reset(self) -> None:
        """The service answered, so its next failure is a new one."""
        self._made = 0

    def begin_turn(self) -> None:
        """A conversation whose turns are limited has the whole time for each of them."""
        if self._seconds_a_turn is not None:
            self.deadline = time.monotonic() + self._seconds_a_turn

    def pause_after(
        self, error: ProviderError, wait: float | None = None, advice: bool | None = None
    ) -> float:
        """The seconds to wait before the next try. Raises the error if there is to be none.

        `wait` and `advice` are what the service said: how long, and whether to retry at all.
        """
        most = error.retries if advice is None else MOST_RETRIES * advice
        if wait is None and isinstance(error, TemporaryError) and error.resets_at:
            wait = error.resets_at - time.time()
        now = time.monotonic()
        if not self._made:
            self._failing_since = now
        backoff = FIRST_PAUSE * 2.0**self._made * (1 - _JITTER * random.random())
        pause = 0 if wait == 0 else max(backoff, wait or 0)
        is_hopeless = wait is None and now - self._failing_since > _PATIENCE_SECONDS
        if self._made >= most or is_hopeless or pause > min(_LONGEST_PAUSE, self.deadline - now):
            raise error
        self._made += 1
        self._progress(f"{error.message}; retry {self._made} in {math.ceil(pause)} s")
        return pause
