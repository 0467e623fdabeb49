"""`install web`, as far as it goes without npm."""

import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from xl_linreg import InputError
from xl_linreg.cli import app
from xl_linreg.functions import FUNCTIONS
from xl_linreg.hosts.web import declarations, installation
from xl_linreg.workbooks.addins import ADDIN_ID

URL = "https://example.com/xl-linreg"
HOST = Path(installation.__file__).parent

ONLY_NUMPY = """
import sys

class OnlyNumpy:
    def find_spec(self, name, *_):
        if name.partition(".")[0] not in {*sys.stdlib_module_names, "numpy", "xl_linreg"}:
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, OnlyNumpy())
sys.path.insert(0, sys.argv[1])
from xl_linreg.hosts.web import bridge
print(bridge.__file__)
details = '{"name":"RSQUARED","addresses":[null],"totals":{},"doubtful":[],"formula":"","date1904":false}'
print(bridge.serve("calculate", details, "[[1],[3],[2]]"))
"""


def install(*arguments):
    CliRunner().invoke(app, ["install", *map(str, arguments)], catch_exceptions=False)


def test_the_shipped_core_calculates_with_numpy_alone(tmp_path):
    installation.write_core(core := tmp_path / "core.zip")
    finished = subprocess.run([sys.executable, "-c", ONLY_NUMPY, core], capture_output=True, text=True, cwd=tmp_path)
    assert finished.returncode == 0, finished.stderr
    origin, reply = finished.stdout.splitlines()
    assert "core.zip" in origin
    assert json.loads(reply)["answer"]["cells"] == [[pytest.approx(0.25)]]


def test_every_function_of_the_catalog_is_registered():
    registered = {
        entry["name"]: [each["name"] for each in entry["parameters"]] for entry in declarations.metadata()["functions"]
    }
    assert registered == {name: [each.name for each in function.parameters] for name, function in FUNCTIONS.items()}


@pytest.mark.parametrize("url", ["https://example.com/R&D tools", "HTTPS://example.com/R&D%20tools/index.html"])
def test_the_manifest_points_into_the_folder_and_has_no_namespace(url):
    root = ElementTree.fromstring(declarations.manifest(url).encode())
    values = [element.get("DefaultValue", "") for element in root.iter()]
    files = {value.removeprefix("https://example.com/R&D%20tools/") for value in values if "://" in value}
    assert files - {file.name for file in (HOST / "site").iterdir()} == {"addin.js", "functions.json"}
    assert {element.get("resid") for element in root.iter()} - {None} <= {element.get("id") for element in root.iter()}
    assert root.findtext("{*}Id") == ADDIN_ID
    assert root.find(".//{*}Namespace") is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["web"], "needs a folder"),
        (["web", "--url", "http://example.com"], "only from an https address"),
        (["web", "--url", "example.com/site"], "only from an https address"),
        (["web", "--url", "https://[bad"], "only from an https address"),
        (["web", "--url", "https://example.com/site?key=1"], "plain address"),
        (["web", "--url", "https://me:secret@example.com"], "plain address"),
        (["excel", "--url", URL], "applies only to the web add-in"),
        (["web", "--url", URL], "needs npm, which was not found"),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=message):
        install(*arguments, "--to", tmp_path / "site")
    assert list(tmp_path.iterdir()) == []


def test_the_site_replaces_itself_but_not_another(tmp_path):
    site, folder = tmp_path / "built", tmp_path / "public"
    (site / "python").mkdir(parents=True)
    for name, text in {"manifest.xml": ADDIN_ID, "index.html": "new", "python/numpy": ""}.items():
        (site / name).write_text(text)
    folder.mkdir()
    (folder / "index.html").write_text("old")
    with pytest.raises(InputError, match=r"already holds index\.html"):
        installation.publish(site, folder)
    assert [file.read_text() for file in folder.iterdir()] == ["old"]

    (folder / "manifest.xml").write_text(ADDIN_ID)
    installation.publish(site, folder)
    assert (folder / "index.html").read_text() == "new"
    assert (folder / "python/numpy").exists()


def test_every_package_is_pinned_to_a_checksum_and_to_no_registry():
    packages = json.loads((HOST / "pins/package-lock.json").read_text())["packages"]
    wanted = json.loads((HOST / "pins/package.json").read_text())["dependencies"]
    assert packages.pop("")["dependencies"] == wanted
    assert all(re.fullmatch(r"[0-9.]+", version) for version in wanted.values())
    assert all("integrity" in package and "resolved" not in package for package in packages.values())
