import re

import numpy as np
import pytest

from tests.sheets import COSTS, HOURS, LINE, fitted, refusal, statistic, table
from xl_linreg import call
from xl_linreg.a1.addresses import Area
from xl_linreg.a1.summaries import SheetFacts
from xl_linreg.errors import CellError
from xl_linreg.places import Origin, origins_known

HEADINGS = ["Who", "Hours", "Cost"]
JOBS = [["North" if at < 6 else "South", *job] for at, job in enumerate(zip(HOURS, COSTS))]
TOTAL, MEANS = [60.5, 6083.75], [60.5 / 12, 6083.75 / 12]


def summed(name, rows, divisor=1):
    return [name, *(sum(row[at] for row in rows) / divisor for at in (1, 2))]


def nested(rows):
    halves = [*rows[:3], summed("Subtotal", rows[:3]), *rows[3:], summed("Subtotal", rows[3:])]
    return [*halves, [f"{rows[0][0]} Total", None, summed("", rows)[2]]]


FIRST, SECOND = JOBS[:6], JOBS[6:]


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param([*JOBS, [None, *TOTAL]], id="unlabelled"),
        pytest.param([*JOBS, [None] * 3, [None, *TOTAL]], id="after a gap"),
        pytest.param([*JOBS, [None, MEANS[0], TOTAL[1]]], id="a mean of x and a sum of y"),
        pytest.param([*JOBS, [None, 5.04, 6084]], id="rounded"),
        pytest.param([*JOBS, [None, *TOTAL], [None, *MEANS]], id="means below"),
        pytest.param([*JOBS, [None, *MEANS], [None, *TOTAL]], id="means above"),
        pytest.param([*JOBS, ["Average", *MEANS]], id="labelled means alone"),
        pytest.param([*JOBS, ["Average", 5.04, 506.98], ["TOTAL:", *TOTAL]], id="both labelled"),
        pytest.param([*JOBS, [None, "Total", TOTAL[1]]], id="the label among numbers"),
        pytest.param([*JOBS, [None, 6.1, TOTAL[1]]], id="beside a weighted mean"),
        pytest.param([*JOBS, [None, "Összesen", TOTAL[1]]], id="a foreign label among numbers"),
        pytest.param([*JOBS, [None, *TOTAL], [None, 12, 12], [None, 8, 815], [None, 1, 119.75]], id="bare figures"),
        pytest.param([[None, *TOTAL], *JOBS], id="bare, on top"),
        pytest.param([summed(None, FIRST), *FIRST, summed(None, SECOND), *SECOND, [None, *TOTAL]], id="bare pivot"),
        pytest.param([*JOBS, ["Total", *TOTAL], [None] * 3, ["Source: ledger", None, None]], id="above a footnote"),
        pytest.param([["Total", *TOTAL], *JOBS], id="on top"),
        pytest.param([*FIRST, summed("Subtotal", FIRST), *SECOND], id="one subtotal"),
        pytest.param(
            [*FIRST, summed("North Total", FIRST), *SECOND, summed("South Total", SECOND), ["Grand Total", *TOTAL]],
            id="Excel's subtotals",
        ),
        pytest.param(
            [*FIRST, summed("Sub-total", FIRST), *SECOND, summed("Sub-total", SECOND), [None, *TOTAL]],
            id="subtotals and a bare total",
        ),
        pytest.param(
            [
                *FIRST,
                summed("North Average", FIRST, 6),
                *SECOND,
                summed("South Average", SECOND, 6),
                ["Average", *MEANS],
            ],
            id="Excel's averages",
        ),
        pytest.param(
            [*(row for half in (FIRST, SECOND) for row in nested(half)), ["Grand Total", None, TOTAL[1]]],
            id="two levels",
        ),
        pytest.param([summed("North Total", FIRST), *FIRST, summed("South Total", SECOND), *SECOND], id="pivot"),
        pytest.param([["Total Plumbing", *JOBS[0][1:]], *JOBS[1:], ["Total", 60.5, 6000]], id="stale, with a namesake"),
        pytest.param([*JOBS, ["Total", *TOTAL], ["Max", 8, 815], ["Std dev", 2.5, 250]], id="a block of summaries"),
        pytest.param([*JOBS[:-1], ["Max", 8, 815], ["Total", *TOTAL]], id="a customer called Max"),
        pytest.param([*JOBS[:-1], ["Mean Girls", 8, 815], ["Total", *TOTAL]], id="a name above the total"),
        pytest.param([*JOBS[:-1], ["Total Gym", 8, 815], ["Total", *TOTAL]], id="the largest customer is a Total"),
        pytest.param([*JOBS, ["Count", 12, 12], ["Total", *TOTAL]], id="a count above the total"),
        pytest.param([*JOBS, ["Min", 1, 119.75], ["Max", 8, 815], ["Average", *MEANS]], id="extremes above means"),
        pytest.param([["Average", *MEANS], *JOBS], id="means on top"),
        pytest.param([*(["Total", *job[1:]] for job in JOBS), ["Total", 1, TOTAL[1]]], id="also a category"),
        pytest.param([*JOBS[:-1], ["South", "8", "815"], [None, 52.5, 5268.75]], id="SUM skipped text numbers"),
        pytest.param([[who, str(hours), str(cost)] for who, hours, cost in [*JOBS, ["", *TOTAL]]], id="all text"),
    ],
)
def test_totals_are_left_out_and_reported(rows):
    fit = fitted("Cost", [HEADINGS, *rows], "terms=Hours")
    assert fit["Coefficient"] == LINE
    assert "(a totals row)" in fit["Note"][0] or "(a row of averages)" in fit["Note"][0]


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param([*JOBS, [None, 3, 5268.75]], id="SUM missed the last row"),
        pytest.param([*JOBS, ["Total", 1, 2], ["Average", 3, 4]], id="both labelled and stale"),
        pytest.param([*JOBS, ["Grand total", 7, 4321]], id="last, and dwarfs the data"),
        pytest.param([*FIRST, ["North Total", 99, 9999], *SECOND, summed("South Total", SECOND)], id="begun mid-block"),
        pytest.param([*FIRST, ["North Total", 17, 1700], *SECOND], id="y was edited"),
        pytest.param([*JOBS, ["Total", 1, 5000], ["Total excludes VAT", None, None]], id="stale, with a footnote"),
        pytest.param([*JOBS, ["Total", *TOTAL], ["Total last year", 50, 5000]], id="last year's too"),
        pytest.param([*(["Average", *job[1:]] for job in JOBS), ["Average", *MEANS]], id="also a grade"),
        pytest.param([["West", 3, False], *JOBS, [None, 63.5, 6400]], id="y was filtered"),
        pytest.param([*JOBS, [None, *MEANS]], id="bare means alone"),
        pytest.param([*FIRST, summed("Total", FIRST), *SECOND, ["Total", 1, 9999]], id="stale, beside a sound one"),
        pytest.param([*JOBS, ["Total", *TOTAL], ["Budget", 55, 5900], ["Variance", 5.5, 183.75]], id="under the total"),
        pytest.param([*JOBS, ["All stores", 90, 9100]], id="of more rows than are shown"),
        pytest.param([*JOBS, [None, 8, 815], [None, 1, 119.75]], id="the extremes"),
        pytest.param([*JOBS, ["Overall", 5.5, 530]], id="a weighted mean"),
        pytest.param([*JOBS, summed("Odd", JOBS[::2]), summed("Even", JOBS[1::2])], id="groups that interleave"),
        pytest.param([*FIRST, ["of which online", 2, 150], *SECOND, ["Total", *TOTAL]], id="of which"),
        pytest.param([*JOBS, ["Total", *TOTAL], ["Check", 0, 0]], id="a check of 0"),
        pytest.param([["Opening balance", 90, 9000], *JOBS, [None, 150.5, 15083.75]], id="an opening balance"),
        pytest.param([*JOBS, ["Std dev", 2.3, 228], ["n", 12, 12]], id="a count under a statistic"),
    ],
)
def test_a_word_a_size_or_a_near_miss_is_only_a_doubt_and_both_ways_out_are_right(rows):
    sheet = [HEADINGS, *rows]
    message = refusal("Cost", sheet, "terms=Hours")
    drop, keep = re.findall('"(totals=[a-z]+)"', message)
    assert fitted("Cost", sheet, f"terms=Hours; {drop}")["Coefficient"] == LINE
    filled = sum(not isinstance(row[2], bool | None) for row in rows)
    assert statistic("n", "Cost", sheet, f"terms=Hours; {keep}") == filled - (keep == "totals=proven")


