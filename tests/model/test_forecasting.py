"""The forecasting engine, on constructed series whose true future is known."""

import numpy as np
import pytest

from xl_linreg.model.forecasting import Series, back_test, forecast_all, total_of_all
from xl_linreg.model.forecasting.candidates import candidates_for
from xl_linreg.model.forecasting.smoothing import Filters

SEASON = np.array([-150, -180, -60, 0, 40, 90, 110, 60, 0, -40, 10, 120.0])
YEAR_AHEAD = np.arange(1, 13)


def forecast(values, ahead=12, cycles=(12,), **rest):
    return forecast_all([Series(np.asarray(values, float), np.arange(1, ahead + 1), cycles, **rest)])[0]


def monthly(months, seed=0, noise=25):
    """A trend and a season with noise; and the next twelve months without it."""
    time = np.arange(months + 12)
    truth = 1000 + 8 * time + SEASON[time % 12]
    return truth[:months] + np.random.default_rng(seed).normal(0, noise, months), truth[months:]


def miss(found, truth):
    return np.abs(found - truth).mean() / np.abs(truth).mean()


def test_the_filter_is_the_kalman_filter_of_a_wandering_level_with_gaps():
    alpha, known = 0.4, np.array([1, 1, 0, 0, 1, 1, 0, 1], bool)
    values = np.random.default_rng(0).normal(size=8)
    filters = Filters(np.array([[alpha], [0], [0], [1], [0]]), 1)
    variances = filters.error_variances(known)
    moving_average = np.eye(8) + alpha * np.tri(8, k=-1)
    factor = np.linalg.cholesky((moving_average @ moving_average.T)[np.ix_(known, known)])
    errors = filters.errors(values[:, None], known, variances)[:, 0, 0] / np.sqrt(variances[:, 0])
    assert errors[known] == pytest.approx(np.linalg.solve(factor, values[known]))


@pytest.mark.parametrize("cycle", [2, 4, 5, 7, 12, 24, 52, 168])
def test_every_filter_forgets(cycle):
    filters, pulse = candidates_for((cycle,)).filters, np.eye(2000, 1)
    known = np.ones(2000, bool)
    assert np.abs(filters.errors(pulse, known, filters.error_variances(known))[-80:]).max() < 0.2


@pytest.mark.parametrize(
    ("curve", "length", "cycles"),
    [
        (lambda t: 5 + 3.0 * t, 3, ()),
        (lambda t: 5 - 3.0 * t, 12, (12,)),
        (lambda t: 7.0 + 0 * t, 30, (12,)),
        (lambda t: 0.0 * t, 30, (12,)),
        (lambda t: 100 * 1.5**t, 6, ()),
        (lambda t: 1e200 * 1.1**t, 30, (12,)),
        (lambda t: 1000 + 21 * t + SEASON[t % 12], 24, (12,)),
        (lambda t: 1.03**t * (1000 + SEASON[t % 12]), 40, (12,)),
    ],
)
def test_an_exact_line_or_exact_growth_goes_on_exactly(curve, length, cycles):
    result, truth = forecast(curve(np.arange(length)), 24, cycles), curve(np.arange(length, length + 24))
    for found in (result.mean, *result.interval(0.95)):
        assert found == pytest.approx(truth, rel=1e-7)
    assert result.total(0.95) == pytest.approx([truth.sum()] * 3, rel=1e-7)
    assert not result.history(0.95).unusual.any()


def test_growth_rounded_to_whole_numbers_goes_on_too():
    truth = 1000 * 1.1 ** np.arange(54)
    assert forecast(truth[:30].round(), 24).mean == pytest.approx(truth[30:], rel=0.01)


@pytest.mark.parametrize(("months", "most"), [(12, 0.2), (18, 0.1), (24, 0.05), (60, 0.03)])
def test_short_and_long_histories(months, most):
    values, truth = monthly(months)
    assert miss(forecast(values).mean, truth) < most


def test_gaps_keep_the_season_in_step():
    values, truth = monthly(60)
    values[[0, 7, 20, 21, 22, 23, 24, 40, 59]] = np.nan
    result = forecast(values)
    assert miss(result.mean, truth) < 0.03
    assert result.history(0.95).expected[22] == pytest.approx(1000 + 8 * 22 + SEASON[10], rel=0.05)


