import numpy as np
import pytest
import statsmodels.api as sm

from tests.sheets import NA, by_heading, cells_of, column, random_jobs, refusal, table
from xl_linreg import call


@pytest.mark.parametrize("options", ["", "degree=2", "intercept=no", "se=robust"])
@pytest.mark.parametrize("weighted", [False, True])
def test_groups_of_any_size_agree_with_statsmodels(options, weighted):
    frame, weights = random_jobs(1, 400)
    frame["kind"] = np.random.default_rng(2).choice(12, 400, p=np.arange(4, 16) / 114).astype(float)
    frame.loc[frame.kind == 5, "b"] = frame.a + frame.b / 1000  # one group of hard data
    weights = weights if weighted else np.ones(400)
    rows = call("LINFITBY", "y", cells_of(frame), "kind", options, column(*weights.tolist()) if weighted else None)[1:]
    assert len(rows) == 12
    for row, (kind, group) in zip(rows, frame.groupby("kind")):
        columns = [group[name] ** power for name in "ab" for power in range(1, 2 + (options == "degree=2"))]
        design = np.column_stack([np.ones(len(group))] * (options != "intercept=no") + columns)
        roots = np.sqrt(weights[group.index])
        fit = sm.WLS(group.y, design, roots**2).fit()
        errors = sm.OLS(group.y * roots, design * roots[:, None]).fit().HC3_se if options == "se=robust" else fit.bse
        assert row[:-1] == pytest.approx(
            [kind, len(group), fit.rsquared, fit.scale**0.5, *fit.params, *errors], rel=1e-6
        )


def test_a_group_that_cannot_be_fitted_spoils_only_its_own_row():
    sheet = table(Region=[*"NnNSEEEWW", None], x=[1, 2, 3, 1, 5, 5, 5, 1, 2, 3], y=[2, 4, 9, 1, 1, 2, 6, 3, 5, 7])
    found = by_heading(call("LINFITBY", "y", sheet, [row[:1] for row in sheet]))
    assert list(found) == [
        "Group",
        "Rows",
        "R²",
        "Standard error",
        "Intercept",
        "x",
        "Std error: Intercept",
        "Std error: x",
        "Note",
    ]
    assert (found["Group"], found["Rows"]) == (["E", "N", "S", "W"], [3, 3, 1, 2])
    assert found["x"] == [NA, pytest.approx(3.5), NA, 2]
    assert found["Note"] == [
        "1 row left out: row 11 of the range (no Region). "
        "Not estimated here, being constant or a combination of other terms: x.",
        "",
        "Not fitted: 1 usable row for 2 coefficients.",
        "There are too few rows to measure the uncertainty.",
    ]


def test_a_group_without_the_baseline_says_that_it_has_another():
    sheet = table(g=[*"111122223333"], kind=[*"ABCABCBCAABB"], y=[1, 2, 3, 4, 5, 6, 7, 9, 1, 3, 5, 8])
    notes = by_heading(call("LINFITBY", "y", sheet, "g"))["Note"]
    assert [note.startswith('No kind "A" here') for note in notes] == [False, True, False]


def test_groups_must_be_given_and_line_up():
    y, x = column(1, 2, 4), column(3, 5, 6)
    assert "groups is missing" in refusal(y, x, None, function="LINFITBY")
    assert "#REF! known_y has 3 rows but groups has 2." in refusal(y, x, column("a", "a"), function="LINFITBY")


def test_a_group_needs_no_rows_for_the_categories_that_it_lacks():
    sheet = table(g=[*"PPPPQQQQ"], Rep=[*"aabbcdee"], x=[1, 2, 1, 2, 1, 2, 3, 4], y=[1, 3, 5, 7, 1, 2, 3, 9])
    assert by_heading(call("LINFITBY", "y", sheet, "g"))["x"][0] == pytest.approx(2)
