"""LINRANK, against Henderson's equations with dummy columns. benchmarks/ranking.py compares it with lme4."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import xl_linreg as xl
from tests.references import random_intercepts


def stores(seed=0, groups=8, rows=90, spread=2.0):
    """Stores of unequal sizes, with a predictor that varies within them and one that does not; and their effects."""
    random = np.random.default_rng(seed)
    store = np.r_[np.arange(groups), random.choice(groups, rows - groups, p=random.dirichlet(np.full(groups, 3)))]
    effects, area = random.normal(0, spread, groups), random.uniform(1, 5, groups)
    frame = pd.DataFrame({"Store": store, "Area": area[store], "Visits": random.uniform(0, 9, rows) + store % 3})
    frame["Sales"] = 50 + 2 * frame.Area + 3 * frame.Visits + effects[store] + random.normal(0, 2, rows)
    return frame, effects


@pytest.mark.parametrize("weights", [None, np.linspace(100, 900, 90)])
def test_every_column(weights):
    frame, _ = stores()
    table = xl.linrank("Sales", frame, "Store", "level=90%", weights)
    design = np.column_stack([np.ones(90), frame.Area, frame.Visits])
    effects, errors = random_intercepts(design, frame.Sales.to_numpy(), frame.Store.to_numpy(), weights)
    assert table.index.tolist() == np.argsort(-effects).tolist()
    assert table.Rank.tolist() == list(range(1, 9))
    table, shares = table.sort_index(), np.ones(90) if weights is None else weights
    assert table.Rows.tolist() == np.bincount(frame.Store).tolist()
    assert table.Difference.to_numpy() == pytest.approx(effects, abs=1e-5)
    assert (table.Upper - table.Difference).to_numpy() == pytest.approx(stats.t.ppf(0.95, 7) * errors, rel=1e-5)
    actual = np.bincount(frame.Store, shares * frame.Sales) / np.bincount(frame.Store, shares)
    assert table.Actual.to_numpy() == pytest.approx(actual)
    assert (table.Actual - table.Expected).to_numpy() == pytest.approx(table["Raw difference"].to_numpy())
    # Given the effects, the coefficients are those of least squares on what the effects leave.
    fitted = xl.linresid(frame.Sales - effects[frame.Store], frame[["Area", "Visits"]], weights=weights).Fitted
    expected = np.bincount(frame.Store, shares * fitted) / np.bincount(frame.Store, shares)
    assert table.Expected.to_numpy() == pytest.approx(expected)
    assert table.Note.str.contains("above").tolist() == (table.Lower > 0).tolist()
    assert table.Note.str.contains("below").tolist() == (table.Upper < 0).tolist()


@pytest.mark.parametrize("unit", [1e-150, 1e150])
def test_units_and_redundant_columns_change_nothing(unit):
    frame, _ = stores()
    changed = frame.assign(Sales=frame.Sales * unit, Visits=frame.Visits + 1e7, Twice=2 * frame.Area)
    found, wanted = (xl.linrank("Sales", each, "Store").Upper.to_numpy() for each in (changed, frame))
    assert found / unit == pytest.approx(wanted, rel=1e-5)


def test_with_no_predictors_the_groups_are_compared_with_the_average():
    table = xl.linrank([1, 3, 5, 7, 1, 3], None, ["a", "a", "b", "b", "c", "c"])
    assert table.Expected.tolist() == pytest.approx([10 / 3] * 3)
    assert table.Difference.tolist() == pytest.approx(np.array([8, -4, -4]) / 3 * (1 - 3 / 16))  # 1 − 1/F
    assert table.Rank.tolist() == [1, 2, 2]
    assert "no more than chance" in table.Note.iloc[0]


@pytest.mark.parametrize("y", [[1, 3, 1.2, 3, 3, 1], [2, 2, 2, 2, 2, 2]])
def test_groups_with_no_variance_have_no_ranks(y):
    table = xl.linrank(y, None, ["a", "a", "b", "b", "c", "c"])
    assert table[["Rank", "Lower", "Upper"]].isna().all(axis=None)
    assert table.Difference.tolist() == [0, 0, 0]
    assert "nothing to rank" in table.Note.iloc[0]


def test_groups_with_no_noise_keep_their_whole_difference():
    table = xl.linrank([1, 2, 3, 7, 8, 9], [1, 2, 3, 1, 2, 3], [*"aaabbb"])
    assert table.Difference.tolist() == pytest.approx([3, -3])


def test_a_group_with_no_usable_rows_comes_last():
    frame, _ = stores()
    frame.loc[frame.Store == 0, "Visits"] = np.nan
    table = xl.linrank("Sales", frame, "Store")
    assert (table.index[-1], table.Rows.iloc[-1]) == (0, 0)
    assert "no usable rows" in table.Note.iloc[-1]
    assert "left out" in table.Note.iloc[0]


@pytest.mark.parametrize(
    ("groups", "options", "words"),
    [
        (np.zeros(90), "", "same in every row"),
        (np.arange(90), "", "too few rows for each"),
        ("Store", "terms=category(Store)", "already tell each Store"),
        ("Store", "se=robust", "LINRANK cannot use this se="),
    ],
)
def test_refusals(groups, options, words):
    with pytest.raises(xl.InputError, match=words):
        xl.linrank("Sales", stores()[0], groups, options)


def test_no_interval_excludes_zero_where_the_groups_could_all_be_alike():
    """Nearly every group has one row, so there is little to tell its effect from noise."""
    tables = [xl.linrank("Sales", stores(seed, 100, 103, 5)[0], "Store").dropna() for seed in range(6)]
    by_chance = pd.concat(each for each in tables if each.Note.str.contains("chance").any())
    assert by_chance.Lower.max() == by_chance.Upper.min() == 0


@pytest.mark.slow
@pytest.mark.parametrize(("groups", "rows", "spread", "runs"), [(8, 90, 2, 500), (8, 90, 0.6, 500), (40, 200, 2, 200)])
def test_intervals_hold(groups, rows, spread, runs):
    held = []
    for seed in range(runs):
        frame, effects = stores(seed, groups, rows, spread)
        table = xl.linrank("Sales", frame, "Store").sort_index().dropna()
        held += list((table.Lower < effects) & (effects < table.Upper)) if len(table) else []
    assert 0.93 < np.mean(held) < 0.97
