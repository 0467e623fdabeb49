"""Are the errors independent, or do they follow time, the calendar or a column that the model leaves out?"""

import math
from collections.abc import Iterator

import numpy as np

from xl_linreg.inputs.options import bracketed
from xl_linreg.inputs.ranges import Source
from xl_linreg.inputs.terms.calendar import are_dates
from xl_linreg.inputs.time.index import TimeIndex
from xl_linreg.inputs.time.step import months_of
from xl_linreg.inputs.values.cells import label
from xl_linreg.inputs.values.dates import from_serial_day
from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.model.fit import Scores
from xl_linreg.model.inference import diagnostics
from xl_linreg.model.ordering import first_largest
from xl_linreg.results.checks.advice import Advice, Advisor, advised, sentence
from xl_linreg.results.checks.columns import is_named_like_a_code
from xl_linreg.results.checks.findings import SIGNIFICANT, Check, Finding, Status, matters, tested
from xl_linreg.wording import short

_LARGE_WITHOUT_TIMES = 0.1
_BENDS = np.linspace(0.1, 0.9, 9)
_FEWEST_CLUSTERS = 10
_MOST_COLUMNS_TRIED = 20


def jump(advisor: Advisor, scores: Scores) -> Finding | None:
    """A new level from some time on, where that explains the errors better than a drift, a bend or their own past."""
    model, time = advisor.model, advisor.model.sample.time_index
    if time.times is None or np.isnan(times := model.sample.take(time.times)).any():
        return None
    start, test = diagnostics.best_step(scores, model.time_order, times)
    if not matters(scores, test):
        return None
    rivals = [diagnostics.autocorrelation(scores, model.time_order), diagnostics.drift(scores, model.time_order)]
    sizes = [each.size for each in (*rivals, diagnostics.curvature(scores, times, 2))]
    if test.size <= np.nanmax([*sizes, *diagnostics.gains_from_kinks(scores, times, np.quantile(times, _BENDS))]):
        return None
    name, when = bracketed(time.name), label(from_serial_day(start) if time.dates else start)
    can_search = model.estimator.maximises_likelihood
    step = sentence(advisor.add_terms(f"step({name})" if can_search else f"step({name}, {when})"))
    found, advice = f"{model.y_name} jumps to a new level from about {when}", advised(step, "Ask what changed then.")
    finding = tested(model, "Warning", Check.JUMP, f"{found}, which the model misses", advice, test)
    return finding._replace(plainly=f"{found}, and no driver explains it.")


def autocorrelation(advisor: Advisor, scores: Scores, has_groups: bool) -> Iterator[Finding]:
    model, check, time = advisor.model, Check.AUTOCORRELATION, advisor.model.sample.time_index
    if finding := _within_series(advisor, scores):
        yield finding
        return
    if time.times is None:
        if model.has_two_values:  # outcomes are often listed in blocks
            return
        steps = np.diff(model.fit.y)
        if 20 * min(np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)) < np.count_nonzero(steps):
            yield Finding("OK", check, f"Not tested, because the rows are in order of {model.y_name}.")
            return
    lagged, drift = diagnostics.corrected(
        [diagnostics.autocorrelation(scores, model.time_order), diagnostics.drift(scores, model.time_order)]
    )
    drifts = bool(diagnostics.strongest([lagged, drift]))
    test = drift if drifts else lagged
    if math.isnan(test.p):
        return
    order = "" if time.order is None else f", with the rows in order of {short(time.name)}"
    if test.p >= SIGNIFICANT:
        yield tested(model, "OK", check, f"No clear sign of autocorrelation or drift{order}", "", test)
        return
    pattern = "follow those of the row before" if test.statistic > 0 else "alternate from row to row"
    found = f"The errors {'drift from the first row to the last' if drifts else pattern}{order}"
    is_small = time.times is None and scores.variances is None and test.size < _LARGE_WITHOUT_TIMES
    if is_small or not matters(scores, test):
        yield tested(model, "Note", check, f"{found}, but only slightly", "", test)
        return
    if (has_groups or model.options.se.covariance.uses_clusters) and time.times is None:
        yield tested(model, "Note", check, f"{found}, as they would if each group's rows stand together", "", test)
        return
    is_allowed_for = model.options.se.covariance.uses_time and not drifts
    status: Status = "Note" if is_allowed_for else "Warning"
    advice = _advice_on_order(advisor, time, drifts, matters(scores, drift))
    yield tested(model, status, check, f"{found}, so they are not independent", advice, test)


def _within_series(advisor: Advisor, scores: Scores) -> Finding | None:
    """With a row for each store and month, the row before by date is another store's, which hides each one's runs."""
    model = advisor.model
    if (panel := model.sample.time_index.panel) is None:
        return None
    source, codes = model.sample.sheet.x[panel.columns[0]], model.sample.take(panel.series)
    by_row, by_series = model.time_order, model.time_order[np.argsort(codes[model.time_order], kind="stable")]
    test, rival = (diagnostics.autocorrelation(scores, order) for order in (by_series, by_row))
    if not (matters(scores, test) and test.statistic > 0.95 * abs(rival.statistic)):  # as for seasons within a Year
        return None
    found = f"The errors come in runs within each {short(source.name)}, so they are not independent"
    if model.options.se.covariance.uses_clusters:
        return tested(model, "Note", Check.AUTOCORRELATION, found, "The standard errors allow for it.", test)
    has_enough = (clusters := _codes(advisor, source)) is not None and clusters.max() >= 4
    cluster = advisor.standard_errors(f"cluster({bracketed(source.name)})") if has_enough else ""
    advice = sentence(cluster, "fit each on its own with LINFITBY and se=hac")
    return tested(model, "Warning", Check.AUTOCORRELATION, found, advice, test)


