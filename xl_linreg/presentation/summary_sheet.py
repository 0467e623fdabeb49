"""The answer on one page: what drives y, how far to trust the model, and what to do next.

Every figure and sentence is a formula over our functions' tables. They use nothing newer than Excel 2016, and compare
text only with EXACT, so that they also work in LibreOffice.
"""

from dataclasses import dataclass

from xl_linreg.presentation.chart_data import ChartData
from xl_linreg.presentation.charts import Chart
from xl_linreg.presentation.driver_bars import DriverBars
from xl_linreg.presentation.plan import FormulaText, SheetPlan
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.styles import NUMBER, SENTENCE, TEXT, WHOLE
from xl_linreg.presentation.tables import colour_by_status

WIDTHS = (15, 84)
_SENTENCES, _FINDINGS_NAMED = 4, 12
_FIT_CHART_ROWS, _GAP = 19, 7
_VALIDATION_COLUMN = 5
_VERDICTS = {
    "Problem": "Problem: do not rely on it yet. ",
    "Warning": "Warning: use it with care. ",
    "Note": "OK: no check failed. Note: ",
}


@dataclass(frozen=True)
class ResultCells:
    """Where the rows of each function's table are, and how a reader is told to find more."""

    explanation: Region
    findings: Region
    drivers: Region
    options_place: str
    """As in "the options are in ..."."""
    when_sound: str
    """What to do next when no check fails."""
    notice: FormulaText | None = None
    """A warning that the results miss some of the data, which is blank until they do."""


def plan_summary(page: SheetPlan, data: ChartData, results: ResultCells, fit_chart: Chart) -> None:
    """Fill `page`. Its workings go on the sheet of `data`."""
    y = data.model.y
    page.title(FormulaText(f'={y}&": the forecast"' if data.forecast else f'="What drives "&{y}'))
    page.paragraph(FormulaText(_basis(data)), "remark")
    if results.notice:
        page.notice(results.notice)
    status = _cell_of(data.plan, "The worst finding", f'=IFERROR({results.findings.cell(0)}&"","")')
    bars = DriverBars(data, results.drivers) if data.facts.drivers else None
    sentences = [f'{results.explanation.cell(row)}&""' for row in range(_SENTENCES)]
    if bars:
        sentences[:2] = bars.agreeing(*sentences[:2])
    if data.facts.has_lag_of_y:  # growth of 0.9 a month can show as 0.3, with the rest coming through the lag
        caveat = " That is the first effect only: it then carries on into later periods."
        sentences[0] += f'&IF(ISNUMBER(SEARCH("lag(",{data.model.options})),"{caveat}","")'
    if data.forecast:
        _passage(page, "The forecast", [_forecast(data, status)], "answer")
    _passage(page, "The answer", [f'=IFERROR({sentence},"")' for sentence in sentences])
    _passage(page, "Accuracy", [_accuracy(data)])

    verdict = _passage(page, "Verdict", [_verdict(data.plan, status, results.findings)])
    # A conditional format may not refer to another sheet in every Excel, so it reads the verdict's first word.
    words = verdict.cell(0, 1).local
    colour_by_status(page, verdict, f'LEFT({words},FIND(":",{words})-1)')
    _passage(page, "What to do next", [_advice(status, results)])
    page.skip()
    if bars:
        page.chart(bars.chart(), rows=4 + bars.count)
    page.chart(fit_chart, rows=_FIT_CHART_ROWS)
    page.printed, page.one_page = Region(page.name, 0, 0, page.row, len(WIDTHS)), True


def _passage(page: SheetPlan, label: str, formulas: list[str], role: str = "plain") -> Region:
    """A label, and a wrapped sentence on each row beside it."""
    page.row_heights[page.reserve(1)] = _GAP
    rows = [[None if row else label, FormulaText(formula)] for row, formula in enumerate(formulas)]
    return page.rows([TEXT.playing("label"), SENTENCE.playing(role)], rows)


def _cell_of(workings: SheetPlan, title: str, formula: str) -> Region:
    workings.section(title)
    return workings.rows([NUMBER], [[FormulaText(formula)]])


def _rounded(figure: object) -> str:
    """A formula for a number as text, with three digits or all its whole ones, in the reader's own separators."""
    return f"FIXED({figure},MAX(0,2-INT(LOG10(MAX(ABS({figure}),1E-9)))))"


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


