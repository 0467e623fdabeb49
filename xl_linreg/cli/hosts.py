"""The commands that set up a spreadsheet application: install, uninstall and doctor."""

import importlib
import sys
import textwrap
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from types import ModuleType
from typing import Annotated

import typer

from xl_linreg import __version__
from xl_linreg.errors import InputError
from xl_linreg.hosts.checks import Check


class Host(StrEnum):
    Excel = "excel"
    LibreOffice = "libreoffice"

    def module(self, name: str) -> ModuleType:
        return importlib.import_module(f"xl_linreg.hosts.{self.value}.{name}")


class Application(StrEnum):
    """The hosts, and the web add-in, which is built for a server and so has nothing to uninstall here."""

    Excel = "excel"
    LibreOffice = "libreoffice"
    Web = "web"


ChosenHost = Annotated[Host | None, typer.Argument(help="Leave it out for every application that is found.")]


def install(
    application: Annotated[
        Application | None,
        typer.Argument(help="Leave it out for every application that is found. web needs --to and --url."),
    ] = None,
    to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Only write the add-in's file, in this folder.")
    ] = None,
    url: Annotated[str | None, typer.Option(help="For web: the https address that the folder will have.")] = None,
) -> None:
    """Add the functions to Excel or LibreOffice Calc and check them, or build the add-in for Mac and the web."""
    if application is Application.Web:
        _install_web(to, url)
        return
    if url is not None:
        raise InputError("--url applies only to the web add-in.", "Write xl-linreg install web, or leave it out.")
    named = Host(application) if application else None
    if to is not None:
        for host in [named] if named else Host:
            print(f"Wrote {host.module('installation').write(to)}, which starts the Python at {sys.executable}.")
        return
    healthy = True
    for host in _chosen(named):
        try:
            path = host.module("installation").install()
        except InputError as error:  # the other application can still be set up
            print(f"{host.name}: {error}", file=sys.stderr)
            healthy = False
        else:
            print(f"{host.name}: installed {path}. Start {host.name} afresh to use the functions.")
            healthy &= _report(host.name, host.module("doctor").diagnose())
    raise typer.Exit(0 if healthy else 1)


def uninstall(application: ChosenHost = None) -> None:
    """Remove what install added. Workbooks are not touched."""
    removed = False
    for host in [application] if application else Host:
        for path in host.module("installation").uninstall():
            print(f"{host.name}: removed {path}.")
            removed = True
    if not removed:
        print("There was nothing to remove.")


def doctor(
    application: Annotated[
        Application | None, typer.Argument(help="Leave it out for every application that is found. web needs URL.")
    ] = None,
    url: Annotated[
        str | None, typer.Argument(help="For web: the address of the published folder.", metavar="[URL]")
    ] = None,
    excel: Annotated[bool, typer.Option("--excel", help="Also try the functions in a separate, hidden Excel.")] = False,
) -> None:
    """Check each step from the spreadsheet to Python, and say how to mend the first broken one."""
    if excel and application not in (None, Application.Excel):
        raise InputError(f"--excel does not apply to {application.name}.", "Leave out one or the other.")
    if (application is Application.Web) != (url is not None):
        raise InputError("Only the web add-in has an address, and needs one.", "Write: xl-linreg doctor web URL")
    print(f"xl-linreg {__version__}")
    if excel:
        verdicts = [_report("Excel", _through_excel_itself())]
    elif url is not None:
        from xl_linreg.hosts.web import declarations, doctor

        verdicts = [_report("the web add-in", doctor.diagnose(declarations.folder_address(url)))]
    else:
        hosts = _chosen(Host(application) if application else None)
        verdicts = [_report(host.name, host.module("doctor").diagnose()) for host in hosts]
    raise typer.Exit(0 if all(verdicts) else 1)


def _chosen(application: Host | None) -> list[Host]:
    hosts = [application] if application else [host for host in Host if host.module("installation").is_present()]
    if hosts:
        return hosts
    if sys.platform == "win32":
        return [Host.Excel]  # a company's packaged Excel need not show in the registry
    raise InputError(
        "Neither Excel for Windows nor LibreOffice was found.",
        "Install one of them, or calculate a workbook without either: xl-linreg calc BOOK.",
    )


def _through_excel_itself() -> Iterator[Check]:
    from xl_linreg.hosts.excel import doctor, trial

    yield from doctor.diagnose()
    yield from trial.try_excel()


def _report(title: str, checks: Iterable[Check]) -> bool:
    print(f"\nChecking {title}")
    broken = []
    for check in checks:
        finding = textwrap.indent(check.finding, " " * 10).lstrip()
        print(f"  {'ok' if check.passed else 'FAILED':<8}{check.name}: {finding}", flush=True)
        if not check.passed:
            broken.append(check)
    print(f"What to do first ({broken[0].name}): {broken[0].fix}" if broken else "Every check passed.")
    return not broken


def _install_web(folder: Path | None, url: str | None) -> None:
    from xl_linreg.hosts.web import declarations, installation

    if folder is None or url is None:
        raise InputError(
            "The web add-in needs a folder to be written in, and the https address that the folder will have.",
            "For example: xl-linreg install web --to site --url https://example.com/xl-linreg",
        )
    address = declarations.folder_address(url)
    print("Fetching Pyodide and numpy with npm and pip. This can take a minute.", flush=True)
    manifest = installation.write(folder, address)
    print(f"Wrote the add-in in {folder}. Next:")
    print(f"  1. Publish that folder, and check it with: xl-linreg doctor web {address}")
    print(f"  2. Add {manifest} to Excel. On the web, choose Add-ins > More Add-ins > My Add-ins > Upload My Add-in.")
    print("     For a Mac, for Windows or for a whole company, see docs/web.md.")
