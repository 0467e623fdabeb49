"""The values that Excel takes for each property that the add-in sets on a format or a chart.

They are from Microsoft's reference for the JavaScript API, but for `weight`: office-js issue 1533 shows that Excel
refuses a fraction there.
"""

import re


def _whole(least, most):
    return lambda value: type(value) is int and least <= value <= most


def _number(least=-1e300, most=1e300):
    return lambda value: type(value) in (int, float) and least <= value <= most


def _one_of(*names):
    return lambda value: value in names


def _flag(value):
    return type(value) is bool


def _text(value):
    return type(value) is str


def _colour(value):
    return _text(value) and bool(re.fullmatch("#[0-9A-Fa-f]{6}", value))


_RULES = {
    **dict.fromkeys("bold italic wrap_text visible stop_if_true has_data_labels reverse_plot_order".split(), _flag),  # noqa: SIM905
    **dict.fromkeys(("text", "formula", "number_format"), _text),
    **dict.fromkeys(("color", "marker_background_color", "marker_foreground_color"), _colour),
    **dict.fromkeys(("minimum", "maximum", "major_unit"), _number()),
    "column_width": _number(0),
    "row_height": _number(0, 409),
    "size": _number(1, 409),
    "weight": _whole(0, 1584),
    "marker_size": _whole(2, 72),
    "overlap": _whole(-100, 100),
    "gap_width": _whole(0, 500),
    "indent_level": _whole(0, 250),
    "priority": _whole(-1000, 1000),
    "horizontal_alignment": _one_of("General", "Left", "Center", "Right"),
    "vertical_alignment": _one_of("Top", "Center", "Bottom"),
    "style": _one_of("None", "Continuous", "Dash", "Dot", "Double"),
    "line_style": _one_of("None", "Continuous", "Dash", "DashDot", "Dot"),
    "marker_style": _one_of("None", "Automatic", "Circle", "Diamond", "Square"),
    "position": _one_of("Top", "Bottom", "Left", "Right"),
    "zoom": lambda value: all(map(_whole(1, 32_767), value.values())),
}


def is_documented(name, value):
    """A property that is not listed is a KeyError: look it up, and add it."""
    return _RULES[name](value)
