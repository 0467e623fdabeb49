"""Logistic regression."""

from collections.abc import Iterator

import numpy as np

from xl_linreg.inputs.terms.transform import is_flag
from xl_linreg.model.arrays import mean
from xl_linreg.model.inference import diagnostics
from xl_linreg.problem import Model
from xl_linreg.results.checks.findings import SIGNIFICANT, Check, Finding, Status, tested
from xl_linreg.results.methods.glm import GlmMethod
from xl_linreg.wording import counted, figure, listing, percent, share_near_one, short

_WEAK_AUC = 0.6
_NEARLY_PERFECT_AUC = 0.99
_LARGE_GAP = 0.05


class LogisticMethod(GlmMethod):
    r_squared_name = "McFadden's"

    @property
    def prediction(self) -> str:
        return super().prediction if self.model.has_two_values else f"the expected {self.y}"

    def explained(self) -> str:
        fit = self.model.fit
        against = "the overall rate" if fit.design.intercept else "even odds"
        return (
            f"The model removes {share_near_one(fit.r_squared)} of the uncertainty about {self.y}, "
            f"compared with {against} (McFadden's R²)."
        )

    def accuracy(self) -> list[str]:
        fit, (other, event) = self.model.fit, (short(each, 20) for each in self.model.sample.outcomes)
        if not self.model.has_two_values:
            rate = share_near_one(mean(fit.y, fit.weights))
            overall = f"Over all {fit.row_weights.sum():,.0f} trials, {self.y} is {rate}."
            miss = figure(100 * self.typical_error, 3)
            return [overall, f"The model comes within {miss} percentage points of it in half of the {self.line}s."]
        weighted = "" if fit.weights is None else ", by weight"
        rate = f"{self.y} is {event} in {share_near_one(mean(fit.y, fit.weights))} of the {self.line}s{weighted}."
        if not fit.model_df:
            return [rate]
        return [
            rate,
            f"Given one {event} and one {other}, the model picks out the {event} "
            f"{share_near_one(fit.auc)} of the time (AUC), where guessing gets 50%.",
        ]

    def remarks(self) -> list[str]:
        larger = "It is larger where the chance is near 50%, and smaller near 0% or 100%."
        return [f"Each effect is an average over the {self.line}s. {larger}"] if self.model.encoding.terms else []

    def strength(self) -> tuple[str, bool]:
        auc = self.fit.auc
        return f"the model ranks the two outcomes correctly in {percent(auc)} of pairs (AUC)", auc < _WEAK_AUC

    def relationship(self) -> Iterator[Finding]:
        yield _events(self.model)
        yield from super().relationship()

    def own_findings(self) -> Iterator[Finding]:
        if self.fit.model_df:
            yield near_separation(self.model)
            yield from _calibration(self.model)


def _events(model: Model) -> Finding:
    """The rarer outcome limits how many terms can be fitted (Peduzzi and others, 1996)."""
    fit, check = model.fit, Check.EVENTS
    counts = np.array([1 - fit.y, fit.y]) @ fit.row_weights
    rarer = int(counts[1] <= counts[0])
    each = float(counts[rarer]) / max(fit.model_df, 1)
    outcome = short(model.sample.outcomes[rarer])
    happens, rows = (f"{model.y_name} is {outcome}", "rows") if outcome else ("The rarer outcome occurs", "trials")
    size = (
        f"{happens} in {round(counts[rarer], 1):,.15g} of {round(counts.sum(), 1):,.15g} {rows}, "
        f"for {counted(fit.model_df, 'term')}"
    )
    if each >= 10:
        return Finding("OK", check, f"{size}.", "", each)
    status: Status = "Warning" if each < 5 else "Note"
    advice = "Add rows, use fewer terms, or merge small categories." if fit.model_df > 1 else "Add rows."
    finding = f"{size}. With under ten for each term, effects tend to come out too large."
    return Finding(status, check, finding, advice, each)


def near_separation(model: Model) -> Finding:
    check, fit, y, auc = Check.SEPARATION, model.fit, model.y_name, model.fit.auc
    if auc >= _NEARLY_PERFECT_AUC:
        finding = f"The predictors foretell {y} almost without fail, so the sizes of their effects rest on a few rows."
        advice = f"Check that no predictor was recorded after {y} was known. Treat odds ratios and p-values as rough."
        return Finding("Warning", check, finding, advice, auc)
    events, others = fit.row_weights * fit.y, fit.row_weights * (1 - fit.y)
    thin = [
        variable.name
        for variable, values in zip(model.encoding.variables, fit.design.variables.T)
        if is_flag(values) and values.any() and min(values @ events, values @ others) <= 2
    ]
    if thin:
        finding = f"One outcome occurs at most twice with {listing(thin, 3)}, so the effect there is rough."
        return Finding("Note", check, finding, "Merge small categories, or add rows.", auc)
    return Finding("OK", check, "The two outcomes overlap enough for the effects to be measured.", "", auc)


def _calibration(model: Model) -> Iterator[Finding]:
    check, (test, predicted, actual) = Check.CALIBRATION, diagnostics.calibration(model.fit)
    if test.p >= SIGNIFICANT:
        yield tested(model, "OK", check, "No clear gap between the predicted chances and the actual rates", "", test)
    elif test.p < SIGNIFICANT:
        event, rate = short(model.sample.outcomes[1]), percent(actual, 2)
        found = f"Where the model gives a chance of about {percent(predicted, 2)}, {model.y_name} is "
        found += f"{event} in {rate} of rows" if event else rate
        advice = "Use the chances to rank cases, but not as rates. Mend any curvature, or look for a missing predictor."
        if test.size >= _LARGE_GAP:
            yield tested(model, "Warning", check, found, advice, test)
        else:
            yield tested(model, "Note", check, f"{found}. That is the largest gap, and it is small", "", test)
