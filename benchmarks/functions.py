"""Every function and feature on small and large sheets, clean and messy; how each grows; and refusals past the limits.

`call` keeps nothing of the cells that it is given, so every round here does the whole of the work.
"""

import gc
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial
from statistics import median
from typing import Any

import numpy as np

import xl_linreg
from benchmarks.samples import arrays, as_cells
from xl_linreg import dispatch
from xl_linreg.functions import FUNCTIONS

SIZES = (12, 1_000, 100_000)
_FULL_SHEET = 1_048_576
_MEMORY_CAP = 2_000_000_000
_METHODS = ("logistic", "poisson", "huber", "median", "ridge", "lasso", "elastic net")

# Each is a function, its options, and the arguments that it takes from other entries of `sheet` than their own.
_FEATURES: dict[str, tuple[str, str | None, dict[str, str]]] = {
    **{name: (name, None, {}) for name in FUNCTIONS},
    "LINSOLVE, an interval for each row": ("LINSOLVE", "terms=Hours; interval=mean", {"target": "y", "others": ""}),
    "LINPREDICT, `total=yes` of every row": ("LINPREDICT", "total=yes; interval=prediction", {"new_x": "known_x"}),
    "LINFIT, lags and a carry-over": ("LINFIT", "terms=lag(y) + lag(Hours, 2) + carryover(Hours, 0.5)", {}),
    "LINFIT, `gaps=keep`": ("LINFIT", "gaps=keep", {"known_x": "with_gaps"}),
    "LINFIT, `se=cluster()`": ("LINFIT", "se=cluster(Group)", {"known_x": "with_groups"}),
    "LINFIT, `model=auto`": ("LINFIT", "model=auto", {}),
    "LINFIT, `kink(Hours)`": ("LINFIT", "terms=kink(Hours)", {}),
    "LINEXPLAIN, `focus=`": ("LINEXPLAIN", "focus=Hours", {}),
    "LINFIT, `positive=all`": ("LINFIT", "positive=all", {}),
    **{
        f"LINFIT, `method={name}`": ("LINFIT", f"method={name}", {"known_y": "outcome"} if name == "logistic" else {})
        for name in _METHODS
    },
}


def seconds(work: Callable[[], object], rounds: int, clock: Callable[[], float] = time.perf_counter) -> float:
    times = []
    for _ in range(rounds):
        start = clock()
        work()
        times.append(clock() - start)
    return median(times)


