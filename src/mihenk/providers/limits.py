"""Holding the look-ups of one conversation to its limits, and keeping a record of them."""

from hashlib import sha256

from mihenk.providers.base import Limits, Lookup

ANSWER_NOW = (
    "The limit on look-ups is reached. Give your final answer now, from what you have read."
)
# A model that is asked for its answer may first try a tool again.
SPARE_TURNS = 3


class Meter:
    def __init__(self, limits: Limits | None) -> None:
        self.lookups: list[Lookup] = []
        self.is_capped = False
        self._limits = limits
        self._turns = self._bytes = 0

    def begin_turn(self, cost_usd: float | None) -> None:
        """The model calls tools again, and the conversation has cost this much."""
        self._turns += 1
        if limits := self._limits:
            is_dear = cost_usd is not None and cost_usd >= limits.cost_usd
            self.is_capped |= is_dear or self._turns > limits.turns

    def within_limit(self, result: str) -> str:
        """The result, or the whole lines of it that there is room for."""
        data = result.encode(errors="replace")
        room = self._limits.read_bytes - self._bytes if self._limits else len(data)
        self._bytes += len(data)
        if len(data) <= room:
            return result
        self.is_capped = True
        lines = data[:room].rpartition(b"\n")[0].decode()
        return f"{lines}\n(The rest is cut off.) {ANSWER_NOW}".lstrip()


def digest_of(result: str) -> str:
    return sha256(result.encode(errors="replace")).hexdigest()
