"""Runs every speed benchmark, and prints each ratio beside its goal."""

import subprocess
import sys

from benchmarks import (
    comparison,
    drivers,
    excel_com,
    fits,
    functions,
    libreoffice,
    methods,
    penalised,
    quantile,
    ranking,
    reading,
    repeats,
    rolling,
    subsets,
    web,
    workbooks,
)

print("| Work | Peer | Ours, ms | Peer, ms | Ratio | Goal |\n|---|---|--:|--:|--:|---|")
for module in (fits, methods, quantile, penalised, drivers, ranking, rolling, subsets, excel_com, libreoffice, reading):
    for race in module.races():
        print(race, flush=True)
for lines in (
    repeats.repeat_times(),
    functions.function_times(),
    functions.scaling(),
    functions.refusals(),
    comparison.comparison_times(),
    reading.command_times(),
    workbooks.command_times(),
    workbooks.growth(),
    web.report(),
):
    print("", *lines, sep="\n", flush=True)

# A child's peak memory starts from its parent's, so this one needs a parent that is still small.
print(flush=True)
subprocess.run([sys.executable, "-m", "benchmarks.report"], check=True)
