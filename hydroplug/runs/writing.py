"""Writes an experiment's results as the files of a run folder."""

import json
import math
import platform
import re
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from hydroplug import evaluation
from hydroplug.contracts import HOURS_PER_DAY, Integer, Real, area_mean
from hydroplug.registry import Registry
from hydroplug.runs import layout
from hydroplug.runs.results import Results
from hydroplug.runs.stored_model import StoredModel
from hydroplug.runs.stored_recipe import recipe_checksum, write_recipe
from hydroplug.runs.tables import write_csv


def write_results(folder: Path, results: Results, registry: Registry) -> dict[str, Any]:
    """Returns what it wrote to `run.json`."""
    for name, table in _tables(results).items():
        write_csv(table, folder / f"{name}.csv")
    features = _features(results)
    features.to_netcdf(
        folder / layout.FEATURES,
        encoding={name: {"zlib": True, "complevel": 1} for name in features},
    )
    write_recipe(folder, results.recipe, results.folder)
    StoredModel(folder, results.model, results.track_records).write()
    info = _info(results, registry) | {"diagnostics": _write_diagnostics(folder, results)}
    write_info(folder, info)
    return info


def write_info(folder: Path, info: dict[str, Any]) -> None:
    text = json.dumps(info, indent=2, ensure_ascii=False, allow_nan=False, default=str)
    (folder / layout.INFO).write_text(text + "\n", encoding="utf-8")


def _tables(results: Results) -> dict[str, pd.DataFrame]:
    tables = {
        "validation": _scores(results, results.validation),
        "validation_predictions": results.validation,
        "hyperparameters": _hyperparameters(results),
        "search": _search(results),
        "observations": _observations(results),
    }
    periods = {"validation": results.validation}
    if results.predictions is not None:
        tables |= {
            "predictions": results.predictions,
            "metrics": _scores(results, results.predictions),
        }
        periods["test"] = results.predictions
    thresholds = results.recipe.data.thresholds
    verified = {
        "thresholds": {k: evaluation.verify_thresholds(t, thresholds) for k, t in periods.items()},
        "volumes": {k: evaluation.verify_volumes(t) for k, t in periods.items()},
    }
    for name, by_period in verified.items():
        if not (table := pd.concat(by_period, names=["period"]).reset_index(level=0)).empty:
            tables[name] = table
    return tables


def _scores(results: Results, table: pd.DataFrame) -> pd.DataFrame:
    recipe = results.recipe
    scores = evaluation.score(table, recipe.metrics, results.basin.flow.to_series())
    metrics = {metric.name: metric for metric in recipe.metrics}
    scores["rating"] = [
        metrics[name].rating(value, recipe.data.ratings.get(name))
        for name, value in zip(scores["metric"], scores["value"], strict=True)
    ]
    return scores


def _hyperparameters(results: Results) -> pd.DataFrame:
    rows = []
    for search in results.searches:
        for name, value in search.result["model"]["candidate"].items():
            searched = search.space.get(name)
            bounds = (
                (searched.low, searched.high)
                if isinstance(searched, Real | Integer)
                else (None, None)
            )
            rows.append((search.forcing, search.model, search.lead_hours, name, value, *bounds))
    return pd.DataFrame(
        rows, columns=[*evaluation.SERIES, "name", "value", "low", "high"], dtype=object
    )


def _search(results: Results) -> pd.DataFrame:
    rows = [
        (search.forcing, search.model, search.lead_hours, int(asked), best)
        for search in results.searches
        for asked, best in search.result["trace"]
    ]
    return pd.DataFrame(rows, columns=[*evaluation.SERIES, "candidates", "best_fitness"])


def _observations(results: Results) -> pd.DataFrame:
    basin, future = results.basin, results.cases.future
    table = basin.flow.to_series().to_frame("flow_m3s")
    if basin.weather is not None:
        table["precip_mm"] = area_mean(basin.weather["precipitation"]).to_series()
    if "precipitation" in future:
        first_day = future["precipitation"].sel(lead=HOURS_PER_DAY).dropna("issue", how="all")
        table["forecast_precip_mm"] = area_mean(first_day.mean("member")).to_series().round(3)
    return table.rename_axis("date").reset_index()


def _features(results: Results) -> xr.Dataset:
    """The periods' issue days. A feature with members is stored as their mean, to keep it small."""
    first, last = results.recipe.periods.whole
    reach = pd.Timedelta(hours=max(results.recipe.leads))
    issues = slice(pd.Timestamp(first) - reach, pd.Timestamp(last))
    stored = xr.Dataset(attrs={"synthetic": str(results.basin.synthetic).lower()})
    for forcing, features in results.features.items():
        for key, feature in features.items():
            feature = feature.sel(issue=issues).reset_coords(drop=True).astype(np.float64)
            feature = feature.mean("member") if "member" in feature.dims else feature
            name = _variable_name(*dict.fromkeys(key.split(".", 1)))
            for dim in set(feature.dims) & set(stored.dims):
                if not np.array_equal(feature[dim], stored[dim]):
                    feature = feature.rename({dim: f"{name}_{dim}"})
            if name in stored.variables and not stored[name].variable.equals(feature.variable):
                name = _variable_name(forcing, name)
            stored[name] = feature.drop_attrs().assign_attrs(feature=key)
    return stored.drop_encoding()


def _variable_name(*parts: str) -> str:
    return re.sub(r"\W", "_", "_".join(parts))


def _write_diagnostics(folder: Path, results: Results) -> list[dict[str, Any]]:
    described = []
    for diagnostic in results.diagnostics:
        name = layout.safe_name(diagnostic.name)
        (folder / layout.DIAGNOSTICS).mkdir(exist_ok=True)
        write_csv(diagnostic.table, folder / layout.DIAGNOSTICS / f"{name}.csv")
        dates = diagnostic.table.select_dtypes("datetime").columns.tolist()
        fields = {key: value for key, value in vars(diagnostic).items() if key != "table"}
        described.append(fields | {"name": name, "dates": dates})
    return described


def _info(results: Results, registry: Registry) -> dict[str, Any]:
    recipe, basin = results.recipe, results.basin
    return {
        "format_version": layout.FORMAT_VERSION,
        "name": recipe.name,
        "description": recipe.description,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "synthetic": basin.synthetic,
        "credits": basin.credits,
        "seed": recipe.seed,
        "candidates_asked": sum(search.result["asked"] for search in results.searches),
        "candidates_fitted": sum(search.result["fitted"] for search in results.searches),
        "warnings": results.notes.warnings,
        "choices": results.notes.choices,
        "rows": results.rows,
        "timings": results.timings,
        "fitness": recipe.fitness.name,
        "metrics": {
            metric.name: {
                "unit": metric.unit,
                "ideal": metric.ideal if math.isfinite(metric.ideal) else str(metric.ideal),
                "rating_limits": recipe.data.ratings.get(metric.name, metric.rating_limits),
            }
            for metric in (*recipe.metrics, recipe.fitness)
        },
        "recipe_checksum": recipe_checksum(recipe, results.folder),
        "input_checksums": results.input_checksums,
        "versions": _versions(registry),
    }


def _versions(registry: Registry) -> dict[str, str]:
    versions = {"python": platform.python_version()}
    versions |= {entry.origin: entry.version for entry in registry.found if entry.version}
    for requirement in requires("hydroplug") or ():
        name = re.split(r"[^\w.-]", requirement, maxsplit=1)[0]
        if "extra ==" not in requirement:
            with suppress(PackageNotFoundError):
                versions[name] = version(name)
    return versions
