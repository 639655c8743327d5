"""Where things go in the plots of effects. Positions are percentages, so that a plot fits any width."""

import math
from collections.abc import Iterable, Sequence

from orienteer.effects.replies import Point

_MARGIN = 0.06


class Axis:
    """Spans some numbers, from 0 to 100 or, if `upward`, from 100 to 0."""

    def __init__(self, numbers: Iterable[float | None], upward: bool = False) -> None:
        known = [number for number in numbers if number is not None]
        margin = _MARGIN * (max(known) - min(known)) or 1
        self._low, self._high, self._upward = min(known) - margin, max(known) + margin, upward

    def __call__(self, number: float) -> float:
        share = (number - self._low) / (self._high - self._low)
        return round(100 * (1 - share if self._upward else share), 2)

    def ticks(self, scale: float = 1) -> list[tuple[float, str]]:
        """The positions of a few round numbers, each with its text, which is `scale` times the number."""
        low, high = self._low * scale, self._high * scale
        power = math.floor(math.log10((high - low) / 5))
        step = next(size * 10.0**power for size in (1, 2, 5, 10) if (high - low) / (size * 10.0**power) < 5)
        digits = max(-math.floor(math.log10(step)), 0)
        numbers = [step * at for at in range(math.ceil(low / step), math.floor(high / step) + 1)]
        return [(self(number / scale), f"{number:z,.{digits}f}".replace("-", "\u2212")) for number in numbers]


def line(curve: Sequence[Point], across: Axis, up: Axis) -> str:
    return " ".join(f"{across(point['value'])},{up(point['estimate'])}" for point in curve)


def band(curve: Sequence[Point], across: Axis, up: Axis) -> str:
    """The outline of the intervals: along their lower ends, and back along the upper."""
    ends = [(point, 0) for point in curve] + [(point, 1) for point in reversed(curve)]
    return " ".join(f"{across(point['value'])},{up(point['interval'][end])}" for point, end in ends)
