"""The models that LINCOMPARE tries: those that the user names, or else the usual curves, logs and subsets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

import numpy as np

from xl_linreg.building import build_problem
from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs import limits
from xl_linreg.inputs.options import DEFAULTS, Options, read_options, refuse_meaningless_pairs
from xl_linreg.inputs.ranges import as_rows, filled_height
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.scales import IDENTITY, scale_for
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.spec import ModelSpec, SetOption, expressions_for
from xl_linreg.inputs.terms.parser import Expression, column_requests, spelled
from xl_linreg.inputs.terms.rows import sample_for
from xl_linreg.inputs.terms.transform import CategoricalTransform, is_flag
from xl_linreg.inputs.values.cells import is_blank, label
from xl_linreg.inputs.values.columns import Categories
from xl_linreg.model.estimators.base import Estimator
from xl_linreg.model.resampling import Split
from xl_linreg.model.subsets import search_cost, search_subsets
from xl_linreg.model.work import Budget
from xl_linreg.search.auto import with_method_for_y

_READING_COST = 5e-8  # of one cell, in units of the work budget
_BESIDES_TERMS = ("model", "degree", "log", "intercept", "fixed intercept", "method", "exposure", "penalty", "positive")
"""The options that tell one candidate from another."""


@dataclass
class Candidate:
    text: str
    """Option text for the model."""
    options: Options
    expressions: Sequence[Expression] = ()
    per_split: list[Sequence[Expression]] | None = None
    """For the winner of a search: the winner of the same search on each split's training rows."""
    notes: list[str] = field(default_factory=list)
    failed: bool = False

    def fail(self, error: InputError) -> None:
        self.failed, self.expressions = True, ()
        self.notes.append(f"Not fitted. {error}")


def named_candidates(models: object, base: Options, sheet: Sheet) -> list[Candidate]:
    rows = as_rows(models, "models")
    cells = [cell for row in rows[: filled_height(rows)] for cell in row if not is_blank(cell)]
    if cells and label(cells[0]).lower() in ("model", "models"):
        del cells[0]
    if len(cells) > limits.MOST_MODELS:
        raise InputError(f"models is over the limit of {limits.MOST_MODELS} candidates.", "Compare fewer at once.", NUM)
    candidates = []
    for cell in cells:
        candidate = Candidate(label(cell), base)
        candidates.append(candidate)
        try:
            candidate.options = with_method_for_y(sheet, read_options(cell, base))
            refuse_meaningless_pairs(candidate.options, "LINCOMPARE")
            candidate.expressions = expressions_for(sheet, candidate.options)
        except InputError as error:
            candidate.fail(error)
    return candidates


def set_aside_unreadable(candidates: list[Candidate], sheet: Sheet, budget: Budget) -> None:
    """A candidate whose own columns cannot be read, or are nearly empty, must not cost the others their rows."""
    alike = defaultdict[tuple[bool, str | None, str | None], list[Candidate]](list)
    for each in (each for each in candidates if not each.failed):
        alike[each.options.method.family.is_chance, each.options.decimal, each.options.exposure].append(each)
    for group in alike.values():
        _set_aside_unreadable(group, sheet, budget)


