"""Is y of a kind that another method suits better?"""

from collections.abc import Iterator

import numpy as np

from xl_linreg.model.arrays import are_whole
from xl_linreg.model.estimators.glm import Poisson
from xl_linreg.model.failures import FitFailure
from xl_linreg.model.work import Budget, TooMuchWork
from xl_linreg.results.checks.advice import Advisor, advised, sentence
from xl_linreg.results.checks.findings import Check, Finding
from xl_linreg.wording import figure

_FEWEST_ROWS = 20


def findings(advisor: Advisor) -> Iterator[Finding]:
    if advisor.is_line_through_two_values:
        yield _two_values(advisor)
    elif advisor.is_plain and advisor.scores is not None:
        yield from _counts(advisor)


def _two_values(advisor: Advisor) -> Finding:
    model = advisor.model
    low, high = float(model.sample.y.min()), float(model.sample.y.max())
    predicted, rounding = model.in_y_units(model.fit.linear_predictor), 1e-9 * (high - low)
    outside = int(np.count_nonzero((predicted < low - rounding) | (predicted > high + rounding)))
    finding = f"{model.y_name} is only {figure(low)} or {figure(high)}, but it is fitted as an amount"
    finding += f": {outside:,} of {len(predicted):,} predictions lie outside that range." if outside else "."
    advice = sentence(advisor.method("logistic", f"use {{}}, which predicts the chance of {figure(high)}"))
    return Finding("Warning", Check.TWO_VALUES, finding, advice, outside)


def _counts(advisor: Advisor) -> Iterator[Finding]:
    """Whole numbers that reach down to 0 or 1 and trail off upward. Ratings and ages do not."""
    model, y = advisor.model, advisor.model.sample.y
    is_line = model.scale.is_linear and model.design.intercept and not model.encoding.lags_of_y
    if not is_line or len(y) < _FEWEST_ROWS or y.min() not in (0, 1, 2) or not are_whole(y):
        return
    if y.var() < y.mean() / 2 or np.mean((y - y.mean()) ** 3) < 0.3 * y.std() ** 3:
        return
    try:
        poisson = Poisson().fit(model.data, Budget(1.0))
    except (FitFailure, TooMuchWork):
        return
    # Each model's normal log-likelihood, with a variance that is even or in proportion to the mean (Carroll and
    # Ruppert, 1988, section 3.2).
    variances = np.log(poisson.pearson_dispersion) + poisson.linear_predictor
    gain = float(len(y) * np.log(model.fit.standard_error) - variances.sum() / 2)
    if (clear := max(3.0, 0.02 * len(y))) < -gain:
        return
    negative = int(np.count_nonzero(model.fit.linear_predictor < 0))
    finding = f"{model.y_name} looks like a count, but it is fitted as an amount"
    finding += f": {negative:,} of {len(y):,} predictions are negative." if negative else "."
    step = advisor.method("poisson", "try {}, whose predictions and ranges are never negative")
    advice = advised(sentence(step), "If the rows differ in size or length of time, add exposure=.")
    yield Finding("Warning" if gain > clear else "Note", Check.COUNTS, finding, advice, gain)
