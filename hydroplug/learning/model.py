"""The fitted model. The test period and tomorrow's forecast both go through it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from hydroplug.contracts import Cases, DataError, Floats, PluginError, State
from hydroplug.data.cases import complete
from hydroplug.learning.design import Design
from hydroplug.learning.features import Features, FeatureTable, compute_features, feature_of
from hydroplug.learning.outlook import Bands, Outlook, Stretch, by_issue_and_lead, tabulate
from hydroplug.learning.stacking import combine, gather
from hydroplug.learning.track_record import TrackRecord, record_of, stretch_from
from hydroplug.recipe import Recipe
from hydroplug.recipe.method import Forcing, LearnerEntry
from hydroplug.registry import blame


@dataclass(frozen=True)
class Stack:
    """One forcing's fitted indices, learners, meta-learner and bands.

    `state` holds `lowest_flow`, `indices` by name, and `leads`, each with `learners` by name,
    `meta_learner` and `bands`.
    """

    recipe: Recipe
    forcing: Forcing
    state: State

    @property
    def lowest_flow(self) -> float:
        return float(self.state["lowest_flow"])

    @property
    def adapts(self) -> bool:
        """Whether its bands follow its recent errors."""
        return self.bands(self.recipe.leads[0]).flow["adaptation"] is not None

    def bands(self, lead: int) -> Bands:
        return Bands(**self.state["leads"][str(lead)]["bands"])

    def features(self, cases: Cases) -> Features:
        return compute_features(self.forcing, self.state["indices"], cases, self.recipe.lags)

    def outlook(
        self, cases: Cases, wanted: xr.DataArray, features: Features | None = None
    ) -> Outlook:
        """Forecast those of the wanted cases (issue, lead) that have all their inputs."""
        learners = self.recipe.learners
        columns = columns_by_lead(self.recipe, self.state["leads"])
        outlook = Outlook.blank(cases, columns, [entry.name for entry in learners])
        possible = by_issue_and_lead(wanted & complete(cases, self.forcing.needs), outlook.leads)
        for lead, candidates in zip(outlook.leads, possible.T, strict=True):
            if not candidates.any():
                continue
            features = features or self.features(cases)
            fitted = self.state["leads"][str(lead)]
            table = FeatureTable.at(features, lead, candidates)
            tables = [
                _columns_of(entry, fitted["learners"][entry.name], table) for entry in learners
            ]
            usable = np.all([own.usable() for own in tables], axis=0)
            if not usable.any():
                continue
            rows = candidates.copy()
            rows[candidates] = usable
            last_flow = cases.known["flow"].values[rows]
            forecasts, spreads = zip(
                *(
                    self._predict(
                        entry, fitted["learners"][entry.name], own.take(usable), last_flow
                    )
                    for entry, own in zip(learners, tables, strict=True)
                ),
                strict=True,
            )
            base = gather(forecasts, spreads, last_flow)
            stack = combine(
                self.recipe.meta_learner, fitted["meta_learner"], base, self.lowest_flow
            )
            outlook.record(lead, rows, table.select(columns[lead]).values[usable], base, stack)
        return outlook

    def track_record(self, outlook: Outlook) -> TrackRecord:
        return {lead: record_of(outlook, lead, self.bands(lead)) for lead in outlook.leads}

    def stretches(self, record: TrackRecord, came: xr.Dataset) -> dict[int, Stretch]:
        return {
            lead: stretch_from(rows, came, lead, self.bands(lead)) for lead, rows in record.items()
        }

    def table(
        self, outlook: Outlook, stretches: Mapping[int, Stretch], extremes: Sequence[Outlook] = ()
    ) -> pd.DataFrame:
        """Every model's forecasts as rows, the stack's with bands, chances and volumes."""
        return pd.concat(
            tabulate(
                outlook,
                lead,
                np.isfinite(stack),
                self.bands(lead),
                stretches[lead],
                self.lowest_flow,
                self.recipe.data.thresholds,
                extremes,
            )
            for lead, stack in zip(outlook.leads, outlook.stack.T, strict=True)
        )

    def _predict(
        self, entry: LearnerEntry, fitted: State, table: FeatureTable, last_flow: Floats
    ) -> tuple[Floats, Floats]:
        design = Design.from_state(fitted["design"])
        inputs = design.inputs(table, last_flow)
        with blame(entry.plugin):
            predicted = entry.plugin.predict(fitted["learner"], inputs.features)
            predictions = np.asarray(predicted, dtype=np.float64).reshape(len(inputs.features))
        if not np.isfinite(predictions).all():
            raise PluginError(
                f"The learner '{entry.name}' gave a forecast that is not finite, with"
                f" {fitted['candidate']}. Narrow its `hyperparameters`."
            )
        flows = design.flows(predictions, inputs, self.lowest_flow)
        return inputs.mean(flows), inputs.spread(flows)


def columns_by_lead(recipe: Recipe, fitted: State) -> dict[int, list[str]]:
    """Every feature that some learner reads."""
    return {
        lead: sorted(
            {
                column
                for learner in fitted[str(lead)]["learners"].values()
                for column in learner["design"]["columns"]
            }
        )
        for lead in recipe.leads
    }


def _columns_of(entry: LearnerEntry, fitted: State, table: FeatureTable) -> FeatureTable:
    columns = fitted["design"]["columns"]
    if lacking := [column for column in columns if column not in table.columns]:
        raise DataError(
            f"The model was trained with the feature {lacking[0]}, which this data doesn't give."
            f" Supply the series and sub-areas that '{feature_of(lacking[0])}' had in training."
        )
    return table.select(columns, with_members=entry.members == "each")
