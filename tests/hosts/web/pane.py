"""The pane as its user works it, in the stand-in for Excel. Each action returns once the pane has settled."""

from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from tests.hosts.web import browser
from tests.hosts.web.excel import Excel
from tests.questions import read_rows

JOBS = [["Hours", "Cost"], [1, 120], [2, 200], [2.5, 230], [4, 400], [5, 500], [6.5, 658], [8, 815]]
SLOPE = 101.217877094972  # R's lm


class Pane:
    def __init__(self, excel):
        self.excel, self.page = excel, excel.page
        self.page.locator("#search").wait_for(state="attached")
        self.page.wait_for_function("document.getElementById('outside').hidden && document.querySelector('.item')")
        self.home()

    def load(self, path, corner="A1"):
        """Put a CSV file on the sheet, with its ISO dates as formatted serial days, and select a cell in it."""
        rows = read_rows(path)
        cells = self.excel.put(corner, rows)
        dates = [at for at, cell in enumerate(rows[1], cells.area.left) if isinstance(cell, datetime)]
        self.excel.sheet.number_formats |= dict.fromkeys(dates, "m/d/yyyy")
        cells.get_cell(1, 0).select()

    def select(self, *addresses):
        self.excel.book.selection = list(map(self.excel.sheet.get_range, addresses))

    def home(self):
        self.page.keyboard.press("Escape")

    def search(self, words):
        """Gives the questions that are then offered."""
        self.home()
        self.page.fill("#search", words)
        return self.page.locator("#questions button").all_inner_texts()

    def open(self, text):
        """From the first screen, a question or a tool."""
        self.search("")
        return self.click(text)

    def click(self, text):
        self.page.get_by_role("button", name=text).click()
        return self.settled()

    def choose(self, label, value):
        """Pick from a list, type in a box, or with True or False tick a column."""
        control = self.page.locator("#form").get_by_label(label, exact=True).first
        if isinstance(value, bool):
            control.set_checked(value)
        elif control.evaluate("control => control.tagName") == "SELECT":
            control.select_option(value)
        else:
            control.fill(str(value))
            control.press("Tab")
        return self.settled()

    def settled(self):
        """Gives the screen's messages."""
        messages = self.page.locator("section:visible .message")
        self.excel.until(lambda: "Working…" not in messages.all_text_contents())
        return " ".join(filter(None, messages.all_text_contents()))

    @property
    def text(self):
        return self.page.inner_text("body")

    @property
    def has_problem(self):
        return self.page.locator(".problem:visible").count() > 0

    @property
    def chosen(self):
        """By label, each control's value or its ticked columns."""
        return self.page.evaluate("""() => Object.fromEntries([...document.forms[0].children].map((part) => [
            part.firstChild.textContent,
            part.querySelector("select, input:not([type=checkbox])")?.value
                ?? [...part.querySelectorAll(":checked")].map((box) => box.value),
        ]))""")

    def added(self, part):
        """The "values" or the "formulas" on every sheet but the first."""
        return [each for sheet in self.excel.book.worksheets.items[1:] for each in getattr(sheet, part).values()]

    def picture(self, path):
        self.page.screenshot(path=path, full_page=True)


@contextmanager
def opened(work, dark=False):
    """For trying the pane from a script. The site is built in the folder `work`, unless it is there already."""
    if not Path(work, "node_modules").exists():
        browser.build(Path(work))
    with (
        browser.chromium() as chromium,
        browser.Server(Path(work)) as server,
        browser.profile(chromium, server) as user,
    ):
        yield Pane(Excel(browser.open_addin(user, server, dark=dark), server))
