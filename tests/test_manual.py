"""The manual's examples run, and its links lead somewhere."""

import doctest
import re
import shlex

import pytest
from typer.testing import CliRunner

from tests.manual import PAGES, ROOT, refreshed, result_of
from tests.sheets import coefficients, column, statistic
from xl_linreg import CellError, call
from xl_linreg.cli import app
from xl_linreg.functions import FUNCTIONS
from xl_linreg.inputs.terms import numeric, parser
from xl_linreg.results.found_numbers import STATISTICS
from xl_linreg.results.statistics import PER_DRIVER, PER_TERM, WHOLE_MODEL

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


@every_page
def test_the_results_shown_are_those_that_the_code_gives(page):
    assert page.read_text(encoding="utf-8") == refreshed(page), "run: python -m tests.manual"


@pytest.mark.parametrize(
    "name", ["start.md", "cells.md", "from-linest.md", "maintainers/architecture.md", "../README.md"]
)
def test_formulas_in_the_text_calculate(name):
    formulas = re.findall(rf"`(=(?:{'|'.join(FUNCTIONS)})\([^`]*)`", read(name))
    assert formulas
    for formula in formulas:
        rows = [row for row in result_of(formula) if row[-1] != "Before the first full window."]
        assert rows and not any(isinstance(cell, CellError) for row in rows for cell in row), formula


def test_each_way_to_write_a_term_is_accepted():
    rows = re.findall(r"(?m)^\| (`.*?`) \|", read("options.md").partition("## Terms")[2].partition("###")[0])
    assert len(rows) == 17
    for terms in re.findall("`(.*?)`", "".join(rows)):
        assert result_of(f'=LINFIT("Cost", Jobs[#All], "terms={terms}")')[0][0] == "Term", terms


def test_the_commands_of_the_first_page_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"(?m)^xl-linreg (.*)", read("start.md"))
    for command in commands:
        assert CliRunner().invoke(app, shlex.split(command)).exit_code == 0, command
    assert {"sales.xlsx", "for-the-board.xlsx"} <= {path.name for path in tmp_path.iterdir()}


def test_each_of_linstats_names_is_explained():
    rows = re.findall(r"(?m)^\| (`.*?`) \|", read("answers.md").partition("## LINSTAT's names")[2])
    explained = set(re.findall("`([^`:]*:?)[^`]*`", "".join(rows)))
    assert explained == {*WHOLE_MODEL, *(f"{name}:" for name in (*PER_TERM, *STATISTICS, *PER_DRIVER))}


def test_the_python_examples_run():
    results = doctest.testfile(
        str(ROOT / "docs/python.md"), module_relative=False, encoding="utf-8", optionflags=doctest.NORMALIZE_WHITESPACE
    )
    assert results.attempted and not results.failed


def test_the_architectures_new_term_works_once_it_is_registered(monkeypatch):
    code = re.search(r"(?s)```python\n(.*?)```", read("maintainers/architecture.md"))[1]
    names = dict(vars(numeric))
    exec(code, names)
    monkeypatch.setitem(parser.TRANSFORMS, "inverse", names["Reciprocal"])
    y, x = column(8, 5, 3.5, 3), column(1, 2, 4, 6)  # 2 + 6/x
    assert coefficients(y, x, "terms=inverse(X1)") == pytest.approx([2, 6])
    assert "*(1/B2)" in statistic("formula", y, x, "terms=inverse(X1); inputs=B2")
    assert all(isinstance(row[0], str) for row in call("LINEXPLAIN", y, x, "terms=inverse(X1)"))


@every_page
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_architecture_names_files_that_exist():
    paths = re.findall(r"`([\w/]+(?:\.py|/))`", read("maintainers/architecture.md"))
    assert [path for path in paths if not (ROOT / "xl_linreg" / path).exists() and not (ROOT / path).exists()] == []
