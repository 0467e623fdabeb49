"""What a workbook tells Excel about its stored values: whether to trust them, or to calculate on opening."""

from xl_linreg.workbooks.reading.book import WorkbookFile
from xl_linreg.workbooks.reading.package import section

_CURRENT_ENGINE = 191029
"""The calcId of Excel 2019 and Microsoft 365. Excel recalculates a file that an older engine calculated."""
_BEFORE_SETTINGS = ("sheets", "functionGroups", "externalReferences", "definedNames")


def mark_as_calculated(book: WorkbookFile) -> None:
    """Where the add-in is missing, a calculation on opening would turn our stored results into #NAME?."""
    with book.package.editing(book.part) as root:
        settings = section(root, "calcPr", _BEFORE_SETTINGS)
        settings.attrib.pop("fullCalcOnLoad", "")
        settings.set("calcId", str(max(int(settings.get("calcId", "0")), _CURRENT_ENGINE)))


def mark_as_stale(book: WorkbookFile) -> None:
    """Ask for a calculation on opening. Neither Excel nor a later `calc` would otherwise doubt a stored value."""
    with book.package.editing(book.part) as root:
        section(root, "calcPr", _BEFORE_SETTINGS).set("fullCalcOnLoad", "1")
