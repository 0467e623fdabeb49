"""Writing files: so that a failure or an interruption leaves the old one whole, and as zips."""

import io
import os
import secrets
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from xl_linreg.errors import InputError

_CLOSE_IT = "Close the file if it is open, and check that its folder exists and has room."


@contextmanager
def replacing(path: Path, advice: str = _CLOSE_IT, make_folder: bool = False) -> Iterator[Path]:
    """Yield a temporary path beside `path`, and move what was written there into place if all went well."""
    try:
        target = Path(os.path.realpath(path))  # write through a symbolic link, not over it
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise InputError(f"{path} is read-only, or is not a file.", "Choose another name.")
        # A folder, since Excel would open a stray file in XLSTART.
        # Not from tempfile, whose private permissions would follow the file and lock colleagues out of it.
        folder = target.with_name(f".xl-linreg-{secrets.token_hex(4)}")
        folder.mkdir(parents=make_folder)
        try:
            yield (temporary := folder / target.name)
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
    except OSError as error:
        raise InputError(
            f"Could not write {path}: {error.strerror or error}.",
            f"Nothing was changed. {advice}",
        ) from error


def zipped(parts: Mapping[str, bytes | str]) -> bytes:
    """With a fixed date and system, so that the same parts give the same bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, part in parts.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 0
            archive.writestr(entry, part, zipfile.ZIP_DEFLATED, compresslevel=3)
    return content.getvalue()
