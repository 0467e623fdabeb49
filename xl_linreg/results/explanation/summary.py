"""LINEXPLAIN's views for a reader who is no analyst. They hold no option text, no cell address and no test's name."""

import numpy as np

from xl_linreg.errors import NA, InputError
from xl_linreg.inputs.values.cells import is_blank, label
from xl_linreg.inputs.values.dates import from_serial_day
from xl_linreg.model.arrays import mean
from xl_linreg.problem import Model
from xl_linreg.results.checks.findings import Check, Finding
from xl_linreg.results.effects.averages import effect_curve
from xl_linreg.results.effects.axes import NumberAxis, axis_of
from xl_linreg.results.effects.scenarios import Scenarios
from xl_linreg.results.explanation import in_rows, whole_model
from xl_linreg.results.explanation.drivers import Drivers, whole_percent
from xl_linreg.results.explanation.effects import focus_paragraphs
from xl_linreg.results.explanation.order import by_spread
from xl_linreg.results.found_numbers import could_be_chance, found_remark
from xl_linreg.results.methods import findings_of, method_of
from xl_linreg.results.overlap import Overlap
from xl_linreg.results.table import LONGEST_TEXT, Table
from xl_linreg.search.validation import held_back
from xl_linreg.wording import amount, percent, short

ANSWER_ROWS = 4
_LEADING_DRIVERS = 3
_OPENINGS = {"Problem": "Problem: do not rely on it yet.", "Warning": "Warning: use it with care."}
_ROUGH_RANGES = "Take the range of a single prediction as rough."
_TOO_FEW = "There are too few rows for so many drivers.", "Collect more rows, or use fewer columns."
_ROUGH_CHANCES = "The chances are too high for some kinds of case, and too low for others.", "Use them only to rank."
_ODD_ROW = "", "Check whether that is a typing error or a special case."
# What each check's warning means, and what follows from it. With no words, the finding's own are plain enough.
_IN_PLAIN_WORDS = {
    Check.RELATIONSHIP: (
        "These columns say little or nothing about {y}.",
        "Look for other drivers, or collect more rows.",
    ),
    Check.EXACT: ("", "Check whether a driver is part of {y}, made from it, or recorded after it."),
    Check.LEFT_OUT: ("", "Fill in the gaps if you can."),
    Check.OUTLIERS: _ODD_ROW,
    Check.WEIGHTED_DOWN: _ODD_ROW,
    Check.ENOUGH_ROWS: _TOO_FEW,
    Check.EVENTS: _TOO_FEW,
    Check.TAIL: _TOO_FEW,
    Check.SEPARATION: ("Some values almost foretell {y}.", "Check that no column was recorded after the outcome."),
    Check.CALIBRATION: _ROUGH_CHANCES,
    Check.COVERAGE: ("The line does not hold its share of the rows everywhere.", "Take each prediction as rough."),
    Check.TWO_VALUES: ("The chances come from a straight line, and may lie beyond 0 or 1.", "Use them only to rank."),
    Check.COUNTS: ("{y} is a count, which a straight line follows only roughly.", _ROUGH_RANGES),
    Check.ZEROS: ("{y} is 0 in many rows, which a line follows only roughly.", _ROUGH_RANGES),
    Check.CODE: ("A column that is used as a quantity may be a code.", "Ask what its numbers mean."),
    Check.JUMP: ("", "Ask what changed then."),
    Check.SEASON: ("{y} has a pattern over the calendar that the model misses.", "Take each prediction as rough."),
    Check.CURVATURE: ("An effect is not quite a straight line.", "Take predictions for extreme cases as rough."),
    Check.INFLUENCE: ("A few unusual rows have a large say in the answer.", "Check their values."),
    Check.AUTOCORRELATION: (
        "The misses come in runs, so something that the data lacks also moves {y}.",
        "Take the size of each effect as rough, and ask what else changed.",
    ),
    Check.GROUPS: ("Rows of one group are alike, so the effects are less sure than they look.", "Take them as rough."),
    Check.COLLINEARITY: (
        "Some drivers carry nearly the same information, so their separate effects are uncertain.",
        "Use the predictions, but do not act on the size of one such effect alone.",
    ),
    Check.SPREAD: ("The misses are larger for some kinds of case than for others.", _ROUGH_RANGES),
    Check.NORMALITY: ("A few misses are much larger than the rest.", _ROUGH_RANGES),
}


def summary_table(model: Model) -> Table:
    """Always the same rows, so that a page can lay them out: the answer, accuracy, verdict and what to do next."""
    rows = [*[*_answer(model), *[""] * ANSWER_ROWS][:ANSWER_ROWS], _accuracy(model), *_verdict(model)]
    return Table(("Summary",), ([short(row, LONGEST_TEXT) for row in rows],), bare=True)


def _answer(model: Model) -> list[str]:
    wording = method_of(model)
    drivers = Drivers(model, wording, in_full=True)
    focus = [row for paragraph in focus_paragraphs(model, wording) for row in in_rows(paragraph)]
    effects = drivers.effects(in_brief=True) or ([] if focus else [whole_model.fixed_part(model, wording)])
    found = [each for each in model.found if not (drivers.names[1:] and could_be_chance(model, each))]
    lead = [*(found_remark(model, each) for each in found), *([] if focus else effects.pop(0))]
    paragraphs = [drivers.next_in_order(), drivers.hidden_by_overlap(), *effects]
    if not model.family.is_chance:
        paragraphs.append(whole_model.share_explained(model, wording))
    opening = in_rows(lead)
    if len("".join(opening[:2])) > 1.25 * LONGEST_TEXT and not found:  # the rest of a long curve is in its chart
        del opening[1:]
    return [*focus, *opening[:2], *(row for each in paragraphs for row in in_rows(each)[:1])]


