"""Builds the add-in: a folder for any https server, with the manifest that points Excel at it."""

import hashlib
import json
import shutil
import tempfile
from pathlib import Path

from xl_linreg import __version__
from xl_linreg.errors import InputError
from xl_linreg.hosts.web import declarations, sources
from xl_linreg.presentation.questions.catalogue import COMMON_WORDS
from xl_linreg.workbooks.addins import ADDIN_ID
from xl_linreg.workbooks.saving import replacing, zipped

MANIFEST = "manifest.xml"

_HERE = Path(__file__).parent
_PACKAGE = _HERE.parents[1]


def write(folder: Path, url: str) -> Path:
    """Write the site in `folder`, and give the manifest's path. The folder is not touched until the site is built."""
    manifest = declarations.manifest(url)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        site = _build(Path(temporary))
        (site / MANIFEST).write_text(manifest, "utf-8")
        publish(site, folder)
    return folder / MANIFEST


def _build(work: Path) -> Path:
    sources.install_packages(work)
    wheels = sources.download_wheels(work)
    site = Path(shutil.copytree(_HERE / "site", work / "site"))
    scripts = Path(shutil.copytree(_HERE / "scripts", work / "scripts"))
    write_core(site / "core.zip")

    # Excel caches files for days. Each address holds a checksum of its contents, so no upgrade mixes old with new.
    third_party = [*wheels.values(), *sources.pyodide_files(work)]
    runtime = site / f"python-{_checksum(*third_party)}"
    runtime.mkdir()
    for file in third_party:
        shutil.copyfile(file, runtime / file.name)
    build = _checksum(site / "core.zip", work / "package-lock.json", *wheels.values(), *sorted(scripts.iterdir()))
    files = {
        "pyodide": f"{runtime.name}/pyodide.mjs",
        **{name: f"{runtime.name}/{wheel.name}" for name, wheel in wheels.items()},
        "core": f"core.zip?build={build}",
        "worker": f"worker.js?build={build}",
    }
    facts = {"version": f"{__version__} ({build})", "files": files, "functions": declarations.function_list()}
    facts |= {"questions": declarations.question_list(), "commonWords": COMMON_WORDS}
    (scripts / "build.json").write_text(json.dumps(facts))
    sources.bundle(work, "scripts/addin.js", site / "addin.js", "iife")
    sources.bundle(work, "scripts/worker.js", site / "worker.js", "esm")

    page = site / "index.html"
    page.write_text(page.read_text("utf-8").replace("{build}", build), "utf-8")
    (site / "functions.json").write_text(json.dumps(declarations.metadata(), indent=1))
    return site


def write_core(path: Path) -> None:
    """Zip every module of the package, so that none can be forgotten. The browser imports only those that it needs."""
    modules = sorted([*_PACKAGE.rglob("*.py"), *_PACKAGE.rglob("*.toml")])
    path.write_bytes(zipped({each.relative_to(_PACKAGE.parent).as_posix(): each.read_bytes() for each in modules}))


def publish(site: Path, folder: Path) -> None:
    """Copy the site into `folder`. It replaces an earlier copy of itself, but never anyone else's files."""
    names = [file.relative_to(site) for file in sorted(site.rglob("*")) if file.is_file()]
    manifest = folder / MANIFEST
    is_ours = manifest.is_file() and ADDIN_ID.encode() in manifest.read_bytes()
    if not is_ours and (taken := next((name for name in names if (folder / name).exists()), None)):
        raise InputError(
            f"{folder} already holds {taken}, which is not part of this add-in.",
            "Nothing was changed. Give --to a new or empty folder.",
        )
    # The manifest first, to mark the folder as ours. The page last, since it names the rest.
    for name in sorted(names, key=lambda name: (name.name != MANIFEST, name.name == "index.html")):
        with replacing(folder / name, "Check that you may write in this folder.", make_folder=True) as temporary:
            shutil.copyfile(site / name, temporary)


def _checksum(*files: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:10]
