"""Plays Excel's part: pyOpenVBA's interpreter runs a built add-in's own VBA, called from formulas in its cells.

Only the add-in's `Declare` lines are replaced, by calls to a `dll` object. What the interpreter lacks of Excel's
object model is added here.
"""

import re
import tempfile
import zipfile
from array import array
from datetime import datetime
from pathlib import Path

from pyopenvba import ExcelFile
from pyopenvba.apps.excel import Application, ExcelApplication, Range, Workbook, Worksheet
from pyopenvba.apps.excel._engine_book import ERROR_NUMBERS, scalar
from pyopenvba.apps.excel._model import Workbooks
from pyopenvba.exceptions import VBARuntimeError
from pyopenvba.formula._calc import nodes, registry, values
from pyopenvba.interpreter import EMPTY, MISSING, NOTHING, VBAArray, VBAErrorValue, VBAInt, VBAObject, member, method
from pyopenvba.interpreter._inventory import member_exists
from pyopenvba.interpreter._objects import MemberSpec

from tests.hosts.excel import com
from xl_linreg import CellError
from xl_linreg.functions import FUNCTIONS

_ERROR_CODES = {number: code for code, number in ERROR_NUMBERS.items()}
_DECLARE = re.compile(r'^Private Declare PtrSafe Function (\w+) Lib "(.+?)" (.+?)\r?$', re.MULTILINE)
_BODIES = {
    "LoadLibraryW": 'LoadLibraryW = CreateObject("Windows").Load(fileName)',
    "XLPyDLLActivateAuto": """Dim outcome: outcome = CreateObject("Windows").Activate("{library}", commandLine, mode)
        If IsObject(outcome(1)) Then Set server = outcome(1) Else server = outcome(1)
        XLPyDLLActivateAuto = outcome(0)""",
}
_RETURNS = {
    "ChartObjects": "ChartObject",
    "FormatConditions": "FormatCondition",
    "SeriesCollection": "Series",
    "Axes": "Axis",
    "ChartGroups": "ChartGroup",
    "LegendEntries": "LegendEntry",
    "MajorGridlines": "Gridlines",
    "Format": "ChartFormat",
    "Line": "LineFormat",
    "Fill": "FillFormat",
    "ForeColor": "ColorFormat",
}
_STRPTR = 'Private Function StrPtr(ByVal text)\nStrPtr = CreateObject("Windows").Keep(text)\nEnd Function'


def _to_com(value):
    if value is EMPTY:
        return None
    if value is MISSING:
        return com.ErrorValue(0x80020004 - 2**32)
    if isinstance(value, VBAErrorValue):
        return com.ErrorValue(0x800A0000 + value.number - 2**32)
    if not isinstance(value, VBAArray):
        assert not isinstance(value, VBAObject), "an object would make Python call back into Excel"
        return int(value) if isinstance(value, VBAInt) else value
    if value.element_type != "Variant":
        return array({"Double": "d", "Long": "i"}[value.element_type], value.items)
    items = [_to_com(item) for item in value.items]
    height = value.bounds[0][1] - value.bounds[0][0] + 1
    return tuple(items) if value.dimensions == 1 else [items[row::height] for row in range(height)]


def to_vba(value, base=0):
    if isinstance(value, list):
        bounds = [(base, base + len(value) - 1), (base, base + len(value[0]) - 1)]
        return VBAArray(bounds, items=[to_vba(cell) for column in zip(*value) for cell in column])
    if isinstance(value, tuple):
        return VBAArray([(base, base + len(value) - 1)], items=[to_vba(cell) for cell in value])
    if isinstance(value, CellError | values.CellError):
        return VBAErrorValue(ERROR_NUMBERS[value.code])
    return EMPTY if value is None or isinstance(value, values.Empty) else value


def rows_of(value):
    """A VBA value as rows of VBA values."""
    if not isinstance(value, VBAArray):
        return [[value]]
    height = 1 if value.dimensions == 1 else value.bounds[0][1] - value.bounds[0][0] + 1
    return [value.items[row::height] for row in range(height)]


