"""Reading LINSOLVE's `target` and `others`: what to reach, which predictor to solve for, and where the rest stand."""

from typing import NamedTuple

import numpy as np

from xl_linreg.errors import NUM, REF, InputError
from xl_linreg.inputs import limits
from xl_linreg.inputs.new_cases import read_new_cases, times_of
from xl_linreg.inputs.options import Options, bracketed
from xl_linreg.inputs.ranges import Block, Rows, Source, as_rows, filled_height, to_block, transposed
from xl_linreg.inputs.sample import Columns, Sample
from xl_linreg.inputs.terms.encoding import Encoding
from xl_linreg.inputs.terms.series import refuse_all_but_next_period
from xl_linreg.inputs.values import columns as reading
from xl_linreg.inputs.values.cells import Kind, is_blank, kind_of, label
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.inputs.values.conversion import read_column
from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.wording import counted, listing, match_key, short

MOST_TARGETS = 100_000
_EXTREMES = {"max": np.inf, "maximum": np.inf, "min": -np.inf, "minimum": -np.inf}


class CaseLayout(NamedTuple):
    """How a range's cases lie, so that the result can line up beside them."""

    top: int = 0
    across: bool = False
    grid_width: int | None = None


class Goals(NamedTuple):
    """One entry for each solution that is asked for."""

    column: int
    """The column of known_x to solve for."""
    targets: Floats
    """Infinite for "max" and "min"."""
    others: Columns
    rows: Ints
    """Each target's row of `others`."""
    blank: Mask
    layout: CaseLayout


def read_goals(target: object, others: object, sample: Sample, encoding: Encoding, options: Options) -> Goals:
    target_block, layout = _target_block(target, options.predicts_bare)
    line = "cell" if layout.grid_width else "column" if layout.across else "row"
    source = Source("target", target_block.columns[0], target_block.top, line, argument="target")
    blank = np.array([is_blank(source.column.cell(row)) for row in range(target_block.height)], bool)
    extremes = np.array([_EXTREMES.get(match_key(label(source.column.cell(row))), 0.0) for row in range(len(blank))])
    numbers = reading.as_numbers(read_column(source, options).without(extremes != 0, Kind.BLANK), flag=False)
    targets = np.where(extremes != 0, extremes, numbers.values)

    # A column that is only lagged has had its say in the next period already.
    current = [each for each in encoding.predictors if not each.delay]
    names = {at: sample.sheet.x[at].name for at in encoding._replace(predictors=current).columns}
    if encoding.predictors and not current:
        raise InputError(
            "The model has only lags, so the data already settles the next period's prediction.",
            "Add a column's current value to terms=, or try values for later periods with LINPREDICT.",
        )
    block, others_layout = _others_block(others, list(names.values()), _time_heading(sample))
    left_out = _left_out(names, block)
    idle = _unable_to_move_the_turn(left_out, encoding) if extremes[~blank].all() else set()
    column = _column_to_solve_for(names, [at for at in left_out if at not in idle], sample)
    if column not in {each.column for each in current}:
        raise InputError(
            f"model=auto left out {short(names[column])}, so no value of it changes the prediction.",
            f"Add focus={short(bracketed(names[column]))} to keep it in the model.",
        )
    if block is None:
        return Goals(column, targets, {}, np.zeros(len(targets), np.intp), blank, layout)
    rest = encoding._replace(predictors=[each for each in current if each.column not in {column, *idle}])
    rest = rest._replace(offered=rest.offered - {column, *idle})
    cases = read_new_cases(block, sample, rest, options, "others")
    if sample.timeline is not None and (times := times_of(cases, sample, options)) is not None:
        refuse_all_but_next_period(sample.timeline, times)
    if block.height == 1 or len(names) == 1:
        return Goals(column, targets, cases.columns, np.zeros(len(targets), np.intp), blank, layout)
    if len(targets) == 1:
        targets, blank, layout = np.repeat(targets, block.height), cases.blank | blank, others_layout
    if len(targets) != block.height:
        raise InputError(
            f"target has {counted(len(targets), 'value')}, but others has {counted(block.height, 'case')}.",
            "Give one case for all targets, one target for all cases, or one of each.",
            REF,
        )
    return Goals(column, targets, cases.columns, np.arange(block.height), blank, layout)