@pytest.mark.parametrize("row", [["Others (15)", 70, 7411.5], ["Eliminations", -2, -310.25]])
def test_an_unusual_row_that_only_the_grand_total_counts_is_in_doubt(row):
    sheet = [HEADINGS, *JOBS, ["Subtotal", *TOTAL], row, summed("Total", [*JOBS, row])]
    assert "row 15 of the range may not be data: it is labelled" in refusal("Cost", sheet, "terms=Hours")
    assert fitted("Cost", sheet, "terms=Hours; totals=drop")["Coefficient"] == LINE
    assert statistic("n", "Cost", sheet, "terms=Hours; totals=proven") == 13


TOWNS = ["York", "Ripon", "Looe", "Dover", "Bath", "Ely", "Rugby", "Hove", "Neath", "Hull", "Deal", "Poole"]
VISITS = [393, 439, 318, 232, 362, 492, 345, 414, 669, 380, 339, 208]
TAKINGS = [3421, 3847, 2999, 1711, 2739, 4526, 3240, 3346, 6662, 3555, 3385, 2020]
SHOPS = [list(shop) for shop in zip(TOWNS, VISITS, TAKINGS)]


@pytest.mark.parametrize("first_column", [0, 1])
def test_a_row_that_sums_a_few_scattered_rows_is_in_doubt(first_column):
    def sheet(extra):
        rows = [HEADINGS, *SHOPS, ["Coastal", 318 + 232 + 414 + 339, 2999 + 1711 + 3346 + 3385 + extra]]
        return [row[first_column:] for row in [*rows, ["Mercia", 1405, 12810]]]

    assert "row 14 of the range may not be data: its figures are the sums" in refusal("Cost", sheet(0), "terms=Hours")
    assert statistic("n", "Cost", sheet(7), "terms=Hours") == 14


