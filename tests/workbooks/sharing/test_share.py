from pathlib import PureWindowsPath

import openpyxl
import pytest
import xlsxwriter
from openpyxl.formatting.rule import FormulaRule
from openpyxl.packaging.relationship import Relationship
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.workbook.external_link.external import ExternalBook, ExternalLink
from openpyxl.worksheet.formula import ArrayFormula
from pytest import approx

from tests.manual import example_book
from tests.workbooks.books import (
    DATA,
    JOBS,
    LOWER,
    R_SQUARED,
    SLOPE,
    UPPER,
    jobs_book,
    parts,
    patch,
    quote,
    rezip,
    saved,
    schema_errors,
    stored,
    type_in,
    written,
)
from xl_linreg import InputError, call
from xl_linreg.errors import NA
from xl_linreg.functions import FUNCTIONS
from xl_linreg.workbooks.calculate import calculate, store_results
from xl_linreg.workbooks.sharing.freezing import Treatment
from xl_linreg.workbooks.sharing.predictions import OUT_OF_DATE
from xl_linreg.workbooks.sharing.share import share

ADDIN = PureWindowsPath(r"C:\Users\aking\AppData\Roaming\Microsoft\Excel\AddIns\xl-linreg.xlam")


@pytest.fixture
def shared(tmp_path):
    """Share a workbook or a file, check what must hold of every copy, and give the copy and each formula's fate."""

    def run(book):
        source = saved(book, tmp_path) if isinstance(book, openpyxl.Workbook) else book
        before, out = source.read_bytes(), tmp_path / "out.xlsx"
        outcome = share(source, out)
        assert source.read_bytes() == before
        everything = b"".join(parts(out).values())
        assert not [name for name in FUNCTIONS if f"{name}(".encode() in everything]
        return out, {area.ref: fate for area, fate in outcome.cells.items()}

    return run


def after_typing(path, address, value, ref):
    return [list(row) for row in calculate(type_in(path, address, value)).grid("S", ref)]


def test_results_become_values_and_other_formulas_stay(shared, tmp_path):
    cells = {"D1": f"=LINFIT({DATA})", "D5": f"=ROUND(RSQUARED({DATA}),2)", "D6": "=E3*2", "D7": "=ROWS(D1#)"}
    out, fates = shared(jobs_book(cells))
    assert [written(out, address) for address in ("D3", "E3", "D5", "D6")] == ["Hours", approx(SLOPE), 0.99, "=E3*2"]
    assert written(out, "D7") == "=ROWS($D$1:$K$3)"
    assert stored(out, "D6:D7") == [[approx(2 * SLOPE)], [3]]
    assert fates == {"D1:K3": Treatment.FROZEN, "D5": Treatment.FROZEN}
    assert schema_errors(out) == schema_errors(tmp_path / "in.xlsx")


@pytest.mark.parametrize(
    ("options", "last"), [("terms=lag(Hours)", "E3"), ("terms=Hours + lag(Cost)", "E3"), ("total=yes", "E2")]
)
def test_a_prediction_that_rests_on_other_cases_is_frozen_until_any_of_them_changes(shared, options, last):
    out, _ = shared(jobs_book({"D2": 3, "D3": 6, "E2": f'=LINPREDICT({DATA},D2:D3,"{options}")'}))
    assert stored(out, last) == approx(call("LINPREDICT", "Cost", JOBS, [[3], [6]], options)[-1][0])
    assert after_typing(out, "D2", 4, f"{last}:{last}") == [[NA]]


def test_a_prediction_through_a_kink_stays_live(shared):
    options = "terms=kink(Hours, 5)"
    out, _ = shared(jobs_book({"D2": 3, "E2": f'=LINPREDICT({DATA},D2,"{options}")'}))
    assert after_typing(out, "D2", 7, "E2:E2") == [[approx(call("LINPREDICT", "Cost", JOBS, 7, options)[0][0])]]


def test_a_stale_stored_value_is_not_frozen(shared, tmp_path):
    source = saved(jobs_book({"D1": '=LINSTAT(B2:B3,A2:A3,"slope")'}), tmp_path)
    store_results(source, source)
    assert written(shared(type_in(source, "B3", 129.75))[0], "D1") == approx(10)


