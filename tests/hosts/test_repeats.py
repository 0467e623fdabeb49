"""Each live host fits unchanged cells once, and sees every edit. Their Python ends run here, with no application."""

import io
import json

import pytest

from tests.hosts.excel.in_process import xlwings_server
from xl_linreg import CellError, call, dispatch
from xl_linreg.hosts.libreoffice import worker
from xl_linreg.hosts.libreoffice.extension import protocol
from xl_linreg.hosts.repeats import Received, RepeatedCalls
from xl_linreg.hosts.web import bridge
from xl_linreg.inputs.ranges import as_rows
from xl_linreg.problem import Problem

OMITTED_IN_COM = -2147352572


def excel(calls):
    serve = xlwings_server().CallUDF
    return [
        serve(
            "xl_linreg.hosts.excel.services",
            "calculate",
            (name, tuple(OMITTED_IN_COM if each is None else each for each in arguments), (date1904,)),
        )
        for name, arguments, date1904 in calls
    ]


def libreoffice(calls):
    requests, answers = io.BytesIO(), io.BytesIO()
    for name, arguments, date1904 in calls:
        protocol.send(requests, protocol.encoded((name, arguments, (1904, 1, 1) if date1904 else (1899, 12, 30), {})))
    requests.seek(0)
    worker.serve(requests, answers)
    answers.seek(len(protocol.GREETING))
    return [protocol.receive(answers) for _ in calls]


def web_cells(name, arguments, date1904, addresses=(), totals=()):
    details = {"name": name, "totals": dict(enumerate(totals)), "doubtful": [], "formula": "", "date1904": date1904}
    details["addresses"] = addresses or [None] * len(arguments)
    ranges = [json.dumps(each if each is None or isinstance(each, tuple) else [[each]]) for each in arguments]
    return json.loads(bridge.serve("calculate", json.dumps(details), *ranges))["answer"]["cells"]


def web(calls):
    return [web_cells(*each) for each in calls]


hosts = pytest.mark.parametrize("host", [excel, libreoffice, web])


def column(*cells):
    return tuple((cell,) for cell in cells)


def numbers(result):
    cells = result if isinstance(result, list | tuple) else [result]
    if isinstance(cells[0], list | tuple):
        cells = [cell for row in cells for cell in row]
    return [cell for cell in cells if type(cell) is float and cell == cell]


@hosts
@pytest.mark.parametrize("options", [None, "method=huber", "method=lasso; penalty=0.1"])
def test_formulas_on_the_same_ranges_fit_once(host, options, monkeypatch):
    fits, fitted = [], Problem.fitted
    monkeypatch.setattr(Problem, "fitted", lambda *arguments: fits.append(1) or fitted(*arguments))
    y, x = column(2.0, 3.5, 7.0, 8.0, 9.5, 13.0), column(1.0, 2.0, 3.0, 4.0, 5.0, 6.125)
    calls = [("LINFIT", (y, x, options)), ("RSQUARED", (y, x, options)), ("LINSTAT", (y, x, "rmse", options))]
    calls += [("LINPREDICT", (y, x, float(case), options)) for case in range(5)]
    found = host([(*each, False) for each in calls])
    assert len(fits) == 1
    assert list(map(numbers, found)) == [numbers(call(name, *arguments)) for name, arguments in calls]


@hosts
def test_every_edit_is_seen(host):
    y, x = column(2.0, 3.5, 7.0, 8.0, 9.5), column(1.0, 2.0, 3.0, 4.0, 5.0)
    days, weights = column(*(f"2024-01-0{day}" for day in range(1, 6))), column(1.0, 2.0, 1.0, 3.0, 1.0)
    edits = [(y, x), (column(2.0, 3.5, 7.0, 8.0, 9.500000000000002), x), (x, y), (y, x, "degree=2")]
    edits += [(y, x, None, weights), (y, x, None, weights[::-1]), (y, (*x[:4], (True,))), (y, (*x[:4], (1.0,)))]
    calls = [("LINFIT", arguments, False) for arguments in edits] + [
        ("LINFIT", (y, days), each) for each in (False, True)
    ]
    fresh = [numbers(call(name, *arguments, date1904=date1904)) for name, arguments, date1904 in calls]
    assert len(set(map(tuple, fresh))) == len(calls)
    assert list(map(numbers, host(calls * 2))) == fresh * 2


@hosts
@pytest.mark.parametrize("place", [0, 2], ids=["known_y", "new_x"])
def test_cells_that_python_calls_equal_are_told_apart(host, place, monkeypatch):
    def echo(name, *arguments, date1904):
        return [[repr(as_rows(arguments[place], "")[1][0])]], None

    monkeypatch.setattr(dispatch, "call_with_reason", echo)
    cells = [1.0, True, "1", 0.0, -0.0, False, None, ""]
    same = column(-77.0, 0.5)
    calls = [("LINPREDICT", (*[same] * place, column(-77.0, cell), same), False) for cell in cells]
    for found, cell in zip(host(calls * 2), cells * 2, strict=True):
        assert found in (repr(cell), [[repr(cell)]], ((repr(cell),),))


def test_a_totals_row_that_is_switched_on_or_moved_is_an_edit_on_the_web():
    y, x = column(2.0, 4.0, 6.0, 100.0), column(1.0, 2.0, 3.0, 4.0)

    def count(addresses, totals):
        return web_cells("LINSTAT", (y, x, "n"), False, [*addresses, None], totals)

    assert count(["S!A1:A4", "S!B1:B4"], []) == [[4]]
    assert count(["S!A1:A4", "S!B1:B4"], ["S!A4:B4"]) == [[3]]
    assert count(["T!A1:A4", "T!B1:B4"], ["S!A4:B4"]) == [[4]]


def test_a_whole_call_is_answered_once_unless_it_failed(monkeypatch):
    replies = [([[CellError("#NUM!")]], "There is not enough memory."), ([[1.0]], None), ([[2.0]], None)]
    monkeypatch.setattr(dispatch, "call_with_reason", lambda *_, date1904: replies.pop(0))
    calls = RepeatedCalls()
    found = [calls.call("LINCOMPARE", [Received(b"cells", list)])[0] for _ in range(3)]
    assert found == [[[CellError("#NUM!")]], [[1.0]], [[1.0]]]