def test_subtotals_that_their_own_totals_bear_out_need_not_be_written_like_those():
    y = [450, 750, 700, 650, 850, 400, 3800, None, 200, 650, 450, 1300, None, 5100, None]
    y += [550, 850, 50, 1450, None, 550, 300, 850, None, 2300, None, 7400]
    assert statistic("n", [[each] for each in y], None, "terms=none") == 14


def test_a_date_over_round_amounts_is_never_fitted():
    y = [
        46447,
        *(1000 * each for each in (11, 16, 15, 15, 4, 8, 8, 18, 2, 13, 12, 17, 7, 13, 10, 17, 3, 17, 17, 14, 2)),
    ]
    assert statistic("n", [[each] for each in y], None, "terms=none") == 21


def test_weeks_after_the_last_total_formula_are_data():
    weeks = [[f"Wk {at + 1}", *shop[1:]] for at, shop in enumerate(SHOPS)]
    rows = [*weeks[:5], summed("P1", weeks[:5]), *weeks[5:10], summed("P2", weeks[5:10]), summed("Cum.", weeks[:10])]
    formulas = SheetFacts("Jobs", [(7, 3, "=SUM(C2:C6)"), (13, 3, "=SUM(C8:C12)"), (14, 3, "=C7+C13")])
    with origins_known({"known_x": Origin(Area.parse("", "A1:C16"), formulas)}):
        assert statistic("n", "Cost", [HEADINGS, *rows, *weeks[10:]], "terms=Hours") == 12


def test_a_typed_row_below_the_closing_formulas_is_in_doubt():
    sheet = [HEADINGS, *SHOPS, ["Best", 669, 6662], ["Needed", 370, 3300]]
    with origins_known({"known_x": Origin(Area.parse("", "A1:C15"), SheetFacts("Jobs", [(14, 3, "=MAX(C2:C13)")]))}):
        assert "C15 may not be data: it follows the summaries" in refusal("Cost", sheet, "terms=Hours")
        assert statistic("n", "Cost", sheet, "terms=Hours; totals=drop") == 12


def test_a_share_under_each_subtotal_is_in_doubt():
    halves = [[[who, hours, round(10 * cost)] for who, hours, cost in half] for half in (FIRST, SECOND)]
    rows = [row for half in halves for row in (*half, summed("Subtotal", half), ["Share", None, 0.5])]
    assert 'labelled "Share", unlike the data' in refusal("Cost", [HEADINGS, *rows], "terms=Who")


