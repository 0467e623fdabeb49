"""Writing the copy: what must be refused, and everything besides cells that can hold a trace of the add-in."""

import gc
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from xl_linreg.a1.addresses import Area, quoted
from xl_linreg.a1.syntax import Call, Reference, Uncalculable, calls_in, parse, walk
from xl_linreg.errors import InputError
from xl_linreg.pipeline import fitting_with
from xl_linreg.workbooks import notices
from xl_linreg.workbooks.calculating.calculation import Calculation
from xl_linreg.workbooks.calculating.our_calls import OurCall
from xl_linreg.workbooks.formulas.acceptance import excel_accepts, has_array_constant
from xl_linreg.workbooks.reading.book import CellFormula, WorkbookFile
from xl_linreg.workbooks.reading.package import Package, reading
from xl_linreg.workbooks.sharing.freezing import Freezer, Treatment, freeze, freeze_table_formulas, splice
from xl_linreg.workbooks.sharing.report_data import SpareColumns, hidden_in_the_source, is_report, trim_report
from xl_linreg.workbooks.sharing.unseen import unseen_contents
from xl_linreg.workbooks.storing.chart_caches import refresh_chart_caches
from xl_linreg.workbooks.storing.formula_parts import edit_formulas
from xl_linreg.workbooks.storing.links import remove_addin_links
from xl_linreg.workbooks.storing.results import NewText, store
from xl_linreg.workbooks.web_addins import remove_web_addin

_ADDIN_PATH = re.compile(rb"(?i)[\\/]xl-linreg\.xlam")


@dataclass(frozen=True)
class Shared:
    skipped: list[tuple[Area, str]]
    """The cells that were not calculated, and why."""
    cells: Mapping[Area, Treatment]
    others: list[tuple[str, Treatment]]
    """Names and rules that used our functions."""
    unseen: list[str]
    """What else travels with the copy, such as hidden sheets."""
    spare_columns: SpareColumns | None = None
    """A report's."""
    traces: Sequence[str] = ()
    """Parts in which the user's own content, such as a cell's text, still spells out a path to the add-in."""


def share(source: Path, target: Path, keep_columns: bool = False) -> Shared:
    """A report loses the columns that its model does not use, unless `keep_columns`."""
    with reading(source):
        if target.exists() and target.samefile(source):
            raise InputError(f"{target} is the workbook that you are sharing.", "Give the copy another name.")
    package = Package(source)
    shared = _freeze_workbook(Calculation(WorkbookFile(package)))
    if shared.spare_columns is not None:
        gc.collect()  # so that the copy's cells take the place of the original's
        with reading(source):
            shared = replace(shared, spare_columns=trim_report(Calculation(WorkbookFile(package)), keep_columns))
    package.save(target)
    return replace(shared, traces=[part for part, content in package.parts.items() if _ADDIN_PATH.search(content)])


def _freeze_workbook(calculation: Calculation) -> Shared:
    book = calculation.book
    for formula in calculation.ours:
        _refuse_unless_sound(calculation, formula)

    with fitting_with(calculation.our_caller.fits):
        frozen = {formula: freeze(calculation, formula) for formula in calculation.ours}
    replacements = {formula: replacement for formula, (replacement, _) in frozen.items()}
    split = {formula for formula, replacement in replacements.items() if isinstance(replacement, list)}
    pin = partial(_pin_spills, calculation, {formula.cell: calculation.state.extents[formula] for formula in split})
    for formula in calculation.formulas:
        if _may_name_a_spill(formula.source):
            new = replacements.get(formula, NewText(formula.text))
            if isinstance(new, NewText):
                replacements[formula] = replace(new, text=pin(formula.cell, new.text, qualified=False))

    calculation.forget_fits()
    with reading(book.package.path):
        replacements |= freeze_table_formulas(calculation, replacements)
        store(calculation, replacements)
        refresh_chart_caches(calculation)
        others = _freeze_names_and_rules(calculation, pin)
        remove_addin_links(book)
        remove_web_addin(book.package)
        _mark_as_shared(book)
        unseen = hidden_in_the_source(book) + unseen_contents(book)
    cells = {calculation.state.extents[formula]: treatment for formula, (_, treatment) in frozen.items()}
    skipped = [(formula.cell, why) for formula, why in calculation.skipped.items()]
    return Shared(skipped, cells, others, unseen, SpareColumns() if is_report(book) else None)


