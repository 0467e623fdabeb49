"""How much further `model=auto` misses after its data's last date, or for a new category, than in its own rows."""

from functools import partial

import numpy as np

from xl_linreg.inputs.sample import Columns
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.model.arrays import Floats, root_mean_square
from xl_linreg.model.resampling import Split
from xl_linreg.model.work import Budget
from xl_linreg.problem import Model
from xl_linreg.search.auto import predict_fold

_TESTS = ((0.6, 0.8), (0.8, 1.0))
"""The stretches that are predicted from the rows before them, as shares of all rows."""
_CAUTION = 2.0  # two tests miss most changes of direction. With 1, the 95% ranges of real series held 92%


def added_variance(model: Model, cases: Columns) -> Floats | float:
    """For each case, in multiples of a row's own."""
    added = _after_the_last_date(model, cases)
    for category in model.encoding.categorical:
        if category.shares and (is_new := category.codes(cases[category.key]) < 0).any():
            variables = model.design.variables.copy()
            for at, each in enumerate(model.encoding.variables):
                if each.predictor == category:
                    variables[:, at] = category.shares[each.category]
            errors = model.sample.y - model.in_y_units(model.fit.predict(variables))
            added = added + is_new * np.fmax(np.mean(errors**2) / np.mean(model.errors_in_y_units() ** 2) - 1, 0.0)
    return added


def _after_the_last_date(model: Model, cases: Columns) -> Floats | float:
    """It grows in step with the time since the data, as a random walk's does."""
    for time in model.sample.time_index.candidates:
        if time.at is not None and isinstance(new := cases.get((time.at, False)), Numbers):
            times = model.sample.take(time.values)
            if (ahead := np.fmax(new.values - np.nanmax(times), 0.0)).any():
                return np.asarray(ahead * model.once("drift", partial(_growth, model, times)))
    return 0.0


def _growth(model: Model, times: Floats) -> float:
    """For each unit of time. The whole search is repeated on the earlier rows."""
    choice, budget, tested = model.choice, Budget(), []
    assert choice is not None
    for start, end in np.nanquantile(times, _TESTS, method="lower"):
        split = Split(np.flatnonzero(times <= start), np.flatnonzero((times > start) & (times <= end)))
        predicted = predict_fold(model, split, model.family, choice.is_plain, budget)[int(choice.is_plain)]
        band, errors = choice.band, model.sample.y[split.held_out] - predicted
        if band and model.sample.weights is not None:
            errors *= np.sqrt(model.sample.weights[split.held_out])
        usual = band.size_at(predicted) * root_mean_square(band.scaled_errors) if band else choice.error
        tested.append(np.column_stack([(errors / usual) ** 2 - 1, times[split.held_out] - start]))
    excess, ahead = np.nansum(np.vstack(tested), axis=0)
    return float(np.fmax(_CAUTION * excess / ahead, 0.0))
