"""Advice fits the model in use, and findings are graded by how much they matter. The sheets are constructed."""

import re
from datetime import date

import numpy as np
import pytest

from tests.results.checks.reading import alarms, all_advice, findings
from tests.sheets import refusal, table
from xl_linreg import call
from xl_linreg.inputs.spec import AddTerms, ModelSpec
from xl_linreg.model.ordering import largest_first
from xl_linreg.pipeline import fit_model
from xl_linreg.results.methods import method_of

ROWS = 240
MONTHS = [date(2000 + month // 12, month % 12 + 1, 1) for month in range(ROWS)]
_random = np.random.default_rng(0)
HOURS, NOISE = _random.uniform(1, 12, ROWS), _random.normal(size=ROWS)
WANDER = np.convolve(_random.normal(size=ROWS + 19), 0.7 ** np.arange(20), "valid")


def follow(check, sheet, options=""):
    """The options after taking the check's first advice about terms."""
    advice = findings("y", sheet, options)[check]["What to do"]
    if whole := re.search(r"rite (terms=.*?)(\. |\.$|, or )", advice):
        return whole[1]
    return f"{options} + {re.search(r'dd (.*?) to terms=', advice)[1]}"


@pytest.mark.parametrize(
    ("check", "columns", "options", "term"),
    [
        ("Curvature", {"y": HOURS + 3 * np.maximum(HOURS - 8, 0) + NOISE / 3}, "", "kink([Hours-in], 8)"),
        ("Curvature", {"y": (HOURS - 6) ** 2 + NOISE}, "", "[Hours-in]^2"),
        ("Curvature", {"y": 9 * np.log(HOURS) + NOISE / 3 - 9}, "", "ln([Hours-in])"),
        ("Curvature", {"y": HOURS * (WANDER + 9) + NOISE - 50, "Rate": WANDER}, "", "[Hours-in]*Rate"),
        ("Autocorrelation", {"y": HOURS + NOISE + np.arange(ROWS) / 30, "On": MONTHS}, "terms=[Hours-in]", "trend(On)"),
        ("Autocorrelation", {"y": HOURS / 9 + WANDER, "On": MONTHS}, "terms=[Hours-in] + trend(On)", "lag(y)"),
        (
            "Season",
            {"y": HOURS + NOISE + 4 * (np.arange(ROWS) % 12 == 11), "On": MONTHS},
            "terms=[Hours-in]",
            "month(On)",
        ),
    ],
)
def test_the_term_that_is_advised_works_and_mends_the_fault(check, columns, options, term):
    sheet = table(**{"Hours-in": HOURS}, **columns)
    assert check in alarms("y", sheet, options)
    mended = follow(check, sheet, options)
    assert mended.endswith(term)
    assert not {check, "Input"} & alarms("y", sheet, mended)
    assert term not in all_advice("y", sheet, mended)

    model = fit_model("LINCHECK", "y", sheet, options, None)
    (finding,) = (each for each in method_of(model).findings() if each.check.value == check)
    edit = next(each for each in finding.remedies if isinstance(each, AddTerms))
    edited = ModelSpec(model.options, model.sample.sheet).edit(edit).to_text()
    assert call("LINFIT", "y", sheet, edited) == call("LINFIT", "y", sheet, mended)


def test_advice_for_a_wide_table_keeps_its_other_columns():
    others = {f"Long heading {at}": np.random.default_rng(at).normal(size=ROWS) for at in range(1, 7)}
    sheet = table(Hours=HOURS, **others, y=(HOURS - 6) ** 2 + NOISE)
    assert {row[0] for row in call("LINFIT", "y", sheet, follow("Curvature", sheet))} >= {"Hours^2", *others}


def test_a_log_is_advised_only_where_it_is_off_possible_and_better():
    y = np.exp(HOURS / 3 + NOISE / 3)
    assert "log=y" in all_advice("y", table(Hours=HOURS, y=y))
    assert "log=both" in all_advice("y", table(Hours=HOURS, y=y), "log=x")
    assert "log=" not in all_advice("y", table(Hours=HOURS, y=y**HOURS), "log=y")
    assert "log=" not in all_advice("y", table(Hours=HOURS, y=y - y.min()))
    assert "log=" not in all_advice("y", table(Hours=HOURS, y=np.append(900, 30 + HOURS[1:] + NOISE[1:] * 3)))


def test_standard_errors_are_advised_only_where_they_are_off_and_exist():
    sheet = table(Hours=HOURS, y=HOURS + WANDER)
    assert "se=hac" in all_advice("y", sheet)
    for options in ("se=hac", "method=ridge"):
        assert "Autocorrelation" in findings("y", sheet, options)
        assert "se=" not in all_advice("y", sheet, options)


def test_ridge_is_advised_for_overlap_with_the_options_that_it_refuses():
    sheet = table(Hours=HOURS, Billed=HOURS + WANDER / 100, y=HOURS + NOISE)
    assert all_advice("y", sheet).endswith("method=ridge.")
    assert all_advice("y", sheet, "se=robust").endswith("method=ridge (without se=).")
    assert "ridge" not in all_advice("y", sheet, "method=ridge") + all_advice("y", sheet, "method=median")


def test_a_kink_does_not_overlap_with_its_own_column():
    sheet = table(Hours=HOURS, Rate=WANDER, y=HOURS + NOISE)
    assert findings("y", sheet, "terms=kink(Hours, 2) + Rate")["Collinearity"]["Status"] == "OK"


def test_rows_in_groups_are_sent_to_clustered_errors():
    stores = np.arange(ROWS) % 20
    sheet = table(Hours=HOURS, Shop=[f"S{each}" for each in stores], y=HOURS + NOISE[stores] + NOISE[::-1])
    assert "se=cluster(Shop)" in findings("y", sheet, "terms=Hours")["Groups"]["What to do"]
    assert "Groups" not in findings("y", sheet, "terms=Hours; se=cluster(Shop)")


@pytest.mark.parametrize("heading", ["Education", "Fireplaces", "Years at store"])
def test_a_count_whose_effect_bends_is_no_code(heading):
    count = np.arange(ROWS) % 6
    for effect in (count**2, 5 * (count > 0), (count - 2) ** 2):
        assert "Code column" not in findings("y", table(**{heading: count}, y=effect + NOISE))


def test_years_of_school_are_no_code_but_numbered_schools_may_be():
    years = np.random.default_rng(0).binomial(18, 0.65, ROWS)
    assert "Code column" not in findings("y", table(School=years, y=years + NOISE))
    assert "Code column" in findings("y", table(School=np.arange(ROWS) % 18 + 1, y=NOISE))


def test_runs_are_found_within_each_of_several_series():
    walks = np.random.default_rng(0).normal(size=(len(MONTHS), 8)).cumsum(axis=0)
    sheet = table(On=[day for day in MONTHS for _ in range(8)], Store=list("ABCDEFGH") * len(MONTHS), y=walks.ravel())
    found = findings("y", sheet)["Autocorrelation"]
    assert (found["Status"], "se=cluster(Store)" in found["What to do"]) == ("Warning", True)
    assert findings("y", sheet, "terms=On + Store; se=cluster(Store)")["Autocorrelation"]["Status"] == "Note"
    assert "Each Store has its own series" in refusal("y", sheet, "terms=On; se=hac")
    both = table(
        On=np.repeat(MONTHS, 8).tolist(),
        Store=list("AABBCCDD") * len(MONTHS),
        Line=list("XY") * 4 * len(MONTHS),
        y=walks.ravel(),
    )
    assert "Each Store has its own series" in refusal("y", both, "terms=On; se=hac")
    one_series = table(Month=np.repeat([5, 6, 7], 30), Day=np.tile(np.arange(1, 31), 3), y=NOISE[:90])
    assert "Input" not in findings("y", one_series, "terms=Day; se=hac")


def test_the_rows_of_a_lag_are_no_fault_and_another_order_is_named():
    found = findings("y", table(On=MONTHS[::-1], y=WANDER[::-1]), "terms=lag(y, 1) + lag(y, 2)")
    assert (found["Rows left out"]["Status"], found["Rows left out"]["Statistic"]) == ("OK", 2)
    assert "with the rows in order of On" in found["Autocorrelation"]["Finding"]
    assert "in order of" not in findings("y", table(On=MONTHS, y=WANDER), "terms=lag(y)")["Autocorrelation"]["Finding"]


def with_gaps(gaps, **columns):
    return table(Hours=[None if gap else hours for gap, hours in zip(gaps, HOURS)], **columns, y=HOURS + NOISE)


@pytest.mark.parametrize(
    ("gaps", "status"), [(np.arange(ROWS) < 12, "Note"), (np.arange(ROWS) < 30, "Warning"), (HOURS > 11.5, "Warning")]
)
def test_dropped_rows_are_a_warning_when_many_or_different(gaps, status):
    found = findings("y", with_gaps(gaps))["Rows left out"]
    assert (found["Status"], "gaps=keep" in found["What to do"]) == (status, True)
    assert "gaps=keep" not in all_advice("y", with_gaps(gaps), "gaps=keep")


def test_a_category_lost_with_its_rows_is_reported_as_that():
    gaps = np.arange(ROWS) % 20 == 0
    sheet = with_gaps(gaps, Zone=["Rural" if gap else "Town" for gap in gaps])
    assert findings("y", sheet)["Category lost"]["Finding"].startswith(
        "Every row where Zone is Rural is left out (12 rows with no Hours)"
    )
    assert alarms("y", sheet) == {"Category lost"}


def test_with_many_rows_slight_faults_are_notes():
    random = np.random.default_rng(1)
    x = random.uniform(1, 10, 20_000)
    y = 3 * x + 0.02 * x**2 + random.standard_t(6, 20_000) * (1 + x / 30) + np.linspace(0, 0.3, 20_000)
    found = findings(y[:, None], x[:, None])
    for check in ("Curvature", "Uneven spread", "Autocorrelation", "Normality", "Outliers"):
        assert (found[check]["p-value"] < 0.001, found[check]["Status"]) == (True, "Note")


def test_rows_that_tie_but_for_rounding_keep_the_order_of_the_sheet():
    assert largest_first(np.array([1, 3, 3 + 1e-14, np.inf, 3 - 1e-14, 0])).tolist() == [3, 1, 2, 4, 0, 5]
    x = np.arange(-50.0, 51)
    for scale in (0.1, 0.3, 7, 1e-5):
        y = (np.cos(x) + 30 * (np.abs(x) == 20)) * scale
        assert findings(y[:, None], x[:, None] * scale)["Outliers"]["Finding"].startswith(
            "Rows 31 and 71 of the range are"
        )


def test_effects_that_jump_make_a_code_of_a_label_but_not_of_a_count_or_size():
    codes = np.arange(ROWS) % 4
    y = np.array([0, 3, 1, 4])[codes] + NOISE
    assert "Code column" in alarms("y", table(Depot=codes, y=y))
    assert "Code column" not in findings("y", table(Fireplaces=codes, y=y))
    assert "Code column" not in findings("y", table(Memory=2**codes, y=y))


def test_a_category_is_not_advised_where_it_would_separate_the_outcomes():
    zones = np.arange(ROWS) % 4
    y = 1.0 * (NOISE > 0)
    assert "category(Zone)" in all_advice("y", table(Zone=zones, y=y), "method=logistic")
    assert "category(Zone)" not in all_advice("y", table(Zone=zones, y=y * (zones != 1)), "method=logistic")


def payroll():
    """Forty people over ten years. Each has a level of their own, and the spread grows with the years."""
    random, people, years = np.random.default_rng(1), np.repeat(np.arange(40), 10), np.tile(np.arange(10.0), 40)
    pay = years + 2 * random.normal(size=40)[people] + (0.2 + years / 2) * random.normal(size=400)
    return table(**{"Employee ID": 1000.0 + people}, Years=years, y=pay)


@pytest.mark.parametrize("options", [None, "terms=Years"])
def test_several_rows_a_person_get_one_kind_of_standard_error_even_with_the_id_in_the_model(options):
    found = findings("y", payroll(), options)
    assert found["Groups"]["Status"] == "Warning" and found["Uneven spread"]["Status"] != "OK"
    assert "se=cluster(Employee ID)" in all_advice("y", payroll(), options)
    assert "se=robust" not in all_advice("y", payroll(), options)


def test_predictors_that_share_most_of_their_variation_are_not_said_to_overlap_little():
    first, second, noise = np.random.default_rng(2).normal(size=(3, 200))
    near, far = (table(A=first, B=first + apart * second, y=first + noise) for apart in (0.45, 5))
    assert "overlap, but" in findings("y", near)["Collinearity"]["Finding"]
    assert "overlap little" in findings("y", far)["Collinearity"]["Finding"]
