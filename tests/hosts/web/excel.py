"""A stand-in for Excel at the far end of office.js: it answers the add-in's requests, and calls its functions."""

import itertools
import json
import re
import time
from datetime import datetime

from tests.hosts.web.workbook import Collection, ExcelError, Range, Recorder, Workbook
from xl_linreg import CellError
from xl_linreg.a1 import syntax
from xl_linreg.a1.addresses import Area, unquoted

INVOCATION, CANCELLATION = 1000, 1001
CANCELABLE, ALLOWS_ERRORS = 1, 4
WRITES = 1
ERROR_TYPES = {"#NULL!": 1.0, "#DIV/0!": 2.0, "#VALUE!": 3.0, "#NUM!": 6.0, "#N/A": 7.0}
_call_ids = itertools.count(1)


class Excel:
    def __init__(self, page, server, blank=None):
        """`blank` is what this Excel passes for a blank cell: None, or 0 like some desktop builds."""
        self.page, self.blank = page, blank
        self.metadata = json.loads((server.site / "functions.json").read_text())
        self.functions = {function["name"]: function for function in self.metadata["functions"]}
        self.book = Workbook(self.calculate)
        self.sheet = self.book.active
        self.results, self.messages = {}, {}
        """By call: its cells, and the message of its first error."""
        self.requests = []
        """The members that each of the add-in's requests used, and whether office.js flagged it as a write."""
        self.refused = set()
        """Members that fail."""
        self.unanswered = 0
        """How many of the next requests for the workbook's Tables get no answer at all."""
        self.busy_seconds = 0
        """How long a cell stays #BUSY! after its function has answered."""
        self._outbox, self._calculating = [], []

    # Calling functions

    def put(self, corner, rows):
        return self.sheet.get_range(corner).fill([[_serial(cell) for cell in row] for row in rows])

    def send(self, name, *arguments, caller=None):
        """Start a call. An argument is a Range, the rows of a calculated array, one value, or None if omitted."""
        function = self.functions[name]
        arguments = [*arguments, *[None] * (len(function["parameters"]) - len(arguments))]
        options = function["options"]
        flags = CANCELABLE * options["cancelable"] + ALLOWS_ERRORS * self.metadata["allowErrorForDataTypeAny"]
        addresses = [each.address if isinstance(each, Range) else "" for each in arguments]
        message = [
            call := next(_call_ids),
            name,
            [self._passed(argument) for argument in arguments],
            (caller or self.sheet.get_range("ZZ1")).address if options["requiresAddress"] else None,
            flags,
            addresses if options["requiresParameterAddresses"] else None,
        ]
        self._notify(INVOCATION, message)
        return call

    def cancel(self, call):
        self._notify(CANCELLATION, {"invocationId": call})

    def result(self, call):
        self.until(lambda: call in self.results)
        return self.results[call]

    def call(self, name, *arguments):
        return self.result(self.send(name, *arguments))

    def enter(self, address, formula):
        """Type a formula, wait for it, and give its first cell's value."""
        cell = self.sheet.get_range(address)
        cell.formulas = [[formula]]
        self.until(lambda: not self._calculating)
        return cell.cells[0][0]

    def _passed(self, argument):
        if argument is None:
            return None
        rows = argument.cells if isinstance(argument, Range) else argument
        return [[self._passed_cell(cell) for cell in row] for row in (rows if _is_rows(rows) else [[rows]])]

    def _passed_cell(self, cell):
        if isinstance(cell, CellError):
            return {"type": "CustomFunctionError", "code": cell.code}
        return self.blank if cell is None else _serial(cell)

    def _notify(self, kind, message):
        entry = {"messageCategory": 1, "messageType": kind, "targetId": "", "message": json.dumps(message)}
        self._outbox.append({"type": 3, "message": {"entries": [entry]}})

    def set_invocation_array_results(self, results):
        for call, succeeded, rows, *_ in results:
            assert succeeded, rows
            errors = [cell for row in rows for cell in row if isinstance(cell, dict)]
            self.messages[call] = errors[0].get("message") if errors else None
            self.results[call] = [[_received(cell) for cell in row] for row in rows]

    def notify_action_handler_ready(self):
        pass

    # Calculating formulas, as generators that yield while they wait for the add-in

    def calculate(self, cell):
        cell.fill([[CellError("#BUSY!")]])
        self._calculating.append(self._spill(cell))

    def _spill(self, cell):
        value = yield from self._evaluate(syntax.parse(cell.formulas[0][0][1:]), cell)
        rows = value.cells if isinstance(value, Range) else value if _is_rows(value) else [[value]]
        for place in list(cell.fill(rows).area.cells())[1:]:
            cell.worksheet.spill_parents[place] = cell

    def _evaluate(self, node, cell):
        if isinstance(node, syntax.Constant):
            return node.value
        if isinstance(node, syntax.Reference):
            sheet = self.book.worksheets.get_item(unquoted(node.owner)) if node.owner else cell.worksheet
            return Range(sheet, Area(sheet.name, node.first.row, node.first.column, node.last.row, node.last.column))
        if isinstance(node, syntax.TableReference):
            return self.book.tables.get_item(node.text.removesuffix("[[#Headers],[#Data]]")).cells
        if isinstance(node, syntax.Operation) and node.symbol == ">":
            left, right = (yield from self._evaluate(node.left, cell)), (yield from self._evaluate(node.right, cell))
            return left > right if type(left) is type(right) is float else CellError("#NAME?")
        if not isinstance(node, syntax.Call):
            return CellError("#NAME?")
        arguments = []
        for argument in node.arguments:
            arguments.append((yield from self._evaluate(argument, cell)))
        if node.name not in self.functions:
            return self._built_in(node.name, arguments)
        call = self.send(node.name, *arguments, caller=cell)
        while call not in self.results:
            yield
        shown_from = time.monotonic() + self.busy_seconds
        while time.monotonic() < shown_from:
            yield
        return self.results[call]

    def _built_in(self, name, arguments):
        """The few of Excel's own functions that the tests and the trial formulas need."""
        first = arguments[0] if arguments else None
        rows = first.cells if isinstance(first, Range) else first if _is_rows(first) else [[first]]
        error = rows[0][0] if isinstance(rows[0][0], CellError) else None
        unknown = CellError("#NAME?")
        functions = {
            "IFERROR": lambda: arguments[1] if error else rows,
            "ERROR.TYPE": lambda: ERROR_TYPES[error.code] if error else CellError("#N/A"),
            "NA": lambda: CellError("#N/A"),
            "IF": lambda: error or [*arguments, False][1 if first is True else 2],
            "COUNTA": lambda: float(sum(cell is not None for row in rows for cell in row)),
            "INDEX": lambda: first.part(0, int(arguments[2]) - 1, first.row_count) if arguments[1] == 0 else unknown,
            "ROWS": lambda: float(len(rows)),
            "TAKE": lambda: rows[: int(arguments[1])],
            "DATE": lambda: _serial(datetime(*map(int, arguments))) - 1462 * self.book.date1904,
        }
        return functions[name]() if name in functions else unknown

    # Answering office.js

    def until(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "The add-in did not answer."
            self.step()

    def step(self):
        self._calculating = [formula for formula in self._calculating if next(formula, "done") != "done"]
        texts, self._outbox = list(map(json.dumps, self._outbox)), []
        for text in self.page.evaluate("exchange", texts):
            request = json.loads(text)
            if self.unanswered and '"Tables"' in text:
                self.unanswered -= 1
                continue
            body = self._answer(request["message"]["body"], request["flags"])
            reply = {"statusCode": 200, "headers": {}, "body": body}
            self._outbox.append({"id": request["id"], "type": 2, "message": reply})
        if any(message["type"] == 2 for message in self._outbox):
            self.step()  # leave no request open, for the next test's workbook

    def _answer(self, body, flags):
        batch = _Batch(self, body["ObjectPaths"])
        try:
            return {"Results": [{"ActionId": each["Id"], "Value": batch.perform(each)} for each in body["Actions"]]}
        except ExcelError as error:
            return {"Error": {"Code": error.args[0], "Message": error.args[0]}, "Results": []}
        finally:
            if not batch.used & {"set_invocation_array_results", "notify_action_handler_ready"}:
                self.requests.append((batch.used, bool(flags & WRITES)))


class _Batch:
    """One request of office.js: paths to objects, and actions on them. The numbers are its codes for their kinds."""

    def __init__(self, excel, paths):
        self.excel, self.paths, self.objects, self.used = excel, paths, {}, set()

    def perform(self, action):
        target, arguments = self.find(action["ObjectPathId"]), self.arguments(action)
        if target is None or action["Name"] in ("_KeepReference", "_RemoveReference", "_ValidateArraySize"):
            return None
        match action["ActionType"]:
            case 1:
                return self.identity(target)
            case 2:
                return self.load(target, action["QueryInfo"]["Select"])
            case 3:
                self.member(target, action["Name"])(*arguments)
                return None
            case 4:
                return setattr(target, self.spelled(action["Name"]), arguments[0])
        raise NotImplementedError(action)

    def arguments(self, step):
        given = step.get("ArgumentInfo", {})
        objects = given.get("ReferencedObjectPathIds") or itertools.repeat(0)
        return [self.find(key) if key else value for value, key in zip(given.get("Arguments", []), objects)]

    def find(self, key):
        if key not in self.objects:
            self.objects[key] = self.follow(self.paths[str(key)])
        return self.objects[key]

    def follow(self, path):
        arguments = self.arguments(path)
        match path["ObjectPathType"]:
            case 1:
                return self.excel.book
            case 2:
                return self.excel
            case 3:
                return self.member(self.find(path["ParentObjectPathId"]), path["Name"])(*arguments)
            case 4:
                return self.member(self.find(path["ParentObjectPathId"]), path["Name"])
            case 5:
                return self.find(path["ParentObjectPathId"]).get_item(*arguments)
            case 6 if path["Name"] in self.excel.book.tracked:
                return self.excel.book.tracked[path["Name"]]
            case 6:
                raise ExcelError("InvalidReference")
        raise NotImplementedError(path)

    def identity(self, target):
        """Without one, an object is void after its request, as a chart's series is in Excel."""
        if isinstance(target, Range):
            self.excel.book.tracked[reference := str(next(_call_ids))] = target
            return {"_ReferenceId": reference}
        return {"Id": target.id} if "id" in vars(target) else {}

    def load(self, target, names):
        if isinstance(target, Recorder):  # a new chart's series, of which Excel has guessed one
            return {"_Items": [{"Name": "Series1"}]}
        if isinstance(target, Collection):
            return {"_Items": [self.load(item, names) for item in target.items]}
        return self.identity(target) | {name[0].upper() + name[1:]: self.member(target, name) for name in names}

    def member(self, target, name):
        return getattr(target, self.spelled(name))

    def spelled(self, name):
        name = re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()
        self.used.add(name)
        if name in self.excel.refused:
            raise ExcelError("GeneralException")
        return name


def _is_rows(value):
    return isinstance(value, list | tuple)


def _serial(cell):
    return (cell - datetime(1899, 12, 30)).total_seconds() / 86400 if isinstance(cell, datetime) else cell


def _received(cell):
    assert cell is not None, "Excel would show it as 0"
    if isinstance(cell, dict):
        assert cell["valueType"] == "CustomFunctionError"
        return CellError(cell["code"])
    return float(cell) if type(cell) is int else cell
