"""The parts of the manual that come from the code. `python -m tests.manual` rewrites them."""

import contextlib
import io
import os
import re
import tempfile
import textwrap
from datetime import date, timedelta
from pathlib import Path
from unittest import mock

import openpyxl
import pandas as pd
from openpyxl.worksheet.table import Table

from tests.sheets import COSTS, HOURS, cells_of, table
from xl_linreg.cli.display import print_table
from xl_linreg.functions import FUNCTIONS
from xl_linreg.inputs.options import DECLARED
from xl_linreg.model.estimators import ESTIMATORS
from xl_linreg.presentation.questions.catalogue import FORMULA_QUESTIONS
from xl_linreg.workbooks.calculate import calculate

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted({*ROOT.glob("docs/**/*.md"), ROOT / "docs/functions.md"})]
JOBS = table(
    Hours=HOURS,
    Cost=COSTS,
    Type=["Boiler", "Cooling"] * 6,
    Date=[date(2026, 1, 5) + timedelta(8 * job) for job in range(12)],
)


def example_book(formula):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in JOBS:
        sheet.append(row)
    sheet.add_table(Table(displayName="Jobs", ref="A1:D13"))
    sheet["H1"] = formula
    for path in ROOT.glob("docs/examples/*.csv"):
        if f"{path.stem.title()}[" in formula:
            _add_table(book, path.stem.title(), pd.read_csv(path))
    return book


def _add_table(book, name, frame):
    sheet = book.create_sheet(name)
    if "Month" in frame:
        frame["Month"] = pd.to_datetime(frame["Month"])
    for row in cells_of(frame):
        sheet.append(row)
    sheet.add_table(Table(displayName=name, ref=sheet.dimensions))


def result_of(formula):
    """What the formula gives on the example sheet, through a workbook file."""
    with tempfile.TemporaryDirectory() as folder:
        example_book(formula).save(Path(folder) / "example.xlsx")
        calculation = calculate(Path(folder) / "example.xlsx")
    (result,) = calculation.results.values()
    return result.grid


def printed(title, grid):
    with contextlib.redirect_stdout(io.StringIO()) as output, mock.patch.dict(os.environ, COLUMNS="132"):
        print_table(title, grid)
    return textwrap.dedent(output.getvalue().partition("\n")[2]).rstrip()


def _code_list(names):
    return ", ".join(f"`{name}`" for name in names)


_INTRODUCTION = """\
LINFIT gives the line and LINPREDICT uses it. Those two are enough for most work, and neither needs any options.
[Arguments](#arguments) are at the foot of this page, and [Reading the answer](answers.md) explains the results."""


def _table(headings, rows):
    return "\n".join([f"| {' | '.join(headings)} |", "|---" * len(headings) + "|", *map(_row, rows)])


def _row(cells):
    return f"| {' | '.join(cells)} |"


def _reference():
    arguments = {each.name: each.help for function in FUNCTIONS.values() for each in function.parameters}
    parts = [
        "# Functions",
        "<!-- Generated from xl_linreg/functions.py by `python -m tests.manual`. -->",
        _INTRODUCTION,
        ", ".join(f"[{name}](#{name.lower()})" for name in FUNCTIONS),
        "## The data in the examples",
        "Twelve repair jobs lie in A1:D13, as a table named Jobs. They are constructed.\n"
        "The manual rounds each result, and the functions never do.",
        f"```\n{printed('', JOBS)}\n```",
    ]
    for function in FUNCTIONS.values():
        parts += [f"## {function.name}", f"`{function.signature}`", function.summary]
        parts += [f"```excel\n{function.example}\n```", function.details]
    parts += [
        "## Arguments",
        "An argument in square brackets may be left out. The same cells always give the same result.",
        _table(["Argument", "Holds"], [(f"`{name}`", text) for name, text in arguments.items()]),
    ]
    return "\n\n".join(parts) + "\n"


def _applies_to(option):
    limits = [", ".join(functions)] if (functions := option.used_by or option.only_for) else []
    if option.refused_by:
        limits.append(f"not {', '.join(option.refused_by)}")
    suited = [name for name, method in ESTIMATORS.items() if option.suits(method)]
    unsuited = [name for name in ESTIMATORS if name not in suited]
    if unsuited:
        limits.append(f"only {', '.join(suited)}" if len(suited) <= len(unsuited) else f"not {', '.join(unsuited)}")
        if option.always_suits:
            limits[-1] += f", except {_code_list(option.always_suits)}"
    return "; ".join(limits)


def _options_table():
    rows = [(f"`{key}`", each.values, each.meaning, _applies_to(each)) for key, each in DECLARED.items()]
    return _table(["Key", "Values, the default first", "Meaning", "Applies to"], rows)


def _questions_table():
    return _table(["Question", "Formula"], [(each.text, f"`{each.example_formula}`") for each in FORMULA_QUESTIONS])


def refreshed(page):
    """The page, with each `excel` block showing its formula's result."""
    text = _reference() if page.name == "functions.md" else page.read_text(encoding="utf-8")
    text = re.sub(r"(?s)(?<=<!-- options -->\n).*?(?=\n<!-- end -->)", lambda _: _options_table(), text)
    text = re.sub(r"(?s)(?<=<!-- questions -->\n).*?(?=\n<!-- end -->)", lambda _: _questions_table(), text)
    return re.sub(
        r"(?s)```excel\n(=[^\n]*)\n.*?```",
        lambda block: f"```excel\n{block[1]}\n{printed('', result_of(block[1]))}\n```",
        text,
    )


if __name__ == "__main__":
    for each in PAGES:
        if (new := refreshed(each)) != (each.exists() and each.read_text(encoding="utf-8")):
            each.write_text(new, encoding="utf-8", newline="\n")
