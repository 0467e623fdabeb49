"""LINFIT: one row per term."""

import math

import numpy as np

from xl_linreg.problem import Model
from xl_linreg.results.found_numbers import found_remark
from xl_linreg.results.methods import method_of
from xl_linreg.results.methods.auto import describe_choice
from xl_linreg.results.table import Table
from xl_linreg.wording import joined

HEADINGS = ("Term", "Coefficient", "Std error", "t", "p-value", "Lower", "Upper", "Note")


def coefficient_table(model: Model) -> Table:
    estimates, names, method = model.estimates(), model.encoding.names, method_of(model)
    notes = [model.why_untested()] * len(names)
    if not notes[0] and (why := model.options.se.covariance.why_undefined):
        notes = [why if math.isnan(error) else "" for error in estimates.standard_errors]
        for column in model.covariance.widened():
            notes[column] = "It rests on only a few clusters, so its interval is widened."
    for column in range(len(names) - model.encoding.nuisance_count, len(names)):
        notes[column] = "This allows for the carry-over from before the first row. It is no driver."
    for found in model.found:
        notes[found.column] = joined(found_remark(model, found), notes[found.column])
    for column, remark in method.term_remarks().items():
        notes[column] = remark
    for column in model.fit.redundant:
        notes[column] = f"Not estimated: it {model.why_redundant(column)}."
    numbers = list(estimates)
    if model.fixed_intercept is not None:
        names, notes = ["Intercept", *names], ["", *notes]
        numbers = [np.append(np.nan, values) for values in numbers]
        numbers[0][0] = model.fixed_intercept
    notes[0] = model.note(describe_choice(model), *method.fit_remarks(), notes[0])
    return Table(HEADINGS, (names, *numbers, notes), labelled=True).showing(model.options.show)
