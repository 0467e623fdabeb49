"""The committed templates. Expected numbers come from statsmodels, R, or the way that the data was constructed."""

import re
import shutil
from functools import cache
from itertools import permutations
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from tests.workbooks.books import INTERCEPT, JOBS, LOWER, R_SQUARED, SLOPE, UPPER, parts, patch, quote
from tests.workbooks.generated import assert_sound, below, beside, chart_series, sheets, text_of, with_errors
from xl_linreg.workbooks import templates
from xl_linreg.workbooks.calculate import store_results
from xl_linreg.workbooks.sharing.share import share

COMMITTED = Path(__file__).parents[3] / "templates"
DATA = Path(templates.__file__).parent
STORED_NUMBER = re.compile(r"(?<=v>)(-?[0-9][0-9.eE+-]*)(?=</)")


def differing_parts(first, second):
    """Document properties hold the time of writing, and last digits differ from one processor to the next."""

    def pieces(content):
        split = STORED_NUMBER.split(content.decode().replace("\r\n", "\n"))  # as XlsxWriter writes on Windows
        return split[::2], list(map(float, split[1::2]))

    def same(one, other):
        (text, numbers), (other_text, other_numbers) = pieces(one), pieces(other)
        return text == other_text and numbers == approx(other_numbers, rel=1e-9, abs=1e-9)

    first, second = parts(first), parts(second)
    names = {name for name in first | second if not name.startswith("docProps/")}
    return sorted(name for name in names if not same(first.get(name, b""), second.get(name, b"")))


@cache
def committed(name):
    return sheets(COMMITTED / f"{name}.xlsx")


def edited(name, folder, sheet, cells):
    """The sheets after someone has typed in `cells`."""
    book = openpyxl.load_workbook(COMMITTED / f"{name}.xlsx")
    for each in book:
        for ref in each.array_formulae.values():  # openpyxl drops the mark of a spill, so let it spill afresh
            anchor, *rest = (cell for row in each[ref] for cell in row)
            anchor.value = anchor.value.text
            for cell in rest:
                cell.value = None
    for address, value in cells.items():
        book[sheet][address] = value
    book.save(folder / "edited.xlsx")
    store_results(folder / "edited.xlsx", folder / "edited.xlsx")
    return sheets(folder / "edited.xlsx")


def test_exactly_the_templates_are_committed():
    assert {path.stem for path in COMMITTED.glob("*.xlsx")} == set(templates.TEMPLATES)


@pytest.mark.parametrize("name", templates.TEMPLATES)
def test_the_committed_template_is_what_the_code_writes(name, tmp_path):
    templates.write_template(name, tmp_path / "new.xlsx")
    stale = differing_parts(COMMITTED / f"{name}.xlsx", tmp_path / "new.xlsx")
    assert stale == [], "Run: python -m xl_linreg.workbooks.templates templates"


@pytest.mark.parametrize(
    ("old", "new", "noticed"),
    [(r"<v>4\.5<", "<v>4.500000000000001<", False), (r"<v>4\.5<", "<v>4.5001<", True), ("JobHours", "Level", True)],
)
def test_the_comparison_notices_all_but_last_digits(old, new, noticed, tmp_path):
    original = COMMITTED / "repair_company.xlsx"
    changed = patch(Path(shutil.copy(original, tmp_path)), old, new, "xl/worksheets/sheet5.xml")
    assert bool(differing_parts(original, changed)) is noticed


@pytest.mark.parametrize("name", templates.TEMPLATES)
def test_a_template_is_sound_says_that_it_is_constructed_and_has_no_link(name):
    path = COMMITTED / f"{name}.xlsx"
    assert "constructed" in text_of(assert_sound(path)["About"])
    assert "WARNING" not in " ".join(map(text_of, committed(name).values()))
    assert not [part for part in parts(path) if "externalLink" in part]


def test_with_an_addin_the_formulas_are_linked_to_it(tmp_path):
    templates.write_template("repair_company", tmp_path / "linked.xlsx", tmp_path / "xl-linreg.xlam")
    assert_sound(tmp_path / "linked.xlsx")
    assert openpyxl.load_workbook(tmp_path / "linked.xlsx")["Quote"]["B4"].value.startswith("=[1]!LINPREDICT(")