def test_a_prediction_stays_live_and_its_interval_does_not_go_stale(shared):
    out, fates = shared(jobs_book({"D1": 4.5, "E1": f'=LINPREDICT({DATA},D1,"interval=prediction")'}))
    assert fates == {"E1:H1": Treatment.LIVE_AND_GUARDED}
    today = [[approx(quote(4.5)), approx(LOWER), approx(UPPER), ""]]
    assert stored(out, "E1:H1") == today
    assert after_typing(out, "D1", 12, "E1:H1") == [[approx(quote(12)), NA, NA, OUT_OF_DATE]]
    assert after_typing(out, "D1", 4.5, "E1:H1") == today
    assert after_typing(out, "D1", None, "E1") == [[""]]


def test_bounds_do_not_outlive_their_confidence_level(shared):
    out, _ = shared(
        jobs_book({"D1": 4.5, "D2": 0.95, "E1": f'=LINPREDICT({DATA},D1,"interval=prediction; level="&D2)'})
    )
    assert after_typing(out, "D2", 0.95, "F1") == [[approx(LOWER)]]
    assert after_typing(out, "D2", 0.8, "E1:F1") == [[approx(quote(4.5)), NA]]


@pytest.mark.parametrize(
    ("options", "setting", "typed"),
    [
        ('"method=quantile("&F1&")"', 0.75, 0.9),
        ('"method=quantile("&F1&"); level=0.75"', 0.75, 0.9),
        ('"method=quantile("&F1*100&"%)"', 0.75, 0.9),
        ("F1", "degree=2; level=90%", "degree=3; level=90%"),
        ("F1", None, "log=y"),
        ("E1:F1", 2, 3),
    ],
)
def test_a_prediction_follows_its_input_but_does_not_outlive_its_models_options(shared, options, setting, typed):
    book = jobs_book({"D1": 4.5, "E1": "degree", "F1": setting, "D3": f"=LINPREDICT({DATA},D1,{options})"})
    book["S"]["F1"].number_format = "0.00"  # so that the file has the cell, even if it is blank
    assert after_typing(shared(book)[0], "D1", 6, "D3") == [[approx(610, rel=0.02)]]
    assert after_typing(shared(book)[0], "F1", typed, "D3") == [[NA]]


@pytest.mark.parametrize(
    ("options", "setting", "typed"),
    [('"level="&F1', 0.9, 0.8), ("F1", "level=90%; interval=mean", "level=80%"), ("E1:F1", 0.9, 0.8)],
)
def test_a_prediction_outlives_the_options_of_its_bounds(shared, options, setting, typed):
    out, _ = shared(jobs_book({"D1": 4.5, "E1": "level", "F1": setting, "D3": f"=LINPREDICT({DATA},D1,{options})"}))
    assert after_typing(out, "F1", typed, "D3") == [[approx(quote(4.5))]]


def test_data_along_rows_and_new_values_in_a_whole_column(shared):
    book = jobs_book({"D1": 4.5, "E1": 2, "D2": '=LINPREDICT(T!A2:M2,T!A1:M1,D1:E1,"interval=prediction")'})
    book["S"]["G1"] = f"=LINPREDICT({DATA},A:A)"
    across = book.create_sheet("T")
    for row in zip(*JOBS):
        across.append(row)
    out, _ = shared(book)
    assert after_typing(out, "E1", 6, "D2:E3") == [[approx(quote(4.5)), approx(quote(6))], [approx(LOWER), NA]]
    assert after_typing(out, "A13", 6, "G13") == [[approx(quote(6))]]


def test_each_row_follows_its_own_input_even_one_that_is_empty_today(shared):
    cells = {"D1": "Hours", "D2": 4.5, "E1": f'=LINPREDICT({DATA},D1:D3,"interval=prediction")'}
    out, _ = shared(jobs_book(cells))
    assert written(out, "F1") == "Lower"
    patch(out, '<c r="E3"', '<c r="D3"/><c r="E3"')
    assert after_typing(out, "D3", 2, "E2:F3") == [[approx(quote(4.5)), approx(LOWER)], [approx(quote(2)), NA]]


