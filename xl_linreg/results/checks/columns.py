"""Predictors that overlap, and numbers that may be labels."""

import math
import re
import unicodedata
from collections.abc import Iterator

import numpy as np

from xl_linreg.inputs.terms.transform import is_flag
from xl_linreg.inputs.values.cells import label
from xl_linreg.inputs.values.columns import Categories
from xl_linreg.model.arrays import Floats, Ints, are_whole
from xl_linreg.model.design import Data, Design
from xl_linreg.model.estimators.least_squares import least_squares
from xl_linreg.model.fit import Scores
from xl_linreg.model.inference import diagnostics, influence
from xl_linreg.model.inference.diagnostics import Test
from xl_linreg.problem import Model
from xl_linreg.results.checks.advice import Advisor, advised, sentence
from xl_linreg.results.checks.findings import SIGNIFICANT, Check, Finding, matters, tested
from xl_linreg.results.checks.rows import lost_to_gaps
from xl_linreg.wording import figure, listing, quoted, short

_CODE_WORD = re.compile(
    r"\b(?:id|code|zip|zipcode|postcode|zone|region|type|category|class|group|store|branch|dept|department|sku|segment"
    r"|subject|district|firm|school|customer)$"
)
_SERIAL_WORD = re.compile(r"(?:\b(?:id|no|nr|number|ref)|#)$")
_QUANTITY_WORD = re.compile(r"\b(?:per|in|of|at|to|years|count|total|num)\b")  # as in "Years at store"
_PLURAL = re.compile(r"[^su]s$")  # Fireplaces is a count, but Class and Status are not
_CALENDAR_WORD = re.compile(r"\b(?:hour|hr|day|weekday|month|mo|quarter|qtr|season|year|yr)\b")
_IF_LABELS = "If its numbers are only labels,"
_MOST_YEARS_OF_SCHOOL = 25
_SOME_INFLATION = 2
"""Half of a predictor's variance is then shared: a correlation of 0.7, from which LINDRIVERS speaks of overlap."""
_HIGH_INFLATION = 10


def findings(advisor: Advisor) -> Iterator[Finding]:
    for check in (_redundant, _overlap, _codes, _near_duplicates):
        yield from check(advisor)


def _near_duplicates(advisor: Advisor) -> Iterator[Finding]:
    """Values of a category that differ only by a final full stop or by full-width letters."""
    for column in advisor.model.sample.columns.values():
        if not isinstance(column, Categories):
            continue
        seen: dict[str, object] = {}
        for key, cell in zip(column.keys, column.cells):
            if (twin := seen.setdefault(unicodedata.normalize("NFKC", key).rstrip(".。 "), cell)) is not cell:
                both = f"{quoted(label(twin))} and {quoted(label(cell))}"
                finding = f"{short(column.source.name)} has both {both}, which count as two categories."
                yield Finding("Warning", Check.SPELLING, finding, "If they are one, spell them alike.")
                break


def _words(heading: str) -> str:
    """StoreID, store_id and Store.Id are all "store id"."""
    return " ".join(re.sub(r"[_.]|(?<=[a-z])(?=[A-Z])", " ", heading).lower().split())


def is_named_like_a_code(heading: str, values: Floats) -> bool:
    words = _words(heading)
    if words == "school" and len(values := values[~np.isnan(values)]) and values.max() <= _MOST_YEARS_OF_SCHOOL:
        return bool(values.std() > 0.8 * np.unique(values).std())  # years bunch in the middle, as labels do not
    return bool(_CODE_WORD.search(words)) and not _QUANTITY_WORD.search(words)


