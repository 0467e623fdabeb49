"""The columns that `exposure=` and `se=cluster()` name. The model needs them, though they are no predictors."""

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.options import Options, bracketed
from xl_linreg.inputs.sample import ColumnRequest, Sample
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.terms.names import find_column
from xl_linreg.inputs.terms.numeric import Log
from xl_linreg.model.arrays import Mask
from xl_linreg.wording import closest, figure, short


class Exposure(Log):
    """The column that y is a rate of. Its log is in the linear predictor, with a coefficient of 1.

    It is the last of an encoding's variables, so new cases give it as they give a predictor. It is in no term.
    """

    def empty_rows(self, sample: Sample) -> Mask:
        """The rows of the sheet with no exposure, in which nothing could happen."""
        column, y = self.numbers_in(sample), sample.sheet.y
        values = sample.take(column.values)
        if (wrong := (values < 0) | (values == 0) & (sample.y > 0)).any():
            at = int(wrong.argmax())
            raise InputError(
                f"{column.source.place(sample.sheet_rows(at))} is {figure(values[at])}, but an exposure must be above "
                f"0 unless it and {short(y.name)} are both 0.",
                f"Correct it, or clear the cell to leave the {y.line} out.",
                NUM,
            )
        empty: Mask = column.values == 0
        return empty


def exposure_of(sheet: Sheet, options: Options) -> Exposure | None:
    if options.exposure is None:
        return None
    at = _named_column(options.exposure, sheet, "exposure=", "that y is a rate of, such as policies or hours")
    return Exposure(at, sheet.x[at].name)


def cluster_column(sheet: Sheet, options: Options) -> int | None:
    if (name := options.se.cluster_column) is None:
        return None
    return _named_column(name, sheet, "se=cluster()", "that groups the rows, such as a person")


def other_requests(sheet: Sheet, options: Options) -> list[ColumnRequest]:
    """The columns that options need, besides the terms'."""
    clusters, exposure = cluster_column(sheet, options), exposure_of(sheet, options)
    requests = [] if clusters is None else [ColumnRequest(clusters, "categories")]
    return [*requests, exposure.request] if exposure else requests


def _named_column(name: str, sheet: Sheet, option: str, meaning: str) -> int:
    at = sheet.find(name)
    if at is not None and at == sheet.y_column:
        raise InputError(f"{option} names y itself.", f"Name the column {meaning}.")
    try:
        return find_column(name if at is None else bracketed(name), sheet, option)
    except InputError as error:
        if not any(sheet.block.headings) or closest(name, (source.name for source in sheet.x)):
            raise
        raise InputError(error.problem, "Widen the data to take in that column. It will not be a predictor.") from None
