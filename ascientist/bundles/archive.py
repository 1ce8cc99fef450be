"""Writing a bundle's ZIP file, and unpacking one without trusting it."""

import os
import re
import shutil
import stat
import struct
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from ascientist.errors import InputError
from ascientist.lab.protocol import DATA_FOLDER
from ascientist.store import files
from ascientist.text import API_KEY, MEGABYTE, one_line

MANIFEST_FILE = "manifest.json"
MAX_MB = 500  # packed, and unpacked
MAX_FILE_MB = 200  # of a file that is read whole, which data is not
MAX_FILES = 25_000
_MAX_LISTING_BYTES = 16 * MEGABYTE
# What unpacking a bundle, looking at it and packing it again leaves behind.
_LITTER = {"__MACOSX", ".DS_Store", "Thumbs.db", ".ipynb_checkpoints", "__pycache__", ".pytest_cache"}
_KEY_VARIABLE = re.compile(r"(API_KEY|ACCESS_KEY|TOKEN|SECRET|PASSWORD)$")
# Windows takes these for a device or a hidden stream, in any folder.
_NO_FILE_ON_WINDOWS = re.compile(r":|^(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)", re.IGNORECASE)
_ON_WINDOWS = os.name == "nt"

Members = Mapping[str, bytes | Path]


def content(member: bytes | Path) -> bytes:
    return member if isinstance(member, bytes) else member.read_bytes()


def pack(members: Members, target: Path) -> None:
    """Writes the members as a ZIP file.

    Raises InputError, and writes nothing, if a file holds a key or the bundle would be refused for its size.
    """
    sizes = {name: len(each) if isinstance(each, bytes) else each.stat().st_size for name, each in members.items()}
    if problem := _oversized(sizes):
        raise InputError(f"The bundle would be refused: it {problem}. Leave the data out with --no-data, or run less.")
    keys = {name: value.strip() for name, value in os.environ.items() if _KEY_VARIABLE.search(name)}
    with files.whole(target) as file, zipfile.ZipFile(file, "w") as archive:
        for name, member in sorted(members.items()):
            data = content(member)
            found = [
                f"the value of {key}" for key, value in keys.items() if len(value) >= 12 and os.fsencode(value) in data
            ]
            if found or ((b"sk-" in data or b"hf_" in data) and API_KEY.search(data)):
                raise InputError(
                    f"Nothing was exported, since {name} holds {found[0] if found else 'what looks like an API key'}. "
                    "Take it out of the code or the data, and run the experiment again."
                )
            entry = zipfile.ZipInfo(name)  # with no date, so that the same run gives the same file
            entry.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)


def unpack(path: Path, folder: Path) -> list[str]:
    """Unpacks into an empty folder, and returns the files' names. Nothing is written until all entries are sound."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Give the ZIP file that `ascientist export` wrote.")
    try:
        if path.stat().st_size > MAX_MB * MEGABYTE:
            raise _Refused(f"is over the limit of {MAX_MB} MB")
        if _listing_bytes(path) > _MAX_LISTING_BYTES:
            raise _Refused(f"has over {MAX_FILES:,} files")
        with zipfile.ZipFile(path) as archive:
            entries = _entries(archive.infolist())
            for name, entry in entries.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(entry) as packed, (folder / name).open("xb") as file:
                    shutil.copyfileobj(packed, file)  # zipfile gives no more than the entry declares
    except _Refused as refused:
        raise InputError(f"{path} is refused: it {refused}. Ask its author to export it again.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, struct.error, OSError) as error:
        raise InputError(
            f"{path} cannot be unpacked ({one_line(str(error))[:120] or 'it ends early'}). It may be cut short or "
            "damaged: get the file again."
        ) from error
    return list(entries)


class _Refused(Exception):
    pass


def _listing_bytes(path: Path) -> int:
    """The size of the archive's list of files, all of which zipfile would parse before it could be counted."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2**16 - 128))
        tail = file.read()
    end = tail.rfind(b"PK\5\6")
    zip64_end = tail.rfind(b"PK\6\6")
    if zip64_end >= 0 and end - zip64_end == 76:
        return int(struct.unpack_from("<Q", tail, zip64_end + 40)[0])
    if end >= 0:
        return int(struct.unpack_from("<L", tail, end + 12)[0])
    return 0


def _entries(listed: list[zipfile.ZipInfo]) -> dict[str, zipfile.ZipInfo]:
    found = {}
    seen = set()
    for entry in listed:
        name = entry.orig_filename
        shown = ascii(name[:80])
        parts = name.removeprefix("./").removesuffix("/").split("/")
        if name == "./":
            continue
        if any(part.strip(". ") == "" or re.search(r"[\x00-\x1f\\]|^[A-Za-z]:", part) for part in parts):
            raise _Refused(f"has a path that may lead outside it, {shown}")
        if _ON_WINDOWS and any(map(_NO_FILE_ON_WINDOWS.search, parts)):
            raise _Refused(f"has a name that Windows does not take for a file, {shown}")
        if stat.S_IFMT(entry.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
            raise _Refused(f"has a link or a special file, {shown}")
        if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise _Refused(f"has a file that is encrypted or packed in an unusual way, {shown}")
        name = "/".join(parts)
        if len(parts) > 50 or name in seen:
            raise _Refused(f"has a path twice, or one that is too deep, {shown}")
        seen.add(name)
        if not entry.is_dir() and (DATA_FOLDER in parts[:2] or not _LITTER & set(parts)):
            found[name] = entry
    found = {name: entry for name, entry in found.items() if not name.startswith("__MACOSX/")}
    tops = {name.partition("/")[0] for name in found}
    if len(tops) == 1 and MANIFEST_FILE not in found:
        found = {name.removeprefix(f"{min(tops)}/"): entry for name, entry in found.items()}  # packed with its folder
    if problem := _oversized({name: entry.file_size for name, entry in found.items()}):
        raise _Refused(problem)
    if MANIFEST_FILE not in found:
        raise _Refused(f"has no {MANIFEST_FILE}, so it is no bundle")
    return found


def _oversized(sizes: Mapping[str, int]) -> str | None:
    if len(sizes) > MAX_FILES:
        return f"has over {MAX_FILES:,} files"
    if sum(sizes.values()) > MAX_MB * MEGABYTE:
        return f"unpacks to {sum(sizes.values()) // MEGABYTE:,} MB, over the limit of {MAX_MB} MB"
    for name, size in sizes.items():
        if size > MAX_FILE_MB * MEGABYTE and not name.startswith(f"{DATA_FOLDER}/"):
            return f"has a file over the limit of {MAX_FILE_MB} MB, {name[:80]!a}"
    return None
