"""kink, step, ln(x + c), minus, gaps=keep and habit spellings, against statsmodels on columns made by hand."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from tests.sheets import NA, cells_of, fitted, random_jobs, refusal, table
from xl_linreg import call, linfit
from xl_linreg.inputs import column_names
from xl_linreg.inputs.sheet import read_sheet
from xl_linreg.inputs.terms.parser import read_terms

JOBS, _ = random_jobs(2)
JOBS["day"] = pd.date_range("2021-11-20", periods=60, freq="17D")
SHEET = cells_of(JOBS)
ABOVE = "I(np.maximum(a - 8, 0))"


@pytest.mark.parametrize(
    ("terms", "formula", "names"),
    [
        ("kink(a, 8)", f"y ~ a + {ABOVE}", "a, a above 8"),
        ("kink(a, 8) + kink(a, 12,5)", f"y ~ a + {ABOVE} + I(np.maximum(a - 12.5, 0))", "a, a above 8, a above 12.5"),
        ("kink(a, 8)*kind", f"y ~ (a + {ABOVE})*kind", None),
        ("kink(a, 8); log=x", "y ~ np.log(a) + I(np.maximum(np.log(a / 8), 0))", "ln(a), ln(a) above 8"),
        ("step(a, 8) + b; degree=2", "y ~ I(1.0*(a >= 8)) + b + I(b**2)", "a from 8, b, b^2"),
        ("step(day, 2022-12-16)", "y ~ I(1.0*(day >= '2022-12-16'))", "day from 2022-12-16"),
        ("step(day, 2023 Q2)", "y ~ I(1.0*(day >= '2023-04-01'))", "day from 2023-04-01"),
        ("ln(1 + a) + log(b - 5)", "y ~ np.log(a + 1) + np.log(b - 5)", "ln(a + 1), ln(b - 5)"),
        ("ln(b) - day", "y ~ a + np.log(b) + kind", "a, ln(b), kind: North, kind: West"),
        ("-kind + kink(a, 8) + -day", f"y ~ a + {ABOVE} + b", "a, a above 8, b"),
    ],
)
def test_terms_give_the_model_that_statsmodels_gives(terms, formula, names):
    fit, wanted = fitted("y", SHEET, f"terms={terms}"), smf.ols(formula, JOBS).fit()
    assert sorted(fit["Coefficient"]) == pytest.approx(sorted(wanted.params), rel=1e-8)
    assert names is None or ", ".join(fit["Term"][1:]) == names
    predictions = [row[0] for row in call("LINPREDICT", "y", SHEET, SHEET, f"terms={terms}")[1:]]
    assert predictions == pytest.approx(list(wanted.predict()))


def test_a_step_counts_a_value_that_rounding_left_a_hair_short():
    assert fitted("y", table(x=[0.1, 0.5, 0.7 + 0.1, 0.9], y=[1, 3, 11, 13]), "terms=step(x, 80%)")[
        "Coefficient"
    ] == pytest.approx([2, 10])


def test_a_minus_or_a_comma_in_a_heading_is_part_of_it():
    sheet = table(**{"Price - net": [1, 2, 4, 3, 7], "Cost, EUR": [5, 3, 9, 1, 2], "y": [2, 4, 7, 8, 3]})
    assert fitted("y", sheet, "terms=Price - net^2")["Term"][1:] == ["Price - net", "Price - net^2"]
    assert fitted("y", sheet, "terms=step(Cost, EUR, 4)")["Term"][1:] == ["Cost, EUR from 4"]
    assert fitted("y", sheet, "terms=-Price - net")["Term"][1:] == ["Cost, EUR"]


@pytest.mark.parametrize(
    ("terms", "words"),
    [
        ("kink(a, 80)", "#NUM! A kink at 80 needs data on both sides, but a runs from"),
        ("step(day, 2025)", "runs from 2021-11-20 to 2024-08-19. Choose a date between those."),
        ("step(a, 2022-07-01)", "but step() needs a date"),
        ("kink(a, many)", 'kink() needs one number or date after the column, not "many". Write it as in kink(a, 8)'),
        ("kink(a, 4, 8)", "For several, put + between them."),
        ("kink(a,4,8)", "For several, put + between them."),
        ("kink(b, 1,000)", "could be 1000 or 1.000"),
        ("step(day, 1/7/2023)", "step(day, 2025-07-01)"),
        ("kink(a; 8)", "use a comma inside a term"),
        ("kink(ln(a), 2)", "Only ln() takes one"),
        ("ln(a + b)", "Add only a number"),
        ("ln(a - 5)", "ln(a - 5) needs a number above 5"),
        ("a - 1", "intercept=no"),
        ("max(a-8,0)", "Write kink(a, 8)."),
        ("b + MAX(0, a - 8.5)", "Write kink(a, 8.5)."),
        ("a>8", "Write step(a, 8), which is 1 from 8 on"),
        ("IF(a >= 8, 1, 0)", "Write step(a, 8)"),
        ("(day>=2022-07-01)", "Write step(day, 2022-07-01)"),
        ("adstock(a, 0.3)", "Write carryover(a, 0.3)."),
        ("adstock(a)", "Write carryover(a, 0.5)."),
        ("y(t-1)", "Write lag(y, 1)."),
        ("L2.a", "Write lag(a, 2)."),
        ("log1p(a)", "Write ln(a + 1)."),
        ("factor(kind)", "Write category(kind)."),
        ("I(a^2)", "Write a^2."),
        ("y ~ a", "List only the predictors"),
        ("kinc(a, 8)", 'Did you mean "kink"?'),
        ("exp(a)", 'no function "exp". Use ln, sqrt, kink, step, lag'),
        ("dog", 'no column "dog". Use a, b, kind or day.'),
    ],
)
def test_a_wrong_term_says_what_to_write(terms, words):
    assert words in refusal("y", SHEET, f"terms={terms}")


def test_finding_a_heading_does_not_go_through_the_others(monkeypatch):
    names = [f"col {at}" for at in range(999)]
    sheet, keys = read_sheet("y", [[*names, "y"], [1.5] * 1000]), []
    monkeypatch.setattr(column_names, "match_key", lambda text: keys.append(text) or text)
    assert len(read_terms(" + ".join(f"ln({name})" for name in names), sheet)) == 999
    assert len(keys) < 30 * 999


GAPPY = JOBS.drop(columns="day")
GAPPY.loc[[3, 17, 30, 41], "a"] = np.nan
GAPPY.loc[[5, 17, 22, 50], "kind"] = None
GAPPY.loc[8, "y"] = np.nan
KEPT = GAPPY.dropna(subset="y")
MEAN = KEPT.a.mean()


def filled(frame):
    return frame.assign(gap=1.0 * frame.a.isna(), a=frame.a.fillna(MEAN), kind=frame.kind.fillna("blank"))


@pytest.mark.parametrize(
    ("terms", "formula"), [("a + b + kind", "y ~ a + gap + b + kind"), ("ln(a)*b", "y ~ np.log(a)*b + gap")]
)
def test_gaps_are_kept_in_the_fit_and_in_new_cases(terms, formula):
    options, wanted = f"terms={terms}; gaps=keep", smf.ols(formula, filled(KEPT)).fit()
    fit = linfit("y", GAPPY, options)
    assert sorted(fit["Coefficient"]) == pytest.approx(sorted(wanted.params))
    assert fit.loc["a: missing", "Coefficient"] == pytest.approx(wanted.params["gap"])
    new = pd.DataFrame({"a": [np.nan, 4.0], "b": [90.0, 95.0], "kind": ["West", None]})
    found = call("LINPREDICT", "y", cells_of(GAPPY), cells_of(new), f"{options}; show=Prediction, Note")
    assert [row[0] for row in found[1:]] == pytest.approx(list(wanted.predict(filled(new))))
    assert f"a is missing, so its mean, {MEAN:.4g}, is used." in found[1][1]


def test_a_kept_gap_is_named_and_is_never_the_baseline():
    fit = fitted("y", cells_of(GAPPY), "gaps=keep")
    assert fit["Term"][1:] == ["a", "a: missing", "b", "kind: North", "kind: West", "kind: (blank)"]
    assert fit["Note"][0] == "1 row left out: row 10 of the range (no y). Gaps in a are filled with the column's mean."


def test_a_flag_with_gaps_is_still_a_flag():
    sheet = table(on=[0, 1, None, 1, 0, None, 1], y=[1, 5, 3, 7, 2, 9, 4])
    assert fitted("y", sheet, "gaps=keep; log=x; degree=2")["Term"][1:] == ["on", "on: missing"]


def test_a_named_case_with_only_gaps_is_predicted_and_an_empty_row_is_not():
    new = [["house", "a"], ["Elm", None], [None, None]]
    found = call("LINPREDICT", "y", cells_of(GAPPY), new, "terms=a; gaps=keep")
    assert found[1:] == [[pytest.approx(KEPT.y[KEPT.a.isna()].mean())], [""]]


def test_a_blank_category_that_the_data_lacks_has_no_prediction():
    assert call("LINPREDICT", "y", SHEET, [["a", "kind"], [4, None]], "terms=a + kind; gaps=keep")[1] == [NA]


def test_an_empty_column_has_no_mean():
    assert "terms=-b" in refusal("y", table(a=[1, 2, 4], b=[None] * 3, y=[3, 1, 7]), "gaps=keep")
