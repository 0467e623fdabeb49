"""One best-subsets search of 30 predictors, from the rows, against R's leaps."""

import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import Race
from xl_linreg.model.subsets.branch_and_bound import best_subsets

PREDICTORS = 30
ROUNDS = 9
GOAL = 2

# Each kind's coefficients, the correlation between neighbouring columns, and its row counts.
KINDS = {
    "noise": (np.zeros(PREDICTORS), 0.0, (100, 1000)),
    "sparse signal": (np.arange(PREDICTORS) % 6 == 0, 0.0, (100, 1000)),
    "correlated": (np.arange(PREDICTORS) % 6 == 0, 0.9, (100, 1000)),
    "equal effects": (np.ones(PREDICTORS), 0.0, (100,)),  # With 1,000 rows, leaps takes over 10 s a round.
}

# Prints the seconds, then each size's choice as 0s and 1s. The small search first loads leaps' code.
R_SEARCH = """
arguments <- commandArgs(TRUE)
rows <- as.integer(arguments[2])
predictors <- as.integer(arguments[3])
data <- matrix(readBin(arguments[1], "double", rows * (predictors + 1)), rows, byrow = TRUE)
x <- data[, 1:predictors]
y <- data[, predictors + 1]
invisible(leaps::regsubsets(x[, 1:5], y))
invisible(gc())
start <- Sys.time()
found <- leaps::regsubsets(x, y, nvmax = predictors, method = "exhaustive")
seconds <- as.numeric(Sys.time() - start, units = "secs")
cat(seconds, as.integer(t(summary(found)$which[, -1])))
"""

Timed = tuple[float, list[tuple[int, ...]]]


def make_data(rng: np.random.Generator, rows: int, coefficients: np.ndarray, correlation: float) -> np.ndarray:
    positions = np.arange(PREDICTORS)
    covariance = correlation ** np.abs(positions - positions[:, None])
    x = rng.multivariate_normal(np.zeros(PREDICTORS), covariance, rows)
    return np.column_stack([x, x @ coefficients + rng.normal(size=rows)])


def time_ours(data: np.ndarray) -> Timed:
    start = time.perf_counter()
    centred = data - data.mean(axis=0)
    found = best_subsets(centred.T @ centred, [1] * PREDICTORS)
    return time.perf_counter() - start, found


def time_leaps(data: np.ndarray) -> Timed:
    with tempfile.TemporaryDirectory() as folder:
        script, values = Path(folder, "search.R"), Path(folder, "data.bin")
        script.write_text(R_SEARCH)
        data.tofile(values)
        command = ["Rscript", str(script), str(values), str(len(data)), str(PREDICTORS)]
        seconds, *flags = subprocess.check_output(command, text=True).split()
    chosen = np.array(flags, int).reshape(PREDICTORS, PREDICTORS)
    return float(seconds), [tuple(np.flatnonzero(row).tolist()) for row in chosen]


def has_leaps() -> bool:
    command = ["Rscript", "-e", "library(leaps)"]
    return shutil.which("Rscript") is not None and subprocess.run(command, capture_output=True).returncode == 0


def races() -> Iterator[Race]:
    """Median times after one warm-up round. Both contenders must choose the same subset of every size."""
    if not has_leaps():
        print("Best subsets not measured: R or its leaps package is not installed.")
        return
    rng = np.random.default_rng()
    for kind, (coefficients, correlation, row_counts) in KINDS.items():
        for rows in row_counts:
            ours, theirs = [], []
            for round_number in range(ROUNDS + 1):
                data = make_data(rng, rows, coefficients, correlation)
                turns = (time_ours, time_leaps) if round_number % 2 else (time_leaps, time_ours)
                results = {contender: contender(data) for contender in turns}
                np.testing.assert_equal(results[time_ours][1], results[time_leaps][1])
                ours.append(results[time_ours][0])
                theirs.append(results[time_leaps][0])
            work = f"best subsets, {rows:,} × {PREDICTORS}, {kind}"
            yield Race(work, "R leaps", GOAL, statistics.median(ours[1:]), statistics.median(theirs[1:]))


if __name__ == "__main__":
    for result in races():
        print(result, flush=True)
