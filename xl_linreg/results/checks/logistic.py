"""Checks for a y of two values."""

from collections.abc import Iterator

import numpy as np

from xl_linreg.inputs.terms.transform import is_flag
from xl_linreg.model import diagnostics
from xl_linreg.model.diagnostics import Test
from xl_linreg.model.distributions import chi_squared_tail
from xl_linreg.model.estimators.logistic import LogisticFit
from xl_linreg.results.checks.advice import Advisor, sentence
from xl_linreg.results.checks.assumptions import graded_relationship
from xl_linreg.results.checks.findings import SIGNIFICANT, Finding, Status, tested
from xl_linreg.wording import counted, figure, listing, percent, short

_WEAK_AUC = 0.6
_NEARLY_PERFECT_AUC = 0.99
_LARGE_GAP = 0.05


def two_values(advisor: Advisor) -> Iterator[Finding]:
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


def findings(advisor: Advisor, fit: LogisticFit) -> Iterator[Finding]:
    yield _events(advisor, fit)
    if not fit.model_df:
        return
    auc = fit.own_statistic("auc")
    strength = f"the model ranks the two outcomes correctly in {percent(auc)} of pairs (AUC)"
    yield from graded_relationship(advisor.y_name, _overall_test(advisor, fit), strength, auc < _WEAK_AUC)
    yield _separation(advisor, fit, auc)
    yield from _calibration(advisor, fit)


def _overall_test(advisor: Advisor, fit: LogisticFit) -> Test:
    """The likelihood ratio where it holds, since Wald's test loses its power as the outcomes near separation."""
    if not advisor.model.options.se.covariance.is_classic:
        f, _, p = advisor.model.covariance.overall_test()
        return Test(f, p)
    statistic = max(0.0, 2 * (fit.log_likelihood - fit.null_log_likelihood))
    return Test(statistic, chi_squared_tail(statistic, fit.model_df))


def _events(advisor: Advisor, fit: LogisticFit) -> Finding:
    """The rarer outcome limits how many terms can be fitted (Peduzzi and others, 1996)."""
    counts = np.bincount(fit.y.astype(np.intp), fit.row_weights)
    rarer, check = int(counts[1] <= counts[0]), "Events per term"
    each = float(counts[rarer]) / max(fit.model_df, 1)
    size = (
        f"{advisor.y_name} is {short(advisor.model.sample.outcomes[rarer])} in {round(counts[rarer], 1):,.15g} of "
        f"{round(counts.sum(), 1):,.15g} rows, for {counted(fit.model_df, 'term')}"
    )
    if each >= 10:
        return Finding("OK", check, f"{size}.", "", each)
    status: Status = "Warning" if each < 5 else "Note"
    advice = "Add rows, use fewer terms, or merge small categories." if fit.model_df > 1 else "Add rows."
    return Finding(
        status, check, f"{size}. With under ten for each term, effects tend to come out too large.", advice, each
    )


def _separation(advisor: Advisor, fit: LogisticFit, auc: float) -> Finding:
    check, y = "Near separation", advisor.y_name
    if auc >= _NEARLY_PERFECT_AUC:
        finding = f"The predictors foretell {y} almost without fail, so the sizes of their effects rest on a few rows."
        advice = f"Check that no predictor was recorded after {y} was known. Treat odds ratios and p-values as rough."
        return Finding("Warning", check, finding, advice, auc)
    events, others = fit.row_weights * fit.y, fit.row_weights * (1 - fit.y)
    thin = [
        variable.name
        for variable, values in zip(advisor.model.encoding.variables, fit.design.variables.T)
        if is_flag(values) and values.any() and min(values @ events, values @ others) <= 2
    ]
    if thin:
        finding = f"One outcome occurs at most twice with {listing(thin, 3)}, so the effect there is rough."
        return Finding("Note", check, finding, "Merge small categories, or add rows.", auc)
    return Finding("OK", check, "The two outcomes overlap enough for the effects to be measured.", "", auc)


def _calibration(advisor: Advisor, fit: LogisticFit) -> Iterator[Finding]:
    model, check = advisor.model, "Calibration"
    test, predicted, actual = diagnostics.calibration(fit)
    if test.p >= SIGNIFICANT:
        yield tested(model, "OK", check, "No clear gap between the predicted chances and the actual rates", "", test)
    elif test.p < SIGNIFICANT:
        found = (
            f"Where the model gives a chance of about {percent(predicted, 2)}, {advisor.y_name} is "
            f"{short(model.sample.outcomes[1])} in {percent(actual, 2)} of rows"
        )
        if test.size >= _LARGE_GAP:
            advice = (
                "Use the chances to rank cases, but not as rates. Mend any curvature, or look for a missing predictor."
            )
            yield tested(model, "Warning", check, found, advice, test)
        else:
            yield tested(model, "Note", check, f"{found}. That is the largest gap, and it is small", "", test)
