"""Which rows are used, are they enough, and are they like those that are left out?"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from xl_linreg.inputs.reasons import Cause, Reason
from xl_linreg.inputs.spec import SetOption
from xl_linreg.inputs.terms.transform import is_flag
from xl_linreg.inputs.values.cells import label
from xl_linreg.inputs.values.columns import Categories
from xl_linreg.inputs.values.suspects import find_missing_codes
from xl_linreg.model.arrays import Floats, Ints, are_whole, mean
from xl_linreg.model.inference import diagnostics
from xl_linreg.problem import Model
from xl_linreg.results.checks.advice import Advice, Advisor, sentence
from xl_linreg.results.checks.findings import SIGNIFICANT, Check, Finding, Status
from xl_linreg.wording import counted, figure, joined, listing, percent, short

_FEWEST_SPARE_ROWS = 5
_ROWS_PER_TERM = 10
_SEVERAL = 5


def findings(advisor: Advisor) -> Iterator[Finding]:
    model, sample = advisor.model, advisor.model.sample
    gaps = lost_to_gaps(model)
    yield _left_out(advisor, gaps)
    yield from _lost_categories(advisor, gaps)
    if_data = f"If that is data, add headings= with the number of {sample.sheet.y.line}s above it."
    yield from (Finding("Note", Check.HEADINGS, remark, if_data) for remark in sample.sheet.heading_remarks())
    yield from islice(_missing_codes(advisor.model), 5)
    if model.is_lognormal:
        finding = f"The checks are on the {model.scale.name} scale: the model is of {short(model.response_name)}."
        yield Finding("Note", Check.SCALE, finding)
    if not model.family.is_chance:
        yield _enough_rows(advisor)
    if model.family.is_additive:
        yield from _zeros(advisor)


def lost_to_gaps(model: Model) -> dict[str, Ints]:
    """For each predictor, the rows with a y that its gaps cost. Gaps in y are often a filter, so they do not count."""
    left_out = model.sample.left_out
    reasons = {each.heading: Reason(Cause.GAP, each.heading) for each in model.encoding.predictors if not each.reads_y}
    return {name: left_out[reason] for name, reason in reasons.items() if reason in left_out}


def _keep(advisor: Advisor, heading: str) -> Advice | None:
    """Nothing can stand in for the date of a calendar term."""
    sample = advisor.model.sample
    is_date = any(sample.sheet.x[at].name == heading for at in sample.calendar_columns)
    keep = advisor.remedy(SetOption("gaps", "keep"), "add gaps=keep to use those rows")
    return None if is_date or advisor.model.options.gaps == "keep" else keep


def _missing_codes(model: Model) -> Iterator[Finding]:
    for column in model.sample.amounts():
        source, values = column.source, model.sample.take(column.values)
        for code in find_missing_codes(values):
            rows = int(np.count_nonzero(values == code))
            finding = (
                f"{short(source.name)} is {label(code)} in {counted(rows, source.line)}, far outside its other values."
            )
            advice = f'If that means no value, add "missing={label(code)}" to the options.'
            yield Finding("Problem", Check.MISSING_CODE, finding, advice, rows)


def _left_out(advisor: Advisor, gaps: dict[str, Ints]) -> Finding:
    model, sample, check = advisor.model, advisor.model.sample, Check.LEFT_OUT
    line, used, count = sample.sheet.y.line, len(sample.y), sample.left_out_count
    if not sample.left_out:
        return Finding("OK", check, f"None: {counted(used, line)} used.", "", 0)
    longest_lag = max((each.delay for each in model.encoding.predictors), default=0)
    if count <= longest_lag and all(reason.cause is Cause.NO_EARLIER for reason in sample.left_out):
        finding = f"Only the {counted(count, line)} that a lag needs to start: {used:,} used."
        return Finding("OK", check, finding, "", count)
    if not gaps:
        has_blanks = any(reason.cause is Cause.GAP for reason in sample.left_out)
        fill_in = f"Fill in any {line} that should count." if has_blanks else ""
        return Finding("Note", check, sample.describe_left_out(), fill_in, count)

    names = sorted(gaps, key=lambda name: -len(gaps[name]))
    lost = sample.all_y.values[np.concatenate(list(gaps.values()))]
    difference = _difference(advisor, lost)
    is_many = len(lost) > used or len(lost) >= max(_SEVERAL, (len(lost) + used) / 10)
    keep = _keep(advisor, names[0])
    if not is_many and not difference:
        return Finding("Note", check, sample.describe_left_out(), sentence("fill in the gaps", keep), count)
    finding = f"{listing(names, 2, 'or')} is missing in {counted(len(lost), line)}, so the fit uses only {used:,}."
    is_main_cause = len(gaps[names[0]]) >= len(lost) / 2 and len(model.encoding.columns) > 1
    advice = sentence(keep, f"fill in {short(names[0])}", advisor.leave_out(names[0]) if is_main_cause else "")
    plainly = f"{counted(count, line)} could not be used, and may differ from the rest."
    return Finding("Warning", check, joined(finding, difference), advice, count, plainly=plainly)


def _difference(advisor: Advisor, lost: Floats) -> str:
    """A sentence, if the rows that are lost differ in y, and are enough of the whole for that to matter."""
    model, kept = advisor.model, advisor.model.sample.y
    if len(lost) < max(3, len(kept) / 50) or len(kept) < 2:
        return ""
    test = diagnostics.difference_of_means(lost, kept)
    if not (test.p < SIGNIFICANT and test.size >= 0.2):
        return ""
    if model.has_two_values:
        event = f"{model.y_name} is {short(model.sample.outcomes[1])}"
        return f"They differ: {event} in {percent(mean(lost))} of them, against {percent(mean(kept))}."
    return f"They differ: {model.y_name} averages {figure(mean(lost))} there, against {figure(mean(kept))}."


def _lost_categories(advisor: Advisor, gaps: dict[str, Ints]) -> Iterator[Finding]:
    """Values of a category, or of a 0/1 flag, all of whose rows have a gap in another column."""
    if not gaps:
        return
    sample = advisor.model.sample
    lost_rows = np.concatenate(list(gaps.values()))
    causes = np.repeat(list(gaps), [len(rows) for rows in gaps.values()])
    losses = []
    for key in advisor.model.encoding.keys:
        column = sample.columns[key]
        if isinstance(column, Categories):
            codes, labels = column.codes, list(map(label, column.cells))
        elif is_flag(column.values[~np.isnan(column.values)]):
            codes, labels = np.nan_to_num(column.values, nan=-1).astype(np.intp), ["0", "1"]
        else:
            continue
        present = np.unique(sample.take(codes))
        is_lost = (codes[lost_rows] >= 0) & ~np.isin(codes[lost_rows], present)
        if count := int(np.count_nonzero(is_lost)):
            values = listing([labels[code] for code in np.unique(codes[lost_rows[is_lost]])], 3, "or", longest=24)
            blamed = list(dict.fromkeys(causes[is_lost].tolist()))
            finding = (
                f"Every row where {short(column.source.name)} is {values} is left out ({counted(count, 'row')} with no "
                f"{listing(blamed, 2, 'or')}), so the model can say nothing about such cases."
            )
            status: Status = "Warning" if len(present) == 1 or count >= len(sample.y) / 100 else "Note"
            advice = sentence(_keep(advisor, blamed[0]), f"fill in {short(blamed[0])}")
            losses.append(Finding(status, Check.CATEGORY_LOST, finding, advice, count))
    yield from sorted(losses, key=lambda each: -each.statistic)[:3]


def _enough_rows(advisor: Advisor) -> Finding:
    model, fit, check = advisor.model, advisor.model.fit, Check.ENOUGH_ROWS
    coefficients = fit.rank if model.estimator.needs_full_rank else len(fit.design.monomials)
    size = f"{counted(fit.count, 'row')} for {counted(coefficients, 'coefficient')}"
    enough = Finding("OK", check, f"There are {size}.", "", fit.count)
    too_few = Finding("Warning", check, f"Too few rows: with {size}, the fit is easily chance.", "Add rows.", fit.count)
    if not model.estimator.needs_full_rank:
        return too_few if fit.count < _ROWS_PER_TERM else enough
    can_shrink = advisor.is_plain and len(model.encoding.columns) >= _SEVERAL
    lasso = advisor.method("lasso", "let {} choose among them") if can_shrink else ""
    advice = sentence("add rows", "use fewer terms" if fit.model_df > 1 else "", lasso)
    if not fit.residual_df:
        return Finding("Problem", check, f"Too few rows: with {size}, any data would fit exactly.", advice, fit.count)
    if fit.residual_df < max(_FEWEST_SPARE_ROWS, fit.model_df):
        return too_few._replace(advice=advice)
    if fit.count < _ROWS_PER_TERM * fit.model_df:
        finding = f"With {size}, the other checks can miss a fault. Ten rows a term is a common guide."
        return Finding("Note", check, finding, advice, fit.count)
    return enough


def _zeros(advisor: Advisor) -> Iterator[Finding]:
    y = advisor.model.sample.y
    zeros = int(np.count_nonzero(y == 0))
    if max(3, len(y) // 10) <= zeros < len(y) and not advisor.is_line_through_two_values:
        # Among small counts, zeros are ordinary.
        status: Status = "Note" if are_whole(y) and np.abs(y[y != 0]).min() == 1 else "Warning"
        finding = f"{advisor.model.y_name} is exactly 0 in {zeros:,} of {len(y):,} rows, taken as data."
        advice = 'If they stand for missing or filtered rows, clear them, or filter with IF(test, y, "").'
        yield Finding(status, Check.ZEROS, finding, advice, zeros)
