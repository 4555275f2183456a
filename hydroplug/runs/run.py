"""A finished run, read from its folder."""

import json
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from hydroplug.contracts import Diagnostic, RecipeError, RunFolderError
from hydroplug.execution import one_thread
from hydroplug.operation.forecasting import issue_forecast
from hydroplug.recipe import Recipe
from hydroplug.recipe.document import read_document
from hydroplug.registry import Plugin, Registry
from hydroplug.runs import layout
from hydroplug.runs.stored_model import StoredModel
from hydroplug.runs.stored_recipe import read_stored_recipe
from hydroplug.runs.tables import read_csv


def open_run(folder: str | Path, *, trust: bool = False, plugins: Iterable[Plugin] = ()) -> Run:
    """Open a run folder. This runs none of its author's code.

    To forecast with a recipe that names Python files or classes, give `trust=True`. Components
    that were passed to `run` as objects must be given again as `plugins`.
    """
    plugins = list(plugins)
    return Run(Path(folder), Registry.discover(plugins) if plugins else None, trust)


class Run:
    """The tables are pandas frames with the columns of the files that they are named after."""

    def __init__(self, folder: Path, registry: Registry | None = None, trust: bool = False) -> None:
        self.folder, self._registry, self._trust = folder, registry, trust
        self.info: dict[str, Any] = _read_info(folder)
        """The content of `run.json`."""

    def __repr__(self) -> str:
        return f"<Run {self.name!r} in {self.folder}{', synthetic data' if self.synthetic else ''}>"

    @property
    def name(self) -> str:
        return str(self.info["name"])

    @property
    def synthetic(self) -> bool:
        return bool(self.info["synthetic"])

    @property
    def warnings(self) -> list[str]:
        failure = self.info.get("report_failure")
        if failure and not (self.folder / layout.REPORT).exists():
            return [
                *self.info["warnings"],
                f"The results are saved, but the report failed: {failure}",
            ]
        return list(self.info["warnings"])

    @cached_property
    def recipe(self) -> dict[str, Any]:
        """`recipe.yaml` as plain values; reading it needs no plugin."""
        return dict(read_document(self.folder / layout.RECIPE).values)

    @cached_property
    def predictions(self) -> pd.DataFrame | None:
        """The test period's forecasts, if there is one. A day without a reading has no observed."""
        return self._optional("predictions")

    @cached_property
    def metrics(self) -> pd.DataFrame | None:
        """The test period's scores, if there is one."""
        return self._optional("metrics")

    @cached_property
    def validation(self) -> pd.DataFrame:
        """The out-of-fold scores of the training period: the ones to choose a method by."""
        return self._table("validation")

    @cached_property
    def validation_predictions(self) -> pd.DataFrame:
        return self._table("validation_predictions")

    @cached_property
    def hyperparameters(self) -> pd.DataFrame:
        """`low` and `high` are the bounds of those that were searched."""
        return self._table("hyperparameters")

    @cached_property
    def search(self) -> pd.DataFrame:
        return self._table("search")

    @cached_property
    def observations(self) -> pd.DataFrame:
        return self._table("observations")

    @cached_property
    def thresholds(self) -> pd.DataFrame | None:
        """How well the chances of passing the recipe's thresholds verified."""
        return self._optional("thresholds")

    @cached_property
    def volumes(self) -> pd.DataFrame | None:
        """How often the volumes' bands held."""
        return self._optional("volumes")

    @cached_property
    def features(self) -> xr.Dataset:
        return xr.load_dataset(self.folder / layout.FEATURES, decode_timedelta=False)

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        """The tables that the indices offered for the report."""
        found = []
        for described in self.info["diagnostics"]:
            fields: dict[str, Any] = dict(described, name=layout.safe_name(described["name"]))
            table = self._table(f"{layout.DIAGNOSTICS}/{fields['name']}")
            for column in fields.pop("dates"):
                table[column] = pd.to_datetime(table[column])
            found.append(Diagnostic(table=table, **fields))
        return found

    @cached_property
    def registry(self) -> Registry:
        return self._registry or Registry.discover()

    def load_recipe(self, overrides: Mapping[str, Any] | None = None) -> Recipe:
        return read_stored_recipe(self.folder, self.registry, overrides or {}, self._trust)

    def load_model(self) -> StoredModel:
        return self._model

    def forecast(
        self,
        issue_date: date | str | None = None,
        *,
        overrides: Mapping[str, Any] | None = None,
        chart: str | Path | None = None,
        **data: Any,
    ) -> pd.DataFrame:
        """The headline stack's forecast, a row per lead, from the newest data.

        `flow=`, `weather=` and `forecast=` replace a source's path with another or with a pandas
        or xarray object; `overrides` changes any key under `data`. The column `status` is `ok`,
        `degraded` or `stale`, and `remarks` says why. `chart` names a picture to draw.
        """
        changes = dict(overrides or {})
        for role, given in data.items():
            is_options = isinstance(given, Mapping) and not isinstance(given, xr.Dataset)
            if isinstance(given, pd.Series | xr.DataArray) and role == "flow":
                # As `read_flow` returns it, a series is past the file's column, unit and dates.
                is_read = given.name == "flow_m3s"
                changes |= (
                    {"data.flow": {"unit": "m3/s"}} if is_read else {"data.flow.column": None}
                )
            changes[f"data.{role}" if is_options else f"data.{role}.path"] = given
        for key in changes:
            if not key.startswith(("data", "plugins")):
                raise RecipeError(
                    f"{key} is fixed by the trained model; a forecast can change only the keys"
                    " under `data`. To change it, run the recipe again."
                )
        model = self.load_model()
        stack = model.headline(self.load_recipe(changes))
        record = model.track_records.get(stack.forcing.name, {})
        with one_thread():
            return issue_forecast(stack, record, model.state["reference"], issue_date, chart)

    @cached_property
    def _model(self) -> StoredModel:
        return StoredModel.read(self.folder)

    def _optional(self, name: str) -> pd.DataFrame | None:
        return self._table(name) if (self.folder / f"{name}.csv").exists() else None

    def _table(self, name: str) -> pd.DataFrame:
        path = self.folder / f"{name}.csv"
        try:
            return read_csv(path)
        except (OSError, ValueError) as error:
            raise RunFolderError(
                f"{path} is missing or damaged ({error}). Copy it again."
            ) from error


def _read_info(folder: Path) -> dict[str, Any]:
    path = folder / layout.INFO
    if not path.is_file():
        if folder.is_file():
            raise RunFolderError(f"{folder} is a file. Give a run's folder; unzip it if need be.")
        if (folder / layout.WORK).is_dir():
            raise RunFolderError(
                f"The run in {folder} is unfinished. Give its command again to go on."
            )
        raise RunFolderError(
            f"{folder} is not a run folder: it has no {layout.INFO}. Check the path."
        )
    try:
        info = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError, RecursionError) as error:
        raise RunFolderError(f"{path} is damaged ({error}). Copy it again.") from error
    layout.check_version(info.get("format_version"), path)
    if lacking := [key for key in ("name", "synthetic", "warnings") if key not in info]:
        raise RunFolderError(f"{path} is damaged: it has no '{lacking[0]}'. Copy it again.")
    return info
