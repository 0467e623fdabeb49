"""`xl-linreg install web`: builds the add-in for Excel for Mac and the web."""

from pathlib import Path

from xl_linreg.errors import InputError

_EXAMPLE = "xl-linreg install web --to site --url https://example.com/xl-linreg"


def install(folder: Path | None, url: str | None) -> None:
    from xl_linreg.hosts.web import declarations, installation

    if folder is None or url is None:
        raise InputError(
            "The web add-in needs a folder to be written in, and the https address that the folder will have.",
            f"For example: {_EXAMPLE}",
        )
    address = declarations.folder_address(url)
    print("Fetching Pyodide and numpy with npm and pip. This can take a minute.", flush=True)
    manifest = installation.write(folder, address)
    print(f"Wrote the add-in in {folder}. Next:")
    print(f"  1. Publish that folder, and check it with: xl-linreg doctor web {address}")
    print(f"  2. Add {manifest} to Excel. On the web, choose Add-ins > More Add-ins > My Add-ins > Upload My Add-in.")
    print("     For a Mac, for Windows or for a whole company, see docs/web.md.")
