"""Every figure in a sentence comes from statsmodels, scikit-learn or algebra. The data is constructed."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.special import expit
from sklearn.linear_model import Lasso
from sklearn.metrics import roc_auc_score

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


def says(lines, template, *expected):
    """Each # in the template is a figure, which must be the expected one to the digits that it shows."""
    pattern = re.escape(template).replace(r"\#", r"(-?\d+(?:,\d{3})*(?:\.\d+)?)")
    found = re.search(pattern, lines if isinstance(lines, str) else "\n".join(lines))
    assert found, (template, lines)
    for text, value in zip(found.groups(), expected, strict=True):
        assert abs(float(text.replace(",", "")) - value) <= 0.501 * 10.0 ** -len(text.partition(".")[2]), (text, value)
        assert float(text.replace(",", "")) == pytest.approx(value, rel=0.05)


def estimate(fit, combination):
    """Its size and the bounds of its size, all without their sign."""
    test = fit.t_test(pd.Series(combination).reindex(fit.params.index, fill_value=0.0).to_numpy())
    return abs(test.effect[0]), *sorted(abs(test.conf_int()[0]))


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
    says(lines, "error is #", np.median(abs(sm.OLS(np.ravel(Y[1:]), sm.add_constant(X[1:])).fit().resid)))


def test_the_first_five_rows_are_the_answer():
    fit, lines = smf.ols("y ~ kind + b + a", ROWS).fit(), about("terms=kind + b + a")

    def gain(name, before):
        scores = [smf.ols("y ~ " + "+".join(["1", *each]), ROWS).fit().rsquared for each in (before, [*before, name])]
        return scores[1] - scores[0]

    def share(name, one, other):
        part = gain(name, []) / 3 + gain(name, [one]) / 6 + gain(name, [other]) / 6 + gain(name, [one, other]) / 3
        return round(100 * part / fit.rsquared)

    finding = (
        "a matters most. For each 1 more in a, y is on average # higher (95% interval # to #), other things equal."
    )
    says(lines[0], finding, *estimate(fit, {"a": 1}))
    shares = share("a", "b", "kind"), share("b", "a", "kind"), share("kind", "a", "b")
    says(lines[1], "a accounts for #%, followed by b (#%) and kind (#%).", *shares)
    says(lines[2], "explains #%", 100 * fit.rsquared)
    says(lines[3], "typical error is #:", np.median(abs(fit.resid)))
    says(
        lines[4],
        "240 rows, with a from # to # and b from # to #.",
        *ROWS.a.agg(["min", "max"]),
        *ROWS.b.agg(["min", "max"]),
    )
    says(lines[5], "# lower (95% interval # to #)", *estimate(fit, {"b": 1}))
    gap = estimate(fit, {"kind[T.West]": 1, "kind[T.North]": -1})[0]
    says(lines[6], "West rather than North (the widest gap among its 3 values), y is on average # higher,", gap)
    says(
        lines[7],
        "North rather than East, y is on average # lower (95% interval # to #)",
        *estimate(fit, {"kind[T.North]": 1}),
    )


def test_logs_give_percentages_an_elasticity_the_median_miss_and_the_factor_for_a_sum():
    fit, lines = smf.ols("np.log(y) ~ np.log(a) + kind", ROWS).fit(), about("terms=a + kind; log=both")
    slope = np.array(estimate(fit, {"np.log(a)": 1}))
    says(lines, "For each 1% more in a, y is on average #% higher (95% interval #% to #%)", *100 * (1.01**slope - 1))
    says(lines, "an elasticity of #.", slope[0])
    says(lines, "West rather than East, y is on average #% higher", 100 * np.expm1(fit.params["kind[T.West]"]))
    says(lines, "typical error is #%", 100 * np.median(abs(ROWS.y / np.exp(fit.fittedvalues) - 1)))
    says(lines, "multiply it by #.", np.exp(fit.resid).mean())
    says(lines, "The fixed part is # (", np.exp(fit.params["Intercept"]))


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


def test_the_focus_leads_with_its_size_its_share_and_the_raw_difference():
    fit, lines = smf.ols("y ~ a + b + side", MORE).fit(), about("terms=a + b; focus=side", MORE)
    change = estimate(fit, {"side[T.Yes]": 1})
    says(lines[0], f"Where side is Yes rather than No, {UP}", *change)
    says(lines[0], "or #% higher", 100 * change[0] / fit.predict(MORE.assign(side="No")).mean())
    says(lines[0], "Before allowing for anything else, it is # higher.", MORE.groupby("side").y.mean().diff().iloc[1])
    assert sum("Where side" in each for each in lines) == 1


