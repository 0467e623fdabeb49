"""The sample for a set of terms. Gaps are filled and lags are taken first, and only then are rows left out."""

from collections.abc import Sequence

import numpy as np

from xl_linreg.inputs.options import Options
from xl_linreg.inputs.reasons import Cause, Reason
from xl_linreg.inputs.sample import ColumnRequest, Sample, read_sample
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.terms.gaps import refuse_empty_columns, with_gaps_filled
from xl_linreg.inputs.terms.lags import SeriesTransform
from xl_linreg.inputs.terms.named_columns import exposure_of, other_requests
from xl_linreg.inputs.terms.names import Y_COLUMN
from xl_linreg.inputs.terms.parser import Expression, column_requests
from xl_linreg.inputs.terms.series import on_a_timeline
from xl_linreg.model.arrays import Mask


def sample_for(
    sheet: Sheet, expressions: Sequence[Expression], options: Options, also: Sequence[ColumnRequest] = ()
) -> Sample:
    """The rows that have everything that these terms and options need."""
    requests = column_requests(expressions)
    if options.gaps == "keep":
        requests = [each._replace(allows_gaps=each.read_as != "dates") for each in requests]
    sample = read_sample(sheet, [*requests, *also, *other_requests(sheet, options)], options)
    if exposure := exposure_of(sheet, options):
        sample = _without(sample, exposure.empty_rows(sample), Reason(Cause.ZERO_EXPOSURE))
    if options.gaps == "keep" and len(sample.y):
        if not options.is_auto:  # which leaves such a column out
            refuse_empty_columns(sample)
        sample = with_gaps_filled(sample)
    looking_back = [each for term in expressions for each, _ in term.factors if isinstance(each, SeriesTransform)]
    return _looking_back(sample, looking_back) if looking_back and len(sample.y) else sample


def _looking_back(sample: Sample, transforms: Sequence[SeriesTransform]) -> Sample:
    sample = on_a_timeline(sample, allows_skips=all(each.delay for each in transforms))
    if any(transform.reads_y for transform in transforms):
        sample = sample._replace(columns={**sample.columns, (Y_COLUMN, False): sample.all_y})
    for transform in dict.fromkeys(transforms):
        sample = _without(sample, transform.unknown_rows(sample), Reason(Cause.NO_EARLIER, transform.heading))
    return sample


def _without(sample: Sample, unwanted: Mask, reason: Reason) -> Sample:
    rows = sample.take(np.arange(len(unwanted)))
    kept = ~unwanted[rows]
    if kept.all():
        return sample
    left_out = np.union1d(sample.left_out.get(reason, rows[:0]), rows[~kept])
    return sample.only(np.flatnonzero(kept))._replace(left_out={**sample.left_out, reason: left_out})
