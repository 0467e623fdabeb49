"""Builds the .xlam on any system, from pyOpenVBA's empty add-in."""

import re
import struct
import tempfile
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from pyopenvba import ExcelFile
from pyopenvba.cfb import CFB
from pyopenvba.vba import compress, decompress

from xl_linreg.functions import FUNCTIONS
from xl_linreg.hosts.excel import macros
from xl_linreg.hosts.excel.launch import Launch
from xl_linreg.presentation.questions.catalogue import FORMULA_QUESTIONS
from xl_linreg.workbooks.reading.package import Package
from xl_linreg.workbooks.saving import zipped

_PROJECT_NAME = b"XlLinreg"
_VBA = "xl/vbaProject.bin"
_RIBBON = "customUI/customUI.xml"
_RIBBON_LINK = (
    '<Relationship Id="ribbon" Type="http://schemas.microsoft.com/office/2006/relationships/ui/extensibility" '
    f'Target="{_RIBBON}"/>'
)


def build(launch: Launch) -> bytes:
    parts = _parts_with(macros.modules(launch))
    parts[_VBA] = _finished_project(parts[_VBA])
    parts[_RIBBON] = _ribbon()
    categories = f'builtInGroupCount="{macros.BUILT_IN_CATEGORIES}"'
    for part, pattern, replacement in [
        ("_rels/.rels", "(?=</Relationships>)", _RIBBON_LINK),
        (
            "xl/workbook.xml",
            "(?<=</sheets>)",
            f'<functionGroups {categories}><functionGroup name="Regression"/></functionGroups>',
        ),
        ("xl/workbook.xml", "(?<=<extLst>).*(?=</extLst>)", _argument_help()),
        ("docProps/core.xml", "<dc:creator>.*</cp:lastModifiedBy>", "<dc:title>xl-linreg</dc:title>"),
    ]:
        before, after = re.split(pattern, parts[part].decode())
        parts[part] = (before + replacement + after).encode()
    return zipped(parts)


def _parts_with(modules: dict[str, str]) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "addin.xlam")
        with ExcelFile.create_new(path) as book:
            project = book.vba_project()
            project.delete_module("Module1")
            for module in project.modules:  # ThisWorkbook and Sheet1 lose their compiled code by being written afresh
                module.dirty = True
            for name, source in modules.items():
                project.add_module(name, source)
            book.save()
        return Package(path).parts


def _finished_project(project: bytes) -> bytes:
    storage = CFB.from_bytes(project)
    # Every new project is called VBAProject, and a user's macros cannot refer to one that shares their own name.
    # The name's record is in MS-OVBA 2.3.4.2.1.6.
    old, new = (struct.pack("<HI", 4, len(name)) + name for name in (b"VBAProject", _PROJECT_NAME))
    directory = decompress(storage.get_stream_in_storage("VBA", "dir"))
    storage.write_stream_in_storage("VBA", "dir", compress(directory.replace(old, new, 1)))
    storage.write_stream("PROJECT", storage.get_stream("PROJECT").replace(b'"VBAProject"', b'"%s"' % _PROJECT_NAME))
    # Office runs the compiled cache, not the source, if the version matches its own. 0xFFFF matches none.
    header = struct.pack("<HHBH", 0x61CC, 0xFFFF, 0, 0)  # MS-OVBA 2.3.4.1: a fixed mark, the version, and two reserved
    storage.write_stream_in_storage("VBA", "_VBA_PROJECT", header)
    return bytes(storage.to_bytes())


def _argument_help() -> str:
    """The Function Wizard's text for each argument, where Excel itself stores it."""
    names = ""
    for function in FUNCTIONS.values():
        names += (
            f'<x14:definedName name="{function.name}"><x14:argumentDescriptions count="{len(function.parameters)}">'
        )
        for index, parameter in enumerate(function.parameters):
            text = escape(parameter.help[: macros.LONGEST_HELP])
            names += f'<x14:argumentDescription index="{index}">{text}</x14:argumentDescription>'
        names += "</x14:argumentDescriptions></x14:definedName>"
    return (
        '<ext uri="{8193D73E-4604-4355-AFF4-8A2333D13BE4}" '
        'xmlns:x14="http://schemas.microsoft.com/office/spreadsheetml/2009/9/main">'
        f"<x14:definedNames>{names}</x14:definedNames></ext>"
    )


def _ribbon() -> bytes:
    """With a menu item for each question, under its group."""
    items = []
    for group, questions in groupby(FORMULA_QUESTIONS, lambda question: question.group):
        items.append(f'<menuSeparator id="xlLinreg{group}Questions" title="{group}"/>')
        for each in questions:
            names = f'id="xlLinregAsk_{each.key}" tag="{each.key}" label={quoteattr(each.text)}'
            items.append(f'<button {names} onAction="XlLinregRibbon.Ask"/>')
    return (files(__package__) / "ribbon.xml").read_text("utf-8").replace("{questions}", "".join(items)).encode()
