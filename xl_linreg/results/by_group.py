"""LINFITBY: one row per group."""

from xl_linreg.errors import InputError
from xl_linreg.inputs import limits
from xl_linreg.inputs.values.cells import number_or_label
from xl_linreg.inputs.values.columns import Categories
from xl_linreg.model.resampling import RowSets, summarise_fits
from xl_linreg.problem import Problem
from xl_linreg.results.many_fits import fit_figures, fit_headings, fit_notes, refuse_found_numbers
from xl_linreg.results.table import Table


def group_table(problem: Problem) -> Table:
    sample, names, options = problem.sample, problem.encoding.names, problem.options
    groups = groups_of(problem)
    limits.check_cells(len(groups.keys), 2 * len(names))
    sets = RowSets.of_groups(sample.take(groups.codes), len(groups.keys))
    refuse_found_numbers(problem)
    fits = summarise_fits(problem.estimator, problem.data, sets, options.se.covariance, options.lags)
    labels = group_labels(groups)
    notes = fit_notes(problem, sets, fits)
    notes[0] = problem.note(notes[0])
    table = Table(["Group", *fit_headings(problem)], [labels, *fit_figures(problem, fits), notes], labelled=True)
    return table.showing(options.show)


def groups_of(problem: Problem) -> Categories:
    if problem.sample.groups is None:
        raise InputError("groups is missing.", "Select the column that says which group each row is in.")
    return problem.sample.groups


def group_labels(groups: Categories) -> list[float | str]:
    return list(map(number_or_label, groups.cells))
