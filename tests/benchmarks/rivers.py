"""The default method on twelve real rivers, beside the best of the other tools.

    python -m tests.benchmarks.rivers [--validation [SPLIT]] [--rivers NAME ...] [--method RECIPE]

Develop with `--validation`: it holds out the last years of each training period, and compares
with the plain baseline fitted in the same run. `--validation 2` holds out the years before those,
to show whether a gain lasts, and 3 goes back once more, leaving only one to four years to train on.
Without the option, the test years are scored against figures that were measured once.
"""

import argparse
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import hydroplug
from tests.benchmarks import plain_baseline
from tests.shared_data import DATA

LEADS = [24, 48, 72]


@dataclass(frozen=True)
class Group:
    folder: str
    last_training_year: int
    first_validation_years: tuple[int, int, int]
    """Of each split. Each ends where the one before it begins."""
    last_test_day: str
    forecast_file: str | None
    rivals: dict[str, tuple[float, float, float]]
    """Each river's CP to beat in the test years, by lead."""

    def files(self, river):
        forecast = self.forecast_file and DATA / self.folder / self.forecast_file.format(river)
        return DATA / self.folder / f"{river}.csv", forecast

    def recipe(self, river, split):
        """Split 0 holds out the test years; 1 to 3 hold out validation years."""
        observed, forecast = self.files(river)
        columns = pd.read_csv(observed, index_col="date")
        weather = {"precipitation": "precip_mm", "temperature": "temp_c", "pet": "pet_mm"}
        data = {
            "flow": {"path": str(observed), "column": "flow_m3s", "unit": "m3/s"},
            "weather": {"path": str(observed)} | {k: v for k, v in weather.items() if v in columns},
        } | ({"forecast": {"path": str(forecast)}} if forecast else {})
        starts = self.last_training_year + 1, *self.first_validation_years
        last_days = self.last_test_day, *(f"{year - 1}-12-31" for year in starts)
        periods = {
            "train": [columns.index[0], last_days[split + 1]],
            "test": [f"{starts[split]}-01-01", last_days[split]],
        }
        return {"name": river, "data": data, "periods": periods, "leads": LEADS}


# On the Lahn, the better of AutoGluon-Tabular 1.6 and NeuralHydrology 1.13 in each cell.
# Elsewhere, a script like plain_baseline.py.
LAHN = Group(
    "lahn",
    2013,
    (2011, 2009, 2008),
    "2016-12-31",
    "ensemble.csv",
    {"asslar": (0.877, 0.696, 0.594), "kalkofen": (0.828, 0.837, 0.750)},
)
RESERVOIRS = Group(
    "reservoirs",
    2014,
    (2012, 2010, 2008),
    "2017-12-27",
    "{}_gfs.csv",
    {"pensacola": (0.469, 0.512, 0.535), "detroit": (0.584, 0.680, 0.700)},
)
FRANCE = Group(
    "camels_fr",
    2014,
    (2010, 2006, 2003),
    "2018-12-31",
    None,
    {
        "A273011002": (0.531, 0.339, 0.309),
        "E540031001": (0.720, 0.318, 0.247),
        "F439000101": (0.339, 0.381, 0.391),
        "J421191001": (0.825, 0.372, 0.211),
        "K134181001": (0.841, 0.739, 0.502),
        "V123521001": (0.518, 0.396, 0.397),
        "X031001001": (0.615, 0.409, 0.350),
        "Y643401001": (0.606, 0.321, 0.181),
    },
)
GROUPS = {river: group for group in (LAHN, RESERVOIRS, FRANCE) for river in group.rivals}