@pytest.mark.parametrize(
    ("formula", "at_six"),
    [
        (f"ROUND(LINPREDICT({DATA},D1),2)", round(quote(6), 2)),
        (f"2*LINPREDICT({DATA},D1/2)^2", 2 * quote(3) ** 2),
        (f"IF(D1<5,0,LINPREDICT({DATA},D1))", quote(6)),
        (f"LINPREDICT({DATA},AVERAGE(IF(D1:D2>1,D1:D2)))", quote(4)),
        (f'LINPREDICT({DATA},SUM(D1:D2*2),"interval=mean")', quote(16)),
        (f"SUM(LINPREDICT({DATA},D1:D2))", quote(6) + quote(2)),
        (f"LINPREDICT({DATA},D1:D2*2)", quote(12)),
        (f'LINPREDICT({DATA},D1:D2*2,"total=yes")', NA),
        (f'INDEX(LINPREDICT({DATA},D1,"interval=prediction"),1,1)', quote(6)),
        (f'INDEX(LINPREDICT({DATA},D1,"interval=prediction"),1,2)', NA),
        (f'LINPREDICT({DATA},D1,"interval=prediction; show=Upper")', NA),
        (f"D1*INDEX(LINFIT({DATA}),3,2)", 6 * SLOPE),
        (f"D1-RSQUARED({DATA})", 6 - R_SQUARED),
        ("IFERROR(RSQUARED(B1:B13,A1:A5),D1)", 6),
        ("_xlfn.LET(_xlpm.r,RSQUARED(B1:B13,A1:A5),IFERROR(_xlpm.r,D1))", 6),
        (f"SUM(LINPREDICT({DATA},_xlfn.VSTACK(D1*2,D2,7)))", quote(12) + quote(2) + quote(7)),
        ('LINPREDICT(B2:B3,A2:A3,D1,"log=y")', 119.75 * (200.75 / 119.75) ** 5),
        ("Quote", quote(6)),
        ("Fit*D1", 6 * R_SQUARED),
    ],
)
def test_formulas_around_our_functions_follow_their_inputs(shared, formula, at_six):
    book = jobs_book({"D1": 4.5, "D2": 2, "F1": f"={formula}"})
    book.defined_names["Quote"] = DefinedName("Quote", attr_text="LINPREDICT(S!$B$1:$B$13,S!$A$1:$A$13,S!$D$1)")
    book.defined_names["Fit"] = DefinedName("Fit", attr_text="RSQUARED(S!$B$1:$B$13,S!$A$1:$A$13)")
    assert after_typing(shared(book)[0], "D1", 6, "F1") == [[at_six if at_six == NA else approx(at_six)]]


def test_inputs_are_matched_by_heading_on_another_sheet(shared):
    book = openpyxl.Workbook()
    book.active.title = "S"
    for row in (["Type", "x"], ["b", 1]):
        book["S"].append(row)
    data = book.create_sheet("Bob's data")
    for row in (["y", "x", "Type"], [3, 1, "a"], [5, 2, "a"], [17, 3, "b"], [19, 4, "b"]):  # y = 1 + 2x, + 10 for b
        data.append(row)
    data["E1"] = '=LINPREDICT("y",A1:C5,S!A1:B2)'
    out, _ = shared(book)
    for typed, expected in (("a", approx(3)), ("B", approx(13)), ("c", NA)):
        assert calculate(type_in(out, "A2", typed)).grid("Bob's data", "E2") == [(expected,)]


@pytest.mark.parametrize(
    ("new_x", "ref"),
    [
        ("_xlfn.HSTACK(A1,C1)", "E1"),
        ("CHOOSE({1,2},A1:A2,C1:C2)", "E1"),
        ("_xlfn.HSTACK(A1+0,3)", "E1"),
        ('_xlfn.VSTACK({"b","a"},_xlfn.HSTACK(C1,A1))', "E2"),
    ],
)
def test_inputs_that_lie_apart_stay_live(shared, new_x, ref):
    book = jobs_book({"A1": 1, "C1": 3, "C2": 4, "E1": f'=LINPREDICT("y",T!A1:C5,{new_x})'})
    data = book.create_sheet("T")
    for row in (["y", "a", "b"], [13, 1, 1], [15, 2, 1], [37, 3, 3], [29, 4, 2]):  # y = 1 + 2a + 10b
        data.append(row)
    out, fates = shared(book)
    assert list(fates.values()) == [Treatment.LIVE]
    assert after_typing(out, "A1", 5, ref) == [[approx(41)]]


