"""The formula parser and respelling. HYPOTHESIS_PROFILE=fuzz runs the properties at length."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.formula.translate import Translator

from tests.workbooks.books import jobs_book, saved
from xl_linreg import CellError
from xl_linreg.a1.addresses import Area, quoted
from xl_linreg.a1.syntax import Reference, Uncalculable, calls_in, parse
from xl_linreg.a1.tokens import copied, rewrite, tokenize
from xl_linreg.workbooks.calculate import calculate
from xl_linreg.workbooks.calculating.builtin.library import Library
from xl_linreg.workbooks.formulas.spelling import OurFunctions, literal, renumbered
from xl_linreg.workbooks.formulas.values import as_grid

PIECES = [
    *"()[]{}'\"!,;:#@$%^&*+-/<=> .\\\n_1eA",
    *[
        "LINFIT(",
        "[1]!",
        "_xludf.",
        "'a''b'!",
        "S!",
        "A1",
        "$B$2",
        "B:B",
        "2:3",
        "XFD9999999",
        "Jobs[",
        "[#All]",
        "Cost",
    ],
    *["#REF!", "#N/A", "1E999", "TRUE", '""', "SUM(", "IF(", "é", "٣", "ı", "xl-linreg.xlam!", "[" + "9" * 30 + "]"],
]
scraps = st.one_of(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.text(max_size=30))
cells = st.one_of(
    st.floats(allow_nan=False, allow_infinity=False), st.text(max_size=20), st.booleans(), st.just(CellError("#N/A"))
)
ATOMS = [
    "",
    "0",
    "2",
    "-1.5",
    "1E+300",
    '"a"',
    '""',
    "TRUE",
    "#N/A",
    "A2",
    "Z9",
    "A1:B3",
    "A2:A4",
    "{1,2}",
    "Jobs[Cost]",
]


@pytest.fixture(scope="module")
def calculation(tmp_path_factory):
    return calculate(saved(jobs_book(table=True), tmp_path_factory.mktemp("jobs")))


def evaluate(calculation, formula):
    return as_grid(calculation.evaluator(Area("S", 3, 5, 3, 5), {}).result(parse(formula)))


@given(scraps)
def test_any_text_can_be_respelled_and_is_evaluated_or_declined(calculation, text):
    assert "".join(f"{token.owner}!{token.text}" if token.owner else token.text for token in tokenize(text)) == text
    assert rewrite(text, lambda _: None) == text
    assert len(list(tokenize(copied(text, 0, 0)))) == len(list(tokenize(text)))
    copied(text, 3, 1), renumbered(text, {2: 1}), OurFunctions(text, ["xl-linreg.xlam"])
    assert all(0 <= call.start < call.end <= len(text) for call in calls_in(text))
    if "B:B" not in text:  # right, but a million rows are too slow to try thousands of times
        with contextlib.suppress(Uncalculable):
            assert evaluate(calculation, text)[0]


@given(st.data())
def test_any_call_gives_a_rectangle_of_cells_or_is_declined(calculation, data):
    name = data.draw(st.sampled_from(sorted(Library(calculation.state).functions)))
    arguments = data.draw(st.lists(st.sampled_from(ATOMS), max_size=5))
    with contextlib.suppress(Uncalculable):
        grid = evaluate(calculation, f"{name}({','.join(arguments)})")
        assert len({len(row) for row in grid}) == 1
        assert {type(cell) for row in grid for cell in row} <= {float, str, bool, CellError, type(None)}


@given(st.integers(1, 3).flatmap(lambda width: st.lists(st.lists(cells, min_size=width, max_size=width), min_size=1)))
def test_a_literal_reads_back_exactly(calculation, grid):
    assert evaluate(calculation, literal(grid)) == grid


@given(st.text(min_size=1, max_size=31))
def test_a_sheets_name_reads_back(name):
    reference = parse(f"{quoted(name)}!B2")
    assert isinstance(reference, Reference) and reference.owner == name


@given(st.text(max_size=20))
def test_a_name_inside_text_is_not_a_call(text):
    assert not OurFunctions().used_in(literal([[f"{text}LINFIT({text}"]]))


@pytest.mark.parametrize(
    "formula", ["MYLINFIT(A1)", "LINFIT", "LINFIT!A1", "'LINFIT('!A1", "T[LINFIT(]", "x.LINFIT(A1)"]
)
def test_look_alikes_are_not_ours(formula):
    assert not OurFunctions().used_in(formula)


@pytest.mark.parametrize("formula", ["A1+$A1*A$1-$A$1", "SUM(A:B,$C:C,1:2,'A1 B2'!C3:D4)", 'LOG10(A1)&"A1"&T[A1]'])
def test_copying_agrees_with_openpyxl(formula):
    assert f"={copied(formula, 9, 26)}" == Translator(f"={formula}", "A1").translate_formula("AA10")


def test_renumbering_links():
    formula = "[3]S!A1+'[3]a b'!A1+[1]!Other+[0]!Mine&\"[3]S!A1\"&T[3]"
    assert renumbered(formula, {2: 1, 3: 2}) == "[2]S!A1+'[2]a b'!A1+#REF!+[0]!Mine&\"[3]S!A1\"&T[3]"


def test_a_long_text_is_joined_from_pieces_that_excel_accepts(calculation):
    text = 'a"' * 300
    assert max(token.end - token.start for token in tokenize(literal([[text]]))) <= 257
    assert evaluate(calculation, literal([[text]])) == [[text]]


def test_awkward_table_headings(tmp_path):
    book = jobs_book({"A1": "Size [m#2], 'net'", "D2": "=SUM(Jobs[Size '[m'#2'], ''net''])+Jobs[@Cost]"}, table=True)
    assert calculate(saved(book, tmp_path)).grid("S", "D2") == [(60.5 + 119.75,)]
