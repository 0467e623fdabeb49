"""LINFIT through xlwings' real DLL and COM server: on Windows, or under the Wine that `.ci/windows` has set up.

The clock runs from the moment the arguments are ready, so it leaves out what only Excel can time: reading the cells,
and the add-in's VBA loop that packs a large range. The row marked "not packed" needs no such loop. The peer is
handed values too, which spares it the calls back into Excel that xlwings' own wrapper makes.
"""

import dataclasses
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import timeit
from array import array
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import repeats
from benchmarks.timing import Race, race, seconds_and_answer
from tests.hosts.excel import com
from xl_linreg.hosts.excel.launch import CLASS_ID, this_python

_OURS = "xl_linreg.hosts.excel.services"
_PEER = "xlwings' converters and statsmodels"
_PEER_SOURCE = """
import numpy as np, statsmodels.api as sm, xlwings as xw

@xw.func
@xw.arg("y", np.array, ndim=2)
@xw.arg("x", np.array, ndim=2)
def LINFIT(y, x):
    fit = sm.OLS(y, sm.add_constant(x)).fit()
    columns = np.column_stack([fit.params, fit.bse, fit.tvalues, fit.pvalues, fit.conf_int()])
    headings = ["Term", "Coefficient", "Std error", "t", "p-value", "Lower", "Upper", "Note"]
    return [headings, *([name, *row, ""] for name, row in zip(fit.model.exog_names, columns.tolist()))]

@xw.func
@xw.arg("y", "raw")
@xw.arg("x", "raw")
def transport_only(y, x):
    return 0.0
"""


def races() -> Iterator[Race]:
    return (each for each in _results() if isinstance(each, Race))


def repeat_rows() -> Iterator[str]:
    return (each for each in _results() if isinstance(each, str))


@cache  # Wine is slow to start, so one run serves both tables
def _results() -> list[Race | str]:
    if sys.platform == "win32":
        return list(_results_on_windows())
    if not Path(os.environ.get("XL_LINREG_WINE", Path.home() / ".cache/xl-linreg/wine"), "python").exists():
        print("Nothing was timed through COM: there is no Windows Python. Run .ci/windows once to set one up.")
        return []
    command = [".ci/windows", "python", "-m", "benchmarks.excel_com", "--json"]
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    output = subprocess.check_output(command, cwd=Path(__file__).parents[1], env=os.environ | {"PATH": path})
    found = (json.loads(line) for line in output.splitlines() if line.startswith((b"{", b'"')))
    return [Race(**each) if isinstance(each, dict) else each for each in found]


def _results_on_windows() -> Iterator[Race | str]:
    launch = this_python()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "peer.py").write_text(_PEER_SOURCE)
        serve = f"import sys, xlwings; sys.path.append(sys.argv[1]); xlwings.serve('{CLASS_ID}')"
        commands = (launch.command, f'"{launch.python}" -c "{serve}" "{folder}"')
        yield _start_up(launch.dll, *commands)
        ours, theirs = (com.activate(launch.dll, command, com.START) for command in commands)
        yield _fit(ours, theirs, 20, 1, None, packed=False)
        yield _fit(ours, theirs, 1000, 5, None, packed=True)
        yield _fit(ours, theirs, 100_000, 10, 2, packed=True)
        yield _fit(ours, theirs, 100_000, 10, None, packed=False)
        yield from repeats.rows_for("COM", partial(_load, ours))
        for command in commands:
            com.activate(launch.dll, command, com.STOP)


def _sample(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng()
    x = random.normal(size=(rows, columns))
    return (x @ random.normal(size=columns) + random.normal(size=rows))[:, None], x


def _as_the_addin_packs(cells: np.ndarray) -> object:
    if cells.size < 5000:
        return cells.tolist()
    return len(cells), array("d", cells.tobytes("F")), array("i", [0]), (float(cells[0, 0]),)


def _request(ranges: tuple[object, ...]) -> tuple[object, ...]:
    """What the add-in sends: the function, its arguments and the date system."""
    return "LINFIT", ranges, (False,)


def _numbers(table: list[list[object]]) -> list[list[object]]:
    return [row[1:7] for row in table[1:]]


def _fit(ours: com.Server, theirs: com.Server, rows: int, columns: int, goal: float | None, packed: bool) -> Race:
    ready: list[com.Variant] = []
    transport_seconds: list[float] = []

    def make_data() -> list[com.Variant]:
        while ready:
            com.release(ready.pop())
        sample = _sample(rows, columns)
        sent = tuple(map(_as_the_addin_packs if packed else np.ndarray.tolist, sample))
        ready.extend(map(com.to_variant, (_request(sent), tuple(part.tolist() for part in sample), sent)))
        transport_seconds.append(timeit.timeit(lambda: theirs.call_with("peer", "transport_only", ready[2]), number=1))
        return ready

    result = race(
        f"LINFIT through COM, {rows:,} × {columns}" + ("" if packed or rows < 1000 else ", not packed"),
        _PEER,
        goal,
        make_data,
        lambda data: _numbers(ours.call_with(_OURS, "calculate", data[0])),
        lambda data: _numbers(theirs.call_with("peer", "LINFIT", data[1])),
        rounds=3 if rows > 1000 else 51,
    )
    share = min(1, statistics.median(transport_seconds[1:]) / result.our_seconds)
    split = f" (about {share:.0%} transport and {1 - share:.0%} Python)"
    return dataclasses.replace(result, work=result.work + split)


def _load(server: com.Server, y: np.ndarray, x: np.ndarray) -> repeats.Fill:
    data = _as_the_addin_packs(y[:, None]), _as_the_addin_packs(x)

    def predict(case: list[float], options: str) -> tuple[float, Any]:
        request = com.to_variant(("LINPREDICT", (*data, [case], options), (False,)))
        try:
            return seconds_and_answer(partial(server.call_with, _OURS, "calculate", request))
        finally:
            com.release(request)

    def fill(cases: np.ndarray, options: str) -> tuple[float, Any]:
        seconds, found = zip(*(predict(case, options) for case in cases.tolist()))
        return sum(seconds), found

    return fill


def _start_up(dll: Path, our_command: str, peer_command: str) -> Race:
    starts = itertools.count()

    def first_result(command: str, module: str, function: str, sent: tuple[object, ...]) -> list[list[object]]:
        command += f" {next(starts)}"
        table = com.activate(dll, command, com.START).call(module, function, sent)
        com.activate(dll, command, com.STOP)
        return _numbers(table)

    return race(
        "Starting the COM server, to its first result",
        _PEER,
        2,
        lambda: tuple(part.tolist() for part in _sample(20, 1)),
        lambda sample: first_result(our_command, _OURS, "calculate", _request(sample)),
        lambda sample: first_result(peer_command, "peer", "LINFIT", sample),
        rounds=1,
    )


if __name__ == "__main__":
    for finished in _results():
        print(json.dumps(finished, default=dataclasses.asdict) if "--json" in sys.argv else finished, flush=True)
