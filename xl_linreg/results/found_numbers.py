"""The place of a kink or a step, and the decay of a carry-over: as figures, and in words."""

from xl_linreg.errors import NA, InputError
from xl_linreg.inputs.terms.found_numbers import Found
from xl_linreg.inputs.terms.searchable import Searchable
from xl_linreg.problem import Model
from xl_linreg.wording import match_key, p_value, percent, quoted, short

STATISTICS = ("kink", "step", "decay")


def could_be_chance(model: Model, found: Found) -> bool:
    return bool(model.estimates().p[found.column] > 1 - model.options.level)


def found_remark(model: Model, found: Found) -> str:
    term, level = found.term, model.options.level
    name = short(term.heading)
    if could_be_chance(model, found):
        p = p_value(model.estimates().p[found.column])
        return f"{name} shows no clear {term.statistic}: the best that a search found could be chance ({p})."
    lower, upper = found.profile.bounds(level)
    interval = f" ({percent(level, 6)} interval {term.written(lower)} to {term.written(upper)})" * bool(lower < upper)
    return f"A search found the {term.statistic} of {name} at {term.written(term.number)}{interval}."


def term_number(model: Model, statistic: str, heading: str) -> float:
    """LINSTAT's `kink:Hours`, whether the number was found or typed."""
    terms = [each for each in model.encoding.predictors if isinstance(each, Searchable) and not each.is_nuisance]
    terms = [each for each in terms if (each.statistic, match_key(each.heading)) == (statistic, match_key(heading))]
    for found in model.found:
        if any(found.term.is_same_as(each) for each in terms):
            if could_be_chance(model, found):
                raise InputError(found_remark(model, found), "LINFIT shows it all the same.", NA)
            return found.term.number
    if len(terms) != 1:
        problem = f"The model has {'more than one' if terms else 'no'} {statistic} of {quoted(heading)}."
        raise InputError(problem, "Have one found, as with terms=kink(Hours), step(Date) or carryover(TV).")
    return terms[0].number