def sheet(rows: int, messy: bool) -> dict[str, Any]:
    """Each argument by name. A messy sheet has y as currency text, a new date as text in each row, and a category."""
    y, x = arrays(rows, 3)
    y += 1000 + 3 * x[:, 0]
    random = np.random.default_rng()
    known_y, known_x = (("y",), *as_cells(y)), (("Hours", "b", "c"), *as_cells(x))
    # Each of the first six rows is there again with the other outcome, so that no small sheet has separation.
    events = np.where(np.arange(rows) < 12, np.arange(rows) // 6, random.random(rows) < 0.4).astype(float)
    outcome = (("y",), *as_cells(events))
    if messy:
        days = range(rows)  # each once, as a lag needs
        known_y = (("y",), *((f"${value:,.2f}",) for value in y))
        outcome = (("y",), *(("Yes" if event else "No",) for event in events))
        cells = zip(x.T[0].tolist(), days, "NEW" * rows)
        known_x = (("Hours", "Day", "Region"), *((a, str(date(1950, 1, 1) + timedelta(day)), b) for a, day, b in cells))
    groups = (("Group",), *((f"Group {at % max(2, 1 + rows // 100)}",) for at in range(rows)))
    return {
        "known_y": known_y,
        "known_x": known_x,
        "new_x": known_x[1:2],
        "to": known_x[:2],
        "target": float(y.mean()),
        "others": tuple(row[1:] for row in known_x[:2]),
        "statistic": (("r2", "rmse", "press", "f"),),
        "groups": groups,
        "window": min(rows - 2, 60),
        "actual": known_y,
        "predicted": tuple(row[:1] for row in known_x),
        "y": as_cells(y),
        "outcome": outcome,
        "with_twins": (*known_x[:7], *known_x[1:7], *known_x[13:]),
        "with_gaps": tuple(row if at % 20 != 5 else (None, *row[1:]) for at, row in enumerate(known_x)),
        "with_groups": tuple(map(tuple.__add__, known_x, groups)),
    }


def feature_call(feature: str, cells: dict[str, Any]) -> Callable[[], Any]:
    name, options, instead = _FEATURES[feature]
    if instead.get("known_y") == "outcome":
        instead = instead | {"known_x": "with_twins"}
    cells = cells | {"options": options}
    arguments = [cells.get(instead.get(each.name, each.name)) for each in FUNCTIONS[name].parameters]
    return partial(xl_linreg.call, name, *arguments)


def _milliseconds(feature: str, cells: dict[str, Any], clock: Callable[[], float]) -> float:
    work, result = feature_call(feature, cells), []
    first = seconds(lambda: result.extend(work()), 1, clock)
    assert len(result) > 1 or not isinstance(result[0][0], xl_linreg.CellError), (feature, result)
    return 1000 * (first if first > 0.1 else seconds(work, 3 if first > 0.005 else 21, clock))


def function_times(clock: Callable[[], float] = time.perf_counter) -> Iterator[str]:
    sheets = {f"{rows:,}{', messy' if messy else ''}": sheet(rows, messy) for messy in (False, True) for rows in SIZES}
    tenths = {"100,000": sheet(10_000, messy=False), "100,000, messy": sheet(10_000, messy=True)}
    gc.collect()
    gc.freeze()  # or a call that makes many rows pays for the collector to search all that the benchmarks hold
    yield f"| Milliseconds, by rows | {' | '.join(sheets)} | 100,000 over 10,000 |\n|---{'|--:' * (len(sheets) + 1)}|"
    for feature in _FEATURES:
        times = {size: _milliseconds(feature, cells, clock) for size, cells in sheets.items()}
        growth = max(times[size] / _milliseconds(feature, cells, clock) for size, cells in tenths.items())
        figures = (f"{each:.2g}" if each < 10 else f"{each:.0f}" for each in times.values())
        yield f"| {feature} | {' | '.join(figures)} | {growth:.0f}x |"


def _peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def scaling() -> Iterator[str]:
    yield "| LINFIT, 10 predictors | Door | Milliseconds | Extra MB |\n|---|---|--:|--:|"
    for door, convert in (("`call`", as_cells), ("`linfit`", np.asarray)):
        for rows in (_FULL_SHEET // 10, _FULL_SHEET):
            data = list(map(convert, arrays(rows, 10)))
            work = partial(xl_linreg.call, "LINFIT", *data) if convert is as_cells else partial(xl_linreg.linfit, *data)
            yield f"| {rows:,} rows | {door} | {1000 * seconds(work, 7):.1f} | {_peak_bytes(work) / 1e6:.1f} |"


def _with_stores(rows: int, stores: int, binary: bool = False) -> tuple[Any, Any]:
    y, x = arrays(rows, 1)
    y = (y > np.random.default_rng().permutation(y)).astype(float) if binary else y
    cells = ((value, f"Store {at % stores}") for at, value in enumerate(x[:, 0].tolist()))
    return (("y",), *as_cells(y)), (("Hours", "Store"), *cells)


def _column(rows: int) -> Any:
    return as_cells(np.arange(rows) + 0.5)


_PAST_THE_LIMITS: dict[str, Callable[[], tuple[Any, ...]]] = {
    "1,500 categories": lambda: ("LINFIT", *_with_stores(100_000, 1500)),
    "100,000 rows by 600 categories": lambda: ("LINEXPLAIN", *_with_stores(100_000, 600)),
    "LINDRIVERS, 201 drivers": lambda: ("LINDRIVERS", *map(as_cells, arrays(10_000, 201))),
    "LINSOLVE, a full column of targets": lambda: ("LINSOLVE", *map(as_cells, arrays(99, 1)), _column(_FULL_SHEET)),
    "LINPREDICT, a lag of y a full column ahead": lambda: (
        "LINPREDICT",
        *_with_stores(100, 2),
        _column(_FULL_SHEET),
        "terms=lag(y) + Hours; interval=prediction",
    ),
    "LINROLL, 100,000 windows of 200 categories": lambda: ("LINROLL", *_with_stores(100_000, 200), 2000),
    "LINROLL, 100,000 Huber fits": lambda: ("LINROLL", *_with_stores(100_000, 2), 60, "method=huber"),
    "a median with 900 categories": lambda: ("LINFIT", *_with_stores(50_000, 900), "method=median"),
    "the lasso with 900 categories": lambda: ("LINFIT", *_with_stores(50_000, 900), "method=lasso"),
    "LINDRIVERS, 200 drivers at degree 5": lambda: ("LINDRIVERS", *map(as_cells, arrays(3000, 200)), "degree=5"),
    "900 carry-overs of 100,000 rows": lambda: (
        "LINFIT",
        *_with_stores(100_000, 2),
        "terms=" + "+".join(f"carryover(Hours, {share / 1000})" for share in range(1, 901)),
    ),
}


def _time_refusals() -> Iterator[str]:
    for work, make in _PAST_THE_LIMITS.items():
        arguments = make()
        start = time.process_time()
        reason = dispatch.reason(*arguments)
        assert reason and ("limit" in reason or "half a minute" in reason), (work, reason)
        yield f"| {work} | {time.process_time() - start:.2f} |"


def refusals() -> Iterator[str]:
    """In a process of its own, where the system can cap its memory."""
    yield "| Past a limit, under a 2 GB cap | Seconds to refuse |\n|---|--:|"
    yield subprocess.check_output([sys.executable, "-m", "benchmarks.functions", "--refusals"], text=True).strip()


if __name__ == "__main__":
    if "--refusals" not in sys.argv:
        print(*function_times(), "", *scaling(), "", *refusals(), sep="\n")
    else:
        if sys.platform == "linux":
            import resource

            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_CAP, _MEMORY_CAP))
        for line in _time_refusals():
            print(line, flush=True)