@pytest.mark.parametrize(
    ("months", "periods", "factors"),
    [
        (48, [30], [10]),
        (48, [45], [0]),
        (24, [15], [3]),
        (18, [8], [10]),
        (48, [59 - 12], [10]),
        (60, [38, 39, 40, 41, 42], [0.6, 0, 0.05, 0.3, 0.7]),
    ],
)
def test_an_odd_month_or_a_lockdown_is_set_aside(months, periods, factors):
    values, truth = monthly(months)
    values[periods] *= factors
    result = forecast(values)
    assert np.flatnonzero(result.set_aside).tolist() == periods
    assert not result.unfinished
    assert result.history(0.95).unusual[periods].all()
    assert miss(result.mean, truth) < 0.05


def test_an_odd_month_is_no_lasting_shift_because_the_next_is_a_little_high():
    values, truth = monthly(48)
    values[-2:] *= [3, 1.1]
    result = forecast(values)
    assert np.flatnonzero(result.set_aside).tolist() == [46]
    assert miss(result.mean, truth) < 0.1


@pytest.mark.parametrize("months", [2, 3, 8])
def test_a_lasting_fall_is_followed(months):
    values, truth = monthly(60)
    values[-months:] -= 800
    result = forecast(values)
    assert not result.set_aside.any()
    assert result.mean[0] == pytest.approx(truth[0] - 800, abs=150)


def test_a_yearly_peak_is_not_odd_even_with_two_years():
    values = np.random.default_rng(0).normal(100, 3, 24)
    values[[10, 22]] *= 4
    result = forecast(values)
    assert not result.set_aside.any()
    assert result.mean[10] == pytest.approx(400, rel=0.1)


@pytest.mark.parametrize("months", [15, 24, 48])
@pytest.mark.parametrize("share", [0, 0.4])
def test_an_unfinished_last_month_is_left_out_unless_it_is_kept(months, share):
    values, truth = monthly(months)
    values[-1] *= share
    assert forecast(values).unfinished
    assert miss(forecast(values).mean, truth) < 0.12
    assert not forecast(values, keep_last=True).set_aside.any()


@pytest.mark.parametrize(("factor", "is_kept"), [(2.5, True), (10, False)])
def test_a_high_last_period_is_doubted_only_if_it_looks_mistyped(factor, is_kept):
    values, _ = monthly(48)
    values[-1] *= factor
    assert forecast(values).set_aside[-1] != is_kept


@pytest.mark.parametrize(
    ("truth", "noise", "most"), [(1000 + 20.0 * np.arange(48), 0.01, 0.02), (100 * 1.05 ** np.arange(48), 0.02, 0.06)]
)
def test_steady_growth_goes_on_through_noise(truth, noise, most):
    rows = truth[:36] * np.random.default_rng(0).lognormal(0, noise, (32, 36))
    results = forecast_all([Series(row, YEAR_AHEAD, (12,)) for row in rows])
    assert np.mean([result.mean[-1] for result in results]) == pytest.approx(truth[-1], rel=most)


def test_growth_that_has_levelled_off_is_not_resumed():
    truth = 1000 / (1 + np.exp(-(np.arange(30) - 14) / 2.5))
    rows = truth[:25] * np.random.default_rng(0).lognormal(0, 0.05, (32, 25))
    results = forecast_all([Series(row, np.arange(1, 6)) for row in rows])
    assert np.mean([result.mean for result in results]) == pytest.approx(truth[25:].mean(), rel=0.15)


def test_ranges_follow_a_long_series_own_errors():
    values = 500 + 10 * np.random.default_rng(0).standard_t(2.5, (24, 700))
    results = forecast_all([Series(row[:672], np.arange(1, 29), (7,)) for row in values])
    lower, upper = np.array([result.interval(0.8) for result in results]).transpose(1, 0, 2)
    assert 0.76 < np.mean((lower < values[:, 672:]) & (values[:, 672:] < upper)) < 0.85


