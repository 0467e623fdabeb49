"""The words for what is compared, and for how large the difference is."""

import math
from collections.abc import Callable

from xl_linreg.inputs.terms.numeric import shifted
from xl_linreg.results.effects.axes import Axis, CategoryAxis, NumberAxis
from xl_linreg.results.effects.contrasts import DATE_STEPS, TREND_STEPS, Contrast, Kind
from xl_linreg.results.estimate import Bounded
from xl_linreg.results.methods.base import LONGEST_NAME
from xl_linreg.wording import counted, figure, percent, short

LEAST_MULTIPLE = 3.0
"""From here on, "3 times as high" is clearer than "200% higher"."""


def opening(axis: Axis, contrast: Contrast) -> str:
    """As in "For each 1 more in Hours"."""
    if isinstance(axis, NumberAxis) and contrast.kind is not Kind.VALUES:
        return _of_a_number(axis, contrast)
    start, end = (short(str(each), LONGEST_NAME) for each in (contrast.start, contrast.end))
    if isinstance(axis, CategoryAxis) and contrast.kind is Kind.EXTREMES:
        count = len(axis.common)
        kind = "common " if count < len(axis.comparable) else "comparable " if count < len(axis.labels) else ""
        return f"Where {axis.name} is {end} rather than {start} (the widest gap among its {count} {kind}values)"
    return f"Where {axis.name} is {end} rather than {start}"


def new_value(axis: Axis, contrast: Contrast) -> str:
    """For a driver of two values, or a step: as in "Gender is M"."""
    if isinstance(axis, NumberAxis) and contrast.kind is Kind.JUMP:
        return f"{short(axis.driver)} is {axis.write(float(contrast.end))} or {'later' if axis.are_dates else 'more'}"
    return f"{axis.name} is {short(str(contrast.end), LONGEST_NAME)}"


def _of_a_number(axis: NumberAxis, contrast: Contrast) -> str:
    name, start, end = short(axis.first.heading), float(contrast.start), float(contrast.end)
    earlier = f" {counted(contrast.delay, 'period')} earlier" if contrast.delay else ""
    match contrast.kind:
        case Kind.GAP:
            return f"Where {name}{earlier} is missing rather than at its mean"
        case Kind.JUMP:
            return f"Where {new_value(axis, contrast)} rather than {'earlier' if axis.are_dates else 'less'}"
        case Kind.KEPT:
            return f"In the long run, with {name} kept {_new_level(contrast)}"
        case Kind.PULSE if not axis.is_straight:
            return f"In a period when {name}{earlier} {'was' if earlier else 'is'} {_new_level(contrast)}"
    if contrast.continues:
        return f"From {axis.write(start)} to {axis.write(end)}" if end < math.inf else f"Beyond {axis.write(start)}"
    if contrast.kind is Kind.STRETCH:
        stretch = f"{short(name, LONGEST_NAME)} goes from {axis.write(start)} to {axis.write(end)}"
        return f"In the long run, as {stretch}" if axis.delayed else f"As {stretch}"
    limit = f" up to {axis.write(end)}" if end < math.inf else ""
    limit = (earlier or " in the same period") if contrast.kind is Kind.PULSE else limit
    if axis.is_trend:
        return f"With each {TREND_STEPS.get(contrast.step, 'month')} that passes"
    if contrast.log_shift is not None:
        return f"For each 1% more in {shifted(name, contrast.log_shift)}{limit}"
    period = DATE_STEPS.get(contrast.step) if axis.are_dates else None
    step = f"{period} later" if period else f"{figure(contrast.step)} more"
    return f"For each {step} in {name}{limit}"


def _new_level(contrast: Contrast) -> str:
    if contrast.log_shift is not None:
        return "1% above its average"
    return "at 1 rather than 0" if math.isnan(contrast.step) else f"{figure(contrast.step)} above its average"


def amount(size: Bounded, write: Callable[[float, int], str], level: float | None, unit: str = "") -> str:
    """As in "98.06 higher (95% interval 92.82 to 103.3)", with enough digits to tell the bounds apart.

    `write` gives a change without its sign, with so many more digits than usual. A `level` of None is not named.
    """
    apart = (more for more in range(5) if write(size.lower, more) != write(size.upper, more))
    more_digits = 0 if size.could_be_zero else next(apart, 0)

    def directed(change: float, unit: str = "") -> str:
        return f"{write(change, more_digits)}{unit} {'lower' if change < 0 else 'higher'}"

    words = directed(size.value, unit) if size.value else "no different"
    if not size.lower < size.upper:
        return words
    if size.could_be_zero:
        bounds = [directed(size.lower), directed(size.upper)]
    else:
        bounds = [write(each, more_digits) for each in sorted([size.lower, size.upper], key=abs)]
    return _with_interval(words, bounds, level)


def multiple(ratio: Bounded, level: float | None) -> str:
    """As in "27.4 times as high (95% interval 19.6 to 38.2)"."""
    words, bounds = f"{figure(ratio.value, 3)} times as high", [figure(each, 3) for each in ratio[1:]]
    return _with_interval(words, bounds, level) if bounds[0] != bounds[1] else words


def _with_interval(words: str, bounds: list[str], level: float | None) -> str:
    return f"{words} ({f'{percent(level, 6)} interval ' if level else ''}{' to '.join(bounds)})"
