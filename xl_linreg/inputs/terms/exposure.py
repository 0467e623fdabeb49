"""`exposure=`: the column that y is a rate of. Its log is in the linear predictor, with a coefficient of 1."""

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.options import Options
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.terms.numeric import Log
from xl_linreg.inputs.terms.parser import named_column
from xl_linreg.model.arrays import Mask
from xl_linreg.wording import figure, short


class Exposure(Log):
    """It is the last of an encoding's variables, so new cases give it as they give a predictor. It is in no term."""

    is_part_of_curve = False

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
    at = named_column(options.exposure, sheet, "exposure=", "that y is a rate of, such as policies or hours")
    return Exposure(at, sheet.x[at].name)