def _advice_on_order(advisor: Advisor, time: TimeIndex, drifts_most: bool, drifts: bool) -> Advice:
    uses_hac = advisor.model.options.se.covariance.uses_time
    hac = "" if uses_hac or drifts_most or time.panel else advisor.standard_errors("hac")
    if time.times is None:
        step = "add a column for the time" if drifts_most else advisor.lag_of_y()
        in_time = sentence(step, hac, lead="If the rows are in time order,")
        return advised(in_time, "If they are sorted by something else, add that as a predictor.")
    trend = _trend(advisor, time) if drifts else ""
    advice = sentence(trend or advisor.lag_of_y(), hac) or "Look for something that changed over time."
    return advised(advice, "The standard errors allow for it." if uses_hac and not drifts_most else "")


def _trend(advisor: Advisor, time: TimeIndex) -> Advice | None:
    predictors = advisor.model.encoding.predictors
    if any(each.keyword == "trend" or (each.heading == time.name and each.read_as != "dates") for each in predictors):
        return None
    days = _days(advisor, time)
    spans_months = days is not None and np.ptp(days) > 180
    return advisor.add_terms(f"trend({bracketed(time.name)})" if spans_months else bracketed(time.name))


def _days(advisor: Advisor, time: TimeIndex) -> Floats | None:
    """The date of each row in use, if a calendar term could read them all."""
    if time.times is None or not time.dates:
        return None
    days: Floats = advisor.model.sample.take(time.times)
    return days if are_dates(days, stored_as_dates=False).all() else None


def seasons(advisor: Advisor, scores: Scores) -> Iterator[Finding]:
    """A cycle must have come round twice, or its periods would only be stretches of the trend."""
    time = advisor.model.sample.time_index
    if (days := _days(advisor, time)) is None:
        return
    cycles, used = {}, {each.keyword for each in advisor.model.encoding.categorical}
    if np.ptp(days) >= 630 and "month" not in used:
        months = months_of(days) % 12
        is_quarterly = np.count_nonzero(np.bincount(months)) <= 4
        cycles["quarter" if is_quarterly else "month"] = months // 3 if is_quarterly else months
    if "weekday" not in used and np.ptp(days) >= 13 and np.median(np.diff(np.unique(days))) < 7:
        cycles["weekday"] = days.astype(np.intp) % 7
    for keyword, codes in cycles.items():
        test = diagnostics.lack_of_fit(scores, codes)
        if matters(scores, test):
            found = f"{advisor.model.y_name} rises and falls with the {keyword} in a way that the model misses"
            advice = sentence(advisor.add_terms(f"{keyword}({bracketed(time.name)})"))
            yield tested(advisor.model, "Warning", Check.SEASON, found, advice, test)


def group_findings(advisor: Advisor, scores: Scores) -> Iterator[Finding]:
    """The column of labels, such as Store, whose rows have the most alike errors.

    An Employee ID that slipped into the model as a quantity counts too: one slope does not allow for its groups.
    """
    model, sheet = advisor.model, advisor.model.sample.sheet
    if model.options.se.covariance.uses_clusters or sheet.x_omitted:
        return
    used = {*model.encoding.columns, *sheet.taken}
    unused = [source for at, source in enumerate(sheet.x) if at not in used]
    named = {each.name for each in sheet.x if is_named_like_a_code(each.name, each.column.numbers)}
    labels = [source for source in unused if source.column.codes is not None or source.name in named]
    quantities = [sheet.x[each.column] for each in model.encoding.predictors if each.is_identity]
    tried = (labels + [source for source in quantities if source.name in named])[:_MOST_COLUMNS_TRIED]
    coded = [(each.name, codes) for each in tried if (codes := _codes(advisor, each)) is not None]
    tests = diagnostics.corrected([diagnostics.likeness_within(scores, codes) for _, codes in coded])
    sizes = np.array([test.size if test.p < SIGNIFICANT / 10 else 0.0 for test in tests])
    if not (sizes >= 0.1).any():
        return
    best = first_largest(sizes)
    name, count = coded[best][0], int(coded[best][1].max()) + 1
    inflation = 1 + (model.fit.count / count - 1) * sizes[best]  # Kish's design effect
    cluster = advisor.standard_errors(f"cluster({bracketed(name)})") if count >= _FEWEST_CLUSTERS else ""
    as_term = advisor.as_category(name, coded[best][1])
    found = f"Rows with the same {short(name)} have similar errors, so they are not independent"
    status: Status = "Warning" if cluster and inflation >= 1.5 else "Note"
    yield tested(model, status, Check.GROUPS, found, sentence(cluster, as_term), tests[best])


def _codes(advisor: Advisor, source: Source) -> Ints | None:
    """Each row's group, from 0. None unless the column is filled and its values repeat."""
    column, sample = source.column, advisor.model.sample
    values = sample.take(column.numbers)
    if column.codes is not None and np.isnan(values).all():
        values = sample.take(np.where(column.codes < 0, np.nan, column.codes))
    if np.isnan(values).any():
        return None
    distinct, codes = np.unique(values, return_inverse=True)
    return codes if 1 < len(distinct) <= len(values) // 2 else None
