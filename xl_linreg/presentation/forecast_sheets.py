"""A forecast's page, and the sheet of LINFORECAST's tables that it reads."""

from dataclasses import replace

import numpy as np

from xl_linreg.inputs.options import bracketed
from xl_linreg.presentation import charts, styles
from xl_linreg.presentation.charts import Chart
from xl_linreg.presentation.judgement import Judgement
from xl_linreg.presentation.passages import passage, sentence_in, verdict
from xl_linreg.presentation.plan import FormulaText, SheetPlan, literal
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.styles import DATE, FINE_PERCENT, NUMBER, SENTENCE, TEXT, WHOLE, Style
from xl_linreg.results.forecast.outlook import Outlook, Outlooks, Total
from xl_linreg.results.forecast.summary import summary_of, summary_of_all
from xl_linreg.wording import capitalised, counted, joined, short

FORECAST_OPTIONS = "ForecastOptions"
_PAGE_WIDTHS, _WIDTHS_WITH_GROUPS = (15, *[17] * 5), (22, *[12] * 7)
_CHANGE = Style("+0.0%;-0.0%;0.0%")
_TOP, _GAP_WIDTH, _CHART_ROWS = 6, 3, 15
_MOST_ROWS_SHOWN, _MOST_PERIODS_DRAWN, _PERIODS_OF_GROWTH = 14, 120, 500
_REMARKS = 3