def _refuse_unless_sound(calculation: Calculation, formula: CellFormula) -> None:
    if why := calculation.skipped.get(formula):
        origin = calculation.state.origins[formula]
        if origin != formula.cell:
            why = f"depends on {origin}, which {calculation.skipped[calculation.book.formula_at(origin)]}"
        raise InputError(
            f"Nothing was written, because {formula.cell} may be out of date: it {why}.",
            f"In a copy of the workbook, use Paste Special > Values on {origin}, and share that copy.",
        )
    for reason in calculation.failures(formula):
        raise InputError(f"Nothing was written, because {formula.cell} has failed.", reason)


def _may_name_a_spill(formula: str) -> bool:
    return ("#" in formula or "ANCHORARRAY" in formula.upper()) and any(
        call.name == "ANCHORARRAY" for call in calls_in(formula)
    )


def _pin_spills(calculation: Calculation, gone: Mapping[Area, Area], cell: Area, text: str, qualified: bool) -> str:
    """`A1#` means nothing once A1 no longer spills, so it becomes the range that the spill filled."""

    def fixed_range(call: Call) -> str | None:
        if call.name != "ANCHORARRAY" or len(call.arguments) != 1:
            return None
        try:
            anchor = calculation.evaluator(cell, {}).operand(call.arguments[0])
        except Uncalculable:
            return None
        if not (isinstance(anchor, Area) and anchor in gone):
            return None
        prefix = f"{quoted(anchor.sheet)}!" if qualified or anchor.sheet != cell.sheet else ""
        return prefix + gone[anchor].absolute_ref

    return splice(text, (0, 0), fixed_range)


def _freeze_names_and_rules(calculation: Calculation, pin: Callable[..., str]) -> list[tuple[str, Treatment]]:
    book, treatments = calculation.book, []

    def edit(sheet: str, text: str, opening: str) -> str:
        name = re.search(r'definedName\s.*?\bname="([^"]*)', opening)
        place = f"the name {name[1]}" if name else f"a formatting or validation rule on {sheet}"
        if scope := re.search(r'localSheetId="(\d+)', opening):
            sheet = book.tab_names[int(scope[1])]
        cell = Area(sheet, 1, 1, 1, 1)
        if book.our_functions.used_in(text):
            text, treatment = _freeze_elsewhere(calculation, cell, text, place, is_rule=not name)
            treatments.append((place, treatment))
        return pin(cell, text, qualified=bool(name))

    for sheet in list(book.sheets)[:1]:
        edit_formulas(book.package, book.part, partial(edit, sheet), cells_too=False)
    for name, content in book.sheets.items():
        edit_formulas(book.package, content.part, partial(edit, name), cells_too=False)
    return treatments


def _freeze_elsewhere(
    calculation: Calculation, cell: Area, text: str, place: str, is_rule: bool
) -> tuple[str, Treatment]:
    calls: dict[Call, OurCall] = {}
    freezer = Freezer(calculation, cell, text, (0, 0), calls, in_cell=False)
    try:
        for call in filter(freezer.is_ours, walk(parse(text))):
            corners = [end for node in walk(call) if isinstance(node, Reference) for end in (node.first, node.last)]
            if not all(corner.fixed_row and corner.fixed_column for corner in corners):
                raise Uncalculable("has a reference without $ signs, so it has a different value in every cell")
            freezer.evaluator().operand(call)
        for reason in filter(None, (call.reply.reason for call in calls.values())):
            raise InputError(f"Nothing was written, because {place} has failed.", reason)
        if not excel_accepts(frozen := freezer.text()):
            raise Uncalculable("has a result that Excel would not accept as a constant")
        if is_rule and has_array_constant(frozen):
            raise Uncalculable("uses a table of results, which Excel allows in no rule")
    except Uncalculable as problem:
        raise InputError(
            f"Nothing was written, because {place} {problem}.", "Move its formula into cells, and refer to those."
        ) from None
    return frozen, freezer.treatment


def _mark_as_shared(book: WorkbookFile) -> None:
    live, shared = notices.LIVE.encode(), notices.SHARED.encode()
    for part, content in list(book.package.parts.items()):
        if part.endswith(".xml") and live in content:
            book.package.parts[part] = content.replace(live, shared)
