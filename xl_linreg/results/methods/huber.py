"""Huber's method."""

from collections.abc import Iterator

import numpy as np

from xl_linreg.model.estimators.huber import HuberFit
from xl_linreg.results.checks import unusual_rows
from xl_linreg.results.checks.findings import Finding
from xl_linreg.results.methods.least_squares import LineMethod
from xl_linreg.wording import counted


class HuberMethod(LineMethod):
    fit: HuberFit
    centre = "typically"

    def explained(self) -> str:
        if self.model.fit.r_squared < 0:
            return f"With the outliers counted in full, the model explains none of the variation in {self.y} (R² < 0)."
        return f"{super().explained()} That counts the outliers in full."

    def accuracy(self) -> list[str]:
        count = int(np.count_nonzero(self.fit.robustness_weights < 1))
        outliers = f"Huber's method gave less weight to {counted(count, self.line)} far from the fit"
        return [*super().accuracy(), f"{outliers}, so that outliers do not steer it." if count else ""]

    def unusual_rows(self) -> Iterator[Finding]:
        yield unusual_rows.weighted_down(self.advisor, self.fit.robustness_weights)
        yield from unusual_rows.far_predictors(self.model)
