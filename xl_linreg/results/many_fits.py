"""Tables with one fit in each row: LINFITBY's, and the columns that LINROLL shares with it."""

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs import limits
from xl_linreg.inputs.values.cells import number_or_label
from xl_linreg.inputs.values.columns import Categories
from xl_linreg.model.arrays import Floats, Mask
from xl_linreg.model.many_fits import FitSummaries, RowSets, summarise_fits
from xl_linreg.problem import Problem
from xl_linreg.results.methods import method_type
from xl_linreg.results.table import Notes, Table, no_notes
from xl_linreg.wording import counted, listing, quoted, short


def group_table(problem: Problem) -> Table:
    options, groups = problem.options, groups_of(problem)
    refuse_many_fits(problem, len(groups.keys))
    sets = RowSets.of_groups(problem.sample.take(groups.codes), len(groups.keys))
    fits = summarise_fits(problem.estimator, problem.data, sets, options.se.covariance, options.lags)
    headings, figures, notes = fit_columns(problem, sets, fits)
    notes[0] = problem.note(notes[0])
    labels = list(map(number_or_label, groups.cells))
    return Table(["Group", *headings], [labels, *figures, notes], labelled=True).showing(options.show)


def groups_of(problem: Problem) -> Categories:
    if problem.sample.groups is None:
        raise InputError("groups is missing.", "Select the column that says which group each row is in.")
    return problem.sample.groups


def refuse_many_fits(problem: Problem, count: int) -> None:
    """Where the table would be too large, or each fit would need a search of its own."""
    limits.check_cells(count, 2 * len(problem.encoding.names))
    if problem.found:
        raise problem.found[0].term.needs_number("for each of many fits")


def fit_columns(problem: Problem, sets: RowSets, fits: FitSummaries) -> tuple[list[str], list[Floats], Notes]:
    """The headings, a column of figures for each but the last, and the notes."""
    shown = slice(len(problem.encoding.names) - problem.encoding.nuisance_count)
    names = problem.encoding.names[shown]
    coefficients, errors = fits.coefficients.T[shown], fits.standard_errors.T[shown]
    headings = ["Rows", "R²", "Standard error", *names, *(f"Std error: {name}" for name in names), "Note"]
    figures = [fits.counts.astype(float), fits.r_squared, fits.standard_error, *coefficients, *errors]
    incomplete = np.isnan(coefficients) | (np.isnan(errors) & problem.estimator.has_inference)
    return headings, figures, _notes(problem, sets, fits, incomplete)


def _notes(problem: Problem, sets: RowSets, fits: FitSummaries, incomplete: Mask) -> Notes:
    notes, lacking = no_notes(len(fits.counts)), np.isnan(fits.coefficients)
    # Neighbouring windows have the same note, so each one is worded once.
    worded: dict[tuple[int, int, bytes], str] = {}
    for at in np.flatnonzero(incomplete.any(axis=0)).tolist():
        case = int(fits.counts[at]), int(fits.needed[at]), lacking[at].tobytes()
        if case not in worded:
            worded[case] = _why_incomplete(problem, fits, at)
        notes[at] = worded[case]
    for at, failure in fits.failures.items():
        notes[at] = f"Not fitted. {problem.explain(failure).problem}"
    method_type(problem).add_set_remarks(notes, problem, fits)
    has_baselines = problem.options.intercept and problem.estimator.needs_full_rank
    for predictor in problem.encoding.categorical if has_baselines else ():
        so_far = np.append(0, (predictor.codes_in(problem.sample) == 0)[sets.order].cumsum())
        without = (so_far[sets.starts + sets.counts] == so_far[sets.starts]) & ~lacking.all(axis=1)
        baseline = f"{short(predictor.heading)} {quoted(predictor.labels[0])}"
        notes[without] = f"No {baseline} here, so the baseline is its last category with no estimate. " + notes[without]
    return notes


def _why_incomplete(problem: Problem, fits: FitSummaries, at: int) -> str:
    line, count, needed = problem.line, int(fits.counts[at]), int(fits.needed[at])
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