def score(river, predictions, fit_rival_until=None):
    """A row per lead. Only issue days whose forecast has every lead count, as for the rivals.

    Given a last training day, the rival is the plain baseline fitted now.
    """
    observed_path, forecast_path = GROUPS[river].files(river)
    table = predictions.dropna(subset="observed_m3s").set_index(["model", "lead_hours"])
    if forecast_path:
        runs = pd.read_csv(forecast_path, parse_dates=["issue_date"]).set_index("issue_date")
        leads = runs[runs["lead_hours"].isin(LEADS) & runs.iloc[:, 1].notna()].index.value_counts()
        table = table[table["issue_date"].isin(leads.index[leads == len(LEADS)])]
    table = table.sort_index()
    for lead, rival in zip(LEADS, GROUPS[river].rivals[river], strict=True):
        stack = table.loc["stack", lead].set_index("issue_date")
        truth = stack["observed_m3s"]
        last_flow = table.loc["persistence", lead].set_index("issue_date")["forecast_m3s"]
        if fit_rival_until:
            plain = plain_baseline.forecast(observed_path, forecast_path, fit_rival_until, lead)
            rival = cp(plain[truth.index], truth, last_flow)
        ours = cp(stack["forecast_m3s"], truth, last_flow)
        inside = truth.between(stack["q05_m3s"], stack["q95_m3s"])
        top_tenth = stack["forecast_m3s"] >= stack["forecast_m3s"].quantile(0.9)
        yield {
            "river": river,
            "lead": lead,
            "days": len(truth),
            "cp": ours,
            "rival": rival,
            "ratio": (1 - ours) / (1 - rival),
            "band": 100 * inside.mean(),
            "top": 100 * inside[top_tenth].mean(),
        }


def cp(forecast, truth, last_flow):
    return 1 - ((forecast - truth) ** 2).sum() / ((last_flow - truth) ** 2).sum()


def geometric_mean(ratios):
    return float(np.exp(np.log(ratios).mean()))


def line(cells, seconds):
    formats = {"cp": ".3f", "rival": ".3f", "ratio": ".2f", "band": ".1f", "top": ".0f"}
    columns = [" / ".join(format(v, spec) for v in cells[key]) for key, spec in formats.items()]
    columns.insert(3, f"{geometric_mean(cells['ratio']):.2f}")
    return f"| {cells['river'].iloc[0]} | {' | '.join(columns)} | {seconds:.0f} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--validation",
        type=int,
        choices=(1, 2, 3),
        nargs="?",
        const=1,
        default=0,
        metavar="SPLIT",
        help="leave the test years unseen",
    )
    parser.add_argument("--rivers", nargs="+", choices=GROUPS, default=list(GROUPS))
    parser.add_argument("--method", default="default", help="a recipe to take the method from")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--out", type=Path, help="keep the runs in this folder")
    options = parser.parse_args()
    if not DATA.is_dir():
        parser.error(f"the real data set is not at {DATA}; set HYDROPLUG_TEST_DATA")

    rival = "Plain baseline" if options.validation else "To beat"
    print(
        f"| River | CP at 24 / 48 / 72 h | {rival} | Error ratio | Mean ratio | In the 5-95% band"
        f" (%) | In it, top tenth (%) | Seconds |\n{'|---' * 8}|"
    )
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for river in options.rivers:
            recipe = GROUPS[river].recipe(river, options.validation) | {"extends": options.method}
            folder, start = (options.out or Path(scratch)) / river, time.perf_counter()
            run = hydroplug.run(recipe, folder, jobs=options.jobs, overwrite=True, progress=False)
            seconds = time.perf_counter() - start
            until = recipe["periods"]["train"][1] if options.validation else None
            rows.append(pd.DataFrame(score(river, run.predictions, until)))
            print(line(rows[-1], seconds), flush=True)
    cells = pd.concat(rows)
    on_lahn = cells["river"].isin(list(LAHN.rivals))
    for name, part in (("The Lahn", cells[on_lahn]), ("Other rivers", cells[~on_lahn])):
        if len(part):
            worst_river = part.groupby("river")["ratio"].agg(geometric_mean).max()
            print(
                f"\n{name}: mean error ratio {geometric_mean(part['ratio']):.3f}; worst river"
                f" {worst_river:.3f}; worst cell {part['ratio'].max():.3f}"
            )


if __name__ == "__main__":
    main()
