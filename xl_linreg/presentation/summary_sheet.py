"""The answer on one page: what drives y, how far to trust the model, and what to do next.

Its sentences are LINEXPLAIN's summary. The formulas use nothing newer than Excel 2016, and compare text only with
EXACT, so that they also work in LibreOffice.
"""

from collections.abc import Sequence

from xl_linreg.presentation.chart_data import ChartData
from xl_linreg.presentation.charts import Chart
from xl_linreg.presentation.driver_bars import driver_bars
from xl_linreg.presentation.forecast_sheets import Forecast
from xl_linreg.presentation.passages import passage, sentence_in, verdict
from xl_linreg.presentation.plan import FormulaText, SheetPlan, literal
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.styles import TEXT, WHOLE
from xl_linreg.results.explanation.summary import ANSWER_ROWS
from xl_linreg.wording import listing

WIDTHS = (15, 84)
_FIT_CHART_ROWS, _SMALL_CHART_ROWS = 17, 12


def plan_summary(
    page: SheetPlan,
    data: ChartData,
    results: tuple[Region, Region],
    fit_chart: Chart,
    rules: Sequence[str],
    forecast: Forecast | None,
    notice: FormulaText | None = None,
) -> None:
    """`results` are the rows of LINDRIVERS and LINCHECK. A `notice` warns that they miss some of the data."""
    drivers, findings = results
    model, workings = data.model, data.plan
    focus = literal(f" differs with {listing(data.facts.focus)}")
    page.title(FormulaText(f'="How "&{model.y}&{focus}' if data.facts.focus else f'="What drives "&{model.y}'))
    page.paragraph(FormulaText(_basis(data)), "remark")
    if notice:
        page.notice(notice)
    workings.section("The summary")
    words = workings.spill(f'=LINEXPLAIN({model.arguments}&"; view=summary")', [TEXT], ANSWER_ROWS + 3, headed=False)
    *answer, accuracy, _, step = (sentence_in(words.cell(row)) for row in range(words.height))
    passage(page, "First", rules)
    passage(page, "The answer", answer)
    if forecast:
        passage(page, "The forecast", forecast.in_brief())
    passage(page, "Accuracy", [accuracy])
    verdict(page, words.cell(ANSWER_ROWS + 1), reason=findings.cell(0, 2))
    passage(page, "What to do next", [step])
    page.skip()
    if data.facts.drivers:
        bars, count = driver_bars(data, drivers)
        page.chart(bars, rows=4 + count)
    if data.facts.curved:
        page.chart(data.effect_chart(), rows=_SMALL_CHART_ROWS)
    page.chart(fit_chart, rows=_SMALL_CHART_ROWS if data.facts.curved else _FIT_CHART_ROWS)
    page.printed, page.one_page = Region(page.name, 0, 0, page.row, len(WIDTHS)), True


def _basis(data: ChartData) -> str:
    model = data.model
    data.plan.section("Rows used, and left out")
    counts = data.plan.spill(
        f'=LINSTAT({model.known}, {{"n","rows left out"}}, {model.options})', [WHOLE] * 2, 1, headed=False
    )
    used, left_out = counts.cell(0), counts.cell(0, 1)
    gaps = f'IF({left_out}>0,", with "&FIXED({left_out},0)&" more left out","")'
    caution = "It shows what goes together, which need not be cause and effect."
    return f'=IFERROR("Based on "&FIXED({used},0)&" rows"&{gaps}&". {caution}","The model cannot be fitted.")'
