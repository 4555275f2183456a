"""Fits the meta-learner and the bands on out-of-fold forecasts, and validates both in turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from hydroplug.contracts import (
    HOURS_PER_DAY,
    BaseForecasts,
    Floats,
    MetaLearner,
    PluginError,
    State,
)
from hydroplug.data.periods import MIN_TRAINING_DAYS
from hydroplug.learning.features import Mask
from hydroplug.learning.intervals import fit_bands
from hydroplug.learning.outlook import Bands, Outlook, tabulate
from hydroplug.learning.track_record import record_of, stretch_from
from hydroplug.registry import blame


def gather(
    forecasts: Sequence[Floats], spreads: Sequence[Floats], last_flow: Floats
) -> BaseForecasts:
    """The spread is that of the learner which sees the members differ most."""
    return BaseForecasts(np.column_stack(forecasts), last_flow, np.max(spreads, axis=0))


def combine(meta: MetaLearner, state: State, base: BaseForecasts, lowest_flow: float) -> Floats:
    with blame(meta):
        flows = np.asarray(meta.predict(state, base), dtype=np.float64).reshape(len(base.last_flow))
    if not np.isfinite(flows).all():
        raise PluginError(f"The meta-learner '{meta.name}' gave a forecast that is not finite.")
    return np.maximum(flows, lowest_flow)


def fit_meta_learner(
    meta: MetaLearner,
    base: BaseForecasts,
    flow: Floats,
    fold: np.ndarray,
    lowest_flow: float,
    seed: int,
) -> tuple[State, Floats]:
    """Its state, and its own out-of-fold forecasts: its fit to these rows would flatter it."""

    def fit(rows: Mask) -> State:
        with blame(meta):
            return meta.fit(base.take(rows), flow[rows], seed)

    out_of_fold = np.empty(len(flow))
    for number in np.unique(fold):
        held_out = fold == number
        out_of_fold[held_out] = combine(meta, fit(~held_out), base.take(held_out), lowest_flow)
    return fit(np.ones(len(flow), dtype=bool)), out_of_fold


@dataclass(frozen=True)
class Calibration:
    """A stack's out-of-fold outlook beside what happened."""

    outlook: Outlook
    came: xr.Dataset
    """As `what_came` gives it."""
    fold: np.ndarray
    """(issue, lead)."""
    days_late: int
    """Of the flow."""

    def bands(self, lead: int, without_fold: int | None = None) -> Bands:
        column = self.outlook.leads.index(lead)
        rows = np.isfinite(self.outlook.stack[:, column]) & (self.fold[:, column] != without_fold)
        flow, volume = (
            np.where(rows, self.came[name].sel(lead=lead), np.nan) for name in ("flow", "volume")
        )
        summed, delay = self.outlook.volume(lead), lead // HOURS_PER_DAY + self.days_late
        return Bands(
            flow=fit_bands(self.outlook.flow(lead), flow, delay),
            volume=fit_bands(summed, volume, delay)
            if np.isfinite(summed.forecast + volume).sum() >= MIN_TRAINING_DAYS // 2
            else None,
            members=int(np.median(self.outlook.members[rows, column])),
        )

    def validation_table(
        self, lead: int, lowest_flow: float, thresholds: Mapping[str, float]
    ) -> pd.DataFrame:
        """Each fold gets the bands that the other folds give."""
        outlook, column = self.outlook, self.outlook.leads.index(lead)
        rows, fold = np.isfinite(outlook.stack[:, column]), self.fold[:, column]
        tables = []
        for number in np.unique(fold[rows]):
            bands, held_out = self.bands(lead, number), rows & (fold == number)
            stretch = stretch_from(record_of(outlook, lead, bands), self.came, lead, bands)
            tables.append(
                tabulate(outlook, lead, held_out, bands, stretch, lowest_flow, thresholds)
            )
        return pd.concat(tables)