def test_zeros_before_a_launch_are_not_history():
    values, _ = monthly(30)
    result = forecast(np.r_[np.zeros(17), values])
    assert result.start == 17
    assert result.mean == pytest.approx(forecast(values).mean)
    assert np.isnan(result.history(0.95).expected[:17]).all()


def test_sparse_counts_get_their_rate():
    counts = np.random.default_rng(0).poisson(0.4, (60, 60)).astype(float)
    results = forecast_all([Series(row[:48], YEAR_AHEAD, (12,)) for row in counts])
    lower, upper = np.array([result.interval(0.95) for result in results]).transpose(1, 0, 2)
    assert np.mean([result.mean for result in results]) == pytest.approx(0.4, rel=0.1)
    assert lower.min() == 0
    assert np.mean((lower <= counts[:, 48:]) & (counts[:, 48:] <= upper)) > 0.92


def test_zeros_that_line_up_by_chance_are_no_closed_season():
    counts = np.random.default_rng(0).poisson(1, (48, 36)).astype(float)
    results = forecast_all([Series(row, YEAR_AHEAD, (12,)) for row in counts])
    assert min(result.interval(0.95)[1].min() for result in results) >= 1


def test_a_business_that_is_closed_for_most_of_the_year():
    year = np.array([0, 0, 0, 0, 100, 250, 300, 280, 90, 0, 0, 0])
    result = forecast(np.tile(year, 4) * np.random.default_rng(0).normal(1, 0.05, 48))
    assert result.mean == pytest.approx(year, rel=0.1)
    assert result.interval(0.95)[1] == pytest.approx(year, rel=0.3)


def test_a_falling_series_stops_at_zero_unless_it_has_been_below():
    values = np.linspace(900, 20, 30) + np.random.default_rng(0).normal(0, 5, 30)
    assert forecast(values).interval(0.95)[0].min() >= 0
    assert forecast(values - 50).mean[-1] < -200


def test_forecasts_of_skewed_noise_are_averages_and_add_up():
    values = np.random.default_rng(0).gamma(1.5, 100, (320, 72))
    results = forecast_all([Series(row, YEAR_AHEAD, (12,)) for row in values])
    assert np.mean([result.mean for result in results]) == pytest.approx(150, rel=0.04)
    assert results[0].total(0.95)[0] == pytest.approx(results[0].mean.sum())


@pytest.mark.parametrize("sunday", [0, 7])
def test_a_near_empty_day_has_its_own_size_and_range(sunday):
    random = np.random.default_rng(0)
    values = random.normal(600, 30, 210) + np.arange(210)
    values[6::7][10:] = random.poisson(sunday, 20)
    result = forecast(values, 14, (7, 365.25))
    lower, upper = result.interval(0.95)
    assert result.mean[6] == pytest.approx(sunday, abs=2)
    assert upper[6] <= 2.5 * sunday
    assert 700 < lower[0] < 810 < upper[0] < 920
    total, low, high = result.total(0.95)
    assert total == pytest.approx(result.mean.sum())
    assert 0.9 * total < low < total < high < 1.1 * total


def test_weekly_data_follows_a_year_of_52_weeks_and_a_bit():
    weeks = np.arange(470)
    truth = 500 + 200 * np.exp(4 * (np.cos(2 * np.pi * weeks / 52.18) - 1))
    values = truth[:418] + np.random.default_rng(0).normal(0, 10, 418)
    assert miss(forecast(values, 52, (52.18,)).mean, truth[418:]) < 0.01


@pytest.mark.parametrize("apart", [52, 53])
@pytest.mark.parametrize("first", [4, 30, 45])
def test_a_spike_in_the_same_week_of_both_years_is_a_season(first, apart):
    values = np.random.default_rng(first).lognormal(np.log(1000), 0.05, 104)
    values[[first, first + apart]] *= 3
    result = forecast(values, 52, (52.18,))
    assert not result.set_aside.any() and result.mean.argmax() in (first, first + 1)
    if apart == 52:  # a spike that has moved is a weaker sign, and is forecast lower
        assert result.mean[first : first + 2].sum() > 3000  # two ordinary weeks give 2,000


