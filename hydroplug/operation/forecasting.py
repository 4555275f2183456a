"""One morning's forecast, which says so if it is degraded or stale."""

import calendar
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path

import pandas as pd
import xarray as xr

from hydroplug.contracts import CONTROL, Cases, DataError, DaysLate, Notes, RecipeError, State
from hydroplug.data.basin import Basin
from hydroplug.data.cases import (
    DAY,
    build_cases,
    member_counts,
    newest_issue,
    uses_forecast,
    valid_date_of,
)
from hydroplug.data.loading import load_basin
from hydroplug.evaluation import with_observations
from hydroplug.learning.features import Features
from hydroplug.learning.model import Stack
from hydroplug.learning.outlook import Stretch
from hydroplug.learning.track_record import TrackRecord
from hydroplug.operation.hindsight import look_back
from hydroplug.operation.joining import in_training_shape
from hydroplug.operation.plausibility import doubts_about
from hydroplug.operation.stand_ins import StandIns
from hydroplug.recipe.method import STACK
from hydroplug.recipe.river import parse_day

OK, DEGRADED, STALE = "ok", "degraded", "stale"

_LONGEST_SILENCE = 366 * DAY
_RUNS_KEPT = 366 * DAY
"""Features of older runs would take most of the time, and are never used."""


def issue_forecast(
    stack: Stack,
    record: TrackRecord,
    reference: State,
    issue_date: date | str | None,
    chart: str | Path | None,
) -> pd.DataFrame:
    recipe, notes = stack.recipe, Notes()
    if recipe.data.days_late.model_dump() != reference["days_late"]:
        raise RecipeError(
            "data.days_late is fixed by the trained model. To change it, train again."
        )
    fresh = load_basin(recipe, notes, skip=["reforecast"])
    basin = in_training_shape(fresh, reference)
    issue = _issue_day(stack, basin, issue_date)
    leads = _leads_in_season(issue, recipe.leads, reference["months"])
    if basin.forecast is not None:
        basin = replace(basin, forecast=basin.forecast.sel(issue=slice(issue - _RUNS_KEPT, None)))
    cases = build_cases(basin, recipe.leads, recipe.data.days_late, until=issue)

    features = stack.features(cases)
    stretches, forgotten = look_back(
        stack, record, reference["months"], basin.flow, cases, features
    )
    table, completed, faults = _forecast(stack, basin, cases, features, stretches, reference, leads)
    faults += _missing_members(stack, cases, table)
    faults += doubts_about(fresh, completed, reference, stack.forcing)
    is_stale = issue_date is None and issue.date() < date.today()
    remarks = [*faults, *_context(stack, basin, issue, leads, issue_date is None), *forgotten]

    table = with_observations({stack.forcing.name: table}, basin.flow.to_series())
    statuses = [status for status, holds in ((DEGRADED, faults), (STALE, is_stale)) if holds]
    table = table.assign(status=" and ".join(statuses) or OK, remarks=" ".join(remarks))
    table.attrs = {"remarks": remarks, "warnings": notes.warnings}
    if chart is not None:
        from hydroplug.operation.fan_chart import draw_fan_chart

        draw_fan_chart(table, basin, recipe, Path(chart))
    return table


def _issue_day(stack: Stack, basin: Basin, given: date | str | None) -> pd.Timestamp:
    if given is None:
        issue = _newest_issue_day(stack, basin)
    else:
        try:
            issue = pd.Timestamp(parse_day(given)).normalize().tz_localize(None)
        except ValueError as error:
            raise RecipeError(f"The issue date {error}") from None
    first, last = basin.flow.indexes["date"][[0, -1]]
    if not first < issue <= last + _LONGEST_SILENCE:
        raise DataError(
            f"data.flow runs from {first:%Y-%m-%d} to {last:%Y-%m-%d}, so there is no forecast for"
            f" {issue:%Y-%m-%d}. Update it, or choose another issue date."
        )
    return issue


def _newest_issue_day(stack: Stack, basin: Basin) -> pd.Timestamp:
    """Data that is expected late but has come early doesn't make it tomorrow yet."""
    used = basin if uses_forecast(stack.forcing.needs) else Basin(basin.flow)
    today = max(pd.Timestamp(date.today()), newest_issue(used, DaysLate()))
    return min(newest_issue(used, stack.recipe.data.days_late), today)


