"""The commands that write a new workbook: template and report."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from xl_linreg.cli.display import print_table, printable
from xl_linreg.cli.workbooks import ForAddin
from xl_linreg.errors import InputError
from xl_linreg.hosts.process import garbage_collector_paused

if TYPE_CHECKING:
    from xl_linreg.presentation.judgement import Judgement
    from xl_linreg.workbooks.report.workbook import WrittenReport

_SECONDS_BEFORE_LOGGING = 2

_HOW_TO_PASS_OPTIONS = 'On the command line, an option is written as --options "name=value".'


def template(
    name: Annotated[str | None, typer.Argument(help="Leave it out to list the templates.", metavar="[NAME]")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file to write, if not NAME.xlsx.", metavar="FILE")
    ] = None,
    addin: ForAddin = None,
) -> None:
    """Write an example workbook: repair_company, advertising or forecast."""
    from xl_linreg.hosts.excel.installation import installed_addin
    from xl_linreg.workbooks.templates import TEMPLATES, template_named, write_template

    if name is None and output is None:
        print_table("Templates", [[each, purpose] for each, (_, purpose) in TEMPLATES.items()])
        print("Write one with: xl-linreg template NAME")
        return
    name = template_named(name or next(iter(TEMPLATES)))
    path = output or Path(f"{name}.xlsx")
    if output is None and path.exists():
        raise InputError(f"{path} already exists.", f"Choose another name with -o, or replace it with -o {path}.")
    _check_suffix(path)
    write_template(name, path, addin or installed_addin())
    print(printable(f"Wrote {path}."))


def report(
    data: Annotated[Path, typer.Argument(help="A CSV file or a workbook, with a heading row.", metavar="DATA")],
    y: Annotated[str, typer.Option("--y", help="The heading of the column to explain.", metavar="COLUMN")],
    options: Annotated[
        str | None, typer.Option(help='As in a formula, such as "terms=Hours + Type; log=y".', metavar="TEXT")
    ] = None,
    focus: Annotated[
        str | None, typer.Option(help="The column whose effect the report leads with.", metavar="COLUMN")
    ] = None,
    sheet: Annotated[
        str | None, typer.Option(help="The sheet to read, if not the first that has COLUMN.", metavar="NAME")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="A CSV file's encoding, if not UTF-8: cp1252, utf-16, ...", metavar="NAME")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The workbook to write.", metavar="OUT.xlsx")
    ] = None,
    addin: ForAddin = None,
) -> None:
    """Turn a data file into a finished workbook. With no -o, print the fit and the findings."""
    from xl_linreg.workbooks.data_file import read_data_file
    from xl_linreg.workbooks.report.analysis import printed_tables, tidy_file

    given = "; ".join(filter(None, [options, focus and f"focus={focus}"]))
    if output is not None:
        if output.exists() and data.exists() and output.samefile(data):
            raise InputError(f"{output} is the data file itself.", "Give -o another name.")
        _check_suffix(output)
    with _in_command_line_terms(), garbage_collector_paused(), _progress() as announce:
        announce("Reading the data")
        tidy = tidy_file(read_data_file(data, y, sheet, encoding), y, given)
        announce("Fitting the model")
        if output is None:
            tables = printed_tables(tidy)
        else:
            from xl_linreg.hosts.excel.installation import installed_addin
            from xl_linreg.workbooks.report.workbook import write_report

            written = write_report(tidy, output, addin or installed_addin(), announce)
    if output is None:
        if lines := _remarks_and_options(tidy.remarks, tidy.judgement, given):
            print(*lines, sep="\n", end="\n\n")
        for title, grid in tables.items():
            print_table(f"{title}: {tidy.data.origin}", grid)
    else:
        print(printable(f"Wrote {output} from {tidy.data.origin}."))
        for line in _remarks_and_options(written.analysis.remarks, tidy.judgement, given):
            print(line)
        _print_outcome(written)
        print("For readers with no add-in, make a copy with xl-linreg share.")


def _remarks_and_options(remarks: list[str], found: "Judgement", given: str) -> list[str]:
    options = found.regression or ""
    chosen = [f'Options: "{options}". To change them, pass your own with --options.'] * (options not in ("", given))
    forecast = [f'Forecast options: "{found.forecast}".', found.assumption] if found.forecast else []
    return [printable(line) for line in [*found.rules, *remarks, *chosen, *forecast] if line]


def _print_outcome(written: "WrittenReport") -> None:
    """What someone must know before they send the workbook on unread."""
    if written.analysis.judgement.regression is None:
        print(*(printable(str(words)) for label, words in written.first_page if label == "Verdict"))
        return
    used = len(written.analysis.facts.used)
    print(f"Rows used: {used:,}. Rows left out: {len(written.analysis.rows) - used:,}.")
    if serious := [finding[:4] for finding in written.findings if finding[0] in ("Problem", "Warning")]:
        print()
        print_table("Findings:", serious)


def _check_suffix(path: Path) -> None:
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"Excel would not open a workbook called {path}.", "Give -o a name that ends in .xlsx.")


@contextmanager
def _in_command_line_terms() -> Iterator[None]:
    """A message offers its options as a formula would take them."""
    try:
        yield
    except InputError as error:
        raise InputError(printable(str(error).strip()), _HOW_TO_PASS_OPTIONS, error.error) from error


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """A spinner with the stage and the time so far, on standard error. A log gets a line a stage once work is slow."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = SpinnerColumn("line"), TextColumn("{task.description}"), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("")

        def announce(stage: str) -> None:
            progress.update(task, description=stage)
            if not console.is_terminal and (progress.tasks[0].elapsed or 0) > _SECONDS_BEFORE_LOGGING:
                console.print(f"{stage}...")

        yield announce
