"""The `xl-linreg` command. Each command imports its machinery when it runs, so that the others start quickly."""

import importlib
import io
import signal
import sys
from typing import Annotated

import typer

from xl_linreg import __version__
from xl_linreg.cli import hosts, questions, reports, workbooks
from xl_linreg.errors import InputError
from xl_linreg.hosts.process import hold_to_one_thread

app = typer.Typer(
    help="Linear regression as live worksheet functions.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(workbooks.calc)
app.command()(workbooks.share)


@app.callback(invoke_without_command=True)
def _commands(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False
) -> None:
    if context.invoked_subcommand in ("calc", "share", "report"):
        # While there is room: short of memory, scipy's OpenBLAS tries to load for ever, where no handler can stop it.
        importlib.import_module("scipy.special")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that temporary files are removed
    if version:
        print(f"xl-linreg {__version__}")


for command in (questions.questions, reports.template, reports.report, hosts.install, hosts.uninstall, hosts.doctor):
    app.command()(command)


def main() -> None:
    hold_to_one_thread()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # many Windows code pages lack ² and ×
    try:
        app(prog_name="xl-linreg")
    except InputError as error:
        sys.exit(str(error))
    except MemoryError:
        sys.exit("There is not enough memory for this file. Close other programs, or use a copy with fewer rows.")