def test_inputs_that_cannot_be_followed_are_reported_as_frozen(shared):
    formula = f"=_xlfn.LET(_xlpm.h,D1,SUM(LINPREDICT({DATA},_xlfn.VSTACK(_xlpm.h,2))))"
    out, fates = shared(jobs_book({"D1": 4.5, "E1": formula}))
    assert (stored(out, "E1"), fates) == (approx(quote(4.5) + quote(2)), {"E1": Treatment.FROZEN_PREDICTION})


def test_a_formula_that_excel_would_not_accept_is_frozen_whole(shared):
    out, fates = shared(jobs_book({"D1": 0.05, "E1": f"=IFERROR(COUNTIF(LINFIT({DATA}),D1),7)"}))
    assert (written(out, "E1"), fates) == (7, {"E1": Treatment.FROZEN_PREDICTION})


def test_array_and_shared_formulas(shared, tmp_path):
    cells = {"C2": f"=LINPREDICT({DATA},A2)+0", "C3": "=0", "E2": ArrayFormula("E2:E4", f"=LINPREDICT({DATA},A2:A3)")}
    source = saved(jobs_book(cells), tmp_path)
    patch(patch(source, "<f>L", '<f t="shared" ref="C2:C3" si="0">L'), "<f>0</f>", '<f t="shared" si="0"/>')
    assert after_typing(shared(source)[0], "A3", 9, "C2:E4") == [
        [approx(quote(1)), None, approx(quote(1))],
        [approx(quote(9)), None, approx(quote(9))],
        [None, None, ""],
    ]


def test_text_never_becomes_a_formula(shared):
    book = jobs_book({"A1": '=HYPERLINK("x")', "D1": f"=LINFIT({DATA})"})
    book["S"]["A1"].data_type = "s"
    cell = openpyxl.load_workbook(shared(book)[0])["S"]["D3"]
    assert (cell.value, cell.data_type) == ('=HYPERLINK("x")', "s")


def test_the_link_and_the_senders_name_go_and_other_links_stay(shared, tmp_path):
    source = saved(jobs_book({"D1": f"=RSQUARED({DATA})", "D2": "=[2]Prices!A1"}), tmp_path)
    store_results(source, source, ADDIN)
    book = openpyxl.load_workbook(source)
    book._external_links.append(ExternalLink(externalBook=ExternalBook(id="rId1")))
    book._external_links[1].file_link = Relationship(
        type="externalLinkPath", Target="prices.xlsx", TargetMode="External"
    )
    book.save(source)
    folder = (
        '<mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">'
        '<mc:Choice Requires="x15"><a:absPath url="C:/Users/aking/" xmlns:a="urn:a"/></mc:Choice></mc:AlternateContent>'
    )
    patch(source, "<bookViews", folder + "<bookViews", "xl/workbook.xml")
    assert b"".join(parts(source).values()).count(b"aking") == 2
    out, _ = shared(source)
    assert b"aking" not in b"".join(parts(out).values())
    assert [link.file_link.Target for link in openpyxl.load_workbook(out)._external_links] == ["prices.xlsx"]
    assert written(out, "D2") == "=[1]Prices!A1"


def test_the_list_of_formula_cells_goes_with_the_formulas(shared, tmp_path):
    source = saved(jobs_book({"D1": f"=RSQUARED({DATA})"}), tmp_path)
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/calcChain"
    link = f'<Relationship Id="rId99" Type="{kind}" Target="calcChain.xml"/></Relationships>'
    patch(source, "</Relationships>", link, "xl/_rels/workbook.xml.rels")
    contents = parts(shared(rezip(source, parts(source) | {"xl/calcChain.xml": b"<calcChain/>"}))[0])
    assert "xl/calcChain.xml" not in contents and b"calcChain" not in b"".join(contents.values())