class _Server(VBAObject):
    def __init__(self, server, requests):
        self.server, self.requests = server, requests

    @method
    def CallUDF(self, module, function, arguments):
        self.requests.append((function, _to_com(arguments)))
        try:
            return to_vba(self.server.call(module, *self.requests[-1]))
        except com.ComError as error:
            raise VBARuntimeError(error.number, str(error)) from error


class _Windows(VBAObject):
    def __init__(self, dll):
        self.dll, self.texts, self.starts, self.requests = dll, [], [], []

    @method
    def Keep(self, text):
        self.texts.append(text)
        return VBAInt(len(self.texts), "Long")

    @method
    def Load(self, pointer):
        return VBAInt(int(self.dll.load(self.texts[int(pointer) - 1])), "Long")

    @method
    def Activate(self, library, command, mode):
        if mode == com.START:
            self.starts.append(command)
        try:
            server = self.dll.activate(library, command, int(mode))
        except com.ComError as error:
            return to_vba((VBAInt(error.number, "Long"), str(error)))
        return to_vba((VBAInt(0, "Long"), _Server(server, self.requests) if server else NOTHING))


class _Button(VBAObject):
    vba_type_name = "IRibbonControl"

    def __init__(self, tag):
        self.tag = tag

    @member
    def Tag(self):
        return self.tag


class Recorder(VBAObject):
    """Stands for a chart or a conditional format, which the interpreter lacks. It keeps whatever is set on it.

    Each member is looked up in the interpreter's inventory of Excel's object model, so a misspelled one fails.
    """

    def __init__(self, type_name, *arguments):
        self.vba_type_name, self.arguments, self.settings, self.parts, self.added = type_name, arguments, {}, {}, []

    def _check(self, name):
        if self.vba_type_name in ("FillFormat", "LineFormat", "ColorFormat"):  # not in the inventory
            return
        assert member_exists(self.vba_type_name, name, Range.vba_library), f"{self.vba_type_name} has no {name}"

    def vba_member(self, name):
        return MemberSpec(name, "method", varargs=True)

    def vba_get(self, name, args=(), named=None):
        self._check(name)
        if name == "Count":
            return VBAInt(len(self.added), "Long")
        if name in ("Delete", "SetLastPriority"):
            return self.settings.setdefault(name, True)
        if name in ("Add", "NewSeries"):
            self.added.append(Recorder(_RETURNS[self.vba_type_name], *args))
            return self.added[-1]
        type_name = name if name == "SeriesCollection" else _RETURNS.get(name, name)
        return self.parts.setdefault((name, *map(int, args)), Recorder(type_name))

    def vba_set(self, name, value, args=(), named=None, *, by_ref=False):
        self._check(name)
        self.settings[name] = value


def recorded(sheet, collection):
    """The sheet's ChartObjects, FormatConditions or PageSetup."""
    return vars(sheet).setdefault(f"recorded {collection}", Recorder(collection))


def _worksheet_function(name):
    def evaluate(context, *arguments):
        application = context.book.book.application
        book = context.book.book

        def cells(area):
            sheet = book.sheet_named(area.sheet)
            corners = [sheet.vba_get("Cells", list(at)) for at in ((area.top, area.left), (area.bottom, area.right))]
            return sheet.vba_get("Range", corners)

        def passed(node):
            value = MISSING if isinstance(node, nodes.Missing) else context.evaluate_array(node)
            if isinstance(value, values.Reference):
                areas = [cells(area) for area in value.areas]
                return areas[0] if len(areas) == 1 else application.vba_get("Union", areas)
            if isinstance(value, values.Array):  # Excel passes an array of one row with one dimension
                return to_vba(value.rows if value.height > 1 else tuple(value.rows[0]), base=1)
            return to_vba(value)

        given = [passed(node) for node in arguments]
        caller = book.sheet_named(context.sheet).vba_get("Cells", [context.row, context.column])
        outer = application.vba_get("Caller")  # reading a range may calculate another of our formulas
        application.caller = caller.vba_get("CurrentArray") if caller.vba_get("HasArray") else caller
        try:
            result = application.interpreter.run(name, given)
        finally:
            application.caller = outer
        rows = [[scalar(cell) for cell in row] for row in rows_of(result)]
        if isinstance(result, VBAArray) and any(
            isinstance(cell, str) and len(cell) > 255 for row in rows for cell in row
        ):
            return values.VALUE
        return values.Array(rows) if isinstance(result, VBAArray) else rows[0][0]

    registry.function(name, registry.LAZY, minimum=1, maximum=len(FUNCTIONS[name].parameters))(evaluate)