def test_a_target_under_an_average_that_is_a_formula_is_in_doubt():
    sheet = [HEADINGS[1:], *(job[1:] for job in JOBS), MEANS, [5, 550]]
    formulas = SheetFacts("Jobs", [(14, 2, "=AVERAGE(B2:B13)")])
    with origins_known({"known_x": Origin(Area.parse("", "A1:B15"), formulas)}):
        assert "B15 may not be data" in refusal("Cost", sheet, "terms=Hours")


def test_a_row_that_a_total_formula_steps_over_is_in_doubt():
    sheet = [HEADINGS, *FIRST, ["Online", 2, 150], *SECOND, [None, *TOTAL]]
    formulas = SheetFacts("Jobs", [(15, 3, "=SUM(C2:C7,C9:C14)")])
    with origins_known({"known_x": Origin(Area.parse("", "A1:C15"), formulas)}):
        assert "C8 may not be data: the sheet's own totals leave it out" in refusal("Cost", sheet, "terms=Hours")
        assert fitted("Cost", sheet, "terms=Hours; totals=drop")["Coefficient"] == LINE


QUARTERS = [summed(f"Q{at + 1}", JOBS[3 * at : 3 * at + 3]) for at in range(4)]
FORWARD = [[summed(None, JOBS[:end])] * 2 for end in (4, 8)]


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param([*JOBS, *QUARTERS, ["Total", *TOTAL]], id="quarters after the months"),
        pytest.param(
            [*JOBS[:4], *FORWARD[0], *JOBS[4:8], *FORWARD[1], *JOBS[8:], ["Total", *TOTAL]], id="carried forward"
        ),
        pytest.param([*JOBS[:7], ["United States", *TOTAL], *JOBS[7:]], id="in alphabetical order"),
    ],
)
def test_an_exact_sum_is_left_out_wherever_it_stands(rows):
    assert fitted("Cost", [HEADINGS, *rows], "terms=Hours")["Coefficient"] == LINE


def test_where_y_is_a_rate_it_is_x_that_adds_up():
    sales, margins = [412, 655, 238, 870, 529, 301, 744], [0.181, 0.232, 0.149, 0.271, 0.204, 0.166, 0.243]
    whole = [[*margins, np.average(margins, weights=sales)], [*sales, sum(sales)]]
    y, x = ([[each] for each in column] for column in whole)
    assert statistic("slope", y, x) == pytest.approx(np.polyfit(sales, margins, 1)[0])


def test_a_category_that_adds_up_to_the_others_is_in_doubt():
    rows = [*JOBS, *(summed("Both", pair) for pair in zip(FIRST, SECOND))]
    sheet = [HEADINGS, *sorted(rows, key=lambda row: row[2] % 7)]
    assert "add up to the same as all the others" in refusal("Cost", sheet, "terms=Hours")
    assert fitted("Cost", sheet, "terms=Hours; totals=drop")["Coefficient"] == LINE


def test_an_unfinished_last_group_is_data():
    rows = [*JOBS[:5], summed("Week 1", JOBS[:5]), *JOBS[5:10], summed("Week 2", JOBS[5:10]), *JOBS[10:]]
    assert fitted("Cost", [HEADINGS, *rows], "terms=Hours")["Coefficient"] == LINE


def test_people_called_max_and_min_stay():
    rows = [*JOBS[:-2], ["Max", *JOBS[-2][1:]], ["Min", *JOBS[-1][1:]]]
    assert fitted("Cost", [HEADINGS, *rows], "terms=Hours")["Coefficient"] == LINE


