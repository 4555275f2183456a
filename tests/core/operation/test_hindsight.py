"""A morning's band follows the errors before it, as the backtest's does."""

import numpy as np
import pandas as pd
import pytest

from hydroplug.learning.adaptation import Adaptation
from tests import toy_river

DAY = pd.Timedelta(days=1)
BANDS = ["q05_m3s", "q95_m3s", "p_above_10", "volume_q05_m3", "volume_q95_m3"]
TRAIN = ["2001-01-01", "2003-12-31"]


def river():
    """Its gauge turns noisy when training ends."""
    observed, forecast = toy_river.tables()
    noise = np.random.default_rng(1).lognormal(0, 0.12, len(observed))
    observed["flow"] *= np.where(observed["date"] > TRAIN[1], noise, 1)
    return observed, forecast


def run_on(folder, files_end, test_end, late):
    observed, forecast = river()
    recipe = toy_river.write(
        folder,
        observed[observed["date"] <= files_end],
        forecast[forecast["issue_date"] <= files_end],
        data={"thresholds": [10], "days_late": {"flow": late}},
        periods={"train": TRAIN, "test": ["2004-02-01", test_end]},
    )
    return toy_river.run(recipe)


def morning(run, issue, days_of_forecasts=200):
    observed, forecast = river()
    issue = pd.Timestamp(issue)
    observed = observed[observed["date"] < issue]
    kept = forecast["issue_date"].between(issue - (days_of_forecasts - 1) * DAY, issue)
    return run.forecast(issue, flow=observed, weather=observed, forecast=forecast[kept])


def backtest(run, issue):
    return run.predictions[lambda t: (t["model"] == "stack") & (t["issue_date"] == issue)]


@pytest.fixture(scope="module", params=[0, 2], ids=["on time", "late flow"])
def late(request):
    return request.param


@pytest.fixture(scope="module")
def long_test(tmp_path_factory, late):
    return run_on(tmp_path_factory.mktemp("long"), "2005-12-31", "2005-12-31", late)


@pytest.fixture(scope="module", params=["2004-03-31", "2005-12-31"], ids=["ended", "open-ended"])
def short_test(request, tmp_path_factory, late):
    return run_on(tmp_path_factory.mktemp("short"), "2004-03-31", request.param, late)


@pytest.mark.parametrize("issue", ["2004-05-01", "2005-06-10"])
def test_after_the_run_a_morning_gives_what_a_longer_backtest_would(short_test, long_test, issue):
    table = morning(short_test, issue)
    np.testing.assert_allclose(table[BANDS], backtest(long_test, issue)[BANDS], rtol=1e-9)
    assert set(table["remarks"]) == {""}


def test_a_day_of_the_backtest_needs_no_earlier_forecast(long_test):
    table = morning(long_test, "2005-06-10", days_of_forecasts=1)
    np.testing.assert_allclose(table[BANDS], backtest(long_test, "2005-06-10")[BANDS], rtol=1e-9)
    assert set(table["remarks"]) == {""}


def test_without_earlier_forecasts_a_later_band_is_the_trained_one_and_says_so(short_test):
    alone, informed = (morning(short_test, "2005-06-10", days) for days in (1, 200))
    np.testing.assert_allclose(alone["forecast_m3s"], informed["forecast_m3s"], rtol=1e-9)
    for column in ("q95_m3s", "volume_q95_m3"):
        assert alone[column].iloc[0] < informed[column].iloc[0]
    assert set(alone["status"]) == {"ok"}
    assert "only 0 of the last 180 days" in alone["remarks"].iloc[0]


def test_the_noisy_gauge_escapes_the_band_less_often_than_a_fixed_one(tmp_path, monkeypatch):
    def escapes(folder):
        run = run_on(tmp_path / folder, "2005-12-31", "2005-12-31", late=0)
        rows = run.predictions.query("model == 'stack' and lead_hours == 24")
        return 1 - rows["observed_m3s"].between(rows["q05_m3s"], rows["q95_m3s"]).mean()

    adapting = escapes("adapting")
    monkeypatch.setattr(Adaptation, "stretch", lambda self, forecast, _: np.ones(len(forecast)))
    assert adapting < 0.6 * escapes("fixed")
