"""What travels with a workbook although its sender may not see it."""

import re

from xl_linreg.a1.addresses import quoted
from xl_linreg.wording import listing
from xl_linreg.workbooks.reading.book import WorkbookFile, Worksheet
from xl_linreg.workbooks.reading.package import Package

_MOST_NAMED = 20
_HIDDEN_COLUMN = re.compile(rb"<(?:\w+:)?col\s[^>]*\bhidden=[\"'](?:1|true)")
_MACROS = {"vbaProject": "VBA", "xlMacrosheet": "Excel 4.0", "xlIntlMacrosheet": "Excel 4.0"}
_PROPERTIES_WITH_NAMES = ("{*}creator", "{*}lastModifiedBy")


def unseen_contents(book: WorkbookFile) -> list[str]:
    """One line for each kind that the workbook has."""
    package, sheets = book.package, book.sheets.values()
    tabs = zip(book.tab_names, package.xml(book.part).iter("{*}sheet"))
    relationships = package.relationships(book.part)
    found = {
        "Hidden sheets": [quoted(name) for name, tab in tabs if tab.get("state", "visible") != "visible"],
        "Rows that are hidden or filtered out": [
            f"{len(sheet.hidden_rows):,} on {quoted(sheet.name)}" for sheet in sheets if sheet.hidden_rows
        ],
        "Hidden columns, on": [quoted(each.name) for each in sheets if _HIDDEN_COLUMN.search(package.parts[each.part])],
        "Comments, in": [cell for sheet in sheets for cell in _commented_cells(package, sheet)],
        "Macros": list(dict.fromkeys(_MACROS[link.kind] for link in relationships if link.kind in _MACROS)),
        "PivotTables, which keep a copy of their data, on": [
            quoted(sheet.name) for sheet in sheets if package.related(sheet.part, "pivotTable")
        ],
        "Links, with copies of the cells that they read, to": [
            link.target for part in package.related(book.part, "externalLink") for link in package.relationships(part)
        ],
        "Names in the file's properties": _authors(package),
    }
    return [f"{kind}: {listing(items, _MOST_NAMED)}" for kind, items in found.items() if items]


def _commented_cells(package: Package, sheet: Worksheet) -> list[str]:
    """Excel stores a threaded comment twice, once as an old-style note."""
    parts = [*package.related(sheet.part, "comments"), *package.related(sheet.part, "threadedComment")]
    comments = (each for part in parts for each in package.xml(part).iter("{*}comment", "{*}threadedComment"))
    return list(dict.fromkeys(f"{quoted(sheet.name)}!{comment.get('ref')}" for comment in comments))


def _authors(package: Package) -> list[str]:
    roots = map(package.xml, package.related("", "core-properties"))
    return list(dict.fromkeys(each.text for root in roots for each in root.iter(*_PROPERTIES_WITH_NAMES) if each.text))
