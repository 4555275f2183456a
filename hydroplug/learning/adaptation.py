"""Stretches or shrinks a band by how the recent errors compare with those that it expected.

No fit can foresee a new weir, a better rain forecast or a run of quiet years. The errors show them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hydroplug.contracts import Floats

MEMORY_DAYS = 180

_HALF_LIFE_DAYS = 60
_LARGEST_SIZE = 4.0
"""In scales: one flood or mistyped reading can't hold the band wide for months."""
_LEAST_STRETCH = 0.5


@dataclass(frozen=True)
class Adaptation:
    """Its arguments have a case for each day, and errors in units of their scale."""

    delay: int
    """The days from a forecast's issue to the morning on which its error is known."""
    class_forecasts: Floats
    usual_sizes: Floats
    """By class, so that the small errors of every dry season don't narrow the band of its end."""

    @classmethod
    def fit(cls, delay: int, class_forecasts: Floats, errors_by_class: list[Floats]) -> Self:
        usual_sizes = np.array([_sizes(errors).mean() for errors in errors_by_class])
        return cls(delay, class_forecasts, usual_sizes)

    def stretch(self, forecast: Floats, errors: Floats) -> Floats:
        """Each day's factor, from the errors known by then. A missing one counts as usual."""
        usual = np.interp(forecast, self.class_forecasts, self.usual_sizes)
        excess = np.nan_to_num(_sizes(errors) - usual) / (self.usual_sizes.mean() or 1)
        weights = 0.5 ** (np.arange(MEMORY_DAYS) / _HALF_LIFE_DAYS)
        recent = np.convolve(excess, np.pad(weights / weights.sum(), (self.delay, 0)))
        return np.maximum(1 + recent[: len(errors)], _LEAST_STRETCH)


def _sizes(errors: Floats) -> Floats:
    return np.minimum(np.abs(errors), _LARGEST_SIZE)
