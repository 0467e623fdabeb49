"""The two sides of a bridge, read and encoded: rows of the data, a table of cases, or one row applied to others."""

from dataclasses import dataclass, field, replace

import numpy as np

from xl_linreg.errors import NA, REF, InputError
from xl_linreg.inputs.new_cases import NewCases, read_new_cases, rows_of, times_of
from xl_linreg.inputs.picks import picked_rows
from xl_linreg.inputs.ranges import Block, Source, as_rows, filled_height, to_block, transposed
from xl_linreg.inputs.sample import Columns
from xl_linreg.inputs.terms.gaps import filled_columns
from xl_linreg.inputs.values.cells import category_key, label
from xl_linreg.inputs.values.columns import Numbers, as_numbers
from xl_linreg.inputs.values.conversion import read_column
from xl_linreg.model.arrays import Floats, Mask
from xl_linreg.problem import Model
from xl_linreg.results.predicted import Predicted, predict_cases
from xl_linreg.results.predictions import new_cases_for, refuse_unknown_cases
from xl_linreg.wording import listing, match_key, quoted, short


@dataclass(frozen=True)
class Side:
    variables: Floats
    counted: Mask
    """Which of those cases are on this side. Rows of the data are all kept, since a lag may reach them."""
    columns: Columns
    """As the sheet has them."""
    y: Floats | None = None
    """Where the cases are actual rows."""
    is_data: bool = False
    pick: str = ""
    picked_by: set[int] = field(default_factory=set)
    left_out: int = 0
    """How many more rows the pick would have, but for their gaps."""
    predicted: Predicted | None = None
    """For a table."""
    given: set[int] | None = None
    """For one row that is applied to each of the other side's cases: the columns that it sets."""

    @property
    def is_applied(self) -> bool:
        """Its cases are the other side's, changed."""
        return self.given is not None and self.predicted is None


def read_sides(model: Model, start: object, end: object) -> tuple[Side, Side]:
    """A side with `given` is paired with the other, case by case."""
    arguments = {"from": _read(model, start, "from"), "to": _read(model, end, "to")}
    if all(isinstance(each, Side) and not each.pick for each in arguments.values()):
        raise InputError(
            "With neither from nor to, there is no difference to explain.",
            'Give a case, or pick rows as in "Year=2025" and "Year=2026".',
        )
    sides = {name: each for name, each in arguments.items() if isinstance(each, Side)}
    tables = {name: each for name, each in arguments.items() if not isinstance(each, Side)}
    for name, table in sorted(tables.items(), key=lambda each: bool(_lacking(model, each[1]))):
        try:
            sides[name] = _side_of_cases(model, table, name, next(iter(sides.values()), None))
        except InputError as error:
            or_pick = ' To pick rows of the data, write as in "Year=2025".' * isinstance(table, int | float | str)
            raise InputError(error.problem, error.fix + or_pick, error.error) from None
    return sides["from"], sides["to"]


def _read(model: Model, argument: object, name: str) -> Side | object:
    """Rows of the data, or else the cases, whose headings may be along the top or down the left."""
    if isinstance(argument, Block):
        return argument
    rows = as_rows(argument, name)
    if not (height := filled_height(rows)):
        return _rows_of_the_data(model, "")
    if height == len(rows[0]) == 1 and isinstance(text := rows[0][0], str) and "=" in text:
        return _rows_of_the_data(model, text.strip())
    headings = {match_key(model.sample.sheet.x[at].name) for at in model.encoding.columns}
    along, down = (len(headings & {match_key(label(cell)) for cell in line}) for line in (rows[0], next(zip(*rows))))
    if len(rows[0]) == 2 and (down > along or (down and height == 1 and along == 1)):
        return to_block(transposed(rows[:height]), 1, 1, 0)
    return to_block(rows, 1, 1, 0) if along and height == 2 else argument


def _rows_of_the_data(model: Model, pick: str) -> Side:
    sample = model.sample
    rows, picked_by = picked_rows(pick, sample, model.options)
    used = sample.take(np.arange(len(rows)))
    left_out = int((rows & ~np.isnan(sample.all_y.values)).sum() - rows[used].sum())
    columns = rows_of(sample.columns, used)
    return Side(model.design.variables, rows[used], columns, sample.y, True, pick, picked_by, left_out)


def _lacking(model: Model, table: object) -> set[int]:
    """The columns in use that one row under headings does not give. With gaps=keep, a blank is a value."""
    if not isinstance(table, Block) or table.height != 1 or not table.headings:
        return set()
    cells = zip(table.headings, table.columns)
    given = {model.sample.sheet.find(name) for name, each in cells if model.options.gaps == "keep" or not each.is_empty}
    return set(model.encoding.columns) - given


