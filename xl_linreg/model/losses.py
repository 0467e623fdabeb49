"""How predictions are scored against what happened. Lower is better."""

import math
from dataclasses import dataclass

import numpy as np

from xl_linreg.model.arrays import Floats, mean, ratio, root_mean_square

_CLEARLY_LOWER = 0.99


@dataclass(frozen=True)
class Loss:
    """A score that is the weighted mean of each row's loss."""

    name: str
    power = 1
    """It is this power of the losses that is averaged."""
    predicts_mean = True
    """The best prediction by this score is the mean, so that predictions can be added up."""
    quantile: float = 0.5
    """Or else it is this quantile."""

    @property
    def predicts_centre(self) -> bool:
        """It is the mean or the median."""
        return self.quantile == 0.5

    def of_rows(self, y: Floats, predicted: Floats) -> Floats:
        raise NotImplementedError

    def score(self, losses: Floats, weights: Floats | None) -> float:
        return mean(losses, weights) if np.isfinite(losses).all() else math.inf

    def is_clearly_lower(self, losses: Floats, others: Floats, weights: Floats | None) -> bool:
        """By 1% of the score, and by a standard error of the difference between the same rows' losses."""
        score, other = self.score(losses, weights), self.score(others, weights)
        if not math.isfinite(other) or not score < _CLEARLY_LOWER * other:
            return score < other == math.inf
        gains = (others / other) ** self.power - (losses / other) ** self.power
        return mean(gains, weights) > _standard_error_of_mean(gains, weights)

    def one_standard_error_above(self, losses: Floats, weights: Floats | None) -> float:
        """The score plus its standard error, for the one-standard-error rule (Breiman and others, 1984)."""
        score = self.score(losses, weights)
        error = _standard_error_of_mean((losses / score) ** self.power, weights) if score else 0.0
        return score * math.pow(1 + error, 1 / self.power)


class RootMeanSquare(Loss):
    """Each row's loss is held as its error and not as the square, which could overflow."""

    power = 2

    def of_rows(self, y: Floats, predicted: Floats) -> Floats:
        return y - predicted

    def score(self, losses: Floats, weights: Floats | None) -> float:
        return root_mean_square(losses, weights)


class LogLoss(Loss):
    def of_rows(self, y: Floats, predicted: Floats) -> Floats:
        event, other = (np.log(np.clip(chances, 1e-16, 1)) for chances in (predicted, 1 - predicted))
        return np.asarray(-y * event - (1 - y) * other)


class QuantileLoss(Loss):
    """The pinball loss, which the true quantile minimises: τ for each unit too low, and 1 − τ for each too high."""

    predicts_mean = False

    def of_rows(self, y: Floats, predicted: Floats) -> Floats:
        return pinball_losses(y - predicted, self.quantile)


def pinball_losses(errors: Floats, quantile: float) -> Floats:
    return np.asarray(errors * (quantile - (errors < 0)))


def area_under_curve(y: Floats, scores: Floats, weights: Floats) -> float:
    """The chance that an event scores above a non-event, with ties as half (Hanley and McNeil, 1982)."""
    _, ranks = np.unique(scores, return_inverse=True)
    events, others = np.bincount(ranks, weights * y), np.bincount(ranks, weights * (1 - y))
    return ratio(float(events @ (np.cumsum(others) - others / 2)), float(events.sum() * others.sum()))


RMSE = RootMeanSquare("RMSE")
LOG_LOSS = LogLoss("log loss")


def _standard_error_of_mean(values: Floats, weights: Floats | None) -> float:
    weighted = values if weights is None else values * weights / mean(weights)
    return float(weighted.std(ddof=1)) / math.sqrt(len(values))