def _target_block(target: object, bare: bool) -> tuple[Block, CaseLayout]:
    if isinstance(target, Block):
        if len(target.columns) != 1:
            raise _too_wide()
        _check_count(target.height)
        return target, CaseLayout()
    rows = as_rows(target, "target")
    across, grid_width = len(rows) == 1 < len(rows[0]), None
    if across:
        rows = transposed(rows)
    elif len(rows[0]) > 1:
        if not bare:
            raise _too_wide()
        _check_count(len(rows) * len(rows[0]))
        rows, grid_width = [(cell,) for row in rows for cell in row], len(rows[0])
    elif len(rows) > MOST_TARGETS:  # a whole column
        rows = rows[: max(1, filled_height(rows))]
    _check_count(len(rows))
    is_heading = kind_of(rows[0][0]) is Kind.TEXT and match_key(rows[0][0]) not in _EXTREMES
    top = int(grid_width is None and len(rows) > 1 and is_heading)
    return to_block(rows, top, len(rows) - top, 0 if top else None), CaseLayout(top, across, grid_width)


def _too_wide() -> InputError:
    return InputError("target has several rows and several columns.", "Give it as one column or one row.", REF)


def _check_count(count: int) -> None:
    if count > MOST_TARGETS:
        raise InputError(f"LINSOLVE has over the limit of {MOST_TARGETS:,} cases.", "Solve fewer at once.", NUM)


def _time_heading(sample: Sample) -> list[str]:
    """With a lag, `others` may name the period though no term uses it."""
    timeline = sample.timeline
    return [] if timeline is None or timeline.column is None else [sample.sheet.x[timeline.column].name]


def _others_block(others: object, predictors: list[str], also: list[str]) -> tuple[Block | None, CaseLayout]:
    """The headings may be along the top, or down the left as they are beside input cells."""
    if isinstance(others, Block):
        _check_count(others.height)
        return others, CaseLayout()
    rows = as_rows(others, "others")
    if not (height := filled_height(rows)):
        return None, CaseLayout()
    rows, keys = rows[:height], {match_key(name) for name in predictors + also}

    def named(lines: Rows) -> int:
        return len(keys & {match_key(label(cell)) for cell in lines[0]})

    down = [[row[0] for row in rows[: limits.MOST_TERMS]]]
    across = named(down) > named(rows) or (height == 1 and named(down) == 1)
    turned = transposed(rows) if across else rows
    if len(predictors) == 1 and not named(turned):
        raise InputError(
            f"The model's only predictor is {short(predictors[0])}, so others has no use.",
            "Leave others empty: put two commas before the options.",
        )
    if not named(turned) or len(turned) < 2:
        raise InputError(
            "others needs headings, with values under or beside them.",
            f"Give it all but one of {listing(predictors)}. The one left out is solved for.",
            REF,
        )
    _check_count(len(turned) - 1)
    return to_block(turned, 1, len(turned) - 1, 0), CaseLayout(1, across)


def _left_out(names: dict[int, str], others: Block | None) -> list[int]:
    """The predictors that `others` lacks, or has with no values."""
    given = set()
    if others is not None:
        given = {match_key(name) for name, column in zip(others.headings, others.columns) if not column.is_empty}
    return [at for at, name in names.items() if match_key(name) not in given]


def _unable_to_move_the_turn(left_out: list[int], encoding: Encoding) -> set[int]:
    """Where just one of these columns is curved: those that are not crossed with it, and so only lift its curve."""
    terms = [term.factors for term in encoding.terms]
    curved = {each.column for factors in terms for each, power in factors if power > 1 or each.breakpoints}
    forms = [each.column for each in encoding.numbers if not (each.delay or each.marks_gaps or each.is_nuisance)]
    curved |= {column for column in forms if forms.count(column) > 1}  # as in Ads + sqrt(Ads)
    if len(curved := curved & set(left_out)) != 1:
        return set()
    products = ({each.column for each, _ in factors} for factors in terms)
    return set(left_out).difference(*(columns for columns in products if columns & curved))


def _column_to_solve_for(names: dict[int, str], left_out: list[int], sample: Sample) -> int:
    if not names:
        raise InputError("The model has no predictor to solve for.", "Give it one in known_x or terms=.")
    if not left_out:
        every = "every predictor" if sample.timeline is None else "every predictor that acts within the next period"
        raise InputError(
            f"others gives {every}, so none is left to solve for.",
            f"Take {listing(list(names.values()), 3, joiner='or')} out of it.",
            REF,
        )
    if len(left_out) > 1:
        raise InputError(
            f"LINSOLVE finds one predictor, but {listing([names[at] for at in left_out])} have no value.",
            "Give all but one of them in others, under their headings.",
            REF,
        )
    (at,) = left_out
    if (at, True) in sample.columns or not isinstance(sample.columns[at, False], Numbers):
        raise InputError(
            f"{short(names[at])} is a category, so it cannot be solved for.",
            "Give it in others, and leave out a numeric predictor.",
        )
    if sample.timeline is not None and at == sample.timeline.column:
        raise InputError(
            f"With a lag or carry-over the answer is for {sample.timeline.next_period}, "
            f"so {short(names[at])} cannot be solved for.",
            "Give it in others and leave out another predictor, or look further ahead with LINPREDICT.",
        )
    return at
