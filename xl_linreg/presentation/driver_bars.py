"""The summary's bar chart of the drivers.

Where the add-in is missing, LibreOffice loses LINDRIVERS' table, and also calculates again any formula whose stored
value is "". So the counts are in cells of their own, and a name that may be blank rests only on those.
"""

from xl_linreg.presentation import charts
from xl_linreg.presentation.chart_data import ChartData
from xl_linreg.presentation.charts import Chart, Series
from xl_linreg.presentation.plan import FormulaText, literal
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.styles import FINE_PERCENT, TEXT, WHOLE

_MOST_BARS = 7


def driver_bars(data: ChartData, drivers: Region) -> tuple[Chart, int]:
    """The shares in LINDRIVERS' rows, and how many have a bar. A lone driver has its part of R² instead."""
    plan, facts = data.plan, data.facts
    count = facts.drivers if facts.drivers <= _MOST_BARS + 1 else _MOST_BARS
    parts = drivers.column(1 if count == 1 else 2)
    plan.section("The drivers")
    ranked = plan.field("Drivers ranked", FormulaText(f"=COUNT({parts})"), WHOLE).local
    table = plan.below_headings(count + 1, 4)
    rows = []
    for row in range(count):
        name = f'{drivers.cell(row)}&""'
        for driver, words in facts.names_in_words.items():
            name = f"IF(EXACT({drivers.cell(row)},{literal(driver)}),{literal(words)},{name})"
        formulas = f'=IF({ranked}>{row},{name},"")', f"=IF({ranked}>{row},{parts.cell(row)},0)"
        rows.append(list(map(FormulaText, formulas)))
    headings = [(each, FINE_PERCENT) for each in ("Its part", "The rest, if drawn", "The rest")]
    plan.table([("Driver", TEXT), *headings], [*rows, _the_rest(ranked, count, table)])

    title = "Each driver's share of what the model explains"
    if count == 1:
        title = f"How much of {data.y_name} the driver explains"
    series = [
        Series("Drivers", table.column(0), table.column(1), charts.BARS),
        Series("The rest", table.column(0), table.column(2), charts.GREY_BARS, in_legend=False),
    ]
    return Chart(title, "", "", series, y_format='[=0]"";[<0.005]"<1%";0%', kind="bars"), count


def _the_rest(ranked: str, count: int, table: Region) -> list[object]:
    """Among very many drivers, a bar for all the small ones would dwarf the largest, so they get only a label."""
    rest = table.cell(count, 3).local
    if count == 1:
        name, drawn = f'IF({ranked}>1,"Other drivers, and not explained","Not explained")', rest
    else:
        is_drawn = f"{rest}<={table.cell(0, 1).local}"
        share = f'IF({is_drawn},"",", together "&FIXED(100*{rest},0)&"%")'
        name = f'IF({ranked}>{count},"The other "&{ranked}-{count}&{share},"")'
        drawn = f"IF({is_drawn},{rest},0)"
    label = f'=IF({ranked}=0,"This model\'s drivers cannot be ranked",{name})'
    total = f"=IF({ranked}=0,0,ROUND(1-SUM({table.column(1).rows(0, count).local}),9))"
    return [FormulaText(label), None, FormulaText(f"={drawn}"), FormulaText(total)]
