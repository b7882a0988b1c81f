"""Deals consecutive steps of a program into lanes that can run at once."""

from __future__ import annotations

from dataclasses import dataclass, field
from operator import attrgetter

WORTH_A_THREAD = 1 << 18  # units of work: about what one more stage costs the event loop

_UNITS = attrgetter("units")


@dataclass(eq=False)
class _Lane:
    units: int = 0
    places: set[int] = field(default_factory=set)


class Round:
    """Up to `width` lanes that need nothing of each other, each with up to `cap` units of work."""

    def __init__(self, width: int, cap: int) -> None:
        self._width, self._cap, self._lanes = width, cap, list[_Lane]()

    def add(self, place: int, units: int, needs: set[int]) -> bool:
        """Return False if the step, which needs those at some places, must wait for a new round."""
        own = [lane for lane in self._lanes if not lane.places.isdisjoint(needs)]
        if not own and len(self._lanes) == self._width:
            own = [min(self._lanes, key=_UNITS)]
        is_too_long = bool(self._lanes) and units + sum(map(_UNITS, own)) > self._cap
        if is_too_long or sum(lane.units >= WORTH_A_THREAD for lane in own) > 1:
            return False
        self._lanes.append(_Lane(units, {place}))
        self._join([*own, self._lanes[-1]])
        return True

    def places(self) -> list[list[int]]:
        """Return each lane's, after joining any that is too short for a thread to another."""
        while len(shortest := sorted(self._lanes, key=_UNITS)[:2]) == 2:
            if shortest[0].units >= min(WORTH_A_THREAD, self._cap - shortest[1].units):
                break
            self._join(shortest)
        return [sorted(lane.places) for lane in self._lanes]

    def _join(self, lanes: list[_Lane]) -> None:
        *others, longest = sorted(lanes, key=lambda lane: len(lane.places))
        for lane in others:
            longest.units += lane.units
            longest.places |= lane.places
            self._lanes.remove(lane)
