"""Decides when a kept operand travels with a request, although no node has asked for it."""

from __future__ import annotations

_MOST_IN_A_ROW = 63


class Misses:
    """Behind a round-robin balancer, the repeat of a miss always reaches the next node.

    The node that lacks the operand would then never get it. So each further miss doubles the
    number of requests that carry it, until they have gone all the way round.
    """

    def __init__(self) -> None:
        self._to_carry = self._after_next_miss = self._requests_without = 0

    def note(self) -> None:
        if self._requests_without > _MOST_IN_A_ROW:  # the last miss was of another time
            self._after_next_miss = 0
        self._to_carry, self._requests_without = self._after_next_miss, 0
        self._after_next_miss = min(2 * self._after_next_miss + 1, _MOST_IN_A_ROW)

    def next_request_carries(self) -> bool:
        carries = self._to_carry > 0
        self._to_carry -= carries
        self._requests_without += not carries
        return carries
