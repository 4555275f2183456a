"""What each part of the default method adds, on validation years alone.

    python -m tests.benchmarks.ablation [--rivers NAME ...] [--only WORD ...]

Each figure is the squared error of a changed method over the default's, as a mean over the leads.
"""

import argparse
import tempfile
from copy import deepcopy
from importlib.resources import files
from unittest import mock

import pandas as pd
import yaml

import hydroplug
from tests.benchmarks.rivers import GROUPS, LAHN, geometric_mean, score

DEFAULT = yaml.safe_load((files("hydroplug.recipes") / "default.yaml").read_text())
CORRECTION = {"rain": "both", "target": "scaled_change", "baseline": ["hbv.flow"]}


def indices(recipe):
    return recipe["forcings"][0]["indices"]


def without(*plugins):
    def change(recipe):
        named = [{"plugin": i} if isinstance(i, str) else i for i in indices(recipe)]
        indices(recipe)[:] = [index for index in named if index["plugin"] not in plugins]

    return change


def with_learner(**entry):
    return lambda recipe: recipe["learners"].append(entry)


def from_year(year):
    def change(recipe):
        recipe["periods"]["train"][0] = f"{year}-01-01"

    return change


def with_gru(recipe):
    indices(recipe).append("sequence")
    for learner in recipe["learners"]:
        learner["exclude"] = [*learner.get("exclude", []), "sequence"]
    fixed = {"cells": 24, "learning_rate": 0.01}
    with_learner(plugin="gru", scaling="standard", hyperparameters=fixed, **CORRECTION)(recipe)


def with_previous_run(recipe):
    options = {"forecast_rain": {"earlier_runs": 1}, "rain_calibration": {"previous_run": True}}
    for index in indices(recipe):
        if isinstance(index, dict):
            index |= options.get(index["plugin"], {})


def without_weather(recipe):
    del recipe["data"]["weather"]


def with_asslar(recipe):
    if recipe["name"] == "kalkofen":
        recipe["data"]["inputs"] = {"asslar": LAHN.recipe("asslar", split=1)["data"]["flow"]}


CHANGES = {
    "Without EFI and the spread": [without("efi", "ensemble_spread")],
    "Without rain calibration": [without("rain_calibration")],
    "Without GR4J": [without("gr4j")],
    "Without both conceptual models": [without("gr4j", "hbv")],
    "Without the years before 2007": [from_year(2007)],
    "Without observed weather": [without_weather],
    "Without observed weather, with yesterday's run": [without_weather, with_previous_run],
    "With yesterday's run": [with_previous_run],
    "With equal weights": [lambda recipe: recipe.update(meta_learner="mean")],
    "With extra trees": [
        with_learner(
            plugin="extra_trees",
            hyperparameters={"min_samples_leaf": 5, "max_features": 0.25},
            **CORRECTION,
        )
    ],
    "With a GRU over 14 days": [with_gru],
    "With Asslar's gauge upstream": [with_asslar],
}


def recipe_of(river, changes=()):
    recipe = deepcopy(DEFAULT) | GROUPS[river].recipe(river, split=1)
    for change in changes:
        change(recipe)
    return recipe


def cells_of(recipe):
    with tempfile.TemporaryDirectory() as folder, mock.patch("hydroplug.report.write_report"):
        predictions = hydroplug.run(recipe, folder, jobs=1, progress=False).predictions
    return pd.DataFrame(score(recipe["name"], predictions))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rivers", nargs="+", choices=GROUPS, default=list(LAHN.rivals))
    parser.add_argument("--only", nargs="+", default=[""], help="changes whose name has a word")
    options = parser.parse_args()
    default = {river: cells_of(recipe_of(river)) for river in options.rivers}
    print(f"| Change | {' | '.join(default)} |\n{'|---' * (len(default) + 1)}|")
    for name, changes in CHANGES.items():
        if not any(word in name for word in options.only):
            continue
        figures = []
        for river, usual in default.items():
            if (recipe := recipe_of(river, changes)) == recipe_of(river):
                figures.append("")
                continue
            ratios = (1 - cells_of(recipe)["cp"]) / (1 - usual["cp"])
            figures.append(f"{geometric_mean(ratios):.3f}")
        print(f"| {name} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
