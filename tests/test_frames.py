"""The pandas door."""

import doctest
import inspect
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import xl_linreg as xl
from tests.sheets import COSTS, HOURS, LINE, cells_of, random_jobs
from xl_linreg.frames.keywords import Keywords
from xl_linreg.functions import FUNCTIONS
from xl_linreg.inputs.options import DECLARED

JOBS = random_jobs(1)[0].set_axis(range(200, 140, -1))


def test_every_function_and_option_is_there():
    assert all(callable(getattr(xl, name.lower())) and name.lower() in xl.__all__ for name in FUNCTIONS)
    assert set(Keywords.__annotations__) == {key.replace(" ", "_") for key in DECLARED}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_describes_each_parameter_and_its_example_is_right(name):
    function = getattr(xl, name.lower())
    assert all(f"\n{each}\n" in function.__doc__.replace("**", "") for each in inspect.signature(function).parameters)
    example = doctest.DocTestParser().get_doctest(function.__doc__, {name.lower(): function}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert (failed, attempted > 2) == (0, True)


@pytest.mark.parametrize("name", ["linfit", "linresid", "lincheck", "lincompare", "lindescent"])
def test_both_doors_give_the_same_table(name):
    frame = getattr(xl, name)(JOBS.y, JOBS[["a", "kind"]], level=0.9)
    frame = frame.reset_index() if frame.index.name else frame
    extra = [None] * (name == "lincompare")
    wanted = xl.call(name, "y", cells_of(JOBS[["a", "kind", "y"]]), *extra, "level=0.9")
    assert [["" if cell is None else cell for cell in row] for row in cells_of(frame)] == list(
        map(pytest.approx, wanted)
    )


def test_the_other_functions_give_scalars_series_and_frames():
    wanted = smf.ols("y ~ a + b + kind", JOBS).fit()
    assert xl.rsquared("y", JOBS) == xl.linstat("y", JOBS, "r2") == pytest.approx(wanted.rsquared)
    assert xl.linstat("y", JOBS, ["n", "p:b"]).to_dict() == pytest.approx({"n": 60, "p:b": wanted.pvalues.b})
    assert xl.linsummary("y", JOBS).iloc[4, 1] == pytest.approx(wanted.rsquared)
    assert "For each 1 more in" in xl.linexplain("y", JOBS)[0]
    assert xl.linscore(JOBS.y, wanted.fittedvalues)["RSS"] == pytest.approx(wanted.ssr)
    west = smf.ols("y ~ a + b", JOBS[JOBS.kind == "West"]).fit()
    assert xl.linfitby("y", JOBS, "kind").loc["West", "a"] == pytest.approx(west.params.a)


@pytest.mark.parametrize("make", [list, tuple, np.array, pd.Series, pd.DataFrame, pd.array, pd.Index, np.float32])
def test_any_container_of_numbers_works(make):
    assert list(xl.linfit(make(COSTS), make(HOURS)).Coefficient) == LINE
    assert list(xl.linpredict(make(COSTS), make(HOURS), make([4.5, 9]))) == pytest.approx(
        [453.865969581749, 895.114068441065]
    )


@pytest.mark.parametrize(
    "x",
    [
        [*HOURS, None],
        [*HOURS, pd.NA],
        np.array([*HOURS, np.nan]),
        np.ma.masked_equal([*HOURS, 99], 99),
        pd.Series([*HOURS, None], dtype="Float64"),
        pd.Series([*HOURS, pd.NA], dtype=object),
        pd.Series([*map(str, HOURS), None], dtype="string"),
    ],
)
def test_a_missing_value_of_any_kind_leaves_its_row_out(x):
    assert list(xl.linfit([*COSTS, 1], x).Coefficient) == LINE


def test_categorical_nullable_boolean_and_datetime_columns():
    frame = JOBS.assign(
        zone=pd.Categorical(np.resize([3, 1, 2, 2], 60), [1, 2, 3, 9]),
        crew=pd.array(np.resize([1, 4, 2, 3, 3, 1, 5], 60), "Int64"),
        urgent=pd.array(np.resize([True, False, False, True, False], 60), "boolean"),
        day=pd.date_range("2024-01-01 00:30", periods=60, freq="9D", tz="Asia/Tokyo"),
    )
    found = xl.linfit("y", frame, terms=["zone", "crew", "urgent", "month(day)"]).Coefficient
    wanted = (
        smf.ols(
            "y ~ C(zone) + crew + urgent + C(month)",
            frame.assign(month=frame.day.dt.month)
            .astype(int, errors="ignore")
            .assign(y=frame.y, zone=frame.zone.astype(int)),
        )
        .fit()
        .params
    )
    assert sorted(found) == pytest.approx(sorted(wanted))
    assert list(found.index[:6]) == ["Intercept", "zone: 2", "zone: 3", "crew", "urgent", "day: Feb"]
    days = pd.Series(pd.to_datetime(["2025-01-31", "2025-02-01", None, "2025-02-03"]))
    assert xl.linfit([0, 1, 9, 3], days).Coefficient.tolist() == [-45688, 1]
    assert xl.linpredict([0, 1, 9, 3], days, pd.Timestamp("2025-02-10"))[0] == pytest.approx(10)


def test_per_row_results_keep_the_index():
    gaps = JOBS.copy()
    gaps.iloc[[0, -1]] = None
    residuals = xl.linresid("y", gaps).Residual
    pd.testing.assert_series_equal(
        residuals, smf.ols("y ~ a + b + kind", gaps).fit().resid.reindex(JOBS.index), check_names=False
    )
    new_x = JOBS.iloc[[7, 2], ::-1]
    assert xl.linpredict("y", JOBS, new_x, interval="mean", show=["Upper"]).index.equals(new_x.index)


def test_one_new_case_can_be_a_row_a_dict_or_a_list():
    wanted = smf.ols("y ~ a + b + kind", JOBS).fit().fittedvalues.iloc[3]
    case = JOBS.iloc[3]
    for new_x in (case, case.to_dict(), [list(case[:3])]):
        assert xl.linpredict("y", JOBS, new_x).tolist() == pytest.approx([wanted])


def test_different_indexes_are_never_paired_by_position():
    for arguments in ({"known_x": JOBS.a[::-1]}, {"known_x": JOBS.a.to_numpy(), "weights": JOBS.b.sort_index()}):
        with pytest.raises(xl.InputError, match="have different indexes"):
            xl.linfit(JOBS.y, **arguments)
    with pytest.raises(xl.InputError, match="known_y has 60 rows but known_x has 59"):
        xl.linfit(JOBS.y, JOBS.a[1:])


def test_an_error_has_the_message_that_a_cell_would_show():
    frame = pd.DataFrame({"Hours": [1, 2, 3], "Cost": [5, "TBC", 9]})
    with pytest.raises(xl.InputError) as raised:
        xl.linfit(frame.Cost, frame.Hours)
    assert [[raised.value.error, str(raised.value)]] == xl.call("LINFIT", "Cost", cells_of(frame))
    with pytest.raises(xl.InputError, match='Did you mean "degree"'):
        xl.linfit(COSTS, HOURS, degre=2)


def test_a_descent_that_stops_short_warns():
    with pytest.warns(UserWarning, match="short of the least-squares answer"):
        assert xl.lindescent(COSTS, HOURS, rate=1e-6, start=[1, 1.5]).index[-1] == 10_000


def test_arrays_are_neither_copied_nor_changed():
    x = np.random.default_rng(1).normal(size=(200_000, 10))
    y = x.sum(axis=1) + x[::-1, 0]
    x.flags.writeable = y.flags.writeable = False
    xl.linfit(y[:99], x[:99])
    tracemalloc.start()
    try:
        xl.linfit(y, x)
        assert tracemalloc.get_traced_memory()[1] < x.nbytes / 4
    finally:
        tracemalloc.stop()


def test_columns_are_never_matched_by_position_against_their_labels():
    with pytest.raises(xl.InputError, match="have different indexes"):
        xl.linfit(JOBS.y, {"a": JOBS.a.sort_values()})
    unnamed = pd.DataFrame(JOBS[["a", "b"]].to_numpy())
    with pytest.raises(xl.InputError, match="Give known_x the same headings"):
        xl.linpredict(list(JOBS.y), unnamed, unnamed[[1, 0]])


def test_a_total_may_be_labelled_in_the_index():
    frame = pd.DataFrame({"Hours": HOURS, "Cost": COSTS})
    frame.loc["Total"] = [6, sum(COSTS)]
    assert list(xl.linfit("Cost", frame).Coefficient) == LINE


def test_dates_and_booleans_keep_their_spelling_as_categories():
    months = [np.datetime64("2025-01-01"), np.datetime64("2025-02-01")] * 6
    for groups in (months, pd.Series(months)):
        assert list(xl.linfitby(COSTS, HOURS, groups).index) == ["2025-01-01", "2025-02-01"]
    flags = pd.Series([True, False] * 6)
    assert list(xl.linfitby(COSTS, HOURS, flags).index) == ["FALSE", "TRUE"]
    assert xl.linpredict(COSTS, flags.astype("category"), flags[:1])[0] == pytest.approx(np.mean(COSTS[::2]))
