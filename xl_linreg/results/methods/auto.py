"""`model=auto`."""

import math
from collections.abc import Iterator

from xl_linreg.model.arrays import Floats, mean
from xl_linreg.model.design import Data, Design
from xl_linreg.model.estimators.least_squares import LeastSquaresFit, least_squares
from xl_linreg.model.importance.least_squares import Triangle, r_squared_parts
from xl_linreg.model.importance.shapley import Parts
from xl_linreg.model.losses import RMSE, Loss
from xl_linreg.model.work import Budget
from xl_linreg.problem import Model
from xl_linreg.results.checks import relationship, unusual_rows
from xl_linreg.results.checks.findings import Finding
from xl_linreg.results.methods.base import Method
from xl_linreg.results.methods.logistic import near_separation
from xl_linreg.wording import counted, figure, joined, listing, share_near_one

_SHARE_MARGIN = 0.01  # a quarter of the usual work. Which terms the search kept moves the shares by more than this


def describe_choice(model: Model) -> str:
    """What `model=auto` chose and why, in a line. Empty for a model that was named."""
    if (choice := model.choice) is None:
        return ""
    error = f"On rows held back its {model.estimator.loss.name} is {figure(choice.error, 3)}"
    if choice.is_plain:
        if math.isnan(choice.error):
            return "model=auto kept the plain model."
        return f"model=auto kept the plain model, since no other clearly predicts better. {error}."
    encoding = model.encoding
    used = {predictor.column for predictor in encoding.predictors if not predictor.reads_y}
    kinks = sum(predictor.keyword == "kink" for predictor in encoding.predictors)
    products = sum(len(term.factors) > 1 for term in encoding.terms)
    parts = [
        f"the {model.scale.name} scale" * model.scale.is_relative,
        f"{len(used):,} of {counted(len(encoding.columns), 'column')}",
        counted(kinks, "kink") * bool(kinks),
        counted(products, "interaction") * bool(products),
    ]
    against = "" if math.isnan(choice.plain_error) else f", against {figure(choice.plain_error, 3)} for the plain model"
    chosen = f"model=auto chose {listing(list(filter(None, parts)), 4)}."
    return joined(chosen, "" if math.isnan(choice.error) else f"{error}{against}.")


class AutoMethod(Method):
    @property
    def subject(self) -> str:
        return f"{self.prediction} is on average"

    def why_no_interval(self) -> str:
        return "model=auto gives no intervals of this kind."

    def explained(self) -> str:
        share = share_near_one(self.fit.r_squared)
        if self.model.family.is_chance:
            return f"The model removes {share} of the uncertainty about {self.y} (McFadden's R²)."
        return f"The model explains {share} of the variation in {self.y} (R²)."

    def accuracy(self) -> list[str]:
        return [describe_choice(self.model)]

    def comparison_remarks(self, errors: Floats, weights: Floats | None, ranked_by: Loss) -> Iterator[str]:
        yield "The whole search is repeated without each row that is held back."

    def stand_in(self, design: Design) -> LeastSquaresFit:
        fit = self.fit
        return least_squares(Data(design, fit.linear_predictor - fit.data.offset.of(fit.design.variables), fit.weights))

    def parts(self, stand_in: LeastSquaresFit, triangle: Triangle) -> Parts:
        """The stand-in is of the linear predictor, so its parts add up to 1."""
        parts = r_squared_parts(triangle, Budget(), _SHARE_MARGIN)
        return parts._replace(values=parts.values * self.fit.r_squared)

    def relationship(self) -> Iterator[Finding]:
        model, fit = self.model, self.fit
        assert model.choice is not None
        if model.family.is_chance:
            rate = mean(fit.y, fit.weights)
            explained = 1 + model.choice.error / (rate * math.log(rate) + (1 - rate) * math.log1p(-rate))
            yield from relationship.by_share_explained(self.y, explained)
        elif model.estimator.loss == RMSE and (model.scale.is_linear or not model.family.is_additive):
            yield from relationship.by_held_out_error(model, model.choice.error)

    def _of_the_errors(self) -> Iterator[Finding]:
        """The search has followed any curve, and its ranges assume nothing of the errors' spread or shape."""
        if self.model.family.is_additive:
            yield from unusual_rows.far_from_the_fit(self.model, rescale=None)  # it has compared the scales
        elif self.model.has_two_values and self.model.encoding.terms:
            found = near_separation(self.model)
            yield from [found] if found.status == "Warning" else ()  # shrinkage sees to a thin category
