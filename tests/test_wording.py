import pytest

from tests.sheets import COSTS, HOURS, table
from xl_linreg.dispatch import reason
from xl_linreg.functions import FUNCTIONS

COLUMNS = [f"Item {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"]


def wide(columns):
    return table(Cost=COSTS, **dict.fromkeys(columns, HOURS))


@pytest.mark.parametrize(
    ("arguments", "choices"),
    [
        (("ZZ",), FUNCTIONS),
        (("LINFIT", "Cost", wide(COLUMNS), "terms=zz"), COLUMNS),
        (("LINFIT", "zz", wide(COLUMNS)), ["Cost", *COLUMNS]),
    ],
)
def test_a_list_of_choices_that_fits_is_whole(arguments, choices):
    *first, last = choices
    assert reason(*arguments).endswith(f". Use {', '.join(first)} or {last}.")


def test_a_longer_list_fills_the_message_and_counts_the_rest():
    message = reason("LINFIT", "Cost", wide([f"Item {number}" for number in range(100, 200)]), "terms=zz")
    assert 245 < len(message) <= 255
    assert message.endswith(f" or {100 - message.count('Item')} more.")