def _redundant(advisor: Advisor) -> Iterator[Finding]:
    """A whole term can be removed. One value of a category, or the marker of a gap, cannot and does no harm."""
    model, redundant = advisor.model, advisor.model.fit.redundant
    removable, harmless = [], []
    for term in model.encoding.terms:
        columns = [column for column in term.columns if column in redundant]
        is_marker = any(each.marks_gaps for each, _ in term.factors)
        if columns and len(columns) == len(term.columns) and not is_marker:
            removable.append(term)
        else:
            harmless += columns
    for term in removable[:5]:
        column, (predictor, power) = term.columns[0], term.factors[0]
        name, why = short(model.encoding.names[column]), model.why_redundant(column)
        if lost_to_gaps(model) and not np.ptp(model.design.column(column)):
            finding = f"{name} does not vary in the rows that are used, so it has no coefficient."
            yield Finding("Note", Check.COLLINEARITY, finding, "See which rows are left out.")
            continue
        is_plain = len(term.factors) == power == 1 and term.name == predictor.heading
        step = advisor.leave_out(predictor.heading) if is_plain and len(model.encoding.terms) > 1 else "remove it"
        advice = sentence(step, lead="It adds nothing to the other terms:")
        yield Finding("Warning", Check.COLLINEARITY, f"{name} {why}, so it has no coefficient.", advice)
    if harmless:
        names = listing([model.encoding.names[column] for column in harmless], 3)
        finding = f"Other terms already say all that is in {names}, so there is no coefficient for that."
        yield Finding("Note", Check.COLLINEARITY, finding, "Predictions are not affected.", len(harmless))


def _inflation(model: Model) -> dict[int, float]:
    """The VIF of each numeric variable. Powers, products and kinks overlap by design, and are omitted."""
    fit, variables, numeric = model.fit, model.encoding.fitted_variables, model.encoding.numeric
    smooth = (at for at, each in numeric.items() if not (each.uses_other_rows or each.is_flag(model.sample)))
    curves = {at: numeric[at].column for at in smooth}
    first_of = {column: at for at, column in reversed(curves.items())}
    kept = [at for at in range(len(variables)) if at not in curves or first_of[curves[at]] == at]
    columns = {each.column for each, _ in variables if not each.reads_y}
    if not numeric or len(columns) < 2 or len(kept) >= fit.count - 1:
        return {}
    linear = ((), *((place,) for place in range(len(kept))))
    if linear != fit.design.monomials:
        values = fit.design.variables if len(kept) == len(model.encoding.variables) else fit.design.variables[:, kept]
        fit = least_squares(Data(Design(values, linear), fit.y, fit.weights))
    factors = zip(kept, influence.variance_inflation(fit)[1:].tolist())
    return {at: each for at, each in factors if at in numeric and not numeric[at].marks_gaps and not math.isnan(each)}


def _overlap(advisor: Advisor) -> Iterator[Finding]:
    model, check = advisor.model, Check.COLLINEARITY
    if not (inflation := _inflation(model)):
        return
    worst = max(inflation.values())
    high = [at for at, factor in inflation.items() if factor > _HIGH_INFLATION * (1 + 1e-9)]
    if not high:
        if not model.fit.redundant:
            how = "overlap little" if worst < _SOME_INFLATION else "overlap, but can still be told apart"
            yield Finding("OK", check, f"The predictors {how} (VIF up to {figure(worst, 3)}).", "", worst)
        return
    names = listing([model.encoding.variables[at].name for at in high], 3)
    found = f"{names} can nearly be worked out from the other predictors (VIF up to {figure(worst, 3)})"
    columns = [model.design.monomials.index((at,)) for at in high]
    if advisor.under_overlap:
        effect, advice = advisor.under_overlap
        yield Finding("Note", check, f"{found}, so {effect}.", advice, worst)
    elif model.has_tests and (model.estimates().p[columns] < SIGNIFICANT).all():
        yield Finding("Note", check, f"{found}, but there are enough rows to tell their effects apart.", "", worst)
    else:
        can_shrink = advisor.is_plain and not advisor.is_line_through_two_values
        ridge = advisor.method("ridge", "steady them with {}") if can_shrink else ""
        steps = sentence("to read the coefficients, drop or combine the overlapping predictors", ridge)
        finding = f"{found}, so the separate effects are uncertain."
        yield Finding("Warning", check, finding, advised("Predictions are still sound.", steps), worst)


def _codes(advisor: Advisor) -> Iterator[Finding]:
    design = advisor.model.design
    powered = {monomial[0] for monomial in design.monomials if len(monomial) > 1}
    for at, predictor in advisor.model.encoding.numeric.items():
        values = design.variables[:, at]
        if predictor.is_identity and at not in powered and are_whole(values) and not is_flag(values):
            yield from _code(advisor, at, values)


