"""`focus=`: the effect that was asked about, written as one term. It is always in the model."""

from xl_linreg.errors import InputError
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.terms.categorical import Category
from xl_linreg.inputs.terms.parser import Expression, read_terms
from xl_linreg.inputs.terms.transform import Transform


def focus_expression(focus: str, sheet: Sheet) -> Expression:
    """One column, or the product of two."""
    found = read_terms(focus, sheet, "focus=")
    if len(found) != 1 or not found[0].text or len(found[0].factors) > 2:
        raise InputError(
            "focus= takes one column, or the product of two.", "Write it as in focus=Gender or focus=After*Pilot."
        )
    return found[0]


def with_focus(expressions: list[Expression], focus: str | None, sheet: Sheet) -> list[Expression]:
    """The terms, and the focus too if they lack it. A bare heading stands for its column in any form."""
    if focus is None:
        return expressions
    wanted = focus_expression(focus, sheet)

    def holds(expression: Expression, factor: Transform) -> bool:
        return any(
            each == factor or (factor.is_identity and each.column == factor.column) for each, _ in expression.factors
        )

    if any(all(holds(each, factor) for factor, _ in wanted.factors) for each in expressions):
        return expressions
    categories = {each.column: each for term in expressions for each, _ in term.factors if isinstance(each, Category)}
    factors = tuple((categories.get(each.column, each) if each.is_identity else each, n) for each, n in wanted.factors)
    return [*expressions, wanted._replace(factors=factors)]
