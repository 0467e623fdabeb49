"""The words of LINEXPLAIN. test_effects.py and test_whole_model.py hold their figures. The data is constructed."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit

from tests.sheets import X, Y, cells_of, column, table
from xl_linreg import call
from xl_linreg.results.explanation import order


def constructed(count=240):
    random = np.random.default_rng(3)
    rows = pd.DataFrame({"a": random.uniform(1, 9, count).round(2), "b": random.uniform(10, 30, count).round(1)})
    rows["kind"] = random.choice(["East", "North", "West"], count)
    rows["store"] = random.integers(0, 15, count)
    signal = 4 * rows.a - 0.7 * rows.b + rows.kind.map({"East": 0, "North": -2, "West": 3})
    rows["y"] = 40 + signal + 2 * random.normal(size=count)
    rows["won"] = np.where(random.random(count) < expit((signal - 6) / 6), "Yes", "No")
    return rows


ROWS = constructed()


def explained(*arguments):
    lines = [line for (line,) in call("LINEXPLAIN", *arguments)]
    assert max(map(len, lines)) <= 255
    assert not re.search(r"\b(nan|inf)\b", " ".join(lines))
    return lines


def about(options, rows=ROWS, y="y"):
    return explained(y, cells_of(rows), options)


def test_the_repair_jobs_in_sentences():
    # R: confint gives -16.714 to 41.949 and 92.817 to 103.293.
    lines = explained(Y, X)
    assert lines == [
        "For each 1 more in Hours, Cost is on average 98.06 higher (95% interval 92.82 to 103.3).",
        "The model explains 99.4% of the variation in Cost (R²).",
        "The typical error is 12.3: the model comes that close to Cost in half of the rows.",
        "The model rests on 12 rows, with Hours from 1 to 8. Outside that range it is untested.",
        "The fixed part is 12.62 (95% interval -16.71 to 41.95): the model's Cost where Hours is 0. "
        "The data cannot tell it from zero.",
        "The fitted equation is Cost = 12.62 + 98.06 × Hours.",
        "This describes how the numbers move together. It does not show that one causes the other.",
    ]


def test_an_effect_that_may_go_either_way_says_so():
    # R: the slope is -0.05714, from -1.5141 to 1.3998, with p = 0.9185.
    lines = explained(column(5, 1, 4, 2, 6, 2), None)
    assert lines[0] == (
        "For each 1 more in X1, Y is on average 0.05714 lower (95% interval 1.514 lower to 1.4 higher). "
        "The data cannot tell this from no effect."
    )
    assert lines[1].endswith("Chance alone could do as well (p = 0.92).")


MORE = ROWS.assign(
    flag=1 * (ROWS.store > 7),
    gaps=ROWS.b.mask(ROWS.index % 5 == 0),
    day=pd.date_range("2020-01-01", periods=len(ROWS), freq="MS"),
    size=np.where((ROWS.a > 5) & (ROWS.kind != "West"), "big", "small"),
    side=np.where(ROWS.kind == "West", "Yes", "No"),
)
UP, DOWN = "y is on average # higher (95% interval # to #)", "y is on average # lower (95% interval # to #)"
WORDINGS = [
    ("a*b", f"For each 1 more in a, {UP}, with b at its average of #."),
    ("a*b", "y is on average # higher where b is #, and # higher where b is #."),
    ("a*kind", f"For each 1 more in a, {UP}, over the data's mix of kind."),
    ("a*kind", "The effect of a varies with kind, though that could be chance."),
    ("size*kind", "depends on kind, and the data lacks some of their combinations, so it has no one size."),
    ("a + ln(a)", f"As a goes from # to #, {UP}. From # to #, it is # higher"),
    ("kink(a, 5)", f"For each 1 more in a up to 5, {UP}. Beyond 5, it is # higher"),
    ("kink(a, 5)", "The bend in a could be chance."),
    ("step(b, 20)", f"Where b is 20 or more rather than less, {DOWN}."),
    ("step(day, 2030-01-01)", "Where day is 2030-01-01 or later rather than earlier, y is"),
    ("trend(day)", "With each month that passes, y is"),
    ("flag", "Where flag is 1 rather than 0, y is"),
    ("ln(a + 1)", f"For each 1% more in a + 1, {UP}."),
    ("gaps; gaps=keep", "Where gaps is missing rather than at its mean, y is"),
    ("carryover(a, 0.5)", f"In the long run, with a kept 1 above its average, {UP}."),
    ("carryover(a, 0.5)", f"In a period when a is 1 above its average, {UP}."),
    ("ln(carryover(a, 0.5))", f"In the long run, with a kept 1% above its average, {UP}."),
    ("a + lag(a, 2)", "For each 1 more in a 2 periods earlier, y is"),
    (
        "a + lag(y)",
        f"For each 1 more in a, {UP} in the long run, other things equal. In the first period it is # higher.",
    ),
    ("a + lag(y)", "followed by Earlier y ("),
    ("a + lag(y)^2", f"For each 1 more in a, {UP} for the same earlier y, other things equal."),
    ("side + kind", "kind is tied exactly to side, so the effect is not its alone."),
    ("side + kind", "The effect of side cannot be measured: it cannot be told apart from kind."),
    ("b; focus=a", f"For each 1 more in a, {UP}, or #% higher (#% to #%), other things equal. Before allowing for"),
    ("a; focus=side*flag", "By the difference in differences, y is on average # "),
    ("a; focus=side*flag", " where side is Yes and flag is 1."),
    ("kind; focus=side", "side cannot be told apart from kind, so its effect cannot be measured."),
]


@pytest.mark.parametrize(("terms", "words"), WORDINGS)
def test_each_kind_of_effect_has_its_words(terms, words):
    """test_effects.py holds their figures."""
    assert re.search(re.escape(words).replace(r"\#", r"[\d.,]+"), " ".join(about(f"terms={terms}", MORE)))


def test_a_curve_is_split_where_it_turns():
    x = np.arange(11.0)
    assert explained("y", table(x=list(x), y=list(20 - (x - 4) ** 2)), "degree=2")[0] == (
        "As x goes from 0 to 4, y is on average 16 higher. From 4 to 10, it is 36 lower."
    )


def test_a_carry_over_of_nothing_has_no_long_run():
    text = " ".join(about("terms=a + carryover(idle, 0.5)", ROWS.assign(idle=0.0)))
    assert "The effect of idle cannot be measured" in text and "long run" not in text


def test_overlap_is_named_only_where_it_hides_an_effect():
    noise = np.random.default_rng(0).normal(size=(2, len(ROWS)))
    rows = ROWS.assign(both=ROWS.a + ROWS.b + 0.01 * noise[0], idle=noise[1])
    text = " ".join(about("terms=a + b + both + idle + kind", rows))
    assert re.search(r"Overlap with (b and both|both and b) hides its own effect, but together they matter", text)
    assert "No clear effect, once the others are allowed for: idle." in text


def test_an_exact_copy_is_not_passed_off_as_a_separate_effect():
    text = " ".join(about("terms=a + twice", ROWS.assign(twice=2 * ROWS.a)))
    assert "a is tied exactly to twice, so the effect is not its alone." in text
    assert "The effect of twice cannot be measured: it cannot be told apart from a." in text


@pytest.mark.parametrize("work", [(2.0, 1.0), (0.0, 0.005), (0.0, 0.0)])
def test_many_drivers_stay_short_and_in_order_however_they_are_ranked(work, monkeypatch):
    monkeypatch.setattr(order, "_FULL_RANKING_WORK", work[0])
    monkeypatch.setattr(order, "_ROUGH_RANKING_WORK", work[1])
    data = np.random.default_rng(1).normal(size=(200, 25))
    y = data[:, :1] + 9 * data[:, 20:21] - 6 * data[:, 3:4] + 3 * data[:, 11:12]
    lines = explained(y, data[:, 1:] * np.arange(1, 25))
    assert re.findall(r"X\d+", lines[1])[:3] == ["X20", "X3", "X11"]
    assert len(lines) < 15


def test_the_step_suits_the_data_and_a_far_origin_is_played_down():
    lines = explained("y", table(share=[0.51, 0.52, 0.55], y=[2, 4, 10]))
    assert lines[0] == "For each 0.01 more in share, y is on average 2 higher."
    assert lines[4].endswith("That is far from the data, so it only sets the level.")
    small = explained("y", table(x=[0, 30_000, 90_000], y=[0, 0.6, 1.8]))
    assert small[0] == "For each 1000 more in x, y is on average 0.02 higher."


@pytest.mark.parametrize("method", ["huber", "median", "quantile(90%)", "ridge", "lasso"])
def test_no_other_method_claims_the_average(method):
    assert "on average" not in " ".join(about(f"terms=a*kind + b^2; method={method}"))


def test_long_names_never_push_the_answer_out_of_its_rows():
    names = {each: f"{each} " + "very long heading " * 4 + "end" for each in ROWS}
    rows = ROWS.assign(kind=ROWS.kind + " of somewhere far away and long").drop(columns=["y", "store"])
    lines = about("method=logistic", rows.rename(columns=names), names["won"])
    assert "percentage points" in lines[0]
    assert [each.split()[1] for each in lines[1:5:3]] == ["what", "model"]


def test_a_gap_that_could_be_chance_says_so_without_an_intercept_too():
    assert smf.ols("y ~ kind", ROWS[:80]).fit().f_pvalue > 0.5
    assert about("terms=kind; intercept=no", ROWS[:80])[0].endswith("The data cannot tell this from no effect.")


@pytest.mark.parametrize("method", ["least squares", "ridge"])
def test_an_effect_that_is_zero_on_paper_is_not_given_as_rounding(method):
    x = [1.1, 2.2, 3.3] * 4
    y = [10.1 + 3 * (each - 2.2) ** 2 + at // 3 * 0.3 for at, each in enumerate(x)]
    assert "no different" in call("LINEXPLAIN", column(*y), column(*x), f"method={method}")[0][0]


SENTENCES = {
    "kind + b + a": [
        "a matters most. For each 1 more in a, y is on average 3.948 higher (95% interval 3.827 to 4.069), "
        "other things equal.",
        "Of what the model explains, a accounts for 80%, followed by b (17%) and kind (3%).",
        "The model explains 95.7% of the variation in y (R²).",
        "The typical error is 1.46: the model comes that close to y in half of the rows.",
        "The model rests on 240 rows, with a from 1.01 to 9 and b from 10 to 29.9. Outside that range it is untested.",
        "Where kind is West rather than North (the widest gap among its 3 values), y is on average 5.163 higher,",
        "Where kind is North rather than East, y is on average 2.517 lower (95% interval 1.887 to 3.147),",
    ],
    "a + kind; log=both": [
        "For each 1% more in a, y is on average 0.377% higher (95% interval 0.352% to 0.402%),",
        "That is an elasticity of 0.379.",
        "The typical error is 6.33%:",
        "a prediction is a median. A sum of predictions runs low: multiply it by 1.00514.",
        "The fixed part is 26.31 (95% interval 25.25 to 27.42): the model's y where a is 1 and kind is East.",
    ],
    "a*b; se=cluster(store)": ["rows with the same store may be alike, so they rest on its 15 values."],
    "a; fixed intercept=25": [
        "The model explains 95.9% of the variation in y, measured about 25 (R²).",
        "The fixed part was set at 25, and not found from the data.",
    ],
    "a + b; method=logistic": [
        "the chance that won is Yes is on average 11.1 percentage points higher (95% interval 9.88 to 12.4),",
        "The model removes 28.8% of the uncertainty about won, compared with the overall rate (McFadden's R²).",
        "won is Yes in 47.5% of the rows. Given one Yes and one No, the model picks out the Yes 84.1% of the time",
        "The fixed part is 15.2% (95% interval 4.62% to 40.1%): the chance that won is Yes where a is 0 and b is 0.",
        "On the log-odds scale, the fitted equation is",
    ],
    "a; method=quantile(90%)": [
        "the y that covers 9 rows in 10 is 4.148 higher",
        "The model's errors are 48.7% smaller than with one figure for all rows,",
        "y should be at or below it in 9 rows in 10. In this data that holds for 90.4%.",
    ],
    "a + b; method=huber": [
        "y is typically 3.871 higher",
        "The model explains 91.3% of the variation in y (R²). That counts the outliers in full.",
        "Huber's method gave less weight to 52 rows far from the fit,",
    ],
    "a + b + store; method=lasso; penalty=1": [
        "the model's y is 3.424 higher, other things equal.",
        "Set to 0 by the penalty, so the model does without them: store.",
    ],
    "a + b; positive=all": ["y is on average 3.926 higher,", "Held at 0, as positive= allows no negative effect: b."],
    "none": ["With no predictors, the model's y is 46.55 (95% interval 45.31 to 47.79) for every case."],
    "none; method=logistic": ["With no predictors, the chance that won is Yes is 47.5% (95% interval 41.3% to 53.8%)"],
    "a + b; focus=side": ["3.871 higher (95% interval 3.23 to 4.512), or 8.53% higher", "else, it is 2.405 higher."],
    "kind + b + a; view=summary": ["On rows that it had not seen, it missed y by 1.67 on average. That is 79% less"],
}


@pytest.mark.parametrize("terms", SENTENCES)
def test_each_method_has_its_sentences_on_the_whole_model(terms):
    text = " ".join(about(f"terms={terms}", MORE, "won" if "logistic" in terms else "y"))
    assert [each for each in SENTENCES[terms] if each not in text] == []


def test_the_first_five_rows_are_the_answer():
    assert about("terms=kind + b + a")[:5] == SENTENCES["kind + b + a"][:5]


def test_few_rows_for_each_term_bring_the_adjusted_figure():
    assert about("terms=a + category(store)", ROWS[:20])[2].endswith("flatter it: 79.9% is fairer (adjusted R²).")


def test_the_focus_leads_and_is_said_once():
    assert [at for at, line in enumerate(about("terms=a + b; focus=side", MORE)) if "Where side" in line] == [0]


def test_a_large_category_has_one_sentence_that_passes_over_rare_values():
    rows = ROWS.assign(zone=[f"Z{each}" for each in ROWS.store], y=ROWS.y + 5 * ROWS.store)
    rows.loc[0, ["zone", "y"]] = "Rare", 300.0
    means, lines = rows[1:].groupby("zone").y.mean(), about("terms=zone", rows)
    assert lines[0] == (
        f"Where zone is {means.idxmax()} rather than {means.idxmin()} (the widest gap among its 15 common values), "
        f"y is on average {np.ptp(means):.4g} higher."
    )
    assert lines[4:-1] == ['The equation has 16 terms: LINSTAT\'s "equation" writes it out.']


def test_a_narrow_interval_has_the_digits_to_show_its_width():
    rows = ROWS.assign(y=ROWS.a * 5000 + ROWS.y / 100)
    lower, upper = smf.ols("y ~ a", rows).fit().conf_int().loc["a"]
    assert about("terms=a", rows)[0].endswith(f"(95% interval {lower:.3f} to {upper:.3f}).")


def test_a_step_is_named_apart_from_the_season_of_the_same_dates():
    months = pd.date_range("2020-01-01", periods=48, freq="MS")
    rows = ROWS[:48].assign(Month=months, y=ROWS.y[:48] + 30 * (months.year >= 2022))
    text = " ".join(about("terms=a + month(Month) + step(Month, 2022-01-01)", rows))
    assert "the step in Month" in text and "Where Month is 2022-01-01 or later" in text
