"""The example workbooks. `python -m xl_linreg.workbooks.templates templates` rewrites the committed copies."""

from pathlib import Path

from xl_linreg.errors import InputError
from xl_linreg.wording import nearest
from xl_linreg.workbooks.addins import Addin
from xl_linreg.workbooks.templates import advertising, forecast, repair_company
from xl_linreg.workbooks.writer import WorkbookPlan

TEMPLATES = {
    "repair_company": (repair_company.fill, "Quote a repair job from its hours, with one straight line."),
    "advertising": (advertising.fill, "Sales against advertising spend, along the six steps of CRISP-DM."),
    "forecast": (forecast.fill, "Monthly sales with trend and season, twelve months ahead."),
}


def template_named(name: str) -> str:
    """A template's own name, from the way that someone typed it."""
    wanted = name.strip().lower().removesuffix(".xlsx").replace("-", "_").replace(" ", "_")
    if wanted not in TEMPLATES:
        raise InputError(f'There is no template called "{name}".', nearest(wanted, TEMPLATES))
    return wanted


def write_template(name: str, path: Path, addin: Addin | None = None) -> None:
    """Write a template with its results stored; with `addin`, its formulas are spelled for that add-in."""
    fill, _ = TEMPLATES[template_named(name)]
    fill(book := WorkbookPlan())
    book.write(path, addin)
