"""What LINCHECK would say of rows that are not independent, asked before the options are settled."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.ranges import Rows
from xl_linreg.inputs.spec import Edit
from xl_linreg.model.diagnostics import scores_of
from xl_linreg.model.failures import FitFailure
from xl_linreg.pipeline import fit_model
from xl_linreg.results.checks import dependence
from xl_linreg.results.checks.advice import Advisor


class Dependence(NamedTuple):
    has_runs: bool = False
    """The errors follow each other in time."""
    remedies: Sequence[Edit] = ()
    """Of the checks that warn, and any for y's scale, since growth by percentages also leaves errors in runs."""


def dependence_of(y_heading: str, rows: Rows, options: str) -> Dependence:
    with suppress(InputError, FitFailure), np.errstate(all="ignore"):  # any fault is for the fit itself to report
        model = fit_model("LINCHECK", y_heading, rows, options, None)
        fit = model.fit
        if fit.rank and not fit.is_exact and fit.residuals.any() and (scores := scores_of(fit)) is not None:
            advisor = Advisor(model, scores)
            findings = dependence.findings(advisor, scores, list(dependence.group_findings(advisor, scores)))
            warnings = [each for each in findings if each.status == "Warning"]
            remedies = [edit for each in warnings for edit in each.remedies]
            has_runs = any(each.check == dependence.AUTOCORRELATION for each in warnings)
            return Dependence(has_runs, [*remedies, advisor.rescale.edit] if advisor.rescale else remedies)
    return Dependence()
