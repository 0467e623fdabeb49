"""LINSCORE: how good any set of predictions is."""

import math
from dataclasses import replace

import numpy as np

from xl_linreg.errors import REF, InputError
from xl_linreg.inputs.layout.alignment import misaligned
from xl_linreg.inputs.options import Options, read_options
from xl_linreg.inputs.sample import ColumnRequest, read_sample
from xl_linreg.inputs.sheet import read_sheet
from xl_linreg.inputs.terms.transform import is_flag
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.inputs.values.conversion import read_column
from xl_linreg.inputs.values.outcomes import require_event, two_texts
from xl_linreg.model.arrays import Floats, mean, norm, ratio, root_mean_square, square, variation
from xl_linreg.model.estimators.glm import Logistic
from xl_linreg.model.losses import LOG_LOSS, area_under_curve
from xl_linreg.model.ordering import equal_bands
from xl_linreg.results.table import Table

GAINS_HEADINGS = ("Band", "Rows", "Lowest score", "Actual", "Predicted", "Lift", "Captured")
_OPTIONS = ("bands", "event", "show", "headings", "totals", "doubts", "missing", "decimal", "dates")


def score_table(actual: object, predicted: object, options: object) -> Table:
    chosen = read_options(options)
    if unused := [key for key, option, _ in chosen.changed() if key not in _OPTIONS and not option.used_by]:
        raise InputError(f"LINSCORE fits no model, so it cannot use {unused[0]}=.", "Remove it from the options.")
    y, guesses = _read(actual, predicted, chosen)
    return (_scores(y, guesses) if chosen.bands is None else _gains(y, guesses, chosen.bands)).showing(chosen.show)


def _read(actual: object, predicted: object, options: Options) -> tuple[Floats, Floats]:
    """Two outcomes are read as 0 and 1."""
    predicted = ((None,),) if predicted is None else predicted
    sheet = read_sheet(actual, predicted, options=options, names=("actual", "predicted"))
    if len(sheet.x) - len(sheet.taken) > 1:
        raise InputError(
            f"predicted is {len(sheet.x):,} columns wide.", "Select the predictions alone, without their interval.", REF
        )
    if sheet.number_as_heading not in ("", sheet.y.name):
        raise misaligned("actual", "predicted", sheet.y.line)
    at = next((at for at in range(len(sheet.x)) if at not in sheet.taken), 0)
    if not sheet.block.headings:
        sheet.x[at] = sheet.x[at]._replace(name="predicted")
    if options.event is not None or two_texts(read_column(sheet.y, options), None):
        options = replace(options, method=Logistic())
    sample = read_sample(sheet, [ColumnRequest(at, "numbers")], options)
    require_event(sample.sheet.y.name, sample.outcomes, options.event)
    sample.require_rows()
    guesses = sample.columns[at, False]
    assert isinstance(guesses, Numbers)
    return sample.y, sample.take(guesses.values)


def _scores(y: Floats, guesses: Floats) -> Table:
    errors = y - guesses
    if not np.isfinite(errors).all():
        raise OverflowError
    missed, total = norm(errors), variation(y) if np.ptp(y) else 0.0
    scores = {
        "Rows": len(errors),
        "RSS": square(missed),
        "TSS": square(total),
        "R²": 1 - np.square(ratio(missed, total)),
        "RMSE": root_mean_square(errors),
        "MAE": mean(np.abs(errors)),
        "MAPE": mean(np.abs(errors / y)) if y.all() else math.nan,
        "Bias": mean(errors),
    }
    if is_flag(y) and total:
        are_chances = guesses.min() >= 0 and guesses.max() <= 1
        scores["AUC"] = area_under_curve(y, guesses, np.ones(len(y)))
        scores["Log loss"] = mean(LOG_LOSS.of_rows(y, guesses)) if are_chances else math.nan
    return Table(("Score", "Value"), (list(scores), np.array(list(scores.values()))), labelled=True, bare=True)


def _gains(y: Floats, guesses: Floats, count: int) -> Table:
    """`Actual` and `Predicted` are averages. A band's lowest score is a cut-off that takes it and all above it."""
    bands = equal_bands(-guesses, np.ones(len(y)), count)
    rows, sums = np.bincount(bands).astype(float), np.bincount(bands, y)
    lowest = np.sort(guesses)[::-1][np.cumsum(rows).astype(np.intp) - 1]
    total = float(sums.sum()) if sums.sum() > 0 else math.nan
    figures = [sums / rows, np.bincount(bands, guesses) / rows, sums / rows * len(y) / total, np.cumsum(sums) / total]
    return Table(GAINS_HEADINGS, [np.arange(1.0, len(rows) + 1), rows, lowest, *figures], labelled=True)
