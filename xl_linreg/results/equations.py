"""The model written out: as an equation to read, and as a formula that needs no add-in."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.options import split_outside
from xl_linreg.inputs.terms.encoding import Encoding
from xl_linreg.inputs.terms.numeric import holds_flag
from xl_linreg.inputs.terms.transform import Predictor
from xl_linreg.inputs.values.cells import label
from xl_linreg.model.design import Factor
from xl_linreg.model.polynomial import Polynomial, as_polynomial, estimability_conditions
from xl_linreg.problem import Model, beyond_float
from xl_linreg.wording import counted, listing, quoted, short

_LONGEST_FORMULA = 8_192
_LONGEST_CELL = 32_767
_SHEET = r"(?:'(?:[^'\[\]]|'')+'|[^\W\d][\w.]*)!"
_REFERENCE = re.compile(rf"(?:{_SHEET})?(?:\$?[A-Za-z]{{1,3}}\$?[0-9]+|[^\W\d][\w.]*)")


def _write(
    polynomial: Polynomial, variables: Sequence[str], number: Callable[[float], str], space: str, times: str
) -> str:
    def factor(variable: int, centred: bool, power: int) -> str:
        text, centre = variables[variable], float(polynomial.centres[variable])
        if centred and centre:
            text = f"({text}{space}{'-' if centre > 0 else '+'}{space}{label(abs(centre)).upper()})"
        return f"{text}^{power}" if power > 1 else text

    text = ""
    for value, factors in polynomial.terms:
        if not math.isfinite(value):
            raise beyond_float()
        product = times.join([number(abs(value)), *(factor(*each, power) for each, power in Counter(factors).items())])
        sign = "-" if value < 0 else "+"
        text += f"{space}{sign}{space}{product}" if text else sign.strip("+") + product
    return text or "0"


def equation(model: Model, digits: int = 7) -> str:
    """Each coefficient has `digits` digits, and as many more as cancel between the terms."""
    polynomial, cancellation = as_polynomial(model.fit, 1e6)
    digits = min(17, digits + int(math.log10(min(max(cancellation, 1.0), 1e17))))
    names = [each.name if each.category < 0 else f"({each.name})" for each in model.encoding.variables]

    def number(value: float) -> str:
        return f"{value:.0f}" if 10**digits <= value < 1e15 else f"{value:.{digits}g}"

    text = f"{model.response_name} = {_write(polynomial, names, number, ' ', ' × ')}"
    if len(text) > _LONGEST_CELL:
        raise InputError("The equation is longer than a cell can hold.", "Read the coefficients from LINFIT.", NUM)
    return text


def read_inputs(model: Model) -> list[str]:
    """The references in `inputs=`. Nothing but a reference may pass, because it becomes part of a formula."""
    names = [model.sample.sheet.x[column].name for column in model.encoding.columns]
    text = model.options.inputs
    cells = [] if text is None else split_outside(text, ",", r"'(?:[^']|'')*+'")
    for cell in cells:
        if not _REFERENCE.fullmatch(cell):
            problem = f"inputs= holds {quoted(cell)}, which is not one cell."
            raise InputError(problem, "List the cells, as in inputs=B2, C2.")
    if len(cells) != len(names):
        raise InputError(
            f"inputs= must name {counted(len(names), 'cell')} ({listing(names, 3)}), not {len(cells)}.",
            'Add them to the options, as in "inputs=B2, C2".',
        )
    return cells


def formula(model: Model) -> Callable[[Sequence[str]], str]:
    """A writer of the prediction over one cell per column in use. Like LINPREDICT, it never reads a blank as 0."""
    encoding = model.encoding
    for predictor in encoding.predictors:
        if predictor.uses_other_rows:
            raise InputError(
                f"{short(predictor.name)} depends on earlier rows, so no formula over one case's cells can give it.",
                "Use LINPREDICT, or put that term in a column of its own.",
            )
    polynomial, _ = as_polynomial(model.fit, 1e3)
    polynomial, averaged = _with_averages(polynomial, encoding)
    conditions = estimability_conditions(model.fit)
    flags = [each for each in encoding.predictors if each.is_identity and holds_flag(each.key, model.sample)]

    def written(polynomial: Polynomial, variables: list[str]) -> str:
        return _write(polynomial, variables, lambda value: label(value).upper(), "", "*")

    def usable(predictor: Predictor, cell: str) -> str:
        return f"OR(ISNUMBER({cell}),ISLOGICAL({cell}))" if predictor in flags else predictor.usable_formula(cell)

    def write(cells: Sequence[str]) -> str:
        cell_of = dict(zip(encoding.columns, cells))
        given = {each: cell_of[each.column] for each in encoding.predictors}
        for each in encoding.numbers:
            if each.key in encoding.gap_fills and not each.marks_gaps:
                given[each] = f'IF({given[each]}="",{label(encoding.gap_fills[each.key]).upper()},{given[each]})'
        variables = [each.formula(given[each.predictor]) for each in encoding.variables]
        variables += [f"NOT({each.usable_formula(given[each])})" for each in averaged]
        text = model.scale.formula(written(polynomial, variables))
        for function, bound in zip(("MAX", "MIN"), model.limits):
            text = f"{function}({label(bound).upper()},{text})" if math.isfinite(bound) else text
        for condition, tolerance in conditions:
            text = f"IF(ABS({written(condition, variables)})<={tolerance:.0E},{text},NA())"
        if cells:
            checks = dict.fromkeys(usable(each, given[each]) for each in encoding.predictors if each not in averaged)
            text = f"IF(AND({','.join(checks)}),{text},NA())" if checks else text
            text = f'IF({"&".join(cells)}="","",{text})'
        if len(text) >= _LONGEST_FORMULA:
            limit = f"{_LONGEST_FORMULA:,} characters"
            raise InputError(f"The formula is over Excel's limit of {limit}.", "Use fewer terms, or LINPREDICT.", NUM)
        return f"={text}"

    return write


def _with_averages(polynomial: Polynomial, encoding: Encoding) -> tuple[Polynomial, list[Predictor]]:
    """For each category that gives a new value the average: a further variable, which marks such a value."""
    averaged = [each for each in encoding.categorical if each.shares]
    terms = list(polynomial.terms)
    for marker, predictor in enumerate(averaged, len(encoding.variables)):
        shares = {at: predictor.shares[k] for at, (each, k) in enumerate(encoding.variables) if each == predictor}
        added = defaultdict[tuple[Factor, ...], float](float)
        for value, factors in terms:
            for at in shares.keys() & {at for at, _ in factors}:
                added[(*(each for each in factors if each[0] != at), (marker, False))] += value * shares[at]
        terms += [(value, list(factors)) for factors, value in added.items()]
    return Polynomial(terms, np.append(polynomial.centres, np.zeros(len(averaged)))), list(averaged)