def _leads_in_season(issue: pd.Timestamp, leads: tuple[int, ...], months: list[int]) -> list[int]:
    if in_season := [lead for lead in leads if valid_date_of(issue, lead).month in months]:
        return in_season
    raise DataError(
        f"The model knows only {', '.join(calendar.month_name[m] for m in months)}, so it"
        f" has no forecast for {issue:%Y-%m-%d}, in {calendar.month_name[issue.month]}. Choose"
        " another --issue-date, or train a model on that season."
    )


def _forecast(
    stack: Stack,
    basin: Basin,
    cases: Cases,
    features: Features,
    stretches: Mapping[int, Stretch],
    reference: State,
    leads: list[int],
) -> tuple[pd.DataFrame, Cases, list[str]]:
    """The backtest's own forecast if the inputs are whole, or else one from stand-ins.

    With it come the cases that it was made from, and a remark on each stand-in.
    """
    issue = cases.issues[-1]
    wanted = (cases.future["issue"] == issue) & cases.future["lead"].isin(leads)
    whole = stack.table(stack.outlook(cases, wanted, features), stretches)
    whole = whole[whole["model"] == STACK]
    if len(whole) == len(leads):
        return whole, cases, []
    stand_ins = StandIns(stack, basin, cases, stretches, reference)
    completed = stand_ins.variants[0]
    table = pd.concat([whole, stand_ins.forecast(wanted)]).drop_duplicates("lead_hours")
    if not (lost := [lead for lead in leads if lead not in table["lead_hours"].to_numpy()]):
        return table, completed, stand_ins.remarks
    lacking = _what_lacks(stack, completed, lost[0])
    fault = f"at {', '.join(map(str, lost))} h, since {lacking} is missing"
    if table.empty:
        raise DataError(f"There is no forecast for {issue:%Y-%m-%d} {fault}. Update the data.")
    return table, completed, [*stand_ins.remarks, f"There is no forecast {fault}."]


def _what_lacks(stack: Stack, cases: Cases, lead: int) -> str:
    if uses_forecast(stack.forcing.needs):
        due = [earlier for earlier in cases.forecast_leads if earlier <= lead]
        absent = cases.future["precipitation"].isel(issue=-1).sel(lead=due).isnull()
        if hours := _labels(absent.all(["member", "area"])):
            return f"the rain forecast for {hours} h"
        if areas := _labels(absent.all("member").any("lead")):
            return f"the rain forecast for the sub-area {areas}"
        if CONTROL in absent["member"] and absent.sel(member=CONTROL).any():
            return "the rain forecast's control member"
    for name, plan in cases.inputs.items():
        if "lead" in plan.dims and (hours := _labels(plan[-1].sel(lead=slice(lead)).isnull())):
            return f"the plan data.inputs.{name} for {hours} h"
    if cases.known["flow"].tail(issue=stack.recipe.lags).isnull().any():
        return f"the flow of some of the last {stack.recipe.lags} days"
    today = {name: feature.isel(issue=-1) for name, feature in stack.features(cases).items()}
    names = [name for name, feature in today.items() if feature.isnull().all()]
    return f"what '{names[0]}' is computed from" if names else "an input"


def _labels(holds: xr.DataArray) -> str:
    return ", ".join(map(str, holds[holds.dims[0]].values[holds.values]))


def _missing_members(stack: Stack, cases: Cases, table: pd.DataFrame) -> list[str]:
    if not uses_forecast(stack.forcing.needs):
        return []
    counts = member_counts(cases).isel(issue=-1)
    for lead in table["lead_hours"]:
        count, usual = int(counts.sel(lead=lead)), stack.bands(lead).members
        if 0 < count < usual:
            return [f"The forecast has only {count} of its {usual} members; the band is wider."]
    return []


def _context(
    stack: Stack, basin: Basin, issue: pd.Timestamp, leads: list[int], is_newest: bool
) -> list[str]:
    remarks = []
    if is_newest and issue.date() != date.today():
        remarks.append(f"The newest data gives the issue day {issue:%Y-%m-%d}, which is not today.")
    if len(leads) < len(stack.recipe.leads):
        remarks.append("Leads that fall outside the model's season are left out.")
    if issue.date() <= stack.recipe.periods.train[1]:
        remarks.append("The model was trained on this day, so this is no test of it.")
    if basin.synthetic:
        remarks.append("The data is synthetic.")
    return remarks
