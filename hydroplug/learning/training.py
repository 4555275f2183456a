"""Trains one stack. It knows no concrete component, and is never shown the test period."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import xarray as xr

from hydroplug.contracts import (
    BaseForecasts,
    Candidate,
    Cases,
    DataError,
    Floats,
    Notes,
    Pairs,
    Space,
    State,
    Training,
)
from hydroplug.data.basin import Basin
from hydroplug.data.cases import (
    as_it_arrives,
    build_cases,
    complete,
    on_valid_dates,
    outcome_of,
    with_observed_future,
)
from hydroplug.data.periods import assign_folds, in_period, known_by, last_training_day
from hydroplug.learning.examples import Material, choose_examples
from hydroplug.learning.features import FeatureTable, Mask, cases_by_index, compute_features
from hydroplug.learning.model import Stack, columns_by_lead
from hydroplug.learning.outlook import Outlook, by_issue_and_lead
from hydroplug.learning.search import Search
from hydroplug.learning.seeds import derive_seed
from hydroplug.learning.stacking import Calibration, fit_meta_learner, gather
from hydroplug.learning.track_record import what_came
from hydroplug.learning.tuning import Tuning
from hydroplug.recipe import Recipe
from hydroplug.recipe.method import Forcing, IndexEntry
from hydroplug.registry import blame

type Remember = Callable[[object, Callable[[], State]], State]
"""Returns the result that was saved for these inputs, or else computes and saves it."""


@dataclass(frozen=True)
class TrainingSet:
    """A river up to the end of the training period, shared by every forcing."""

    recipe: Recipe
    basin: Basin
    cases: Cases
    outcome: xr.Dataset
    folds: xr.DataArray

    @classmethod
    def of(cls, recipe: Recipe, whole: Basin) -> Self:
        periods = recipe.periods
        basin = known_by(whole, last_training_day(recipe))
        if not basin.flow.size:
            raise DataError("data.flow has no day in periods.train. Choose a period inside it.")
        last_day = basin.flow.indexes["date"][-1]
        cases = build_cases(basin, recipe.leads, recipe.data.days_late, until=last_day)
        outcome = outcome_of(basin, cases).where(in_period(cases, periods.train, periods.months))
        usable = complete(cases, recipe.needs) & outcome["flow"].notnull()
        usable &= cases.future["lead"].isin(recipe.leads)
        return cls(
            recipe, basin, cases, outcome, assign_folds(cases, usable, recipe.folds, periods.months)
        )

    @cached_property
    def lowest_flow(self) -> float:
        """Forecasts go below zero only as far as the record does, as computed inflow can."""
        return min(float(self.basin.flow.min()), 0.0)

    def for_index(self, index: IndexEntry, cases: Cases, notes: Notes) -> Training:
        recipe, reforecast = self.recipe, self.basin.reforecast
        seed = derive_seed(recipe.seed, "index", index.name)
        if reforecast is not None:
            late = recipe.data.days_late.forecast
            reforecast = as_it_arrives(reforecast, recipe.leads, late)

        def minimize(space: Space, loss: Callable[[Sequence[Candidate]], Floats]) -> Candidate:
            def blamed_loss(candidates: Sequence[Candidate]) -> Floats:
                with blame(index.plugin):
                    return loss(candidates)

            return Search(space, blamed_loss).run(recipe.optimizer, seed)

        first, last = map(pd.Timestamp, (recipe.periods.train[0], last_training_day(recipe)))
        return Training(
            cases=cases,
            outcome=self.outcome,
            folds=self.folds,
            period=(first, last),
            months=recipe.periods.months,
            reforecast=reforecast,
            minimize=minimize,
            rng=np.random.default_rng(seed),
            notes=notes,
        )


class StackTrainer:
    """Fits a forcing's indices, offers its learners' jobs, and stacks their results."""

    def __init__(
        self, data: TrainingSet, forcing: Forcing, notes: Notes, remember: Remember
    ) -> None:
        self._data, self._recipe, self.forcing = data, data.recipe, forcing
        self._indices = self._fit_indices(notes, remember)
        self._features = compute_features(forcing, self._indices, data.cases, data.recipe.lags)
        self._observed: tuple[Cases, Mapping[str, xr.DataArray]] | None = None
        wants_observed = any(entry.rain != "forecast" for entry in data.recipe.learners)
        if wants_observed and data.basin.weather is not None and self._has_future_rain():
            cases = with_observed_future(data.basin, data.cases)
            self._observed = (
                cases,
                compute_features(forcing, self._indices, cases, data.recipe.lags),
            )
        self._validated: dict[int, Mask] = {}
        self._out_of_fold: dict[int, tuple[BaseForecasts, Floats]] = {}
        self._leads: dict[str, State] = {}

    def jobs(self, lead: int) -> dict[str, Tuning]:
        """By learner."""
        recipe, data = self._recipe, self._data
        rows = np.isfinite(_at(data.outcome["flow"], lead))
        label = f"The forcing '{self.forcing.name}' at {lead} h"
        validated, examples = choose_examples(self._material(lead, rows), recipe.learners, label)
        self._validated[lead] = rows.copy()
        self._validated[lead][rows] = validated
        tuned = recipe.tuned.get(self.forcing.name, {})
        jobs = {}
        for entry in recipe.learners:
            found = tuned.get(entry.name, {}).get(lead, {})
            space, fixed = entry.search_space()
            fixed = {**found, **fixed}
            space = {name: dimension for name, dimension in space.items() if name not in fixed}
            jobs[entry.name] = Tuning(
                entry,
                space,
                fixed,
                *examples[entry.name],
                pairs=self._pairs(lead),
                lowest_flow=data.lowest_flow,
                optimizer=recipe.optimizer,
                fitness=recipe.fitness,
                seed=derive_seed(recipe.seed, "learner", entry.name, lead),
            )
        return jobs

    def accept(self, lead: int, results: Mapping[str, State]) -> None:
        """Take one lead's results, by learner, and fit its meta-learner on them."""
        pairs, rows = self._pairs(lead), self._validated[lead]
        ordered = [results[entry.name] for entry in self._recipe.learners]
        base = gather(
            [r["forecast"] for r in ordered], [r["spread"] for r in ordered], pairs.last_flow
        )
        meta_state, out_of_fold = fit_meta_learner(
            self._recipe.meta_learner,
            base,
            pairs.observed,
            _at(self._data.folds, lead)[rows],
            self._data.lowest_flow,
            self._recipe.seed,
        )
        self._out_of_fold[lead] = base, out_of_fold
        learners = {name: result["model"] for name, result in results.items()}
        self._leads[str(lead)] = {"learners": learners, "meta_learner": meta_state}

    def finish(self) -> tuple[Stack, pd.DataFrame]:
        """The stack, and the table of its out-of-fold forecasts."""
        data, leads = self._data, self._recipe.leads
        calibration = Calibration(
            self._outlook(),
            what_came(data.basin.flow, data.cases),
            by_issue_and_lead(data.folds, leads),
            data.cases.days_late.flow,
        )
        for lead in leads:
            self._leads[str(lead)]["bands"] = asdict(calibration.bands(lead))
        state = {"lowest_flow": data.lowest_flow, "indices": self._indices, "leads": self._leads}
        thresholds = self._recipe.data.thresholds
        validation = pd.concat(
            calibration.validation_table(lead, data.lowest_flow, thresholds) for lead in leads
        )
        return Stack(self._recipe, self.forcing, state), validation

    def _outlook(self) -> Outlook:
        columns = columns_by_lead(self._recipe, self._leads)
        learners = [entry.name for entry in self._recipe.learners]
        outlook = Outlook.blank(self._data.cases, columns, learners)
        for lead, rows in self._validated.items():
            features = FeatureTable.at(self._features, lead, rows).select(columns[lead])
            outlook.record(lead, rows, features.values, *self._out_of_fold[lead])
        return outlook

    def _fit_indices(self, notes: Notes, remember: Remember) -> dict[str, State]:
        states: dict[str, State] = {}
        for index, cases in cases_by_index(self.forcing, states, self._data.cases):
            training = self._data.for_index(index, cases, Notes())

            def fit(index: IndexEntry = index, training: Training = training) -> State:
                with blame(index.plugin):
                    return {"state": index.plugin.fit(training), "notes": asdict(training.notes)}

            inputs = {k: v for k, v in vars(training).items() if k not in ("minimize", "rng")}
            fitted = remember((index, inputs, self._recipe.optimizer, self._recipe.seed), fit)
            states[index.name] = fitted["state"]
            notes.extend(Notes(**fitted["notes"]))
        return states

    def _has_future_rain(self) -> bool:
        """From a forecast, or from an index that supplies scenarios in its place."""
        seen = cases_by_index(self.forcing, self._indices, self._data.cases)
        return any("precipitation" in cases.future for _, cases in seen)

    def _material(self, lead: int, rows: Mask) -> Material:
        data, needs = self._data, self.forcing.needs
        observed_cases, observed = self._observed or (data.cases, None)
        return Material(
            forecast=FeatureTable.at(self._features, lead, rows),
            complete=_at(complete(data.cases, needs), lead)[rows],
            observed=None if observed is None else FeatureTable.at(observed, lead, rows),
            observed_complete=_at(complete(observed_cases, needs), lead)[rows],
            last_flow=data.cases.known["flow"].values[rows],
            flow=_at(data.outcome["flow"], lead)[rows],
            fold=_at(data.folds, lead)[rows],
        )

    def _pairs(self, lead: int) -> Pairs:
        data, rows = self._data, self._validated[lead]
        last_flow = data.cases.known["flow"].values[rows]
        return Pairs(
            forecast=last_flow,
            observed=_at(data.outcome["flow"], lead)[rows],
            last_flow=last_flow,
            previous_flow=_at(on_valid_dates(data.basin.flow, data.cases, days_back=1), lead)[rows],
            valid_date=_at(data.cases.valid_dates, lead)[rows],
        )


def _at(values: xr.DataArray, lead: int) -> np.ndarray:
    return values.sel(lead=lead).values
