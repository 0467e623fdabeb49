"""A Python that does not start, crashes, hangs or is cancelled."""

import pytest

from xl_linreg import CellError

pytestmark = pytest.mark.application

VALUE = CellError("#VALUE!")
Y = [[1.0], [3.0], [2.0]]
QUARTER = [[pytest.approx(0.25)]]

# It starts at once, answers with its count of requests, and misbehaves when a cell says so.
SCRIPTED_WORKER = b"""
let requests = 0;
onmessage = ({ data: [, , cells] }) => {
  if (cells.includes("crash")) throw new Error("crashed");
  while (cells.includes("hang"));
  postMessage({ answer: JSON.stringify({ answer: { cells: [[++requests]], reason: null, dated: false } }) });
};
postMessage({});
"""


@pytest.fixture
def scripted(server, profile, start):
    server.replaced["worker.js"] = SCRIPTED_WORKER
    profile.clock.install()
    return start()


def starts(server):
    return sum("worker.js" in request for request in server.requests)


def wait_for_the_queue(excel):
    excel.until(lambda: excel.requests)
    for _ in range(5):
        excel.step()


@pytest.mark.parametrize("file", ["worker.js", "core.zip", "pyodide.asm.wasm", "python_stdlib.zip"])
def test_a_failed_start_is_reported_and_tried_again_after_a_pause(server, profile, start, file):
    server.replaced[file] = None
    profile.clock.install()
    excel = start()
    calls = [excel.send(name, Y) for name in ("LINFIT", "RSQUARED")]
    [[error, reason]] = excel.result(calls[0])
    assert error == VALUE
    assert reason.startswith("Python did not start")
    assert excel.result(calls[1]) == [[VALUE]]
    assert excel.messages[calls[1]] == excel.page.inner_text("#status") == reason

    server.replaced.clear()
    assert excel.call("RSQUARED", Y) == [[VALUE]]
    assert starts(server) == 1
    profile.clock.fast_forward(31_000)
    assert excel.call("RSQUARED", Y) == QUARTER


def test_a_crash_of_the_real_worker_loses_only_the_call_that_it_was_on(start):
    excel = start()
    assert excel.call("RSQUARED", Y) == QUARTER
    # What the worker meets when WebAssembly runs out of memory or stack.
    excel.page.workers[0].evaluate(
        "() => { onmessage = () => { throw new WebAssembly.RuntimeError('out of bounds') } }"
    )
    first, second = excel.send("LINFIT", Y), excel.send("RSQUARED", Y)
    [[error, reason]] = excel.result(first)
    assert error == VALUE
    assert reason.startswith("Python stopped during this calculation")
    assert excel.result(second) == QUARTER


def test_a_sheet_of_formulas_that_all_crash_is_given_up_on(scripted, server):
    calls = [scripted.send("RSQUARED", "crash") for _ in range(50)]
    assert all(scripted.result(call) == [[VALUE]] for call in calls)
    assert starts(server) == 3


def test_a_silent_worker_is_replaced(scripted, profile):
    stuck, waiting = scripted.send("LINFIT", "hang"), scripted.send("RSQUARED", Y)
    wait_for_the_queue(scripted)
    profile.clock.fast_forward(301_000)
    assert "no answer in 5 minutes" in scripted.result(stuck)[0][1]
    assert scripted.result(waiting) == [[1]]


def test_cancelled_calls_are_stopped_or_never_started(scripted, server):
    running, *cancelled, wanted = (scripted.send("RSQUARED", cell) for cell in ("hang", 1.0, 2.0, 3.0))
    wait_for_the_queue(scripted)
    for call in (running, *cancelled):
        scripted.cancel(call)
    assert scripted.result(wanted) == [[1]]
    assert starts(server) == 2


def test_a_request_that_excel_never_answers_holds_up_no_formula_for_good(scripted, profile):
    scripted.unanswered = 1
    first = scripted.send("RSQUARED", Y)
    scripted.until(lambda: not scripted.unanswered)
    second = scripted.send("RSQUARED", Y)
    scripted.step()
    profile.clock.fast_forward(6_000)
    assert scripted.result(second) == [[1]]
    profile.clock.fast_forward(15_000)
    assert scripted.result(first) == [[2]]


def test_an_excel_that_answers_nothing_gives_an_error_and_not_busy_for_ever(scripted, profile):
    scripted.unanswered = 1000
    call = scripted.send("LINFIT", Y)
    scripted.until(lambda: scripted.unanswered < 1000)
    profile.clock.fast_forward(121_000)
    assert "Excel is not answering" in scripted.result(call)[0][1]
