import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydroplug.learning.intervals import (
    PROBABILITIES,
    Situation,
    fit_bands,
    predict_bands,
    roughness_of,
)


def river(cases, seed):
    """Errors grow with the flow and the spread, and are skewed at low flow only."""
    rng = np.random.default_rng(seed)
    forecast = rng.lognormal(2, 1, cases)
    spread = forecast * rng.uniform(0.05, 0.3, cases)
    noise = np.where(forecast < np.e**2, rng.exponential(1, cases) ** 2 / 2 - 1, 0)
    noise += rng.normal(0, np.where(forecast < np.e**2, 0.05, 1))
    situation = Situation(
        forecast, forecast, spread, np.zeros(cases), np.zeros(cases), np.ones((cases, 1))
    )
    return situation, forecast + spread * noise


BANDS = fit_bands(*river(5000, seed=0), delay=1)


def test_quantiles_hold_at_low_and_high_flow_and_at_low_and_high_spread():
    situation, observed = river(20_000, seed=1)
    distribution = predict_bands(BANDS, situation, -np.inf)
    relative_spread = situation.spread / situation.forecast
    low, high = situation.forecast < 4, situation.forecast > 20
    for rows in (low, high, high & (relative_spread < 0.15), high & (relative_spread > 0.2)):
        below = [np.mean((observed < distribution.quantile(p))[rows]) for p in PROBABILITIES]
        assert below == pytest.approx(PROBABILITIES, abs=0.06)


def coverage(bands, situation, observed):
    distribution = predict_bands(bands, situation, -np.inf)
    return (distribution.quantile(0.05) < observed) & (observed < distribution.quantile(0.95))


def snowy_river(cases, columns, seed):
    """Only the first feature, in units of its own, tells how large the error will be."""
    rng = np.random.default_rng(seed)
    snow, *others = rng.normal(size=(columns, cases))
    situation = Situation(*np.ones((5, cases)), np.column_stack([300 + 80 * snow, *others]))
    return situation, 1 + np.exp(snow / 2) * rng.normal(size=cases)


def test_a_feature_that_tells_of_large_errors_widens_the_band():
    bands = fit_bands(*snowy_river(3000, 3, seed=0), delay=1)
    situation, observed = snowy_river(20_000, 3, seed=1)
    inside, snow = coverage(bands, situation, observed), situation.features[:, 0]
    assert [inside[snow < 220].mean(), inside[snow > 380].mean()] == pytest.approx(
        [0.9] * 2, abs=0.03
    )


def test_more_features_than_cases_do_not_make_the_band_too_narrow():
    bands = fit_bands(*snowy_river(400, 1000, seed=0), delay=1)
    assert coverage(bands, *snowy_river(5000, 1000, seed=1)).mean() == pytest.approx(0.9, abs=0.03)


def test_the_chance_of_passing_a_quantile_is_its_complement():
    distribution = predict_bands(BANDS, river(1, seed=2)[0], -np.inf)
    assert distribution.chance_above(distribution.quantile(0.75)[0]) == pytest.approx([0.25])


@given(st.lists(st.floats(0, 1e6), min_size=6, max_size=6))
def test_quantiles_never_cross_nor_go_below_the_lowest_flow(values):
    distribution = predict_bands(
        BANDS, Situation(*np.array(values[:5])[:, None], np.array([values[5:]])), lowest=0
    )
    quantiles = [distribution.quantile(p)[0] for p in PROBABILITIES]
    assert 0 <= quantiles[0] <= quantiles[1] <= quantiles[2] <= quantiles[3] < np.inf


def test_a_river_that_never_flows_gets_a_band_of_no_width():
    dry = Situation(*np.zeros((5, 600)), np.zeros((600, 2)))
    distribution = predict_bands(fit_bands(dry, np.zeros(600), 1), dry, lowest=0)
    assert not distribution.widened(np.ones(600), np.zeros(600)).quantile(0.95).any()


def test_later_errors_count_more_than_earlier_ones():
    steady = Situation(*np.ones((5, 240)), np.ones((240, 1)))
    errors = np.linspace(-1, 1, 240)
    after_rise, after_fall = (
        predict_bands(fit_bands(steady, 1 + order, 1), steady, -np.inf).quantile(0.5)[0]
        for order in (errors, errors[::-1])
    )
    assert after_rise > 1 > after_fall


def test_roughness_is_that_of_the_last_sixty_days_and_ignores_a_trend():
    days = np.arange(300.0)
    zigzag = days + np.where(days >= 100, (-1) ** days, 0)
    roughness = roughness_of(zigzag)
    assert roughness[:100].max() == 0
    np.testing.assert_allclose(roughness[162:], 4)
