"""The add-in's VBA: the modules in vba/, and two written from the catalog and the launch."""

import re
import unicodedata
from collections.abc import Iterable
from importlib.resources import files

from xl_linreg.catalog import Role, WorksheetFunction
from xl_linreg.functions import FUNCTIONS
from xl_linreg.hosts.excel.cells import ERROR_CODES, has_room_for_reason
from xl_linreg.hosts.excel.launch import Launch
from xl_linreg.presentation.questions.catalogue import FORMULA_QUESTIONS

BUILT_IN_CATEGORIES = 19
"""The Function Wizard numbers an add-in's own category after Excel's."""

LONGEST_HELP = 255
_LONGEST_LINE = 700  # VBA's limit is 1,023


def modules(launch: Launch) -> dict[str, str]:
    """Each module's source by name. All of it is ASCII, because VBA reads source in the PC's own code page."""
    sources = {
        file.name.removesuffix(".bas"): file.read_text("ascii").replace("{xlwings_version}", launch.xlwings_version)
        for file in (files(__package__) / "vba").iterdir()
    }
    sources["XlLinregFunctions"] = "\n".join(["Option Explicit\n", *map(_wrapper, FUNCTIONS.values())])
    sources["XlLinregGenerated"] = _generated_module(launch)
    return {name: sources[name].replace("\n", "\r\n") for name in sorted(sources)}


def _wrapper(function: WorksheetFunction) -> str:
    names = [parameter.identifier for parameter in function.parameters]
    signature = ", Optional ".join(f"{name} As Variant" for name in names)
    quoted_names = ", ".join(_quoted(parameter.name) for parameter in function.parameters)
    room_for_reason = has_room_for_reason(function)
    arguments = f'"{function.name}", Array({", ".join(names)}), Array({quoted_names}), {room_for_reason}'
    # The attributes are what Excel itself stores for the Function Wizard.
    return f"""Public Function {function.name}({signature}) As Variant
Attribute {function.name}.VB_Description = {_quoted(_plain(function.summary)[:LONGEST_HELP])}
Attribute {function.name}.VB_ProcData.VB_Invoke_Func = " \\n{BUILT_IN_CATEGORIES + 1}"
    {function.name} = Answer({arguments})
End Function
"""


def _generated_module(launch: Launch) -> str:
    texts = {
        "PackageVersion": launch.package_version,
        "PythonPath": launch.python,
        "DllFolder": launch.dll_folder,
        "LaunchCommand": launch.command,
    }
    lines = ["Option Explicit", "Option Private Module", ""]
    for name, text in texts.items():
        lines += [f"Public Function {name}() As String", f"    {name} = {text_expression(text)}", "End Function", ""]

    lines += ["Public Function ErrorNumber(ByVal code As String) As Long", "    Select Case code"]
    lines += [f'        Case "{code}": ErrorNumber = {number}' for number, code in ERROR_CODES.items()]
    lines += ["    End Select", "End Function", ""]

    data = {each.name for function in FUNCTIONS.values() for each in function.parameters if each.role is Role.DATA}
    lines += ["Public Function IsData(ByVal parameterName As String) As Boolean", "    Select Case parameterName"]
    lines += [f"        Case {', '.join(map(_quoted, sorted(data)))}: IsData = True"]
    lines += ["    End Select", "End Function", ""]

    functions = [(each.name, each.signature, each.example, each.summary) for each in FUNCTIONS.values()]
    questions = [(each.text, each.example_formula) for each in FORMULA_QUESTIONS]
    return "\n".join([*lines, *_collection("Catalog", functions), *_collection("Questions", questions)])


def _collection(name: str, entries: Iterable[Iterable[str]]) -> list[str]:
    added = ["    entries.Add Array(" + ", _\n        ".join(map(text_expression, entry)) + ")" for entry in entries]
    start = [f"Public Function {name}() As Collection", "    Dim entries As New Collection"]
    return [*start, *added, f"    Set {name} = entries", "End Function", ""]


def text_expression(text: str) -> str:
    """A VBA expression for any text."""
    lines = [[]] if text else [['""']]
    for printable, other in re.findall(r"([ -~]{1,100})|(.)", text, re.DOTALL):
        if sum(map(len, lines[-1])) + 3 * len(lines[-1]) > _LONGEST_LINE:
            lines.append([])
        units = memoryview(other.encode("utf-16-le")).cast("H")
        lines[-1] += [_quoted(printable)] if printable else [f"ChrW({unit})" for unit in units]
    return " & _\n        ".join(" & ".join(line) for line in lines)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _plain(text: str) -> str:
    spelled = text.translate(str.maketrans("−×\\", "-x/"))
    return unicodedata.normalize("NFKD", spelled).encode("ascii", "ignore").decode()
