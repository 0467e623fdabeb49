"""model=auto. The data is constructed, so the truth that it should find is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import xl_linreg as xl
from tests.sheets import NA, X, Y, refusal, table
from xl_linreg import call

AUTO = "model=auto"
ZONES = {"North": 0.0, "South": 30.0, "East": -20.0, "West": 10.0}


def jobs(count, seed=0):
    """Overtime after 8 hours, and miles that cost only in the South. Age does nothing."""
    random = np.random.default_rng(seed)
    hours, miles, age = random.uniform(1, 12, count), random.uniform(0, 40, count), random.uniform(0, 20, count)
    zones = random.choice(list(ZONES), count)
    truth = 20 * hours + 60 * np.maximum(hours - 8, 0) + 3 * miles * (zones == "South") + [ZONES[z] for z in zones]
    columns = {"Hours": hours, "Miles": miles, "Age": age, "Zone": zones.tolist()}
    return columns, truth - 100, random.normal(size=count)


COLUMNS, TRUTH, NOISE = jobs(400)
JOBS = table(**COLUMNS, Cost=TRUTH + 10 * NOISE)


def cases(*rows):
    return [list(COLUMNS), *rows]


def numbers(result):
    return np.array([[cell for cell in row if isinstance(cell, float)] for row in result[len(result) > 1 :]])


def terms(y, sheet, options=AUTO):
    return {row[0]: row[1] for row in call("LINFIT", y, sheet, options)[1:]}


def test_the_repair_jobs_keep_their_line_with_its_tests_and_a_trend_goes_on():
    assert call("LINPREDICT", Y, X, [[4.5], [12], [100]], AUTO) == call("LINPREDICT", Y, X, [[4.5], [12], [100]])
    assert [row[:7] for row in call("LINFIT", Y, X, AUTO)] == [row[:7] for row in call("LINFIT", Y, X)]
    assert call("LINPREDICT", Y, X, [[0.1]], f"{AUTO}; show=Lower")[-1] == [0.0]


def test_it_finds_a_kink_and_an_interaction_and_gives_them_no_p_values():
    found = terms("Cost", JOBS)
    assert sum(value for name, value in found.items() if name.startswith("Hours above")) == pytest.approx(60, abs=4)
    assert found["Miles × Zone: South"] == pytest.approx(3, abs=0.3)
    assert {cell for row in call("LINFIT", "Cost", JOBS, AUTO)[1:] for cell in row[2:7]} == {NA}
    new, truth, _ = jobs(500, seed=1)
    assert np.std(numbers(call("LINPREDICT", "Cost", JOBS, table(**new), AUTO))[:, 0] - truth) < 4
    assert call("LINSTAT", "Cost", JOBS, "held-back error", AUTO)[0][0] == pytest.approx(10, rel=0.15)


def test_a_new_category_gets_the_average_and_a_gap_the_mean_each_with_a_note():
    rows = [[5.0, 30.0, 1.0, zone] for zone in (*ZONES, "Overseas")] + [[None, 30.0, 1.0, "East"]]
    rows.append([COLUMNS["Hours"].mean(), 30.0, 1.0, "East"])
    _, *result = call("LINPREDICT", "Cost", JOBS, cases(*rows), f"{AUTO}; show=Prediction, Note")
    shares = [COLUMNS["Zone"].count(zone) / 400 for zone in ZONES]
    assert result[4][0] == pytest.approx(np.dot(shares, [row[0] for row in result[:4]]))
    assert result[5][0] == pytest.approx(result[6][0])
    assert "average" in result[4][1] and "mean" in result[5][1]


def test_percentages_get_the_log_scale_whose_predictions_add_up_and_whose_range_widens():
    def houses(count, seed):
        random = np.random.default_rng(seed)
        a, b, c = random.uniform(0, 1, (3, count))
        return {"A": a, "B": b, "C": c}, np.exp(3 + 2 * a + b - c + random.normal(0, 0.4, count))

    (known, price), (new, actual) = houses(1500, 0), houses(4000, 1)
    sheet, options = table(**known, Price=price), f"{AUTO}; interval=prediction"
    predicted, lower, upper = numbers(call("LINPREDICT", "Price", sheet, table(**new), options)).T
    assert predicted.sum() == pytest.approx(actual.sum(), rel=0.03)  # medians would be 8% short
    inside = ((lower < actual) & (actual < upper))[np.argsort(predicted)]
    assert 0.93 < inside.mean() < 0.97 and min(inside[:800].mean(), inside[-800:].mean()) > 0.92
    total, least, most = numbers(call("LINPREDICT", "Price", sheet, table(**new), f"{options}; total=yes"))[0]
    assert total == pytest.approx(predicted.sum()) and least < actual.sum() < most

    absurd, *_, note = call("LINPREDICT", "Price", sheet, table(A=[9], B=[9], C=[0]), options)[1]
    assert absurd == pytest.approx(2 * price.max() - price.min()) and "held at" in note
    assert "log" not in call("LINSTAT", "Price", sheet, "model", f"{AUTO}; log=none")[0][0]


def test_two_values_are_logistic_even_where_a_category_separates_them():
    chance = expit(TRUTH / 60)
    won = (np.random.default_rng(2).uniform(size=400) < chance) & (np.array(COLUMNS["Zone"]) != "East")
    sheet = table(**COLUMNS, Won=np.where(won, "Yes", "No").tolist())
    assert "separation" in refusal("Won", sheet, "method=logistic")
    east, south = numbers(call("LINPREDICT", "Won", sheet, cases([4, 20, 5, "East"], [11, 20, 5, "South"]), AUTO))
    assert 0 < east < 0.05 and 0.9 < south < 1
    lost = numbers(call("LINPREDICT", "Won", sheet, cases([4, 20, 5, "East"]), f"{AUTO}; event=No"))
    assert lost[0] == pytest.approx(1 - east, abs=1e-3)


def test_one_wild_value_does_not_derail_a_model_of_chances():
    won = np.random.default_rng(2).uniform(size=400) < expit(TRUTH / 30)
    hours = np.append(1e5, COLUMNS["Hours"][1:])
    sheet = table(**COLUMNS | {"Hours": hours}, Won=np.append(True, won[1:]) * 1.0)
    low, high = numbers(call("LINPREDICT", "Won", sheet, cases([1, 1, 5, "East"], [12, 30, 5, "South"]), AUTO))
    assert 0 < low < 0.1 and 0.9 < high <= 1


def test_a_column_may_matter_only_by_its_gaps():
    sheet = table(**COLUMNS, Rush=[None, 1.0] * 200, Cost=TRUTH + NOISE + np.tile([50, 0], 200))
    assert terms("Cost", sheet)["Rush: missing"] == pytest.approx(50, abs=1)
    assert "Rush" in [row[0] for row in call("LINDRIVERS", "Cost", sheet, AUTO)]


def test_linsolve_and_linbridge_agree_with_its_predictions():
    others = [["Miles", "Age", "Zone"], [30, 5, "South"]]
    hours = call("LINSOLVE", "Cost", JOBS, 300, others, AUTO)[-1][0]
    case = cases([hours, 30, 5, "South"])
    assert call("LINPREDICT", "Cost", JOBS, case, AUTO)[-1] == [pytest.approx(300)]
    *steps, end = (row[1] for row in call("LINBRIDGE", "Cost", JOBS, None, case, AUTO)[1:])
    assert sum(steps) == pytest.approx(end) == pytest.approx(300)


def test_a_focus_is_neither_dropped_nor_reshaped():
    assert "Age" in terms("Cost", JOBS, f"{AUTO}; focus=Age")
    assert [name for name in terms("Cost", JOBS, f"{AUTO}; focus=Hours") if "Hours" in name] == ["Hours"]


@pytest.mark.parametrize("option", ["method=huber", "method=median", "intercept=no", "terms=-Miles"])
def test_given_options_win(option):
    """The same terms, in columns of their own, get the same coefficients from the named model."""
    found = terms("Cost", JOBS, f"{AUTO}; {option}")
    assert any(name.startswith("Hours above") for name in found)
    if option == "terms=-Miles":
        assert not any("Miles" in name for name in found)
        return

    def values(factor):
        heading, _, knot = factor.partition(" above ")
        if ": " in factor:
            return 1.0 * (np.array(COLUMNS["Zone"]) == factor.partition(": ")[2])
        return np.maximum(COLUMNS[heading] - float(knot), 0) if knot else COLUMNS[heading]

    names = [name for name in found if name != "Intercept"]
    own = {f"C{at}": np.prod([values(each) for each in name.split(" × ")], axis=0) for at, name in enumerate(names)}
    expected = terms("Cost", table(**own, Cost=TRUTH + 10 * NOISE), option)
    assert list(found.values()) == pytest.approx([0 if each is NA else each for each in expected.values()], rel=1e-6)


def test_lincompare_repeats_the_search_in_each_fold():
    sheet, errors = JOBS[:101], []
    for fold in range(10):
        training = [sheet[0], *(row for at, row in enumerate(sheet[1:]) if at % 10 != fold)]
        held_out = [sheet[0], *sheet[1 + fold :: 10]]
        predicted = numbers(call("LINPREDICT", "Cost", training, held_out, AUTO))[:, 0]
        errors += list(predicted - [row[-1] for row in held_out[1:]])
    best = call("LINCOMPARE", "Cost", sheet, [[AUTO], ["degree=1"]], "show=Model, Validation RMSE")[1]
    assert best == [AUTO, pytest.approx(np.sqrt(np.mean(np.square(errors))))]


def test_drivers_and_pandas_see_the_same_model():
    drivers = xl.lindrivers("Cost", pd.DataFrame(JOBS[1:], columns=JOBS[0]), model="auto")
    assert drivers.index[0] == "Hours"
    assert drivers["R² part"].sum() == pytest.approx(call("RSQUARED", "Cost", JOBS, AUTO)[0][0])


@pytest.mark.slow
@pytest.mark.parametrize("slope", [0.0, 1.0])
@pytest.mark.parametrize("count", [60, 1000])
def test_it_adds_nothing_to_noise_or_to_a_straight_line(slope, count):
    additions = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        x = random.normal(size=(8, count))
        y = 50 + slope * x[:4].sum(axis=0) + random.normal(size=count)
        sheet = table(**{f"X{at}": each for at, each in enumerate(x)}, y=y)
        chosen = call("LINSTAT", "y", sheet, "model", AUTO)[0][0]
        additions += any(word in chosen for word in ("kink", "interaction", "log scale"))
    assert additions <= 4


def skewed():
    return table(**COLUMNS, Cost=np.exp(0.3 * COLUMNS["Hours"] + 0.03 * COLUMNS["Miles"] + 0.7 * NOISE))


def test_the_total_of_one_case_has_that_cases_lopsided_range():
    case, options = cases([3.0, 10.0, 1.0, "East"]), f"{AUTO}; interval=prediction"
    alone, total = (call("LINPREDICT", "Cost", skewed(), case, options + more)[-1] for more in ("", "; total=yes"))
    assert total[:3] == pytest.approx(alone[:3], abs=0.02 * alone[0]) and total[1] >= 0


def test_the_drivers_parts_add_up_to_r_squared_on_the_log_scale():
    parts = numbers(call("LINDRIVERS", "Cost", skewed(), f"{AUTO}; log=y; show=R² part"))
    assert parts.sum() == pytest.approx(call("LINSTAT", "Cost", skewed(), "r2", f"{AUTO}; log=y")[0][0])


def test_effects_and_fitted_values_are_held_at_0_as_the_predictions_are():
    sheet = table(**COLUMNS, Cost=np.maximum(TRUTH + 10 * NOISE, 0))

    def predictions(**changes):
        return numbers(call("LINPREDICT", "Cost", sheet, table(**COLUMNS | changes), f"{AUTO}; show=Prediction"))[:, 0]

    fitted, residuals = numbers(call("LINRESID", "Cost", sheet, f"{AUTO}; show=Fitted, Residual")).T
    assert fitted == pytest.approx(predictions()) and (fitted == 0).any()
    assert fitted + residuals == pytest.approx(np.maximum(TRUTH + 10 * NOISE, 0))
    change = predictions(Zone=["South"] * 400).mean() - predictions(Zone=["East"] * 400).mean()
    assert call("LINSTAT", "Cost", sheet, "effect:Zone: South", AUTO) == [[pytest.approx(change)]]


def test_with_no_intercept_a_useless_column_stays():
    assert "Age" in terms("Cost", table(Age=COLUMNS["Age"] - 10, Cost=NOISE), f"{AUTO}; intercept=no")


def test_a_kink_at_the_edge_of_the_data_does_not_lead_the_explanation():
    area = np.linspace(500, 3000, 1000)
    price = 70 * area + 900 * np.maximum(550 - area, 0) + np.random.default_rng(0).normal(0, 2000, 1000)
    houses = table(Area=area, Price=price)
    assert any("above" in name for name in terms("Price", houses))
    first = call("LINEXPLAIN", "Price", houses, AUTO)[0][0]
    assert "As Area goes from" in first and "lower" not in first


def test_one_kink_among_few_rows_is_passed_over_in_the_sentences():
    area = np.linspace(500, 3000, 1000)
    price = 70 * area + 150 * np.maximum(750 - area, 0) + np.random.default_rng(0).normal(0, 2000, 1000)
    assert "lower" not in call("LINEXPLAIN", "Price", table(Area=area, Price=price), AUTO)[0][0]
    assert "Price rises with Area" in call("LINDRIVERS", "Price", table(Area=area, Price=price), AUTO)[1][-1]


def test_of_twin_columns_one_takes_the_whole_effect_unless_their_difference_matters():
    charge = (0.17 * COLUMNS["Hours"]).round(2)
    found = terms("Cost", table(**COLUMNS, Charge=charge, Cost=TRUTH + 10 * NOISE))
    assert len({name.split()[0] for name in found} & {"Hours", "Charge"}) == 1
    extra = np.random.default_rng(3).normal(0, 0.2, 400)
    sheet = table(**COLUMNS, Billed=COLUMNS["Hours"] + extra, Cost=TRUTH + 100 * extra + 10 * NOISE)
    assert call("LINSTAT", "Cost", sheet, "held-back error", AUTO)[0][0] == pytest.approx(10, rel=0.15)


def test_a_large_effect_in_percent_is_given_as_a_multiple():
    sheet = table(Size=["Large", "Small"] * 200, Cost=np.tile([27, 1], 200) * np.exp(NOISE / 500))
    assert "27 times as high" in call("LINEXPLAIN", "Cost", sheet, "log=y; terms=category(Size, Small)")[0][0]


def test_the_range_widens_after_the_last_date_so_that_it_holds_a_wandering_series():
    months, held = pd.date_range("2010-01-01", periods=132, freq="MS"), []
    for seed in range(12):
        series = pd.DataFrame({"Month": months, "y": 100 + np.random.default_rng(seed).normal(size=132).cumsum()})
        found = xl.linpredict("y", series[:120], series[120:], model="auto", interval="prediction")
        held += list(series.y[120:].between(found.Lower, found.Upper))
    assert np.mean(held) > 0.9


def test_the_range_for_a_new_category_holds_new_stores():
    random = np.random.default_rng(0)
    stores, effects = np.arange(2000) // 20, random.normal(0, 5, 100)
    rows = pd.DataFrame({"Store": [f"S{each}" for each in stores], "y": effects[stores] + random.normal(size=2000)})
    found = xl.linpredict("y", rows[:1000], rows[1000:], model="auto", interval="prediction")
    assert 0.9 < rows.y[1000:].between(found.Lower, found.Upper).mean() < 0.99


def test_a_wider_range_for_a_new_category_leaves_a_total_of_logs_alone():
    sheet = table(Size=["Large", "Small"] * 200, Cost=np.tile([27, 1], 200) * np.exp(NOISE / 3))
    options, ratios = "model=auto; log=y; method=huber", []
    for case in ([["Size"], ["Large"]], [["Size"], ["Medium"]]):
        alone, total = (
            call("LINPREDICT", "Cost", sheet, case, each)[-1][0] for each in (options, f"{options}; total=yes")
        )
        ratios.append(total / alone)
    assert ratios == pytest.approx([np.exp(1 / 18)] * 2, rel=0.02)
