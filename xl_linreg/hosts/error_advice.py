"""What Explain Error says of a cell whose call gave no reason of its own, in either add-in for Excel."""

from xl_linreg.a1.tokens import tokenize
from xl_linreg.functions import FUNCTIONS
from xl_linreg.wording import closest, quoted

NOT_OURS = "Select a cell that shows an error from LINFIT, LINPREDICT or another of these functions."


def calls_ours(formula: str) -> bool:
    return any(name in FUNCTIONS for name in _functions_in(formula))


def references(formula: str) -> list[str]:
    """The cells and names that a formula reads. An error that it merely repeats comes from one of them."""
    return [formula[each.start : each.end] for each in tokenize(formula) if each.kind in ("area", "name", "table")]


def advice(error: str | None, formula: str, to_reconnect: str) -> str:
    """`error` is the code that the cell shows, if any. `to_reconnect` is this add-in's cure for unknown functions."""
    if error == "#NAME?":
        return _unknown_name(formula, to_reconnect)
    if not calls_ours(formula):
        return NOT_OURS
    if error is None:
        return "This cell shows no error now."
    if error == "#SPILL!":
        return "The result has no room. Clear the cells below it and to its right, and keep it outside any Excel Table."
    return (
        "The model was fitted, but this value is undefined, or the error comes from another part of the formula. "
        "The result's Note column says why a value is undefined; LINPREDICT gives it with the option show=Note."
    )


def _unknown_name(formula: str, to_reconnect: str) -> str:
    for name in _functions_in(formula):
        if (
            name.startswith(("LIN", "RSQU"))
            and name not in (*FUNCTIONS, "LINEST")
            and (meant := closest(name, FUNCTIONS))
        ):
            return f"There is no function {name}. Did you mean {meant}?"
    words = [
        each.text for each in tokenize(formula) if each.kind == "name" and each.text.upper() not in ("TRUE", "FALSE")
    ]
    unquoted = f"Unless {words[0]} is a defined name, write it in quotes, as {quoted(words[0])}. " if words else ""
    return f"Excel does not know a name in this formula. Check its spelling. {unquoted}{to_reconnect}"


def _functions_in(formula: str) -> list[str]:
    names = (each.text.upper() for each in tokenize(formula) if each.kind == "function")
    return [name.removeprefix("_XLDUDF_") for name in names] if formula.startswith("=") else []