def _side_of_cases(model: Model, table: object, name: str, other: Side | None) -> Side:
    sample, encoding = model.sample, model.encoding
    if other is not None and (lacking := _lacking(model, table)):
        assert isinstance(table, Block)
        _refuse_unknown_headings(model, table, name, lacking)
        predictors = [each for each in encoding.predictors if each.column not in lacking]
        given = encoding._replace(predictors=predictors, offered=encoding.offered - lacking)
        return _applied(model, read_new_cases(table, sample, given, model.options, name), other)
    cases = new_cases_for(model, table, name)
    is_one_row = other is not None and other.is_data and len(cases.blank) == 1
    is_dated = (times := times_of(cases, sample, model.options)) is not None and not np.isnan(times.values).all()
    if other is not None and is_one_row and sample.timeline is not None and not is_dated:
        return _applied(model, cases, other)
    found = predict_cases(model, cases)
    refuse_unknown_cases(model, cases, found, "bridge")
    side = Side(found.variables, ~cases.blank, cases.columns, _actual_y(model, cases), predicted=found)
    return replace(side, given=set(encoding.columns)) if is_one_row else side


def _refuse_unknown_headings(model: Model, table: Block, name: str, lacking: set[int]) -> None:
    """A misspelt heading would otherwise pass for a predictor that is left as it is."""
    sheet = model.sample.sheet
    for heading in table.headings:
        if heading and sheet.find(heading) is None and match_key(heading) != match_key(sheet.y.name):
            raise sheet.unknown_column(heading)
    if lacking == set(model.encoding.columns):
        names = listing([sheet.x[at].name for at in model.encoding.columns], 3, joiner="or")
        raise InputError(f'"{name}" gives a value for no predictor.', f"Give one for {names}.", REF)


def _applied(model: Model, case: NewCases, other: Side) -> Side:
    """The other side's cases with this row's values. In the data they are changed throughout history."""
    sample, encoding = model.sample, model.encoding
    given = filled_columns(case.columns, encoding.gap_fills)
    columns = other.columns | rows_of(given, np.zeros(len(other.counted), np.intp))
    if other.is_data:
        history = rows_of(given, np.zeros(len(sample.all_y.values), np.intp))
        variables = encoding.variables_in(sample._replace(columns=sample.columns | history))
        unchanged = [each.is_nuisance or each.key not in given for each, _ in encoding.variables]
        variables[:, unchanged] = other.variables[:, unchanged]
    elif sample.timeline is None:
        variables = encoding.encode(columns, len(other.counted))
        variables[~other.counted] = other.variables[~other.counted]
    else:
        raise InputError("With a lag or carry-over, a plan needs every predictor.", "Give both plans whole.", REF)
    for (predictor, _), values in zip(encoding.variables, variables.T):
        if np.isnan(values).any():
            cell = quoted(label(given[predictor.key].source.column.cell(0)))
            is_number = isinstance(given[predictor.key], Numbers) and predictor.read_as != "dates"
            fix = "For the log of 0, add 1 first, as in ln(TV + 1)." if is_number else "Give one that the data has."
            raise InputError(f'In "{case.argument}", {short(predictor.name)} has no value at {cell}.', fix, NA)
    if not model.fit.determines(variables[other.counted]).all():
        problem = "The change breaks a tie between columns that holds in all the data, so its effect is unknown."
        raise InputError(problem, "Change the tied columns together, or leave one of them out of terms=.", NA)
    return Side(variables, other.counted, columns, given={at for at, _ in given})


def _actual_y(model: Model, cases: NewCases) -> Floats | None:
    """Where the table has y's own heading, and a value under it in every case."""
    sample, headings = model.sample, [match_key(each) for each in cases.block.headings]
    if (key := match_key(sample.sheet.y.name)) not in headings:
        return None
    column = cases.block.columns[at := headings.index(key)]
    if model.has_two_values:
        outcomes = {category_key(each): value for value, each in enumerate(sample.outcomes)}
        y = np.array([outcomes.get(category_key(column.cell(row)), np.nan) for row in range(len(cases.blank))], float)
    else:
        source = Source(sample.sheet.y.name, column, cases.top, argument=cases.argument, at=at)
        y = as_numbers(read_column(source, model.options)).values
    return None if np.isnan(y[~cases.blank]).any() else np.where(cases.blank, 0.0, y)