def _change_link(book, old, new, kind):
    if any(sheet.vba_get("ProtectContents") for sheet in book.sheets_):
        raise VBARuntimeError(1004, "The link cannot be changed")
    book.links[book.links.index(old)] = new


def _open_workbook(workbooks, path):
    """Excel shows a call through a link to an open add-in by its bare name. The interpreter cannot read the link."""
    if not path.endswith(".xlsx"):
        return workbooks.Open(path)
    with tempfile.TemporaryDirectory() as folder:
        bound = Path(folder, Path(path).name)
        with zipfile.ZipFile(path) as source, zipfile.ZipFile(bound, "w") as copy:
            for name in source.namelist():
                copy.writestr(name, source.read(name).replace(b"[1]!", b""))
        return workbooks.Open(str(bound))


def _add_workbook(workbooks, template=MISSING):
    return _open_workbook(workbooks, template) if isinstance(template, str) else workbooks.Add(template)


def _calculate_full(application):
    for sheet in application.vba_get("Worksheets").vba_iterate():
        sheet.vba_get("UsedRange").vba_get("Calculate")
    return application.Calculate()


def _run(application, macro, *arguments):
    book, name = macro.split("!")
    assert book == f"'{application.vba_get('ThisWorkbook').name}'"
    return application.interpreter.run(name, list(arguments))


Application._vba_members["run"] = MemberSpec("Run", "method", _run, varargs=True)
# The interpreter cannot measure wrapped text, so here every row has the usual height.
Range._vba_members["top"] = MemberSpec("Top", "property", lambda cells: 15.0 * (int(cells.vba_get("Row")) - 1))
Range._vba_members["height"] = MemberSpec(
    "Height", "property", lambda cells: 15.0 * int(cells.vba_get("Rows").vba_get("Count"))
)
Workbooks._vba_members["open"] = MemberSpec("Open", "method", _open_workbook, varargs=True)
Workbooks._vba_members["add"] = MemberSpec("Add", "method", _add_workbook, varargs=True)
for _name in FUNCTIONS:
    _worksheet_function(_name)
for _owner, _member in [
    (Application, MemberSpec("Caller", "property", lambda app: getattr(app, "caller", VBAErrorValue(2023)))),
    (Application, MemberSpec("CalculateFull", "method", _calculate_full)),
    (Application, MemberSpec("Hwnd", "property", lambda app: False)),
    (Application, MemberSpec("OperatingSystem", "property", lambda app: "a simulator")),
    (Workbook, MemberSpec("Date1904", "property", lambda book: getattr(book, "date1904", False))),
    (
        Workbook,
        MemberSpec(
            "LinkSources",
            "method",
            lambda book, kind: to_vba(tuple(getattr(book, "links", ())) or None, 1),
            varargs=True,
        ),
    ),
    (Worksheet, MemberSpec("ChartObjects", "property", lambda sheet: recorded(sheet, "ChartObjects"))),
    (Worksheet, MemberSpec("PivotTables", "property", lambda sheet: to_vba(tuple(getattr(sheet, "pivots", ()))))),
    (Worksheet, MemberSpec("PageSetup", "property", lambda sheet: recorded(sheet, "PageSetup"))),
    (Range, MemberSpec("FormatConditions", "property", lambda cells: recorded(cells.sheet, "FormatConditions"))),
    (Workbook, MemberSpec("ChangeLink", "method", _change_link, varargs=True)),
]:
    _owner.vba_add_member(_member)


