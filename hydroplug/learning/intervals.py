"""The calibrator that gives any stack its quantiles, from the errors of out-of-fold forecasts.

An error is modelled as a scale, which depends on the situation, times a draw from the scaled
errors of forecasts of a like size. So bands widen with the flow and with disagreement, take the
skew that errors have at low or at high flow, and can't cross. Recent errors stretch the scale.
"""

from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
import pandas as pd

from hydroplug.contracts import Floats, State
from hydroplug.learning.adaptation import Adaptation
from hydroplug.learning.design import Scaler
from hydroplug.learning.features import Mask

PROBABILITIES = (0.05, 0.25, 0.75, 0.95)

_LEVELS = np.linspace(0, 1, 201)
_SMALL_SHARE = 0.1
_MOST_CLASSES = 5
_CASES_PER_CLASS = 250
_HALF_LIFE_CASES = 4 * 365
_ROUGHNESS_DAYS = 60
_SIGN_PENALTY = 1.0
_PENALTY_PER_FEATURE = 35.0
"""Each feature's ridge penalty grows with their number, so that many count no more than few."""
_FEATURE_LIMIT = 3.0
"""In standard deviations: a record flood or drought can't make the scale run away."""
_ITERATIONS = 25


@dataclass(frozen=True)
class Situation:
    """What is known at issue about how hard each case is, in the forecast's unit."""

    forecast: Floats
    persistence: Floats
    spread: Floats
    """Between the ensemble's members."""
    disagreement: Floats
    """Between the learners."""
    roughness: Floats
    """How much the record has lately jumped about, as a noisy gauge or weir makes it."""
    features: Floats
    """(case, column): what the learners read, in any units."""

    def take(self, rows: Mask) -> Self:
        return type(self)(**{name: values[rows] for name, values in vars(self).items()})

    def signs_of_doubt(self) -> Floats:
        change = self.forecast - self.persistence
        rise, fall = np.maximum(change, 0), np.maximum(-change, 0)
        others = self.spread, self.disagreement, self.roughness
        return np.column_stack([np.abs(self.forecast), rise, fall, *others])


def roughness_of(daily_flow: Floats) -> Floats:
    """The typical size of the flow's second difference up to each day. Roots tame the floods."""
    bends = pd.Series(daily_flow).diff().diff().abs() ** 0.5
    return np.asarray(bends.rolling(_ROUGHNESS_DAYS, min_periods=1).mean().fillna(0) ** 2)


@dataclass(frozen=True)
class Distribution:
    """A predictive distribution for each of some cases."""

    centre: Floats
    scale: Floats
    shape: Floats
    """(case, level): quantiles of the scaled error, at evenly spaced probabilities from 0 to 1."""
    lowest: float

    def quantile(self, probability: float) -> Floats:
        return np.maximum(self.centre + self.scale * self._shape_at(probability), self.lowest)

    def chance_above(self, level: float) -> Floats:
        cases = zip((level - self.centre) / self.scale, self.shape, strict=True)
        below = np.array([np.interp(error, shape, _LEVELS) for error, shape in cases])
        return np.where(level < self.lowest, 1.0, 1 - below)

    def widened(self, factor: Floats, extra: Floats) -> Self:
        """`extra` is the half-width of the 5-95% range of a further, independent error."""
        half_width = (self._shape_at(0.95) - self._shape_at(0.05)) / 2
        scale = np.hypot(self.scale * factor, extra / np.where(half_width > 0, half_width, 1))
        return type(self)(self.centre, scale, self.shape, self.lowest)

    def _shape_at(self, probability: float) -> Floats:
        return _between(np.array(probability), _LEVELS, self.shape.T)


