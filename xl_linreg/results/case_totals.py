"""LINPREDICT's `total=yes`: the sum of the new cases, and its interval.

The cases share their coefficients, so that part of the error adds up in full, while their own scatter partly cancels.
"""

import math

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.model.arrays import Floats, Mask, mean
from xl_linreg.problem import Model
from xl_linreg.results.estimate import Estimate
from xl_linreg.results.predicted import Predicted, new_weight


def means_to_add(model: Model, cases: Predicted, counted: Mask) -> Floats:
    """0 for a case that is not counted. Every other must have a prediction."""
    refuse_a_sum_of_shares(model)
    return np.where(counted, cases.values * (mean_factor(model, cases) if model.is_lognormal else 1.0), 0.0)


def mean_factor(model: Model, cases: Predicted | None) -> Floats | float:
    """From a median to a mean. Through a lag of y, k periods' errors have passed into a case whose scatter is k."""
    return smearing(model)[0] ** (cases.scatter if cases and model.encoding.lags_of_y else np.ones(1))


def total_remark(model: Model) -> str:
    if model.has_two_values:
        return f"It is the expected number in which {model.sample.sheet.y.name} is {model.sample.outcomes[1]}."
    return "It is a total of means, so it is above the sum of the cases' own predictions." * model.is_lognormal


def bounds_of_total(model: Model, cases: Predicted, counted: Mask, values: Floats) -> tuple[Floats, Floats]:
    if model.is_lognormal:
        return _lognormal_bounds(model, cases, counted, values)
    total, count = float(values.sum()), int(counted.sum())
    if model.band:  # the cases share the error in the model's own level
        sizes = np.where(counted, model.band.size_at(values), 0.0)
        own = cases.scatter_of_sum(sizes / sizes.sum())
        size = sizes.sum() * np.sqrt([own / new_weight(model) + 1 / model.fit.row_weights.sum()])
        below, above = model.band.quantiles(model.options.level, min(math.sqrt(own), 1.0))
        return np.maximum(total + below * size, model.floor), total + above * size
    slopes = np.where(counted, model.scale.slope(cases.eta), 0.0)
    estimate = Estimate(np.array([total]), cases.gradients @ slopes[:, None])
    if model.options.interval == "mean":  # on the link of the average, so that it stays within y's bounds
        eta = model.scale.link.forward(estimate.value / count)
        lower, upper = estimate.through(eta, 1 / (count * model.scale.slope(eta).item() or 1.0)).bounds(model)
        return count * model.in_y_units(lower), count * model.in_y_units(upper)
    if model.has_two_values:  # the whole numbers that a normal interval reaches
        margin = estimate.margins(model, math.sqrt(cases.variance_of_count(values)))
        lower, upper = np.clip(np.round([total - margin, total + margin]), 0, count) + 0.0
        return np.minimum(lower, math.floor(total)), np.maximum(upper, math.ceil(total))
    noise = np.where(counted, cases.noise, 0.0)
    unit = float(noise.max()) or 1.0
    return estimate.bounds(model, unit * math.sqrt(cases.scatter_of_sum(noise / unit)))


def refuse_a_sum_of_shares(model: Model) -> None:
    if model.family.is_chance and not model.has_two_values:
        raise InputError(
            "A sum of shares has no meaning.", "Use method=poisson on the counts, with exposure= the trials."
        )


def smearing(model: Model) -> tuple[float, float]:
    """Under `log=y`: Duan's factor, by which a mean exceeds a median, and the standard error of its log."""
    fit, options = model.fit, model.options
    if fit.weights is None or options.new_weight is None:
        residuals, weights = fit.residuals, fit.weights
    else:
        residuals, weights = fit.weighted(fit.residuals) / math.sqrt(options.new_weight), None
    factor = mean(np.exp(residuals), weights)
    return factor, float(np.std(np.exp(residuals) / factor - residuals)) / math.sqrt(fit.count)


def _lognormal_bounds(model: Model, cases: Predicted, counted: Mask, means: Floats) -> tuple[Floats, Floats]:
    """Under `log=y`, each mean is the median times Duan's factor S, and the interval is taken on the log of the total.

    With each case's share sᵢ of the total, the coefficients give that log the variance gᵀVg, where g = Σ sᵢgᵢ. The sum
    of lognormal cases is taken as lognormal with the same mean and variance (Fenton, 1960): its log has the variance
    v = ln(1 + Σ sᵢsⱼ(exp(Cᵢⱼ) − 1)), where C is the covariance of the cases' logs, and it lies v/2 below the mean's.
    """
    total, scatter = float(means.sum()), np.where(counted, cases.scatter, 0.0)
    shares, own = means / total, 0.0
    row_scatter = float(shares @ scatter)
    if model.options.interval != "mean":
        variance = model.fit.standard_error**2 / new_weight(model)
        beyond_linear = shares**2 @ (np.expm1(variance * scatter) - variance * scatter)
        own = float(np.log1p(variance * cases.scatter_of_sum(shares) + beyond_linear))
        row_scatter -= own / variance if variance else 0.0  # an error in S moves ln(total) and v/2 together
    log = Estimate(np.array([-own / 2]), cases.gradients @ shares[:, None])
    margin = log.margins(model, math.sqrt(own), also=smearing(model)[1] * row_scatter)
    return total * np.exp(log.value - margin), total * np.exp(log.value + margin)
