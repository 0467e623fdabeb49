"""The built site in headless Chromium, with Microsoft's real office.js. Only loopback can be reached."""

import importlib.util
import io
import json
import os
import shutil
import subprocess
import threading
import zipfile
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from xl_linreg.hosts.web import installation

HERE = Path(__file__).parent
OFFICE_JS = "https://appsforoffice.microsoft.com/lib/1/hosted/office.js"
HOST_INFO = "_host_Info=Excel$Win32$16.01$en-US$telemetry$$disableLogging"
FOLDER = "/tools/xl-linreg/"  # not the root, as on GitHub Pages
_RUNNER = "def serve(program):\n    exec(program, names := {})\n    return names['result']"


def missing():
    if importlib.util.find_spec("playwright") is None:
        return "playwright is not installed"
    return next((f"{program} is not installed" for program in ("chromium", "npm") if not shutil.which(program)), None)


def build(work):
    """Build the site in work/site, and put Microsoft's packages in work/node_modules."""
    installation.write(work / "site", f"https://example.com{FOLDER}")
    shutil.copy(HERE / "package.json", work)
    command = [shutil.which("npm"), "install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
    subprocess.run(command, cwd=work, check=True, capture_output=True)


class Server(ThreadingHTTPServer):
    """Serves the site, and office.js beside it. A file named in `replaced` is served as those bytes, or not if None."""

    def __init__(self, work):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.site, self.office = work / "site", work / "node_modules/@microsoft/office-js/dist"
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.replaced, self.requests = {}, []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *_):
        """A worker that is stopped drops its downloads."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        path = urlsplit(path).path
        if path.startswith("/office/"):
            return str(self.server.office / path.removeprefix("/office/"))
        return str(self.server.site / path.removeprefix(FOLDER).lstrip("/").replace("..", ""))

    def do_GET(self):
        file = Path(self.translate_path(self.path))
        if file.name == "index.html":
            content = file.read_bytes().replace(OFFICE_JS.encode(), b"/office/office.js")
        elif file.name not in self.server.replaced:
            return super().do_GET()
        elif (content := self.server.replaced[file.name]) is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(file))
        self.end_headers()
        return self.wfile.write(content)

    def log_request(self, *_):
        self.server.requests.append(f"{self.command} {self.path}")

    def log_message(self, *_):
        pass


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            chromium_sandbox=not is_root,  # Chromium has no sandbox for root
            args=["--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        yield browser
        browser.close()


@contextmanager
def profile(browser, server):
    """One user's browser storage. On leaving, no page may have thrown, or asked for anything outside the server."""
    faults = []

    def refuse(route):
        faults.append(f"asked for {route.request.url}")
        route.abort()

    with browser.new_context(viewport={"width": 340, "height": 720}) as context:
        context.route(lambda url: not url.startswith(f"{server.origin}/"), refuse)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        yield context
    assert not faults, faults


def open_addin(context, server, version="16.0.18000.20000", dark=False):
    page = context.new_page()
    settings = {"version": version, "theme": 0x262626 if dark else 0xFFFFFF}
    page.add_init_script((HERE / "host.js").read_text().replace("SETTINGS", json.dumps(settings)))
    page.goto(f"{server.origin}{FOLDER}index.html?{HOST_INFO}")
    page.wait_for_function("window.Office?.context?.platform")
    return page


def python_in_worker(context, server, program):
    """Run a program in the site's own worker, in place of `serve`, and give the text that it leaves in `result`."""
    core = io.BytesIO()
    with zipfile.ZipFile(server.site / "core.zip") as shipped, zipfile.ZipFile(core, "w") as changed:
        for name in shipped.namelist():
            changed.writestr(name, shipped.read(name) + (_RUNNER.encode() if name.endswith("web/bridge.py") else b""))
    server.replaced["core.zip"] = core.getvalue()
    page = context.new_page()
    page.goto(f"{server.origin}{FOLDER}licences.txt")
    return page.evaluate(
        """(program) => new Promise((resolve, reject) => {
            const worker = new Worker("worker.js", { type: "module" });
            worker.onmessage = ({ data: { answer, fault } }) =>
                fault ? reject(fault) : answer ? resolve(answer) : worker.postMessage([program]);
        })""",
        program,
    )