def test_a_totals_label_is_not_a_category():
    assert fitted("Cost", [HEADINGS, *JOBS, ["Total", *TOTAL]])["Term"] == ["Intercept", "Who: South", "Hours"]


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param([["a", 1, 1], ["a", 2, 2], ["a", 3, 3], ["a", 4, 4], ["a", 5, 10]], id="x does not add up"),
        pytest.param([["a", 2, 1], ["a", 3, 2], ["a", 4, 4], ["a", 9, 7]], id="only three rows above"),
        pytest.param([["a", 0, 1], ["a", 1, 2], ["a", 0, 3], ["a", 0, 4], ["a", 1, 10]], id="x is a flag"),
        pytest.param([["a", 1, -1], ["a", 2, 2], ["a", 3, -4], ["a", 4, 3], ["a", 10, 0]], id="the sum is zero"),
        pytest.param([["Total", 1, 50], ["Shell", 2, 70], ["Total", 3, 80], ["Total", 4, 95]], id="a brand"),
        pytest.param([["Shell", 1, 50], ["Total", 2, 70], ["Shell", 3, 80]], id="a brand, once"),
        pytest.param([["Good", 1, 10], ["Average", 2, 30], ["Poor", 7, 20], ["Average", 9, 20]], id="a grade"),
        pytest.param([["Good", 1, 10], ["Poor", 2, 30], ["Average", 9, 20], ["Good", 4, 50]], id="a grade, once"),
        pytest.param(
            [["Part", 1, 10], ["Total", 2, 10], ["Part", 3, 25], ["Total", 4, 25], ["Total", 5, 48], ["Total", 7, 69]],
            id="a kind of loss, with chance sums",
        ),
        pytest.param([["a", 1, 1], ["b", 3, 1], ["Total", 9, 3], ["c", 4, 4]], id="a small number, near the sum"),
        pytest.param([["a", 1, 0.4], ["b", 3, 1.2], ["Total", 9, 2], ["c", 4, 4]], id="a whole number near the sum"),
        pytest.param([*JOBS, ["Total Gym", 3, 250], ["Max Power", 9, 700]], id="two names at the end"),
        pytest.param([["a", 1, 40], ["b", 2, 90], ["Total Gym", 3, 25], ["c", 4, 31]], id="an index that adds up"),
        pytest.param([["a", 10 * n, 100 * n] for n in (1, 2, 3, 4)] + [["a", 100, 1001]], id="one off"),
        pytest.param([*JOBS, ["Totally new", 9, 900]], id="another word"),
    ],
)
def test_data_that_only_resembles_a_total_stays(rows):
    assert statistic("rows left out", "Cost", [HEADINGS, *rows], "terms=Hours") == 0


@pytest.mark.parametrize(
    ("rows", "evidence"),
    [
        (
            [*FIRST, ["Total", 99, 9999], *SECOND],
            'Cost in row 8 of the range may not be data: it is labelled "Total", unlike the data',
        ),
        (
            [*JOBS, ["Grand total", 7, 1234]],
            'row 14 of the range may not be data: it is labelled "Grand total"',
        ),
        ([*JOBS, [None, 3, 6000]], "Cost in row 14 of the range may not be data: it has no label, unlike the data."),
    ],
)
def test_doubt_is_an_error_in_every_function_until_an_option_settles_it(rows, evidence):
    sheet = [HEADINGS, *rows]
    for function in ("LINFIT", "RSQUARED", "LINRESID"):
        assert evidence in refusal("Cost", sheet, "terms=Hours", function=function)
    assert fitted("Cost", sheet, "terms=Hours; totals=drop")["Coefficient"] == LINE
    assert statistic("n", "Cost", sheet, "terms=Hours; totals=keep") == 13


def test_a_doubtful_row_that_has_a_gap_anyway_is_no_error():
    assert fitted("Cost", [HEADINGS, *JOBS, ["Total", None, 700]], "terms=Hours")["Coefficient"] == LINE


def test_a_total_may_count_a_value_that_is_declared_missing():
    y = [[cost] for cost in (521.4, -200, 555.9, 590.3, 600.8, 655.1, 2723.5)]
    assert statistic("n", y, None, "missing=-200") == 5


@pytest.mark.parametrize("share", [0, 0.1])
def test_a_y_of_zeros_keeps_its_rows_beside_many_small_columns(share):
    random, states = np.random.default_rng(0), [*(a + b for a in "CKW" for b in "ABCDEFGHIJKLM"), "SD"]
    for _ in range(5):
        columns = {f"x{at}": random.poisson(0.7, 40).tolist() for at in range(12)}
        sheet = table(State=states, y=random.binomial(1, share, 40).tolist(), **columns)
        assert statistic("n", "y", sheet, "terms=none") == 40


