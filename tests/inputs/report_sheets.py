"""Constructed reports whose extra lines mostly do not add up, and clean tables that resemble them.

A sheet joins a kind of label to a kind of line.
`python -m tests.inputs.report_sheets COUNT FIRST_SEED` prints the shares.
"""

import calendar
import re
import sys
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tests.inputs.kept_sheets import cuts, pick
from xl_linreg.errors import InputError
from xl_linreg.inputs.options.parser import read_options
from xl_linreg.inputs.sample import ColumnRequest, read_sample
from xl_linreg.inputs.sheet import read_sheet
from xl_linreg.inputs.values.cells import label as shown

MONTHS = list(calendar.month_abbr)[1:]
TOWNS = ["Ayr", "Bath", "Bury", "Corby", "Crewe", "Deal", "Derby", "Diss", "Dover", "Ely", "Hove", "Hull", "Leeds"]
TOWNS += ["Looe", "Luton", "Neath", "Oban", "Perth", "Poole", "Ripon", "St Ives", "Truro", "West Ham", "York"]
AREAS = ["Mercia", "Wessex", "Anglia", "Cumbria", "Lothian"]
PATTERNS = {
    "months": lambda r, n: [f"{MONTHS[at % 12]}-{23 + at // 12}" for at in range(n)],
    "dates": lambda r, n: [45292.0 + 7 * at for at in range(n)],
    "years": lambda r, n: [2025.0 - n + at for at in range(n)],
    "codes": lambda r, n: [f"INV-{1040 + 3 * at}" for at in range(n)],
}
NAMES = {
    "names": lambda r, n: r.permutation(TOWNS)[:n].tolist(),
    "sorted names": lambda r, n: sorted(r.permutation(TOWNS)[:n].tolist()),
}
LABELS = PATTERNS | NAMES


class Row(NamedTuple):
    label: object
    x: float | None
    y: float | None
    is_data: bool = False
    second: object = None
    """A further label."""


BLANK = Row(None, None, None)


def of(label, rows, statistic=np.sum, scale=1.0):
    return Row(label, *(round(scale * float(statistic([row[at] for row in rows])), 2) for at in (1, 2)))


def about(r, label, row, scale=1.0):
    return Row(label, *(float(round(scale * each * r.uniform(0.85, 1.15))) for each in row[1:3]))


def at_an_end(r, rows, *lines):
    gap = [BLANK] * int(r.random() < 0.3)
    return [*rows, *gap, *lines] if r.random() < 0.7 else [*lines, *gap, *rows]


def each_followed(r, rows, line, share=1.0):
    return [each for at, row in enumerate(rows) for each in (row, line(row))[: 1 + (at == 2 or r.random() < share)]]


def grouped(r, rows, head, member=lambda row: row):
    groups = [rows[start:stop] for start, stop in pairwise(cuts(r, 0, len(rows), 3))]
    return [each for name, group in zip(AREAS, groups) for each in (head(name, group), *map(member, group))]


def typical(r, label, rows):
    return about(r, label, of("", rows, np.mean))


def budget_block(r, rows):
    total = of(pick(r, ["Total", "Actual", None]), rows)
    plan = about(r, pick(r, ["Budget", "Vorjahr", "Edellinen", "Plan 2025"]), total)
    return [*rows, total, plan, Row(pick(r, ["Variance", "Ero", "+/-"]), total.x - plan.x, total.y - plan.y)]


def ranked_with_a_benchmark(r, rows):
    line = typical(r, pick(r, ["Benchmark", "Peer Median", "National average", "OECD"]), rows)
    return sorted([*rows, line], key=lambda row: -row.y)


def scenarios(r, rows):
    name = pick(r, ["Budget", "Prior year", "Forecast"])
    pairs = [(row._replace(second="Actual"), about(r, row.label, row)._replace(second=name)) for row in rows]
    return [row for part in (pairs if r.random() < 0.5 else zip(*pairs)) for row in part]


def pasted_twice(r, rows):
    at = r.integers(3, len(rows))
    return [*rows[:at], *(row._replace(is_data=False) for row in rows[at - 2 : at]), *rows[at:]]


