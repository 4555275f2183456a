"""One recipe's way from its sources to its run folder."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from hydroplug import evaluation
from hydroplug.contracts import Cases, DataError, Notes, State
from hydroplug.data.cases import build_cases, check_leads, last_possible_issue, uses_forecast
from hydroplug.data.loading import input_files, load_basin
from hydroplug.data.periods import check_coverage, in_period
from hydroplug.execution import Executor
from hydroplug.experiment.dispatch import Dispatcher
from hydroplug.experiment.findings import collect_diagnostics, count_days, warn_of_no_skill
from hydroplug.experiment.progress import Progress
from hydroplug.learning.features import Features
from hydroplug.learning.model import Stack
from hydroplug.learning.track_record import TrackRecord, what_came
from hydroplug.learning.training import StackTrainer, TrainingSet
from hydroplug.operation.reference import reference_of
from hydroplug.recipe import Recipe
from hydroplug.registry import Registry
from hydroplug.runs.fingerprint import file_checksum
from hydroplug.runs.layout import TABLES_GIVEN_IN_MEMORY
from hydroplug.runs.results import Results, SearchRecord
from hydroplug.runs.stored_recipe import recipe_checksum
from hydroplug.runs.workspace import Workspace, files_in
from hydroplug.runs.writing import write_info, write_results
from hydroplug.screening import screen

SYNTHETIC_NOTICE = "The data is SYNTHETIC: these results say nothing about skill on any real river."


class Experiment:
    """`start` queues the searches and `finish` waits for them, so that runs can share workers."""

    def __init__(
        self, recipe: Recipe, registry: Registry, folder: Path, overwrite: bool, progress: Progress
    ) -> None:
        self._as_given, self._registry, self._progress = recipe, registry, progress
        self._began = time.monotonic()
        self._timings: dict[str, float] = {}
        self._notes = Notes(warnings=registry.failures)
        self._dispatcher: Dispatcher | None = None
        self._workspace = Workspace(folder, recipe.name, recipe_checksum(recipe, folder), overwrite)

    @property
    def unfinished_jobs(self) -> int:
        return self._dispatcher.unfinished if self._dispatcher else 0

    def start(self, executor: Executor) -> None:
        with self._timed("data"):
            self._read()
        recipe = self._recipe
        with self._timed("indices"):
            self._trainers = [
                StackTrainer(self._training, forcing, self._notes, self._workspace.remember)
                for forcing in recipe.forcings
            ]
        jobs = {
            (trainer.forcing.name, learner, lead): job
            for trainer in self._trainers
            for lead in recipe.leads
            # Large searches first, so that the workers finish at about the same time.
            for learner, job in sorted(
                trainer.jobs(lead).items(), key=lambda item: -len(item[1].space)
            )
        }
        self._spaces = {label: job.space for label, job in jobs.items()}
        self._progress.expect(self._workspace.folder, len(jobs))
        self._dispatcher = Dispatcher(executor, self._workspace, self._progress)
        with self._timed("training"):
            for label, job in jobs.items():
                self._dispatcher.submit(label, job)
        if reused := self._dispatcher.reused:
            self._progress.say(f"Resuming: {reused} of {len(jobs)} searches were already done.")

    def finish(self) -> None:
        searches: list[SearchRecord] = []
        with self._timed("training"):
            fitted = [self._train(trainer, searches) for trainer in self._trainers]
        stacks = [stack for stack, _ in fitted]
        with self._timed("forecasts"):
            cases = self._cases_of_both_periods()
            features = {stack.forcing.name: stack.features(cases) for stack in stacks}
            validation = self._observed({stack.forcing.name: table for stack, table in fitted})
            predictions, track_records = self._test(stacks, cases, features)
            warn_of_no_skill(validation, self._notes)
            results = Results(
                folder=self._workspace.folder,
                recipe=self._as_given,
                input_checksums=self._checksums,
                basin=self._basin,
                cases=cases,
                features=features,
                validation=validation,
                predictions=predictions,
                searches=searches,
                diagnostics=collect_diagnostics(stacks, self._training, cases, self._notes),
                model=self._model(stacks, pd.concat([validation, predictions])),
                track_records=track_records,
                rows=count_days(self._recipe, self._basin, validation, predictions, self._notes),
                notes=self._notes,
                timings=self._timings,
            )
        self._write(results)

    def close(self) -> None:
        if self._dispatcher is not None:
            self._dispatcher.cancel()
        self._workspace.release()

    def _read(self) -> None:
        self._progress.say(f"{self._as_given.name}: reading the data")
        self._basin = basin = load_basin(self._as_given, self._notes)
        files = input_files(self._as_given)
        self._workspace.protect(files)
        self._checksums = {str(file): file_checksum(file) for file in files}
        if basin.synthetic:
            self._progress.say(SYNTHETIC_NOTICE)
        self._recipe = recipe = self._as_given.adapted_to(basin.available, self._notes)
        check_coverage(basin, recipe.periods, self._notes, recipe.needs)
        for key, runs in (("forecast", basin.forecast), ("reforecast", basin.reforecast)):
            if runs is not None and uses_forecast(recipe.needs):
                check_leads(runs, recipe.leads, recipe.data.days_late.forecast, key)
        screen(basin, self._notes)
        # A slipped date is worth knowing of before the minutes are spent.
        for warning in self._notes.warnings:
            self._progress.say(f"Warning: {warning}")
        self._training = TrainingSet.of(recipe, basin)

    def _train(
        self, trainer: StackTrainer, searches: list[SearchRecord]
    ) -> tuple[Stack, pd.DataFrame]:
        assert self._dispatcher is not None
        for lead in self._recipe.leads:
            results = {}
            for entry in self._recipe.learners:
                label = trainer.forcing.name, entry.name, lead
                results[entry.name] = self._dispatcher.result(label)
                searches.append(SearchRecord(*label, self._spaces[label], results[entry.name]))
            trainer.accept(lead, results)
        return trainer.finish()

    def _cases_of_both_periods(self) -> Cases:
        recipe, late = self._recipe, self._recipe.data.days_late
        until = min(pd.Timestamp(recipe.periods.whole[1]), last_possible_issue(self._basin, late))
        return build_cases(self._basin, recipe.leads, late, until)

    def _test(
        self, stacks: list[Stack], cases: Cases, features: dict[str, Features]
    ) -> tuple[pd.DataFrame | None, dict[str, TrackRecord]]:
        periods = self._recipe.periods
        if periods.test is None:
            return None, {}
        wanted = in_period(cases, periods.test, periods.months)
        came = what_came(self._basin.flow, cases)
        tables, records = {}, {}
        for stack in stacks:
            name = stack.forcing.name
            outlook = stack.outlook(cases, wanted, features[name])
            records[name] = stack.track_record(outlook)
            tables[name] = stack.table(outlook, stack.stretches(records[name], came))
        predictions = self._observed(tables)
        scored = set(predictions.dropna(subset="observed_m3s")["lead_hours"])
        if unscored := [lead for lead in self._recipe.leads if lead not in scored]:
            raise DataError(
                f"No day of periods.test has the flow and the inputs that {unscored[0]} h needs."
                " Choose another period; `hydroplug check` shows what each source covers."
            )
        return predictions, records

    def _observed(self, tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
        return evaluation.with_observations(tables, self._basin.flow.to_series())

    def _model(self, stacks: list[Stack], verified: pd.DataFrame) -> State:
        months = sorted(set(verified["valid_date"].dt.month))
        return {
            "available": sorted(self._basin.available),
            "reference": reference_of(
                self._training.basin, self._training.cases, self._recipe, months
            ),
            "stacks": {stack.forcing.name: stack.state for stack in stacks},
        }

    def _write(self, results: Results) -> None:
        staging = self._workspace.staging()
        with self._timed("writing"):
            info = write_results(staging, results, self._registry)
        self._progress.say(f"{self._recipe.name}: drawing the report")
        with self._timed("report"):
            try:
                from hydroplug.report import write_report

                write_report(staging)
            except Exception as error:
                info["report_failure"] = f"{type(error).__name__}: {error}"
        self._timings["total"] = round(time.monotonic() - self._began, 2)
        own = [name for name in files_in(staging) if not name.startswith(TABLES_GIVEN_IN_MEMORY)]
        write_info(staging, info | {"timings": self._timings, "files": own})
        self._workspace.publish()

    @contextmanager
    def _timed(self, stage: str) -> Iterator[None]:
        began = time.monotonic()
        yield
        self._timings[stage] = round(self._timings.get(stage, 0) + time.monotonic() - began, 2)