def test_keep_keeps_even_a_sure_total():
    assert statistic("n", "Cost", [HEADINGS, *JOBS, ["Total", *TOTAL]], "terms=Hours; totals=keep") == 13


@pytest.mark.parametrize(
    "series", [[5 * 2 ** max(at - 1, 0) for at in range(20)], [377, 610, 987, 1597, 2584, 4181, 6765]]
)
def test_a_series_in_which_every_row_is_a_sum_stays(series):
    for rows in (series, series[::-1]):
        assert statistic("n", [[value] for value in rows], None) == len(series)


def test_rows_that_come_in_identical_pairs_stay():
    assert statistic("n", "Cost", [HEADINGS, *(job for job in JOBS for _ in "ab")]) == 24


@pytest.mark.parametrize("mean", [0, 500])
def test_totals_are_found_in_a_long_sheet(mean):
    groups = np.random.default_rng(1).normal(mean, 100, (3, 1500)).round(2)
    subtotalled = np.column_stack([groups, groups.sum(axis=1)]).reshape(-1, 1)
    for y in (subtotalled, subtotalled[::-1], np.append(groups, groups.sum())[:, None]):
        assert statistic("n", y, None) == 4500


def test_a_data_row_that_equals_the_mean_stays_beside_a_total():
    rows = [["a", 1, 10], ["a", 3, 30], ["a", 2, 20], ["Total", 6, 60]]
    assert statistic("n", "Cost", [HEADINGS, *rows], "terms=Hours") == 3


@pytest.mark.parametrize("rows", [12, 200])
def test_a_category_called_total_keeps_its_rows_where_y_has_many_ties(rows):
    for seed in range(40):
        random = np.random.default_rng(seed)
        kinds, ages, y = (
            random.choice(["Partial", "Total"], rows),
            random.integers(50, 80, rows),
            random.poisson(0.5, rows),
        )
        sheet = table(Knee=kinds.tolist(), Age=ages.tolist(), y=y.tolist())
        assert statistic("n", "y", sheet) == rows, seed


def test_a_gap_in_y_does_not_make_a_large_last_row_a_total():
    assert statistic("n", [[2], [3], [None], [4], [5], [30]], [[1], [2], [2], [3], [4], [12]]) == 5


def test_a_subtotal_that_does_not_add_up_is_in_doubt_though_its_namesake_does():
    rows = [["a", 1, 10], ["b", 2, 22], ["Subtotal", 3, 32], ["c", 3, 29], ["Subtotal", 7, 75], ["e", 5, 52]]
    assert "Cost in row 6 of the range may not be data" in refusal("Cost", [HEADINGS, *rows], "terms=Hours")


def test_a_subtotal_is_seen_behind_a_category_that_holds_the_word():
    rows = [*FIRST, summed("Subtotal", FIRST), *SECOND, summed("Subtotal", SECOND)]
    sheet = [["Kind", *HEADINGS], *(["Total loss", *row] for row in rows)]
    assert fitted("Cost", sheet, "terms=Hours")["Coefficient"] == LINE


SPARSE = [["Ann", 3, 71.5], ["Bob", 2, 0], ["Cy", 4, 20.25], ["North összesen", 9, 91.75]]
SPARSE += [["Di", 14, 0], ["Ed", 17, 0], ["South összesen", 31, 0]]
SPARSE += [["Flo", 2, 33.1], ["Gus", 6, 48.3], ["West összesen", 8, 81.4]]


def test_a_subtotal_of_zero_is_known_by_its_x():
    assert statistic("n", [row[2:] for row in SPARSE], [row[1:2] for row in SPARSE], "terms=none") == 7


def test_a_zero_that_nothing_tells_from_a_subtotal_is_in_doubt():
    message = refusal([row[2:] for row in SPARSE], None)
    assert "Y in row 7 of the range may not be data" in message and "totals=keep" not in message


def test_a_count_under_two_words_is_a_total_but_a_stray_number_is_not():
    y, x = [[each] for each in ["Won", "Lost", "Lost", "Won", "Lost", "Won", "Won"]], [[at] for at in range(8)]
    assert statistic("n", [*y, [4]], x, "method=logistic") == 7
    for stray in (1, 9):
        assert "has 3" in refusal([*y, [stray]], x, "method=logistic")


