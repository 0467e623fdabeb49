import pytest

from xl_linreg import call
from xl_linreg.a1.addresses import Area
from xl_linreg.places import Origin, Place, name_rows, origins_known

JOBS = [["Hours", "Cost"], [1, 12], [2, 19], [3, "TBC"], [4, 38], [5, 52]]


def at(**areas):
    return origins_known({name: Origin(Area.parse(*text.rpartition("!")[::2])) for name, text in areas.items()})


def test_a_message_names_the_cell_where_its_address_is_known():
    with at(known_x="C11:D16"):
        assert call("LINFIT", "Cost", JOBS)[0][1].startswith('Cost in D14 holds the text "TBC".')
    with at(known_x="Old jobs!B3:G4"):
        assert call("LINFIT", "Cost", list(zip(*JOBS)))[0][1].startswith("Cost in 'Old jobs'!E4 holds")
    assert call("LINFIT", "Cost", JOBS)[0][1].startswith("Cost in row 4 of the range holds")


@pytest.mark.parametrize(
    ("area", "line", "cell", "rows"),
    [
        ("B10:C20", "row", "B13", "rows 13 and 15"),
        ("Jobs!B10:B20", "row", "Jobs!B13", "rows 13 and 15 of Jobs"),
        ("Y2:AZ3", "column", "AB2", "columns AB and AD"),
        ("B2:K2", "row", "E2", "columns E and G"),  # a row of x beside a column of y
        ("B2:B12", "column", "B5", "rows 5 and 7"),
        ("B2:C9", "cell", "C3", "cells C3 and C4"),
    ],
)
def test_places_follow_the_direction_of_the_range(area, line, cell, rows):
    with at(new_x=area):
        assert str(Place("new_x", 3, 0, line, "Hours")) == f"Hours in {cell}"
        assert name_rows("new_x", [3, 5], line) == rows
    assert name_rows("new_x", [3, 5], line) == f"{line}s 4 and 6 of new_x"
