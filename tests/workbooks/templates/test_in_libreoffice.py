"""Nothing spills in LibreOffice, so the templates must already have room for new rows."""

import shutil

import numpy as np
import pytest
from pytest import approx

from tests.hosts.libreoffice.conftest import calc, new_profile  # noqa: F401
from tests.workbooks.books import JOBS
from tests.workbooks.generated import beside, text_of, with_errors
from tests.workbooks.templates.test_templates import COMMITTED

pytestmark = pytest.mark.application


def test_a_job_typed_below_the_last_reaches_the_quote_and_the_workings(calc, tmp_path):  # noqa: F811
    hours, costs = np.array([*JOBS[1:], [10, 1400]]).T
    line = np.polyfit(hours, costs, 1)
    with calc.open(tmp_path / shutil.copy(COMMITTED / "repair_company.xlsx", tmp_path)) as book:
        book.write("Jobs!A17", [[10, 1400]])
        quotes, fit = book.read("Quote!A1:E40"), book.read("Fit!A1:F40")
    assert beside(quotes, "Quote")[0] == approx(np.polyval(line, 4.5))
    assert beside(quotes, 9)[3] == "" and "(1 to 10)" in beside(quotes, 12)[3]
    assert beside(fit, "RSS")[0] == approx(((costs - np.polyval(line, hours)) ** 2).sum())
    assert beside(fit, 10)[2] == approx(1400 - np.polyval(line, 10))


def test_a_shorter_series_is_forecast_and_a_total_is_flagged(calc, tmp_path):  # noqa: F811
    with calc.open(tmp_path / shutil.copy(COMMITTED / "forecast.xlsx", tmp_path)) as book:
        book.write("Data!A29", [["", ""]] * 24)
        ahead = book.read("Forecast!A1:F60")
        assert "2024-01 to 2024-12" in text_of(ahead) and not with_errors({"ahead": ahead})
    with calc.open(tmp_path / shutil.copy(COMMITTED / "repair_company.xlsx", tmp_path)) as book:
        book.write("Jobs!A17", [[60.5, 6083.75]])
        assert "WARNING: Jobs and the fit count different rows" in text_of(book.read("Fit!A1:F12"))