def test_the_repair_line_and_its_fit():
    book = committed("repair_company")
    assert [beside(book["Line"], label)[0] for label in ("Fixed cost", "Cost per hour")] == approx([INTERCEPT, SLOPE])
    assert "Cost = 12.62 + 98.06 × hours" in text_of(book["Line"])
    labels = ["RSS", "TSS", "R² = 1 − RSS/TSS", "R² from RSQUARED"]
    wanted = [3936.84077946767, 688791.682291667, R_SQUARED, R_SQUARED]
    assert [beside(book["Fit"], label)[0] for label in labels] == approx(wanted)
    assert [row[0] for row in below(book["Curves"], "Model", 4)] == ["degree=1", "degree=2", "degree=3", "terms=none"]


def test_the_repair_quotes_and_their_chart():
    sheet = committed("repair_company")["Quote"]
    assert beside(sheet, 4.5) == [approx(quote(4.5)), approx(LOWER), approx(UPPER), ""]
    for hours in (9, 12):
        assert beside(sheet, hours)[0] == approx(quote(hours))
        assert "outside the data" in beside(sheet, hours)[3]
    series = chart_series(COMMITTED / "repair_company.xlsx")
    title = "The quote among past jobs"
    assert series[title, "Past jobs"] == list(map(tuple, JOBS[1:]))
    assert series[title, "Fitted line"] == [(1, approx(quote(1))), (8, approx(quote(8)))]
    assert series[title, "This quote"] == [(4.5, approx(quote(4.5)))]


def test_the_hours_that_a_budget_buys():
    hours, fewest, most = beside(committed("repair_company")["Quote"], 600)[:3]
    fit = smf.ols("Cost ~ Hours", pd.DataFrame(JOBS[1:], columns=JOBS[0])).fit()
    limits = fit.get_prediction(pd.DataFrame({"Hours": [fewest, most]})).summary_frame()
    assert [quote(hours), limits.obs_ci_upper[0], limits.obs_ci_lower[1]] == approx([600] * 3)


def test_the_channels_shares_average_over_every_order_of_entry():
    data, channels = pd.read_csv(DATA / "advertising.csv"), ["TV", "Radio", "Newspaper"]
    r2 = cache(lambda terms: smf.ols("Sales ~ " + " + ".join(["1", *terms]), data).fit().rsquared)
    gains = dict.fromkeys(channels, 0.0)
    for order in permutations(channels):
        for place, channel in enumerate(order):
            gains[channel] += (r2(frozenset(order[: place + 1])) - r2(frozenset(order[:place]))) / 6
    shares = {row[0]: row[2] for row in below(committed("advertising")["4c Channels"], "Driver", 3)}
    assert shares == approx({channel: gain / r2(frozenset(channels)) for channel, gain in gains.items()})


def test_new_and_unfinished_jobs_below_the_last(tmp_path):
    book = edited("repair_company", tmp_path, "Jobs", {"A17": 10, "B17": 1400, "A18": 3, "A204": 6, "B204": 580})
    fit = smf.ols("Cost ~ Hours", pd.DataFrame([*JOBS[1:], [10, 1400], [6, 580]], columns=JOBS[0])).fit()
    assert beside(book["Quote"], "Quote")[0] == approx(fit.params @ [1, 4.5])
    assert beside(book["Fit"], "R² = 1 − RSS/TSS")[0] == approx(fit.rsquared)
    assert "left out: rows 18," in text_of(book["Checks"])
    assert "WARNING" not in text_of(book["Jobs"]) and not with_errors(book)


def test_a_job_beyond_the_room_is_flagged(tmp_path):
    assert "WARNING" in text_of(edited("repair_company", tmp_path, "Jobs", {"A205": 6, "B205": 580})["Jobs"])


@pytest.mark.parametrize(
    ("name", "cells", "warned"),
    [
        ("repair_company", {"A17": 60.5, "B17": 6083.75}, ["Jobs", "Fit", "Quote"]),
        ("repair_company", {"A17": "3", "B17": 300}, ["Jobs", "Fit", "Quote"]),
        (
            "advertising",
            {"A42": "Total"},
            ["Data", "2 Understanding", "3 Preparation", "4a Guesses", "4b Descent"],
        ),
        ("forecast", {"B53": 50_000}, ["Data", "Forecast"]),
    ],
    ids=["total", "number as text", "labelled total", "total with no date"],
)
def test_rows_that_the_fit_and_the_workings_read_differently_are_flagged(name, cells, warned, tmp_path):
    book = edited(name, tmp_path, warned[0], cells)
    assert [sheet for sheet, rows in book.items() if "WARNING" in text_of(rows)] == warned