def test_a_curve_is_split_where_it_turns():
    x = np.arange(11.0)
    assert explained("y", table(x=list(x), y=list(20 - (x - 4) ** 2)), "degree=2")[0] == (
        "As x goes from 0 to 4, y is on average 16 higher. From 4 to 10, it is 36 lower."
    )


def test_a_carry_over_of_nothing_has_no_long_run():
    text = " ".join(about("terms=a + carryover(idle, 0.5)", ROWS.assign(idle=0.0)))
    assert "The effect of idle cannot be measured" in text and "long run" not in text


def test_clustered_errors_are_used_and_named():
    fit = smf.ols("y ~ a * b", ROWS).fit(cov_type="cluster", cov_kwds={"groups": ROWS.store}, use_t=True)
    lines = about("terms=a*b; se=cluster(store)")
    says(lines[0], "# higher (95% interval # to #)", *estimate(fit, {"a": 1, "a:b": ROWS.b.mean()}))
    says(lines, "rows with the same store may be alike, so they rest on its # values.", 15)


def test_a_fixed_intercept_is_said_to_be_given():
    fit, lines = smf.ols("I(y - 25) ~ a - 1", ROWS).fit(), about("terms=a; fixed intercept=25")
    says(lines[0], "# higher (95% interval # to #)", *estimate(fit, {"a": 1}))
    says(lines[1], "explains #% of the variation in y, measured about 25", 100 * fit.rsquared)
    assert "The fixed part was set at 25, and not found from the data." in lines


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


def test_a_large_category_has_one_sentence_that_passes_over_rare_values():
    rows = ROWS.assign(zone=[f"Z{each}" for each in ROWS.store], y=ROWS.y + 5 * ROWS.store)
    rows.loc[0, ["zone", "y"]] = "Rare", 300.0
    means, lines = rows[1:].groupby("zone").y.mean(), about("terms=zone", rows)
    template = f"{means.idxmax()} rather than {means.idxmin()} (the widest gap among its 15 common values), y is on"
    says(lines[0], template + " average # higher.", np.ptp(means))
    assert lines[4:-1] == ['The equation has 16 terms: LINSTAT\'s "equation" writes it out.']


@pytest.mark.parametrize("work", [(2.0, 1.0), (0.0, 0.005), (0.0, 0.0)])
def test_many_drivers_stay_short_and_in_order_however_they_are_ranked(work, monkeypatch):
    monkeypatch.setattr(order, "_FULL_RANKING_WORK", work[0])
    monkeypatch.setattr(order, "_ROUGH_RANKING_WORK", work[1])
    data = np.random.default_rng(1).normal(size=(200, 25))
    y = data[:, :1] + 9 * data[:, 20:21] - 6 * data[:, 3:4] + 3 * data[:, 11:12]
    lines = explained(y, data[:, 1:] * np.arange(1, 25))
    assert re.findall(r"X\d+", lines[1])[:3] == ["X20", "X3", "X11"]
    assert len(lines) < 15


def test_few_rows_for_each_term_bring_the_adjusted_figure():
    fit = smf.ols("y ~ a + C(store)", ROWS[:20]).fit()
    says(about("terms=a + category(store)", ROWS[:20])[2], "#% is fairer", 100 * fit.rsquared_adj)


def test_the_step_suits_the_data_and_a_far_origin_is_played_down():
    lines = explained("y", table(share=[0.51, 0.52, 0.55], y=[2, 4, 10]))
    assert lines[0] == "For each 0.01 more in share, y is on average 2 higher."
    assert lines[4].endswith("That is far from the data, so it only sets the level.")
    small = explained("y", table(x=[0, 30_000, 90_000], y=[0, 0.6, 1.8]))
    assert small[0] == "For each 1000 more in x, y is on average 0.02 higher."


def test_logistic_speaks_in_percentage_points():
    rows = ROWS.assign(event=1 * (ROWS.won == "Yes"))
    fit, lines = smf.logit("event ~ a + b", rows).fit(disp=0), about("terms=a + b; method=logistic", y="won")
    before = fit.model.exog
    after = before + np.array([0, 1, 0])
    start, end = expit(before @ fit.params), expit(after @ fit.params)
    gradient = (end * (1 - end) @ after - start * (1 - start) @ before) / len(rows)
    size, margin = 100 * (end - start).mean(), 195.9964 * np.sqrt(gradient @ fit.cov_params() @ gradient)
    template = "the chance that won is Yes is on average # percentage points higher (95% interval # to #)"
    says(lines[0], template, size, size - margin, size + margin)
    says(lines[2], "removes #% of the uncertainty", 100 * fit.prsquared)
    says(lines[3], "won is Yes in #% of the rows.", 100 * rows.event.mean())
    says(lines[3], "#% of the time", 100 * roc_auc_score(rows.event, start))
    says(lines, "The fixed part is #% (", 100 * expit(fit.params["Intercept"]))
    assert lines[-2].startswith("On the log-odds scale, the fitted equation is")