def fit_bands(daily: Situation, observed: Floats, delay: int) -> State:
    """There is a case for each day, whose error, if it has one, is known `delay` days later.

    Later ones count more, as forecasts and gauges change.
    """
    verified = np.isfinite(observed - daily.forecast)
    situation = daily.take(verified)
    errors = observed[verified] - situation.forecast
    signs = situation.signs_of_doubt()
    scaling = {
        "offsets": np.where(signs.any(axis=0), _SMALL_SHARE * signs.mean(axis=0), 1.0),
        "feature_scaler": asdict(Scaler.fit(situation.features, "standard")),
    }
    features = situation.features.shape[1]
    penalties = np.repeat(
        [0, _SIGN_PENALTY, _PENALTY_PER_FEATURE * features], [1, signs.shape[1], features]
    )
    size = np.abs(errors) + 1e-3 * (np.abs(errors).mean() or 1e-6)
    terms = _terms(situation, scaling)
    weights = _fit_log_scale(terms, size, penalties)
    scaled = errors / np.exp(terms @ weights)
    count = min(max(len(errors) // _CASES_PER_CLASS, 1), _MOST_CLASSES)
    classes = np.array_split(np.argsort(situation.forecast, kind="stable"), count)
    class_forecasts = np.array([np.median(situation.forecast[rows]) for rows in classes])

    adaptation = Adaptation.fit(delay, class_forecasts, [scaled[rows] for rows in classes])
    by_day = np.full(len(observed), np.nan)
    by_day[verified] = scaled
    # The stretch has a noise of its own, for which the shapes must allow.
    scaled /= adaptation.stretch(daily.forecast, by_day)[verified]

    recency = 0.5 ** (np.arange(len(errors))[::-1] / _HALF_LIFE_CASES)
    shapes = [
        np.quantile(scaled[rows], _LEVELS, weights=recency[rows], method="inverted_cdf")
        for rows in classes
    ]
    return scaling | {
        "weights": weights,
        "class_forecasts": class_forecasts,
        "shapes": np.array(shapes),
        "adaptation": asdict(adaptation),
    }


def predict_bands(state: State, situation: Situation, lowest: float) -> Distribution:
    shape = _between(situation.forecast, state["class_forecasts"], state["shapes"])
    return Distribution(situation.forecast, scale_of(state, situation), shape, lowest)


def scale_of(state: State, situation: Situation) -> Floats:
    return np.asarray(np.exp(_terms(situation, state) @ state["weights"]))


def stretch_of(state: State, forecast: Floats, scale: Floats, observed: Floats) -> Floats:
    """The factor by which each day's band is to be widened, given a case for each day."""
    if state["adaptation"] is None:
        return np.ones(len(forecast))
    return Adaptation(**state["adaptation"]).stretch(forecast, (observed - forecast) / scale)


def _between(at: Floats, knots: Floats, rows: Floats) -> Floats:
    """The rows, one for each knot, interpolated; beyond the knots, the first or the last."""
    position = np.interp(np.nan_to_num(at), knots, np.arange(len(knots)))
    before, after = np.floor(position).astype(int), np.ceil(position).astype(int)
    share = (position - before)[..., None]
    return np.asarray(rows[before] * (1 - share) + rows[after] * share)


def _terms(situation: Situation, scaling: State) -> Floats:
    signs = np.log1p(situation.signs_of_doubt() / scaling["offsets"])
    features = Scaler(**scaling["feature_scaler"]).apply(situation.features)
    limited = features.clip(-_FEATURE_LIMIT, _FEATURE_LIMIT)
    return np.column_stack([np.ones(len(signs)), signs, limited])


def _fit_log_scale(terms: Floats, size: Floats, penalties: Floats) -> Floats:
    """A gamma regression with a log link, by Fisher scoring."""
    solve = np.linalg.solve(terms.T @ terms + np.diag(penalties), terms.T)
    weights = solve @ np.log(size)
    for _ in range(_ITERATIONS):
        fitted = terms @ weights
        weights = solve @ (fitted + np.minimum(size / np.exp(fitted) - 1, 10))
    return np.asarray(weights)
