"""A workbook as a zip of parts. Parts that are not edited are written back byte for byte."""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from urllib.parse import unquote

from lxml import etree

from xl_linreg.errors import InputError
from xl_linreg.workbooks.saving import replacing, zipped

MAX_UNPACKED_MB = 500
OFFICE_RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SPREADSHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"

Element = etree._Element

_CONTENT_TYPES = "[Content_Types].xml"
_NO_RELATIONSHIPS = b'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>'
COMPOUND_FILE = bytes.fromhex("d0cf11e0")  # the container of both .xls and password-protected files
_NO_MEMORY = 2  # libxml2's code, which lxml raises as a syntax error
_SAVE_AS = "Open it in Excel and save a copy as .xlsx."
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever a missing or damaged workbook raises inside the block into one clear line."""
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"Could not read {path}: {error.strerror or error}.", "Check the file's name and folder."
        ) from error
    except (zipfile.BadZipFile, zlib.error, EOFError, SyntaxError, LookupError, ValueError, RuntimeError) as error:
        if getattr(error, "code", None) == _NO_MEMORY:
            raise MemoryError from error
        raise InputError(f"{path} is damaged, or is not an .xlsx workbook.", _SAVE_AS) from error


def _unpacked(path: Path) -> dict[str, bytes]:
    """The parts of an .xlsx or .xlsm file that is small enough to unpack."""
    with reading(path), path.open("rb") as file:
        if file.read(len(COMPOUND_FILE)) == COMPOUND_FILE:
            if path.suffix.lower() == ".xls":
                raise InputError(f"{path} is in the old .xls format.", _SAVE_AS)
            raise InputError(
                f"{path} is encrypted with a password, or is an old .xls file under another name.",
                "Open it in Excel and save a copy as .xlsx with no password.",
            )
        with zipfile.ZipFile(file) as archive:
            if not is_xlsx(archive, path):
                raise InputError(f"{path} is in the .xlsb or .ods format.", _SAVE_AS)
            archive.getinfo(_CONTENT_TYPES)
            return {name: archive.read(name) for name in archive.namelist()}


def is_xlsx(archive: zipfile.ZipFile, path: Path) -> bool:
    """False for .xlsb and .ods. Any that is too large to unpack is refused."""
    # zipfile never unpacks more than a part's stated size, so a false statement cannot get round this.
    if (megabytes := sum(entry.file_size for entry in archive.infolist()) / 1e6) > MAX_UNPACKED_MB:
        raise InputError(
            f"{path} unpacks to {megabytes:,.0f} MB, and the limit is {MAX_UNPACKED_MB} MB.",
            "Copy the sheets that you need into a new workbook.",
        )
    return {"xl/workbook.bin", "content.xml"}.isdisjoint(archive.namelist())


def decode_text(text: str) -> str:
    """Undo the file format's `_x000D_` spelling of characters that XML cannot hold."""
    if "_x" not in text:
        return text
    units = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")  # an emoji is spelled as two


