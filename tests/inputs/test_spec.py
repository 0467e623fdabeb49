"""Editing a model's spec. The sheets are constructed."""

import re

import numpy as np
import pytest

from tests.sheets import refusal, table
from xl_linreg import call
from xl_linreg.inputs.options import read_options
from xl_linreg.inputs.sheet import read_sheet
from xl_linreg.inputs.spec import AddTerms, LeaveOut, ModelSpec, SetOption

HOURS, MILES, COST = np.random.default_rng(0).uniform(1, 9, (3, 24))
SHEET = table(Hours=HOURS, **{"Miles-out": MILES}, Size=[1, 2, 3] * 8, Cost=COST)
AS_CATEGORY = AddTerms(("category(Size)",), instead_of=2)


@pytest.mark.parametrize(
    ("given", "edits", "text"),
    [
        ("", [AS_CATEGORY], "terms=Hours + [Miles-out] + category(Size)"),
        ("terms=Size + Hours", [AS_CATEGORY], "terms=Hours + category(Size)"),
        ("level=90%", [LeaveOut(1), AS_CATEGORY], "terms=-[Miles-out] + category(Size); level=90%"),
        ("terms=-Size", [AddTerms(("ln(Hours)",))], "terms=-Size + Hours + ln(Hours)"),
        ("terms=Hours*Size + #2", [LeaveOut(0)], "terms=#2"),
        ("terms=Hours", [LeaveOut(0)], "terms=none"),
        ("log=y; degree=2", [SetOption("log", None), SetOption("degree", "3")], "degree=3"),
        ("se=robust; log=y", [SetOption("method", "ridge")], "log=y; method=ridge"),
    ],
)
def test_an_edit_changes_one_thing_and_its_text_reads_back(given, edits, text):
    spec = ModelSpec(read_options(given), read_sheet("Cost", SHEET)).edit(*edits)
    assert spec.to_text() == text
    assert spec.options == read_options(text)


def test_advice_to_use_a_column_as_a_category_keeps_the_other_predictors():
    sheet = table(Hours=HOURS, Size=[1, 2, 3, 2, 1, "XL"] * 4, Cost=COST)
    advised = re.search(r"write (terms=.*)\.", refusal("Cost", sheet))[1]
    assert [row[0] for row in call("LINFIT", "Cost", sheet, advised)[2:]] == ["Hours", "Size: 2", "Size: 3", "Size: XL"]
