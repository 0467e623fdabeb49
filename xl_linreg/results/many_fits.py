"""The columns of a table that has one fit in each row, as LINFITBY's and LINROLL's have."""

import numpy as np
from numpy.typing import NDArray

from xl_linreg.inputs.terms.transform import CategoricalTransform
from xl_linreg.model.arrays import Floats
from xl_linreg.model.resampling import FitSummaries, RowSets
from xl_linreg.problem import Problem
from xl_linreg.results.methods import method_type
from xl_linreg.results.table import no_notes
from xl_linreg.wording import counted, listing, quoted, short


def refuse_found_numbers(problem: Problem) -> None:
    if problem.found:
        raise problem.found[0].term.needs_number("for each of many fits")


def _shown(problem: Problem) -> int:
    return len(problem.encoding.names) - problem.encoding.nuisance_count


def fit_headings(problem: Problem) -> list[str]:
    names = problem.encoding.names[: _shown(problem)]
    return ["Rows", "R²", "Standard error", *names, *(f"Std error: {name}" for name in names), "Note"]


def fit_figures(problem: Problem, fits: FitSummaries) -> list[Floats]:
    """A column for each heading but the note."""
    counts, shown = fits.counts.astype(float), slice(_shown(problem))
    return [counts, fits.r_squared, fits.standard_error, *fits.coefficients.T[shown], *fits.standard_errors.T[shown]]


def fit_notes(problem: Problem, sets: RowSets, fits: FitSummaries) -> NDArray[np.object_]:
    notes, lacking = no_notes(len(fits.counts)), np.isnan(fits.coefficients)
    incomplete = lacking | np.isnan(fits.standard_errors) if problem.estimator.has_inference else lacking
    incomplete = incomplete[:, : _shown(problem)]
    # Neighbouring windows have the same note, so each one is worded once.
    worded: dict[tuple[int, int, bytes], str] = {}
    for at in np.unique(np.nonzero(incomplete)[0]).tolist() if incomplete.any() else []:
        case = int(fits.counts[at]), int(fits.needed[at]), lacking[at].tobytes()
        if case not in worded:
            worded[case] = _why_incomplete(problem, fits, at)
        notes[at] = worded[case]
    for at, failure in fits.failures.items():
        notes[at] = f"Not fitted. {problem.explain(failure).problem}"
    method_type(problem).add_set_remarks(notes, problem, fits)
    has_baselines = problem.options.intercept and problem.estimator.needs_full_rank
    for predictor in problem.encoding.predictors:
        if has_baselines and isinstance(predictor, CategoricalTransform):
            is_baseline = predictor.codes_in(problem.sample) == 0
            so_far = np.append(0, is_baseline[sets.order].cumsum())
            without = (so_far[sets.starts + sets.counts] == so_far[sets.starts]) & ~lacking.all(axis=1)
            baseline = f"{short(predictor.heading)} {quoted(predictor.labels[0])}"
            notes[without] = (
                f"No {baseline} here, so the baseline is its last category with no estimate. " + notes[without]
            )
    return notes


def _why_incomplete(problem: Problem, fits: FitSummaries, at: int) -> str:
    line, count, needed = problem.sample.sheet.y.line, int(fits.counts[at]), int(fits.needed[at])
    lacking = np.isnan(fits.coefficients[at])
    if count < needed:
        return f"Not fitted: {counted(count, f'usable {line}')} for {counted(needed, 'coefficient')}."
    if lacking.all():
        return "Not fitted: its values are all 0, too large or too small."
    if lacking.any():
        terms = listing([name for name, lacks in zip(problem.encoding.names, lacking) if lacks], 3)
        return f"Not estimated here, being constant or a combination of other terms: {terms}."
    lacks = f"{line}s or clusters" if problem.options.se.covariance.uses_clusters else f"{line}s"
    return f"There are too few {lacks} to measure the uncertainty."
