import ast
import json
import shutil
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import openpyxl
import pytest

from tests.hosts.libreoffice.driver import PYTHON_WITH_UNO, Calc
from xl_linreg import InputError
from xl_linreg.functions import FUNCTIONS
from xl_linreg.hosts.libreoffice import doctor, installation, package, programs


def test_the_written_extension_declares_the_catalog_and_this_python(tmp_path):
    with zipfile.ZipFile(installation.write(tmp_path / "new" / "folder")) as extension:
        settings = json.loads(extension.read("pythonpath/xl_linreg_calc/hosts/libreoffice/extension/settings.json"))
        interface = extension.read("functions.idl").decode()
    assert settings["command"][0] == sys.executable
    assert list(settings["functions"]) == list(FUNCTIONS)
    assert interface.count("[in] any") == sum(len(function.parameters) for function in FUNCTIONS.values())


def test_the_extension_needs_only_python_3_9_and_uno(tmp_path):
    imported = set()
    with zipfile.ZipFile(installation.write(tmp_path)) as extension:
        for name in extension.namelist():
            if name.endswith(".py"):
                for node in ast.walk(ast.parse(extension.read(name), feature_version=(3, 9))):
                    if isinstance(node, ast.Import):
                        imported.update(alias.name for alias in node.names)
                    elif isinstance(node, ast.ImportFrom) and not node.level:
                        imported.add(node.module)
    others = {name.partition(".")[0] for name in imported} - sys.stdlib_module_names
    assert others == {"com", "org", "unohelper", "xl_linreg_calc"}


def test_a_failed_write_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def fill_the_disk(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    path = installation.write(tmp_path)
    before = path.read_bytes()
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(InputError, match="No space left on device"):
        installation.write(tmp_path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_without_libreoffice(monkeypatch):
    monkeypatch.setattr(programs, "folder", lambda: None)
    with pytest.raises(InputError, match=r"LibreOffice was not found\. Install LibreOffice 25\.2"):
        installation.install()
    assert installation.uninstall() == []
    assert [(check.name, check.passed) for check in doctor.diagnose()] == [("Application", False)]


@pytest.mark.parametrize(("version", "told"), [((7, 4), r"7\.4 is too old"), ((25, 8), "python3-uno")])
def test_a_libreoffice_that_cannot_run_the_extension_is_refused(monkeypatch, tmp_path, version, told):
    monkeypatch.setattr(programs, "folder", lambda: tmp_path / "program")
    monkeypatch.setattr(programs, "version", lambda: version)
    with pytest.raises(InputError, match=told):
        installation.install()


def xl_linreg(profile, *arguments):
    command = [sys.executable, "-m", "xl_linreg", *arguments]
    done = subprocess.run(command, env=profile.environment, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.application
def test_install_doctor_and_uninstall(new_profile):
    profile = new_profile()
    status, said = xl_linreg(profile, "doctor", "libreoffice")
    assert (status, "It is not installed." in said) == (1, True), said

    profile.with_extension(command=["an-earlier-python"])
    status, said = xl_linreg(profile, "doctor", "libreoffice")
    assert (status, "installed from another Python" in said) == (1, True), said

    status, said = xl_linreg(profile, "install")
    [extension] = profile.folder.glob(f"**/uno_packages/*/{package.FILE_NAME}")
    assert (status, f"LibreOffice: installed {extension.name}." in said) == (0, True), said
    assert "Calc calculated LINPREDICT correctly." in said

    assert xl_linreg(profile, "uninstall", "libreoffice") == (0, f"LibreOffice: removed {extension.name}.\n")
    assert package.IDENTIFIER not in profile.run(programs.unopkg("list"))
    assert xl_linreg(profile, "uninstall", "libreoffice") == (0, "There was nothing to remove.\n")


@pytest.mark.application
def test_libreoffice_started_from_an_activated_virtual_environment(new_profile, tmp_path):
    def calculated(formula):
        book = openpyxl.Workbook()
        book.active["A1"] = formula
        book.save(tmp_path / "book.xlsx")
        return profile.convert(tmp_path / "book.xlsx", "csv", tmp_path).read_text().strip()

    subprocess.run([PYTHON_WITH_UNO, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    profile = new_profile().with_extension()
    profile.environment["PATH"] = f"{tmp_path / 'venv' / 'bin'}:{profile.environment['PATH']}"

    # An environment without xl-linreg: the functions cannot load, which must not harm other workbooks.
    assert calculated("=SUM(1,2)") == "3"
    status, said = xl_linreg(profile, "doctor", "libreoffice")
    assert (status, "start it from the desktop" in said) == (0, True), said

    [shipped] = (file for file in metadata.files("xl-linreg") if file.name == "xl_linreg_uno_for_libreoffice.pth")
    shutil.copy(shipped.locate(), next(tmp_path.glob("venv/lib/python*/site-packages")))
    assert calculated("=ROUND(LINPREDICT({105,185,265},{1,2,3},10),6)") == "825"


@pytest.mark.application
def test_doctor_leaves_an_open_workbook_alone(new_profile):
    profile = new_profile().with_extension()
    with Calc(profile) as calc, calc.open() as book:
        book.write("A1", [["not yet saved"]])
        status, said = xl_linreg(profile, "doctor", "libreoffice")
        assert status == 0, said
        assert book.value("A1") == "not yet saved"
