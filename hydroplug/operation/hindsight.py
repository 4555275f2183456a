"""The forecasts that a morning's band learns from: the backtest's, and any since, made again."""

from collections.abc import Mapping, Sequence

import pandas as pd
import xarray as xr

from hydroplug.contracts import Cases
from hydroplug.data.cases import DAY, date_of_reading
from hydroplug.data.periods import in_period
from hydroplug.learning.adaptation import MEMORY_DAYS
from hydroplug.learning.features import Features
from hydroplug.learning.model import Stack
from hydroplug.learning.outlook import Stretch
from hydroplug.learning.track_record import TrackRecord, what_came

_LEAST_SHARE = 0.5
_FEW_DAYS = 14


def look_back(
    stack: Stack,
    stored: TrackRecord,
    months: Sequence[int],
    flow: xr.DataArray,
    cases: Cases,
    features: Features,
) -> tuple[Mapping[int, Stretch], list[str]]:
    """Each lead's stretch, and a remark if most of what it should come from is lacking."""
    remembered = _remembered(stack, cases, months)
    unrecorded = remembered.copy()
    for lead, rows in stored.items():
        unrecorded.loc[{"lead": lead}] &= ~cases.issues.isin(rows.index)
    # A volume needs the earlier leads of its issue day too.
    again = stack.track_record(stack.outlook(cases, remembered & unrecorded.any("lead"), features))
    record = {lead: stored.get(lead, rows).combine_first(rows) for lead, rows in again.items()}
    stretches = stack.stretches(record, what_came(flow, cases))

    lead = stack.recipe.leads[0]
    held = cases.issues[remembered.sel(lead=lead).values][-MEMORY_DAYS:].isin(record[lead].index)
    if len(held) <= _FEW_DAYS or held.mean() >= _LEAST_SHARE:
        return stretches, []
    return stretches, [
        f"The data gives a forecast for only {held.sum()} of the last {len(held)} days, so the band"
        " follows recent errors little. Keep the last 200 days of every source."
    ]


def _remembered(stack: Stack, cases: Cases, months: Sequence[int]) -> xr.DataArray:
    """The cases whose errors count on the last issue day. Those of training would flatter."""
    periods = stack.recipe.periods
    unseen = pd.Timestamp(periods.test[0]) if periods.test else pd.Timestamp(periods.train[1]) + DAY
    last = date_of_reading(cases.issues[-1], cases.days_late.flow)
    first = max(unseen, last - MEMORY_DAYS * DAY - pd.Timedelta(hours=max(stack.recipe.leads)))
    return in_period(cases, (first.date(), last.date()), tuple(months)) & stack.adapts
