"""A bad morning's missing inputs, each replaced by a best guess, a low one and a high one.

The forecast uses the best guesses. How far the others move it widens its band.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr

from hydroplug.contracts import HOURS_PER_DAY, Cases, DataError, State, area_mean
from hydroplug.data.basin import Basin
from hydroplug.data.cases import DAY, as_it_arrives, date_of_reading, member_counts, uses_forecast
from hydroplug.learning.model import Stack
from hydroplug.learning.outlook import Stretch
from hydroplug.learning.targets import Target
from hydroplug.recipe.method import STACK

MAX_MISSING_DAYS = 3
MAX_RUN_AGE_DAYS = 2

type Guesses = tuple[float, float, float]
"""Best, low and high."""


class StandIns:
    """Completes the last issue day of some cases, or says what is missing for too long."""

    def __init__(
        self,
        stack: Stack,
        basin: Basin,
        cases: Cases,
        stretches: Mapping[int, Stretch],
        reference: State,
    ) -> None:
        self._stack, self._basin, self._given, self._reference = stack, basin, cases, reference
        self._issue, self._stretches = cases.issues[-1], stretches
        self.variants = [
            replace(
                cases,
                known=cases.known.copy(deep=True),
                future=cases.future.copy(deep=True),
                inputs=cases.inputs.copy(deep=True),
            )
            for _ in range(3)
        ]
        """The cases with the best, the low and the high guesses."""
        self.remarks: list[str] = []
        needs = stack.forcing.needs
        if uses_forecast(needs):
            self._use_older_run()
        if "weather" in needs:
            self._fill_weather()
        for name in cases.inputs.data_vars if "inputs" in needs else ():
            self._fill_input(str(name))
        self._fill_flow()

    def forecast(self, wanted: xr.DataArray) -> pd.DataFrame:
        differing = self.variants if self.remarks else self.variants[:1]
        best, *extremes = (self._stack.outlook(cases, wanted) for cases in differing)
        table = self._stack.table(best, self._stretches, extremes)
        return table[table["model"] == STACK]

    def _use_older_run(self) -> None:
        assert self._basin.forecast is not None
        today = {"issue": self._issue}
        revision = np.nan_to_num(self._reference["forecast"]["revision"])
        for age in range(1, MAX_RUN_AGE_DAYS + 1):
            late = self._given.days_late.forecast + age
            runs = as_it_arrives(self._basin.forecast, self._stack.recipe.leads, late)
            older = runs.reindex(issue=[self._issue]).sel(today)
            lacking = member_counts(self.variants[0]).sel(today) == 0
            on_offer = older["precipitation"].notnull().any(["member", "area"])
            replaceable = lacking & on_offer
            leads = [lead for lead in self._given.forecast_leads if replaceable.sel(lead=lead)]
            if not leads:
                continue
            for cases, side in zip(self.variants, (0, -1, 1), strict=True):
                guess = older.sel(lead=leads)
                guess["precipitation"] = _shifted_rain(
                    guess["precipitation"], side * age * revision
                )
                cases.future.loc[today | {"lead": leads}] = guess
            self.remarks.append(
                f"The rain forecast is missing at {', '.join(map(str, leads))} h; the run from"
                f" {age} d earlier stands in."
            )

    def _fill_weather(self) -> None:
        known, late = self._given.known, self._given.days_late.weather
        record = area_mean(known["precipitation"]).to_series()
        for issue in self._missing_days(record, "weather", late):
            day = date_of_reading(issue, late)
            guesses, source = self._guess_rain(day, record)
            self._set("known", "precipitation", issue, guesses)
            self.remarks.append(f"The rain of {day:%Y-%m-%d} is missing; {source} stands in.")

    def _guess_rain(self, day: pd.Timestamp, record: pd.Series[float]) -> tuple[Guesses, str]:
        future = self._given.future
        if "precipitation" in future:
            forecast = future["precipitation"].sel(issue=day, lead=HOURS_PER_DAY)
            miss = self._reference["forecast"]["miss"]
            if forecast.notnull().any() and np.isfinite(miss):
                rain = area_mean(forecast.mean("member"))
                best, low, high = (float(_shifted_rain(rain, side * miss)) for side in (0, -1, 1))
                return (best, low, high), "its forecast"
        return (record.mean(), 0.0, float(record.quantile(0.95))), "the record's mean"

    def _fill_input(self, name: str) -> None:
        series, late = self._given.inputs[name], self._given.days_late.inputs
        if "lead" in series.dims:
            if series.sel(issue=self._issue).isnull().all():
                raise DataError(
                    f"data.inputs.{name} has no plan issued on {self._issue:%Y-%m-%d}. Supply it."
                )
            return
        record = series.to_series()
        for age, issue in enumerate(self._missing_days(record, f"inputs.{name}", late), start=1):
            self._set("inputs", name, issue, _carried_forward(record, age))
            self.remarks.append(
                f"{name} of {date_of_reading(issue, late):%Y-%m-%d} is missing;"
                " its last reading stands in."
            )

    def _fill_flow(self) -> None:
        record, late = self._given.known["flow"].to_series(), self._given.days_late.flow
        missing = self._missing_days(record, "flow", late)
        self._bridge_gaps(
            record, late, max(self._stack.recipe.lags, MAX_MISSING_DAYS) + len(missing)
        )
        for age, issue in enumerate(missing, start=1):
            day = date_of_reading(issue, late)
            own = self._own_forecast(day) if not late else None
            self._set("known", "flow", issue, own or _carried_forward(record, age))
            source = "the model's forecast of it" if own else "the last reading"
            self.remarks.append(f"The flow of {day:%Y-%m-%d} is missing; {source} stands in.")

    def _bridge_gaps(self, record: pd.Series[float], late: int, days: int) -> None:
        """A short gap among the lags has a reading on either side."""
        before, after = record.ffill(limit=MAX_MISSING_DAYS), record.bfill(limit=MAX_MISSING_DAYS)
        between = record.interpolate(limit_area="inside")
        for issue in record.index[record.isna() & before.notna() & after.notna()]:
            if self._issue - issue < days * DAY:
                low, high = sorted((before[issue], after[issue]))
                self._set("known", "flow", issue, (between[issue], low, high))
                self.remarks.append(
                    f"The flow of {date_of_reading(issue, late):%Y-%m-%d} is missing,"
                    " and is interpolated."
                )

    def _own_forecast(self, day: pd.Timestamp) -> Guesses | None:
        future = self._given.future
        rows = self.forecast((future["issue"] == day) & (future["lead"] == HOURS_PER_DAY))
        if rows.empty:
            return None
        best, low, high = rows.iloc[0][["forecast_m3s", "q05_m3s", "q95_m3s"]]
        return best, low, high

    def _missing_days(
        self, record: pd.Series[float], key: str, late: int
    ) -> Sequence[pd.Timestamp]:
        """The issue days since the last one that brought a reading."""
        last = record.last_valid_index()
        missing = list(record.index if last is None else record.index[record.index > last])
        if last is None or len(missing) > MAX_MISSING_DAYS:
            raise DataError(
                f"data.{key} is missing from {date_of_reading(missing[0], late):%Y-%m-%d} to"
                f" {date_of_reading(self._issue, late):%Y-%m-%d}, and at most {MAX_MISSING_DAYS}"
                f" days can be bridged. Update it to get a forecast for {self._issue:%Y-%m-%d}."
            )
        return missing

    def _set(self, part: str, name: str, issue: pd.Timestamp, guesses: Guesses) -> None:
        for cases, guess in zip(self.variants, guesses, strict=True):
            getattr(cases, part)[name].loc[{"issue": issue}] = guess


def _shifted_rain(rain: xr.DataArray, shift: float) -> xr.DataArray:
    return (rain.clip(min=0) ** 0.5 + shift).clip(min=0) ** 2


def _carried_forward(record: pd.Series[float], days: int) -> Guesses:
    """The last reading, and the range in which nine in ten changes over so many days end."""
    daily = np.asarray(record, np.float64)
    readings = daily[np.isfinite(daily)]
    target = Target.fit("log_ratio", readings)
    changes = target.encode(daily[days:], daily[:-days])
    low, high = target.decode(np.nanquantile(changes, [0.05, 0.95]), readings[-1:])
    return readings[-1], max(float(low), min(float(readings.min()), 0.0)), high
