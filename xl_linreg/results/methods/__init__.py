"""What is particular to each method: its sentences, notes and checks. Nothing else asks which method a model has."""

from xl_linreg.model.estimators.base import Estimator
from xl_linreg.model.estimators.glm import Glm, Logistic
from xl_linreg.model.estimators.huber import Huber
from xl_linreg.model.estimators.least_squares import LeastSquares
from xl_linreg.model.estimators.nonnegative import NonNegative
from xl_linreg.model.estimators.penalised import Penalised
from xl_linreg.model.estimators.quantile import Quantile
from xl_linreg.model.estimators.searched import Searched
from xl_linreg.problem import Model, Problem
from xl_linreg.results.checks.findings import Finding, worst_first
from xl_linreg.results.methods import auto, base, constrained, glm, huber, least_squares, logistic, quantile

METHODS: dict[type[Estimator], type[base.Method]] = {
    LeastSquares: least_squares.LeastSquaresMethod,
    NonNegative: constrained.SignedMethod,
    Penalised: constrained.PenalisedMethod,
    Huber: huber.HuberMethod,
    Quantile: quantile.QuantileMethod,
    Logistic: logistic.LogisticMethod,
    Glm: glm.GlmMethod,
    Searched: auto.AutoMethod,
    Estimator: base.Method,
}


def method_type(problem: Problem) -> type[base.Method]:
    """An estimator with no entry takes that of its nearest base class."""
    return next(METHODS[kind] for kind in type(problem.estimator).__mro__ if kind in METHODS)


def method_of(model: Model) -> base.Method:
    return method_type(model)(model)


def findings_of(model: Model) -> list[Finding]:
    """The worst first."""
    return model.once(f"findings after {model.options.tried}", lambda: worst_first(method_of(model).findings()))