def encode_text(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def sibling_tag(element: Element, name: str) -> str:
    """`name` in the namespace of `element`."""
    return etree.QName(etree.QName(element).namespace, name).text


def section(root: Element, tag: str, after: Sequence[str], **attributes: str) -> Element:
    """The child with this tag and these attributes. If there is none, it is added after those with a tag in `after`."""
    for child in root.iterfind(f"{{*}}{tag}"):
        if all(child.get(key) == value for key, value in attributes.items()):
            return child
    earlier = root.iterchildren(*[f"{{*}}{each}" for each in (*after, tag)])
    child = root.makeelement(sibling_tag(root, tag), attributes)
    root.insert(max(map(root.index, earlier), default=-1) + 1, child)
    return child


def relationship_id(element: Element) -> str:
    return next((str(value) for key, value in element.attrib.items() if str(key).endswith("}id")), "")


@dataclass(frozen=True)
class Relationship:
    id: str
    kind: str
    target: str
    """A part's name, or the address of something outside the file."""


@dataclass(frozen=True)
class PartKind:
    content_type: str
    relationship_type: str

    @classmethod
    def spreadsheet(cls, name: str) -> "PartKind":
        return cls(
            f"application/vnd.openxmlformats-officedocument.spreadsheetml.{name}+xml", f"{OFFICE_RELATIONSHIPS}/{name}"
        )


class Package:
    def __init__(self, path: Path) -> None:
        self.path, self.parts = path, _unpacked(path)

    def xml(self, part: str) -> Element:
        return etree.fromstring(self.parts[part], etree.XMLParser(resolve_entities=False))

    @contextmanager
    def editing(self, part: str) -> Iterator[Element]:
        """Yield a part's root element, and store it again only if it was changed."""
        root = self.xml(part)
        before = etree.tostring(root)
        yield root
        if etree.tostring(root) != before:
            self.parts[part] = etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)

    def relationships(self, owner: str) -> list[Relationship]:
        if _relationships_part(owner) not in self.parts:
            return []
        found = []
        for element in self.xml(_relationships_part(owner)).iterfind("{*}Relationship"):
            target = unquote(element.get("Target", ""))
            if element.get("TargetMode") != "External":
                target = self._part_named(posixpath.normpath(posixpath.join("/", posixpath.dirname(owner), target)))
            found.append(Relationship(element.get("Id", ""), element.get("Type", "").rpartition("/")[2], target))
        return found

    def _part_named(self, address: str) -> str:
        """The format ignores letter case in a part's name, and some exporters write xl/SharedStrings.xml."""
        name = address.lstrip("/")
        return name if name in self.parts else next((part for part in self.parts if part.lower() == name.lower()), name)

    def related(self, owner: str, kind: str) -> list[str]:
        return [link.target for link in self.relationships(owner) if link.kind == kind and link.target in self.parts]

    def relate(self, owner: str, relationship_type: str, target: str, **attributes: str) -> str:
        """Add a relationship and return its id."""
        taken = {link.id for link in self.relationships(owner)}
        new_id = next(f"rId{number}" for number in count(1) if f"rId{number}" not in taken)
        self.parts.setdefault(_relationships_part(owner), _NO_RELATIONSHIPS)
        with self.editing(_relationships_part(owner)) as root:
            attributes |= {"Id": new_id, "Type": relationship_type, "Target": target}
            etree.SubElement(root, sibling_tag(root, "Relationship"), attributes)
        return new_id

    def add(self, owner: str, kind: PartKind, name: str, content: str) -> str:
        """Add a part, named from its owner's folder, and return the id by which the owner knows it."""
        part = posixpath.join(posixpath.dirname(owner), name)
        self.parts[part] = content.encode()
        with self.editing(_CONTENT_TYPES) as root:
            etree.SubElement(root, sibling_tag(root, "Override"), PartName=f"/{part}", ContentType=kind.content_type)
        return self.relate(owner, kind.relationship_type, name)

    def unused_name(self, pattern: str) -> str:
        """`pattern` with the first number in its `{}` that no part has."""
        names = map(pattern.format, count(1))
        return next(name for name in names if not any(part.endswith(name) for part in self.parts))

    def replace(self, part: str, content: str) -> None:
        """Give a part new content and no relationships."""
        self.parts[part] = content.encode()
        self.parts[_relationships_part(part)] = _NO_RELATIONSHIPS

    def remove(self, owner: str, part: str) -> None:
        ids = {link.id for link in self.relationships(owner) if link.target == part}
        self.parts.pop(part, None)
        self.parts.pop(_relationships_part(part), None)
        for index, key, values in ((_relationships_part(owner), "Id", ids), (_CONTENT_TYPES, "PartName", {f"/{part}"})):
            with self.editing(index) as root:
                for element in [element for element in root if element.get(key) in values]:
                    root.remove(element)

    def save(self, path: Path) -> None:
        with replacing(path) as temporary:
            temporary.write_bytes(zipped(self.parts))


def _relationships_part(owner: str) -> str:
    folder, name = posixpath.split(owner)
    return posixpath.join(folder, "_rels", f"{name}.rels")
