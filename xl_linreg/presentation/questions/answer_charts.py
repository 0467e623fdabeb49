"""The chart that goes with an answer. Each takes the result's rows, and a place for any figures of its own."""

from collections.abc import Callable
from dataclasses import replace

from xl_linreg.errors import InputError
from xl_linreg.presentation import charts
from xl_linreg.presentation.charts import Chart, Series
from xl_linreg.presentation.plan import SheetPlan
from xl_linreg.presentation.questions.answer import Answer
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.styles import DATE, NUMBER, axis_format, style_for_amounts, style_for_estimates
from xl_linreg.presentation.tables import SPARE_ROWS
from xl_linreg.presentation.waterfall import waterfall
from xl_linreg.wording import short

_MOST_BARS = 12


def _drivers(plan: SheetPlan, answer: Answer, table: Region, workings: Region) -> Chart | None:
    bars = table.rows(0, min(table.height, _MOST_BARS))
    series = Series("Share", bars.column(0), bars.column(answer.headings.index("Share")), charts.BARS)
    chart = Chart("Each driver's share of what the model explains", "", "", [series], y_format="0%", kind="bars")
    return chart if table.height > 1 else None


def _forecast(plan: SheetPlan, answer: Answer, table: Region, workings: Region) -> Chart | None:
    """The result's periods are text, so the chart has formulas of its own that give dates."""
    past, ahead = "view=history; show=Date, Actual", "show=Date, Forecast, Lower, Upper"
    try:
        history, forecast = answer.result(options=past)[1:], answer.result(options=ahead)[1:]
    except InputError:  # such as a series with no dates
        return None
    times, figures = ([cell for row in history + forecast if isinstance(cell := row[at], float)] for at in (0, 1))
    if answer.picks.values["series"] or len(times) < len(history) + len(forecast):
        return None
    looks = [DATE if "time" in answer.form.columns else NUMBER, *[style_for_estimates(figures)] * 3]
    known = plan.spill(answer.formula(options=past), looks[:2], len(history) + SPARE_ROWS, workings)
    coming = plan.spill(answer.formula(options=ahead), looks, len(forecast), known)
    plan.widths = [*plan.widths, *[0] * (known.left - len(plan.widths)), *[13] * 6]
    name, series = short(answer.y_name), charts.forecast_series(known, coming)
    chart = Chart(f"{name} and its forecast", "", name, series, y_format=axis_format(0, max(figures)))
    return charts.along_dates(chart, min(times), max(times)) if looks[0] == DATE else chart


def _bridge(plan: SheetPlan, answer: Answer, table: Region, workings: Region) -> Chart | None:
    plan.widths = [*plan.widths, *[0] * (workings.left - len(plan.widths)), 30]
    amount = style_for_amounts(max(abs(row[1]) for row in answer.body if isinstance(row[1], float)))
    steps = replace(table, height=table.height + SPARE_ROWS)
    return waterfall(plan, steps, table.height, workings, f"What moved {short(answer.y_name)}", amount)


CHARTS: dict[str, Callable[[SheetPlan, Answer, Region, Region], Chart | None]] = {
    "bridge": _bridge,
    "drivers": _drivers,
    "forecast": _forecast,
}
