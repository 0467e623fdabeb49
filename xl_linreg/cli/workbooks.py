"""The commands that work on an existing workbook: calc and share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from xl_linreg.cli.display import printable
from xl_linreg.errors import InputError
from xl_linreg.hosts.process import garbage_collector_paused
from xl_linreg.wording import listing
from xl_linreg.workbooks.addins import AddinKind

if TYPE_CHECKING:
    from xl_linreg.a1.addresses import Area
    from xl_linreg.workbooks.sharing.share import Shared

ForAddin = Annotated[
    AddinKind | None,
    typer.Option(
        "--for",
        case_sensitive=False,
        help="Spell the formulas for this add-in: excel is the one for Windows, and web the one for Mac and the web.",
    ),
]

_TREATMENTS = {
    "FROZEN": "Frozen at today's values, which will not follow changes to the data:",
    "LIVE": "Predictions that stay live for new inputs, using today's model:",
    "LIVE_AND_GUARDED": "Predictions that stay live, using today's model. Bounds turn to #N/A if an input changes:",
    "GUARDED": "Results that cannot stay live. They turn to #N/A or to a notice if an input changes:",
    "FROZEN_PREDICTION": "Frozen whole, so they will not follow changes to their inputs either:",
}


def calc(
    book: Annotated[Path, typer.Argument(help="An .xlsx or .xlsm workbook.", metavar="BOOK")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write a copy that holds the results.", metavar="OUT")
    ] = None,
    addin: ForAddin = None,
) -> None:
    """Calculate a workbook without Excel, and print the results of the regression functions."""
    from xl_linreg.cli.results import print_headlines, print_results
    from xl_linreg.hosts.excel.installation import installed_addin
    from xl_linreg.workbooks.calculate import calculate, store_results

    _check_format(book, output or book)
    if addin and not output:
        raise InputError("--for chooses how a copy is written, and no copy was asked for.", "Add -o OUT.")
    with garbage_collector_paused():
        calculation = store_results(book, output, addin or installed_addin()) if output else calculate(book)
    lines = print_results(calculation)
    if not calculation.ours:
        print(printable(f"No cell of {book} uses a function of xl-linreg."))
    _print_skipped([(formula.cell, why) for formula, why in calculation.skipped.items()])
    print_headlines(calculation, lines)
    if output:
        print(printable(f"Wrote {output}."))


def share(
    book: Annotated[Path, typer.Argument(help="An .xlsx or .xlsm workbook. It is not changed.", metavar="IN")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The copy to send.", metavar="OUT")],
    keep_columns: Annotated[
        bool, typer.Option("--keep-columns", help="In a report, keep the columns that the model does not use.")
    ] = False,
) -> None:
    """Write a copy for someone who has no add-in. Results become values, and predictions stay live where they can."""
    from xl_linreg.workbooks.sharing import share as sharing
    from xl_linreg.workbooks.sharing.freezing import Treatment

    _check_format(book, output)
    with garbage_collector_paused():
        shared = sharing.share(book, output, keep_columns)
    print(printable(f"Wrote {output}, which needs no add-in."))
    for treatment in Treatment:
        cells = [(area, "") for area, its_treatment in shared.cells.items() if its_treatment is treatment]
        others = dict.fromkeys(place for place, its_treatment in shared.others if its_treatment is treatment)
        if cells or others:
            print(f"\n{_TREATMENTS[treatment.name]}")
            _print_cells(cells)
            for place in others:
                print(printable(f"  {place}"))
    _print_skipped(shared.skipped)
    _print_what_travels(shared, keep_columns)
    for part in shared.traces:
        print(printable(f"Text of your own in {part} still gives the add-in's folder. Search for xl-linreg.xlam."))


def _check_format(book: Path, output: Path) -> None:
    """Excel refuses to open a file whose ending does not match what is inside."""
    if book.suffix.lower() in (".csv", ".tsv", ".txt"):
        raise InputError(
            f"{book} is a text file, so it holds no formulas.", f'To fit it, run: xl-linreg report "{book}" --y COLUMN'
        )
    if book.suffix.lower() in (".xlsx", ".xlsm", ".xltx", ".xltm") and output.suffix.lower() != book.suffix.lower():
        raise InputError(f"The copy is in the same format as {book}.", f"Give {output} the ending {book.suffix}.")


def _print_what_travels(shared: "Shared", keep_columns: bool) -> None:
    spare = shared.spare_columns
    removed, kept = (listing(spare.removed, 20), listing(spare.kept, 20)) if spare else ("", "")
    if removed:
        print("\n" + printable(f"Emptied, because the model does not use them: {removed}. --keep-columns keeps them."))
    lines = list(shared.unseen)
    if kept:
        why = "" if keep_columns else ", but a formula or chart does"
        lines.insert(0, f"Columns that the model does not use{why}: {kept}")
    if lines:
        print("\nThese travel with the copy. Remove any that its readers should not have:")
        for line in lines:
            print(printable(f"  {line}"))


def _print_skipped(skipped: list[tuple["Area", str]]) -> None:
    if skipped:
        print("Not calculated. These cells keep their stored values until Excel or LibreOffice calculates them:")
        _print_cells((cell, f"{why}.") for cell, why in skipped)


def _print_cells(remarks: Iterable[tuple["Area", str]]) -> None:
    """A line for each remark. Cells that lie one below the other and share a remark are named as one range."""
    runs: list[tuple[Area, str]] = []
    for area, remark in sorted(remarks, key=lambda entry: (entry[0].sheet, entry[0].left, entry[0].top)):
        if (
            runs
            and runs[-1][1] == remark
            and runs[-1][0].part(runs[-1][0].height, 0, area.height, runs[-1][0].width) == area
        ):
            area = runs.pop()[0]._replace(bottom=area.bottom)
        runs.append((area, remark))
    for area, remark in runs:
        print(printable(f"  {area} {remark}").rstrip())
