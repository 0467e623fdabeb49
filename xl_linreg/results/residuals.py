"""LINRESID: one row per data row."""

from collections.abc import Iterator

import numpy as np

from xl_linreg.model.arrays import Floats
from xl_linreg.model.inference.influence import normal_scores
from xl_linreg.problem import Model
from xl_linreg.results.table import Beside, Notes, Table, no_notes
from xl_linreg.wording import joined, percent

HEADINGS = ("Fitted", "Residual", "Studentized", "Leverage", "Cook's D", "Normal score", "Note")


def residual_table(model: Model) -> Table:
    fit, sample, sheet = model.fit, model.sample, model.sample.sheet
    studentized = fit.studentized_residuals
    numbers = [
        model.within_limits(model.in_y_units(fit.linear_predictor)),
        model.errors_in_y_units(),
        np.where(np.isinf(studentized), np.nan, studentized),
        fit.leverage,
        fit.cooks_distances,
        normal_scores(studentized),
    ]
    notes = _notes(model)
    notes[0] = joined(*_remarks(model, numbers), notes[0])
    if sample.used is not None:
        used_numbers, used_notes = numbers, notes
        numbers, notes = list(np.full((len(numbers), sheet.block.height), np.nan)), no_notes(sheet.block.height)
        for column, values in zip([*numbers, notes], [*used_numbers, used_notes]):
            column[sample.used] = values
        for reason, rows in sample.left_out.items():
            notes[rows] = f"Left out: {reason}."
    beside = Beside("known_y", sheet.y.top, sheet.heading_row is not None, sheet.across)
    return Table(HEADINGS, [*numbers, notes], beside=beside).showing(model.options.show)


def _notes(model: Model) -> Notes:
    fit = model.fit
    notes, studentized = no_notes(fit.count), fit.studentized_residuals
    if fit.is_exact:
        notes.fill("The fit is exact.")
    elif fit.residual_df < 2 and model.estimator.needs_full_rank:
        notes.fill("There are too few rows to judge this one.")
    elif not np.isfinite(studentized).all():
        alone = np.isnan(studentized) & (fit.leverage == 1)
        notes[alone] = "The fit must pass through this row, so it cannot be judged."
        notes[np.isinf(studentized)] = "Every other row fits exactly, and this one does not."
    if (kept := fit.robustness_weights) is not None:
        rows = np.flatnonzero(kept < 0.995)
        words = np.array([f"Weighted down to {percent(share / 100)}." for share in range(101)], object)
        words[0] = "Weighted down to under 1%."
        notes[rows] = words[np.rint(100 * kept[rows]).astype(np.intp)]
    return notes


def _remarks(model: Model, numbers: list[Floats]) -> Iterator[str]:
    if model.family.is_chance:
        yield f"{model.scale.remark(model.sample)} Fitted is that chance."
    elif model.is_lognormal:
        yield f"Fitted and Residual are in {model.y_name}'s units, the rest on the {model.scale.name} scale."
    undefined = [heading for heading, values in zip(HEADINGS, numbers) if np.isnan(values).all()]
    if undefined and model.estimator.description:
        yield f"{model.estimator.option} gives no {', '.join(undefined)}."
