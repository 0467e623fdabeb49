"""The interface of an estimator."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.model.design import Data
from xl_linreg.model.families import ADDITIVE, Family
from xl_linreg.model.fit import Fit
from xl_linreg.model.losses import RMSE, Loss
from xl_linreg.model.work import Budget

FOLDS = 10


@dataclass(frozen=True)
class Estimator:
    """A way to choose coefficients. A new one needs `name`, `fit` and `cost`; the rest have defaults."""

    family: ClassVar[Family] = ADDITIVE
    has_inference: ClassVar[bool] = False
    """There are standard errors, p-values and intervals. Its `Fit` must then define `sigma`, and `scores` for `se=`."""
    maximises_likelihood: ClassVar[bool] = False
    """It is its family's own fit, with no loss, penalty or constraint besides."""
    needs_full_rank: ClassVar[bool] = True
    """There must be at least as many rows as coefficients."""
    takes_penalty: ClassVar[bool] = False
    takes_signs: ClassVar[bool] = False
    """`penalty=` and `positive=` apply to it."""
    solves_normal_equations: ClassVar[bool] = False
    """Its fit is their solution and no more, so many groups or windows can be solved at once."""

    @property
    def name(self) -> str:
        """As `method=` spells it."""
        raise NotImplementedError

    @property
    def option(self) -> str:
        """The option that asks for it."""
        return f"method={self.name}"

    @property
    def description(self) -> str:
        """The sentence that opens LINFIT's first note."""
        return f"Fitted by {self.name}."

    @property
    def loss(self) -> Loss:
        """The score that suits its predictions."""
        return RMSE

    def with_argument(self, argument: float | None) -> "Estimator":
        """For a name with a number, as in quantile(90%). Raises ValueError with advice if the number does not suit."""
        if argument is not None:
            raise ValueError(f"Write {self.name} with nothing after it.")
        return self

    def cost(self, rows: int, columns: int) -> float:
        """The work of a usual fit of this size, in the units of `Budget`."""
        raise NotImplementedError

    def validation_cost(self, rows: int, columns: int, in_time_order: bool) -> float:
        """The work of a fit and of predicting its held-out rows: in ten folds, or each row of the later half."""
        return self.cost(rows, columns) * (1 + (rows // 2 if in_time_order else FOLDS))

    def fit(self, data: Data, budget: Budget) -> Fit:
        """Raises a FitFailure if there is no answer, and TooMuchWork if the budget runs out."""
        raise NotImplementedError

    def predict_without(self, fit: Fit, rows: Ints, budget: Budget) -> Floats | None:
        """A fast path to the predictions of these rows from the others. None if they need a fresh fit."""
        return None

    def predict_one_step_ahead(self, data: Data, rows: range, budget: Budget) -> Floats:
        """Predict each of these rows from all the rows above it."""
        budget.require(len(rows) * self.cost(rows.start, len(data.design.monomials)))
        fits = (self.fit(data.rows(slice(row)), budget) for row in rows)
        return np.concatenate([fit.predict(data.design.variables[[row]]) for row, fit in zip(rows, fits)])
