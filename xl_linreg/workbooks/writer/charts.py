"""Native charts, from their descriptions."""

import re
from typing import Any

from xl_linreg.presentation.charts import Chart, Series, Stroke
from xl_linreg.presentation.styles import GREY, GRIDLINE, INK, RULE

_UNPRINTABLE = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def draw(workbook: Any, chart: Chart) -> Any:
    """The XlsxWriter chart for a description."""
    drawing = {"xy": _xy_chart, "bars": _bar_chart, "columns": _column_chart}[chart.kind](workbook, chart)
    drawing.set_title({"name": _literal(chart.title), "name_font": {"size": 12, "color": INK}})
    unlisted = [index for index, series in enumerate(chart.series) if not series.in_legend]
    if len(chart.series) - len(unlisted) > 1:
        drawing.set_legend({"position": "bottom", "delete_series": unlisted})
    else:
        drawing.set_legend({"none": True})
    drawing.set_chartarea({"border": {"color": RULE}})
    return drawing


def _xy_chart(workbook: Any, chart: Chart) -> Any:
    drawing = workbook.add_chart({"type": "scatter", "subtype": "straight_with_markers"})
    for series in chart.series:
        drawing.add_series(_cells_of(series) | _markers_and_line(series.stroke))
    x_scale = {"major_unit": chart.x_step, "min": chart.x_least, "max": chart.most}
    drawing.set_x_axis(_axis(chart.x_title, chart.x_format) | x_scale)
    y_scale = {"log_base": 10 if chart.log_y else None, "max": chart.most}
    drawing.set_y_axis(_axis(chart.y_title, chart.y_format) | y_scale)
    return drawing


def _bar_chart(workbook: Any, chart: Chart) -> Any:
    drawing = workbook.add_chart({"type": "bar"})
    labels = {"value": True, "num_format": chart.y_format, "position": "outside_end", "font": {"size": 10}}
    for series in chart.series:
        bars = {"fill": {"color": series.stroke.colour}, "data_labels": labels, "gap": 40, "overlap": 100}
        drawing.add_series(_cells_of(series) | bars)
    drawing.set_y_axis({"reverse": True, "line": {"color": RULE}, "major_tick_mark": "none", "interval_unit": 1})
    drawing.set_x_axis({"visible": False, "min": 0, "major_gridlines": {"visible": False}})
    # Left to itself, LibreOffice wraps a name of two words, and then drops every other name for lack of height.
    drawing.set_plotarea({"layout": {"x": 0.3, "y": 0.27, "width": 0.67, "height": 0.69}})
    return drawing


def _column_chart(workbook: Any, chart: Chart) -> Any:
    drawing = workbook.add_chart({"type": "column", "subtype": "stacked"})
    for series in chart.series:
        fill = {"color": series.stroke.colour} if series.stroke.colour else {"none": True}
        drawing.add_series(_cells_of(series) | {"fill": fill, "gap": 40})
    drawing.set_x_axis(_axis(chart.x_title, "General") | {"major_gridlines": {"visible": False}})
    drawing.set_y_axis(_axis(chart.y_title, chart.y_format))
    return drawing


def _cells_of(series: Series) -> dict[str, Any]:
    return {"name": _literal(series.name), "categories": f"={series.x}", "values": f"={series.y}"}


def _markers_and_line(stroke: Stroke) -> dict[str, Any]:
    colour = {"color": stroke.colour}
    marker = {"type": stroke.marker, "size": stroke.marker_size, "fill": colour, "border": colour}
    line = {**colour, "width": stroke.line_width, "dash_type": stroke.dash}
    return {
        "marker": marker if stroke.marker_size else {"type": "none"},
        "line": line if stroke.line_width else {"none": True},
    }


def _axis(title: str, number_format: str) -> dict[str, Any]:
    return {
        "name": _literal(title),
        "name_font": {"size": 10, "bold": False, "color": GREY},
        "num_format": number_format,
        "num_font": {"size": 9, "color": GREY},
        "label_position": "low",
        "line": {"color": RULE},
        "major_gridlines": {"visible": True, "line": {"color": GRIDLINE, "width": 0.5}},
    }


def xml_safe(text: str) -> str:
    """XlsxWriter escapes the characters that XML cannot hold in a cell, but not in a chart."""
    return _UNPRINTABLE.sub(" ", text)


def _literal(text: str) -> str:
    """XlsxWriter takes a label such as `Sales!A1` for a cell reference; an invisible joiner keeps it text."""
    return xml_safe(text).replace("!", "!\N{WORD JOINER}")