class Forecast:
    """Fills the sheet of tables, which stand side by side so that each can grow."""

    def __init__(
        self, sheet: SheetPlan, found: Outlooks, judgement: Judgement, y: str, table: str, remark: str | None = None
    ) -> None:
        self._sheet, self._found, self._judgement, self._y = sheet, found, judgement, y
        self._outlooks = [each for each in found.each if isinstance(each, Outlook)]
        self._by = [each.source.name for each in found.table.groups.columns.values()]
        self._longest = max(len(each.places) for each in self._outlooks)
        peaks = [float(np.nanmax(np.abs(each.group.actual))) for each in self._outlooks]
        self._largest = max(peaks)
        is_large = 100 <= min(peaks) <= self._largest < 1e14
        self._amount = WHOLE if is_large else styles.style_for_estimates([self._largest])
        self._time = DATE if found.calendar.step.dates else NUMBER
        sheet.title("The forecast in figures")
        sheet.rows([TEXT.playing("remark")], [[remark]])
        # Never blank, since LibreOffice can pass a blank cell as 0.
        self.options = sheet.table([("Options", SENTENCE.playing("input"))], [[judgement.forecast or "level=95%"]])
        self._known, sheet.widths = f"{y}, {table}", []
        groups, amounts = len(found.groups), [self._amount] * 4
        periods = sum(len(each.wanted) or 1 for each in found.groups)
        past = sum(len(each.actual) or 1 for each in found.groups)
        looks, shown = [TEXT, *amounts, self._time], "Period, Forecast, Lower, Upper, Year earlier, Date, Note"
        self._periods = self._table("Each period", "", periods, looks, shown)
        self._totals = self._table("Totals", "total=yes", groups + bool(self._by), [TEXT, *amounts])
        looks, shown = [TEXT, self._amount, FINE_PERCENT], "Method, Average miss, Share of actual, Note"
        self._tests = self._table("Tests on the past", "view=accuracy", 3 * groups, looks, shown)
        looks, shown = [TEXT, self._time, *amounts[:2]], "Period, Date, Actual, Expected, Note"
        self._history = self._table("History", "view=history", past, looks, shown)
        self._words = self._table("In words", "view=summary", 12 * (groups + 1), [])
        sheet.print_first_rows(self._periods, min(periods, 50), len(self._by) + 7)

    def _table(self, label: str, options: str, rows: int, looks: list[Style], shown: str = "") -> Region:
        """`looks` are for the columns between the groups' names and the closing text. Gives all but those names."""
        sheet, by = self._sheet, len(self._by)
        more = [options, shown and f"show={', '.join([*map(bracketed, self._by), shown])}"]
        formula = f"=LINFORECAST({self._known}, , {self.options.local}&{literal('; '.join(['', *filter(None, more)]))})"
        left, looks = len(sheet.widths), [*[TEXT] * by, *looks, Style(align="indented")]
        sheet.put(_TOP - 1, left, label, TEXT.playing("section"))
        styled = sheet.spill(formula, looks, min(rows, 200), Region(sheet.name, _TOP + 1, left, 1, 0))
        body = replace(styled, height=rows)
        sheet.spills[-1] = body.headed, formula
        sheet.widths = [*sheet.widths, *(22 if each == TEXT else 13 for each in looks[:-1]), 70, _GAP_WIDTH]
        sheet.column_styles = [*sheet.column_styles, *looks, TEXT]
        return body.column(by, len(looks) - by)

    def in_brief(self) -> list[str | FormulaText]:
        """For a page on the drivers: the average, the peak or the total, and what it assumes."""
        rows = (0, 1 if isinstance(self._found.total, Total) else 0) if self._by else (0, 3)
        sentences = [sentence_in(self._words.cell(row)) for row in dict.fromkeys(rows)]
        return [*sentences, joined(self._judgement.assumption, "The forecast has a page of its own.")]

    def plan_page(self, page: SheetPlan, workings: SheetPlan, notice: FormulaText | None = None) -> None:
        page.widths = _WIDTHS_WITH_GROUPS if self._by else _PAGE_WIDTHS
        page.title(FormulaText(f'={self._y}&": the forecast"'))
        season = " and the season" if self._found.calendar.cycles else ""
        page.paragraph(f"It follows the trend{season} of the past, and knows nothing of new events.", "remark")
        if notice:
            page.notice(notice)
        words = [sentence_in(self._words.cell(row)) for row in range(6 + _REMARKS)]
        passage(page, "First", self._judgement.rules if self._judgement.regression is None else [])
        if self._by:
            lead = 2 if isinstance(self._found.total, Total) else 1
            passage(page, "The forecast", words[:lead], "answer")
        else:
            lead = 5
            passage(page, "The forecast", words[:4], "answer")
            passage(page, "Accuracy", [words[4]])
        first = self._words.cell(0, -len(self._by))
        verdict(page, self._words.cell(lead), reason=first.cell(0, 1))
        remarks = summary_of_all(self._found) if self._by else summary_of(self._found, self._outlooks[0], None)
        notes = words[lead + 1 : len(remarks)]
        passage(page, "Notes", [*filter(None, [self._judgement.assumption]), *notes])
        page.skip()
        page.chart(self._chart(workings), rows=_CHART_ROWS)
        page.skip()
        (self._plan_groups if self._by else self._plan_periods)(page)
        page.printed, page.one_page = Region(page.name, 0, 0, page.row, len(page.widths)), True

    def _figures(self, table: Region, row: int, line: int) -> list[FormulaText]:
        """Forecast, its range, the earlier figure and the change, for a `line` of the page."""
        cells = [f'IF(ISNUMBER({cell}),{cell},"")' for cell in (table.cell(row, column) for column in range(1, 5))]
        change = f'IF(COUNT(B{line},E{line})=2,IF(E{line}>0,B{line}/E{line}-1,""),"")'
        return [FormulaText(f"={each}") for each in (*cells, change)]

    def _headings(self, first: str, turns: int = 1) -> list[tuple[str, Style]]:
        cycle = self._found.comparison.name
        earlier = f"{capitalised(cycle) if turns == 1 else counted(turns, cycle)} earlier"
        amounts = [(name, self._amount) for name in ("Forecast", "Low", "High", earlier)]
        return [(first, TEXT), *amounts, ("Change", _CHANGE)]

    def _plan_periods(self, page: SheetPlan) -> None:
        count = min(self._periods.height, _MOST_ROWS_SHOWN)
        rows = [
            [sentence_in(self._periods.cell(row)), *self._figures(self._periods, row, page.row + 2 + row)]
            for row in range(count)
        ]
        page.table(self._headings(capitalised(self._found.calendar.period)), rows)

    def _plan_groups(self, page: SheetPlan) -> None:
        """The totals of the largest groups and of all, each beside its tests on the past."""
        found, by = self._found, len(self._by)
        sizes = [each.total.value if isinstance(each, Outlook) else -np.inf for each in found.each]
        tests = np.cumsum([0, *(2 + (found.comparison.periods > 1) if np.isfinite(each) else 1 for each in sizes)])
        shown = np.argsort(np.negative(sizes), kind="stable")[:_MOST_ROWS_SHOWN].tolist()
        which = f"the {len(shown)} largest of {len(sizes):,}" if len(shown) < len(sizes) else "each"
        page.section(f"Totals for {which}, and the average miss in tests on the past")
        rows = []
        for line, at in enumerate([*shown, len(sizes)], page.row + 2):
            name, tested = (
                '&", "&'.join(str(table.cell(row, column - by)) for column in range(by))
                for table, row in ((self._totals, at), (self._tests, tests[at]))
            )
            misses = [self._tests.cell(tests[at] + rival, 2) for rival in (0, 1)] if at < len(sizes) else []
            checked = [f'=IFERROR(IF(EXACT({name},{tested}),{cell}+0,""),"")' for cell in misses]
            label = FormulaText(f'=IFERROR({name}&"","")') if at < len(sizes) else "All"
            rows.append([label, *self._figures(self._totals, at, line), *map(FormulaText, checked)])
        rival = f"last {found.comparison.name}'s figure" if found.comparison.periods > 1 else "the last value"
        headings = self._headings(", ".join(self._by), max(each.turns for each in self._outlooks))
        headings += [(f"Miss of {method}", FINE_PERCENT) for method in ("this method", rival)]
        page.row_heights[page.row] = 32
        page.table(headings, rows)

    def _chart(self, workings: SheetPlan) -> Chart:
        """The sums over all groups, period by period. The ranges of groups do not add up, so they have no band."""
        found, outlooks = self._found, self._outlooks
        last = max(each.group.last for each in outlooks)
        count = min(
            last + 1 - min(each.group.first for each in outlooks), max(_MOST_PERIODS_DRAWN // 2, 4 * self._longest)
        )
        history = replace(self._history, height=self._history.height + _PERIODS_OF_GROWTH)
        past = self._sums(workings, "The latest periods", history.column(1), [history.column(2)], count)
        columns = [self._periods.column(at) for at in ((1,) if self._by else (1, 2, 3))]
        ahead = self._sums(workings, "The periods ahead", self._periods.column(5), columns, self._longest)
        name, series = short(found.table.sample.sheet.y.name), charts.forecast_series(past, ahead)
        title = f"{'Total ' * bool(self._by)}{name} and its forecast"
        chart = Chart(title, "", name, series, y_format=styles.axis_format(0, self._largest))
        ends = found.calendar.times(np.array([last + 1 - count, last + self._longest]))
        return charts.along_dates(chart, *ends) if found.calendar.step.dates else chart

    def _sums(self, workings: SheetPlan, title: str, times: Region, columns: list[Region], count: int) -> Region:
        """The `count` latest times, the latest first, each with the sum of every column at that time."""
        workings.section(title)
        rows: list[list[FormulaText]] = []
        for line in range(workings.row + 1, workings.row + 1 + count):
            later = f'COUNTIF({times},">"&(A{line - 1}-0.000001))' if rows else "0"
            sums = [f"SUMIF({times},A{line},{column})" for column in columns]
            rows.append([FormulaText(f"=IFERROR({each},NA())") for each in (f"LARGE({times},{later}+1)", *sums)])
        return workings.rows([self._time, *[self._amount] * len(columns)], rows)
