"""The .xlam as a file."""

import ast
import dataclasses
import re
import subprocess
import sys
import zipfile

import pytest
import pyvbaanalysis
from hypothesis import example, given
from hypothesis import strategies as st
from lxml import etree
from openxml_audit import OpenXmlValidator
from pyopenvba import ExcelFile, check_file
from pyopenvba.apps.excel import ExcelApplication
from pyopenvba.cfb import CFB

from xl_linreg import InputError
from xl_linreg.functions import FUNCTIONS
from xl_linreg.hosts.excel import launch, macros
from xl_linreg.presentation.questions.catalogue import QUESTIONS
from xl_linreg.workbooks.templates import TEMPLATES


def part(addin, name):
    with zipfile.ZipFile(addin) as package:
        return etree.fromstring(package.read(name))


@pytest.fixture(scope="module")
def modules(addin):
    with ExcelFile(addin) as book:
        return book.vba_modules()


def test_both_vba_checkers_find_nothing(addin):
    assert check_file(addin).issues == ()
    findings = pyvbaanalysis.analyze_workbook(addin)
    assert "XlLinregBridge" in findings
    assert {module: found for module, found in findings.items() if found} == {}


def test_the_package_follows_offices_schemas(addin):
    assert OpenXmlValidator().validate(addin).errors == []


def test_the_project_has_a_name_of_its_own(addin):
    with ExcelFile(addin) as book:
        assert book.vba_project().name == "XlLinreg"
        assert b"VBAProject" not in book.vba_project_bytes()


def test_the_project_holds_source_and_no_compiled_code(addin):
    with ExcelFile(addin) as book:
        storage = CFB.from_bytes(book.vba_project_bytes())
        offsets = {module.name: module.text_offset for module in book.vba_project().modules}
    assert storage.get_stream_in_storage("VBA", "_VBA_PROJECT") == bytes.fromhex("cc61 ffff 00 0000")  # MS-OVBA 2.3.4.1
    assert "ThisWorkbook" in offsets
    assert set(offsets.values()) == {0}
    assert not any(name.startswith("__SRP_") for name in storage.list_streams_in_storage("VBA"))


def test_the_source_is_within_vbas_limits(modules):
    lines = "".join(modules.values()).split("\r\n")
    assert all(line.isascii() and "\n" not in line and len(line) < 1024 for line in lines)


def test_what_the_interpreter_cannot_show(modules):
    """It is always 64-bit, and passes arguments to an object alike with and without brackets."""
    for_64_bits, for_32_bits = re.search(r"(?s)#If Win64 Then(.*)#Else(.*)#End If", modules["XlLinregPython"]).groups()
    assert for_32_bits == for_64_bits.replace("xlwings64-", "xlwings32-") != for_64_bits
    assert re.search(r"\.CallUDF\(.*, \(\w+\)\)", modules["XlLinregPython"])


def test_only_the_worksheet_functions_show_and_nothing_runs_on_opening(modules):
    visible = "".join(source for source in modules.values() if "Option Private Module" not in source)
    assert re.findall(r"(?m)^(?:Public )?Function (\w+)", visible) == list(FUNCTIONS)
    assert not re.search(r"(?i)Auto_Open|Workbook_\w+|WithEvents", "".join(modules.values()))


def test_the_function_wizard_has_help_for_every_function_and_argument(addin, modules):
    workbook = part(addin, "xl/workbook.xml")
    assert [group.get("name") for group in workbook.iter("{*}functionGroup")] == ["Regression"]
    described = {name.get("name"): list(name.itertext()) for name in workbook.iter("{*}definedName")}
    assert described == {name: [each.help for each in function.parameters] for name, function in FUNCTIONS.items()}
    assert re.findall(r'Attribute (\w+)\.VB_Description = "\w', modules["XlLinregFunctions"]) == list(FUNCTIONS)


def test_every_ribbon_button_has_its_macro(addin, modules):
    [target] = [link.get("Target") for link in part(addin, "_rels/.rels") if link.get("Type").endswith("extensibility")]
    actions = {button.get("onAction") for button in part(addin, target).iter("{*}button")}
    handlers = re.findall(r"Public Sub (\w+)\(ByVal control As IRibbonControl\)", modules["XlLinregRibbon"])
    assert actions == {f"XlLinregRibbon.{name}" for name in handlers}


def test_the_ribbon_offers_every_template_and_question(addin):
    buttons = part(addin, "customUI/customUI.xml").iter("{*}button")
    tags = [button.get("tag") for button in buttons if button.get("tag")]
    assert sorted(tags) == sorted([*TEMPLATES, *QUESTIONS])


def test_building_does_not_import_xlwings(tmp_path):
    """On Windows, importing it sets an exit hook that kills windowless Excel processes."""
    script = (
        "import sys, pathlib; from xl_linreg.hosts.excel import doctor, installation, trial;"
        "installation.write(pathlib.Path(sys.argv[1])); sys.exit('xlwings' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-P", "-c", script, tmp_path]).returncode == 0


@given(st.text(st.characters(max_codepoint=0xD7FF)))
@example('" : Shell "calc" \'\r\n')
@example("é" * 300 + "x" * 2000)
def test_any_text_is_written_as_vba_that_gives_it_back(text):
    expression = macros.text_expression(text)
    app = ExcelApplication()
    app.add_module(f"Function Given()\nGiven = {expression}\nEnd Function")
    assert app.run("Given") == text
    assert max(map(len, expression.splitlines())) < 1000


def test_a_character_beyond_sixteen_bits_is_written_as_its_two_halves():
    assert macros.text_expression("😀") == "ChrW(55357) & ChrW(56832)"


@given(st.text(max_size=40))
@example('C:\\Users\\O\'Neil $(x) "王"\\')
def test_any_folder_name_reaches_python_unchanged(folder):
    command = dataclasses.replace(launch.this_python(), environment={"TEMP": folder}).command
    _, _, _, code, _ = command.split('"')
    assert code.isascii()
    assert code.count("$(") == 1
    assert ast.parse(code).body[1].value.value == folder


def test_a_command_too_long_for_the_dll_is_refused():
    with pytest.raises(InputError, match="too long"):
        macros.modules(dataclasses.replace(launch.this_python(), python="x" * 2000))