def test_daily_data_has_a_week_a_year_and_holidays():
    days = np.arange(1200)
    holiday = (days % 365 == 50) | (days % 365 == 200)
    truth = 1000 + 100 * (days % 7 < 5) + 150 * np.sin(2 * np.pi * days / 365.25) - 400 * holiday
    values = truth[:1100] + np.random.default_rng(0).normal(0, 20, 1100)
    result = forecast(values, 100, (7, 365.25), predictors=holiday[:, None] * 1.0)
    assert np.abs(result.mean - truth[1100:]).max() < 35
    assert result.effects == pytest.approx([-400], rel=0.1)


def test_a_predictor_is_used_and_noise_is_not():
    random = np.random.default_rng(1)
    values, truth = monthly(48)
    predictors = np.column_stack([random.normal(8, 1, 60), random.normal(size=(60, 6)), np.arange(60) > 50])
    result = forecast(values - 90 * predictors[:48, 0], predictors=predictors)
    assert result.effects[0] == pytest.approx(-90, rel=0.1)
    assert np.abs(result.effects[1:]).max() < 8
    assert result.effects[-1] == 0
    assert miss(result.mean, truth - 90 * predictors[48:, 0]) < 0.05
    history = result.history(0.95)
    assert history.parts[:, 0] == pytest.approx(-90 * (predictors[:48, 0] - predictors[:48, 0].mean()), abs=25)
    assert history.season == pytest.approx(SEASON[np.arange(48) % 12], abs=40)
    assert history.baseline + history.season + history.parts.sum(axis=1) == pytest.approx(history.expected)


def test_steps_may_be_any_periods_and_a_batch_changes_nothing():
    rows = [monthly(40, seed)[0] for seed in range(3)]
    whole = forecast(rows[1])
    some = forecast_all([Series(row, np.array([9, 2]), (12,)) for row in rows])[1]
    assert some.mean == pytest.approx(whole.mean[[8, 1]])
    assert some.interval(0.8)[1] == pytest.approx(whole.interval(0.8)[1][[8, 1]])
    one = forecast_all([Series(rows[1], np.array([9]), (12,))])[0]
    assert one.total(0.8)[1:] == pytest.approx(np.ravel(one.interval(0.8)))


def test_ranges_hold_for_a_wandering_level():
    random = np.random.default_rng(0)
    values = 500 + np.cumsum(random.normal(0, 5, (320, 72)), axis=1) + random.normal(0, 10, (320, 72))
    results = forecast_all([Series(row[:60], YEAR_AHEAD, (12,)) for row in values])
    lower, upper = np.array([result.interval(0.95) for result in results]).transpose(1, 0, 2)
    assert 0.93 < np.mean((lower < values[:, 60:]) & (values[:, 60:] < upper)) < 0.98
    _, lower, upper = np.array([result.total(0.95) for result in results]).T
    assert 0.91 < np.mean((lower < values[:, 60:].sum(axis=1)) & (values[:, 60:].sum(axis=1) < upper)) < 0.98


def test_the_range_of_all_allows_for_groups_that_move_together():
    def width_over_sum_of_widths(rows):
        results = forecast_all([Series(row, YEAR_AHEAD, (12,)) for row in rows])
        total, lower, upper = total_of_all(results, 0.95)
        assert total == pytest.approx(sum(result.mean.sum() for result in results))
        return (upper - lower) / sum(np.ptp(result.total(0.95)) for result in results)

    walks = 1000 + np.cumsum(np.random.default_rng(0).normal(0, 10, (16, 60)), axis=1)
    assert width_over_sum_of_widths(walks) == pytest.approx(1 / 4, rel=0.4)
    assert width_over_sum_of_widths(walks[0] * np.arange(1, 17)[:, None]) == pytest.approx(1)


def test_the_back_test_scores_the_same_periods_for_each_method():
    line = 100 + 2.0 * np.arange(60)
    tested, short = back_test([Series(line, YEAR_AHEAD, (12,)), Series(line[:5], YEAR_AHEAD, (12,))], 12, 0.95)
    assert short is None
    assert (tested.origins, tested.horizon, tested.count, tested.held) == (5, 12, 60, 1)
    assert (tested.error, tested.last_year_error, tested.last_value_error) == pytest.approx((0, 24, 13), abs=1e-6)