def _accuracy(model: Model) -> str:
    if (found := held_back(model)) is None:
        return "The model could not be tested on rows that it had not seen."
    sample, name = model.sample, model.y_name
    y, weights = sample.y[found.rows], None if sample.weights is None else sample.weights[found.rows]
    opening = f"On {'later ' * (model.options.validate == 'time' and not model.choice)}rows that it had not seen,"
    if model.has_two_values and np.ptp(y):
        shares = 1.0 if weights is None else weights
        when, otherwise = (mean(found.predicted, (y == each) * shares) for each in (1, 0))
        return (
            f"{opening} it gave an average chance of {percent(when, 2)} where {name} was {short(sample.outcomes[1])}, "
            f"against {percent(otherwise, 2)} where it was {short(sample.outcomes[0])}."
        )
    miss, of_a_guess = (mean(np.abs(y - each), weights) for each in (found.predicted, mean(sample.y, sample.weights)))
    if miss <= 1e-9 * of_a_guess or not of_a_guess:
        return f"{opening} it gave {name} exactly."
    gain = f"{whole_percent(1 - miss / of_a_guess)} less" if miss < 0.99 * of_a_guess else "no less"
    against = f" That is {gain} than by always guessing the average." * (model.encoding.exposure is None)
    return f"{opening} it missed {name} by {amount(miss)} on average.{against}"


def _verdict(model: Model) -> tuple[str, str]:
    findings = findings_of(model)
    serious = [each for each in findings if each.status in _OPENINGS or each.check is Check.EXACT]
    serious.sort(key=lambda each: (each.status != "Problem", each.check is not Check.EXACT))
    if serious:
        words = list(dict.fromkeys(_in_plain_words(model, each) for each in serious))
        opening = _OPENINGS.get(serious[0].status, _OPENINGS["Warning"])
        return in_rows([opening, *(what for what, _ in words[:2])])[0], words[0][1]
    if model.fit.is_exact or model.has_no_spare_rows:
        verdict = f"{_OPENINGS['Warning']} The fit is exact, so nothing could be checked."
        return verdict, "Ask if a rule sets the figures."
    if model.options.focus:
        return "OK: no check failed.", "Before acting on it, ask whether something that the data lacks explains it."
    if any(each.check is Check.RELATIONSHIP and each.status == "Note" for each in findings):
        step = "Use the effects for groups of cases. A prediction for one case is only a rough guide."
        return "OK: no check failed, but most of the variation has causes that are not in the data.", step
    return "OK: no check failed.", "Use it for new cases that are like those in the data."


def _in_plain_words(model: Model, finding: Finding) -> tuple[str, str]:
    what, step = _IN_PLAIN_WORDS.get(finding.check, ("", "Ask the analyst to look into it."))
    what = what.format(y=model.y_name) if finding.row is None else _oddest_row(model, finding.row)
    return what or finding.plainly or finding.finding, step.format(y=model.y_name)


def _oddest_row(model: Model, at: int) -> str:
    actual, expected = model.sample.y[at], model.sample.y[at] - model.errors_in_y_units()[at]
    return (
        f"The oddest row{_label(model, int(model.sample.sheet_rows(at)))} has {model.y_name} "
        f"{amount(actual)}, where the model gives {amount(expected)}."
    )


def _label(model: Model, row: int) -> str:
    """As in " (Job: 40217)": its name, ID or date, or else the row's number. `share` takes it out to its )."""
    sheet, count = model.sample.sheet, len(model.sample.y)
    filled = {
        at: each for at, each in enumerate(sheet.x) if at != sheet.y_column and not is_blank(each.column.cell(row))
    }
    dated = [each.source for each in model.sample.time_index.candidates if each.dates]
    names = [each for each in filled.values() if 2 * len(each.column.others) > count]
    unused = [filled[0]] if 0 in filled and 0 not in model.encoding.columns else []
    if not (source := next((each for each in (*names, *unused, *dated) if not is_blank(each.column.cell(row))), None)):
        return f" ({model.sample.name_rows([row])})"
    cell = source.column.cell(row)
    if isinstance(cell, float) and any(each is source for each in dated):
        cell = from_serial_day(cell)
    return f" ({short(source.name)}: {short(label(cell)).translate(str.maketrans('()', '[]'))})"


def curved_axis(model: Model) -> NumberAxis | None:
    """That of the leading driver whose effect bends."""
    scenarios = Scenarios(model)
    for driver in by_spread(scenarios)[:_LEADING_DRIVERS]:
        axis = axis_of(scenarios, driver)
        if not isinstance(axis, NumberAxis) or axis.is_straight or axis.is_flag or axis.are_dates:
            continue
        is_entangled = axis.is_searched and Overlap(scenarios).hiding(driver)  # its bends offset the others'
        if axis.is_measurable and not axis.lacks_combinations and not is_entangled:
            return axis
    return None


def curve_table(model: Model) -> Table:
    if axis := curved_axis(model):
        return Table((axis.driver, "Average prediction"), effect_curve(axis), labelled=True)
    raise InputError("None of the leading drivers has a curved effect.", "Use view=summary.", NA)
