"""Formulas that are not in cells: names, rules, charts and Table columns."""

import html
import re
from collections.abc import Callable
from xml.sax.saxutils import escape

from xl_linreg.workbooks.reading.package import Package

_FORMULA = re.compile(
    rb"""(?P<opening><(?:\w+:)?(?P<tag>f|formula[12]?|definedName|calculatedColumnFormula|totalsRowFormula)
            (?:\s[^<>]*)?(?<!/)>)(?P<text>[^<]+)
      | (?P<attribute><(?:\w+:)?cfvo\s[^<>]*?val="|\s(?:macro|textlink|link|fmlaLink|fmlaRange)=")(?P<value>[^"<]+)""",
    re.VERBOSE,
)
_CELLS_END = re.compile(rb"</(?:\w+:)?sheetData\s*>")


def edit_formulas(package: Package, part: str, edit: Callable[[str, str], str], cells_too: bool) -> None:
    """Pass each formula in a part through `edit(formula, opening_tag)`. What it leaves alone keeps its bytes."""

    def replacement(match: re.Match[bytes]) -> bytes:
        opening, old = match["opening"] or match["attribute"], html.unescape((match["text"] or match["value"]).decode())
        new = edit(old, opening.decode())
        return match[0] if new == old else opening + escape(new, {'"': "&quot;"}).encode()

    content = package.parts[part]
    start = 0 if cells_too or not (end := _CELLS_END.search(content)) else end.end()
    if (tail := _FORMULA.sub(replacement, content[start:])) != content[start:]:  # or a long sheet is copied
        package.parts[part] = content[:start] + tail