class Simulator:
    """An application with the add-in open, and an empty workbook."""

    def __init__(self, addin, dll):
        self.app, self.dll, self._windows = ExcelApplication(), dll, _Windows(dll)
        self.starts, self.requests = self._windows.starts, self._windows.requests
        self.app.application._this_workbook = self.app.open_workbook(addin)
        self.app.interpreter.host.create = lambda name: self._windows
        with ExcelFile(addin) as file:
            for name, source in file.vba_modules().items():
                if name.startswith("XlLinreg"):
                    self.app.add_module(self._without_declares(source), name=name)
        self.new_workbook()

    @property
    def calls(self):
        """Each worksheet function that Python was asked to calculate, with its arguments."""
        return [request[:2] for service, request in self.requests if service == "calculate"]

    def new_workbook(self):
        self.book = self.app.add_workbook()
        self._used_columns = 0

    @staticmethod
    def _without_declares(source):
        stand_ins = {}
        for name, library, signature in _DECLARE.findall(source):  # the first of each name is for 64-bit Excel
            body = _BODIES[name].format(library=library)
            signature = signature.replace("LongPtr", "Long")
            stand_ins.setdefault(name, f"Private Function {name}{signature}\n{body}\nEnd Function")
        source = re.sub(r"(?m)^Attribute \w+\..*$", "", _DECLARE.sub("", source))
        return "\n".join([source, *stand_ins.values(), _STRPTR if stand_ins else ""])

    def range(self, address):
        return self.app.application.vba_get("Range", [address])

    def put(self, address, rows):
        """Fill the block that starts at `address`, exactly as given, and give the block's address."""

        def typed(cell):
            if isinstance(cell, datetime):
                return (cell - datetime(1899, 12, 30)).total_seconds() / 86_400
            return "'" + cell if isinstance(cell, str) else float(cell) if type(cell) is int else cell

        block = self.range(address).vba_get("Resize", [len(rows), len(rows[0])])
        block.vba_set("Value2", to_vba([[typed(cell) for cell in row] for row in rows], base=1))
        return block.vba_get("Address")

    def get(self, address):
        """The block's values as rows, or those of the spill that starts there."""
        block = self.range(address)
        if block.HasSpill() is True and block.vba_get("CountLarge") == 1:
            block = block.vba_get("SpillingToRange")
        return [
            [CellError(_ERROR_CODES[cell.number]) if isinstance(cell, VBAErrorValue) else _to_com(cell) for cell in row]
            for row in rows_of(block.vba_get("Value2"))
        ]

    def enter(self, formula, address="BA2001"):
        self.range(address).vba_set("Formula2", formula)
        return self.get(address)

    def call(self, function, *arguments):
        """Put each argument in cells of its own, and enter a formula that refers to them."""
        references = []
        for argument in arguments:
            rows = argument if isinstance(argument, tuple | list) else [[argument]]
            corner = self.range("A1").vba_get("Offset", [0, self._used_columns]).vba_get("Address")
            references.append("" if argument is None else self.put(corner, rows))
            self._used_columns += len(rows[0]) + 1
        corner = self.range("A1").vba_get("Offset", [0, self._used_columns]).vba_get("Address")
        self._used_columns += 100
        return self.enter(f"={function}({','.join(references)})", corner)

    def select(self, address):
        self.range(address).vba_get("Select")

    def click(self, macro, tag=""):
        """Press a ribbon button, and give the text of the last dialog that it showed, if any."""
        shown = len(self.app.dialogs)
        self.app.run(macro, _Button(tag))
        return self.app.dialogs[-1][1] if len(self.app.dialogs) > shown else None
