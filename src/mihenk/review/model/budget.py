"""What a review may spend: the estimate that the user agrees to, and each conversation's limits."""

from collections.abc import Sequence

from mihenk.config.settings import Settings
from mihenk.errors import MihenkError
from mihenk.providers.base import Limits, Provider, Request
from mihenk.review.model.pieces import BYTES_PER_TOKEN, tokens_in
from mihenk.review.model.reply import MOST_FINDINGS
from mihenk.review.options import Options

_REPLY_TOKENS = 2000
_TURN_TOKENS = 200  # what a model says to make its calls
_TOOL_TOKENS = 1200  # the descriptions of the tools, and the schema
_VERIFIERS_SHARE = 0.4  # of `review.max_cost_usd`, which the first conversation must leave


class Budget:
    def __init__(self, provider: Provider, settings: Settings, options: Options) -> None:
        self.notices: list[str] = []
        self._provider, self._settings, self._options = provider, settings, options
        self._agreed: float = settings["review.confirm_cost_usd"]
        self._planned = 0.0  # for the first requests, without their look-ups

    def limited(self, request: Request, extra_usd: float | None = None) -> Request:
        """With limits on its look-ups, which must also fit the model's context."""
        provider, turns = self._provider, self._settings["review.max_turns"]
        free = provider.context_tokens - provider.reply_tokens - _tokens(request) - _TOOL_TOKENS
        room = round(max(free - turns * _TURN_TOKENS, free / 2, 0) * BYTES_PER_TOKEN)
        if extra_usd is None:
            extra_usd = self._first_share(self._settings["review.max_cost_usd"])
        read_bytes = min(self._settings["review.max_read_bytes"], room)
        dollars = self._plain(request) + extra_usd
        return request._replace(limits=Limits(turns, read_bytes, dollars))

    def agreed(self, requests: Sequence[Request]) -> Sequence[Request]:
        """The requests, once their cost is agreed to. Raises if it is not."""
        self._provider.credential()  # nobody should be asked about a call that cannot be made
        self._planned = sum(map(self._plain, requests))
        cost = self._planned + sum(map(self._extra, requests))
        if cost <= self._agreed or (answer := self._options.approve_cost(cost)):
            self._agreed = max(self._agreed, cost)
            return requests
        hint = "Pass --yes, or raise review.confirm_cost_usd."
        if answer is not None or self._planned > self._agreed:
            raise MihenkError(f"the model was not asked: it could cost about ${cost:.2f}", hint)
        self.notices.append(
            f"look-ups were cut short to keep the review near ${self._agreed:.2f}; in full it "
            f"could cost about ${cost:.2f}. {hint}"
        )
        each = self._first_share((self._agreed - self._planned) / len(requests))
        return [self.limited(request, each) for request in requests]

    def for_verifiers(
        self, requests: Sequence[Request], parts: int, spent: float | None
    ) -> Sequence[Request]:
        """The first of the requests that what is left can pay for, each with its share of that.

        A reviewer's last turn and its answer come on top of its limit. The verifiers keep their
        share even so, or a large change, whose turns are dear, would never be verified.
        """
        extra = min(parts * self._settings["review.max_cost_usd"], self._agreed - self._planned)
        left, paid = max(self._planned + extra - (spent or 0), extra * _VERIFIERS_SHARE), []
        for request in requests:
            if (cost := self._plain(request)) and cost > left:
                break
            left -= cost
            paid.append(request)
        return [self.limited(request, left / len(paid)) for request in paid]

    def _first_share(self, dollars: float) -> float:
        return dollars * (1 - _VERIFIERS_SHARE * bool(self._settings["review.verify"]))

    def _plain(self, request: Request) -> float:
        return self._provider.estimate_cost(_tokens(request), _REPLY_TOKENS) or 0.0

    def _extra(self, request: Request) -> float:
        """What look-ups and verification add, if every conversation runs to its limits."""
        if not (limits := request.limits):
            return 0.0
        first = _tokens(request) + _TOOL_TOKENS
        last = first + round(limits.read_bytes / BYTES_PER_TOKEN)
        cached = limits.turns * (first + last) // 2  # each turn repeats those before it
        said = _REPLY_TOKENS + limits.turns * _TURN_TOKENS
        whole = self._provider.estimate_cost(last + cached, said, cached) or 0.0
        conversations = 1 + MOST_FINDINGS * bool(self._settings["review.verify"])
        cap: float = self._settings["review.max_cost_usd"]
        return min(cap, conversations * whole - self._plain(request))


def _tokens(request: Request) -> int:
    return tokens_in(request.system + request.prompt)
