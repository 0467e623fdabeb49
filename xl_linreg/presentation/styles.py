"""How cells look: the few styles that every workbook shares, and number formats that suit a set of values."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

INK, GREY, RULE, GRIDLINE = "#1F3864", "#595959", "#BFBFBF", "#E8E8E8"
INPUT_FILL = "#FFF7DB"


@dataclass(frozen=True)
class Look:
    """Font and fill, for a role or a conditional format. What is left at its default is left as it is."""

    bold: bool = False
    italic: bool = False
    underline: bool = False
    size: int = 0
    colour: str = ""
    fill: str = ""
    boxed: bool = False
    number_format: str = ""


WARNING_LOOK = Look(bold=True, colour="#C00000")
STATUS_LOOKS = {
    "Problem": Look(bold=True, colour="#9C0006", fill="#FFC7CE"),
    "Warning": Look(bold=True, colour="#7F4F00", fill="#FFE699"),
    "Note": Look(colour=INK, fill="#DDE6F5"),
    "OK": Look(colour="#1E5C24", fill="#D5EBD3"),
}
_ROLES = {
    "plain": Look(),
    "title": Look(bold=True, size=16, colour=INK),
    "section": Look(bold=True, size=12, colour=INK),
    "label": Look(bold=True, colour=INK),
    "heading": Look(bold=True, colour="#FFFFFF", fill=INK),
    "remark": Look(italic=True, colour=GREY),
    "link": Look(underline=True, colour="#0563C1"),
    "answer": Look(bold=True, colour=INK, fill="#DDE6F5"),
    "input": Look(colour="#0000C0", fill=INPUT_FILL, boxed=True),  # the box is for readers who cannot see the colour
}


@dataclass(frozen=True)
class Style:
    number_format: str = "General"
    align: str = "right"
    """Or "left", or "indented", which keeps text clear of the numbers on its left."""
    wrap: bool = False
    role: str = "plain"

    def playing(self, role: str) -> "Style":
        return replace(self, role=role)

    @property
    def heading(self) -> "Style":
        return Style(align=self.align, wrap=True, role="heading")

    @property
    def look(self) -> Look:
        return replace(_ROLES[self.role], number_format=self.number_format)


TEXT = Style(align="left")
SENTENCE = Style(align="left", wrap=True)
NOTE = Style(align="indented", wrap=True)
NUMBER = Style()
WHOLE = Style("#,##0")
AMOUNT = Style("#,##0.00")
STATISTIC = Style("#,##0.000")
SCIENTIFIC = Style("0.000E+00")
SHARE = Style("0.0000")
PERCENT = Style("0%")
FINE_PERCENT = Style("0.0%")
P_VALUE = Style('[<0.0001]"<0.0001";0.0000')
MONTH = Style("mmm yyyy")
DATE = Style("yyyy-mm-dd")
DATE_AND_TIME = Style("yyyy-mm-dd hh:mm")
DURATION = Style("[h]:mm:ss")


def style_for_estimates(values: Iterable[object]) -> Style:
    """Enough decimals to show three digits of the smallest value, or scientific notation if that gets too long."""
    sizes = [abs(value) for value in values if isinstance(value, float) and value]
    smallest = min(sizes, default=1)
    decimals = 0 if smallest >= 10_000 else max(2, 2 - math.floor(math.log10(smallest)))
    if decimals > 6 or max(sizes, default=1) >= 10 ** (14 - decimals):
        return SCIENTIFIC
    return Style("#,##0." + "0" * decimals) if decimals else WHOLE


def style_for_amounts(largest: float) -> Style:
    """For figures in y's units."""
    return WHOLE if 1e4 <= largest < 1e14 else style_for_estimates([largest, largest / 100])


def axis_format(least: float, most: float) -> str:
    """Thousands separators, except on years and where the ticks would need decimals."""
    years = least >= 1800 and most <= 2200
    return WHOLE.number_format if max(-least, most) >= 1000 and most - least >= 20 and not years else "General"


def width_for(style: Style, largest: float) -> int:
    """The column width at which no number up to `largest` shows as ####."""
    if style in (NUMBER, SCIENTIFIC):
        return 13
    return len(f"-{largest:,.{len(style.number_format.partition('.')[2])}f}") + 2


def style_for_data(numbers: list[float]) -> Style:
    """As many decimals as the numbers were typed with. Whole numbers may be years or codes, so they get no commas."""
    if max(map(abs, numbers), default=0) >= 1e15:
        return NUMBER
    for decimals in range(5):
        if all(round(number, decimals) == number for number in numbers):
            return Style("#,##0." + "0" * decimals if decimals else "0")
    return NUMBER