def test_linscore_takes_the_option_that_it_advises():
    actual = [[cost] for cost in [*COSTS, 6000]]
    message = refusal(actual, [[cost + 1] for cost in [*COSTS, 70]], function="LINSCORE")
    assert "may not be data" in message and "totals=drop" in message
    assert call("LINSCORE", actual, [[cost + 1] for cost in [*COSTS, 70]], "totals=drop")[0] == ["Rows", len(COSTS)]


def test_values_that_tie_to_nine_digits_are_not_sums_of_each_other():
    y = 1e9 * np.resize([1, -1, -1, 1], 40) + np.arange(40) / 1000
    assert statistic("n", y[:, None], None) == 40


NEAR_2000 = [1991, 2008, 2026, 2002, 2012, 2015, 2028, 1994]


@pytest.mark.parametrize("y", [[2024, *NEAR_2000, 16076], [2024, 16076, *NEAR_2000]], ids=["below", "above"])
def test_a_first_row_that_the_total_leaves_out_is_in_doubt(y):
    known_y = [[each] for each in ["Sales", *y]]
    message = refusal(known_y, None)
    assert "Sales in row 2 of the range" in message and "totals leave it out" in message and "totals=drop" in message
    assert statistic("n", known_y, None, "totals=drop") == statistic("n", known_y, None, "headings=2") == 8


def test_a_first_row_that_the_total_counts_is_data():
    assert statistic("n", [[each] for each in ["Sales", 2024, *NEAR_2000, 18100]], None) == 9


def test_a_total_that_is_repeated_among_zeros_is_not_fitted():
    assert "may not be data" in refusal(
        [[each] for each in [0, 0, 0, 182.77, 0, 140.36, 323.13, 0, 0, 0, 323.13, 323.13]], None
    )


def test_a_labelled_minimum_of_zero_above_the_total_is_not_data():
    rows = [*SPARSE[:3], *SPARSE[4:6], ["Min", 2, 0], ["Total", 40, 91.75]]
    assert statistic("n", "Cost", [HEADINGS, *rows], "terms=Hours") == 5


def test_subtotals_of_two_levels_that_share_a_label_are_no_category():
    rows = []
    for a, b, c, d in [(2, 4, 5, 4), (6, 1, 6, 3), (2, 3, 3, 2), (2, 4, 2, 4)]:
        rows += [["A", a], ["B", b], ["Subtotal", a + b], ["C", c], ["D", d], ["Subtotal", c + d]]
        rows.append(["Subtotal", a + b + c + d])
    assert statistic("n", "Jobs", [["Who", "Jobs"], *rows], "terms=none") == 16


def test_a_last_row_that_the_total_counts_is_not_its_minimum():
    y = [517, 321, 162, 93, 52, 29, 16, 9, 4, 3, 1, 1]
    assert statistic("n", [[each] for each in [*y, sum(y)]], None) == len(y)


def test_an_empty_row_or_an_odd_name_marks_out_a_total_of_profits_and_losses():
    y = [21, -30, -141, 58, 21, 43]
    assert statistic("n", [[each] for each in [*y, None, sum(y)]], None) == 6
    rows = [*([f"Store {at}", each] for at, each in enumerate(y)), ["Company", sum(y)]]
    assert statistic("n", "Profit", [["Who", "Profit"], *rows], "terms=none") == 6


def test_a_zero_that_is_written_like_the_only_total_is_one_too():
    names = ["North", "Store 1", "Store 2", "Store 3", "South", "Store 4", "Store 5"]
    rows = [["Who", "Cost"], *map(list, zip(names, [308.5, 37.25, 98.25, 173, 0, 0, 0]))]
    assert statistic("n", "Cost", rows, "terms=none; doubts=keep") == 5


def test_counts_among_ones_and_zeros_are_found_by_x():
    names = ["Job 1", "Job 2", "North", "Job 3", "Job 4", "South", "Job 5", "Job 6", "Job 7", "West", "All"]
    rows = zip(names, [6, 0, 6, 2, 3, 5, 2, 3, 2, 7, 18], [0, 0, 0, 0, 1, 1, 1, 1, 0, 2, 3])
    sheet = [["Who", "Calls", "Won"], *map(list, rows)]
    assert statistic("n", "Won", sheet, "terms=Calls; method=logistic") == 7