def test_rules_tables_and_chart_caches(shared, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet("S")
        fitted = {"header": "Fitted", "formula": "=LINPREDICT(Jobs[Cost],Jobs[Hours],Jobs[@Hours])"}
        sheet.add_table(
            "A1:C13", {"name": "Jobs", "data": JOBS[1:], "columns": [*({"header": h} for h in JOBS[0]), fitted]}
        )
        sheet.conditional_format("A2:A13", {"type": "formula", "criteria": f"=A2>RSQUARED({DATA})"})
        chart = book.add_chart({"type": "scatter"})
        chart.add_series({"categories": "=S!$A$2:$A$13", "values": "=S!$C$2:$C$13"})
        sheet.insert_chart("E1", chart)
    out, _ = shared(tmp_path / "in.xlsx")
    sheet = openpyxl.load_workbook(out)["S"]
    [[rule]] = [formatting.rules for formatting in sheet.conditional_formatting]
    assert float(rule.formula[0].removeprefix("A2>")) == approx(R_SQUARED)
    cached = [float(point.v) for point in sheet._charts[0].series[0].yVal.numRef.numCache.pt]
    assert cached == approx([quote(hours) for hours, _ in JOBS[1:]])
    assert schema_errors(out) == []


def test_a_tables_total_and_its_record_still_agree(shared, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        columns = [{"header": "Hours"}, {"header": "Cost", "total_function": "=RSQUARED(Jobs[Cost],Jobs[Hours])"}]
        table = {"name": "Jobs", "data": JOBS[1:], "columns": columns, "total_row": True}
        book.add_worksheet("S").add_table("A1:B14", table)
    out, _ = shared(tmp_path / "in.xlsx")
    cost = openpyxl.load_workbook(out)["S"].tables["Jobs"].tableColumns[1]
    assert (cost.totalsRowFunction, f"={cost.totalsRowFormula.attr_text}") == ("custom", written(out, "B14"))
    assert stored(out, "B14") == approx(R_SQUARED)


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ({"B4": "TBC", "D1": f"=RSQUARED({DATA})"}, "S!D1 has failed.*TBC"),
        ({"B4": "TBC", "D1": f"=ROWS(LINFIT({DATA}))"}, "S!D1 has failed.*TBC"),
        ({"B4": "TBC", "D1": f"=IF(ISNUMBER(A2),ROWS(LINFIT({DATA})))"}, "S!D1 has failed.*TBC"),
        ({"E2": 1, "D1": f"=LINFIT({DATA})"}, "no room.*E2"),
        ({"B4": "=RAND()", "D1": f"=RSQUARED({DATA})"}, "S!D1 may be out of date.*S!B4.*RAND"),
    ],
)
def test_a_failed_or_stale_result_is_refused(tmp_path, cells, words):
    with pytest.raises(InputError, match=words):
        share(saved(jobs_book(cells), tmp_path), tmp_path / "out.xlsx")
    assert not (tmp_path / "out.xlsx").exists()


def test_a_rule_with_a_different_value_in_every_cell_is_refused(tmp_path):
    book = jobs_book()
    book["S"].conditional_formatting.add("B2:B13", FormulaRule([f"B2>LINPREDICT({DATA},A2)"]))
    with pytest.raises(InputError, match=r"rule on S has a reference without \$"):
        share(saved(book, tmp_path), tmp_path / "out.xlsx")


def test_a_rule_that_would_need_an_array_constant_is_refused(tmp_path):
    book = jobs_book()
    book["S"].conditional_formatting.add("B2:B13", FormulaRule([f"B2>INDEX(LINFIT({DATA}),2,2)"]))
    with pytest.raises(InputError, match="rule on S uses a table of results"):
        share(saved(book, tmp_path), tmp_path / "out.xlsx")


def test_the_input_is_refused_as_the_output_under_any_name(tmp_path):
    source = saved(jobs_book({"D1": f"=RSQUARED({DATA})"}), tmp_path)
    (tmp_path / "twin.xlsx").hardlink_to(source)
    for target in (source, tmp_path / "twin.xlsx"):
        with pytest.raises(InputError, match="another name"):
            share(source, target)
    assert written(source, "D1") == f"=RSQUARED({DATA})"


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_of_the_catalog_is_shared_with_its_values(shared, tmp_path, name):
    source = saved(example_book(FUNCTIONS[name].example), tmp_path)
    live = calculate(source)
    out, fates = shared(source)
    [filled] = fates
    assert calculate(out).grid("Sheet", filled) == live.grid("Sheet", filled)


