"""The .oxt file: the extension's code, with an interface and help generated from the catalog."""

import json
import sys
import zlib
from collections.abc import Iterable, Sequence
from importlib import resources
from xml.sax.saxutils import escape

from xl_linreg import __version__
from xl_linreg.catalog import Parameter
from xl_linreg.functions import FUNCTIONS
from xl_linreg.workbooks.saving import zipped

IDENTIFIER = "org.xllinreg"
FILE_NAME = "xl-linreg.oxt"
OLDEST_LIBREOFFICE = (25, 2)
"""Older versions do not recognise a bare `LINFIT(` in an .xlsx file."""

# -E and -P keep LibreOffice's own PYTHONHOME and PYTHONPATH, and the current folder, out of the worker's imports.
WORKER_COMMAND = (sys.executable, "-E", "-P", "-m", "xl_linreg.hosts.libreoffice.worker")
TIMEOUT_SECONDS = 60

_SERVICE = f"{IDENTIFIER}.Functions"
# LibreOffice puts the `pythonpath` folder beside a component on its import path.
# The code keeps its places in the package, so that its relative imports hold.
_ROOT = "pythonpath/xl_linreg_calc"
_EXTENSION = "hosts/libreoffice/extension"
_SHARED = ("errors.py", "hosts/expressions.py", "hosts/intersection.py", "hosts/totals_rows.py")
_ENTRY = "from xl_linreg_calc.hosts.libreoffice.extension.component import g_ImplementationHelper\n"

_MANIFEST = """<?xml version="1.0" encoding="UTF-8"?>
<manifest:manifest xmlns:manifest="http://openoffice.org/2001/manifest">
  <manifest:file-entry manifest:full-path="functions.idl"
    manifest:media-type="application/vnd.sun.star.uno-typelibrary;type=RDB"/>
  <manifest:file-entry manifest:full-path="add_in.components"
    manifest:media-type="application/vnd.sun.star.uno-components"/>
  <manifest:file-entry manifest:full-path="functions.xcu"
    manifest:media-type="application/vnd.sun.star.configuration-data"/>
</manifest:manifest>
"""

# Declared here, the service is registered without running its code, which unopkg --shared would do before it knew the
# interface.
_COMPONENTS = f"""<?xml version="1.0" encoding="UTF-8"?>
<components xmlns="http://openoffice.org/2010/uno-components">
  <component loader="com.sun.star.loader.Python" uri="./add_in.py">
    <implementation name="{_SERVICE}">
      <service name="{_SERVICE}"/>
    </implementation>
  </component>
</components>
"""

_DESCRIPTION = f"""<?xml version="1.0" encoding="UTF-8"?>
<description xmlns="http://openoffice.org/extensions/description/2006">
  <identifier value="{IDENTIFIER}"/>
  <version value="{{version}}"/>
  <display-name><name lang="en">xl-linreg: linear regression functions</name></display-name>
</description>
"""


def build(command: Sequence[str] = WORKER_COMMAND, timeout: float = TIMEOUT_SECONDS) -> bytes:
    """An extension that starts its worker with `command`, and waits `timeout` seconds for each answer."""
    files = _files(command, timeout)
    return zipped({"description.xml": _DESCRIPTION.format(version=_version_of(files)), **files})


def version() -> str:
    """The version that LibreOffice lists for the extension that this Python would install."""
    return _version_of(_files(WORKER_COMMAND, TIMEOUT_SECONDS))


def _version_of(files: dict[str, str]) -> str:
    """The last number is a checksum, so that any change of code, help or Python shows."""
    return f"{__version__}.{zlib.crc32(json.dumps(files, sort_keys=True).encode())}"


def _files(command: Sequence[str], timeout: float) -> dict[str, str]:
    package = resources.files("xl_linreg")
    sources = [f"{folder}/{each.name}" for folder in ("a1", _EXTENSION) for each in (package / folder).iterdir()]
    return {
        "META-INF/manifest.xml": _MANIFEST,
        "functions.idl": _interface(),
        "functions.xcu": _declarations(),
        "add_in.components": _COMPONENTS,
        "add_in.py": _ENTRY,
        **{f"{_ROOT}/{folder}__init__.py": "" for folder in ("", "hosts/", "hosts/libreoffice/")},
        **{
            f"{_ROOT}/{path}": (package / path).read_text("utf-8")
            for path in (*_SHARED, *sources)
            if path.endswith(".py")
        },
        f"{_ROOT}/{_EXTENSION}/settings.json": _settings(command, timeout),
    }


def _interface() -> str:
    """LibreOffice reads IDL source as a type library, so no SDK is needed.

    `any` is the only type that can be omitted, and that takes ranges, arrays and single values alike. Calc fills an
    XPropertySet parameter with the calling document, and hides it from the user.
    """
    methods = []
    for function in FUNCTIONS.values():
        parameters = "".join(f", [in] any {_identifier(parameter)}" for parameter in function.parameters)
        methods.append(
            f"  sequence< sequence< any > > {function.name.lower()}"
            f"([in] com::sun::star::beans::XPropertySet document{parameters});\n"
        )
    return f"module org {{ module xllinreg {{ interface XFunctions {{\n{''.join(methods)}}}; }}; }};\n"


def _identifier(parameter: Parameter) -> str:
    return parameter.name.title().replace("_", "")  # IDL allows no underscore here, and its keywords are lower case


def _declarations() -> str:
    """Names and help as configuration, so that Calc starts Python only for a workbook that uses the functions."""

    def node(name: str, *content: str, **texts: str) -> str:
        values = (
            f'<prop oor:name="{key}"><value xml:lang="en-US">{escape(texts[key])}</value></prop>' for key in texts
        )
        return f'<node oor:name="{name}" oor:op="replace">{"".join((*values, *content))}</node>\n'

    def group(name: str, nodes: Iterable[str]) -> str:
        return f'<node oor:name="{name}">\n{"".join(nodes)}</node>'

    functions = (
        node(
            name.lower(),
            '<prop oor:name="Category"><value>Add-In</value></prop>',
            group(
                "Parameters",
                (node(_identifier(p), DisplayName=p.name, Description=p.help) for p in function.parameters),
            ),
            DisplayName=name,
            CompatibilityName=name,  # its name in .xlsx files
            Description=function.summary,
        )
        for name, function in FUNCTIONS.items()
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<oor:component-data xmlns:oor="http://openoffice.org/2001/registry" '
        'oor:package="org.openoffice.Office" oor:name="CalcAddIns">'
        f"{group('AddInInfo', [node(_SERVICE, group('AddInFunctions', functions))])}</oor:component-data>\n"
    )


def _settings(command: Sequence[str], timeout: float) -> str:
    functions = {name: [(each.name, each.role) for each in function.parameters] for name, function in FUNCTIONS.items()}
    settings = {"service": _SERVICE, "command": command, "timeout": timeout, "functions": functions}
    return json.dumps(settings, indent=1)
