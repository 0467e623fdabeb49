"""Monthly sales: twelve months ahead, in figures and in sentences, and a test of the method on the past."""

from xl_linreg.presentation import charts
from xl_linreg.presentation.charts import Chart, Series, band
from xl_linreg.presentation.plan import CHART_ROWS, FormulaText, SheetPlan
from xl_linreg.presentation.styles import FINE_PERCENT, MONTH, NOTE, PERCENT, SENTENCE, TEXT, WHOLE
from xl_linreg.workbooks.templates.parts import data_table, data_warning, repeat_data_warning
from xl_linreg.workbooks.writer import WorkbookPlan

_YEAR, _SENTENCES = 12, 12


def fill(book: WorkbookPlan) -> None:
    book.introduce(
        "What will we sell in the next twelve months?",
        "Monthly sales often grow and repeat a yearly pattern. Here LINFORECAST forecasts the year ahead, "
        "says it in sentences, and shows how well the method would have done in the past.",
        "The 48 months are constructed for teaching, from a trend, a season and random noise. They are not real sales.",
    )
    data = book.sheet("Data", "Monthly sales", "One row for each month, and a chart.", [12, 15, 3, 86])
    ahead = book.sheet("Forecast", "Twelve months ahead", "The forecast and its range.", [18, 15, 15, 15, 15, 44])
    words = book.sheet("Summary", "The forecast in words", "Sentences for an email.", [88])
    check = book.sheet("Back-test", "Would it have worked before?", "A fair test.", [24, 16, 16, 60])

    data.paragraph("Give each month as a date, such as its first day. The season needs two years of data.")
    table = data_table(data, "monthly_sales.csv", [MONTH, WHOLE], "months")
    data_warning(data, table, at=table.headed.cell(0, 3))
    data.define("Dates", table.column(0).from_row_one)
    data.define("Sales", table.column(1).from_row_one)
    history = Series("Actual sales", table.column(0), table.column(1), charts.JOINED_POINTS)
    data.chart(_over_time("Sales by month", [history]), range(3, 4), table.top)

    _forecast(ahead, history)
    words.one_page = True
    words.spill(_formula("view=summary"), [SENTENCE], _SENTENCES)
    words.row_heights |= dict.fromkeys(range(words.row - _SENTENCES, words.row), 32)
    _back_test(check)


def _formula(options: str) -> str:
    return f'=LINFORECAST(Sales, Dates, {_YEAR}, "{options}; level="&Level)'


def _over_time(title: str, series: list[Series]) -> Chart:
    step = 6 * charts.DAYS_IN_A_MONTH
    return Chart(title, "Month", "Sales", series, MONTH.number_format, WHOLE.number_format, x_step=step)


def _forecast(sheet: SheetPlan, history: Series) -> None:
    sheet.one_page = True
    level = sheet.field("Confidence level", 0.95, PERCENT.playing("input"), "Level")
    sheet.accept_numbers(level, 0.5, 0.999)
    sheet.field("Months of data", FormulaText('=LINSTAT(Sales, Dates, "n")'), WHOLE, "RowsInFit")
    repeat_data_warning(sheet)
    chart_row = sheet.reserve(CHART_ROWS)
    sheet.skip()
    figures = "Forecast, Lower, Upper, Year earlier"
    months = sheet.spill(_formula(f"show=Date, {figures}, Note"), [MONTH, *[WHOLE] * 4, NOTE], _YEAR)
    sheet.section("The year's total")
    sheet.spill(_formula(f"total=yes; show=Period, {figures}"), [TEXT, *[WHOLE.playing("answer")] * 4], 1)
    sheet.skip()
    sheet.paragraph(
        "The months' forecasts add up to the total, but their ranges do not, since their misses partly cancel. "
        "The ranges allow for the usual ups and downs, and for a trend that drifts. They know nothing of a new "
        "competitor or a change of price."
    )
    dates, middle, lower, upper = (months.column(column) for column in range(4))
    series = [history, Series("Forecast", dates, middle, charts.FORECAST_LINE), *band("Range", dates, lower, upper)]
    sheet.chart(_over_time("Sales and forecast", series), row=chart_row)


def _back_test(sheet: SheetPlan) -> None:
    sheet.paragraph(
        "A model always looks good on the months it was fitted to. So this sheet goes back to several earlier dates, "
        "forecasts from what was known then, and measures the misses. To be worth using, the forecast should beat a "
        "simple rule: the same sales as a year earlier."
    )
    sheet.skip()
    shown = "view=accuracy; show=Method, Average miss, Share of actual, Note"
    methods = sheet.spill(_formula(shown), [TEXT, WHOLE, FINE_PERCENT, NOTE], 3)
    sheet.row_heights |= dict.fromkeys(range(methods.top, methods.top + 3), 32)
