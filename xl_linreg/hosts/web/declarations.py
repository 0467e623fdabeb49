"""What Excel and the scripts are told about the add-in, written from the catalog."""

from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote, urlsplit
from xml.sax.saxutils import escape

from xl_linreg.catalog import Role, WorksheetFunction
from xl_linreg.errors import InputError
from xl_linreg.functions import FUNCTIONS
from xl_linreg.hosts.excel.cells import has_room_for_reason
from xl_linreg.presentation.questions.catalogue import QUESTIONS
from xl_linreg.wording import quoted
from xl_linreg.workbooks.addins import ADDIN_ID, ADDIN_VERSION


def manifest(url: str) -> str:
    """The file that adds the site at `url` to Excel. It has no <Namespace>, so the functions keep their bare names."""
    template = Template(Path(__file__).with_name("manifest.xml").read_text("utf-8"))
    return template.substitute(id=ADDIN_ID, version=ADDIN_VERSION, url=escape(folder_address(url)))


def folder_address(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        parts = urlsplit("")
    if parts.scheme != "https" or not parts.hostname:
        raise InputError(
            f"Excel loads an add-in only from an https address, and {quoted(url)} is not one.",
            "Give the address that the folder will have, such as --url https://example.com/xl-linreg.",
        )
    if parts.query or parts.fragment or "@" in parts.netloc:
        raise InputError("--url must be the plain address of a folder.", "Leave out any ?, # or user name.")
    path = parts.path.removesuffix("/index.html").rstrip("/")
    return "https://" + quote(parts.netloc + path, safe="/:[]%&+,;=@!$'()*")


def metadata() -> dict[str, Any]:
    """functions.json, from which Excel registers the functions."""
    return {"allowErrorForDataTypeAny": True, "functions": list(map(_registration, FUNCTIONS.values()))}


def _registration(function: WorksheetFunction) -> dict[str, Any]:
    # Only the first argument is required, so that leaving out another gets our reason and not a bare #VALUE!.
    parameters = [
        {"name": each.name, "description": each.help, "type": "any", "dimensionality": "matrix", "optional": at > 0}
        for at, each in enumerate(function.parameters)
    ]
    return {
        "id": function.name,
        "name": function.name,
        "description": function.summary,
        "parameters": parameters,
        "result": {"dimensionality": "matrix"},
        "options": {"cancelable": True, "requiresAddress": True, "requiresParameterAddresses": True},
    }


def function_list() -> list[dict[str, Any]]:
    """What the scripts know of each function without Python, so that errors and Help work when it does not start."""
    return [
        {
            "name": function.name,
            "signature": function.signature,
            "summary": function.summary,
            "example": function.example,
            "parameters": [[parameter.name, parameter.help] for parameter in function.parameters],
            "isData": [parameter.role is Role.DATA for parameter in function.parameters],
            "roomForReason": has_room_for_reason(function),
        }
        for function in FUNCTIONS.values()
    ]


def question_list() -> list[dict[str, Any]]:
    """Likewise for the questions, which an ordinary browser shows too."""
    return [
        {"key": each.key, "text": each.text, "group": each.group, "search": each.search, "perRow": each.per_row}
        | {"example": each.function and each.example_formula}
        for each in QUESTIONS.values()
    ]