@pytest.mark.parametrize("seed", range(4))
def test_zeros_beside_unrounded_predictors_are_no_totals(seed):
    a, b = np.random.default_rng(seed).normal(size=(2, 200))
    assert statistic("n", "y", table(a=a, b=b, y=1.0 * (np.arange(200) % 40 == 0)), "method=logistic") == 200


def test_a_labelled_line_is_in_doubt_in_the_middle_of_a_long_sheet():
    rows = [[f"Job {at}", at % 7 + 1, 50 + at % 31] for at in range(900)]
    rows.insert(450, ["of which rush", 2, 55])
    assert 'row 452 of the range may not be data: it is labelled "of which rush"' in refusal(
        "Cost", [HEADINGS, *rows], "terms=Hours"
    )


def test_budget_rows_are_data_where_the_model_tells_them_from_actuals():
    sheet = [HEADINGS, *(["Budget" if at % 2 else "Actual", *job[1:]] for at, job in enumerate(JOBS))]
    assert 'labelled "Budget"' in refusal("Cost", sheet, "terms=Hours")
    assert statistic("n", "Cost", sheet, "terms=Hours + Who") == 12


def test_new_cases_may_be_named_like_the_lines_of_a_report():
    cases = [["Case", "Hours"], ["Plan A", 2], ["Plan B", 3], ["Plan C", 4], ["Plan D", 7], ["Budget", 5]]
    predicted = call("LINPREDICT", "Cost", [HEADINGS, *JOBS], cases, "terms=Hours")
    assert predicted[-1][0] == pytest.approx(np.polyval(np.polyfit(HOURS, COSTS, 1), 5))


def test_a_column_of_numbers_as_text_does_not_hide_the_labels():
    rows = [[f"Job {at}", f"{cost:.2f}", hours, cost] for at, (_, hours, cost) in enumerate(JOBS)]
    sheet = [["Who", "Quote", *HEADINGS[1:]], *rows, *rows[:1], ["Raja", "7.25", 4, 410.5]]
    assert "may not be data" in refusal("Cost", sheet, "terms=Hours")


def test_the_end_of_a_growing_series_is_not_its_totals():
    y = np.round(np.linspace(10_000, 30_000, 90) + np.random.default_rng(0).normal(0, 2000, 90))
    y[-34:] += (y[:-34].sum() - y[-34:].sum()) // 34
    y[0] += y[-34:].sum() - y[:-34].sum()  # so that the last 34 add up to the rest
    assert statistic("n", y[:, None], None) == 90


@pytest.mark.parametrize("codes", ["{}", "UK{}", "{}."])
def test_a_code_that_starts_the_next_ones_is_their_parent(codes):
    rows = []
    for parent, half in enumerate((FIRST, SECOND), 1):
        rows.append([codes.format(parent).rstrip("."), 4.4 + parent, 470.5 + 30 * parent])
        rows += [[f"{codes.format(parent)}{at}", *job[1:]] for at, job in enumerate(half, 1)]
    assert "rows 2 and 9" in refusal("Cost", [HEADINGS, *rows], "terms=Hours")
    assert fitted("Cost", [HEADINGS, *rows], "terms=Hours; totals=drop")["Coefficient"] == LINE


@pytest.mark.parametrize("name", ["3M", "J. Patel (sole trader)", "Carla Best", "20% off", "Head Office", "Kiosk"])
@pytest.mark.parametrize("others", [[f"Store {at}" for at in range(11)], [letter * 3 for letter in "ABCDEFGHIJK"]])
def test_an_odd_name_with_ordinary_figures_stays(name, others):
    jobs = [*JOBS[6:], *JOBS[:6]]
    rows = [[who.title(), *job[1:]] for who, job in zip(others, jobs)] + [[name, *jobs[-1][1:]]]
    assert statistic("n", "Cost", [HEADINGS, *rows], "terms=Hours") == 12


@pytest.mark.parametrize("lost", [CellError("#REF!"), "#REF!", "#N/A"])
def test_an_error_in_place_of_a_code_is_no_sign_of_a_summary(lost):
    rows = [[lost if at == 4 else f"{at:05}", *job[1:]] for at, job in enumerate(JOBS)]
    assert statistic("n", "Cost", [HEADINGS, *rows], "terms=Hours") == 12
