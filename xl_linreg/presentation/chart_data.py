"""The live numbers behind the charts, and the charts that draw them."""

from dataclasses import dataclass

from xl_linreg.presentation import charts
from xl_linreg.presentation.charts import Chart, Series, band
from xl_linreg.presentation.facts import Axis, ModelFacts, evenly_spaced
from xl_linreg.presentation.plan import FormulaText, SheetPlan, literal
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.styles import DATE, FINE_PERCENT, NUMBER, STATISTIC, WHOLE, axis_format
from xl_linreg.results.residuals import HEADINGS as RESIDUAL_HEADINGS
from xl_linreg.wording import short

SHEET = "Chart data"
WIDTHS = (22, *[16] * 7)
_ROWS_FOR_NEW_DATA = 60
_CURVE_POINTS, _MOST_DATES, _RATE_BANDS = 41, 200, 10
_MOST_LARGE_POINTS = 150
_RARE = 0.1
_FROM_RESIDUALS = ("Fitted", "Residual", "Studentized", "Normal score")


@dataclass(frozen=True)
class ModelCells:
    """How a formula refers to each argument."""

    y: str
    table: str
    options: str
    interval: str = '"prediction"'

    @property
    def known(self) -> str:
        return f"{self.y}, {self.table}"

    @property
    def arguments(self) -> str:
        return f"{self.known}, {self.options}"

    def with_interval(self, more: str = "") -> str:
        """The options, with the chosen interval and any `more`."""
        return f'{self.options}&"{more and "; " + more}; interval="&{self.interval}'


