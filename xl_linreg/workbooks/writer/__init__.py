"""The one workbook writer behind the templates and `report`: live formulas, stored results and native charts."""

from collections.abc import Callable, Sequence
from pathlib import Path

from xl_linreg.presentation import chart_data
from xl_linreg.presentation.plan import Link, SheetPlan
from xl_linreg.presentation.styles import NOTE, TEXT
from xl_linreg.workbooks import notices
from xl_linreg.workbooks.addins import Addin
from xl_linreg.workbooks.calculate import store_calculation
from xl_linreg.workbooks.calculating.calculation import Calculation
from xl_linreg.workbooks.reading.book import WorkbookFile
from xl_linreg.workbooks.saving import replacing
from xl_linreg.workbooks.writer import long_rows
from xl_linreg.workbooks.writer.chart_cells import chart_plain_cells
from xl_linreg.workbooks.writer.draft import write_draft
from xl_linreg.workbooks.writer.finishing import finish


class WorkbookPlan:
    """Sheets in the order in which they are asked for, and an About sheet that lists them."""

    def __init__(self, about_first: bool = True) -> None:
        self._about, self._about_first = SheetPlan("About", [20, 80]), about_first
        self._contents: list[tuple[SheetPlan, str]] = []

    def introduce(self, title: str, *paragraphs: str) -> None:
        self._about.title(title)
        self._about.paragraph(notices.LIVE, "section")
        for paragraph in paragraphs:
            self._about.skip()
            if paragraph.startswith(notices.SOURCE):  # in one cell, so that `share` takes out all of the file's name
                self._about.rows([TEXT], [[paragraph]])
            else:
                self._about.paragraph(paragraph)

    def sheet(self, name: str, title: str, purpose: str, widths: Sequence[float]) -> SheetPlan:
        plan = self.add(SheetPlan(name, widths), purpose)
        plan.title(title)
        return plan

    def add(self, plan: SheetPlan, purpose: str) -> SheetPlan:
        self._contents.append((plan, purpose))
        return plan

    def write(
        self, path: Path, addin: Addin | None = None, announce: Callable[[str], None] = lambda _: None
    ) -> Calculation:
        """Calculate the workbook and put it at `path`. If anything fails, `path` stays as it was."""
        self._keep_charts_drawn()
        self._finish_about()
        plans = [plan for plan, _ in self._contents]
        plans.insert(0 if self._about_first else len(plans), self._about)
        long = [plan for plan in plans if plan.long_rows]
        with replacing(path) as draft:
            write_draft(plans, draft)
            book = WorkbookFile.open(draft)
            for plan in long:
                long_rows.add_constants(book, plan)
            announce("Calculating the formulas")
            calculation = Calculation(book)
            announce("Saving the workbook")
            for plan in long:
                long_rows.withhold_results(calculation, plan)
            store_calculation(calculation, addin)
            finish(calculation, plans)
            for plan in reversed(long):  # results, which take the most memory, follow their data
                long_rows.append_rows(calculation, plan)
            book.package.save(draft)
        return calculation

    def _keep_charts_drawn(self) -> None:
        plans = [plan for plan, _ in self._contents]
        planned = next((plan for plan in plans if plan.name == chart_data.SHEET), None)
        workings = planned or SheetPlan(chart_data.SHEET, chart_data.WIDTHS, hidden=True)
        chart_plain_cells(plans, workings)
        if workings.cells and not planned:
            self.add(workings, "The numbers behind the charts.")

    def _finish_about(self) -> None:
        about = self._about
        about.one_page = True
        about.section("Sheets")
        for plan, purpose in self._contents:
            if plan.hidden:
                about.rows([TEXT, TEXT], [[plan.name, f"{purpose} This sheet is hidden."]])
            else:
                about.rows([TEXT.playing("link"), TEXT], [[Link(plan.name), purpose]])
        about.section("Using this workbook")
        about.rows([TEXT.playing("input"), NOTE], [["Input", "Boxed cells like this are for you to change."]])
        about.skip()
        about.paragraph(
            "The line under the title says which copy this is. A live workbook refits the model whenever the data or "
            "an option changes. Without the xl-linreg add-in its results turn into #NAME?, which LibreOffice does to "
            "tables as soon as it opens them."
        )
        about.skip()
        about.paragraph(
            "A shared copy, made with xl-linreg share, keeps the model as it was. Most predictions still follow the "
            "cases that you type, but their intervals and notes cannot, and show #N/A or a notice instead."
        )