def test_a_short_history_is_warned_of_and_its_forecast_can_be_shared(tmp_path):
    book = edited("forecast", tmp_path, "Data", {f"{column}{row}": None for column in "AB" for row in range(23, 53)})
    assert "Warning: use it with care" in text_of(book["Summary"])
    share(tmp_path / "edited.xlsx", tmp_path / "shared.xlsx")
    shared = sheets(tmp_path / "shared.xlsx")
    assert below(shared["Forecast"], "Date", 12) == below(book["Forecast"], "Date", 12)
    assert shared["Summary"] == book["Summary"] and with_errors(shared) <= {"Chart data"}  # #N/A draws no point
    assert b"LINFORECAST(" not in b"".join(parts(tmp_path / "shared.xlsx").values())


def test_months_typed_as_text_give_a_warning_and_the_same_forecast(tmp_path):
    typed = {f"A{5 + month}": f"{2022 + month // 12}-{month % 12 + 1:02}" for month in range(48)}
    sheet = edited("forecast", tmp_path, "Data", typed)["Forecast"]
    assert "holds text" in text_of(sheet)
    assert below(sheet, "Period", 1)[0] == approx(below(committed("forecast")["Forecast"], "Period", 1)[0])


def test_advertising_guesses_descent_and_channels():
    book, data = committed("advertising"), pd.read_csv(DATA / "advertising.csv")
    line, guesses = smf.ols("Sales ~ TV", data).fit(), book["4a Guesses"]
    assert [beside(guesses, label)[0] for label in ("TV spend, x", "Sales, y")] == [100, 80]
    assert [beside(guesses, name, 1)[1] for name in ("First guess", "Second guess")] == [21, 28]
    rss = [((data.Sales - a - b * data.TV) ** 2).sum() for a, b in [(1, 1), (2, 0.5), (data.Sales.mean(), 0)]]
    assert [row[1] for row in below(guesses, "Line", 4, 2)] == approx([*rss, line.ssr])

    assert beside(guesses, "Best line", 1)[1:3] == approx([(line.ssr / len(data)) ** 0.5, line.rsquared])

    path = chart_series(COMMITTED / "advertising.xlsx")["RSS falls to the closed-form answer", "Gradient descent"]
    assert [path[0][1], path[-1][1]] == approx([(data.Sales**2).sum(), line.ssr], rel=1e-9)

    every = smf.ols("Sales ~ TV + Radio + Newspaper", data).fit()
    assert [row[1] for row in below(book["4c Channels"], "Term", 4)] == approx(list(every.params))
    assert below(book["4c Channels"], "Model", 1)[0][0] == below(book["4c Channels"], "Chosen model", 1)[0][0]
    steps = {row[0]: row for row in below(book["4d Returns"], "Step", 5)}
    for channel in ("TV", "Radio", "Newspaper"):
        assert steps[channel][1:5:3] == approx([every.params[channel] * data[channel].sum(), every.params[channel]])
    chosen = smf.ols("Sales ~ TV + Radio", data).fit()
    assert beside(book["6 Deployment"], 100)[2] == approx(chosen.params @ [1, 100, 20])


@pytest.mark.parametrize("new_sales", [[], [1300]])
def test_the_forecast_moves_on_with_the_data(new_sales, tmp_path):
    """The data is a straight trend with a fixed season, so that regression is near the truth."""
    typed = {"A53": pd.Timestamp("2026-01-01"), "B53": 1300, "A54": pd.Timestamp("2026-02-01")}
    book = edited("forecast", tmp_path, "Data", typed) if new_sales else committed("forecast")
    sales = [*pd.read_csv(DATA / "monthly_sales.csv").Sales, *new_sales]
    months = pd.DataFrame({"t": range(len(sales) + 12), "Sales": sales + [None] * 12}).eval("month = t % 12")
    wanted = smf.ols("Sales ~ t + C(month)", months).fit().predict(months[-12:])

    _, ahead, lowers, uppers, earlier, *_ = zip(*below(book["Forecast"], "Date", 12))
    assert ahead == approx(list(wanted), rel=0.05) and list(earlier) == sales[-12:]
    period, total, lower, upper, *_ = below(book["Forecast"], "Period", 1)[0]
    assert period == ("2026-02 to 2027-01" if new_sales else "2026-01 to 2026-12")
    assert total == approx(sum(ahead)) and sum(lowers) < lower < total < upper < sum(uppers)
    assert beside(book["Back-test"], "LINFORECAST")[0] < beside(book["Back-test"], "Same month last year")[0]
