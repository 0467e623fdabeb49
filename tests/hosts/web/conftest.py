import os
from pathlib import Path

import pytest

from tests.applications import unavailable
from tests.hosts.web import browser
from tests.hosts.web.excel import Excel
from tests.hosts.web.pane import Pane


@pytest.fixture(scope="package")
def work(tmp_path_factory):
    """XL_LINREG_WEB_BUILD names a folder to keep the build in between runs. Empty it after changing the package."""
    if reason := browser.missing():
        unavailable(reason)
    folder = Path(os.environ.get("XL_LINREG_WEB_BUILD") or tmp_path_factory.mktemp("web"))
    if not (folder / "node_modules").exists():
        browser.build(folder)
    return folder


@pytest.fixture(scope="package")
def chromium(work):
    with browser.chromium() as started:
        yield started


@pytest.fixture
def server(work):
    with browser.Server(work) as started:
        yield started


@pytest.fixture
def profile(chromium, server):
    with browser.profile(chromium, server) as context:
        yield context


@pytest.fixture
def start(profile, server):
    """Starts an Excel of the test's own, which has learnt nothing yet."""
    return lambda version="16.0.18000.20000", dark=False, **traits: Excel(
        browser.open_addin(profile, server, version, dark), server, **traits
    )


@pytest.fixture(scope="package")
def running(chromium, work):
    with browser.Server(work) as server, browser.profile(chromium, server) as context:
        yield browser.open_addin(context, server), server


@pytest.fixture
def excel(running):
    """A new workbook in an Excel that the tests share, since Python takes seconds to start."""
    return Excel(*running)


@pytest.fixture
def pane(excel):
    return Pane(excel)


@pytest.fixture
def picture(request):
    """Checks that the page fits its width. With XL_LINREG_SCREENSHOTS, saves it in both themes."""

    def save(page, label=""):
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        if folder := os.environ.get("XL_LINREG_SCREENSHOTS"):
            for theme in ("dark", "light"):
                page.evaluate("(theme) => document.documentElement.dataset.theme = theme", theme)
                page.screenshot(path=Path(folder, f"{theme}-{request.node.originalname}{label}.png"), full_page=True)

    return save
