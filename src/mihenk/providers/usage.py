"""What calls to a model have spent. It stands apart as every review has it, with a model or not."""

from typing import NamedTuple


class Usage(NamedTuple):
    input_tokens: int = 0  # all of the prompt, the cached part included
    output_tokens: int = 0
    cached_input_tokens: int = 0
    cost_usd: float | None = 0.0  # None when the price is unknown

    def plus(self, other: "Usage") -> "Usage":
        costs = (self.cost_usd, other.cost_usd)
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_input_tokens + other.cached_input_tokens,
            None if None in costs else sum(filter(None, costs), 0.0),
        )
