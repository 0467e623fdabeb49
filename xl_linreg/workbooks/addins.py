"""Which add-in a workbook is written for. Each spells our functions in its own way, and knows no other spelling."""

from enum import StrEnum
from pathlib import PurePath


class AddinKind(StrEnum):
    EXCEL = "excel"
    """Excel for Windows: `[1]!LINFIT`, with a link to the add-in in the XLSTART folder of whoever opens the file."""
    WEB = "web"
    """Excel for Mac and the web: `_xldudf_LINFIT`, with the add-in's id in xl/webextensions/."""
    LIBREOFFICE = "libreoffice"
    """The bare name. LibreOffice shows #NAME? for `[1]!LINFIT`, whatever the link leads to."""


Addin = AddinKind | PurePath
"""A kind of add-in, or the file of an add-in for Windows."""

ADDIN_ID = "6f1d3c52-8a47-4b9e-9c05-d27e41b8a3f6"
"""The <Id> in the web add-in's manifest. It is the same on every site, so a workbook can move between companies."""

ADDIN_VERSION = "1.1.0.0"
"""The manifest's <Version>. Raise it when the manifest changes, or administrators cannot update the add-in."""
