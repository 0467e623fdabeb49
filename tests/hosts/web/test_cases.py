"""The common case table, through Microsoft's custom-functions runtime and Pyodide."""

import pytest

from tests.cases import every_case
from tests.hosts.web.agreement import differences, natively
from xl_linreg import CellError

pytestmark = pytest.mark.application


@every_case
def test_case(excel, case):
    arguments = [
        excel.put(f"{column}A1", argument) if isinstance(argument, tuple) else argument
        for column, argument in zip("ACEGIKMO", case.arguments)
    ]
    result = excel.call(case.function, *arguments)
    native = natively(case.function, arguments, case.arguments)
    assert differences(result, native) == []
    if native[0][0] == CellError("#REF!"):  # which a custom function cannot return
        result[0][0] = native[0][0]
    case.check(result)
