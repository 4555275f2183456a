import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydroplug.learning.adaptation import Adaptation
from hydroplug.learning.intervals import Situation, fit_bands, predict_bands, stretch_of


def stretch(errors, delay=1):
    """Where errors are usually one scale in size."""
    errors = np.asarray(errors, dtype=float)
    return Adaptation(delay, np.ones(1), np.ones(1)).stretch(np.ones(len(errors)), errors)


def test_it_is_the_weighted_mean_size_of_the_errors_known_by_then():
    errors = np.random.default_rng(0).uniform(-3, 3, 400)
    known = np.abs(errors[118:298])
    expected = np.average(known, weights=2 ** (np.arange(180) / 60))
    assert stretch(errors, delay=3)[300] == pytest.approx(expected)


def test_missing_errors_leave_the_band_as_it_was_trained():
    assert stretch([3] * 50 + [np.nan] * 200)[[0, -1]] == pytest.approx([1, 1])


def test_one_mistyped_reading_hardly_moves_it():
    assert 1 < stretch([1, 1e6, 1, 1]).max() < 1.05


def test_months_without_an_error_leave_half_the_band():
    assert stretch(np.zeros(400))[-1] == 0.5


@given(st.lists(st.floats(), min_size=1, max_size=40), st.integers(1, 9), st.data())
def test_it_is_bounded_and_blind_to_errors_not_yet_known(errors, delay, data):
    day = data.draw(st.integers(0, len(errors) - 1))
    known = np.where(np.arange(len(errors)) <= day - delay, errors, np.nan)
    assert 0.5 <= stretch(errors, delay)[day] <= 4
    assert stretch(errors, delay)[day] == pytest.approx(stretch(known, delay)[day])


def held(forecast, trained_on, came):
    """Whether each day's 5-95% band held."""
    days = len(forecast)
    situation = Situation(forecast, forecast, *np.zeros((3, days)), np.ones((days, 1)))
    bands = fit_bands(situation, trained_on, delay=1)
    trained = predict_bands(bands, situation, -np.inf)
    factor = stretch_of(bands, forecast, trained.scale, came)
    band = trained.widened(factor, np.zeros(days))
    return (band.quantile(0.05) <= came) & (came <= band.quantile(0.95))


@pytest.mark.parametrize("change", [0.6, 1, 1.5])
def test_the_band_holds_nine_days_in_ten_after_the_errors_change_in_size(change):
    before, after = np.random.default_rng(0).normal(size=(2, 5000))
    inside = held(np.full(5000, 10.0), 10 + before, 10 + change * after)
    assert inside.mean() == pytest.approx(0.9, abs=0.02)


def test_a_dry_season_does_not_narrow_the_band_of_the_first_floods():
    day = np.arange(20 * 365) % 365
    forecast = np.where(day < 146, 10.0, 0)
    noise = np.random.default_rng(0).normal(size=(2, len(day)))
    inside = held(forecast, *(forecast * (1 + 0.2 * noise)))
    assert inside[day < 30].mean() == pytest.approx(0.9, abs=0.04)
