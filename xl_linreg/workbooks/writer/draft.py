"""Planned sheets as an .xlsx file, through XlsxWriter. The draft has no results yet, and no long rows."""

import math
from collections.abc import Sequence
from datetime import date, time, timedelta
from functools import cache
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from xl_linreg.a1.addresses import quoted
from xl_linreg.inputs.values.dates import serial_day
from xl_linreg.presentation.plan import FormulaText, Link, SheetPlan, is_sheet_date
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.styles import RULE, Look, Style
from xl_linreg.workbooks.writer.charts import draw, xml_safe

_ROW_PIXELS, _CHARACTER_PIXELS, _WIDEST_CHART = 20, 7, 860


def as_stored(value: object) -> float | str | bool | None:
    """What a file holds for a constant. An error is its text: LibreOffice passes no range with one to an add-in."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int | float):
        return float(value)
    if isinstance(value, date) and not is_sheet_date(value):
        return str(value).removesuffix(" 00:00:00")
    return serial_day(value) if isinstance(value, date | time | timedelta) else str(value)


def write_draft(plans: Sequence[SheetPlan], path: Path) -> None:
    workbook = xlsxwriter.Workbook(path, {"tmpdir": path.parent})
    formats = cache(lambda style: workbook.add_format(_cell_format(style)))
    for plan in plans:
        sheet = workbook.add_worksheet(plan.name)
        _set_up(sheet, plan, formats)
        for cells in plan.merged:
            sheet.merge_range(*cells.corners, "", formats(plan.cells[cells.top, cells.left][1]))
        for (row, column), (value, style) in plan.cells.items():
            _write_cell(sheet, row, column, value, formats(style))
        for room, formula in plan.spills:
            corner = room.top, room.left
            sheet.write_dynamic_array_formula(*corner, *corner, formula, formats(plan.cells[corner][1]))
        _add_rules(workbook, sheet, plan)
        _add_charts(workbook, sheet, plan)
        for name, region in plan.names.items():
            workbook.define_name(name, f"={region}")
    try:
        workbook.close()
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError, which `replacing` explains


def _set_up(sheet: Any, plan: SheetPlan, formats: Any) -> None:
    """Sizes, what stays in view, and how the sheet prints."""
    for column, width in enumerate(plan.widths):
        style = formats(plan.column_styles[column]) if column < len(plan.column_styles) else None
        sheet.set_column(column, column, width, style)
    for row, height in plan.row_heights.items():
        sheet.set_row(row, height)
    sheet.hide_gridlines(2)
    if plan.heading_row is not None:
        sheet.freeze_panes(plan.heading_row + 1, 0)
        sheet.repeat_rows(plan.heading_row)
    if plan.hidden:
        sheet.hide()
    sheet.fit_to_pages(1, int(plan.one_page))
    sheet.set_h_pagebreaks(plan.page_breaks)
    sheet.set_footer(f"&L&A&C{plan.footer}&RPage &P of &N")
    if plan.landscape:
        sheet.set_landscape()
    if plan.printed:
        sheet.print_area(*plan.printed.corners)


def _write_cell(sheet: Any, row: int, column: int, value: object, cell_format: Any) -> None:
    if isinstance(value, FormulaText):
        sheet.write_formula(row, column, value.text, cell_format)
    elif isinstance(value, Link):
        sheet.write_url(row, column, f"internal:{quoted(value.sheet)}!A1", cell_format, value.sheet)
    elif not isinstance(stored := as_stored(value), str):
        sheet.write(row, column, stored, cell_format)
    elif stored.startswith("<r>"):  # XlsxWriter would copy this into the file as markup
        sheet.write_rich_string(row, column, stored[:1], stored[1:2], stored[2:], cell_format)
    else:
        sheet.write_string(row, column, stored, cell_format)


def _add_rules(workbook: Any, sheet: Any, plan: SheetPlan) -> None:
    for highlight in plan.highlights:
        look = workbook.add_format(_properties(highlight.look))
        rule = {"type": "formula", "criteria": f"={highlight.condition}", "format": look, "stop_if_true": True}
        sheet.conditional_format(*highlight.region.corners, rule)
    for validation in plan.validations:
        allowed = validation.allowed
        if isinstance(allowed, Region):
            rule = {"validate": "list", "source": f"={allowed}"}
        else:
            rule = {"validate": "decimal", "criteria": "between", "minimum": allowed[0], "maximum": allowed[1]}
        sheet.data_validation(*validation.region.corners, rule | {"error_message": validation.message})


def _add_charts(workbook: Any, sheet: Any, plan: SheetPlan) -> None:
    for place, chart in plan.charts:
        drawing = draw(workbook, chart)
        widths = plan.widths[place.left : place.left + place.width]
        pixels = sum(math.floor(width * _CHARACTER_PIXELS) + 5 for width in widths)
        drawing.set_size({"width": min(pixels - 8, _WIDEST_CHART), "height": place.height * _ROW_PIXELS - 8})
        placing = {"object_position": 2, "x_offset": 2, "y_offset": 4, "description": xml_safe(chart.title)}
        sheet.insert_chart(place.top, place.left, drawing, placing)


def _cell_format(style: Style) -> dict[str, Any]:
    alignment = {"align": "left", "indent": 1} if style.align == "indented" else {"align": style.align}
    return {"valign": "top", "text_wrap": style.wrap, **alignment, **_properties(style.look)}


def _properties(look: Look) -> dict[str, Any]:
    """A look in XlsxWriter's terms."""
    properties = {
        "bold": look.bold,
        "italic": look.italic,
        "underline": int(look.underline),
        "font_size": look.size,
        "font_color": look.colour,
        "bg_color": look.fill,
        "border": int(look.boxed),
        "border_color": RULE if look.boxed else "",
        "num_format": look.number_format,
    }
    return {key: value for key, value in properties.items() if value}