MESSY = {
    "a target": lambda r, rows: at_an_end(
        r, rows, typical(r, pick(r, ["Target", "Soll", "Industry Benchmark", "Service level", "Same week 2023"]), rows)
    ),
    "a round limit": lambda r, rows: at_an_end(
        r,
        rows,
        Row(pick(r, ["Limit", "Permit", "Upper bound"]), *(float(f"{each:.1g}") for each in of("", rows, np.max)[1:3])),
    ),
    "last year's total": lambda r, rows: at_an_end(
        r, rows, about(r, pick(r, ["Last year", "FY23", "Edellinen", None]), of("", rows))
    ),
    "a whole of more rows": lambda r, rows: at_an_end(r, rows, about(r, "Britannia", of("", rows), 3)),
    "an opening balance": lambda r, rows: [about(r, pick(r, ["B/fwd", "Anfangsbestand"]), rows[0], 8), *rows],
    "a rate": lambda r, rows: at_an_end(r, rows, Row(pick(r, ["VAT", "Kurssi", "EUR/USD"]), 0.2, 1.17)),
    "statistics": lambda r, rows: [*rows, of("Suurin", rows, np.max), of("Pienin", rows, np.min)],
    "a mean": lambda r, rows: at_an_end(r, rows, of(pick(r, ["Class", "Keskim."]), rows, np.mean)),
    "a memo": lambda r, rows: at_an_end(r, rows, of(pick(r, ["Top 3", "Coastal sites", "Ohne Ayr:"]), rows[1::3])),
    "a trailer": lambda r, rows: [*rows, Row(pick(r, ["TRAILER", "EOF", "9999"]), len(rows), of("", rows).y + 7)],
    "eliminations": lambda r, rows: [*rows, cut := about(r, "Eliminations", rows[0], -1), of("Group", [*rows, cut])],
    "a budget block": budget_block,
    "a budget section": lambda r, rows: [*rows, Row("Budget", None, None), *(about(r, w.label, w) for w in rows)],
    "scenarios": scenarios,
    "a ranked benchmark": ranked_with_a_benchmark,
    "growth lines": lambda r, rows: each_followed(r, rows, lambda _: Row("Kasvu", *r.normal(0, 0.1, 2).tolist())),
    "last year's lines": lambda r, rows: each_followed(r, rows, lambda row: about(r, f"{shown(row.label)} LY", row)),
    "of which": lambda r, rows: each_followed(r, rows, lambda row: about(r, "of which web", row, 0.4), 0.2),
    "indented parts": lambda r, rows: each_followed(r, rows, lambda row: about(r, "   Web", row, 0.4), 0.2),
    "named parts": lambda r, rows: each_followed(
        r, rows, lambda row: about(r, f"{shown(row.label)} - web", row, 0.4), 0.3
    ),
    "parents in capitals": lambda r, rows: grouped(
        r, rows, lambda name, each: of(f"{name.upper()}N", each, np.median, 1.02)
    ),
    "parents of some rows": lambda r, rows: grouped(
        r, rows, lambda name, each: about(r, name, of("", each), 1.4), lambda row: row._replace(label=f"  {row.label}")
    ),
    "parents that are means": lambda r, rows: grouped(r, rows, lambda name, each: of(name, each, np.mean)),
    "parents of hidden parts": lambda r, rows: grouped(r, rows, lambda name, each: of(name, each, scale=1.07)),
    "rows pasted twice": pasted_twice,
}


def with_notes(r, rows):
    notes = ["rain", "incl. Easter", "best week", "price change", "new till", "estimate"]
    return [row._replace(second=pick(r, notes)) if r.random() < 0.2 else row for row in rows]


def one_renamed(r, rows, names):
    at = r.integers(len(rows))
    return [*rows[:at], rows[at]._replace(label=pick(r, names)), *rows[at + 1 :]]


def one_large(r, rows):
    at = r.integers(len(rows))
    return [*rows[:at], about(r, rows[at].label, rows[at], 5)._replace(is_data=True), *rows[at + 1 :]]


CLEAN = {
    "plain": lambda r, rows: rows,
    "ranked": lambda r, rows: sorted(rows, key=lambda row: -row.y),
    "notes": with_notes,
    "grades": lambda r, rows: [row._replace(second=pick(r, ["Budget", "Standard", "Average", "Top"])) for row in rows],
    "one large row": one_large,
    "gaps": lambda r, rows: grouped(r, rows, lambda *_: BLANK),
    "an awkward name": lambda r, rows: one_renamed(r, rows, ["Total Fitness", "All Saints", "Budget Inn", "Max"]),
}


def sheet(kind, labels, seed):
    r = np.random.default_rng([seed, 4])
    x = (r.lognormal(3.8, 0.4, r.integers(9, 25)) * pick(r, [1, 10, 100])).round()
    y = (r.uniform(3, 15) * x * r.lognormal(0, 0.1, len(x))).round(pick(r, [0, 2]))
    rows = [Row(*row, is_data=True) for row in zip(LABELS[labels](r, len(x)), x.tolist(), y.tolist())]
    return (MESSY | CLEAN)[kind](r, rows)


def verdict(rows, options=""):
    """An error is "refused" if one of the options that it offers gives the right rows, and "stuck" if none does."""
    cells = [["Name", "Kind", "Ads", "Sales"], *([row.label, row.second, row.x, row.y] for row in rows)]
    chosen = read_options(options)
    try:
        y = read_sample(read_sheet("Sales", cells, options=chosen), [ColumnRequest(2, "either")], chosen).y
    except InputError as error:
        ways = [] if options else re.findall(r"(?:totals|doubts|headings)=\w+", error.fix)
        return "refused" if any(verdict(rows, way) == "right" for way in ways) else "stuck"
    return "right" if y.tolist() == [row.y for row in rows if row.is_data] else "wrong"


def tally(kinds, seeds):
    counts = defaultdict(Counter)
    for kind in kinds:
        for at, labels in enumerate(NAMES if kind == "an awkward name" else LABELS):
            for found in (verdict(sheet(kind, labels, seed * len(LABELS) + at)) for seed in seeds):
                counts["all"][found] += 1
                counts[f"{kind}, {'names' if labels in NAMES else 'a pattern'}"][found] += 1
    return counts


if __name__ == "__main__":
    count, first = map(int, sys.argv[1:])
    for kinds in (MESSY, CLEAN):
        for kind, found in tally(kinds, range(first, first + count)).items():
            print(
                f"{kind:40}{found.total():6}", *(f"{name} {each / found.total():.1%}" for name, each in found.items())
            )
