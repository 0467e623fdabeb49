"""Is y of a kind that another method suits better?"""

from collections.abc import Iterator

import numpy as np

from xl_linreg.results.checks.advice import Advisor, sentence
from xl_linreg.results.checks.findings import Finding
from xl_linreg.wording import figure


def findings(advisor: Advisor) -> Iterator[Finding]:
    if not advisor.is_line_through_two_values:
        return
    model = advisor.model
    low, high = float(model.sample.y.min()), float(model.sample.y.max())
    predicted, rounding = model.in_y_units(model.fit.linear_predictor), 1e-9 * (high - low)
    outside = int(np.count_nonzero((predicted < low - rounding) | (predicted > high + rounding)))
    finding = f"{advisor.y_name} is only {figure(low)} or {figure(high)}, but it is fitted as an amount"
    finding += f": {outside:,} of {len(predicted):,} predictions lie outside that range." if outside else "."
    advice = sentence(advisor.method("logistic", f"use {{}}, which predicts the chance of {figure(high)}"))
    yield Finding("Warning", "Two values", finding, advice, outside)