def _code(advisor: Advisor, at: int, values: Floats) -> Iterator[Finding]:
    """Whole numbers may be labels by their heading, or because their effects jump up and down.

    Effects that only bend, as those of years of education do, are the curvature check's to find.
    """
    model, scores, predictor = advisor.model, advisor.scores, advisor.model.encoding.variables[at].predictor
    heading = predictor.heading
    name, words = short(heading), _words(heading)
    by_heading = f"{name} is used as a quantity, but its heading suggests a code."
    if _SERIAL_WORD.search(words) and len(np.unique(values)) == len(values):
        yield Finding("Note", Check.CODE, by_heading, sentence(advisor.leave_out(heading), lead=_IF_LABELS))
        return
    levels = diagnostics.few_levels(values)
    test = diagnostics.UNTESTED if scores is None or levels is None else diagnostics.lack_of_fit(scores, levels[1])
    is_off_a_line = scores is not None and matters(scores, test)
    if is_named_like_a_code(heading, values):
        codes = np.unique(values, return_inverse=True)[1]
        advice = sentence(advisor.as_category(heading, codes, predictor) or advisor.leave_out(heading), lead=_IF_LABELS)
        if is_off_a_line:
            found = f"{name} is used as a quantity, but it may be a code: its values' effects do not lie on a line"
            yield tested(model, "Warning", Check.CODE, found, advice, test)
        else:
            yield Finding("Note", Check.CODE, by_heading, advice)
        return
    if scores is None or levels is None or not is_off_a_line or not _jumps(model, scores, at, levels, test):
        return
    step = advisor.as_category(heading, levels[1], predictor)
    found = f"{name} is used as a quantity, but its values' effects jump up and down"
    if step and _CALENDAR_WORD.search(words):
        advice = sentence(step, lead="To give each value its own effect,")
        yield tested(model, "Warning", Check.SEASON, found, advice, test)
    elif step and not _QUANTITY_WORD.search(words) and not _PLURAL.search(words) and _run_in_sequence(levels[0]):
        yield tested(model, "Warning", Check.CODE, found, sentence(step, lead=_IF_LABELS), test)


def _run_in_sequence(levels: Floats) -> bool:
    """Codes are handed out in turn, as 1, 2, 3 or 10, 20, 30, with perhaps an odd one such as 99. Sizes are not."""
    steps = np.diff(levels)
    return bool(np.mean(steps == steps.min()) >= 2 / 3)


def _jumps(model: Model, scores: Scores, at: int, levels: tuple[Floats, Ints], test: Test) -> bool:
    """From one value to the next, the effect clearly rises, falls and rises again, or the reverse."""
    fit, (values, codes) = model.fit, levels
    if test.p >= SIGNIFICANT / 10:
        return False
    # Least squares' working response, which under a link is on its scale.
    roots = np.ones(fit.count) if scores.roots is None else scores.roots
    errors = fit.weighted(fit.residuals) if model.family.is_additive else scores.values * fit.sigma
    weights = np.bincount(codes, roots**2)
    offsets = np.bincount(codes, roots * errors) / weights
    scatter = float(np.std(errors - roots * offsets[codes])) if model.family.is_additive else fit.sigma
    slope = float(np.nan_to_num(fit.coefficients[fit.design.monomials.index((at,))]))
    steps = slope * np.diff(values) + np.diff(offsets)
    is_clear = np.abs(steps) > 2 * scatter * np.sqrt(1 / weights[1:] + 1 / weights[:-1])
    if not model.family.is_additive:  # where an outcome is nearly certain, one exception looks like a jump
        is_clear &= np.minimum(weights[1:], weights[:-1]) >= 5
    turns = np.count_nonzero(np.diff(np.sign(steps[is_clear])))
    # One turn is a curve, unless a parabola leaves most of it unexplained.
    return bool(turns >= 2 or (turns == 1 and diagnostics.curvature(scores, values[codes], 2).size < test.size / 2))
