"""An outlook: one stack's point forecasts by issue day and lead, and the table made from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import xarray as xr

from hydroplug.contracts import HOURS_PER_DAY, BaseForecasts, Cases, Floats, State
from hydroplug.data.cases import member_counts
from hydroplug.learning.features import Mask
from hydroplug.learning.intervals import (
    PROBABILITIES,
    Distribution,
    Situation,
    predict_bands,
    roughness_of,
)
from hydroplug.recipe.method import PERSISTENCE, STACK

SECONDS_PER_DAY = 86_400
FLOW_QUANTILES = {f"q{round(100 * p):02}_m3s": p for p in PROBABILITIES}
VOLUME_QUANTILES = {f"volume_q{round(100 * p):02}_m3": p for p in PROBABILITIES}

type Stretch = Mapping[str, Floats]
"""For `flow` and `volume`, the factor that recent errors give to each issue day's band."""


def chance_column(threshold: str) -> str:
    return f"p_above_{threshold}"


@dataclass(frozen=True)
class Outlook:
    """Arrays are (issue, lead), and NaN where a case is not forecast."""

    issues: pd.DatetimeIndex
    leads: tuple[int, ...]
    learners: tuple[str, ...]
    valid_dates: np.ndarray
    members: np.ndarray
    last_flow: Floats
    roughness: Floats
    base: Floats
    """With a third axis for the learners."""
    spread: Floats
    stack: Floats
    features: dict[int, Floats]
    """By lead, what the learners read: (issue, column)."""

    @classmethod
    def blank(
        cls, cases: Cases, columns: Mapping[int, Sequence[str]], learners: Sequence[str]
    ) -> Self:
        """`columns` names the features of each lead."""
        leads = tuple(columns)
        shape, flow = (len(cases.issues), len(leads)), cases.known["flow"].values
        return cls(
            cases.issues,
            leads,
            tuple(learners),
            by_issue_and_lead(cases.valid_dates, leads),
            by_issue_and_lead(member_counts(cases), leads),
            np.broadcast_to(flow[:, None], shape),
            np.broadcast_to(roughness_of(flow)[:, None], shape),
            np.full((*shape, len(learners)), np.nan),
            np.full(shape, np.nan),
            np.full(shape, np.nan),
            {lead: np.full((len(flow), len(columns[lead])), np.nan) for lead in leads},
        )

    def record(
        self, lead: int, rows: Mask, features: Floats, base: BaseForecasts, stack: Floats
    ) -> None:
        column = self.leads.index(lead)
        self.base[rows, column] = base.forecasts
        self.spread[rows, column] = base.spread
        self.stack[rows, column] = stack
        self.features[lead][rows] = features

    def flow(self, lead: int) -> Situation:
        return self._situation(
            lead, self.stack, self.last_flow, self.spread, self.base.std(axis=2), self.roughness
        )

    def volume(self, lead: int) -> Situation:
        """The same for the water that passes from the issue day up to the lead, in m3."""
        return self._situation(
            lead,
            self._accumulate(self.stack, self.last_flow),
            self._accumulate(self.last_flow, self.last_flow),
            self._accumulate(self.spread, np.zeros_like(self.spread)),
            self._accumulate(self.base.std(axis=2), np.zeros_like(self.spread)),
            self._accumulate(self.roughness, self.roughness),
        )

    def _situation(self, lead: int, *signs: Floats) -> Situation:
        forecast, persistence, spread, disagreement, roughness = (
            values[:, self.leads.index(lead)] for values in signs
        )
        return Situation(
            forecast, persistence, spread, disagreement, roughness, self.features[lead]
        )

    def _accumulate(self, flows: Floats, before: Floats) -> Floats:
        """Days that the leads skip are taken to lie on a straight line between their neighbours."""
        days = np.diff([0, *self.leads]) / HOURS_PER_DAY
        previous = np.column_stack([before[:, 0], flows[:, :-1]])
        flow_days = flows * (days + 1) / 2 + previous * (days - 1) / 2
        return np.asarray(np.cumsum(flow_days, axis=1) * SECONDS_PER_DAY)


@dataclass(frozen=True)
class Bands:
    """One lead's calibrated bands."""

    flow: State
    volume: State | None
    members: int
    """How many ensemble members the forecasts had that these were calibrated on."""

    def by_quantity(self) -> dict[str, State]:
        return {"flow": self.flow} | ({} if self.volume is None else {"volume": self.volume})


def tabulate(
    outlook: Outlook,
    lead: int,
    rows: Mask,
    bands: Bands,
    stretch: Stretch,
    lowest_flow: float,
    thresholds: Mapping[str, float],
    extremes: Sequence[Outlook] = (),
) -> pd.DataFrame:
    """Every model's rows for some cases of one lead.

    Where inputs were missing and had to be guessed, `extremes` holds the outlooks for a low and
    a high guess, and the distance between them widens the bands.
    """
    at = rows, outlook.leads.index(lead)
    # The error of an ensemble's mean grows as members go missing.
    shortage = np.ones(rows.sum())
    if bands.members:
        members = np.maximum(outlook.members[at], 1)
        shortage = np.sqrt(np.maximum((1 + 1 / members) / (1 + 1 / bands.members), 1))

    def distribution(
        quantity: str, central: Situation, others: list[Situation], lowest: float
    ) -> Distribution:
        shifts = [np.abs(other.forecast - central.forecast)[rows] for other in others]
        extra = np.nan_to_num(np.max(shifts, axis=0)) if shifts else np.zeros(rows.sum())
        trained = predict_bands(bands.by_quantity()[quantity], central.take(rows), lowest)
        return trained.widened(stretch[quantity][rows] * shortage, extra)

    flow = distribution(
        "flow", outlook.flow(lead), [other.flow(lead) for other in extremes], lowest_flow
    )
    of_stack = {name: flow.quantile(p) for name, p in FLOW_QUANTILES.items()}
    of_stack |= {
        chance_column(name): flow.chance_above(level) for name, level in thresholds.items()
    }
    if bands.volume is not None:
        least = lowest_flow * lead / HOURS_PER_DAY * SECONDS_PER_DAY
        others = [other.volume(lead) for other in extremes]
        volume = distribution("volume", outlook.volume(lead), others, least)
        of_stack["volume_m3"] = volume.centre
        of_stack |= {name: volume.quantile(p) for name, p in VOLUME_QUANTILES.items()}

    forecasts = dict(zip(outlook.learners, outlook.base[at].T, strict=True))
    forecasts |= {STACK: outlook.stack[at], PERSISTENCE: outlook.last_flow[at]}
    case = {
        "issue_date": outlook.issues[rows],
        "lead_hours": lead,
        "valid_date": outlook.valid_dates[at],
    }
    return pd.concat(
        pd.DataFrame(
            {"model": model, **case, "forecast_m3s": values, **(of_stack if model == STACK else {})}
        )
        for model, values in forecasts.items()
    )


def by_issue_and_lead(values: xr.DataArray, leads: Sequence[int]) -> np.ndarray:
    return values.sel(lead=list(leads)).transpose("issue", "lead").values
