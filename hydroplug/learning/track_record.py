"""What a stack has forecast so far, and the stretch that its errors give to later bands."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr

from hydroplug.contracts import Cases
from hydroplug.data.cases import on_valid_dates
from hydroplug.learning.intervals import scale_of, stretch_of
from hydroplug.learning.outlook import SECONDS_PER_DAY, Bands, Outlook, Stretch

type TrackRecord = Mapping[int, pd.DataFrame]
"""By lead and issue day: each quantity's forecast, and the scale that its error was given."""

COLUMNS = ["flow", "flow_scale", "volume", "volume_scale"]


def what_came(flow: xr.DataArray, cases: Cases) -> xr.Dataset:
    """The observed `flow` and `volume` of each case (issue, lead)."""
    daily = on_valid_dates(flow, cases)
    volume = daily.cumsum("lead", skipna=False) * SECONDS_PER_DAY
    return xr.Dataset({"flow": daily, "volume": volume})


def record_of(outlook: Outlook, lead: int, bands: Bands) -> pd.DataFrame:
    situations = {"flow": outlook.flow(lead), "volume": outlook.volume(lead)}
    rows = np.isfinite(situations["flow"].forecast)
    columns = {}
    for name, state in bands.by_quantity().items():
        situation = situations[name].take(rows)
        columns[name] = situation.forecast
        columns[f"{name}_scale"] = scale_of(state, situation)
    return pd.DataFrame(columns, outlook.issues[rows]).reindex(columns=COLUMNS)


def stretch_from(record: pd.DataFrame, came: xr.Dataset, lead: int, bands: Bands) -> Stretch:
    daily = record.reindex(came.indexes["issue"])
    return {
        name: stretch_of(
            state,
            daily[name].to_numpy(),
            daily[f"{name}_scale"].to_numpy(),
            came[name].sel(lead=lead).values,
        )
        for name, state in bands.by_quantity().items()
    }
