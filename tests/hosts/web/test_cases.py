"""The common case table, through Microsoft's custom-functions runtime and Pyodide."""

import pytest

from tests.cases import every_case
from tests.hosts.web.agreement import differences
from xl_linreg import CellError, call
from xl_linreg.functions import FUNCTIONS
from xl_linreg.places import Origin, origins_known

pytestmark = pytest.mark.application


@every_case
def test_case(excel, case):
    arguments = [
        excel.put(f"{column}A1", argument) if isinstance(argument, tuple) else argument
        for column, argument in zip("ACEGIKMO", case.arguments)
    ]
    result = excel.call(case.function, *arguments)
    origins = (Origin(each.area._replace(sheet="")) if hasattr(each, "area") else None for each in arguments)
    with origins_known(FUNCTIONS[case.function].origins(origins)):
        native = call(case.function, *case.arguments)
    assert differences(result, native) == []
    if native[0][0] == CellError("#REF!"):  # which a custom function cannot return
        result[0][0] = native[0][0]
    case.check(result)
