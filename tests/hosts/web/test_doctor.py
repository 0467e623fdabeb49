"""`doctor web`, against a server on loopback. The command itself takes only https, which this server lacks."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from typer.testing import CliRunner

from xl_linreg import InputError
from xl_linreg.cli import app
from xl_linreg.hosts.web import doctor

TYPES = {"html": "text/html", "js": "text/javascript", "mjs": "text/javascript", "wasm": "application/wasm"}


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.rpartition("/")[2]
        headers = {"Content-Type": TYPES.get(name.rpartition(".")[2], "text/plain"), "Access-Control-Allow-Origin": "*"}
        headers |= self.server.faults.get(name, {})
        self.send_response(headers.pop("status", 200))
        body = headers.pop("body", f'"{self.server.folder}/index.html" python-0a1b/numpy-2.6.0-wasm32.whl')
        for header, value in headers.items():
            if value:
                self.send_header(header, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site():
    with HTTPServer(("127.0.0.1", 0), Site) as server:
        server.folder = f"http://127.0.0.1:{server.server_port}/tools"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("faults", "fix"),
    [
        ({}, None),
        ({"functions.json": {"Access-Control-Allow-Origin": None}}, "Access-Control-Allow-Origin: *"),
        ({"pyodide.asm.wasm": {"Content-Type": "application/octet-stream"}}, ".wasm files as application/wasm"),
        ({"pyodide.mjs": {"Content-Type": "text/plain"}}, ".mjs files as text/javascript"),
        ({"numpy-2.6.0-wasm32.whl": {"status": 404}}, "IIS must be told"),
        ({"manifest.xml": {"status": 302, "Location": "/login.html"}}, "no sign-in"),
        ({"manifest.xml": {"body": '"https://example.com/index.html"'}}, "Build the site again"),
        ({"index.html": {"X-Frame-Options": "DENY"}}, "leave that header out"),
    ],
)
def test_each_fault_of_a_server_is_found_with_its_cure(site, monkeypatch, faults, fix):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    site.faults = faults
    fixes = [check.fix for check in doctor.diagnose(site.folder) if not check.passed]
    assert len(fixes) == bool(fix) and all(fix in each for each in fixes)


def test_the_command_checks_the_folder_that_it_is_given(monkeypatch):
    asked = []
    monkeypatch.setattr(doctor, "diagnose", lambda folder: asked.append(folder) or [])
    assert CliRunner().invoke(app, ["doctor", "web", "https://127.0.0.1/tools/index.html"]).exit_code == 0
    assert asked == ["https://127.0.0.1/tools"]
    for arguments in (["web"], ["web", "file:///tools"], ["excel", "https://127.0.0.1"]):
        assert isinstance(CliRunner().invoke(app, ["doctor", *arguments]).exception, InputError)