@pytest.mark.parametrize("method", ["huber", "quantile(75%)", "ridge; penalty=0.1", "logistic"])
def test_a_prediction_stays_live_under_each_method(shared, method):
    won = [0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 1]
    cells = {f"B{row}": outcome for row, outcome in enumerate(won, 2)} if method == "logistic" else {}
    formula = f'=LINPREDICT({DATA},D1,"method={method}")'
    out, fates = shared(jobs_book(cells | {"D1": 4.5, "E1": formula}))
    assert fates == {"E1": Treatment.LIVE}
    y = [[cells.get(f"B{row}", cost)] for row, (_, cost) in enumerate(JOBS, 1)]
    [[expected]] = call("LINPREDICT", y, [row[:1] for row in JOBS], 7.0, f"method={method}")
    assert after_typing(out, "D1", 7, "E1") == [[approx(expected)]]


def test_a_solution_is_shown_only_for_its_own_target(shared):
    out, fates = shared(jobs_book({"D1": 500, "E1": f"=LINSOLVE({DATA},D1)"}))
    assert fates == {"E1": Treatment.GUARDED}
    assert quote(calculate(out).grid("S", "E1")[0][0]) == approx(500)
    assert after_typing(out, "D1", 600, "E1") == [[NA]]


def test_a_bridge_an_effect_and_a_focus_are_frozen(shared):
    formulas = {
        "D1": f"=LINBRIDGE({DATA},2,5)",
        "D7": f'=LINSTAT({DATA},"effect:Hours")',
        "D9": f'=LINEXPLAIN({DATA},"focus=Hours")',
    }
    out, fates = shared(jobs_book(formulas))
    assert list(fates.values()) == [Treatment.FROZEN] * 3
    assert calculate(out).grid("S", "D3:E3") == [("Hours", approx(quote(5) - quote(2)))]


def test_a_solution_for_the_next_period_is_shown_only_for_its_own_target(shared):
    out, fates = shared(jobs_book({"D1": 500, "E1": f'=LINSOLVE({DATA},D1,,"terms=Hours + lag(Cost)")'}))
    assert fates == {"E1": Treatment.GUARDED}
    assert isinstance(calculate(out).grid("S", "E1")[0][0], float)
    assert after_typing(out, "D1", 600, "E1") == [[NA]]


@pytest.mark.parametrize(
    ("options", "result"),
    [("total=yes", "E1"), ("terms=carryover(Hours, 0.5)", "E3"), ("terms=Hours + lag(Cost); interval=mean", "F2")],
)
def test_a_result_of_several_cases_is_shown_only_while_all_of_them_stay(shared, options, result):
    out, fates = shared(jobs_book({"D1": 2, "D2": 3, "D3": 4, "E1": f'=LINPREDICT({DATA},D1:D3,"{options}")'}))
    assert list(fates.values()) == [Treatment.GUARDED]
    assert isinstance(calculate(out).grid("S", result)[0][0], float)
    assert after_typing(out, "D1", 9, result) == [[NA]]


def test_a_case_that_borrows_the_category_above_it_follows_that_cell(shared):
    types = {f"C{row}": "Type" if row == 1 else "NS"[row % 2] for row in range(1, 14)}
    formula = '=LINPREDICT("Cost",A1:C13,E1:F3,"gaps=fill down")'
    cases = {"E1": "Hours", "F1": "Type", "E2": 2, "F2": "N", "E3": 3, "G1": formula}
    assert after_typing(shared(jobs_book(types | cases))[0], "F2", "S", "G3") == [[NA]]


def test_a_prediction_for_a_filter_is_frozen_since_it_may_grow(shared):
    cells = {"D1": 4.5, "D2": 3, "D3": 0, "F1": f"=SUM(LINPREDICT({DATA},_xlfn._xlws.FILTER(D1:D3,D1:D3>1)))"}
    assert after_typing(shared(jobs_book(cells))[0], "D1", 6, "F1") == [[approx(quote(4.5) + quote(3))]]
