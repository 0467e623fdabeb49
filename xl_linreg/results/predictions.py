"""LINPREDICT: one row per new case, or one row for their total."""

import math
from dataclasses import replace

import numpy as np

from xl_linreg.errors import NA, InputError
from xl_linreg.inputs.layout.totals import find_totals
from xl_linreg.inputs.new_cases import NewCases, empty_rows, named, read_new_cases, times_of
from xl_linreg.inputs.terms.series import order_of_new_cases
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.inputs.values.conversion import read_column
from xl_linreg.places import is_calculated, name_rows
from xl_linreg.problem import Model
from xl_linreg.results.case_notes import CaseNotes
from xl_linreg.results.case_totals import bounds_of_total, means_to_add, total_remark
from xl_linreg.results.methods import method_of
from xl_linreg.results.predicted import Predicted, predict_cases
from xl_linreg.results.table import Beside, Table, shown
from xl_linreg.wording import capitalised, counted, joined

HEADINGS = ("Prediction", "Lower", "Upper", "Note")


def new_cases_for(model: Model, new_x: object, argument: str = "new_x") -> NewCases:
    sample, options = model.sample, model.options
    cases = read_new_cases(new_x, sample, model.encoding, options, argument)
    if cases.blank.any() and (options.total or options.gaps == "keep"):
        # A row that names a month or a house, but lacks every predictor, is a case with gaps and not a spacer.
        cases = replace(cases, blank=cases.blank & empty_rows(cases.block.columns, cases.block.height))
    if options.total and options.totals != "keep":
        cases = _without_totals_rows(model, cases)
    if sample.timeline is None:
        return cases
    times = times_of(cases, sample, options)
    blank = cases.blank if times is None else cases.blank & np.isnan(times.values)  # a date alone asks for its period
    return replace(cases, blank=blank, order=order_of_new_cases(sample.timeline, times, blank))


def _without_totals_rows(model: Model, cases: NewCases) -> NewCases:
    """A budget often ends in its own Total row, which would be counted as one more, huge, case."""
    amounts = (column for column in cases.columns.values() if isinstance(column, Numbers) and not column.dates)
    if (first := next(amounts, None)) is None:
        return cases
    others = [column for column in cases.block.columns if column is not first.source.column]
    # Cases may well be named Budget or Best case, so their labels count only where one of them says Total.
    naming = [each for each in others if any("total" in str(cell).lower() for cell in each.others)]
    found = find_totals([read_column(first.source, model.options)], others, lambda column: column.numbers, (), naming)
    rows = sorted({*found.rows, *(() if model.options.totals == "proven" else found.doubtful)})
    if rows and model.options.totals == "auto":
        raise InputError(
            f"{_place(cases, rows[0])} looks like a total of other cases, which would then count twice.",
            f'Leave it out of {named(cases.argument)}, or add "totals=drop". If it is a case, add "totals=keep".',
        )
    return replace(cases, blank=cases.blank | np.isin(np.arange(len(cases.blank)), rows))


def prediction_table(model: Model, cases: NewCases) -> Table:
    _refuse_a_formula_filled_down(model, cases)
    options, found = model.options, predict_cases(model, cases)
    headings = shown(HEADINGS, options)
    wants_bounds, wants_note = "Lower" in headings or "Upper" in headings, "Note" in headings
    if options.total:
        return _total_table(model, cases, found, wants_bounds, wants_note)
    values = np.where(cases.blank, np.nan, found.values)
    beside = Beside("new_x", cases.top, cases.headed, cases.across, cases.blank, cases.grid_width)
    if options.predicts_bare:
        return Table(HEADINGS[:1], [values], bare=True, beside=beside)

    bounds = found.bounds() if wants_bounds else np.full((2, len(values)), np.nan)
    lacking = np.isnan(bounds[0]) & wants_bounds
    notes = CaseNotes(model, cases, found).with_intervals(lacking) if wants_note else ()
    return Table(HEADINGS, [values, *bounds, notes], beside=beside).showing(options.show)


def _refuse_a_formula_filled_down(model: Model, cases: NewCases) -> None:
    """Each of its cells would be a lone case, and be taken for the next period unless its time showed otherwise.

    Cells or a constant with a heading cannot be filled down, but an array such as VSTACK(headings, row) can.
    """
    timeline, stays_put = model.sample.timeline, cases.headed and not is_calculated(cases.argument)
    if timeline is None or stays_put or len(cases.blank) > 1 or cases.blank[0]:
        return
    times = times_of(cases, model.sample, model.options)
    is_first_period = not cases.places and cases.block.columns[0].cell(0) == 1  # as {1;2;3} counts periods
    is_timed = times is not None and not np.isnan(times.values[0])
    if times and is_timed and timeline.times is not None:  # a few days later may be after a holiday, or may not
        is_timed = not timeline.passes_holidays(timeline.times[-1:], times.values)[0]
    if not is_first_period and not is_timed:
        raise InputError(
            "With a lag or carry-over each period builds on the one before, so LINPREDICT cannot be filled down.",
            f"Give all the periods in one new_x. For {timeline.next_period} alone, include its time, or give a range "
            "of cells with headings.",
        )


def refuse_unknown_cases(model: Model, cases: NewCases, found: Predicted, result: str) -> None:
    """For a result, such as a total, that needs a prediction for every case."""
    if cases.blank.all():
        raise InputError(f"{named(cases.argument)} is empty, so there is no {result}.", "Fill in a case.", NA)
    if (lacking := ~cases.blank & ~found.known).any():
        row = int(lacking.argmax())
        why = CaseNotes(model, cases, found).notes[row]
        raise InputError(
            f"{_place(cases, row)} cannot be predicted, so there is no {result}. {why}",
            "Correct that case, or clear it.",
            NA,
        )


def _total_table(model: Model, cases: NewCases, found: Predicted, wants_bounds: bool, wants_note: bool) -> Table:
    options, wanted = model.options, ~cases.blank
    refuse_unknown_cases(model, cases, found, "total")
    means = means_to_add(model, found, wanted)
    total, lower, upper = float(means.sum()), math.nan, math.nan
    if options.predicts_bare:
        return Table(HEADINGS[:1], [[total]], bare=True, is_total=True)
    if wants_bounds:
        lower, upper = (max(each.item(), model.floor) for each in bounds_of_total(model, found, wanted, means))
    remarks = [f"The total of {counted(int(wanted.sum()), 'case')}.", total_remark(model)]
    if wants_bounds and math.isnan(lower):
        remarks.append(method_of(model).why_no_interval())
    elif wants_bounds and options.interval != "mean" and options.se.covariance.description:
        remarks.append("The interval takes the cases' errors as independent: se= applies only to interval=mean.")
    if wants_note and len(flagged := np.flatnonzero((each := CaseNotes(model, cases, found)).has_note)):
        others = f" (and {len(flagged) - 1:,} more with notes)" if len(flagged) > 1 else ""
        remarks.append(f"{_place(cases, int(flagged[0]))}{others}: {each.notes[flagged[0]]}")
    return Table(HEADINGS, [[total], [lower], [upper], [joined(*remarks)]], is_total=True).showing(options.show)


def _place(cases: NewCases, row: int) -> str:
    line = "cell" if cases.grid_width else "column" if cases.across else "row"
    return capitalised(name_rows(cases.argument, [cases.top + row], line))
