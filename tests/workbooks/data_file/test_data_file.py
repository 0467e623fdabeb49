from datetime import date

import openpyxl
import pytest
import xlsxwriter

from tests.sheets import tidied
from tests.workbooks.books import JOBS, jobs_book, patch, saved
from xl_linreg import CellError, InputError
from xl_linreg.workbooks.data_file import read_data_file

ROWS = [["Größe", "Cost"], ["1,5", "2"], ["3", "4,25"]]


def read(folder, content, **arguments):
    (folder / "data.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_data_file(folder / "data.csv", "cost", **arguments).rows


@pytest.mark.parametrize(
    "text",
    [
        'Größe,Cost\n"1,5",2\n3,"4,25"\n',
        'Größe, Cost\r\n"1,5", 2\r\n3, "4,25"',
        "\ufeffGröße;Cost\r\n1,5;2\r\n3;4,25\r\n",
        "Größe\tCost\r1,5\t2\r3\t4,25\r",
        "Größe|Cost\n1,5|2\n3|4,25\n",
    ],
)
def test_separators_and_line_ends(text, tmp_path):
    assert read(tmp_path, text) == ROWS


def test_titles_and_empty_rows_keep_their_places(tmp_path):
    rows = read(tmp_path, "Jobs, north, 2026\n\nSize, net;Cost\n1,5;#DIV/0!\n\n;=1+1\n")
    blank = [None, None]
    assert rows[:3] == [blank, blank, ["Size, net", "Cost"]]
    assert rows[3:] == [["1,5", CellError("#DIV/0!")], blank, [None, "=1+1"]]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(encoding, tmp_path):
    content = "Größe;Cost\n1,5;2\n3;4,25\n".encode(encoding)
    with pytest.raises(InputError, match="--encoding"):
        read(tmp_path, content)
    assert read(tmp_path, content, encoding=encoding) == ROWS


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("Hours,Cost\n1,900\n2,1,200\n3,950\n", {}, "Row 3 .* 3 cells separated by commas, but the heading row has 2"),
        ("Hours,Cost,Remark\n1,900,\n2,1,200,\n3,950,\n", {}, "Row 3 .* 4 cells"),
        ("Hours,Cost\n1,5,119,75\n2,5,230,25\n", {}, "Row 2 .* 4 cells"),
        ('Hours,Cost\n1,2\n"3,4\n5,6\n', {}, "Row 3 .* quotation mark"),
        ("\n\n", {}, "is empty"),
        ("Hours,Cost\n", {"encoding": "klingon"}, 'no encoding called "klingon"'),
        ("Hours,Cost\n", {"sheet": "Jobs"}, "Leave out --sheet"),
    ],
)
def test_a_file_that_could_be_misread_is_refused(text, arguments, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, **arguments)


def test_a_separator_at_the_end_of_every_row_is_harmless(tmp_path):
    assert read(tmp_path, "Hours,Cost\n1,2,\n3,4,\n")[1:] == [[1, 2, None], [3, 4, None]]


@pytest.mark.parametrize("name", ["absent.csv", "absent.xlsx"])
def test_a_missing_file(name, tmp_path):
    with pytest.raises(InputError, match="Could not read"):
        read_data_file(tmp_path / name, "Cost")


def test_a_workbooks_errors_dates_and_positions_survive(tmp_path):
    book = openpyxl.Workbook()
    for row in [[], [None, "Day", "Cost"], [None, date(2026, 3, 1), "#DIV/0!"], [None, "#N/A", 2.5]]:
        book.active.append(row)
    assert read_data_file(saved(book, tmp_path), "Cost").rows == [
        [None, None, None],
        [None, "Day", "Cost"],
        [None, date(2026, 3, 1), CellError("#DIV/0!")],
        [None, CellError("#N/A"), 2.5],
    ]


def test_the_sheet_is_the_one_named_or_the_first_visible_with_the_column(tmp_path):
    book = jobs_book()
    book.create_sheet("Cover", 0)["A1"] = "Cost"
    hidden = book.create_sheet("Old", 1)
    hidden.append(["Hours", "Cost"])
    hidden.sheet_state = "hidden"
    path = saved(book, tmp_path)
    data = read_data_file(path, "Cost")
    assert (data.origin, data.rows) == ("in.xlsx, sheet S", JOBS)
    assert read_data_file(path, "Cost", sheet="old").rows == [["Hours", "Cost"]]
    with pytest.raises(InputError, match='Did you mean "Cover"'):
        read_data_file(path, "Cost", sheet="Cuver")
    with pytest.raises(InputError, match='has a column headed "Price"'):
        read_data_file(path, "Price")


def test_formulas_that_a_library_left_uncalculated_are_not_read_as_zero_or_blank(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "zeros.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["Hours", "Cost"])
        sheet.write_row("A2", [3, "=A2*100"])
    assert read_data_file(tmp_path / "zeros.xlsx", "Cost").rows[1] == [3, 300]
    blanks = patch(saved(jobs_book({"C14": "=A2+1"}), tmp_path), ' fullCalcOnLoad="1"', "", "xl/workbook.xml")
    assert read_data_file(blanks, "Cost").rows[13] == [None, None, 2]
    with pytest.raises(InputError, match="S!B2"):
        read_data_file(saved(jobs_book({"B2": "=MYSTERY(1)"}), tmp_path), "Cost")


def test_a_stray_cell_in_a_far_corner_is_named(tmp_path):
    with pytest.raises(InputError, match="ZZ100000"):
        read_data_file(saved(jobs_book({"ZZ100000": "x"}), tmp_path), "Cost")


def test_a_damaged_sheet(tmp_path):
    with pytest.raises(InputError, match="damaged"):
        read_data_file(patch(saved(jobs_book(), tmp_path), "</sheetData>.*", "<row"), "Cost")


@pytest.mark.parametrize("name", ["jobs.xltx", "jobs.csv", "jobs.xls", "jobs"])
def test_a_workbook_is_read_under_any_name(name, tmp_path):
    assert read_data_file(saved(jobs_book(), tmp_path, name), "Cost").rows == JOBS


@pytest.mark.parametrize(("price", "units"), [("1661.67", 25881), ("1661,67", 25.881)])
def test_one_column_of_a_text_file_settles_the_next(tmp_path, price, units):
    path = tmp_path / "sales.csv"
    path.write_text(
        f"Price;Units;Ordered;Sent\n{price};25,881;31/01/2024;01/02/2024\n9;1,200;15/02/2024;03/04/2024\n4;3,100;1/3/2024;5/5/2024\n"
    )
    data = read_data_file(path, "Units")
    with data.placed():
        first = tidied(data.rows, "Units", "terms=Sent").rows[0]
    assert first[1] == units and first[3].month == 2
