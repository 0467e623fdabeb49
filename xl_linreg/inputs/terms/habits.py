"""What people type from Excel, R or Stata habit, and how `terms=` spells it."""

import re

from xl_linreg.errors import InputError
from xl_linreg.inputs.terms.names import Names
from xl_linreg.wording import quoted

_LONGEST = 200
_X = r"\s*(?P<x>[^,]+?)\s*"
_N = r"\s*(?P<n>-?[0-9.][-0-9.]*%?)\s*"
_ROWS = r"\s*-?(?P<n>[0-9]+)\s*"
_COMPARED = rf"{_X}(?:[<>]=?|[≤≥]){_N}"
_STEP = "step({x}, {n}), which is 1 from {n} on, {n} included"

# Each is a pattern, our spelling, and the number to suggest if none was typed.
_HABITS = [
    (re.compile(pattern, re.IGNORECASE), spelling, number)
    for pattern, spelling, number in (
        (rf"p?max\(\s*0\s*,{_X}-{_N}\)", "kink({x}, {n})", ""),
        (rf"p?max\({_X}-{_N},\s*0\s*\)", "kink({x}, {n})", ""),
        (rf"(?:p?min|hinge|knot|l?spline|piecewise)\({_X},{_N}\)", "kink({x}, {n})", ""),
        (rf"(?:i|if|ifelse|int|--)?\s*\({_COMPARED}(?:,\s*1\s*,\s*0\s*)?\)", _STEP, ""),
        (_COMPARED, _STEP, ""),
        (rf"(?:\w*adstock|decay)\({_X}(?:,(?:\s*\w+\s*=)?{_N})?\)", "carryover({x}, {n})", "0.5"),
        (rf"(?:shift|l|lagged|prev|previous)\({_X}(?:,{_ROWS})?\)", "lag({x}, {n})", "1"),
        (rf"lag_?(?P<n>[0-9]+)\({_X}\)", "lag({x}, {n})", ""),
        (rf"l(?P<n>[0-9]*)\.{_X}", "lag({x}, {n})", "1"),
        (rf"{_X}\.shift\((?:{_ROWS})?\)", "lag({x}, {n})", "1"),
        (rf"{_X}[(\[]\s*t?\s*-\s*(?P<n>[0-9]+)\s*[)\]]", "lag({x}, {n})", ""),
        (rf"(?:np\.)?log1p\({_X}\)", "ln({x} + 1)", ""),
        (rf"np\.log\({_X}\)", "ln({x})", ""),
        (rf"(?:c|factor|as\.factor|dummy)\({_X}\)", "category({x})", ""),
        (rf"(?:poly|power)\({_X},{_N}\)", "{x}^{n}", ""),
        (rf"i\({_X}\^{_N}\)", "{x}^{n}", ""),
        (rf"{_X}²", "{x}^2", ""),
    )
]


def habit_error(text: str, names: Names) -> InputError | None:
    """The message for a text that is no term of ours, if it is a known way to write one."""
    if len(text) > _LONGEST:
        return None
    for pattern, spelling, usual_number in _HABITS:
        if (found := pattern.fullmatch(text)) and names.is_column(found["x"]):
            ours = spelling.format(x=found["x"], n=found.groupdict().get("n") or usual_number)
            return InputError(f"{names.option} cannot read {quoted(text)}.", f"Write {ours}.")
    if "~" in text:
        return InputError(f"{names.option} cannot read {quoted(text)}.", "List only the predictors, without y.")
    return None
