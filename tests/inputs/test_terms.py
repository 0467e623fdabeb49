"""The terms language, against statsmodels' formulas."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import example, given
from hypothesis import strategies as st

from tests.sheets import X, Y, cells_of, fitted, random_jobs, refusal, table
from xl_linreg import InputError, call
from xl_linreg.inputs.sheet import read_sheet
from xl_linreg.inputs.terms.parser import read_terms, spelled

JOBS, _ = random_jobs(1)
JOBS["flag"] = np.resize([0.0, 1.0, 1.0, 0.0, 1.0], 60)
JOBS["zone"] = np.resize([10.0, 2.0, 2.0, 7.0], 60)
JOBS["day"] = pd.date_range("2021-11-20", periods=60, freq="17D")
JOBS["months"] = (JOBS.day.dt.year - 2021) * 12 + JOBS.day.dt.month - 11
SHEET = cells_of(JOBS)


@pytest.mark.parametrize(
    ("options", "formula", "names"),
    [
        ("terms=none", "y ~ 1", ""),
        ("terms= B+A + a", "y ~ b + a", "b, a"),
        ("terms=a^3", "y ~ a + I(a**2) + I(a**3)", "a, a^2, a^3"),
        ("terms=a*a", "y ~ a + I(a**2)", "a, a^2"),
        ("terms=LOG(a) + ln(a) + sqrt([b])", "y ~ np.log(a) + np.sqrt(b)", "ln(a), sqrt(b)"),
        ("terms=ln(a)^2", "y ~ np.log(a) + I(np.log(a)**2)", "ln(a), ln(a)^2"),
        ("terms=a^2*b", "y ~ a + I(a**2) + b + a:b + I(a**2):b", "a, a^2, b, a × b, a^2 × b"),
        ("terms=a*b*flag", "y ~ a*b*flag", "a, b, flag, a × b, a × flag, b × flag, a × b × flag"),
        ("terms=a*kind", "y ~ a*kind", "a, kind: North, kind: West, a × kind: North, a × kind: West"),
        ("terms=a*kind; intercept=no", "y ~ 0 + a*kind", None),
        ("terms=kind*category(zone)", "y ~ kind*C(zone)", None),
        ("terms=category(zone)", "y ~ C(zone)", "zone: 7, zone: 10"),
        ("terms=category(kind, west)", "y ~ C(kind, Treatment('West'))", "kind: East, kind: North"),
        ("terms=a + flag + b; degree=2", "y ~ a + I(a**2) + flag + b + I(b**2)", "a, a^2, flag, b, b^2"),
        (
            "terms=a + flag + kind; log=both",
            "np.log(y) ~ np.log(a) + flag + kind",
            "ln(a), flag, kind: North, kind: West",
        ),
        ("terms=trend(day) + quarter(day)", "y ~ months + C(day.dt.quarter)", "trend(day), day: Q2, day: Q3, day: Q4"),
        ("terms=month(day)", "y ~ C(day.dt.month)", None),
        (
            "terms=weekday(day)",
            "y ~ C(day.dt.day_of_week)",
            "day: Tue, day: Wed, day: Thu, day: Fri, day: Sat, day: Sun",
        ),
        ("terms=-kind - flag, -[zone] -day -months", "y ~ a + b", "a, b"),
        ("terms=#2 + #1", "y ~ b + a", "b, a"),
    ],
)
def test_terms_give_the_model_that_statsmodels_gives(options, formula, names):
    fit, wanted = fitted("y", SHEET, options), smf.ols(formula, JOBS).fit()
    assert sorted(fit["Coefficient"]) == pytest.approx(sorted(wanted.params), rel=1e-7)
    assert sorted(fit["Std error"]) == pytest.approx(sorted(wanted.bse), rel=1e-7)
    assert names is None or ", ".join(fit["Term"][1:]) == names
    predictions = [row[0] for row in call("LINPREDICT", "y", SHEET, SHEET, options)[1:]]
    assert predictions == pytest.approx(list(np.exp(wanted.predict()) if "log=" in options else wanted.predict()))


def test_an_awkward_heading_works_in_brackets_and_often_without():
    sheet = table(**{"Price (USD)": [1, 2, 4, 3], "a+b; [c]": [5, 3, 9, 1], "y": [2, 4, 7, 8]})
    assert fitted("y", sheet, "terms=ln(Price (USD)) + [a+b; [c]]]")["Term"][1:] == ["ln(Price (USD))", "a+b; [c]"]
    assert fitted("y", sheet, "terms=price (usd)^2")["Term"][1:] == ["Price (USD)", "Price (USD)^2"]


@pytest.mark.parametrize(
    ("terms", "words"),
    [
        ("knd", '#VALUE! The data has no column "knd". Did you mean "kind"?'),
        ("a, b", 'terms= cannot read "a, b". Put + between terms'),
        ("log10(a)", "Use ln(), the natural log."),
        ("a +", "terms= has a +, * or bracket with no column beside it."),
        ("a^0.5", 'the power in "a^0.5" is not a whole number of 1 or more'),
        ("a^21", "#NUM! A power above 20"),
        ("kind^2", "kind is a category, so it has no powers."),
        ("sqr(a)", 'terms= has no function "sqr". Did you mean "sqrt"?'),
        ("category(kind, Wset)", 'kind has no category "Wset" in the rows used, so it cannot be the baseline. Did you'),
        ("a + y", "terms= lists y, which is y itself."),
        ("none; intercept=no", "there is nothing to fit"),
        ("a^20*b^20*zone^20", "#NUM! The model has more than the limit of 1,000 terms"),
        ("print(1)", 'The data has no column "print(1)"'),
    ],
)
def test_wrong_terms_are_named(terms, words):
    assert words in refusal("y", SHEET, f"terms={terms}")


def test_a_name_without_headings_advises_including_them():
    assert "known_x has no headings. Include the heading row, as in Jobs[#All]" in refusal(Y[1:], X[1:], "terms=Hours")


def test_a_date_that_arithmetic_left_a_hair_short_is_that_day():
    sheet = table(day=[45688, 45689 - 1e-11, 45687, 45690], y=[1, 5, 3, 7])  # 45689 is 1 February 2025
    assert fitted("y", sheet, "terms=month(day)")["Coefficient"] == pytest.approx([2, 4])


AWKWARD = read_sheet("y", [["a", "b c", "x+[1]", "-d (e)", "none", "y"], [1, 2, 3, 4, 5, 6]])
PIECES = [
    *"a+*^()[]-,#2 ×",
    "b c",
    "[x+[1]]]",
    "-d (e)",
    "none",
    "ln(",
    "category(",
    "kink(",
    "lag(",
    "carryover(",
    ", 0.5)",
    ", 1)",
    " -",
    ">",
    "y",
    "]]",
    "**",
    "0",
    "99999999999",
    "\n",
]


@example("-d (e)")
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join))
def test_any_text_is_refused_or_reads_the_same_when_spelled_again(text):
    try:
        items = read_terms(text.strip() or "a", AWKWARD)
    except InputError:
        return
    for item in items:
        (again,) = read_terms(f"{spelled(item, AWKWARD)} + {spelled(item, AWKWARD)}", AWKWARD)
        assert again.factors == item.factors
