"""The ways in which sound input can still have no fit. The layers above put them into words."""


class FitFailure(Exception):
    pass


class OutOfRange(FitFailure, OverflowError):
    """A coefficient or a sum lies beyond float64."""


class NotConverged(FitFailure):
    """An iteration did not settle. Its last value is never used."""


class OneOutcome(FitFailure):
    """y is at the same bound of its family in every row, as when no event happened."""


class Separation(FitFailure):
    """Some columns foretell without fail which rows have y at a bound, so the likelihood has no maximum."""

    def __init__(self, columns: list[int]) -> None:
        super().__init__(columns)
        self.columns = columns
