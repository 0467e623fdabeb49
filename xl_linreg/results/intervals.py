"""The width of an interval around a prediction, on the scale of the fit."""

import math

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.model.arrays import Floats
from xl_linreg.model.covariance import classic_covariance
from xl_linreg.problem import Model


def interval_margins(model: Model, coordinates: Floats, scatter: Floats | float = 1.0) -> Floats:
    """Half of each interval's width on the scale of the fit, for the cases with these coordinates (k × cases).

    `scatter` is each case's own variance, in multiples of one new row's.

    A chance has an interval for itself, and none for one outcome. A prediction interval is always classic: the scatter
    of one new row needs an even spread, which the other covariances do not assume.
    """
    options, fit = model.options, model.fit
    if options.interval == "mean" or not model.family.is_additive:
        return model.covariance.standard_errors_of(coordinates.T) * model.covariance.critical_value(options.level)
    if math.isnan(fit.standard_error):
        return np.full(coordinates.shape[1], np.nan)
    classic = classic_covariance(fit)
    errors = np.hypot(
        classic.standard_errors_of(coordinates.T), fit.standard_error * np.sqrt(scatter / new_weight(model))
    )
    return np.asarray(errors * classic.critical_value(options.level))


def new_weight(model: Model) -> float:
    if model.fit.weights is None:
        return 1.0
    if model.options.new_weight is None:
        if (model.fit.weights == 1).all():  # weights of 0 and 1 only filter
            return 1.0
        raise InputError(
            "With weights, a prediction interval depends on the weight of the new row.",
            'Add it to the options, as in "new weight=1", or use interval=mean.',
        )
    return model.options.new_weight
