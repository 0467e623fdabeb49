"""Races against R, which runs in a process of its own and times itself."""

import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.timing import Race

# The call is made once on a part of the data first, so that loading its code is not timed.
_SCRIPT = """
suppressMessages(library({package}))
data <- matrix(readBin(commandArgs(TRUE)[1], "double", {rows} * {width}), {rows})
work <- function(y, x) {{ {code} }}
invisible(work(head(data[, 1], 5000), head(data[, -1], 5000)))
y <- data[, 1]
x <- data[, -1]
invisible(gc())
start <- Sys.time()
answer <- work(y, x)
cat(sprintf("%.17g", c(as.numeric(Sys.time() - start, units = "secs"), answer)))
"""


def has_package(package: str) -> bool:
    command = ["Rscript", "-e", f"library({package})"]
    return shutil.which("Rscript") is not None and subprocess.run(command, capture_output=True).returncode == 0


def time_in_r(package: str, code: str, y: np.ndarray, x: np.ndarray) -> tuple[float, np.ndarray]:
    """The seconds that R takes over `code`, which uses y and x, and the numbers that it gives."""
    with tempfile.TemporaryDirectory() as folder:
        script, values = Path(folder, "work.R"), Path(folder, "data.bin")
        script.write_text(_SCRIPT.format(package=package, code=code, rows=len(y), width=x.shape[1] + 1))
        np.vstack([y, x.T]).tofile(values)
        command = ["Rscript", str(script), str(values)]
        seconds, *answer = subprocess.check_output(command).split()
    return float(seconds), np.array(answer, float)


def race_r(
    work: str,
    peer: str,
    goal: float | None,
    make_data: Callable[[], tuple[np.ndarray, np.ndarray]],
    ours: Callable[[Any], Any],
    package: str,
    code: str,
    tolerance: float = 1e-6,
    rounds: int = 5,
) -> Race:
    """As `timing.race`. The answers must agree to this share of the largest."""
    our_seconds, peer_seconds = [], []
    for _ in range(rounds):
        data = make_data()
        seconds, expected = time_in_r(package, code, *data)
        ours(make_data())
        start = time.perf_counter()
        answer = ours(data)
        our_seconds.append(time.perf_counter() - start)
        peer_seconds.append(seconds)
        np.testing.assert_allclose(np.ravel(answer), expected, rtol=0, atol=tolerance * np.abs(expected).max())
    return Race(work, peer, goal, statistics.median(our_seconds), statistics.median(peer_seconds))
