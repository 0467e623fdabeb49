"""`doctor web URL`: whether a server gives the published add-in's files as Excel and its browser need them."""

import re
from collections.abc import Iterator
from email.message import Message
from http.client import HTTPException
from urllib.parse import urlsplit
from urllib.request import Request, urlopen
from xml.sax.saxutils import escape

from xl_linreg.hosts.checks import Check
from xl_linreg.hosts.web.sources import PYODIDE_FILES

_TIMEOUT_SECONDS, _MOST_BYTES = 20, 2_000_000
_ORIGIN = "https://excel.officeapps.live.com"  # only a header: some servers allow other sites only when asked
_SCRIPT_TYPES = ("text/javascript", "application/javascript")
_MEDIA_TYPES = {".html": ("text/html",), ".js": _SCRIPT_TYPES, ".mjs": _SCRIPT_TYPES, ".wasm": ("application/wasm",)}
_PUBLISH = "Copy the whole folder to the server, at the address that was given to --url, with no sign-in."


def diagnose(folder: str) -> Iterator[Check]:
    """`folder` is the site's address."""
    fetched: dict[str, tuple[Message, str]] = {}
    for name in ("manifest.xml", "index.html", "functions.json", "addin.js", "worker.js", "core.zip"):
        yield _check_file(folder, name, fetched)
        if name not in fetched:
            return
    numpy = re.search(r"(python-\w+)/numpy-[\w.-]+\.whl", fetched["addin.js"][1])
    if numpy is None:
        yield Check("addin.js", False, "It is not this add-in's script.", _PUBLISH)
        return
    for name in (numpy[0], *(f"{numpy[1]}/{file}" for file in PYODIDE_FILES)):
        yield _check_file(folder, name, fetched)

    is_here = f'"{escape(folder)}/index.html"' in fetched["manifest.xml"][1]
    finding = "It is this one." if is_here else "It is another."
    yield Check("The manifest's address", is_here, finding, f"Build the site again with --url {folder}.")
    allowed = fetched["functions.json"][0].get("Access-Control-Allow-Origin", "missing")
    yield Check(
        "Excel on the web may read functions.json",
        allowed in ("*", _ORIGIN),
        f"Access-Control-Allow-Origin is {allowed}.",
        "Have the server send Access-Control-Allow-Origin: * with functions.json.",
    )
    framing = fetched["index.html"][0].get("X-Frame-Options")
    finding = f"X-Frame-Options is {framing or 'not set'}."
    yield Check("Excel on the web may show the pane", not framing, finding, "Have the server leave that header out.")


def _check_file(folder: str, name: str, fetched: dict[str, tuple[Message, str]]) -> Check:
    try:
        with urlopen(Request(f"{folder}/{name}", headers={"Origin": _ORIGIN}), timeout=_TIMEOUT_SECONDS) as response:
            if not urlsplit(response.url).path.endswith(name):
                return Check(name, False, "The server leads to another page, such as a sign-in.", _PUBLISH)
            fetched[name] = response.headers, response.read(_MOST_BYTES).decode(errors="replace")
    except (OSError, HTTPException) as error:
        return Check(
            name, False, f"It could not be fetched: {error}", f"{_PUBLISH} IIS must be told of each file type."
        )
    served, suffix = fetched[name][0].get_content_type(), name[name.rindex(".") :]
    wanted = _MEDIA_TYPES.get(suffix, (served,))
    return Check(name, served in wanted, f"Served as {served}.", f"Have the server give {suffix} files as {wanted[0]}.")
