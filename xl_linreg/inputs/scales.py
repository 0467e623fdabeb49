"""The scale on which y is modelled: as it is, as its log, or through the link of its family."""

import math

import numpy as np

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.options import Options
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.terms.numeric import refuse_non_positive
from xl_linreg.model import families
from xl_linreg.model.arrays import Floats, logistic
from xl_linreg.model.fit import Fit
from xl_linreg.wording import figure, percent, share_near_one, short


class Scale:
    """The identity, on which the linear predictor η is the prediction. The other scales override it."""

    link = families.IDENTITY
    name = ""
    """Completes "on the ... scale". Empty for y's own."""
    is_relative = False
    """A change in η is a percentage change in y."""
    effects_differ_by_row = False
    """The same change in η reads as a different effect in each row, so an effect is an average over the rows."""
    effect_unit = ""
    """Follows `effect`."""

    def response(self, sample: Sample) -> Floats:
        """What the estimator is given as y."""
        return sample.y

    def forward(self, value: float) -> float:
        """η for a value in y's units. NaN if no prediction can have that value."""
        with np.errstate(all="ignore"):
            eta = float(self.link.forward(np.asarray(value)))
        return eta if math.isfinite(eta) else math.nan

    def inverse(self, eta: Floats) -> Floats:
        return self.link.inverse(eta)

    def slope(self, eta: Floats) -> Floats:
        """Of `inverse`."""
        return self.link.slope(eta)

    @property
    def is_linear(self) -> bool:
        return self.link is families.IDENTITY

    def formula(self, eta: str) -> str:
        """`inverse` in Excel's functions."""
        return eta

    def response_name(self, sample: Sample) -> str:
        """The left side of the equation."""
        return sample.sheet.y.name

    def remark(self, sample: Sample) -> str:
        """What a reader of the coefficients must know."""
        return ""

    def errors(self, sample: Sample, fit: Fit) -> Floats:
        """Each row's y less its prediction, in y's own units."""
        return fit.residuals

    def log_jacobian(self, sample: Sample) -> float:
        """Added to the log-likelihood, it gives that of y itself, so that models on different scales compare."""
        return 0.0

    def effect(self, change: float, more_digits: int = 0) -> str:
        """The size of a change in η (or in y, where effects differ by row), as a reader would say it of y."""
        return figure(abs(change), 4 + more_digits)

    def level(self, eta: float, digits: int = 4) -> str:
        """The prediction for η, in a sentence."""
        return figure(float(self.inverse(np.asarray(eta))), digits)


class LogLinkScale(Scale):
    """y stays as it is: it is its mean whose log is modelled, so a prediction is a mean."""

    link = families.LOG
    name = "log"
    is_relative = True

    def formula(self, eta: str) -> str:
        return f"EXP({eta})"

    def response_name(self, sample: Sample) -> str:
        return f"ln(mean {sample.sheet.y.name})"

    def effect(self, change: float, more_digits: int = 0) -> str:
        return percent(abs(float(np.expm1(change))), 3 + more_digits)


class LogScale(LogLinkScale):
    """`log=y`: the line is fitted to the log of each y."""

    def response(self, sample: Sample) -> Floats:
        refuse_non_positive(sample.y, sample.sheet.y, sample)
        return np.log(sample.y)

    def response_name(self, sample: Sample) -> str:
        return f"ln({sample.sheet.y.name})"

    def remark(self, sample: Sample) -> str:
        return f"On the log scale: the model is of {short(self.response_name(sample))}."

    def errors(self, sample: Sample, fit: Fit) -> Floats:
        return sample.y * -np.expm1(-fit.residuals)

    def log_jacobian(self, sample: Sample) -> float:
        return -float(np.log(sample.y).sum())


class LogitScale(Scale):
    """y stays 0 or 1, or a share: it is its chance that the scale transforms."""

    link = families.LOGIT
    name = "log-odds"
    effects_differ_by_row = True
    effect_unit = " percentage points"

    def formula(self, eta: str) -> str:
        return f"1/(1+EXP(MIN(700,-({eta}))))"  # EXP gives #NUM! above 709

    def response_name(self, sample: Sample) -> str:
        return f"log-odds({': '.join(filter(None, [sample.sheet.y.name, sample.outcomes[1]]))})"

    def remark(self, sample: Sample) -> str:
        other, event = map(short, sample.outcomes)
        if not event:
            return f"{short(sample.sheet.y.name)} is a share of the trials that weights counts."
        return f"The model is of the chance that {short(sample.sheet.y.name)} is {event}, not {other}."

    def effect(self, change: float, more_digits: int = 0) -> str:
        return figure(100 * abs(change), 3 + more_digits)

    def level(self, eta: float, digits: int = 4) -> str:
        return share_near_one(float(logistic(np.asarray(eta))))


IDENTITY, LOG, LOG_OF_MEAN, LOGIT = Scale(), LogScale(), LogLinkScale(), LogitScale()
_OF_LINK = {scale.link: scale for scale in (IDENTITY, LOG_OF_MEAN, LOGIT)}


def scale_for(options: Options) -> Scale:
    return LOG if options.log in ("y", "both") else _OF_LINK[options.method.family.link]


def fixed_intercept_on(scale: Scale, options: Options) -> float:
    if options.fixed_intercept is None:
        return 0.0
    if math.isnan(value := scale.forward(options.fixed_intercept)):
        raise InputError(
            f"The fixed intercept {figure(options.fixed_intercept)} has no value on the {scale.name} scale.",
            "Give it in y's own units, above 0.",
            NUM,
        )
    return value
