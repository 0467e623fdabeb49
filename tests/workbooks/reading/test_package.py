import zipfile

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from tests.workbooks.books import DATA, jobs_book, parts, patch, rezip, saved
from xl_linreg import InputError
from xl_linreg.workbooks.calculate import calculate, store_results
from xl_linreg.workbooks.reading.package import MAX_UNPACKED_MB
from xl_linreg.workbooks.sharing.share import share

COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("gone.xlsx", None, "Could not read"),
        ("empty.xlsx", b"", "damaged"),
        ("text.xlsx", b"Hours,Cost\n1,2\n", "not an .xlsx"),
        ("old.xls", COMPOUND_FILE, "old .xls format"),
        ("secret.xlsx", COMPOUND_FILE, "password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_gets_one_line(tmp_path, name, content, words):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=words) as caught:
        calculate(tmp_path / name)
    assert name in str(caught.value) and "\n" not in str(caught.value)


def test_the_limit_on_unpacked_size(tmp_path):
    path = saved(jobs_book(), tmp_path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/big.xml", b"")
        archive.getinfo("xl/big.xml").file_size = (MAX_UNPACKED_MB + 1) * 10**6
    with pytest.raises(InputError, match="unpacks to 501 MB, and the limit is 500 MB"):
        calculate(path)


def test_a_part_that_understates_its_size_is_damage(tmp_path):
    path = saved(jobs_book(), tmp_path)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/big.xml", bytes(10**6))
        archive.getinfo("xl/big.xml").file_size = 10
    with pytest.raises(InputError, match="damaged"):
        calculate(path)


@pytest.mark.parametrize(
    ("old", "new"),
    [("<v>400</v>", "<v>NaN</v>"), ('<row r="3"', '<row r="1"'), ("</sheetData>", ""), ('r="B3"', 'r="ZZZ3"')],
)
def test_a_damaged_sheet(tmp_path, old, new):
    with pytest.raises(InputError, match="damaged"):
        calculate(patch(saved(jobs_book(), tmp_path), old, new))


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    cells = {"D1": f"=LINFIT({DATA})", "D5": "=LINPREDICT(Jobs[Cost],Jobs[Hours],A2)", "D6": "=ROWS(D1#)"}
    store_results(saved(jobs_book(cells, table=True), folder), folder / "in.xlsx", folder / "xl-linreg.xlam")
    return folder, parts(folder / "in.xlsx")


@given(st.data())
def test_damage_anywhere_gives_a_readable_copy_or_a_clear_line(sound, data):
    folder, contents = sound
    name = data.draw(st.sampled_from([name for name in contents if "theme" not in name and "docProps" not in name]))
    at = data.draw(st.integers(0, len(contents[name])))
    damaged = contents[name][:at] + data.draw(st.sampled_from([b"", b"0", b"9", b"x"])) + contents[name][at + 1 :]
    source = rezip(folder / "damaged.xlsx", contents | {name: damaged})
    try:
        data.draw(st.sampled_from([store_results, share]))(source, folder / "out.xlsx")
    except InputError as error:
        assert error.problem and error.fix
    else:
        assert calculate(folder / "out.xlsx").book.sheets.keys() == calculate(source).book.sheets.keys()


def test_another_exporters_part_names_and_escapes(tmp_path):
    path = tmp_path / "in.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("S").write("A1", "text")
    contents = parts(patch(path, ">text<", ">a_x000D__x005F_x000D__xD83D__xDE00_<", "xl/sharedStrings.xml"))
    contents["xl/SharedStrings.xml"] = contents.pop("xl/sharedStrings.xml")
    assert calculate(rezip(path, contents)).grid("S", "A1") == [("a\r_x000D_\N{GRINNING FACE}",)]
