import pytest
from hypothesis import given
from hypothesis import strategies as st

from xl_linreg.hosts.expressions import UNREADABLE, calls, read
from xl_linreg.hosts.libreoffice.extension.formulas import as_in_excel, can_be_false


@pytest.mark.parametrize(
    ("in_calc", "in_excel"),
    [
        (
            """{=ORG.XLLINREG.FUNCTIONS.LINFIT("a;""b)";{1;"}"|2;3};$'c;(d'.A1:B2;;Jobs[[#All];[e'];]]*1E-3)}""",
            """{=LINFIT("a;""b)",{1,"}";2,3},'c;(d'!A1:B2,,Jobs[[#All],[e'];]]*1E-3)}""",
        ),
        ("$'Bob''s jobs'.B:C", "'Bob''s jobs'!B:C"),
        ("Data.2:2+$Data.$A$1:$Data.$B$9", "Data!2:2+Data!$A$1:$B$9"),
        ("$One.A1:$Two.A1", "[1]!A1:A1"),
        ("'file:///other.ods'#$Data.A1", "[1]!A1"),
        ("COM.MICROSOFT.STDEV.S(A1~B1)*1.5+#DIV/0!", "STDEV.S(A1,B1)*1.5+#DIV/0!"),
        ("T.DIST.2T(A1:B2!B1:C2;2)", "T.DIST.2T(A1:B2 B1:C2,2)"),
        ("Unit.cost*Tax.2024", "Unit.cost*Tax.2024"),
    ],
)
def test_calcs_spelling_becomes_excels(in_calc, in_excel):
    assert as_in_excel(in_calc) == in_excel and read(in_excel) is not UNREADABLE


@pytest.mark.parametrize(
    "formula",
    [
        '=1+SUM(LINSCORE(A1,LINSCORE(A2)),"LINSCORE(A3)")',
        "=LAMBDA(x,LINSCORE(x))(LINSCORE(A:.A))",
        "='C:\\Add-ins\\xl-linreg.xlam'!LINSCORE(LINSCORE(B2.:.B9))",
    ],
)
def test_nested_calls_are_all_found(formula):
    assert len(calls("LINSCORE", read(formula))) == 2


@pytest.mark.parametrize(
    ("formula", "expected"),
    [("=IF(AND(A1;B1);C1)", True), ("=IFERROR(IF(A1;B1);1)", True), ("=IF(A1;B1;0)", False), ("=IF(A1;B1)+1", False)],
)
def test_formulas_that_can_yield_false(formula, expected):
    assert can_be_false(read(as_in_excel(formula))) is expected


@given(st.text("""AB1.:$;()[]{}"' =+#""", max_size=40))
def test_any_text_is_read_without_raising_and_has_no_call_of_ours(text):
    assert calls("LINFIT", read(as_in_excel(text))) == []