def _set_aside_unreadable(group: list[Candidate], sheet: Sheet, budget: Budget) -> None:
    """Usually all can be read together. If not, each half is tried."""
    expressions, options = [each for candidate in group for each in candidate.expressions], group[0].options
    budget.spend(sheet.block.height * len(set(column_requests(expressions))) * _READING_COST)
    try:
        sample = sample_for(sheet, expressions, options)
        if len(sample.y) > max(len(candidate.expressions) for candidate in group):
            return
        if len(group) == 1:
            build_problem(sample, expressions, options, budget)
    except InputError as error:
        if len(group) == 1:
            group[0].fail(error)
    if len(group) > 1:
        _set_aside_unreadable(group[: len(group) // 2], sheet, budget)
        _set_aside_unreadable(group[len(group) // 2 :], sheet, budget)


def validation_cost(candidate: Candidate, sample: Sample, splits: list[Split]) -> float:
    """An estimate from the number of columns alone, so that too much work is refused before any is done."""
    width = 1 + sum(_width(each, sample, candidate.options) for each in candidate.expressions)
    return candidate.options.method.validation_cost(len(sample.y), width, splits[0].in_time_order)


def _width(expression: Expression, sample: Sample, options: Options) -> int:
    """About how many columns of the design it has. A category counts in full, and a season as 12."""
    width = 1
    for transform, power in expression.factors:
        column = sample.columns.get(transform.key)
        if isinstance(column, Categories):
            width *= len(column.keys)
        else:
            width *= 12 if isinstance(transform, CategoricalTransform) else 1 + max(power, options.degree)
    return min(max(width - 1, 1), limits.MOST_TERMS)


def baseline(base: Options, method: Estimator) -> Candidate:
    """The same value for every row. Its text undoes whatever in the formula's options would make it another."""
    parts = ["terms=none"]
    if base.log != DEFAULTS.log and scale_for(base) is not IDENTITY and method.family.is_additive:
        parts.append("log=none")
    if base.is_auto:
        parts.append("model=plain")
    if not base.intercept:
        parts.append("intercept=yes")
    if "method" in base.given or method != base.method:
        parts.append(f"method={method.name}")
    return Candidate("; ".join(parts), Options(terms="none", method=method, event=base.event, exposure=base.exposure))


def variation(base: ModelSpec, change: SetOption, expressions: Sequence[Expression]) -> Candidate:
    """The formula's own model with one option changed. Its text names it whole, so that LINFIT needs nothing else."""
    spec = base.edit(change)
    return Candidate(spec.to_text(["terms", *_BESIDES_TERMS]), spec.options, expressions)


def curves_and_logs(sample: Sample, expressions: Sequence[Expression], base: Options) -> Iterator[Candidate]:
    """The line, and the curves and logs that this data allows."""
    if not expressions:
        return
    spec = ModelSpec(base, sample.sheet)
    yield variation(spec, SetOption("degree", "1"), expressions)
    if len(expressions) >= len(sample.y):
        return
    line = build_problem(sample, expressions, replace(base, degree=1, log="none"), enough_rows=False)
    variables = line.design.variables.T
    quantities = {at: each for at, each in line.encoding.numeric.items() if not is_flag(variables[at])}
    spans = [(variables[at].min(), variables[at].max()) for at, each in quantities.items() if each.is_identity]
    # Over a narrow span, such as that of dates or years, a log is the line again.
    logs_x = all(lowest > 0 for lowest, _ in spans) and any(highest > 1.1 * lowest for lowest, highest in spans)
    logs_y = base.method.family.is_additive and bool(sample.y.min() > 0)
    changes = [SetOption("degree", "2"), SetOption("degree", "3")] if quantities else []
    if base.log == DEFAULTS.log:
        logs = {"y": logs_y, "x": logs_x, "both": logs_x and logs_y}
        changes += [SetOption("log", log) for log, is_possible in logs.items() if is_possible]
    for change in changes:
        yield variation(spec, change, expressions)


def best_subsets(
    sample: Sample,
    expressions: Sequence[Expression],
    base: Options,
    splits: list[Split],
    budget: Budget,
    reserved: float,
    longest_text: int,
) -> Iterator[Candidate]:
    """The best subset of each size, by least squares. Every split searches anew, so a lucky subset gets no credit.

    `reserved` is the work that the other candidates will need.
    """
    largest = min(len(expressions) - 1, min(len(split.training) for split in splits) - 2)
    if largest < 1:
        return
    # The widest predictors are the likeliest to be chosen, and it is wide subsets that cost.
    widths = list(accumulate(sorted((_width(each, sample, base) for each in expressions), reverse=True)))
    costs = (base.method.validation_cost(len(sample.y), 1 + each, splits[0].in_time_order) for each in widths[:largest])
    budget.require(reserved + sum(costs) + search_cost(len(sample.y), widths[-1]))
    parts = [build_problem(sample, [expression], base, budget, enough_rows=False) for expression in expressions]
    designs, y = [part.design for part in parts], parts[0].data.y
    limits.check_cells(len(y), sum(len(design.monomials) for design in designs))
    weights = sample.weights
    if parts[0].data.offset.has_exposure:  # the search is then of the rate
        exposures = np.exp(designs[0].variables[:, -1])
        y, weights = y / exposures, exposures if weights is None else weights * exposures
    searches, exact = search_subsets(designs, y, weights, splits, budget)
    spec = ModelSpec(base, sample.sheet)
    how = "exact search" if exact else "forward selection"
    if "method" in base.given:
        how += " on least squares"
    for size in range(largest):
        overall, *per_split = ([expressions[at] for at in search[size]] for search in searches)
        terms = " + ".join(spelled(each, sample.sheet) for each in overall)
        if len(f"terms={terms}; {spec.to_text(_BESIDES_TERMS)}".rstrip("; ")) > longest_text:
            terms = "+".join(each.text or f"#{each.factors[0][0].column + 1}" for each in overall)  # which is shorter
        candidate = variation(spec, SetOption("terms", terms), overall)
        candidate.per_split = list(per_split)
        candidate.notes.append(f"{size + 1} of {len(expressions)} predictors, by {how}.")
        yield candidate
