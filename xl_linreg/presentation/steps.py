"""Planned sheets as a list of small steps, which a running Excel can carry out one at a time.

`Draw` in the add-in's XlLinregDrawing.bas and `draw` in the web add-in's pane each have a case for every action.
An action that starts with "highlight", "chart" or "series" applies to the one that was last added.
A host that cannot carry a step out goes by its `need`, so that nothing half built is left.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from xl_linreg.presentation.charts import Chart, Series
from xl_linreg.presentation.plan import FormulaText, SheetPlan
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.styles import GRIDLINE, RULE, Look, Style

Content = str | float | bool

_NEEDS = dict.fromkeys(("sheet", "room", "text", "number", "formula", "table"), "answer")
_NEEDS |= dict.fromkeys(("chart", "series", "series x", "series line", "series marker", "series fill"), "chart")


class SheetStep(NamedTuple):
    action: str
    sheet: str
    address: str = "A1"
    content: Content = ""

    @property
    def need(self) -> str:
        """What is no good without this step: the whole "answer", its "chart", or only the "look"."""
        return _NEEDS.get(self.action, "look")


def steps_for(plans: Sequence[SheetPlan]) -> list[SheetStep]:
    """The first plan's formulas go last, since it reads the others. That way each formula is calculated once."""
    steps = [SheetStep("sheet", plan.name) if plan.is_new else _step("room", _room(plan)) for plan in plans]
    for plan in plans:
        steps += _set_up(plan)
        steps += _styles(plan)
    for plan in [*plans[1:], plans[0]]:
        steps += _contents(plan)
    for plan in plans:
        for place, chart in plan.charts:
            steps += _chart(place, chart)
    steps += [SheetStep("hide", plan.name) for plan in plans if plan.hidden]
    start = Region(plans[0].name, 0, 0) if plans[0].is_new else plans[0].spills[0][0].cell(0)
    return [*steps, _step("show", start)]


def _room(plan: SheetPlan) -> Region:
    """The cells of a user's sheet that a plan takes, to be cleared again if it fails."""
    rows, columns = zip(*plan.cells)
    return Region(plan.name, min(rows), min(columns), max(rows) - min(rows) + 1, max(columns) - min(columns) + 1)


def _step(action: str, region: Region, content: Content = "") -> SheetStep:
    return SheetStep(action, region.sheet, region.address, content)


def _set_up(plan: SheetPlan) -> Iterator[SheetStep]:
    for column, width in enumerate(plan.widths):
        if width:
            yield _step("width", Region(plan.name, 0, column), float(width))
    for row, height in plan.row_heights.items():
        yield _step("height", Region(plan.name, row, 0), float(height))
    yield from (_step("merge", cells) for cells in plan.merged)
    if plan.printed:
        yield _step("print", plan.printed)
    for highlight in plan.highlights:
        yield _step("highlight", highlight.region, f"={highlight.condition}")
        yield from (_step(f"highlight {action}", highlight.region, value) for action, value in _look(highlight.look))


def _look(look: Look) -> Iterator[tuple[str, Content]]:
    settings: dict[str, Content] = {
        "bold": look.bold,
        "italic": look.italic,
        "size": float(look.size),
        "colour": look.colour,
        "fill": look.fill,
        "box": RULE if look.boxed else "",
        "format": "" if look.number_format == "General" else look.number_format,
    }
    return ((action, value) for action, value in settings.items() if value)


def _styles(plan: SheetPlan) -> Iterator[SheetStep]:
    """Cells of one style that lie one below another are styled together."""

    def run_of(numbered: tuple[int, tuple[int, int]]) -> tuple[int, int, Style]:
        number, (row, column) = numbered
        return column, row - number, plan.cells[row, column][1]

    places = sorted(plan.cells, key=lambda place: place[::-1])
    for (column, _, style), run in groupby(enumerate(places), run_of):
        rows = [row for _, (row, _) in run]
        region = Region(plan.name, rows[0], column, len(rows))
        if not plan.hidden:
            yield _step("align", region, style.align)
        if style.wrap:
            yield _step("wrap", region)
        yield from (_step(action, region, value) for action, value in _look(style.look))


def _contents(plan: SheetPlan) -> Iterator[SheetStep]:
    """From the top down. A "table" has the block that an Excel without spills fills with it."""
    found = [((room.top, room.left), _step("table", room, formula)) for room, formula in plan.spills]
    for place, (value, _) in plan.cells.items():
        cell = Region(plan.name, *place)
        if isinstance(value, FormulaText):
            found.append((place, _step("formula", cell, value.text)))
        elif isinstance(value, int | float):
            found.append((place, _step("number", cell, float(value))))
        elif value is not None:
            found.append((place, _step("text", cell, str(value))))
    return (step for _, step in sorted(found, key=lambda each: (each[1].action in ("table", "formula"), each[0])))


def _chart(place: Region, chart: Chart) -> Iterator[SheetStep]:
    yield _step("chart", place, chart.kind)
    for series in chart.series:
        yield from _series(series, chart)
    settings: dict[str, Content | None] = {"title": _as_text(chart.title)}
    if chart.kind == "bars":
        settings["bars"] = True
    else:
        titles = {"x title": _as_text(chart.x_title) or None, "y title": _as_text(chart.y_title) or None}
        settings |= {**titles, "gridlines": GRIDLINE}
        settings |= {"x format": chart.x_format, "y format": chart.y_format}
        settings |= {"x step": chart.x_step, "x least": chart.x_least, "most": chart.most}
    unlisted = [number for number, series in enumerate(chart.series, 1) if not series.in_legend]
    settings["legend"] = has_legend = len(chart.series) - len(unlisted) > 1
    yield from (_step(f"chart {action}", place, value) for action, value in settings.items() if value is not None)
    if has_legend:
        yield from (_step("chart unlisted", place, float(number)) for number in reversed(unlisted))


def _series(series: Series, chart: Chart) -> Iterator[SheetStep]:
    stroke = series.stroke
    yield _step("series", series.y, series.name)
    yield _step("series x", series.x)
    settings: dict[str, Content] = {"fill": stroke.colour}
    if chart.kind == "bars":
        settings["labels"] = chart.y_format
    elif chart.kind == "xy":
        # A line's colour also colours its markers' edges, so the line goes first.
        settings = {"line": stroke.colour if stroke.line_width else ""}
        settings["marker"] = stroke.colour if stroke.marker_size else ""
        if stroke.line_width:
            settings |= {"weight": float(stroke.line_width), "dashed": stroke.dash != "solid"}
        if stroke.marker_size:
            settings["marker size"] = float(stroke.marker_size)
    yield from (_step(f"series {action}", series.y, value) for action, value in settings.items())


def _as_text(title: str) -> str:
    """Excel takes a title that starts with = for a reference. An invisible joiner keeps a heading such as that text."""
    return f"\N{WORD JOINER}{title}" if title.startswith("=") else title