def _forecast(data: ChartData, status: Region) -> str:
    assert data.forecast and data.facts.rhythm
    (ahead, total), period = data.forecast, data.facts.rhythm.period
    middle, lower, upper = (total.cell(0, column) for column in range(3))
    ends = f'{_rounded(lower)}&" to "&{_rounded(upper)}'
    in_doubt = f'". The model\'s range is "&{ends}&", but see the verdict before relying on it"'
    interval = f'IF(COUNT({total})=3,IF({_is_serious(status)},{in_doubt},", and very likely "&{ends}),"")'
    sentence = (
        f'"The next {ahead.height} {period}s should total about "&{_rounded(middle)}&{interval}&". The average "'
        f'&"{period} comes to "&{_rounded(f"{middle}/{ahead.height}")}&", if the past pattern holds."'
    )
    return f'=IF(ISNUMBER({middle}),{sentence},"This model gives no total.")'


def _accuracy(data: ChartData) -> str:
    """LINCOMPARE ranks the model and the mean alone. The candidate ";" changes no option, so it is the model."""
    plan, model = data.plan, data.model
    plan.section("The model and the mean, on rows held back")
    formula = f'=IFERROR(LINCOMPARE({model.known}, ";", {model.options}),"")'
    ranked = plan.spill(formula, [TEXT, *[NUMBER] * 7, TEXT], 2)
    first, second = (ranked.cell(row, _VALIDATION_COLUMN).local for row in (0, 1))
    model_leads = f'EXACT({ranked.cell(0).local},";")'
    own = _cell_of(plan, "The model's error", f"=IF({model_leads},{first},{second})")
    baseline = _cell_of(plan, "The mean's error", f"=IF({model_leads},{second},{first})")

    gain = f'FIXED(100*(1-{own}/{baseline}),0)&"% smaller than "'
    against = f'IF({own}<0.995*{baseline},{gain},"no smaller than ")'
    as_rmse = (
        f'"On rows that it had not seen, its error is "&{_rounded(own)}&" (RMSE, which big misses pull up). That is "'
        f'&{against}&"the "&{_rounded(baseline)}&" that comes of always guessing the average."'
    )
    heading = ranked.headed.cell(0, _VALIDATION_COLUMN)  # such as "Validation log loss"
    as_other_loss = (
        f'"On rows that it had not seen, its error ("&MID({heading},{len("Validation ") + 1},40)&") is "&{against}'
        '&"that of giving every row the same prediction."'
    )
    in_y_units = f'ISNUMBER(SEARCH("RMSE",{heading}))'
    untested = '"The model could not be tested on rows that it had not seen."'
    return f"=IF(COUNT({own},{baseline})=2,IFERROR(IF({in_y_units},{as_rmse},{as_other_loss}),{untested}),{untested})"


def _is_serious(status: Region) -> str:
    return f'OR(EXACT({status},"Problem"),EXACT({status},"Warning"))'


def _verdict(workings: SheetPlan, status: Region, findings: Region) -> str:
    """The worst finding, and the names of the other checks that fail."""
    workings.section("The other checks that fail")
    failed = '""'
    for row in range(1, _FINDINGS_NAMED):
        check = findings.cell(row, 1)
        is_new = f"AND({_is_serious(findings.cell(row))},NOT(EXACT({check},{findings.cell(row - 1, 1)})))"
        formula = FormulaText(f'={failed}&IFERROR(IF({is_new},", "&LOWER({check}),""),"")')
        failed = str(workings.rows([TEXT], [[formula]]))
    others = f'IF({failed}="",""," Also flagged: "&MID({failed},3,255)&".")'

    worst = f'IF(EXACT({status},"OK"),"OK: the data and the model pass every check.","Problem: nothing was checked.")'
    for word, verdict in _VERDICTS.items():
        worst = f'IF(EXACT({status},"{word}"),"{verdict}"&{findings.cell(0, 2)},{worst})'
    return f"={worst}&{others}"


def _advice(status: Region, results: ResultCells) -> str:
    advice = results.findings.cell(0, 3)
    where = f'IF(ISNUMBER(FIND("=",{advice}))," The options are in {results.options_place}.","")'
    return f'=IF({_is_serious(status)},{advice}&{where},"{results.when_sound}")'