def test_a_quantile_says_what_it_covers():
    fit, lines = smf.quantreg("y ~ a", ROWS).fit(0.9, p_tol=1e-10), about("terms=a; method=quantile(90%)")
    says(lines[0], "the y that covers 9 rows in 10 is # higher", fit.params["a"])
    says(lines[1], "errors are #% smaller", 100 * fit.prsquared)
    says(lines[2], "at or below it in 9 rows in 10. In this data that holds for #%.", 100 * (fit.resid < 1e-4).mean())


def test_huber_counts_the_rows_that_it_weighted_down():
    fit = smf.rlm("y ~ a + b", ROWS, M=sm.robust.norms.HuberT()).fit(tol=1e-12, conv="coefs")
    lines = about("terms=a + b; method=huber")
    says(lines[0], "y is typically # higher", fit.params["a"])
    says(lines[2], "explains #%", 100 * (1 - fit.resid @ fit.resid / ROWS.y.var() / 239))
    says(lines[3], "less weight to # rows", (fit.weights < 1).sum())


def test_a_penalty_and_a_sign_say_what_they_set_to_zero():
    x = ROWS[["a", "b", "store"]]
    slopes = Lasso(1.0, tol=1e-12).fit(x / x.std(ddof=0), ROWS.y).coef_ / x.std(ddof=0)
    lines = about("terms=a + b + store; method=lasso; penalty=1")
    says(lines[0], "the model's y is # higher, other things equal.", slopes["a"])
    assert "Set to 0 by the penalty, so the model does without them: store." in lines
    lines = about("terms=a + b; positive=all")
    says(lines[0], "y is on average # higher,", np.polyfit(ROWS.a, ROWS.y, 1)[0])
    assert "Held at 0, as positive= allows no negative effect: b." in lines


@pytest.mark.parametrize("method", ["huber", "median", "quantile(90%)", "ridge", "lasso"])
def test_no_other_method_claims_the_average(method):
    assert "on average" not in " ".join(about(f"terms=a*kind + b^2; method={method}"))


def test_long_names_never_push_the_answer_out_of_its_rows():
    names = {each: f"{each} " + "very long heading " * 4 + "end" for each in ROWS}
    rows = ROWS.assign(kind=ROWS.kind + " of somewhere far away and long").drop(columns=["y", "store"])
    lines = about("method=logistic", rows.rename(columns=names), names["won"])
    assert "percentage points" in lines[0]
    assert [each.split()[1] for each in lines[1:5:3]] == ["what", "model"]


def test_a_narrow_interval_has_the_digits_to_show_its_width():
    rows = ROWS.assign(y=ROWS.a * 5000 + ROWS.y / 100)
    line = about("terms=a", rows)[0]
    says(line, "# higher (95% interval # to #)", *estimate(smf.ols("y ~ a", rows).fit(), {"a": 1}))
    assert len(set(re.findall(r"interval (\S+) to (\S+)\)", line)[0])) == 2


def test_a_gap_that_could_be_chance_says_so_without_an_intercept_too():
    assert smf.ols("y ~ kind", ROWS[:80]).fit().f_pvalue > 0.5
    assert about("terms=kind; intercept=no", ROWS[:80])[0].endswith("The data cannot tell this from no effect.")


def test_with_no_predictors_the_level_is_the_finding():
    says(about("terms=none")[0], "With no predictors, the model's y is # (", ROWS.y.mean())
    says(about("terms=none; method=logistic", y="won")[0], "is Yes is #% (", 100 * (ROWS.won == "Yes").mean())


@pytest.mark.parametrize("method", ["least squares", "ridge"])
def test_an_effect_that_is_zero_on_paper_is_not_given_as_rounding(method):
    x = [1.1, 2.2, 3.3] * 4
    y = [10.1 + 3 * (each - 2.2) ** 2 + at // 3 * 0.3 for at, each in enumerate(x)]
    assert "no different" in call("LINEXPLAIN", column(*y), column(*x), f"method={method}")[0][0]
