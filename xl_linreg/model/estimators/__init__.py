"""The ways to choose coefficients: one module for each, and one line here to make it a value of `method=`."""

from xl_linreg.model.estimators.base import Estimator
from xl_linreg.model.estimators.glm import Logistic, Poisson
from xl_linreg.model.estimators.huber import Huber
from xl_linreg.model.estimators.least_squares import LEAST_SQUARES
from xl_linreg.model.estimators.penalised import Penalised
from xl_linreg.model.estimators.quantile import AnyQuantile, Quantile

ESTIMATORS: dict[str, Estimator] = {
    "least squares": LEAST_SQUARES,
    "logistic": Logistic(),
    "poisson": Poisson(),
    "huber": Huber(),
    "median": Quantile(0.5),
    "quantile": AnyQuantile(),
    "ridge": Penalised(l1_share=0.0),
    "lasso": Penalised(l1_share=1.0),
    "elastic net": Penalised(l1_share=0.5),
}
