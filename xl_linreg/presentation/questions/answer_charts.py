"""The chart that goes with an answer. Each takes the result's rows, and a place for any figures of its own."""

from collections.abc import Callable

from xl_linreg.presentation import charts
from xl_linreg.presentation.charts import Chart, Series
from xl_linreg.presentation.plan import SheetPlan
from xl_linreg.presentation.questions.answer import Answer
from xl_linreg.presentation.regions import Region

_MOST_BARS = 12


def _drivers(plan: SheetPlan, answer: Answer, table: Region, workings: Region) -> Chart | None:
    bars = table.rows(0, min(table.height, _MOST_BARS))
    series = Series("Share", bars.column(0), bars.column(answer.headings.index("Share")), charts.BARS)
    chart = Chart("Each driver's share of what the model explains", "", "", [series], y_format="0%", bars=True)
    return chart if table.height > 1 else None


CHARTS: dict[str, Callable[[SheetPlan, Answer, Region, Region], Chart | None]] = {"drivers": _drivers}
