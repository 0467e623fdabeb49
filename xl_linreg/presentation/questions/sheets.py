"""Where an answer goes: on a new sheet with its sentences, or in the empty columns to the right of its table."""

from collections.abc import Iterable
from dataclasses import replace

from xl_linreg.a1.addresses import LAST_COLUMN, Area
from xl_linreg.errors import InputError
from xl_linreg.presentation import styles, tables
from xl_linreg.presentation.analyse_table import analysis_sheets, unused_names
from xl_linreg.presentation.plan import CHART_ROWS, SheetPlan
from xl_linreg.presentation.questions.answer import Answer
from xl_linreg.presentation.questions.answer_charts import CHARTS
from xl_linreg.presentation.questions.catalogue import Verbatim
from xl_linreg.presentation.questions.form import Form
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.steps import SheetStep, steps_for
from xl_linreg.presentation.styles import SENTENCE, TEXT, Style

_WORDS_WIDTH, _GAP_WIDTH, _FIGURE_WIDTH, _MOST_TEXT_WIDTH = 72, 3, 13, 50
_ROOM_NEEDED = 200
_INPUTS = ("new_x", "others", "target")


def steps_to_insert(form: Form, taken: Iterable[str], used: Area | None) -> list[SheetStep]:
    """`taken` names the workbook's sheets. To insert beside the table, `used` is all that its sheet has in use."""
    if not form.question.function:
        given = form.question.options_for(form.picks)
        return steps_for(analysis_sheets(form.table, form.columns["y"].name, taken, given))
    answer = Answer(form)
    return steps_for([_beside(answer, used) if used else _on_new_sheet(answer, taken)])


def _on_new_sheet(answer: Answer, taken: Iterable[str]) -> SheetPlan:
    """Any sentences are on the left, under the chart, so that nothing is in the way as they or the table grow."""
    question = answer.question
    words = len(answer.sentences[0]) if answer.sentences else 0
    widths = [*[2 * _FIGURE_WIDTH] * (words - 1), _WORDS_WIDTH, _GAP_WIDTH] if words else []
    plan = SheetPlan(unused_names([question.sheet], taken)[0], widths)
    plan.title(question.text)
    plan.rows([TEXT.playing("remark")], [[remark] for remark in (f"The answer for {answer.y_name}.", *answer.remarks)])
    if answer.table.notice:
        plan.notice(answer.table.notice)
    plan.skip()
    inputs = _plan_inputs(plan, answer)
    top, left = plan.row, len(plan.widths)
    if not answer.is_words:
        if not answer.is_headed:
            for at, heading in enumerate(answer.headings, left):
                plan.put(top, at, heading, (styles.NOTE if heading == "Note" else styles.NUMBER).heading)
        table = _plan_result(plan, answer, answer.formula(**inputs), top + (not answer.is_headed), wraps=not words)
        _plan_chart(plan, answer, table, Region(plan.name, top, 0, CHART_ROWS) if words else _place_at_right(plan, top))
    if words:
        plan.row = top + (CHART_ROWS + 1) * len(plan.charts)
        room = len(answer.sentences) + tables.SPARE_ROWS
        plan.spill(answer.formula(**question.in_words), [SENTENCE] * words, room, headed=False)
    return plan


def _beside(answer: Answer, used: Area) -> SheetPlan:
    """Level with the table's headings. Nothing wraps, since that would change the height of the user's rows."""
    if used.right + _ROOM_NEEDED > LAST_COLUMN:
        raise InputError("This sheet has no empty columns on its right.", "Insert the answer on a new sheet.")
    plan = SheetPlan(used.sheet, [0] * (used.right + 1), is_new=False)
    top = answer.table.area.top - 1
    table = _plan_result(plan, answer, answer.formula(), top, wraps=False)
    if answer.table.notice:
        below_words = Region(plan.name, top + len(answer.cells) + tables.SPARE_ROWS, table.left)
        place = below_words if answer.is_words else Region(plan.name, top, len(plan.widths))
        plan.notice(answer.table.notice, at=place)
    _plan_chart(plan, answer, table, _place_at_right(plan, top + 1))
    return plan


def _plan_inputs(plan: SheetPlan, answer: Answer) -> dict[str, Verbatim]:
    """Cells for the values that were typed, so that they can be changed. Gives the reference for each parameter."""
    references = {}
    for name, key in answer.question.arguments.items():
        value = answer.picks.values.get(key)
        if name in _INPUTS and isinstance(value, list | float):
            headings, cells = value if isinstance(value, list) else ([name.capitalize()], [value])
            row = plan.table([(heading, styles.NUMBER.playing("input")) for heading in headings], [cells])
            references[name] = Verbatim((row.headed if isinstance(value, list) else row).local)
            plan.skip()
    return references


def _plan_result(plan: SheetPlan, answer: Answer, formula: str, top: int, wraps: bool) -> Region:
    """In the first columns that have no width yet. Gives the rows that it fills now."""
    columns = list(zip(answer.headings, zip(*answer.body)))
    looks = [_style_of(answer, heading, cells, wraps) for heading, cells in columns]
    left, is_headed = len(plan.widths), answer.is_headed and not answer.is_words
    place = Region(plan.name, top + is_headed, left, 1, 0)
    rows = len(answer.cells) - is_headed
    table = plan.spill(formula, looks, rows + tables.SPARE_ROWS * (rows > 1), place, headed=is_headed)
    for at, (heading, cells) in enumerate(columns):
        longest = max(len(cell) for cell in (heading, *cells) if isinstance(cell, str)) + 3
        plan.widths = [*plan.widths, min(max(longest, _FIGURE_WIDTH), _MOST_TEXT_WIDTH)]
        if is_headed:
            plan.put(top, left + at, None, replace(looks[at].heading, wrap=False))
        if heading == "Status":
            tables.colour_by_status(plan, table.column(at), table.cell(0, at).address)
    return table.rows(0, rows)


def _style_of(answer: Answer, heading: str, cells: tuple[object, ...], wraps: bool) -> Style:
    numbers = [cell for cell in cells if isinstance(cell, float)]
    if not numbers:
        return Style(align="indented" if heading == "Note" else "left", wrap=wraps)
    if heading == "p-value":
        return styles.P_VALUE
    if answer.is_share(heading):
        return styles.FINE_PERCENT
    return styles.WHOLE if all(map(float.is_integer, numbers)) else styles.style_for_estimates(numbers)


def _place_at_right(plan: SheetPlan, top: int) -> Region:
    return Region(plan.name, top, len(plan.widths) + 1, CHART_ROWS, 9)


def _plan_chart(plan: SheetPlan, answer: Answer, table: Region, place: Region) -> None:
    """Any workings go to the right of both the table and the chart."""
    workings = Region(plan.name, table.top, max(len(plan.widths), place.left + place.width) + 1, 1, 0)
    if answer.question.chart and (chart := CHARTS[answer.question.chart](plan, answer, table, workings)):
        plan.charts.append((place, chart))