class ChartData:
    """Fills a sheet with workings, as each chart is asked for."""

    def __init__(self, plan: SheetPlan, facts: ModelFacts, model: ModelCells, residuals: Region) -> None:
        """`residuals` holds LINRESID's result, row for row with the table, and has any spare rows that it has."""
        self.plan, self.facts, self.model, self._residuals = plan, facts, model, residuals
        self.y_name = short(facts.y_name)
        self.y_format = "0%" if facts.logistic else axis_format(facts.y.min(), facts.y.max())
        self.points = self._plan_points()

    def _plan_points(self) -> dict[str, Region]:
        facts, plan = self.facts, self.plan
        plan.paragraph("Row is a row of the data. #N/A keeps a point off the charts.", "remark")
        columns = {"Row": WHOLE, "Fitted": facts.amount, "Residual": facts.amount, "Studentized": STATISTIC}
        columns |= {"Normal score": STATISTIC, "Actual": facts.amount}
        axes = {name: axis for name, axis in (("X", facts.x), ("Time", facts.time)) if axis}
        columns |= {name: DATE if axis.dates else NUMBER for name, axis in axes.items()}
        first_new = int(facts.used.max()) + 1
        drawn = [*facts.drawn, *range(first_new, min(first_new + _ROWS_FOR_NEW_DATA, self._residuals.height))]
        places, rows = [RESIDUAL_HEADINGS.index(name) + 1 for name in _FROM_RESIDUALS], []
        for line, row in enumerate(drawn, plan.row + 2):
            cells = [f"INDEX({self._residuals},$A{line},{place})" for place in places]
            cells = [f"IF(ISNUMBER({cell}),{cell},NA())" for cell in cells]  # an empty cell would be drawn at zero
            cells.append(f"B{line}+C{line}")  # the data's own cell may be TRUE, or a number stored as text
            cells += [
                f"IF(ISNUMBER(B{line}),INDEX({self.model.table},$A{line},{axis.column + 1}),NA())"
                for axis in axes.values()
            ]
            rows.append([row + 1, *(FormulaText(f"={cell}") for cell in cells)])
        table = plan.table(list(columns.items()), rows)
        return {name: table.column(index) for index, name in enumerate(columns)}

    def ends(self, name: str) -> Region:
        """The least and the greatest of a column of points, each beside a zero."""
        self.plan.section(f"The range of {name}")
        cells = self.points[name].local
        table = self.plan.table([("Ends", NUMBER), ("Zero", NUMBER)], [[None, 0], [None, 0]])
        for row, end in enumerate(("MIN", "MAX")):  # Excel 2016 has no MINIFS
            self.plan.spills.append((table.cell(row), f"={end}(IF(ISNUMBER({cells}),{cells}))"))
        return table

    def scatter(self, x: str, y: str) -> Series:
        stroke = charts.POINTS if len(self.facts.drawn) <= _MOST_LARGE_POINTS else charts.SMALL_POINTS
        return Series("Rows", self.points[x], self.points[y], stroke)

    def against(self, axis: Axis, title: str, y_title: str, series: list[Series], y_format: str) -> Chart:
        """A chart with a column of the data along its x axis."""
        least, most = float(axis.values.min()), float(axis.values.max())
        chart = Chart(title, short(axis.name), y_title, series, axis_format(least, most), y_format)
        return charts.along_dates(chart, least, most) if axis.dates else chart

    def fit_chart(self) -> Chart:
        """The one chart that suits the job."""
        if self.facts.logistic:
            return self._rates_chart()
        return self._line_chart(self.facts.x) if self.facts.x else self._predictions_chart()

    def _predictions_chart(self) -> Chart:
        ends = self.ends("Fitted").column(0)
        series = [self.scatter("Fitted", "Actual"), Series("Perfect prediction", ends, ends, charts.LINE)]
        titles = "Actual against predicted", f"Predicted {self.y_name}", f"Actual {self.y_name}"
        return Chart(*titles, series, self.y_format, self.y_format)

    def _line_chart(self, x: Axis) -> Chart:
        if x is self.facts.time:  # a seasonal model changes by the month, so use the data's own dates
            spaced = evenly_spaced(len(self.facts.drawn), _MOST_DATES)
            places = [f"={self.points['X'].cell(row).local}" for row in spaced]
        else:
            ends = self.ends("X")
            first, last = ends.cell(0).local, ends.cell(1).local
            places = [f"={first}+({last}-{first})*{step}/{_CURVE_POINTS - 1}" for step in range(_CURVE_POINTS)]
        grid, curve = self._predicted("The fitted line and its interval", x, places)
        series = [self.scatter("X", "Actual"), Series("Fit", grid, curve.column(0), charts.LINE)]
        series += band("Interval", grid, curve.column(1), curve.column(2))
        return self.against(x, f"{self.y_name} against {short(x.name)}", self.y_name, series, self.y_format)

    def effect_chart(self) -> Chart:
        """Its title is fixed, so it is blank if new options or data put another driver in the lead."""
        name, plan = self.facts.curved, self.plan
        plan.section("A curved effect")
        formula = f'=IFERROR(LINEXPLAIN({self.model.arguments}&"; view=curve"),"")'
        curve = plan.spill(formula, [NUMBER, self.facts.amount], _CURVE_POINTS)
        is_same = f"EXACT({curve.headed.cell(0).local},{literal(name)})"
        cells = [[curve.cell(row, column).local for column in (0, 1)] for row in range(curve.height)]
        rows = [[FormulaText(f"=IF(AND({is_same},ISNUMBER({cell})),{cell},NA())") for cell in row] for row in cells]
        points = plan.rows([NUMBER, self.facts.amount], rows)
        series = [Series("Average prediction", points.column(0), points.column(1), charts.LINE)]
        title = f"The effect of {short(name)}, other things equal"
        return Chart(title, short(name), self.y_name, series, "[>=3000]#,##0;General", self.y_format)

    def _predicted(self, title: str, x: Axis, places: list[str]) -> tuple[Region, Region]:
        """A column of values of the only predictor, and the Prediction, Lower and Upper of each."""
        self.plan.section(title)
        heading = FormulaText(f"=INDEX({self.model.table},{self.facts.heading_row + 1},{x.column + 1})")
        grid = self.plan.table([(heading, DATE if x.dates else NUMBER)], [[FormulaText(place)] for place in places])
        options = self.model.with_interval("show=Prediction, Lower, Upper")
        formula = f"=LINPREDICT({self.model.known}, {grid.headed.local}, {options})"
        return grid, self.plan.spill(formula, [self.facts.amount] * 3, grid.height, beside=grid)

    def _rates_chart(self) -> Chart:
        """The rows in ten bands of predicted chance. Each band's actual rate should be close to its predicted one."""
        fitted, misses = (self._residuals.column(RESIDUAL_HEADINGS.index(name)) for name in ("Fitted", "Residual"))
        ends = self.ends("Fitted").column(0)
        first, last = ends.cell(0).local, ends.cell(1).local
        self.plan.section("Predicted and actual rates")
        fewest = max(1, min(10, len(self.facts.used) // 30))
        rows = []
        for line, place in enumerate(range(_RATE_BANDS), self.plan.row + 2):
            start = f"={first}+({last}-{first})*{place}/{_RATE_BANDS}" if place else "=0"
            within = f'{fitted},">="&A{line},{fitted},"<"&' + (f"A{line + 1}" if place < _RATE_BANDS - 1 else "2")
            predicted = f"=IF(B{line}<{fewest},NA(),AVERAGEIFS({fitted},{within}))"
            actual = f"=IF(B{line}<{fewest},NA(),C{line}+AVERAGEIFS({misses},{within}))"
            rows.append(list(map(FormulaText, (start, f"=COUNTIFS({within})", predicted, actual))))
        columns = [("From", FINE_PERCENT), ("Rows", WHOLE), ("Predicted", FINE_PERCENT), ("Actual", FINE_PERCENT)]
        rates = self.plan.table(columns, rows)
        series = [
            Series("Groups of rows", rates.column(2), rates.column(3)),
            Series("Perfect prediction", ends, ends, charts.LIMIT),
        ]
        titles = "Predicted against actual rates", "Predicted chance", "Actual rate"
        # An axis would otherwise run on to 120%. A rare outcome is better left to its own scale.
        return Chart(*titles, series, "0%", "0%", most=1.0 if self.facts.y.mean() > _RARE else None)
